package cmd_test

import (
	"crypto/tls"
	"net"
	"slices"

	"github.com/rogpeppe/go-internal/testscript"

	"pkgflow/stdlib/mssqltest"
)

// serveTDS stands in for SQL Server, with encryption if the option `tls` is given.
func serveTDS(ts *testscript.TestScript, listener net.Listener, options []string) {
	var encryption *tls.Config
	if slices.Contains(options, "tls") {
		encryption = serverTLS(ts)
	}
	go mssqltest.Serve(listener, ts.MkAbs("."), encryption)
}
