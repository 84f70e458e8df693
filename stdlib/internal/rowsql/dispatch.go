package rowsql

import (
	"pkgflow/compiler/spec"
	"pkgflow/runtime/plugin"
)

type dispatchProperties struct {
	writing
	Cases spec.Branches[caseProperties] `is:"required" doc:"Each row runs the query of the first case that is true of it."`
}

func (p *dispatchProperties) Traits(func(string) bool) spec.Traits {
	return spec.Traits{PerRow: len(p.Cases) == 1}
}

type caseProperties struct {
	Query string `is:"sql" doc:"The statements to run for each row of this case. They take columns and variables as :name."`
}

var dispatchDef = spec.Def[dispatchProperties]{
	About: spec.About{Name: "dispatch", Doc: "Runs one of several statements for each row, in input order and exactly once."},
	Check: func(p *dispatchProperties, c spec.Checker) {
		for _, line := range p.Cases {
			if property := "case " + line.Name + " query"; c.Known(property) {
				checkSQL(c, p.Connection, property, line.Options.Query, nil)
			}
		}
	},
}

func (p *dispatchProperties) cases() []branch {
	cases := make([]branch, len(p.Cases))
	for i, line := range p.Cases {
		cases[i] = branch{name: line.Name, condition: line.Condition, query: line.Options.Query}
	}
	return cases
}

func openDispatch(flow plugin.Flow, p *dispatchProperties) (plugin.Transform, error) {
	return openRunner(flow, p.writing, p.cases(), nil)
}

// Validate has the database prepare the statements.
func (p *dispatchProperties) Validate(v plugin.Validation) error {
	return validate(v, p.Connection, p.cases(), nil)
}
