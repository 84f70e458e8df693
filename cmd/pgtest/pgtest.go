// Package pgtest gives a test a PostgreSQL database of its own.
package pgtest

import (
	"testing"

	"pkgflow/cmd/internal/clitest"
)

// DSN returns that of an empty database, which lasts as long as the test. The first call starts a
// server on loopback. Without PostgreSQL, the test is skipped, or with PKG_TEST_STRICT fails.
func DSN(t testing.TB) string {
	w := clitest.NewWarehouse(t, "postgres", "")
	t.Cleanup(w.Drop)
	return w.DSN
}
