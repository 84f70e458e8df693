package excel

import (
	"fmt"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"pkgflow/compiler/spec"
	"pkgflow/runtime/plugin"
)

// The header is among the first maxHeaderRows rows that have a value.
const maxHeaderRows = 100

// headerKey is what two spellings of a name have in common. Headers are often wrapped.
func headerKey(name string) string {
	return strings.ToLower(norm.NFC.String(strings.Join(strings.Fields(name), " ")))
}

// findHeader reads up to the first row that has every name. It returns their columns, and how
// many title rows came before.
func (s *sheet) findHeader(names []string) (places []int, titles int64, _ error) {
	var best, absent []string
	bestRow := 0
	for ; titles < maxHeaderRows; titles++ {
		if ok, err := s.next(); err != nil {
			return nil, 0, err
		} else if !ok {
			break
		}
		var values, lacking []string
		found := map[string][]cell{}
		for _, c := range s.cells {
			name := c.label(s.from1904)
			values = append(values, name)
			found[headerKey(name)] = append(found[headerKey(name)], c)
		}
		for _, name := range names {
			if len(found[headerKey(name)]) == 0 {
				lacking = append(lacking, name)
			}
		}
		if len(lacking) == 0 {
			places, err := s.bind(names, found)
			return places, titles, err
		}
		if best == nil || len(lacking) < len(absent) || len(lacking) == len(absent) && len(values) > len(best) {
			best, absent, bestRow = values, lacking, s.row
		}
	}
	if best == nil {
		return nil, 0, plugin.Errorf(codeHeader, "%s: there are no cells, and so no header; check `sheet`%s and `range`", s.place(), s.otherSheets())
	}
	unclaimed := slices.DeleteFunc(slices.Clone(best), func(value string) bool { return slices.Contains(names, value) })
	for _, name := range absent {
		if near := spec.Nearest(name, unclaimed); near != "" {
			return nil, 0, plugin.Errorf(codeHeader, "%s row %d: the header has no column %s; the nearest to %q is %q: rename the column, or give it { header = %q }",
				s.place(), bestRow, listNames(absent), name, near, near)
		}
	}
	return nil, 0, plugin.Errorf(codeHeader, "%s row %d: the header has no column %s, only %s; check `sheet`%s and `range`, give the name with { header = \"…\" }, or set header = false if there is none",
		s.place(), bestRow, listNames(absent), listNames(best), s.otherSheets())
}

// otherSheets is an aside that names them, if the workbook has any.
func (s *sheet) otherSheets() string {
	var names []string
	for _, other := range s.sheets {
		if other.name != s.name {
			names = append(names, other.name)
		}
	}
	if len(names) == 0 {
		return ""
	}
	return " (the workbook also has " + listNames(names) + ")"
}

func (s *sheet) bind(names []string, found map[string][]cell) (places []int, _ error) {
	for _, name := range names {
		alike := found[headerKey(name)]
		// Where both id and ID are declared, each takes its own spelling.
		own := slices.DeleteFunc(slices.Clone(alike), func(c cell) bool { return c.text != name && slices.Contains(names, c.text) })
		if len(own) > 1 {
			return nil, plugin.Errorf(codeHeader, "%s row %d: the header has %q twice, in columns %s and %s, so it is not known which to read; rename one, or set `range`",
				s.place(), s.row, name, columnName(own[0].column), columnName(own[1].column))
		}
		if len(own) == 0 {
			own = alike
		}
		places = append(places, own[0].column)
	}
	return places, nil
}

func listNames(names []string) string {
	const most = 12
	var shown []string
	for _, name := range names[:min(len(names), most)] {
		shown = append(shown, fmt.Sprintf("%.60q", name))
	}
	if len(names) > most {
		shown = append(shown, fmt.Sprintf("and %d more", len(names)-most))
	}
	return strings.Join(shown, ", ")
}
