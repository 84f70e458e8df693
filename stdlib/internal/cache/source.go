package cache

import (
	"encoding/json"
	"errors"
	"io/fs"
	"strings"

	"pkgflow/compiler/spec"
	"pkgflow/compiler/types"
	"pkgflow/runtime/plugin"
	"pkgflow/runtime/spill"
	"pkgflow/runtime/vec"
)

type sourceProperties struct {
	Connection spec.Connection         `accepts:"cache" doc:"The cache."`
	Columns    spec.Declared[struct{}] `is:"required" doc:"The columns to read, with the names and types that they were kept with."`
}

func (*sourceProperties) Traits(func(string) bool) spec.Traits {
	return spec.Traits{FindsColumns: true}
}

var sourceDef = spec.Def[sourceProperties]{
	About: spec.About{Name: "cache", Doc: "Reads the rows of a cache, in the order in which they were kept."},
	Outputs: func(p *sourceProperties, _ spec.Checker) []spec.Output {
		return []spec.Output{{Columns: p.Columns.Columns()}}
	},
}

// Validate compares the declared columns with those of a cache's own file.
func (p *sourceProperties) Validate(v plugin.Validation) error {
	c, err := connectionOf(v, p.Connection)
	if err != nil {
		return err
	}
	s := &source{title: c.title(v), columns: p.Columns.Columns()}
	if c.Path == nil {
		return plugin.Lacks(c.need(), s.unfilled())
	}
	defer s.Close()
	return plugin.Lacks(c.need(), s.open(*c.Path))
}

type source struct {
	title           string
	columns, stored []types.Column
	places          []int
	file            *spill.Spool
}

func openSource(flow plugin.Flow, p *sourceProperties) (plugin.Source, error) {
	c, err := connectionOf(flow, p.Connection)
	if err != nil {
		return nil, err
	}
	s := &source{title: c.title(flow), columns: p.Columns.Columns()}
	if err := s.open(c.file(flow)); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	plugin.ReadsFile(flow, c.file(flow))
	return s, nil
}

func (s *source) unfilled() error {
	return plugin.Errorf(codeCache, "%s has not been filled; run this step after the one that fills it, and after any transaction around that one", s.title)
}

func (s *source) damaged() error {
	return plugin.Errorf(codeCache, "%s is damaged, or is not a cache of this release; fill it again", s.title)
}

func (s *source) open(path spec.Path) (err error) {
	s.file, err = spill.OpenSpool(string(path))
	if errors.Is(err, fs.ErrNotExist) {
		return s.unfilled()
	} else if cause, ok := errors.AsType[*fs.PathError](err); ok {
		return plugin.Errorf(codeCache, "cannot read %s: %w", s.title, cause.Err)
	} else if err != nil {
		return s.damaged()
	}
	var h header
	if first, err := s.file.Read(nil); err != nil || json.Unmarshal(first, &h) != nil || h.Version != version {
		return s.damaged()
	}
	s.stored = h.Columns
	for _, column := range s.columns {
		place := types.Index(s.stored, column.Name)
		if place < 0 {
			return plugin.Errorf(codeCache, "%s has no column %s; its columns are %s", s.title, column.Name, strings.Join(types.Names(s.stored), ", "))
		}
		if stored := s.stored[place].Type; !holds(column.Type, stored) {
			return plugin.Errorf(codeCache, "column %s of %s is %s, and not %s; declare it so", column.Name, s.title, stored, column.Type)
		}
		s.places = append(s.places, place)
	}
	return nil
}

// holds reports whether every stored value is, as it stands, one of the declared type.
func holds(declared, stored types.Type) bool {
	return declared.Kind == stored.Kind && declared.Scale == stored.Scale && declared.Precision >= stored.Precision &&
		(declared.Nullable || !stored.Nullable) && (declared.Length == 0 || 0 < stored.Length && stored.Length <= declared.Length)
}

func (s *source) Close() error {
	if s.file != nil {
		s.file.Close()
		s.file = nil
	}
	return nil
}

func (s *source) NewReader(out plugin.Output) (plugin.Reader, error) {
	decoded := append([]types.Column{}, s.stored...)
	for i, place := range s.places {
		decoded[place].Type = s.columns[i].Type
	}
	return &reader{source: s, out: out, decoder: spill.NewDecoder(decoded)}, nil
}

type reader struct {
	*source
	out     plugin.Output
	decoder *spill.Decoder
	block   []byte
	picked  vec.Batch
}

func (r *reader) Claim() (more bool, err error) {
	if r.block, err = r.file.Read(r.block); err != nil || r.block == nil {
		return false, r.damaged()
	}
	return string(r.block) != endMark, nil
}

func (r *reader) Read() error {
	r.decoder.Start(r.block)
	for {
		b, err := r.decoder.Next()
		if b == nil {
			return err
		}
		r.picked = vec.Batch{Cols: r.picked.Cols[:0], Len: b.Len, Rows: b.Rows}
		for _, place := range r.places {
			r.picked.Cols = append(r.picked.Cols, b.Cols[place])
		}
		if err := r.out.Emit(0, &r.picked); err != nil {
			return err
		}
	}
}
