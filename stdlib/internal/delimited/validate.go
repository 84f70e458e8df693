package delimited

import (
	"os"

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

// inspect fails for a pipe or a device, whose bytes a check would take away from the run.
func inspect(v plugin.Validation, path spec.Path) (plugin.Need, error) {
	info, err := os.Stat(string(path))
	if err == nil && !info.Mode().IsRegular() && !info.IsDir() {
		return plugin.Need{}, plugin.NotChecked("%s is a pipe or a device", v.Show(path))
	}
	return plugin.Need{File: path, Exists: err == nil}, nil
}

// Validate finds the header.
func (p *sourceProperties) Validate(v plugin.Validation) error {
	if _, mistakes := p.reading(); len(mistakes) > 0 {
		return mistakes[0].err()
	}
	need, err := inspect(v, p.Path)
	if err != nil {
		return err
	}
	opened, err := openSource(headerFlow{show: v.Show}, p)
	if err != nil {
		return plugin.Lacks(need, err)
	}
	return opened.(*source).Close()
}

// Validate checks that the file can be made or, with append, continued.
func (p *destinationProperties) Validate(v plugin.Validation) error {
	v.Makes(plugin.FilesAt(p.Path))
	if mistakes := p.mistakes(); len(mistakes) > 0 {
		return mistakes[0].err()
	}
	need, err := inspect(v, p.Path)
	if err != nil {
		return err
	}
	if err := v.CanCreate(p.Path); err != nil {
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
