package rowsql

import (
	"slices"

	"pkgflow/compiler/spec"
	"pkgflow/compiler/types"
	"pkgflow/runtime/dialect"
	"pkgflow/runtime/plugin"
)

type commandProperties struct {
	writing
	Query   string  `is:"sql" doc:"The statements to run for each row. They take columns and variables as :name."`
	Columns outputs `doc:"The columns to add, from the one row of the last result, matched by name and ignoring case."`
}

func (p *commandProperties) Traits(func(string) bool) spec.Traits {
	return spec.Traits{PerRow: len(p.Columns) == 0}
}

type outputs = spec.Declared[outputProperties]

type outputProperties struct {
	Out bool `default:"false" is:"literal" doc:"The value comes from the output parameter of this name, and not from a result."`
}

var commandDef = spec.Def[commandProperties]{
	About: spec.About{Name: "command", Doc: "Runs SQL for each row, exactly once, and adds what it gives back as columns."},
	Check: checkCommand,
	Outputs: func(p *commandProperties, c spec.Checker) []spec.Output {
		lines := make(spec.Computed, len(p.Columns))
		for i, column := range p.Columns {
			lines[i].Name, lines[i].Type = column.Name, column.Type
		}
		return []spec.Output{{Columns: lines.AddTo(c.Inputs()[0].Columns)}}
	},
}

func checkCommand(p *commandProperties, c spec.Checker) {
	input, kind := c.Inputs()[0].Columns, c.KindOf(p.Connection)
	for _, column := range p.Columns {
		line, replaced := "column "+column.Name, types.Index(input, column.Name)
		switch {
		case column.Type.Kind >= types.List:
			c.Errorf(line, "declare it as a single value", "column %s is a %s, which SQL cannot fill", column.Name, column.Type)
		case !column.Options.Out:
		case kind != nil && !slices.Contains(kind.Features, dialect.FeatureOut):
			c.Errorf(line, "end the query with a select or a returning clause, and take `out` away", "a %s connection has no output parameters", kind.Name)
		case replaced >= 0 && !input[replaced].Type.OrNull().Equal(column.Type.OrNull()):
			c.Errorf(line, "give both the same type, or the output another name",
				"the parameter :%s would go in as %s and come out as %s", column.Name, input[replaced].Type, column.Type)
		}
	}
	if c.Known("query") {
		checkSQL(c, p.Connection, "query", p.Query, p.Columns)
	}
}

func (p *commandProperties) cases() []branch { return []branch{{query: p.Query}} }

func openCommand(flow plugin.Flow, p *commandProperties) (plugin.Transform, error) {
	return openRunner(flow, p.writing, p.cases(), p.Columns)
}

// Validate has the database prepare the statements.
func (p *commandProperties) Validate(v plugin.Validation) error {
	return validate(v, p.Connection, p.cases(), p.Columns)
}
