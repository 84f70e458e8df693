package dimension

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"pkgflow/compiler/types"
	"pkgflow/runtime/dialect"
	"pkgflow/runtime/event"
	"pkgflow/runtime/plugin"
)

// definition returns the columns that `create` makes, with the surrogate key first.
func (p *properties) definition(written []types.Column) []types.Column {
	columns, managed := slices.Clone(written), p.managed()
	for i := range len(written) - len(p.lines()) + len(p.Columns) {
		if i < len(p.Key) {
			columns[i].Type.Nullable = false
		} else if p.Inferred != nil {
			columns[i].Type.Nullable = true // an inferred member has only its key
		}
	}
	if p.SurrogateKey != nil {
		return slices.Concat(managed[:1], columns, managed[1:])
	}
	return append(columns, managed...)
}

// create makes the table if it is missing, with an index on each of its two keys.
func (p *properties) create(c plugin.Context, target plugin.Target, written []types.Column) error {
	db, session := target.Database(), target.Session()
	if exists, err := session.HasTable(c, p.Table); exists || err != nil {
		return err
	}
	table, err := db.QuoteTable(p.Table)
	if err != nil {
		return err
	}
	if err := session.CreateTable(c, p.Table, p.definition(written)); err != nil {
		return err
	}
	if !db.TransactionalDDL() {
		if session, err = db.Open(c, false); err != nil {
			return err
		}
		defer session.Close()
	}
	index := func(kind string, columns ...string) error {
		name := fmt.Sprintf("pkg_%.8x", sha256.Sum256(fmt.Append(nil, table, kind)))
		quoted := make([]string, len(columns))
		for i, column := range columns {
			quoted[i] = db.QuoteName(column)
		}
		refusal, err := attempt(c, session, fmt.Sprintf("create %s %s on %s (%s)", kind, name, table, strings.Join(quoted, ", ")))
		if refusal != nil {
			c.Log(event.Warn, fmt.Sprintf("table %s was made without an index on %s: %s; a string needs a length for one, as in string(40)", p.Table, strings.Join(columns, ", "), refusal))
		}
		return err
	}
	if p.SurrogateKey != nil {
		if err := index("unique index", *p.SurrogateKey); err != nil {
			return err
		}
	}
	return index("index", names(p.Key)...)
}

// attempt runs a statement whose refusal leaves the transaction as it was.
func attempt(c plugin.Context, session dialect.Session, statement string) (refusal, err error) {
	const savepoint = "pkg_index"
	if !session.InTransaction() {
		_, refusal = session.Exec(c, statement)
		return refusal, nil
	}
	if err := session.Savepoint(c, savepoint); err != nil {
		return nil, err
	}
	if _, refusal = session.Exec(c, statement); refusal != nil {
		return refusal, session.RollbackTo(c, savepoint)
	}
	return nil, session.Release(c, savepoint)
}
