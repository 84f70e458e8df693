// Package ui is the web page of `pkgrun ui`: the catalog's runs, packages and tables, rendered on
// the server from embedded templates.
package ui

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"net/http"
	"strconv"
	"time"
)

// Options say where the page is served, and to whom.
type Options struct {
	// Address is HOST:PORT. With port 0, a free one is chosen.
	Address string
	// Hosts are further names by which browsers reach the page.
	Hosts []string
	// Token is asked of every visitor. If it is empty and other machines can reach the page, one is drawn.
	Token string
	// Complain hears what fails a request on the server's side.
	Complain func(error)
}

// Server is a page that listens already.
type Server struct {
	// URL is where a browser finds it.
	URL string
	// Token is what a visitor must give, if anything.
	Token string
	// Public is set if it listens on more than loopback.
	Public bool

	listener net.Listener
	options  Options
}

const (
	requestTime = 30 * time.Second
	stopTime    = 2 * time.Second
)

// Listen takes the address. Serve must follow.
func Listen(options Options) (*Server, error) {
	host, _, err := net.SplitHostPort(options.Address)
	if err != nil {
		return nil, err
	}
	listener, err := net.Listen("tcp", options.Address)
	if err != nil {
		return nil, err
	}
	bound := listener.Addr().(*net.TCPAddr)
	s := &Server{Token: options.Token, Public: !bound.IP.IsLoopback(), listener: listener, options: options}
	// Another name for a loopback address means that a proxy brings others here.
	if s.Token == "" && (s.Public || len(options.Hosts) > 0) {
		s.Token = rand.Text()
	}
	if bound.IP.IsUnspecified() {
		host = "localhost"
	}
	s.options.Hosts = append([]string{host}, options.Hosts...)
	s.URL = "http://" + net.JoinHostPort(host, strconv.Itoa(bound.Port)) + "/"
	return s, nil
}

// Serve answers requests until the context ends, and gives those under way a moment to finish.
func (s *Server) Serve(ctx context.Context, site *Site) error {
	site.complain = s.options.Complain
	server := &http.Server{
		Handler:           s.guard(site.routes()),
		MaxHeaderBytes:    32 << 10,
		ReadHeaderTimeout: 10 * time.Second,
		ReadTimeout:       requestTime,
		WriteTimeout:      2 * requestTime,
		IdleTimeout:       2 * time.Minute,
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(s.listener) }()
	select {
	case err := <-failed:
		return fmt.Errorf("the page at %s stopped: %w", s.URL, err)
	case <-ctx.Done():
	}
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), stopTime)
	defer cancel()
	if err := server.Shutdown(grace); !errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	return server.Close()
}
