package cmd_test

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"io"
	"math/big"
	"net"
	"os"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
)

// servers are what `serve` can start. Each takes over a listener, and returns at once.
var servers = map[string]func(ts *testscript.TestScript, listener net.Listener, options []string){
	"http": serveHTTP, "smtp": serveSMTP, "sftp": serveSFTP, "ftp": serveFTP, "silence": serveSilence, "tds": serveTDS, "temporal": serveTemporal,
	"otlp": serveOTLP, "openlineage": serveOpenLineage,
	"closed": func(_ *testscript.TestScript, listener net.Listener, _ []string) { _ = listener.Close() },
}

// serve PROTOCOL NAME [OPTION…] starts a server on loopback until the script ends. Its port
// is $NAME, and also the parameter of that name, in lower case, of each package that has it.
// Its certificate, if it has one, is that in ca.pem.
var _ = command("serve", func(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) < 2 || servers[args[0]] == nil {
		ts.Fatalf("usage: serve http|smtp|sftp|ftp|silence|tds|otlp|openlineage|closed NAME [OPTION...]")
	}
	listener, err := listenOnLoopback()
	ts.Check(err)
	ts.Defer(func() { _ = listener.Close() })
	ts.Setenv(args[1], strconv.Itoa(portOf(listener)))
	ts.Setenv("PKG_PARAM_"+strings.ToUpper(args[1]), strconv.Itoa(portOf(listener)))
	servers[args[0]](ts, listener, args[2:])
})

func listenOnLoopback() (net.Listener, error) { return net.Listen("tcp", "127.0.0.1:0") }
func portOf(listener net.Listener) int        { return listener.Addr().(*net.TCPAddr).Port }

func acceptEach(listener net.Listener, serve func(net.Conn)) {
	for {
		conn, err := listener.Accept()
		if err != nil {
			return
		}
		go func() {
			defer conn.Close()
			serve(conn)
		}()
	}
}

// serveSilence never answers. It makes the file `called` once it has a client.
func serveSilence(ts *testscript.TestScript, listener net.Listener, _ []string) {
	called := ts.MkAbs("called")
	go acceptEach(listener, func(conn net.Conn) {
		_ = os.WriteFile(called, nil, 0o666)
		_, _ = io.Copy(io.Discard, conn)
	})
}

// serverTLS makes a certificate for 127.0.0.1, and adds it to ca.pem.
func serverTLS(ts *testscript.TestScript) *tls.Config {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	ts.Check(err)
	template := &x509.Certificate{
		SerialNumber: big.NewInt(1), NotAfter: time.Now().Add(time.Hour), IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)},
	}
	der, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	ts.Check(err)
	ts.Check(appendFile(ts.MkAbs("ca.pem"), string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der}))))
	return &tls.Config{Certificates: []tls.Certificate{{Certificate: [][]byte{der}, PrivateKey: key}}}
}

func appendFile(path, text string) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666)
	if err != nil {
		return err
	}
	defer file.Close()
	_, err = file.WriteString(text)
	return err
}

// Every server knows this one account.
const serverUser, serverPassword = "etl", "hunter2"

// noise FILE SIZE writes that many random bytes.
var _ = command("noise", func(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) != 2 {
		ts.Fatalf("usage: noise FILE SIZE")
	}
	size, err := strconv.Atoi(args[1])
	ts.Check(err)
	data := make([]byte, size)
	_, _ = rand.Read(data)
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), data, 0o666))
})

// holds FOLDER [NAME…] asserts that a folder has just these entries, hidden ones included.
var _ = command("holds", func(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) == 0 {
		ts.Fatalf("usage: holds FOLDER [NAME...]")
	}
	entries, err := os.ReadDir(ts.MkAbs(args[0]))
	if !os.IsNotExist(err) {
		ts.Check(err)
	}
	var names []string
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	if strings.Join(names, "/") != strings.Join(args[1:], "/") {
		ts.Fatalf("%s holds %q", args[0], names)
	}
})

// marked FILE asserts that stdout has an error for each line of a file that ends in a comment,
// with the comment's text, and no more.
var _ = command("marked", func(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) != 1 {
		ts.Fatalf("usage: marked FILE")
	}
	output, count := ts.ReadFile("stdout"), 0
	for i, line := range strings.Split(ts.ReadFile(args[0]), "\n") {
		if _, want, ok := strings.Cut(line, " // "); ok {
			count++
			if !regexp.MustCompile(`(?m)^` + args[0] + `:` + strconv.Itoa(i+1) + `:\d+: error.*` + regexp.QuoteMeta(want)).MatchString(output) {
				ts.Fatalf("line %d has no error with %q", i+1, want)
			}
		}
	}
	if got := strings.Count(output, ": error["); got != count {
		ts.Fatalf("%d errors, want %d", got, count)
	}
})
