package check

import (
	"slices"

	"pkgflow/compiler/ir"
	"pkgflow/compiler/spec"
)

// demand is an input that is searched, with the property that asks for that.
type demand struct {
	input    spec.Input
	property string
}

func (b *body) OnDemand(input spec.Input, property string) {
	b.demands = append(b.demands, demand{input, property})
}

// checkDemands checks that searching an input gives the rows that reading it whole would.
func (f *flow) checkDemands(comp *component) {
	if f.c.alone != nil {
		return // only a use says what the inputs are
	}
	for _, d := range comp.body.demands {
		source, b := comp.reads[d.input], comp.body
		if len(source.outputs) != 1 || source.outputs[0].Search == nil || comp.Inputs[d.input].Output != "" {
			b.Errorf(d.property, `name the source itself, or use cache = "full"`, "only a query or table source can be searched, and this reference is not one")
			continue
		}
		search := source.outputs[0].Search
		if search.Problem != "" {
			b.Errorf(d.property, search.Remedy, "%q cannot be searched: %s", source.Name, search.Problem)
		}
		for _, other := range f.step.flow {
			if slices.ContainsFunc(other.Inputs, func(in ir.Input) bool { return in.Component == source.Name && !in.OnDemand }) {
				b.Errorf(d.property, `give each a source of its own, or use cache = "full"`, "%q is searched here, and %q reads it whole", source.Name, other.Name)
			}
			if table := f.changedBy(other, search); table != "" {
				b.Errorf(d.property, spec.ChangedRemedy, spec.ChangedWhileSearched, source.Name, table, other.Name)
			}
		}
	}
}

func (f *flow) changedBy(writer *component, search *spec.Search) (table string) {
	if !writer.known || search.Changed == nil {
		return ""
	}
	for _, w := range writer.body.kind.Writes(&writer.Instance, f.c.literals) {
		if table == "" && w.Connection == search.Connection {
			table = search.Changed(w)
		}
	}
	return table
}
