package jsonfile

import (
	"errors"
	"slices"

	"pkgflow/compiler/spec"
	"pkgflow/compiler/types"
	"pkgflow/runtime/plugin"
	"pkgflow/stdlib/internal/datafile"
	"pkgflow/stdlib/internal/mistake"
	"pkgflow/stdlib/internal/textcells"
)

type sourceProperties struct {
	datafile.Source
	Lines         *bool   `doc:"Whether each line is a record. By default that is so for .jsonl and .ndjson, and any other file is one array."`
	Records       *string `doc:"The keys that lead to the array of records, such as \"data.orders\"."`
	DuplicateKeys string  `default:"error" choices:"error,first,last" doc:"What to do if an object repeats a key that is read."`
	Encoding      string  `default:"utf-8" doc:"The file's encoding. A byte-order mark overrides it."`

	Columns spec.Declared[ColumnProperties] `is:"required" doc:"The columns to read."`
}

func (*sourceProperties) Traits(func(string) bool) spec.Traits {
	return spec.Traits{FindsColumns: true}
}

// ColumnProperties are those of a declared column.
type ColumnProperties struct {
	Format *string `doc:"The .NET pattern of a date, time or number, such as \"dd/MM/yyyy\"."`
	Path   *string `doc:"Where a JSON record has the value, such as \"customer.city\" or \"items[0].sku\". By default the column's name is its key."`
}

// schema is what the properties say about any file.
type schema struct {
	columns    []textcells.Column
	paths      tree
	records    []step
	duplicates string
	fileColumn bool
	charset    datafile.Charset
}

func checkSource(p *sourceProperties, c spec.Checker) {
	p.Check(c, p.Columns.Columns())
	_, mistakes := p.schema()
	mistakes.Report(c)
}

func (p *sourceProperties) schema() (*schema, mistake.List) {
	s, mistakes := newSchema(p.Columns)
	s.duplicates, s.fileColumn = p.DuplicateKeys, p.FileColumn != nil
	var err error
	s.charset, err = datafile.FindCharset(p.Encoding)
	mistakes.Add("encoding", err, datafile.EncodingRemedy)
	if p.Records == nil {
		return s, mistakes
	}
	if s.records, err = parsePath(*p.Records); slices.ContainsFunc(s.records, func(s step) bool { return s.index >= 0 }) {
		err = errors.New("the way to the records is made of keys alone")
	}
	mistakes.Add("records", err, `write keys with points between them, such as "data.orders"`)
	if p.Lines != nil && *p.Lines {
		mistakes.Add("records", errors.New("records names an array, but lines = true says that each line is a record"), "remove one of the two")
	}
	return s, mistakes
}

func newSchema(columns spec.Declared[ColumnProperties]) (s *schema, mistakes mistake.List) {
	s = &schema{}
	for i, declared := range columns {
		path, steps := declared.Name, []step{{key: declared.Name, index: -1}}
		if declared.Options.Path != nil {
			var err error
			path = *declared.Options.Path
			steps, err = parsePath(path)
			mistakes.Add("column "+declared.Name, err, pathRemedy)
		}
		column, err := textcells.NewColumn(types.Column{Name: declared.Name, Type: declared.Type}, path, declared.Options.Format)
		mistakes.Add("column "+declared.Name, err, "change the column's type or its format")
		s.columns = append(s.columns, column)
		s.paths.add(steps, i)
	}
	return s, mistakes
}

// Validate reads each file up to the end of its first record.
func (p *sourceProperties) Validate(v plugin.Validation) error {
	s, mistakes := p.schema()
	if len(mistakes) > 0 {
		return mistakes.Err()
	}
	return p.ValidateEach(v, func(in *datafile.Input) error {
		t, _ := s.openFile(in, p.Lines, 1)
		defer t.stop()
		t.chunk = &chunk{}
		err, _ := t.next()
		return err
	})
}

// openFile also reports whether the text passes through a decoder.
func (s *schema) openFile(in *datafile.Input, lines *bool, batchRows int) (_ *text, decoded bool) {
	utf8, charset := s.charset.Decode(in.Text("JSON"))
	return s.open(utf8, in.Shown, len(s.records) == 0 && isLines(lines, in.Path), batchRows), charset.Codec != nil
}

type source struct {
	*schema
	flow  plugin.Flow
	lines *bool
	files *datafile.Sequence

	file    datafile.File
	decoded bool
	text    *text // nil between files
	ended   bool
}

func openSource(flow plugin.Flow, p *sourceProperties) (plugin.Source, error) {
	schema, mistakes := p.schema()
	if len(mistakes) > 0 {
		return nil, mistakes.Err()
	}
	files, err := p.Open(flow)
	return &source{schema: schema, flow: flow, lines: p.Lines, files: files}, err
}

func (s *source) NewReader(out plugin.Output) (plugin.Reader, error) {
	return &fileReader{s.newChunkReader(s.flow, out), s}, nil
}

func (s *source) Close() error {
	if s.text != nil {
		s.text.stop()
	}
	if s.ended {
		textcells.WarnOfAbsent(s.flow, s.columns)
	}
	return s.files.Close()
}

type fileReader struct {
	*chunkReader
	source *source
}

func (r *fileReader) Claim() (bool, error) {
	s := r.source
	for s.text == nil || !r.claim(s.text) {
		in, err := s.files.Next()
		if in == nil {
			s.ended = err == nil
			return false, err
		}
		s.file = in.File
		s.text, s.decoded = s.openFile(in, s.lines, s.flow.BatchRows())
	}
	r.decoded = s.decoded
	r.rows.From(s.file)
	s.files.Progress()
	return true, nil
}
