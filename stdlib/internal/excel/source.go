package excel

import (
	"fmt"
	"slices"

	"pkgflow/compiler/spec"
	"pkgflow/compiler/types"
	"pkgflow/runtime/convert"
	"pkgflow/runtime/plugin"
	"pkgflow/runtime/vec"
	"pkgflow/stdlib/internal/datafile"
	"pkgflow/stdlib/internal/mistake"
)

// maxFooterRows bounds the rows that are read ahead.
const maxFooterRows = 100

type sourceProperties struct {
	datafile.Source
	Sheet         *string  `doc:"The sheet to read; by default the first that is visible."`
	Range         *string  `doc:"The cells to read, with the header, such as \"B3:F200\" or \"B3:F\"; by default all."`
	Header        bool     `default:"true" doc:"Whether a row names the columns. With false, the columns are those of the range in order."`
	DecimalMark   string   `default:"." doc:"The mark before decimals in numbers that are stored as text: \".\" or \",\"."`
	NullValues    []string `doc:"Texts and errors, such as \"#N/A\", that mean null."`
	KeepEmptyRows bool     `default:"false" doc:"Empty rows above the last filled one are rows of empty cells, and are not skipped."`
	FooterLines   int64    `default:"0" min:"0" doc:"How many filled rows at the end of the range, such as totals, are left out."`

	Columns spec.Declared[columnProperties] `is:"required" doc:"The columns to read."`
}

func (p *sourceProperties) Traits(known func(string) bool) spec.Traits {
	return spec.Traits{FindsColumns: p.Header && known("header")}
}

type columnProperties struct {
	Format *string `doc:"The .NET pattern of a date, time or number that is stored as text."`
	Header *string `doc:"The column's name in the sheet, where that differs."`
}

// sourceColumn is a declared column, ready to be read.
type sourceColumn struct {
	types.Column
	// typed parses what cell.spell gives, and written the cells that hold text.
	typed, written *convert.Parser
	formatted      bool
}

// reading is what the properties say about any workbook.
type reading struct {
	*sourceProperties
	area    area
	parsers []sourceColumn
	names   []string
}

func (p *sourceProperties) columns() []types.Column { return p.WithFileColumn(p.Columns.Columns()) }

func checkSource(p *sourceProperties, c spec.Checker) {
	p.Check(c, p.Columns.Columns())
	_, mistakes := p.reading()
	mistakes.Report(c)
}

func (p *sourceProperties) reading() (r reading, mistakes mistake.List) {
	r.sourceProperties = p
	var err error
	if r.area, err = parseArea(p.Range); err != nil {
		mistakes.Add("range", err, rangeRemedy)
	} else if width := r.area.right - r.area.left + 1; !p.Header && width < len(p.Columns) {
		mistakes.Addf("range", "widen it", "the range is too narrow for %d columns", len(p.Columns))
	}
	if p.FooterLines > maxFooterRows {
		mistakes.Addf("footer_lines", "end `range` above it", "a footer has at most %d rows", maxFooterRows)
	}
	options := convert.Options{Place: convert.InFile}
	if p.DecimalMark == "," {
		options.DecimalMark = ','
	} else if p.DecimalMark != "." {
		mistakes.Addf("decimal_mark", `write "." or ","`, "the decimal mark is a point or a comma")
	}
	for _, declared := range p.Columns {
		column := sourceColumn{Column: types.Column{Name: declared.Name, Type: declared.Type}, formatted: declared.Options.Format != nil}
		if options.Format = ""; column.formatted {
			options.Format = *declared.Options.Format
		}
		if column.written, err = convert.NewParser(column.Type, options); err == nil {
			column.typed, err = convert.NewParser(column.Type, convert.Options{Place: convert.InFile})
		}
		if err != nil {
			mistakes.Add("column "+column.Name, err, "change the column's type or its format")
		}
		name := declared.Name
		if declared.Options.Header != nil {
			if name = *declared.Options.Header; !p.Header {
				mistakes.Addf("column "+column.Name, "remove one of the two", "the column names its header, but header = false says that the sheet has none")
			}
		}
		r.parsers, r.names = append(r.parsers, column), append(r.names, name)
	}
	return r, mistakes
}

// table is a sheet, below its header.
type table struct {
	sheet
	file   datafile.File
	places []int // the column of each declared one
	titles int64
	// given is the number of the last row that was handed out or skipped. The sheet may be ahead.
	given int
	// current is the last filled row that is known to lie above the footer, and ahead those read since.
	current filledRow
	ahead   []filledRow
}

type filledRow struct {
	number int
	cells  []cell
}

// advance sets current, and reports false if only the footer is left.
func (t *table) advance(footer int64) (bool, error) {
	for int64(len(t.ahead)) <= footer {
		ok, err := t.next()
		if !ok && err == nil && int64(len(t.ahead)) < footer {
			err = plugin.Errorf(vec.CodeMalformed, "%s: the rows end without their footer (footer_lines = %d); check `sheet` and `range`", t.place(), footer)
		}
		if !ok {
			return false, err
		}
		t.ahead, t.cells = append(t.ahead, filledRow{t.row, t.cells}), nil
	}
	t.cells = t.current.cells // for the sheet to use again
	t.current = t.ahead[0]
	t.ahead = slices.Delete(t.ahead, 0, 1)
	return true, nil
}

func (r reading) openTable(c plugin.Context, in *datafile.Input) (*table, error) {
	t := &table{sheet: sheet{workbook: &workbook{shown: in.Shown}, area: r.area}, file: in.File}
	if err := r.begin(c, in, t); err != nil {
		t.close()
		return nil, err
	}
	return t, nil
}

func (r reading) begin(c plugin.Context, in *datafile.Input, t *table) error {
	content, err := in.Random(c)
	if err != nil {
		return err
	}
	if err := t.load(content, content.Size()); err != nil {
		return err
	}
	entry, err := t.findSheet(r.Sheet)
	if err != nil {
		return err
	}
	t.name = entry.name
	if err := t.start(entry.part); err != nil {
		return t.damaged(fmt.Sprintf("sheet %q", t.name), err)
	}
	if r.Header {
		t.places, t.titles, err = t.findHeader(r.names)
		t.given = t.row
		return err
	}
	for i := range r.names {
		t.places = append(t.places, r.area.left+i)
	}
	t.given = r.area.top - 1
	return nil
}

func (t *table) close() {
	if t.xml != nil {
		_ = t.xml.Close() // it was only read
	}
	t.shared.close()
}

// Validate finds the sheet and its header in each file.
func (p *sourceProperties) Validate(v plugin.Validation) error {
	r, mistakes := p.reading()
	if err := mistakes.BareErr(mistake.Code); err != nil {
		return err
	}
	return p.ValidateEach(v, func(in *datafile.Input) error {
		t, err := r.openTable(v, in)
		if err == nil {
			t.close()
		}
		return err
	})
}

// source reads the same sheet of each of its files.
type source struct {
	reading
	flow    plugin.Flow
	files   *datafile.Sequence
	current *table
}

func openSource(flow plugin.Flow, p *sourceProperties) (plugin.Source, error) {
	r, mistakes := p.reading()
	if err := mistakes.BareErr(mistake.Code); err != nil {
		return nil, err
	}
	files, err := p.Open(flow)
	return &source{reading: r, flow: flow, files: files}, err
}

// nextTable reports false after the last file.
func (s *source) nextTable() (bool, error) {
	s.closeTable()
	in, err := s.files.Next()
	if in == nil || err != nil {
		return false, err
	}
	if s.current, err = s.openTable(s.flow, in); err != nil {
		return false, err
	}
	s.note("title rows skipped", s.current.titles)
	s.note("footer lines skipped", s.FooterLines)
	return true, nil
}

func (s *source) note(name string, count int64) {
	if count > 0 {
		s.flow.Note(name, count)
	}
}

func (s *source) closeTable() {
	if s.current != nil {
		s.current.close()
		s.current = nil
	}
}

func (s *source) Close() error {
	s.closeTable()
	return s.files.Close()
}
