package delimited

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"slices"
	"strings"

	"pkgflow/compiler/spec"
	"pkgflow/compiler/types"
	"pkgflow/runtime/convert"
	"pkgflow/runtime/plugin"
	"pkgflow/runtime/vec"
	"pkgflow/stdlib/internal/datafile"
)

// File is the properties that say how to read a file, whatever its columns.
type File struct {
	Path          spec.Path `doc:"The file to read. A .gz or .zst file is unpacked."`
	Header        bool      `default:"true" doc:"Whether a line names the columns. With false, the columns are the fields in order."`
	Delimiter     *string   `doc:"The text between fields. By default it follows from the header: a comma, semicolon, tab or bar."`
	Quote         string    `default:"\"" doc:"The character around a field that holds delimiters or line breaks; \"\" for none."`
	Encoding      string    `default:"utf-8" doc:"The file's encoding, such as \"windows-1252\". A byte-order mark overrides it."`
	DecimalMark   string    `default:"." doc:"The mark before decimals: \".\" or \",\"."`
	NullValues    []string  `doc:"Texts that mean null, besides the empty field."`
	KeepEmptyRows bool      `default:"false" doc:"Blank lines and rows of bare delimiters are rows of empty fields, and are not skipped."`
}

type sourceProperties struct {
	File
	datafile.Selection
	HeaderLines int64                           `default:"0" min:"0" doc:"How many lines at the start of each file are passed over, whatever they hold."`
	FooterLines int64                           `default:"0" min:"0" doc:"How many lines at the end of each file are not rows. Blank ones below them do not count."`
	Part        spec.Expr                       `is:"optional" doc:"An item of fileParts: only the rows of that part of the file are read. With null, all are."`
	Columns     spec.Declared[columnProperties] `is:"required" doc:"The columns to read."`
}

func (p *sourceProperties) Traits(known func(string) bool) spec.Traits {
	return spec.Traits{FindsColumns: p.Header && known("header")}
}

type columnProperties struct {
	Format *string `doc:"The .NET pattern of a date, time or number, such as \"dd/MM/yyyy\" or \"N\"."`
	Header *string `doc:"The column's name in the file, where that differs."`
}

// sourceColumn is a declared column, ready to be read.
type sourceColumn struct {
	types.Column
	parser *convert.Parser
	short  *shortNumbers // nil unless it applies
}

// reading is what the properties say about any file.
type reading struct {
	search        headerSearch
	charset       datafile.Charset
	columns       []sourceColumn
	nullValues    []string
	keepEmptyRows bool
	footerLines   int64
	// skipBlankLines keeps only those empty rows that have a delimiter, where a row needs one.
	skipBlankLines bool
}

func checkSource(p *sourceProperties, c spec.Checker) {
	checkDynamic(p, c)
	checkPart(p, c)
	p.Check(c, p.Columns.Columns())
	_, mistakes := p.reading()
	for _, m := range mistakes {
		if m.property != "delimiter" || c.Known("delimiter") && c.Known("quote") {
			m.report(c)
		}
	}
}

func (p *sourceProperties) reading() (r reading, mistakes []mistake) {
	note := func(property string, err error, remedy string) {
		if err != nil {
			mistakes = append(mistakes, mistake{property, err, remedy})
		}
	}
	r = reading{nullValues: p.NullValues, keepEmptyRows: p.KeepEmptyRows, footerLines: p.FooterLines}
	r.search = headerSearch{delimiters: p.delimiters(), given: p.Delimiter != nil, quote: p.Quote, headless: !p.Header, skipped: p.HeaderLines}
	note("quote", checkQuote(p.Quote), `write one character, such as "'", or "" for none`)
	if p.Delimiter != nil {
		note("delimiter", dialect{*p.Delimiter, p.Quote}.checkDelimiter(), delimiterRemedy)
	}
	var err error
	r.charset, err = datafile.FindCharset(p.Encoding)
	note("encoding", err, datafile.EncodingRemedy)

	options := convert.Options{Place: convert.InFile, DecimalMark: '.'}
	if p.DecimalMark == "," {
		options.DecimalMark = ','
	} else if p.DecimalMark != "." {
		note("decimal_mark", errors.New("the decimal mark is a point or a comma"), `write "." or ","`)
	}
	for _, column := range p.Columns {
		options.Format = valueOr(column.Options.Format, "")
		parser, err := convert.NewParser(column.Type, options)
		note("column "+column.Name, err, "change the column's type or its format")
		if column.Options.Header != nil && !p.Header {
			note("column "+column.Name, errors.New("the column names its header, but header = false says that the file has none"), "remove one of the two")
		}
		ready := sourceColumn{Column: types.Column{Name: column.Name, Type: column.Type}, parser: parser}
		if options.Format == "" && !slices.ContainsFunc(p.NullValues, hasDigit) {
			ready.short = newShortNumbers(column.Type, options.DecimalMark)
		}
		r.columns = append(r.columns, ready)
		r.search.names = append(r.search.names, valueOr(column.Options.Header, column.Name))
	}
	return r, mistakes
}

func hasDigit(s string) bool { return strings.ContainsAny(s, "0123456789") }

func valueOr(given *string, otherwise string) string {
	if given == nil {
		return otherwise
	}
	return *given
}

// delimiters returns those that the file may have. The first is taken where nothing tells:
// without a header, or with one of a single field.
func (p *sourceProperties) delimiters() []string {
	if p.Delimiter != nil {
		return []string{*p.Delimiter}
	}
	usual := []string{",", ";", "\t", "|"}
	if p.DecimalMark == "," && p.Header {
		usual[0], usual[1] = usual[1], usual[0]
	}
	return slices.DeleteFunc(usual, func(d string) bool { return d == p.Quote })
}

// source is an open file, below its header.
type source struct {
	reading
	layout
	flow    plugin.Flow
	file    datafile.File
	chunker chunker
}

// open reads the top of a file.
func (r reading) open(flow plugin.Flow, in *datafile.Input) (*source, error) {
	s := &source{reading: r, flow: flow, file: in.File}
	s.search.file = in.Shown
	size := int(min(in.Size, maxHeaderBytes))
	if datafile.Compressed(in.Path) {
		size = 0
	}
	return s, s.begin(in.Text("delimited text"), size)
}

// begin reads the top of a file. With its size, if known, a small one gets small buffers.
func (s *source) begin(in io.Reader, size int) error {
	top, rest, err := s.readTop(in, size)
	if err != nil {
		return err
	}
	s.noteSkipped()
	in = io.MultiReader(bytes.NewReader(top[s.start:]), rest)
	if s.footerLines > 0 {
		in = s.newFooterCutter(in)
	}
	s.chunker = s.newChunker(in, s.line, size)
	return nil
}

// readTop finds the charset and the layout. It returns, as UTF-8, what it has read and what it has not.
func (s *source) readTop(in io.Reader, size int) (top []byte, rest io.Reader, err error) {
	rest, s.charset = s.charset.Decode(in)
	for _, length := range []int{min(bufferFor(size), usualTop), maxHeaderBytes} {
		var whole bool
		if top, whole, err = readUpTo(rest, slices.Grow(top, length-len(top)), length); err != nil {
			return nil, nil, datafile.ReadError(s.search.file, err)
		}
		if s.layout, err = s.search.find(vec.View(top), whole); err == nil || whole {
			break
		}
	}
	return top, rest, err
}

func bufferFor(size int) int {
	const least = 512
	return cmp.Or(size, maxHeaderBytes) + least
}

func (s *source) newChunker(in io.Reader, line int64, size int) chunker {
	return chunker{in: in, file: s.search.file, dialect: s.dialect, line: line, size: min(bufferFor(size), chunkBytes(s.flow.BatchRows()))}
}

func (s *source) newFooterCutter(in io.Reader) *footerCutter {
	return &footerCutter{in: in, file: s.search.file, lines: s.footerLines, delimiter: []byte(strings.TrimSpace(s.delimiter))}
}

func (s *source) noteSkipped() {
	s.note("title lines skipped", s.titles)
	s.note(blankRowsNote, s.blanks)
	s.note("footer lines skipped", s.footerLines)
}

const blankRowsNote = "blank rows skipped"

func (s *source) note(name string, count int64) {
	if count > 0 {
		s.flow.Note(name, count)
	}
}
