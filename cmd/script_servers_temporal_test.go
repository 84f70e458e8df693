package cmd_test

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httputil"
	"net/url"
	"os"

	"github.com/rogpeppe/go-internal/testscript"

	"pkgflow/cmd/cli"
	"pkgflow/compiler/spec"
	"pkgflow/runtime/plugin"
	"pkgflow/stdlib"
)

// serveTemporal takes a Temporal server's address and a key. It is a gateway to that server, with TLS,
// for clients that have the key and the certificate in client.pem.
func serveTemporal(ts *testscript.TestScript, listener net.Listener, options []string) {
	config := serverTLS(ts)
	config.ClientAuth = tls.RequireAnyClientCert
	own := config.Certificates[0]
	key, err := x509.MarshalPKCS8PrivateKey(own.PrivateKey)
	ts.Check(err)
	text := append(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: own.Certificate[0]}), pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})...)
	ts.Check(os.WriteFile(ts.MkAbs("client.pem"), text, 0o600))

	quiet, transport := log.New(io.Discard, "", 0), &http.Transport{Protocols: &http.Protocols{}}
	transport.Protocols.SetUnencryptedHTTP2(true)
	proxy := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: options[0]})
	proxy.Transport, proxy.ErrorLog = transport, quiet
	server := &http.Server{TLSConfig: config, ErrorLog: quiet, Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer "+options[1] {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		proxy.ServeHTTP(w, r)
	})}
	go func() { _ = server.ServeTLS(listener, "", "") }()
}

// pkgrun_plus has a kind of task that pkgrun lacks.
var _ = program("pkgrun_plus", func() {
	novelty := plugin.NewTask(spec.Def[struct{}]{About: spec.About{Name: "novelty"}}, func(plugin.TaskContext, *struct{}) error { return nil })
	cli.Main(cli.Pkgrun, append(stdlib.Extensions(), novelty)...)
})
