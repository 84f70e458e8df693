package openlineage

import (
	"sync"

	"pkgflow/cmd/internal/lineage"
	"pkgflow/compiler/ir"
	"pkgflow/compiler/types"
)

// flow is what the IR tells of a dataflow's components, by their names. A task has one without a name.
type flow struct {
	isDestination map[string]bool
	// inSQL is set for one whose tables are named in SQL.
	inSQL  map[string]bool
	fields map[string][]field
	writes []lineage.Written
}

// flows describes each step once, however often a loop runs it.
type flows struct {
	mu     sync.Mutex
	byFile map[string]map[string]func() *flow
}

func (x *Exporter) flowOf(file, path string) *flow {
	x.flows.mu.Lock()
	if x.flows.byFile[file] == nil {
		x.flows.byFile[file] = x.flowsIn(file)
	}
	described := x.flows.byFile[file][path]
	x.flows.mu.Unlock()
	if described == nil {
		return &flow{}
	}
	return described()
}

func (x *Exporter) flowsIn(file string) map[string]func() *flow {
	pkg, all := x.Load(file), map[string]func() *flow{}
	if pkg.IR == nil {
		return all
	}
	graph := sync.OnceValue(func() *lineage.Graph { return lineage.Build(x.Catalog, []lineage.Package{pkg}, lineage.Options{}) })
	pkg.IR.Root.Walk(func(s *ir.Step) {
		all[s.Path] = sync.OnceValue(func() *flow {
			f := describe(s)
			f.writes = graph().Step(file, s.Path)
			return f
		})
	})
	return all
}

func describe(s *ir.Step) *flow {
	f := &flow{isDestination: map[string]bool{}, inSQL: map[string]bool{}, fields: map[string][]field{}}
	f.inSQL[""] = s.Task != nil && s.Task.Kind == "sql"
	ports := map[ir.Input][]types.Column{}
	for _, c := range s.Components {
		for _, port := range c.Outputs {
			ports[ir.Input{Component: c.Name, Output: port.Name}] = port.Columns
		}
		f.inSQL[c.Name], f.isDestination[c.Name] = ir.Find(c.Properties, "query") != nil, c.Class == ir.ClassDestination
		if c.Class == ir.ClassTransform {
			continue
		}
		var columns []types.Column
		for _, line := range c.Columns {
			columns = append(columns, types.Column{Name: line.Name, Type: line.Type})
		}
		if columns == nil && len(c.Inputs) > 0 {
			columns = ports[ir.Input{Component: c.Inputs[0].Component, Output: c.Inputs[0].Output}]
		}
		for _, column := range columns {
			// The columns of a query are not those of its tables.
			if !f.inSQL[c.Name] && !ir.IsUndeclared(column.Name) {
				f.fields[c.Name] = append(f.fields[c.Name], field{column.Name, column.Type.NotNull().String()})
			}
		}
	}
	return f
}
