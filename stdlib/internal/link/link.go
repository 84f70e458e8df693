// Package link makes the sockets of one conversation with a server. It closes them all when
// the step is cancelled or the server falls silent, so no protocol library needs deadlines.
package link

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net"
	"time"

	"pkgflow/compiler/spec"
)

// Patience is the property that every kind with a server embeds.
type Patience struct {
	IdleTimeout time.Duration `default:"2m" doc:"The step fails once nothing has passed to or from the server for this long."`
}

// Check refuses a timeout that no server could meet.
func (p Patience) Check(c spec.Checker) {
	if c.Known("idle_timeout") && p.IdleTimeout == 0 {
		c.Errorf("idle_timeout", `give a time such as "2m"`, "no server answers in no time")
	}
}

// Link is one conversation. It is a context that ends when its sockets are closed.
type Link struct {
	context.Context
	cancel context.CancelCauseFunc
	idle   time.Duration
	timer  *time.Timer
}

// Open starts the clock. The caller closes the Link.
func (p Patience) Open(ctx context.Context) *Link {
	l := &Link{idle: p.IdleTimeout}
	l.Context, l.cancel = context.WithCancelCause(ctx)
	l.timer = time.AfterFunc(l.idle, func() {
		l.cancel(fmt.Errorf("the server was silent for %s; if it needs longer, raise idle_timeout", l.idle))
	})
	return l
}

// Close closes every socket.
func (l *Link) Close() {
	l.cancel(net.ErrClosed)
	l.timer.Stop()
}

// Dial opens a socket that lasts no longer than the Link.
func (l *Link) Dial(network, address string) (net.Conn, error) {
	conn, err := new(net.Dialer).DialContext(l, network, address)
	if err != nil {
		return nil, err
	}
	l.timer.Reset(l.idle)
	return &socket{conn, l, context.AfterFunc(l, func() { _ = conn.Close() })}, nil
}

// Local runs work that needs no server, with the clock stopped.
func (l *Link) Local(work func() error) error {
	l.timer.Stop()
	defer l.timer.Reset(l.idle)
	return work()
}

// Explain gives the real cause of a library's error, and the remedy where one is known.
// It is called before Close.
func (l *Link) Explain(err error) error {
	_, untrusted := errors.AsType[x509.UnknownAuthorityError](err)
	_, misnamed := errors.AsType[x509.HostnameError](err)
	_, notTLS := errors.AsType[tls.RecordHeaderError](err)
	socketErr, _ := errors.AsType[*net.OpError](err)
	switch {
	case l.Err() != nil:
		return context.Cause(l)
	case untrusted:
		return fmt.Errorf("%w; if you trust its authority, give that one's certificate as ca_file", err)
	case misnamed:
		return fmt.Errorf("%w; call the server by a name that its certificate has", err)
	case notTLS:
		return fmt.Errorf("%w; this port does not start with TLS, so check the port and how TLS is asked for", err)
	case socketErr != nil && socketErr.Op == "dial":
		return fmt.Errorf("%w; check the host, the port and any firewall", err)
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return fmt.Errorf("the server closed the connection early (%w)", err)
	}
	return err
}

type socket struct {
	net.Conn
	link    *Link
	release func() bool
}

func (s *socket) Read(p []byte) (int, error)  { return s.moved(s.Conn.Read(p)) }
func (s *socket) Write(p []byte) (int, error) { return s.moved(s.Conn.Write(p)) }

func (s *socket) moved(n int, err error) (int, error) {
	if n > 0 {
		s.link.timer.Reset(s.link.idle)
	}
	return n, err
}

// CloseWrite says that no more will be sent.
func (s *socket) CloseWrite() error {
	if tcp, ok := s.Conn.(*net.TCPConn); ok {
		return tcp.CloseWrite()
	}
	return nil
}

func (s *socket) Close() error {
	s.release()
	return s.Conn.Close()
}
