package sqlserver

import (
	"cmp"
	"strings"

	"pkgflow/compiler/spec"
	"pkgflow/stdlib/internal/transforms"
)

func (p *properties) Address() spec.Address {
	address := spec.Address{Schema: "dbo"}
	values, err := readKeywords(p.DSN)
	// Without a database, the login decides which it is.
	if s := (&settings{values: values}); err == nil && s.settleServer() == nil && values["database"] != "" {
		address.Server, address.Database = s.address(), strings.ToLower(values["database"])
	}
	return address
}

// Only the database knows which table a capture instance belongs to, so its changes stand for that.
func (p *cdcProperties) Lineage(t spec.Tracer) {
	var names []string
	changes := t.TableNamed(p.Connection, "cdc."+cmp.Or(p.CaptureInstance, "{capture_instance}")+"_CT", false)
	for _, column := range p.Columns {
		names = append(names, column.Name)
	}
	table := t.Unknown(spec.Site{Property: "capture_instance"},
		spec.Gap{Reason: "only the database knows which table a capture instance follows", Any: p.Connection, Columns: names})
	for _, name := range names {
		t.Give("", name, changes.Column(name), table)
	}
	for _, column := range p.ownColumns() {
		t.Give("", column.Name)
	}
	t.Give("position", lsnColumn)
	t.Choose(transforms.Decision(t, "after", spec.Filter), "")
}
