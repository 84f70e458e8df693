package cmd_test

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"net/url"
	"os"
	"path/filepath"

	"github.com/rogpeppe/go-internal/lockedfile"
	"github.com/rogpeppe/go-internal/testscript"

	"pkgflow/cmd/cli"
	"pkgflow/compiler/spec"
	"pkgflow/runtime/plugin"
	"pkgflow/stdlib"
)

// xmlfile FILE asserts that a file is one well-formed XML document.
var _ = command("xmlfile", func(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) != 1 {
		ts.Fatalf("usage: xmlfile FILE")
	}
	text := bytes.NewBufferString(ts.ReadFile(args[0]))
	ts.Check(xml.NewDecoder(text).Decode(&struct{}{}))
	if rest := bytes.TrimSpace(text.Bytes()); len(rest) > 0 {
		ts.Fatalf("%q follows the document", rest)
	}
})

// nowhere TEXT asserts that the last output, and every file but a package, is without a text.
var _ = command("nowhere", func(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) != 1 {
		ts.Fatalf("usage: nowhere TEXT")
	}
	names := []string{"stdout", "stderr"}
	ts.Check(filepath.WalkDir(ts.MkAbs("."), func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() && filepath.Ext(path) != ".pkg" {
			names = append(names, path)
		}
		return err
	}))
	for _, name := range names {
		if bytes.Contains([]byte(ts.ReadFile(name)), []byte(args[0])) {
			ts.Fatalf("%s has %q", name, args[0])
		}
	}
})

// holdlock FILE locks a file until the script ends.
var _ = command("holdlock", func(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) != 1 {
		ts.Fatalf("usage: holdlock FILE")
	}
	file, err := lockedfile.Edit(ts.MkAbs(args[0]))
	ts.Check(err)
	ts.Defer(func() { _ = file.Close() })
})

// syslogd NETWORK FILE listens on loopback, or on a socket of its own, and sets $SYSLOG. It
// makes the file once it has heard a package finish.
var _ = command("syslogd", func(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) != 2 {
		ts.Fatalf("usage: syslogd udp|tcp|unixgram FILE")
	}
	network, address, scheme, file := args[0], "127.0.0.1:0", args[0], ts.MkAbs(args[1])
	if network == "unixgram" {
		folder, err := os.MkdirTemp("", "syslog") // a socket's path must be short
		ts.Check(err)
		ts.Defer(func() { _ = os.RemoveAll(folder) })
		address, scheme = filepath.Join(folder, "s"), "unix"
	}
	if network == "tcp" {
		listener, err := net.Listen(network, address)
		ts.Check(err)
		ts.Defer(func() { _ = listener.Close() })
		ts.Setenv("SYSLOG", scheme+"://"+listener.Addr().String())
		go func() {
			if conn, err := listener.Accept(); err == nil {
				defer conn.Close()
				recordSyslog(conn, file)
			}
		}()
		return
	}
	conn, err := net.ListenPacket(network, address)
	ts.Check(err)
	ts.Defer(func() { _ = conn.Close() })
	ts.Setenv("SYSLOG", scheme+"://"+conn.LocalAddr().String())
	go recordSyslog(conn.(io.Reader), file)
})

func recordSyslog(from io.Reader, file string) {
	var heard []byte
	for part := make([]byte, 1<<16); ; {
		n, err := from.Read(part)
		if err != nil {
			return
		}
		heard = append(heard, part[:n]...)
		last := heard[bytes.LastIndexByte(heard[:len(heard)-1], '\n')+1:]
		if bytes.Contains(last, []byte("event=finish")) && !bytes.Contains(last, []byte(" step=")) && bytes.HasSuffix(last, []byte("\n")) {
			// The script's `await` reports a failure.
			_ = errors.Join(os.WriteFile(file+".part", heard, 0o666), os.Rename(file+".part", file))
			return
		}
	}
}

type leakyProperties struct {
	DSN string `is:"secret" doc:"A URL."`
}

// pkgrun-leaky also has a connection that, like a careless driver, repeats its password.
var _ = program("pkgrun-leaky", func() {
	leaky := plugin.NewConnection(spec.Def[leakyProperties]{About: spec.About{Name: "leaky"}},
		func(_ plugin.Context, p *leakyProperties) (plugin.Connection, error) {
			address, err := url.Parse(p.DSN)
			if err != nil {
				return nil, err
			}
			password, _ := address.User.Password()
			return nil, fmt.Errorf("the password %q is wrong in %s", password, p.DSN)
		})
	cli.Main(cli.Pkgrun, append(stdlib.Extensions(), leaky)...)
})
