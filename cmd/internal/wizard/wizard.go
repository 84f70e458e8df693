// Package wizard writes a package that copies a file or a table to another.
//
// It finds the names of the fields, and then runs the real source over the whole file with every
// column as text, to see which types fit. Last it runs the source as it will be printed.
package wizard

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"pkgflow/compiler/types"
	"pkgflow/lang/format"
	"pkgflow/runtime/plugin"
)

// Request says what to copy. From and To are files or database URLs; the rest is optional.
type Request struct {
	From, To           string
	FromTable, ToTable string
	Delimiter          string
	Encoding           string
	Sheet              string
	// Records is the path of a JSON file's array, and Element that of an XML file's rows.
	Records, Element string
	NullValues       []string
}

// UsageError says that a request is wrong, whatever the data is.
type UsageError struct{ error }

func usagef(format string, args ...any) error { return UsageError{fmt.Errorf(format, args...)} }

// Write returns the text of the package. Neither it nor the error holds a password.
func Write(ctx context.Context, registry *plugin.Registry, r Request) ([]byte, error) {
	from, to, err := r.places()
	if err != nil {
		return nil, err
	}
	s := &source{place: from, ctx: ctx, registry: registry}
	if err := s.study(r); err != nil {
		return nil, err
	}
	var text strings.Builder
	fmt.Fprintf(&text, "// Copies %s to %s.\npackage %s\n\n", from.title(), to.title(), identifier("copy_"+from.stem(), "copy"))
	text.WriteString(from.declarations() + to.declarations())
	fmt.Fprintf(&text, "dataflow copy {\n%s%s}\n", s.text(), to.destination())
	formatted, mistakes := format.Source("new.pkg", []byte(text.String()))
	if mistakes.HasErrors() {
		return nil, errors.New(mistakes[0].Message)
	}
	return formatted, nil
}

func (r Request) places() (from, to place, err error) {
	if from, err = locate("from", r.From, r.FromTable); err != nil {
		return from, to, err
	}
	if to, err = locate("to", r.To, r.ToTable); err != nil {
		return from, to, err
	}
	if from.database() && from.table == "" {
		return from, to, usagef("--from is a database; name its table with --from-table")
	}
	if to.database() {
		to.table = cmp.Or(to.table, identifier(from.stem(), "data"))
	}
	if sameFile(from.address, to.address) && strings.EqualFold(from.table, to.table) {
		return from, to, usagef("--from and --to are the same; name another file, or another table with --to-table")
	}
	for _, flag := range []struct{ name, value, kinds string }{
		{"delimiter", r.Delimiter, "csv"}, {"encoding", r.Encoding, "csv"}, {"sheet", r.Sheet, "excel"},
		{"records", r.Records, "json"}, {"element", r.Element, "xml"}, {"null", strings.Join(r.NullValues, " "), "csv or excel"},
	} {
		if flag.value != "" && !slices.Contains(strings.Fields(flag.kinds), from.kind) {
			return from, to, usagef("--%s is for %s, and --from is %s; take it out", flag.name, flag.kinds, from.kind)
		}
	}
	return from, to, nil
}

func sameFile(a, b string) bool {
	this, _ := os.Stat(a) // SameFile is false for one that is missing
	that, _ := os.Stat(b)
	return a == b || os.SameFile(this, that)
}

// source is the source that is being written.
type source struct {
	place
	ctx      context.Context
	registry *plugin.Registry
	// settings are the lines between its path and its columns.
	settings  []string
	delimiter string
	columns   []column
	// ragged is set once a row has been found not to have the fields. Trials then pass such rows over.
	ragged bool
}

type column struct {
	name string
	// locator is the line that finds the column in the file, if its name does not.
	locator string
	// quoted is set if the file itself says that the values are text, and unnamed if it has no header.
	quoted, unnamed bool
	verdict
}

var anyText = types.Of(types.String).OrNull()

func (s *source) set(property, value string) {
	if value != "" {
		s.settings = append(s.settings, property+" = "+strconv.Quote(value))
	}
}

func (s *source) study(r Request) (err error) {
	if !s.server() {
		if info, err := os.Stat(s.address); err != nil || !info.Mode().IsRegular() {
			return fmt.Errorf("there is no file %s; give --from the path of one, which is not a folder or a pipe", s.title())
		}
	}
	s.set("encoding", r.Encoding)
	s.set("sheet", r.Sheet)
	if len(r.NullValues) > 0 {
		quoted := make([]string, len(r.NullValues))
		for i, value := range r.NullValues {
			quoted[i] = strconv.Quote(value)
		}
		s.settings = append(s.settings, "null_values = ["+strings.Join(quoted, ", ")+"]")
	}
	switch s.kind {
	case "csv":
		err = s.findDelimited(r.Delimiter)
	case "excel":
		err = s.findCells()
	case "json":
		err = s.findKeys(r.Records)
	case "xml":
		err = s.findElements(r.Element)
	default:
		return s.takeTypes()
	}
	if err == nil && len(s.columns) == 0 {
		err = fmt.Errorf("%s has no fields to read; give a file with a header or at least one record", s.title())
	}
	if err != nil {
		return err
	}
	return s.infer()
}

// takeTypes is for a source that knows its own.
func (s *source) takeTypes() error {
	trial := *s
	trial.settings = []string{"dynamic = true"}
	found, err := trial.read(nil)
	for _, c := range found {
		if s.database() {
			s.columns = append(s.columns, column{name: c.Name})
		} else {
			s.add(c.Name, "header", c.Name)
		}
		s.columns[len(s.columns)-1].columnType = c.Type
	}
	return err
}

// add declares a field as text. The property says where it is, unless the column's name does.
func (s *source) add(label, property, location string) *column {
	stem := identifier(label, fmt.Sprintf("column_%d", len(s.columns)+1))
	c := column{name: stem, verdict: verdict{columnType: anyText}}
	for n := 2; slices.ContainsFunc(s.columns, func(other column) bool { return other.name == c.name }); n++ {
		c.name = fmt.Sprintf("%s_%d", stem, n)
	}
	if property != "" && c.name != location && (property != "header" || !strings.EqualFold(c.name, location)) {
		c.locator = property + " = " + strconv.Quote(location)
	}
	s.columns = append(s.columns, c)
	return &s.columns[len(s.columns)-1]
}

func (s *source) text() string {
	lines := slices.Concat([]string{"source original: " + s.componentKind() + " {"}, s.location(), s.settings)
	for _, c := range s.columns {
		if c.comment != "" {
			lines = append(lines, "// "+c.comment)
		}
		var body []string
		if c.locator != "" {
			body = append(body, c.locator)
		}
		if c.format != "" {
			body = append(body, "format = "+strconv.Quote(c.format))
		}
		line := "column " + spellName(c.name) + ": " + c.columnType.String()
		switch len(body) {
		case 1:
			line += " { " + body[0] + " }"
		case 2:
			line += " {\n" + strings.Join(body, "\n") + "\n}"
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "\n") + "\n}\n"
}
