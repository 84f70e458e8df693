package delimited

import (
	"os"
	"slices"
	"strings"
	"unicode/utf8"

	"pkgflow/compiler/spec"
	"pkgflow/compiler/types"
	"pkgflow/runtime/plugin"
	"pkgflow/runtime/vec"
)

// Undeclared gives the other names of the header, as strings: no type is guessed.
func (p *sourceProperties) Undeclared(c plugin.Context) ([]types.Column, error) {
	file := c.Show(p.Path)
	if !p.Header {
		return nil, plugin.Errorf(codeProperty, "%s; %s", dynamicWithoutHeader, dynamicRemedy)
	}
	if info, err := os.Stat(string(p.Path)); err == nil && !info.Mode().IsRegular() && !info.IsDir() {
		return nil, plugin.Errorf(codeFile, "%s is a pipe or a device, and dynamic = true reads the header twice; declare the columns", file)
	}
	l, err := p.layout(c)
	if err == nil && len(p.Columns) == 0 && p.Delimiter == nil {
		l, err = p.onlyLayout(c, l)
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

func (p *sourceProperties) layout(c plugin.Context) (layout, error) {
	opened, err := openSource(headerFlow{show: c.Show}, p)
	if err != nil {
		return layout{}, err
	}
	s := opened.(*source)
	return s.layout, s.Close()
}

// onlyLayout settles the delimiter where no declared name tells: it is the one that cuts the first line.
func (p *sourceProperties) onlyLayout(c plugin.Context, usual layout) (layout, error) {
	var cut []layout
	for _, delimiter := range p.delimiters() {
		trial := *p
		trial.Delimiter = &delimiter
		if l, err := trial.layout(c); err == nil && l.width > 1 {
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
		c.Show(p.Path), cut[0].delimiter, cut[1].delimiter)
}

func checkDynamic(p *sourceProperties, c spec.Checker) {
	if c.Dynamic() && !p.Header {
		c.Errorf("header", dynamicRemedy, dynamicWithoutHeader)
	}
}
