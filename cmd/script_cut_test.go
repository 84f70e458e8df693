package cmd_test

import (
	"bytes"
	"io"
	"net"
	"os"
	"regexp"
	"strings"
	"sync/atomic"

	"github.com/rogpeppe/go-internal/testscript"

	"pkgflow/cmd/internal/clitest"
)

var loopbackAddress = regexp.MustCompile(`127\.0\.0\.1:\d+`)

// cutat TEXT puts a relay between warehouse.pkg and its server. The first connection that
// sends the text is dropped, once the server has it.
var _ = command("cutat", func(ts *testscript.TestScript, negated bool, args []string) {
	w, ok := ts.Value(warehouseKey{}).(*clitest.Warehouse)
	if !ok || negated || len(args) != 1 || w.Kind != "postgres" && w.Kind != "mysql" {
		ts.Fatalf("usage: cutat TEXT, in a script on postgres or mysql")
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	ts.Check(err)
	ts.Defer(func() { _ = listener.Close() })
	server := loopbackAddress.FindString(w.DSN)
	ts.Check(os.WriteFile(ts.MkAbs("warehouse.pkg"), []byte(strings.Replace(w.Library(), server, listener.Addr().String(), 1)), 0o600))
	var cut atomic.Bool
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			go relayUntil(client, server, func(sent []byte) bool { return bytes.Contains(sent, []byte(args[0])) && !cut.Swap(true) })
		}
	}()
})

func relayUntil(client net.Conn, address string, cuts func(sent []byte) bool) {
	defer client.Close()
	server, err := net.Dial("tcp", address)
	if err != nil {
		return
	}
	defer server.Close()
	go func() {
		_, _ = io.Copy(client, server)
		_ = client.Close()
	}()
	var sent []byte
	for part := make([]byte, 1<<16); ; {
		n, err := client.Read(part)
		if sent = append(sent, part[:n]...); cuts(sent) {
			_ = client.Close()
		}
		if _, writeErr := server.Write(part[:n]); err != nil || writeErr != nil {
			return
		}
		sent = sent[max(0, len(sent)-256):]
	}
}
