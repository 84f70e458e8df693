package loading

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"pkgflow/compiler/ir"
	"pkgflow/compiler/scan"
	"pkgflow/compiler/spec"
	"pkgflow/compiler/types"
)

// Scanned is a table as its connection's scan has it. Its methods report what a run would refuse.
type Scanned struct {
	*scan.Table
	c spec.ScanChecker
}

// FindScanned returns the table that a property names, or nil if it cannot be checked. One that
// is not in the scan is a mistake, unless the step creates it.
func FindScanned(checker spec.Checker, connection spec.Connection, property, name string, creates bool) *Scanned {
	c, ok := checker.(spec.ScanChecker)
	if !ok || c.Scan(connection) == nil || !c.Known(property) || name == "" {
		return nil
	}
	switch table, covered := c.Scan(connection).Find(name); {
	case table != nil:
		return &Scanned{table, c}
	case creates:
		c.MakesTable(connection, name)
	case covered:
		c.LacksTable(connection, property, name)
	}
	return nil
}

var creation = sync.OnceValue(func() *regexp.Regexp {
	const part = `(?:"[^"]+"|\[[^]]+]|` + "`[^`]+`" + `|[\pL\pN_$#]+)`
	return regexp.MustCompile(`(?i)\bcreate\s+(?:\w+\s+){0,3}?(?:table|view)\s+(?:if\s+not\s+exists\s+)?(` + part + `(?:\.` + part + `)*)`)
})

// NoteCreated excuses the tables that a script creates from being in the scan.
func NoteCreated(checker spec.Checker, connection spec.Connection, script string) {
	if c, ok := checker.(spec.ScanChecker); ok && c.Scan(connection) != nil {
		for _, match := range creation().FindAllStringSubmatch(script, -1) {
			c.MakesTable(connection, match[1])
		}
	}
}

// Column returns the column that a property names, or reports that there is none.
func (s *Scanned) Column(property, name string) (scan.Column, bool) {
	return s.column(property, name, "")
}

func (s *Scanned) column(property, name, moreRemedy string) (scan.Column, bool) {
	names := s.ColumnNames()
	if places, err := MatchColumns([]string{name}, names, ""); err == nil {
		return s.Columns[places[0]], true
	}
	if !ir.IsUndeclared(name) {
		s.c.Mismatchf(property, suggest(name, names, "its columns are "+strings.Join(names, ", ")+moreRemedy), "table %s has no column %s", s.Name, name)
	}
	return scan.Column{}, false
}

// CheckRead checks the `column` lines of a source.
func (s *Scanned) CheckRead(declared []types.Column) {
	for _, wanted := range declared {
		line := "column " + wanted.Name
		column, ok := s.Column(line, wanted.Name)
		if ok && !related(column.Type, wanted.Type) {
			s.c.Mismatchf(line, "declare it as "+column.Type.String(), "column %s of table %s is %s, which cannot be read as %s",
				column.Name, s.Name, column.Declared, wanted.Type.NotNull())
		}
	}
}

// CheckWritten checks one written column. With stored, it is not only compared.
func (s *Scanned) CheckWritten(property string, written types.Column, stored bool) {
	switch column, ok := s.column(property, written.Name, "; "+LeaveOut); {
	case !ok:
	case column.Computed && stored:
		s.c.Mismatchf(property, "leave it out", "the database computes column %s of table %s", column.Name, s.Name)
	case !related(written.Type, column.Type):
		s.c.Mismatchf(property, "convert the value to "+column.Type.NotNull().String(), "column %s of table %s is %s, which cannot take a %s",
			column.Name, s.Name, column.Declared, written.Type.NotNull())
	}
}

// CheckFilled reports the columns that a new row needs beside the named ones.
func (s *Scanned) CheckFilled(names []string) {
	if slices.ContainsFunc(names, ir.IsUndeclared) {
		return
	}
	all := s.ColumnNames()
	var filled []string
	for _, name := range names {
		if places, err := MatchColumns([]string{name}, all, ""); err == nil {
			filled = append(filled, all[places[0]])
		} else {
			filled = append(filled, spec.Nearest(name, all)) // one misspelling is one mistake
		}
	}
	for _, column := range s.Columns {
		if !column.Type.Nullable && !column.Defaulted && !column.Computed && !slices.Contains(filled, column.Name) {
			s.c.Mismatchf("", "add a column of that name", "column %s of table %s is NOT NULL and has no default, but nothing fills it", column.Name, s.Name)
		}
	}
}

// related is false only where no database takes a value of one type as the other.
func related(a, b types.Type) bool {
	within := func(kinds ...types.Kind) bool {
		return slices.Contains(kinds, a.Kind) && slices.Contains(kinds, b.Kind)
	}
	open := func(t types.Type) bool {
		return slices.Contains([]types.Kind{types.Invalid, types.Null, types.String, types.Path}, t.Kind)
	}
	return a.Kind == b.Kind || open(a) || open(b) || within(types.Bool, types.Int, types.Float, types.Decimal) ||
		within(types.Date, types.DateTime, types.DateTimeOffset) || within(types.UUID, types.Bytes)
}
