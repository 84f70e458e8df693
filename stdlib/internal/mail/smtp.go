// Package mail is the connection kind `smtp` and the task `mail`.
package mail

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"slices"
	"strings"
	"time"

	gomail "github.com/wneessen/go-mail"
	"github.com/wneessen/go-mail/smtp"

	"pkgflow/compiler/spec"
	"pkgflow/runtime/plugin"
	"pkgflow/stdlib/internal/link"
)

// The values of event.code.
const (
	codeMessage = "mail-message"
	codeConnect = "mail-connect"
	codeSend    = "mail-send"
)

// Extensions returns the kinds.
func Extensions() []plugin.Extension { return []plugin.Extension{smtpConnection, mailTask} }

type server struct {
	link.Server
	TLS      string  `default:"starttls" choices:"starttls,implicit,none" doc:"How TLS begins. With none, the password and the mail cross the network readable."`
	User     *string `is:"secret" doc:"The user to log in as; by default none."`
	Password *string `is:"secret,password" doc:"That user's password."`
	link.Trust
}

var usualPorts = map[string]int64{"starttls": 587, "implicit": 465, "none": 25}

var smtpConnection = plugin.NewConnection(spec.Def[server]{
	About: spec.About{Name: "smtp", Doc: "A mail server.", Provides: []string{"mail"}},
	Check: func(s *server, c spec.Checker) {
		s.Check(c)
		if c.Given("user") != c.Given("password") {
			c.Errorf("", "give both, or neither", "logging in takes a user and a password")
		}
		if s.TLS == "none" && c.Given("ca_file") {
			c.Errorf("ca_file", "remove it, or the tls line", "without TLS, no certificate is checked")
		}
	},
}, func(_ plugin.Context, s *server) (plugin.Connection, error) { return s, nil })

func (s *server) Close() error { return nil }

// Validate logs in, and sends nothing.
func (s *server) Validate(v plugin.Validation) error { return s.deliver(v) }

// deliver logs in, and sends the messages, if there are any.
func (s *server) deliver(ctx context.Context, messages ...*gomail.Msg) error {
	address, err := s.Address(usualPorts[s.TLS])
	if err != nil {
		return &plugin.Error{Code: codeConnect, Err: err}
	}
	conversation := s.Open(ctx)
	defer conversation.Close()
	fail := func(code string, err error) error {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		return plugin.Errorf(code, "mail server %s: %w", address, conversation.Explain(err))
	}
	client, err := s.client(conversation, address)
	if err != nil {
		return fail(codeConnect, err)
	}
	session, err := client.DialToSMTPClientWithContext(conversation)
	if err != nil {
		return fail(codeConnect, withRemedy(err))
	}
	// No QUIT follows a failure: it would end a half-written message, which would then be sent.
	if err := client.SendWithSMTPClient(session, messages...); err != nil {
		return fail(codeSend, err)
	}
	_ = session.Quit() // the server has taken the mail, and a retry would send it twice
	return nil
}

func (s *server) client(conversation *link.Link, address string) (*gomail.Client, error) {
	config, err := s.TLSConfig(s.Host)
	if err != nil {
		return nil, err
	}
	policy := gomail.NoTLS
	if s.TLS == "starttls" {
		policy = gomail.TLSMandatory
	}
	// The library's timeout covers a whole message, however well it flows; the link's does not.
	const never = 365 * 24 * time.Hour
	options := []gomail.Option{
		gomail.WithTLSPolicy(policy), gomail.WithTLSConfig(config), gomail.WithTimeout(never), gomail.WithoutNoop(), gomail.WithoutRset(),
		gomail.WithDialContextFunc(func(_ context.Context, network, _ string) (net.Conn, error) {
			conn, err := conversation.Dial(network, address)
			if err == nil && s.TLS == "implicit" {
				conn = tls.Client(conn, config)
			}
			return conn, err
		}),
	}
	if (s.User == nil) != (s.Password == nil) {
		return nil, errors.New("logging in takes a user and a password, and one of them is null")
	}
	if s.User != nil {
		options = append(options, gomail.WithSMTPAuthCustom(&login{user: *s.User, password: *s.Password}))
	}
	return gomail.NewClient(s.Host, options...)
}

// withRemedy goes by the text, which is all that the library gives of these errors.
func withRemedy(err error) error {
	switch text := err.Error(); {
	case strings.Contains(text, "does not support STARTTLS"):
		return errors.New(`it does not offer STARTTLS; check the port, or on a network that you trust write tls = "none"`)
	case strings.Contains(text, "SMTP AUTH failed"):
		return fmt.Errorf("%w; check user and password", err)
	}
	return err
}

// login picks a mechanism that the server offers. Whether TLS is needed is settled before it starts.
type login struct {
	smtp.Auth
	user, password string
}

func (l *login) Start(server *smtp.ServerInfo) (string, []byte, error) {
	switch {
	case slices.Contains(server.Auth, "PLAIN"):
		l.Auth = smtp.PlainAuth("", l.user, l.password, server.Name, true)
	case slices.Contains(server.Auth, "LOGIN"):
		l.Auth = smtp.LoginAuth(l.user, l.password, server.Name, true)
	case slices.Contains(server.Auth, "CRAM-MD5"):
		l.Auth = smtp.CRAMMD5Auth(l.user, l.password)
	default:
		return "", nil, fmt.Errorf("it takes none of PLAIN, LOGIN and CRAM-MD5, only %q, and may want no login", server.Auth)
	}
	return l.Auth.Start(server)
}
