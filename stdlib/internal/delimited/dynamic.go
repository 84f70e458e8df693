package delimited

import (
	"slices"
	"strings"
	"unicode/utf8"

	"pkgflow/compiler/spec"
	"pkgflow/compiler/types"
	"pkgflow/runtime/plugin"
	"pkgflow/runtime/vec"
	"pkgflow/stdlib/internal/datafile"
)

// Undeclared gives the other names of the header, as strings: no type is guessed.
func (p *sourceProperties) Undeclared(c plugin.Context) ([]types.Column, error) {
	if !p.Header {
		return nil, plugin.Errorf(codeProperty, "%s; %s", dynamicWithoutHeader, dynamicRemedy)
	}
	files, err := p.files().List(c)
	if err != nil {
		return nil, err
	}
	var first []types.Column
	for i, f := range files {
		columns, err := p.undeclaredIn(c, f)
		switch {
		case err != nil:
			return nil, err
		case i == 0:
			first = columns
		case !slices.Equal(sortedKeys(columns), sortedKeys(first)):
			return nil, plugin.Errorf(codeHeader, "%s: its undeclared columns are [%s], but those of %s are [%s]; read the files apart, or declare the columns that are wanted",
				f.Shown, listNames(types.Names(columns)), files[0].Shown, listNames(types.Names(first)))
		}
	}
	if p.FileColumn != nil && types.Index(first, *p.FileColumn) >= 0 {
		return nil, plugin.Errorf(codeHeader, "%s: the header has %q, which file_column names too; choose another name", files[0].Shown, *p.FileColumn)
	}
	return first, nil
}

func sortedKeys(columns []types.Column) []string {
	return slices.Sorted(slices.Values(headerKeys(types.Names(columns))))
}

func (p *sourceProperties) undeclaredIn(c plugin.Context, f datafile.File) ([]types.Column, error) {
	file := f.Shown
	if datafile.IsStream(f.Path) {
		return nil, plugin.Errorf(codeFile, "%s is a pipe or a device, and dynamic = true reads the header twice; declare the columns", file)
	}
	l, err := p.layout(c, f)
	if err == nil && len(p.Columns) == 0 && p.Delimiter == nil {
		l, err = p.onlyLayout(c, f, l)
	}
	if err != nil {
		return nil, err
	}
	var columns []types.Column
	for i, name := range l.header {
		if !utf8.ValidString(name) {
			return nil, plugin.Errorf(vec.CodeEncoding, "%s: the header is not valid UTF-8; %s", file, setEncoding)
		}
		if !slices.Contains(l.places, i) {
			columns = append(columns, types.Column{Name: strings.TrimSpace(name), Type: types.Of(types.String).OrNull()})
		}
	}
	return columns, nil
}

const (
	dynamicWithoutHeader = "dynamic = true takes the columns' names from the header, and header = false says that there is none"
	dynamicRemedy        = "declare the columns, and take dynamic out"
)

func (p *sourceProperties) layout(c plugin.Context, f datafile.File) (layout, error) {
	r, mistakes := p.reading()
	if len(mistakes) > 0 {
		return layout{}, mistakes[0].err()
	}
	in, err := f.Open()
	if err != nil {
		return layout{}, err
	}
	defer in.Close()
	s, err := r.open(headerFlow{show: c.Show}, in)
	return s.layout, err
}

// onlyLayout settles the delimiter where no declared name tells: it is the one that cuts the first line.
func (p *sourceProperties) onlyLayout(c plugin.Context, f datafile.File, usual layout) (layout, error) {
	var cut []layout
	for _, delimiter := range p.delimiters() {
		trial := *p
		trial.Delimiter = &delimiter
		if l, err := trial.layout(c, f); err == nil && l.width > 1 {
			cut = append(cut, l)
		}
	}
	switch len(cut) {
	case 0:
		return usual, nil
	case 1:
		return cut[0], nil
	}
	return usual, plugin.Errorf(codeHeader, "%s: the header has both %q and %q, so it is not known which parts the fields; set `delimiter`",
		f.Shown, cut[0].delimiter, cut[1].delimiter)
}

func checkDynamic(p *sourceProperties, c spec.Checker) {
	if c.Dynamic() && !p.Header {
		c.Errorf("header", dynamicRemedy, dynamicWithoutHeader)
	}
}
