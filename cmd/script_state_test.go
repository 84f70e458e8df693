package cmd_test

import (
	"path/filepath"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"

	"pkgflow/cmd/clitest"
)

// views SQL, or views -f FILE, is `sql` for the state store: the script's warehouse if PKG_STATE
// is a URL, and else the file in that folder.
var _ = command("views", func(ts *testscript.TestScript, _ bool, args []string) {
	if len(args) == 2 && args[0] == "-f" {
		args = []string{ts.ReadFile(args[1])}
	}
	state := ts.Getenv("PKG_STATE")
	if !strings.Contains(state, "://") {
		ts.Check(printSQLite(ts.Stdout(), filepath.Join(state, "state.db"), strings.ReplaceAll(args[0], "pkg_state.", "")))
		return
	}
	ts.Check(printRows(ts.Stdout(), ts.Value(warehouseKey{}).(*clitest.Warehouse).DB, args[0]))
})
