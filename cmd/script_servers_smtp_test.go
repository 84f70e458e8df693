package cmd_test

import (
	"crypto/tls"
	"encoding/base64"
	"fmt"
	"io"
	"log"
	"mime"
	"mime/multipart"
	"mime/quotedprintable"
	"net"
	"net/mail"
	"net/textproto"
	"slices"
	"strings"

	"github.com/emersion/go-sasl"
	"github.com/emersion/go-smtp"
	"github.com/rogpeppe/go-internal/testscript"
)

// serveSMTP takes the option starttls or implicit. It adds each mail, decoded, to mail.txt,
// and refuses the recipient nobody@example.com.
func serveSMTP(ts *testscript.TestScript, listener net.Listener, options []string) {
	inbox := ts.MkAbs("mail.txt")
	server := smtp.NewServer(smtp.BackendFunc(func(*smtp.Conn) (smtp.Session, error) { return &mailSession{inbox: inbox}, nil }))
	server.ErrorLog = log.New(io.Discard, "", 0)
	switch {
	case slices.Contains(options, "starttls"):
		server.TLSConfig = serverTLS(ts)
	case slices.Contains(options, "implicit"):
		listener = tls.NewListener(listener, serverTLS(ts))
	default:
		server.AllowInsecureAuth = true
	}
	go func() { _ = server.Serve(listener) }()
}

type mailSession struct {
	inbox, user, from string
	to                []string
}

func (s *mailSession) AuthMechanisms() []string { return []string{sasl.Plain} }
func (s *mailSession) Reset()                   { s.to = nil }
func (s *mailSession) Logout() error            { return nil }

func (s *mailSession) Auth(string) (sasl.Server, error) {
	return sasl.NewPlainServer(func(_, user, password string) error {
		if user != serverUser || password != serverPassword {
			return smtp.ErrAuthFailed
		}
		s.user = user
		return nil
	}), nil
}

func (s *mailSession) Mail(from string, _ *smtp.MailOptions) error {
	s.from = from
	return nil
}

func (s *mailSession) Rcpt(to string, _ *smtp.RcptOptions) error {
	if to == "nobody@example.com" {
		return &smtp.SMTPError{Code: 550, Message: "no such mailbox"}
	}
	s.to = append(s.to, to)
	return nil
}

func (s *mailSession) Data(r io.Reader) error {
	message, err := mail.ReadMessage(r)
	if err != nil {
		return err
	}
	var out strings.Builder
	fmt.Fprintf(&out, "login %q, from %s to %s\n", s.user, s.from, s.to)
	for _, name := range []string{"From", "To", "Cc", "Bcc", "Subject", "Importance"} {
		for _, value := range message.Header[name] {
			fmt.Fprintf(&out, "%s: %q\n", name, decodeWords(value))
		}
	}
	if err := describePart(&out, textproto.MIMEHeader(message.Header), message.Body); err != nil {
		return err
	}
	return appendFile(s.inbox, out.String())
}

func decodeWords(header string) string {
	text, _ := new(mime.WordDecoder).DecodeHeader(header)
	return text
}

func describePart(out io.Writer, header textproto.MIMEHeader, body io.Reader) error {
	kind, parameters, err := mime.ParseMediaType(header.Get("Content-Type"))
	if err != nil {
		return err
	}
	if boundary := parameters["boundary"]; boundary != "" {
		for parts := multipart.NewReader(body, boundary); ; {
			part, err := parts.NextRawPart()
			if err == io.EOF {
				return nil
			} else if err != nil {
				return err
			}
			if err := describePart(out, part.Header, part); err != nil {
				return err
			}
		}
	}
	if header.Get("Content-Transfer-Encoding") == "base64" {
		kind, body = "file "+decodeWords(parameters["name"]), base64.NewDecoder(base64.StdEncoding, body)
	} else {
		body = quotedprintable.NewReader(body)
	}
	text, err := io.ReadAll(body)
	fmt.Fprintf(out, "%s: %q\n", kind, text)
	return err
}
