package parquet

import (
	"errors"
	"slices"
	"sync"

	"pkgflow/compiler/spec"
	"pkgflow/compiler/types"
	"pkgflow/runtime/plugin"
	"pkgflow/stdlib/internal/datafile"
)

type sourceProperties struct {
	datafile.Source
	Columns spec.Declared[columnProperties] `is:"required" doc:"The columns to read."`
}

func (*sourceProperties) Traits(func(string) bool) spec.Traits {
	return spec.Traits{FindsColumns: true}
}

type columnProperties struct {
	Header *string `doc:"The column's name in the file, where that differs."`
}

func nameInFile(column spec.DeclaredColumn[columnProperties]) string {
	if column.Options.Header != nil {
		return *column.Options.Header
	}
	return column.Name
}

func (p *sourceProperties) columns() []types.Column { return p.WithFileColumn(p.Columns.Columns()) }

func checkSource(p *sourceProperties, c spec.Checker) {
	p.Check(c, p.Columns.Columns())
	for _, column := range p.Columns {
		if nested(column.Type) {
			c.Errorf("column "+column.Name, "leave it out", "only flat columns are read from Parquet, and this is a %s", column.Type)
		}
	}
}

// Validate finds the columns in each file.
func (p *sourceProperties) Validate(v plugin.Validation) error {
	return p.ValidateEach(v, func(in *datafile.Input) error {
		_, err := openFile(v, in, p.Columns)
		return err
	})
}

// Undeclared gives the other columns in the types of the first file. All must have the same.
func (p *sourceProperties) Undeclared(c plugin.Context) (columns []types.Column, _ error) {
	files, err := p.List(c)
	if err != nil {
		return nil, err
	}
	for n, listed := range files {
		found, err := p.undeclaredIn(c, listed)
		if err != nil {
			return nil, err
		}
		if n == 0 {
			columns = found
		}
		for _, column := range found {
			i := types.Index(columns, column.Name)
			if i < 0 {
				return nil, plugin.Errorf(codeHeader, "%s has the column %q, which %s lacks; read them apart, or declare the columns that are wanted", listed.Shown, column.Name, files[0].Shown)
			}
			if columns[i].Type.Kind == types.Float && column.Type.Kind != types.Float && column.Type.Kind.Numeric() {
				return nil, plugin.Errorf(codeHeader, "%s has the column %q as %s, which would be rounded to the float that it is in %s; declare the column with the type that is wanted",
					listed.Shown, column.Name, column.Type.NotNull(), files[0].Shown)
			}
			columns[i].Type.Nullable = columns[i].Type.Nullable || column.Type.Nullable
		}
	}
	return columns, nil
}

func (p *sourceProperties) undeclaredIn(c plugin.Context, listed datafile.File) ([]types.Column, error) {
	if datafile.IsStream(listed.Path) {
		return nil, plugin.Errorf(codeFile, "%s is a pipe or a device, and dynamic = true reads it twice; declare the columns", listed.Shown)
	}
	in, err := listed.Open()
	if err != nil {
		return nil, err
	}
	defer in.Close()
	f, err := openFile(c, in, p.Columns)
	if err != nil {
		return nil, err
	}
	return f.unbound()
}

// source hands out the row groups of its files.
type source struct {
	*sourceProperties
	flow  plugin.Flow
	files *datafile.Sequence
	// current is the group that was begun last.
	current *group

	lock sync.Mutex
	open []*file
}

func openSource(flow plugin.Flow, p *sourceProperties) (plugin.Source, error) {
	files, err := p.Open(flow)
	return &source{sourceProperties: p, flow: flow, files: files}, err
}

// nextGroup returns nil after the last.
func (s *source) nextGroup() (*group, error) {
	if last := s.current; last != nil && last.index+1 < len(last.Metadata().RowGroups) {
		first := last.first + last.Metadata().RowGroups[last.index].NumRows
		return newGroup(last.file, last.index+1, first), nil
	}
	for {
		in, err := s.files.Next()
		s.files.Progress()
		if in == nil || err != nil {
			return nil, err
		}
		f, err := openFile(s.flow, in, s.Columns)
		if err != nil {
			return nil, err
		}
		if f.users = len(f.Metadata().RowGroups); f.users > 0 {
			s.files.Keep()
			s.lock.Lock()
			s.open = append(s.open, f)
			s.lock.Unlock()
			return newGroup(f, 0, 1), nil
		}
	}
}

// release closes a file once its last group is read.
func (s *source) release(f *file) error {
	s.lock.Lock()
	defer s.lock.Unlock()
	if f.users--; f.users > 0 {
		return nil
	}
	s.open = slices.DeleteFunc(s.open, func(other *file) bool { return other == f })
	return f.in.Close()
}

func (s *source) Close() error {
	err := s.files.Close()
	for _, f := range s.open {
		err = errors.Join(err, f.in.Close())
	}
	return err
}
