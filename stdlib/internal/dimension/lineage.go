package dimension

import (
	"slices"

	"pkgflow/compiler/spec"
	"pkgflow/stdlib/internal/transforms"
)

func (p *properties) Lineage(t spec.Tracer) {
	table := t.Table(p.Connection, "table")
	match := transforms.Decision(t, "key", spec.Join)
	for _, key := range slices.Concat(p.Key, p.Type1, p.Type2, p.Fixed) {
		table.Write(spec.Site{}, key.Name, t.Column(0, key.Name), match)
	}
	for _, line := range p.Columns {
		table.Write(spec.Site{}, line.Name, t.Line(line.Name), match)
	}
	versions := match.And(transforms.Decision(t, "type2", spec.Conditional))
	value := func(property string) spec.Origins {
		if !t.Given(property) {
			return nil
		}
		return t.Compute(spec.Site{Property: property}, t.Reads(property))
	}
	effective := value("effective")
	for _, kept := range []struct {
		column *string
		text   string
		from   spec.Origins
	}{
		{p.SurrogateKey, "the number of the version", versions},
		{p.ValidFrom, "the start of the version", versions.And(effective, value("first_valid_from"))},
		{p.ValidTo, "the start of the next version", versions.And(effective, value("open_valid_to"))},
		{p.Current, "whether the version is the current one", versions},
		{p.Inferred, "whether the member is inferred", match},
	} {
		if kept.column != nil {
			table.Write(spec.Site{Text: kept.text}, *kept.column, kept.from)
		}
	}
	table.Add(versions)
}
