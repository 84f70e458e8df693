package spec

import (
	"pkgflow/compiler/ir"
	"pkgflow/compiler/types"
)

// Search describes a source that can be asked for the rows of some keys.
type Search struct {
	Connection Connection
	// Problem and Remedy are set if this one cannot be, as it is written.
	Problem, Remedy string
	// Changed returns a table that the source reads and a write to its database changes, or "".
	Changed func(Write) string
}

// ChangedWhileSearched takes a source, a table and the component that writes it.
const (
	ChangedWhileSearched = "%q is searched as the rows come, and reads the table %s, which %q writes meanwhile"
	ChangedRemedy        = `use cache = "full", which reads it before anything is written; if these are two tables, give each its schema`
)

// Write is one text property of a component that writes to a database.
type Write struct {
	Component  string
	Connection Connection
	// Text is a table's name if the property is `table`. Any other may be SQL.
	Property, Text string
}

// Writes returns those of an instance whose values are known.
func (k *Kind) Writes(instance *ir.Instance, eval Evaluator) []Write {
	var writes []Write
	for _, p := range k.Properties {
		target := ir.Find(instance.Properties, p.Name)
		if !p.Writes || target == nil || target.Value == nil || target.Value.Op != ir.Connect {
			continue
		}
		for _, given := range textProperties(instance) {
			if value, err := eval(given.Value); err == nil {
				for _, text := range append([]types.Value{value}, value.Items...) {
					writes = append(writes, Write{instance.Name, Connection{Ref: target.Value.Ref}, given.Name, text.Str})
				}
			}
		}
	}
	return writes
}

func textProperties(instance *ir.Instance) (texts []ir.Property) {
	add := func(properties []ir.Property) {
		for _, p := range properties {
			readsRow := false
			p.Value.Walk(func(e *ir.Expr) { readsRow = readsRow || e.Op == ir.Column })
			if p.Value != nil && !readsRow && (p.Value.Type.Kind == types.String || p.Value.Type.Kind >= types.List) && p.Value.Op != ir.Connect {
				texts = append(texts, p)
			}
		}
	}
	add(instance.Properties)
	for _, line := range instance.Cases {
		add(line.Properties)
	}
	return texts
}
