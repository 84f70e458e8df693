package check

import (
	"errors"
	"io/fs"
	"slices"
	"strings"

	"pkgflow/compiler/ir"
	"pkgflow/compiler/scan"
	"pkgflow/compiler/spec"
	"pkgflow/lang/diag"
	"pkgflow/lang/syntax"
)

var (
	badScan      = codes.Declare("bad-scan", "A connection's scan is missing, damaged, or of another kind of database.")
	scanMismatch = codes.Declare("scan-mismatch", "A table or a column is not as the connection's scan has it.")
)

var _ spec.ScanChecker = (*body)(nil)

// scanning is what a package's steps say of the scanned databases.
type scanning struct {
	scans map[ir.Ref]*scan.Database
	// made holds the tables that steps create, and lacked those that are not in a scan.
	made   map[tableRef]bool
	lacked []lackedTable
	// madeUnknown says that a mistake hides which tables some step creates.
	madeUnknown bool
}

// tableRef leaves out the schema and the case, to err towards saying nothing.
type tableRef struct {
	connection ir.Ref
	name       string
}

type lackedTable struct {
	tableRef
	mistake diag.Diagnostic
}

func refTo(connection spec.Connection, table string) tableRef {
	if parts, err := scan.SplitName(table, 4); err == nil {
		table = parts[len(parts)-1]
	}
	return tableRef{connection.Ref, strings.ToLower(table)}
}

// loadScan reads the scan that a connection names, once.
func (c *checker) loadScan(sym *symbol) {
	if _, tried := c.scans[sym.ref()]; tried || c.files.Scan == nil {
		return
	}
	lines := sym.stmt.Body
	at := slices.IndexFunc(lines, func(line *syntax.Statement) bool {
		return line.Keyword == syntax.Property && line.Name.Text == scan.Property && line.Value != nil
	})
	if at < 0 {
		return
	}
	if c.scans == nil {
		c.scans = map[ir.Ref]*scan.Database{}
	}
	c.scans[sym.ref()] = nil
	span := lines[at].Value.Span()
	name, ok := c.constant(c.expression(c.startOf(sym.home), lines[at].Value).Expr)
	if !ok || name.Str == "" {
		return // the connection's own check says why
	}
	found, err := c.files.Scan(Beside(span.Source.Name, name.Str))
	// Nothing depends on the scan, so a mistake here is no fault of the step that names the connection.
	defer func(faults int) { c.faults = faults }(c.faults)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		c.errorf(badScan, span, "write it with pkgc scan, and commit it", "there is no scan %s", name.Str)
	case err != nil:
		c.errorf(badScan, span, "write it again with pkgc scan", "cannot read the scan %s: %v", name.Str, err)
	case found.Dialect != sym.stmt.Kind.Text:
		c.errorf(badScan, span, "write it again with pkgc scan", "the scan %s is of a %s database", name.Str, found.Dialect)
	default:
		c.scans[sym.ref()] = found
	}
}

func (b *body) Scan(connection spec.Connection) *scan.Database { return b.c.scans[connection.Ref] }

// Mismatchf leaves a component's columns known, so that the checks below it go on.
func (b *body) Mismatchf(property, remedy, format string, args ...any) {
	faults := b.c.faults
	b.c.errorf(scanMismatch, b.spanOf(property), remedy, format, args...)
	b.c.faults = faults
}

func (b *body) MakesTable(connection spec.Connection, table string) {
	if b.c.made == nil {
		b.c.made = map[tableRef]bool{}
	}
	b.c.made[refTo(connection, table)] = true
}

func (b *body) LacksTable(connection spec.Connection, property, table string) {
	remedy := b.c.suggest(table, b.Scan(connection).Names, "check the name, or run pkgc scan if the table is new")
	mistake := diag.Errorf(scanMismatch, b.spanOf(property), "the scan of %s has no table %q", connection.Name, table).WithRemedy("%s", remedy)
	b.c.lacked = append(b.c.lacked, lackedTable{refTo(connection, table), b.c.atUse(mistake)})
}

// mayMakeTables is true of a task that runs SQL, and of whatever is given `create`.
func (b *body) mayMakeTables() bool {
	return b.Given("create") || b.step != nil && slices.ContainsFunc(b.kind.Properties, func(p spec.Property) bool { return p.SQL })
}

func (c *checker) reportLackedTables() {
	if c.madeUnknown && c.mistakes.HasErrors() {
		return
	}
	for _, table := range c.lacked {
		if !c.made[table.tableRef] {
			c.report(table.mistake)
		}
	}
}
