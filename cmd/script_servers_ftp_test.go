package cmd_test

import (
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"maps"
	"net"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"
	ftpd "goftp.io/server/v2"
	"goftp.io/server/v2/driver/file"
)

// serveFTP serves the folder `remote`. It takes the option explicit or implicit, for TLS, and
// old, which leaves it without MLSD and SIZE.
func serveFTP(ts *testscript.TestScript, listener net.Listener, options []string) {
	ts.Check(os.MkdirAll(ts.MkAbs("remote"), 0o777))
	driver, err := file.NewDriver(ts.MkAbs("remote"))
	ts.Check(err)
	var config *tls.Config
	if slices.Contains(options, "explicit") || slices.Contains(options, "implicit") {
		config = serverTLS(ts)
	}
	commands := loopbackCommands(config)
	if slices.Contains(options, "implicit") {
		listener = tls.NewListener(listener, config)
		// The library takes these only after AUTH TLS.
		agree := ftpCommand(func(s *ftpd.Session, _ string) { s.WriteMessage(200, "OK") })
		commands["PBSZ"], commands["PROT"] = agree, agree
	}
	if slices.Contains(options, "old") {
		maps.DeleteFunc(commands, func(name string, _ ftpd.Command) bool { return name == "SIZE" || strings.HasPrefix(name, "MLS") })
	}
	server, err := ftpd.NewServer(&ftpd.Options{
		Driver: quirkyDriver{driver}, Commands: commands, Logger: &ftpd.DiscardLogger{}, Perm: ftpd.NewSimplePerm("etl", "etl"),
		Auth: &ftpd.SimpleAuth{Name: serverUser, Password: serverPassword},
		TLS:  config != nil, TLSConfig: config, ExplicitFTPS: true, Hostname: "127.0.0.1", Port: -1,
	})
	ts.Check(err)
	_ = server.ListenAndServe() // only this takes up the TLS settings; it then fails on the port
	go func() { _ = server.Serve(listener) }()
}

type ftpCommand func(*ftpd.Session, string)

func (ftpCommand) IsExtend() bool                          { return true }
func (ftpCommand) RequireParam() bool                      { return false }
func (ftpCommand) RequireAuth() bool                       { return true }
func (c ftpCommand) Execute(s *ftpd.Session, param string) { c(s, param) }

// loopbackCommands replaces the library's passive mode, which listens on every interface.
// Clients send PRET before EPSV: the first has the library call a relay, and the second
// gives the client that relay's port.
func loopbackCommands(config *tls.Config) map[string]ftpd.Command {
	commands := maps.Clone(ftpd.DefaultCommands())
	delete(commands, "PASV")
	commands["PRET"] = ftpCommand(func(s *ftpd.Session, _ string) {
		relay, err := listenOnLoopback()
		if err != nil {
			s.WriteMessage(425, err.Error())
			return
		}
		s.Data["relay"] = portOf(relay)
		go joinTwo(relay, config)
		commands["EPRT"].Execute(s, fmt.Sprintf("|1|127.0.0.1|%d|", portOf(relay)))
	})
	commands["EPSV"] = ftpCommand(func(s *ftpd.Session, _ string) {
		s.WriteMessage(229, fmt.Sprintf("Entering Extended Passive Mode (|||%d|)", s.Data["relay"]))
	})
	return commands
}

func joinTwo(relay net.Listener, config *tls.Config) {
	defer relay.Close()
	server, err := relay.Accept()
	if err != nil {
		return
	}
	defer server.Close()
	client, err := relay.Accept()
	if err != nil {
		return
	}
	if config != nil {
		secured := tls.Server(client, config)
		_ = secured.Handshake() // a failure fails the copies too
		client = secured
	}
	defer client.Close()
	go func() {
		_, _ = io.Copy(server, client)
		_ = server.Close()
	}()
	_, _ = io.Copy(client, server)
}

// quirkyDriver renames onto no file, as IIS does not. It sends only three bytes of a file named
// cut.csv, and lists one named UP_x as ../x.
type quirkyDriver struct{ ftpd.Driver }

func (d quirkyDriver) Rename(c *ftpd.Context, from, to string) error {
	if _, err := d.Stat(c, to); err == nil {
		return errors.New("the file exists")
	}
	return d.Driver.Rename(c, from, to)
}

func (d quirkyDriver) GetFile(c *ftpd.Context, name string, offset int64) (int64, io.ReadCloser, error) {
	if path.Base(name) == "cut.csv" {
		return 3, io.NopCloser(strings.NewReader("cut")), nil
	}
	return d.Driver.GetFile(c, name, offset)
}

func (d quirkyDriver) ListDir(c *ftpd.Context, folder string, each func(os.FileInfo) error) error {
	return d.Driver.ListDir(c, folder, func(info os.FileInfo) error { return each(misnamed{info}) })
}

type misnamed struct{ os.FileInfo }

func (m misnamed) Name() string { return strings.Replace(m.FileInfo.Name(), "UP_", "../", 1) }
