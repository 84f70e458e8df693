package cmd_test

import (
	"database/sql"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"pkgflow/cmd/internal/clitest"
)

// A script whose first line is `# databases: all`, or lists some kinds, runs once on each.
// It gets an empty database, the library warehouse.pkg that declares it as `warehouse`, its
// kind in $KIND and its dsn in $DSN, and conditions such as [postgres].

func databasesOf(script string) []string {
	first, _, _ := strings.Cut(script, "\n")
	list, ok := strings.CutPrefix(first, "# databases:")
	if kinds := strings.Fields(list); ok && !slices.Contains(kinds, "all") {
		return kinds
	}
	if ok {
		return clitest.Kinds
	}
	return nil
}

type warehouseKey struct{}

func provideWarehouse(env *testscript.Env, kind string) error {
	w := clitest.NewWarehouse(env.T(), kind, env.WorkDir)
	env.Defer(w.Drop)
	env.Values[warehouseKey{}] = w
	env.Setenv("KIND", kind)
	env.Setenv("DSN", w.DSN)
	return os.WriteFile(filepath.Join(env.WorkDir, "warehouse.pkg"), []byte(w.Library()), 0o600)
}

func isKind(kind string) func(string) (bool, error) {
	return func(condition string) (bool, error) {
		if !slices.Contains(clitest.Kinds, condition) {
			return false, fmt.Errorf("unknown condition %q", condition)
		}
		return condition == kind, nil
	}
}

// sql TEXT, or sql -f FILE, runs SQL in the script's warehouse through the database's own
// driver. It prints the rows with | between the values and NULL for a null. In a file, a line
// `;` parts the statements.
var _ = command("sql", func(ts *testscript.TestScript, negated bool, args []string) {
	w, ok := ts.Value(warehouseKey{}).(*clitest.Warehouse)
	if len(args) == 2 && args[0] == "-f" {
		args = strings.Split(ts.ReadFile(args[1]), "\n;\n")
	}
	if !ok || len(args) == 0 {
		ts.Fatalf("usage: sql TEXT… or sql -f FILE, in a script that starts `# databases:`")
	}
	var err error
	for i := 0; i < len(args) && err == nil; i++ {
		err = printRows(ts.Stdout(), w.DB, args[i])
	}
	switch {
	case !negated:
		ts.Check(err)
	case err == nil:
		ts.Fatalf("the SQL did not fail")
	default:
		fmt.Fprintln(ts.Stderr(), err)
	}
})

func printRows(w io.Writer, db *sql.DB, statement string) error {
	if strings.TrimSpace(statement) == "" {
		return nil
	}
	rows, err := db.Query(statement)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		columns, _ := rows.Columns()
		cells := make([]any, len(columns))
		for i := range cells {
			cells[i] = new(cell)
		}
		if err := rows.Scan(cells...); err != nil {
			return err
		}
		texts := make([]string, len(cells))
		for i, c := range cells {
			texts[i] = string(*c.(*cell))
		}
		fmt.Fprintln(w, strings.Join(texts, "|"))
	}
	return rows.Err()
}

// cell spells a value alike for every driver: true is 1, and midnight is left out.
type cell string

func (c *cell) Scan(value any) error {
	switch v := value.(type) {
	case nil:
		*c = "NULL"
	case bool:
		*c = map[bool]cell{false: "0", true: "1"}[v]
	case []byte:
		*c = cell(v)
	case time.Time:
		*c = cell(v.UTC().Format("2006-01-02 15:04:05.9999999"))
	default:
		*c = cell(fmt.Sprint(v))
	}
	*c = cell(strings.TrimSuffix(strings.TrimSuffix(string(*c), ".000000"), " 00:00:00"))
	return nil
}
