package fixedwidth

import (
	"errors"

	"pkgflow/compiler/spec"
	"pkgflow/runtime/convert"
	"pkgflow/runtime/plugin"
	"pkgflow/runtime/vec"
	"pkgflow/stdlib/internal/datafile"
)

type sourceProperties struct {
	datafile.Source
	recordProperties
	HeaderLines int64 `default:"0" min:"0" doc:"How many lines, or records, at the start of each file are not rows."`
	FooterLines int64 `default:"0" min:"0" doc:"How many at the end are not. Blank lines below them do not count."`
	ShortLines  bool  `default:"false" doc:"A line that ends early is read as if spaces followed."`
}

func checkSource(p *sourceProperties, c spec.Checker) {
	p.Check(c, p.Columns.Columns())
	p.layout(c.Errorf)
	if p.ShortLines && !p.LineEnds {
		c.Errorf("short_lines", "remove one of the two", "short_lines is for lines, and line_ends = false says that there are none")
	}
}

// Validate checks that each file can be read as text.
func (p *sourceProperties) Validate(v plugin.Validation) (err error) {
	s := &source{properties: p, layout: p.layout(atRun(&err))}
	if err != nil {
		return err
	}
	return p.ValidateEach(v, func(in *datafile.Input) error {
		_, err := s.newChunker(in).next(&chunk{}, 1)
		return err
	})
}

type source struct {
	layout
	properties *sourceProperties
	flow       plugin.Flow
	files      *datafile.Sequence
	current    *chunker // nil after the last file, or a failure
}

func openSource(flow plugin.Flow, p *sourceProperties) (_ plugin.Source, err error) {
	s := &source{properties: p, flow: flow, layout: p.layout(atRun(&err))}
	if err != nil {
		return nil, err
	}
	if s.files, err = p.Open(flow); err != nil {
		return nil, err
	}
	if err := s.nextFile(); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

func (s *source) nextFile() error {
	in, err := s.files.Next()
	if s.current = nil; in != nil {
		s.current = s.newChunker(in)
		s.note("header lines skipped", s.properties.HeaderLines)
		s.note("footer lines skipped", s.properties.FooterLines)
	}
	return err
}

func (s *source) next(c *chunk) (found bool, err error) {
	for s.current != nil && !found {
		found, err = s.current.next(c, s.flow.BatchRows())
		if s.files.Progress(); err != nil {
			s.current = nil
		} else if !found {
			err = s.nextFile()
		}
	}
	return found, err
}

func (s *source) note(name string, count int64) {
	if count > 0 {
		s.flow.Note(name, count)
	}
}

func (s *source) NewReader(out plugin.Output) (plugin.Reader, error) {
	r := &reader{source: s, out: out, batch: vec.NewBatch(s.flow.Outputs()[0]), cells: make([][]string, len(s.fields))}
	r.batch.Origin = &vec.Origin{}
	if s.charset.Codec != nil {
		r.decoder = s.charset.Codec.NewDecoder()
	}
	for _, f := range s.fields {
		parser, err := convert.NewParser(f.Type, f.options)
		if err != nil {
			return nil, err
		}
		r.parsers = append(r.parsers, parser)
	}
	return r, nil
}

func (s *source) Close() error { return s.files.Close() }
