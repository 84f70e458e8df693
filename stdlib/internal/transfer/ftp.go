package transfer

import (
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/textproto"
	"path"

	"github.com/jlaffaye/ftp"

	"pkgflow/compiler/spec"
	"pkgflow/runtime/plugin"
	"pkgflow/stdlib/internal/link"
)

type ftpServer struct {
	link.Server
	TLS      string `default:"explicit" choices:"explicit,implicit,none" doc:"How TLS begins. With none, the password and the files cross the network readable."`
	User     string `default:"anonymous" is:"secret" doc:"The user to log in as."`
	Password string `is:"optional,secret,password" doc:"That user's password."`
	link.Trust
}

var ftpConnection = plugin.NewConnection(spec.Def[ftpServer]{
	About: spec.About{Name: "ftp", Doc: "An FTP server, by default with TLS (FTPS).", Provides: []string{providesTransfer}},
	Check: func(s *ftpServer, c spec.Checker) {
		s.Check(c)
		if s.TLS == "none" && c.Given("ca_file") {
			c.Errorf("ca_file", "remove it, or the tls line", "without TLS, no certificate is checked")
		}
	},
}, func(_ plugin.Context, s *ftpServer) (plugin.Connection, error) { return s, nil })

func (s *ftpServer) Close() error                       { return nil }
func (s *ftpServer) Validate(v plugin.Validation) error { return validateLogin(v, s) }

func (*ftpServer) scheme() string { return "ftp" }

func (s *ftpServer) address() (string, error) {
	if s.TLS == "implicit" {
		return s.Address(990)
	}
	return s.Address(21)
}

func (s *ftpServer) login(conversation *link.Link, address string) (protocol, error) {
	options, err := s.options(conversation)
	if err != nil {
		return nil, err
	}
	conn, err := ftp.Dial(address, options...)
	if s.TLS == "explicit" && replyCode(err) >= 500 {
		return nil, fmt.Errorf(`it does not offer TLS (%w); on a network that you trust, write tls = "none"`, err)
	} else if err != nil {
		return nil, err
	}
	switch err := conn.Login(s.User, s.Password); {
	case errors.Is(err, ftp.ErrInvalidCommand):
		return nil, errors.New("the user or the password has a line break; take it out, as trim() does at the ends")
	case replyCode(err) == ftp.StatusNotLoggedIn:
		return nil, fmt.Errorf("it refused the login (%w); check user, password and tls", err)
	case err != nil:
		return nil, err
	}
	home, err := conn.CurrentDir()
	return ftpSession{conn, home}, err
}

func (s *ftpServer) options(conversation *link.Link) ([]ftp.DialOption, error) {
	if s.TLS == "none" {
		return []ftp.DialOption{ftp.DialWithDialFunc(conversation.Dial)}, nil
	}
	config, err := s.TLSConfig(s.Host)
	if err != nil {
		return nil, err
	}
	// Servers want each data connection to resume the TLS session of the control connection.
	config.ClientSessionCache = tls.NewLRUClientSessionCache(1)
	// Given a dial function, the library leaves TLS to it, but for the answer to AUTH TLS.
	dialled := 0
	dial := ftp.DialWithDialFunc(func(network, address string) (net.Conn, error) {
		conn, err := conversation.Dial(network, address)
		switch dialled++; {
		case err != nil, dialled == 1 && s.TLS == "explicit":
			return conn, err
		case dialled == 1:
			return tls.Client(conn, config), nil
		}
		return &dataConn{Conn: tls.Client(conn, config)}, nil
	})
	if s.TLS == "implicit" {
		return []ftp.DialOption{dial, ftp.DialWithTLS(config)}, nil
	}
	return []ftp.DialOption{dial, ftp.DialWithExplicitTLS(config)}, nil
}

// dataConn ends an upload in good order. Closing a socket with TLS 1.3's session tickets
// unread would reset it, and the server would lose the end of the file.
type dataConn struct {
	*tls.Conn
	receives bool
}

func (c *dataConn) Read(p []byte) (int, error) {
	c.receives = true
	return c.Conn.Read(p)
}

func (c *dataConn) Close() error {
	if socket, ok := c.NetConn().(interface{ CloseWrite() error }); ok && !c.receives && c.CloseWrite() == nil && socket.CloseWrite() == nil {
		_, _ = io.Copy(io.Discard, c.Conn)
	}
	_ = c.Conn.Close() // the server's reply says whether the transfer worked
	return nil
}

// replyCode is 0 unless the server itself refused.
func replyCode(err error) int {
	if reply, ok := errors.AsType[*textproto.Error](err); ok {
		return reply.Code
	}
	return 0
}

type ftpSession struct {
	conn *ftp.ServerConn
	home string
}

// stat asks by trial, since few servers have MLST.
func (s ftpSession) stat(at string) (entry, error) {
	if err := s.conn.ChangeDir(at); err == nil {
		return entry{sort: folder}, s.conn.ChangeDir(s.home)
	} else if replyCode(err) == 0 {
		return entry{}, err
	}
	switch size, err := s.conn.FileSize(at); replyCode(err) {
	case 0:
		return entry{sort: file, size: size}, err
	case ftp.StatusFileUnavailable, ftp.StatusFileActionIgnored:
		return entry{}, nil
	}
	// The server has no SIZE.
	entries, err := s.entries(path.Dir(at))
	for _, e := range entries {
		if e.Name == path.Base(at) {
			return entry{sort: file, size: unknownSize}, err
		}
	}
	if replyCode(err) == ftp.StatusFileUnavailable {
		err = nil
	}
	return entry{}, err
}

// entries lists from inside the folder, since LIST would read its name as a pattern or a flag.
// One of which only the name is known is given as a link.
func (s ftpSession) entries(in string) ([]*ftp.Entry, error) {
	if err := s.conn.ChangeDir(in); err != nil {
		return nil, err
	}
	entries, err := s.conn.List("")
	if err != nil {
		return nil, errors.Join(err, s.conn.ChangeDir(s.home))
	}
	// The library passes over the lines that it cannot parse, so the bare names are fetched too.
	names, err := s.conn.NameList("")
	if err != nil && replyCode(err) == 0 { // some servers refuse NLST in an empty folder
		return nil, err
	}
	parsed := map[string]bool{"": true}
	for _, e := range entries {
		parsed[e.Name] = true
	}
	for _, name := range names {
		if name = path.Base(name); !parsed[name] {
			entries = append(entries, &ftp.Entry{Name: name, Type: ftp.EntryTypeLink})
		}
	}
	return entries, s.conn.ChangeDir(s.home)
}

func (s ftpSession) list(in string) ([]entry, error) {
	listed, err := s.entries(in)
	if err != nil {
		return nil, err
	}
	var entries []entry
	for _, l := range listed {
		e := entry{sort: file}
		switch plain := checkName(l.Name) == nil; {
		case l.Name == "." || l.Name == ".." || l.Type == ftp.EntryTypeFolder && !plain:
			continue // MLSD may give the folder itself by its whole path
		case l.Type == ftp.EntryTypeFolder:
			e.sort = folder
		case l.Type == ftp.EntryTypeLink && plain:
			if e, err = s.stat(path.Join(in, l.Name)); err != nil {
				return nil, err
			}
		}
		e.name = l.Name
		entries = append(entries, e)
	}
	return entries, nil
}

func (s ftpSession) get(path string, w io.Writer) (int64, error) {
	data, err := s.conn.Retr(path)
	if err != nil {
		return 0, err
	}
	n, err := io.Copy(w, data)
	if closing := data.Close(); err == nil {
		err = closing
	}
	return n, err
}

func (s ftpSession) put(path string, r io.Reader) error { return s.conn.Stor(path, r) }
func (s ftpSession) rename(from, to string) error       { return s.conn.Rename(from, to) }
func (s ftpSession) remove(path string) error           { return s.conn.Delete(path) }
func (s ftpSession) makeFolder(path string) error       { return s.conn.MakeDir(path) }
func (s ftpSession) removeFolder(path string) error     { return s.conn.RemoveDir(path) }
func (s ftpSession) quit()                              { _ = s.conn.Quit() }
