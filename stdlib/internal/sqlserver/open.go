package sqlserver

import (
	"context"
	"errors"
	"fmt"
	"net"
	"strings"
	"sync"
	"time"

	mssql "github.com/microsoft/go-mssqldb"
	"github.com/microsoft/go-mssqldb/msdsn"

	"pkgflow/runtime/dialect"
)

// sockets dials for one session, and can cut it off whatever the driver is waiting for. A login
// may dial several times: for an instance's port, for each address of a name, and when redirected.
type sockets struct {
	dialer net.Dialer
	mutex  sync.Mutex
	dialed []net.Conn
	isCut  bool
}

func (s *sockets) DialContext(ctx context.Context, network, address string) (net.Conn, error) {
	conn, err := s.dialer.DialContext(ctx, network, address)
	if err != nil {
		return nil, err
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.dialed = append(s.dialed, conn); s.isCut {
		_ = conn.Close()
	}
	return conn, nil
}

// cut stands in for the driver's Close, which hands its buffer to the next connection while its
// reader may still be filling it.
func (s *sockets) cut() {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.isCut = true
	for _, conn := range s.dialed {
		_ = conn.Close()
	}
}

func (s *sockets) wasCut() bool {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.isCut
}

// The server announces each start and end of a transaction, whatever caused it. The driver
// passes that on only to its one logger, with the context of the request.
type transactionWatcher struct{}

type sessionKey struct{}

var watchTransactions = sync.OnceFunc(func() { mssql.SetContextLogger(transactionWatcher{}) })

func (transactionWatcher) Log(ctx context.Context, category msdsn.Log, message string) {
	if s, ok := ctx.Value(sessionKey{}).(*session); ok && category == msdsn.LogTransaction {
		s.inTransaction.Store(strings.Contains(message, "BEGIN TRANSACTION"))
	}
}

// AlwaysWritable is dialect.AlwaysWritable's.
func (*database) AlwaysWritable() {}

// Open ignores readOnly, since a login creates nothing.
func (d *database) Open(ctx context.Context, _ bool) (dialect.Session, error) {
	watchTransactions()
	connector, err := d.settings.connector()
	if err != nil {
		return nil, err
	}
	s := &session{database: d, stages: map[string][]column{}}
	s.sockets.dialer.KeepAlive = d.settings.keepAlive()
	connector.Dialer = &s.sockets
	if limit := d.settings.loginLimit; limit > 0 {
		if d.settings.values["failoverpartner"] != "" {
			limit *= 2
		}
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, limit, fmt.Errorf("there was no login within %s; check the server's name and port and the firewall, or raise Connect Timeout", limit))
		defer cancel()
	}
	defer context.AfterFunc(ctx, s.sockets.cut)() // the handshake ignores its context
	conn, err := connector.Connect(ctx)
	if err == nil {
		s.conn = conn.(*mssql.Conn)
		// A server's `user options` could make every rejected row end the transaction.
		err = s.send(ctx, "set xact_abort off")
	}
	if err != nil {
		s.sockets.cut()
		return nil, d.explainLogin(causeOr(ctx, err))
	}
	return s, nil
}

func (s *settings) keepAlive() time.Duration {
	interval, _ := time.ParseDuration(s.values["keepalive"] + "s") // 0 is Go's default
	return interval
}

// causeOr prefers the reason for which a context ended to the failure that followed from it.
func causeOr(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}

func (d *database) explainLogin(err error) error {
	e := &dialect.Error{Message: err.Error(), Cause: err}
	refusal, refused := errors.AsType[mssql.Error](err)
	switch {
	case refused:
		e = explainRefusals(allOf(refusal), "")
		e.Line = 0
	case strings.Contains(e.Message, "x509:"):
		e.Message += "; name the server's certificate authority with Certificate=FILE.pem in the dsn, or accept any certificate with TrustServerCertificate=true"
	case strings.Contains(e.Message, "does not support encryption"):
		e.Message += "; give the server a certificate, or write Encrypt=disable in the dsn"
	case d.settings.values["authenticator"] == "krb5" && strings.Contains(strings.ToLower(e.Message), "krb5"):
		e.Message += `; a Kerberos login needs a ticket from kinit in KRB5CCNAME, or a keytab; for NTLM give User ID=DOMAIN\name and Password`
	default:
		e.Transient = true
	}
	e.Message = "cannot log in to " + d.settings.address() + ": " + e.Message
	return e
}
