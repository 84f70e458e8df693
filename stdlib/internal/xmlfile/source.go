package xmlfile

import (
	"bufio"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"pkgflow/compiler/spec"
	"pkgflow/compiler/types"
	"pkgflow/runtime/event"
	"pkgflow/runtime/plugin"
	"pkgflow/runtime/vec"
	"pkgflow/stdlib/internal/datafile"
	"pkgflow/stdlib/internal/mistake"
	"pkgflow/stdlib/internal/textcells"
)

type sourceProperties struct {
	datafile.Source
	Element    string            `doc:"The element that is a row: a name such as \"order\", or a path such as \"/orders/order\"."`
	Namespaces map[string]string `doc:"The namespace of each prefix that the paths use. An element's name without a prefix matches in any namespace."`
	Encoding   *string           `doc:"The file's encoding, where it declares none or a wrong one. A byte-order mark overrides it."`

	Columns spec.Declared[columnProperties] `is:"required" doc:"The columns to read."`
}

func (*sourceProperties) Traits(func(string) bool) spec.Traits {
	return spec.Traits{FindsColumns: true}
}

type columnProperties struct {
	Format *string `doc:"The .NET pattern of a date, time or number, such as \"dd/MM/yyyy\"."`
	Path   *string `doc:"Where the value is, such as \"address/city\", \"@id\" or \"../@date\". By default it is the child or the attribute with the column's name."`
}

// schema is what the properties say about any file.
type schema struct {
	element  names
	anchored bool
	columns  []textcells.Column
	paths    []path
	charset  *datafile.Charset // nil to follow the file
}

func checkSource(p *sourceProperties, c spec.Checker) {
	p.Check(c, p.Columns.Columns())
	_, mistakes := p.schema()
	if c.Known("namespaces") {
		slices.DeleteFunc(mistakes, func(m mistake.Mistake) bool { return m.Property == "element" && !c.Known("element") }).Report(c)
	}
}

func (p *sourceProperties) schema() (s *schema, mistakes mistake.List) {
	s = &schema{anchored: strings.HasPrefix(p.Element, "/") && !strings.HasPrefix(p.Element, "//")}
	var err error
	s.element, err = parseNames(strings.Split(strings.TrimLeft(p.Element, "/"), "/"), p.Namespaces)
	mistakes.Add("element", err, elementRemedy)
	if p.Encoding != nil {
		charset, err := datafile.FindCharset(*p.Encoding)
		mistakes.Add("encoding", err, datafile.EncodingRemedy)
		s.charset = &charset
	}
	for i, declared := range p.Columns {
		property, text := "column "+declared.Name, declared.Name
		if declared.Options.Path != nil {
			text = *declared.Options.Path
		}
		found, err := parsePath(text, p.Namespaces)
		mistakes.Add(property, err, pathRemedy)
		found.column = i
		if s.paths = append(s.paths, found); declared.Options.Path == nil && len(found.down) == 1 {
			s.paths = append(s.paths, path{attribute: found.down[0], column: i})
		}
		column, err := textcells.NewColumn(types.Column{Name: declared.Name, Type: declared.Type}, text, declared.Options.Format)
		if textcells.Nested(declared.Type) {
			err = fmt.Errorf("an XML value cannot be read as %s", declared.Type)
		}
		mistakes.Add(property, err, "change the column's type or its format")
		s.columns = append(s.columns, column)
	}
	return s, mistakes
}

// Validate reads each file up to the end of its first row.
func (p *sourceProperties) Validate(v plugin.Validation) error {
	s, mistakes := p.schema()
	if len(mistakes) > 0 {
		return mistakes.Err()
	}
	return p.ValidateEach(v, func(in *datafile.Input) error {
		d, err := s.open(in)
		if err == nil {
			_, err = d.fill(&chunk{rows: textcells.NewRows(s.columns, false)}, 1)
		}
		return err
	})
}

func (s *schema) open(in *datafile.Input) (*document, error) {
	text, charset, err := s.decode(in)
	if err != nil {
		return nil, err
	}
	d := &document{schema: s, row: -1, decoded: charset.Codec != nil}
	d.start(text, in.Shown)
	return d, nil
}

var declaredEncoding = regexp.MustCompile(`^\s*<\?xml\s[^>]*encoding\s*=\s*["']([^"']*)["']`)

// decode returns a file as UTF-8.
func (s *schema) decode(in *datafile.Input) (io.Reader, datafile.Charset, error) {
	const longestDeclaration = 256
	buffered := bufio.NewReader(in.Text("XML"))
	start, _ := buffered.Peek(longestDeclaration) // a failure comes again with the next read
	var charset datafile.Charset
	if s.charset != nil {
		charset = *s.charset
	} else if match := declaredEncoding.FindSubmatch(start); match != nil {
		var err error
		if charset, err = datafile.FindCharset(string(match[1])); err != nil || charset.Marked {
			return nil, charset, plugin.Errorf(vec.CodeEncoding, `%s line 1: the file declares the encoding %q, which is unknown or is not the one that it has; set encoding, such as encoding = "utf-8"`, in.Shown, match[1])
		}
	}
	text, charset := charset.Decode(buffered)
	return text, charset, nil
}

type source struct {
	*schema
	properties *sourceProperties
	flow       plugin.Flow
	files      *datafile.Sequence

	file     datafile.File
	document *document // nil between files
	ended    bool
}

func openSource(flow plugin.Flow, p *sourceProperties) (plugin.Source, error) {
	schema, mistakes := p.schema()
	if len(mistakes) > 0 {
		return nil, mistakes.Err()
	}
	files, err := p.Open(flow)
	return &source{schema: schema, properties: p, flow: flow, files: files}, err
}

func (s *source) NewReader(out plugin.Output) (plugin.Reader, error) {
	return &reader{source: s, out: out, chunk: chunk{rows: textcells.NewRows(s.columns, s.properties.FileColumn != nil)}}, nil
}

func (s *source) Close() error {
	if s.ended {
		textcells.WarnOfAbsent(s.flow, s.columns)
	}
	return s.files.Close()
}

type reader struct {
	*source
	out     plugin.Output
	chunk   chunk
	failure error // what follows the chunk's rows
}

func (r *reader) Claim() (bool, error) {
	if r.document == nil {
		in, err := r.files.Next()
		if in == nil {
			r.ended = err == nil
			return false, err
		}
		if r.document, err = r.open(in); err != nil {
			return false, err
		}
		r.file = in.File
	}
	var more bool
	d := r.document
	r.chunk.text = r.chunk.text[:0]
	r.chunk.rows.From(r.file)
	if more, r.failure = d.fill(&r.chunk, r.flow.BatchRows()); !more {
		r.document = nil
	}
	if !more && r.failure == nil && d.rows == 0 && d.elements > 1 {
		r.flow.Log(event.Warn, fmt.Sprintf("%s has elements, but none is %q; check the spelling and the case of `element`", r.file.Shown, r.properties.Element))
	}
	r.files.Progress()
	return true, nil
}

func (r *reader) Read() error {
	if err := r.chunk.rows.Emit(r.out); err != nil {
		return err
	}
	return r.failure
}
