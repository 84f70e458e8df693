// Package tdstest is a listener for tests that speaks SQL Server's protocol, written from the
// MS-TDS specification. It runs no SQL: it knows transactions, the columns of its tables and bulk
// copies, and answers other statements as a test tells it to.
package tdstest

import (
	"crypto/tls"
	"net"
	"slices"
	"strings"
	"sync"
)

// Server is set up by its fields, before it serves.
type Server struct {
	Tables []*Table
	// Answer is asked first about each statement, and reports whether it has replied.
	Answer func(Request, *Reply) bool
	// TLS offers encryption.
	TLS *tls.Config

	mutex    sync.Mutex
	requests []Request
	logins   []Login
}

// Request is an SQL batch, or a call of sp_executesql.
type Request struct {
	SQL string
	// Args holds the parameters of a call, as Column.Spell gives them.
	Args []string
}

// Login is what a client has said of itself.
type Login struct {
	User, Password, App, Database string
	PacketSize                    int
	// SSPI is the first message of a Windows login.
	SSPI      []byte
	Encrypted bool
}

// Serve answers until the listener is closed. A session lasts until its client leaves.
func (s *Server) Serve(listener net.Listener) {
	for {
		conn, err := listener.Accept()
		if err != nil {
			return
		}
		go (&session{server: s, conn: conn}).serve()
	}
}

// Requests returns those so far whose SQL holds a text.
func (s *Server) Requests(holding string) []Request {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return slices.DeleteFunc(slices.Clone(s.requests), func(r Request) bool { return !strings.Contains(r.SQL, holding) })
}

// Logins returns those so far.
func (s *Server) Logins() []Login {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return slices.Clone(s.logins)
}

// Rows returns the rows of a table, committed or not, with | between the values.
func (s *Server) Rows(t *Table) (rows []string) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	for _, row := range t.rows {
		rows = append(rows, t.spell(row))
	}
	return rows
}

func (s *Server) locked(do func()) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	do()
}
