package sqlkinds

import (
	"context"
	"crypto/rand"
	"fmt"
	"strings"
	"sync"

	"pkgflow/compiler/types"
	"pkgflow/runtime/dialect"
)

// registerVersion numbers the form of the register's rows.
const registerVersion = 1

var (
	stringType      = types.Of(types.String)
	registerColumns = []types.Column{
		{Name: "id", Type: types.Type{Kind: types.String, Length: 26}}, {Name: "version", Type: intType},
		{Name: "table_name", Type: stringType}, {Name: "index_name", Type: stringType}, {Name: "definition", Type: stringType},
	}
)

// register is the table, beside the progress table, that lists the indexes that are out of use.
// It lives in the target database and belongs to no run, so any later load finds it.
type register struct {
	db           dialect.Database
	name, quoted string
	table        string // the one that is loaded
}

type suspended struct {
	id string
	dialect.Index
}

func newSuspended(index dialect.Index) suspended { return suspended{rand.Text()[:26], index} }

const mostNameParts = 4

func newRegister(db dialect.Database, table string) (r register, err error) {
	parts, err := dialect.SplitName(db.Options().ProgressTable, mostNameParts)
	if err != nil {
		return r, err
	}
	parts[len(parts)-1] += "_indexes"
	for i, part := range parts {
		if strings.ContainsAny(part, ".\"[`") {
			parts[i] = `"` + strings.ReplaceAll(part, `"`, `""`) + `"`
		}
	}
	r = register{db: db, name: strings.Join(parts, "."), table: table}
	r.quoted, err = db.QuoteTable(r.name)
	return r, err
}

// sameTable errs towards yes, since to restore another table's index early does no harm.
func sameTable(a, b string) bool {
	these, _ := dialect.SplitName(a, mostNameParts)
	those, _ := dialect.SplitName(b, mostNameParts)
	for i := 1; i <= min(len(these), len(those)); i++ {
		if !strings.EqualFold(these[len(these)-i], those[len(those)-i]) {
			return false
		}
	}
	return true
}

func (r register) read(ctx context.Context, session dialect.Session) (out []suspended, _ error) {
	if there, err := session.HasTable(ctx, r.name); err != nil || !there {
		return nil, r.explain(err)
	}
	rows, err := session.Values(ctx, "select id, version, table_name, index_name, definition from "+r.quoted,
		[]types.Type{stringType, intType, stringType, stringType, stringType})
	for _, row := range rows {
		if !sameTable(row[2].Str, r.table) {
			continue
		}
		if row[1].Int > registerVersion {
			return nil, fmt.Errorf("a newer release of pkgflow wrote the row of %s in %s; upgrade to restore that index", row[3].Str, r.name)
		}
		out = append(out, suspended{row[0].Str, dialect.Index{Name: row[3].Str, Restore: row[4].Str}})
	}
	return out, r.explain(err)
}

// creatingRegister keeps the steps of one process from racing to make the table.
var creatingRegister sync.Mutex

func (r register) ensure(ctx context.Context, session dialect.Session) error {
	creatingRegister.Lock()
	defer creatingRegister.Unlock()
	if there, err := session.HasTable(ctx, r.name); err != nil || there {
		return r.explain(err)
	}
	return r.explain(session.CreateTable(ctx, r.name, registerColumns))
}

func (r register) add(ctx context.Context, session dialect.Session, index suspended) error {
	mark := r.db.Placeholder
	_, err := session.Exec(ctx, fmt.Sprintf("insert into %s (id, version, table_name, index_name, definition) values (%s, %d, %s, %s, %s)",
		r.quoted, mark(1), registerVersion, mark(2), mark(3), mark(4)), textArg(index.id), textArg(r.table), textArg(index.Name), textArg(index.Restore))
	return r.explain(err)
}

func (r register) remove(ctx context.Context, session dialect.Session, index suspended) error {
	_, err := session.Exec(ctx, "delete from "+r.quoted+" where id = "+r.db.Placeholder(1), textArg(index.id))
	return r.explain(err)
}

func textArg(s string) types.Typed { return types.Typed{Type: stringType, Value: types.Value{Str: s}} }

func (r register) explain(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("the register of indexes, %s: %w", r.name, err)
}
