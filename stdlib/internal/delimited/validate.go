package delimited

import (
	"pkgflow/compiler/spec"
	"pkgflow/runtime/plugin"
	"pkgflow/stdlib/internal/datafile"
)

// headerFlow is as much of a dataflow as reading a header takes.
type headerFlow struct {
	plugin.Flow
	show func(spec.Path) string
}

func (f headerFlow) Show(path spec.Path) string { return f.show(path) }
func (headerFlow) Note(string, int64)           {}
func (headerFlow) BatchRows() int               { return 1 }

// Validate finds the header.
func (p *sourceProperties) Validate(v plugin.Validation) error {
	r, mistakes := p.reading()
	if len(mistakes) > 0 {
		return mistakes[0].err()
	}
	return p.files().ValidateEach(v, func(in *datafile.Input) error {
		_, err := r.open(headerFlow{show: v.Show}, in)
		return err
	})
}

// Validate checks that the file can be made or, with append, continued.
func (p *destinationProperties) Validate(v plugin.Validation) error {
	need, err := datafile.ValidateTarget(v, p.Path)
	if mistakes := p.mistakes(); len(mistakes) > 0 {
		return mistakes[0].err()
	}
	if err != nil {
		return err
	}
	d := &destination{flow: headerFlow{show: v.Show}, columns: plugin.Written(v.Inputs()[0], p.Columns)}
	if d.charset, err = datafile.FindCharset(p.Encoding); err != nil {
		return err
	}
	if d.format, err = newRowFormat(d.columns, p); err != nil {
		return err
	}
	if _, err := d.fileOptions(p); err != nil || !p.Append {
		return err
	}
	return plugin.Lacks(need, d.checkAppend(p))
}
