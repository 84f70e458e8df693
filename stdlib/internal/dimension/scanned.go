package dimension

import (
	"pkgflow/compiler/spec"
	"pkgflow/compiler/types"
	"pkgflow/stdlib/internal/loading"
)

// checkScanned compares each role's columns with the connection's scan.
func (p *properties) checkScanned(c spec.Checker) {
	table := loading.FindScanned(c, p.Connection, "table", p.Table, p.Create || !c.Known("create"))
	if table == nil {
		return
	}
	written := p.written(c.Inputs()[0].Columns)
	var filled []string
	for _, r := range p.roles() {
		for _, name := range r.names {
			if i := types.Index(written, name); i >= 0 {
				table.CheckWritten(r.property, written[i], true)
			} else {
				table.Column(r.property, name)
			}
		}
		filled = append(filled, r.names...)
	}
	if !p.infers() {
		table.CheckFilled(filled)
	}
}
