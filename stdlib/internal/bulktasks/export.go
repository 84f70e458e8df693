package bulktasks

import (
	"cmp"

	"pkgflow/compiler/ir"
	"pkgflow/compiler/spec"
	"pkgflow/compiler/types"
	"pkgflow/runtime/plugin"
	"pkgflow/stdlib/internal/loading"
)

type exportProperties struct {
	Connection spec.Connection `accepts:"database" doc:"The database."`
	Query      *string         `is:"sql" doc:"One query. It takes values as :name."`
	Table      *string         `doc:"A table or a view, in place of query."`
	counting
	Columns spec.Declared[struct{}] `doc:"Columns that are to be read as another type."`
}

func (*exportProperties) Traits(func(string) bool) spec.Traits {
	return spec.Traits{WholeRows: true}
}

var exportDef = spec.Def[exportProperties]{
	About: spec.About{
		Name: "bulk_export", Doc: "Writes a query's result, or a table, to a delimited file that appears whole or not at all.",
		Borrows: []spec.Borrowed{{Class: ir.ClassSource, Kind: "query"}, {Class: ir.ClassSource, Kind: "table"}, {Class: ir.ClassDestination, Kind: "csv"}},
	},
	Check: func(p *exportProperties, c spec.Checker) {
		p.check(c)
		if c.Given("query") == c.Given("table") || c.Known("query") && c.Known("table") && p.Query == nil && p.Table == nil {
			c.Errorf("table", oneSourceRemedy, oneSource)
		}
	},
}

const (
	oneSource       = "a bulk_export takes either query or table"
	oneSourceRemedy = "give exactly one of them"
)

var intoFile = plugin.Part{Name: "file", Kind: "csv"}

// source returns the part that reads, without columns if those cannot be found.
func (p *exportProperties) source(d plugin.PartDescriber) (source plugin.Part, _ error) {
	if source = (plugin.Part{Name: "query", Kind: "query"}); p.Query == nil {
		source = plugin.Part{Name: "table", Kind: "table"}
	}
	if p.Query == nil && p.Table == nil {
		return source, plugin.Errorf(loading.CodeSQL, oneSource+", and this one's is null; give it a value")
	}
	columns, err := d.Describe(source)
	if err = cmp.Or(err, checkNamed("a column line", types.Names(p.Columns.Columns()), columns)); err == nil {
		source.Columns = columns
	}
	return source, err
}

func runExport(c plugin.TaskContext, p *exportProperties) error {
	source, err := p.source(c)
	if err != nil {
		return err
	}
	return p.move(c, source, intoFile)
}

// Validate has the database describe the rows, and checks that the file can be written.
func (p *exportProperties) Validate(v plugin.Validation) error {
	source, err := p.source(v)
	// The source's own check says what it lacks.
	return cmp.Or(v.ValidateDataflow(source, intoFile), err)
}
