package dimension

import (
	"pkgflow/runtime/dialect"
	"pkgflow/runtime/plugin"
	"pkgflow/stdlib/internal/loading"
)

// Validate checks that the table has the columns in their roles, or can be made.
func (p *properties) Validate(v plugin.Validation) error {
	written := p.written(v.Inputs()[0])
	table := loading.Destination{Connection: p.Connection, Table: p.Table, Create: p.Create, Columns: p.definition(written)}
	return table.Validate(v, func(session dialect.Session) error {
		s, err := p.describe(v, session, written)
		if err != nil {
			return err
		}
		return loading.CheckLoad(v, session, p.Table, written, s.staged)
	})
}
