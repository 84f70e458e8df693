package delimited

import (
	"errors"
	"slices"

	"pkgflow/compiler/types"
	"pkgflow/runtime/plugin"
	"pkgflow/runtime/vec"
	"pkgflow/stdlib/internal/datafile"
)

func (p *sourceProperties) files() datafile.Source {
	return datafile.Source{Path: p.Path, Selection: p.Selection}
}

// sources is a source's files, each with a header of its own.
type sources struct {
	reading
	flow    plugin.Flow
	files   *datafile.Sequence // nil if current is the only one
	current *source
	ended   bool
	// fileColumn is its name, or nil.
	fileColumn *string
}

func openSource(flow plugin.Flow, p *sourceProperties) (plugin.Source, error) {
	r, mistakes := p.reading()
	if len(mistakes) > 0 {
		return nil, mistakes[0].err()
	}
	if given, err := p.partToRead(flow); err != nil {
		return nil, err
	} else if given != nil {
		return p.openPart(flow, r, *given)
	}
	files, err := p.files().Open(flow)
	if err != nil {
		return nil, err
	}
	s := &sources{reading: r, flow: flow, files: files, fileColumn: p.FileColumn}
	if err := s.advance(); err != nil {
		return nil, errors.Join(err, files.Close())
	}
	return s, nil
}

func (s *sources) advance() error {
	in, err := s.files.Next()
	if in != nil {
		s.current, err = s.open(s.flow, in)
	}
	s.ended = in == nil || err != nil
	return err
}

// next fills c from the current file or a later one. Nothing follows a failure.
func (s *sources) next(c *chunk) (found bool, err error) {
	for !s.ended && !found {
		found, err = s.current.chunker.next(c)
		if s.ended = err != nil; s.files == nil {
			break
		}
		if s.files.Progress(); !found && err == nil {
			err = s.advance()
		}
	}
	return found, err
}

func (s *sources) NewReader(out plugin.Output) (plugin.Reader, error) {
	r := &reader{all: s, out: out}
	for _, column := range s.columns {
		r.declared = append(r.declared, vec.New(column.Type))
	}
	r.batch = vec.Batch{Cols: slices.Clone(r.declared), Origin: &vec.Origin{}}
	if s.fileColumn != nil {
		r.names = vec.New(types.Of(types.String))
		r.batch.Cols = slices.Insert(r.batch.Cols, types.Index(s.flow.Outputs()[0], *s.fileColumn), r.names)
	}
	return r, nil
}

func (s *sources) Close() error { return s.files.Close() }
