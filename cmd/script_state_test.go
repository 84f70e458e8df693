package cmd_test

import (
	"database/sql"
	"path/filepath"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"
)

// views SQL, or views -f FILE, is `sql` for the state store: the database at PKG_STATE, or the file in that folder.
var _ = command("views", func(ts *testscript.TestScript, _ bool, args []string) {
	if len(args) == 2 && args[0] == "-f" {
		args = []string{ts.ReadFile(args[1])}
	}
	state := ts.Getenv("PKG_STATE")
	if !strings.Contains(state, "://") {
		ts.Check(printSQLite(ts.Stdout(), filepath.Join(state, "state.db"), strings.ReplaceAll(args[0], "pkg_state.", "")))
		return
	}
	db, err := sql.Open("pgx", state)
	ts.Check(err)
	defer db.Close()
	ts.Check(printRows(ts.Stdout(), db, args[0]))
})
