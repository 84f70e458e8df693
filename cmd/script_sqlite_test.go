package cmd_test

import (
	"fmt"
	"io"
	"strings"

	"github.com/ncruces/go-sqlite3"
	"github.com/rogpeppe/go-internal/testscript"
)

// sqlite FILE SQL runs statements, and prints their rows with | between the values and
// NULL for a null. It creates a missing file.
var _ = command("sqlite", func(ts *testscript.TestScript, negated bool, args []string) {
	if len(args) == 3 && args[1] == "-f" {
		args = []string{args[0], ts.ReadFile(args[2])}
	}
	if len(args) != 2 {
		ts.Fatalf("usage: sqlite FILE SQL, or sqlite FILE -f SCRIPT")
	}
	err := printSQLite(ts.Stdout(), ts.MkAbs(args[0]), args[1])
	switch {
	case !negated:
		ts.Check(err)
	case err == nil:
		ts.Fatalf("the SQL did not fail")
	default:
		fmt.Fprintln(ts.Stderr(), err)
	}
})

func printSQLite(w io.Writer, file, sql string) error {
	conn, err := sqlite3.Open(file)
	if err != nil {
		return err
	}
	defer conn.Close()
	for {
		statement, rest, err := conn.Prepare(sql)
		if err != nil || statement == nil {
			return err
		}
		for statement.Step() {
			values := make([]string, statement.ColumnCount())
			for i := range values {
				values[i] = "NULL"
				if statement.ColumnType(i) != sqlite3.NULL {
					values[i] = statement.ColumnText(i)
				}
			}
			fmt.Fprintln(w, strings.Join(values, "|"))
		}
		if err := statement.Close(); err != nil {
			return err
		}
		sql = rest
	}
}
