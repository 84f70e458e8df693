package wizard

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"pkgflow/compiler/types"
	"pkgflow/runtime/convert"
	"pkgflow/runtime/vec"
)

// verdict is what the values of a column say of it.
type verdict struct {
	columnType      types.Type
	format, comment string
}

// reading is one way to read text that is neither a number nor a bool.
type reading struct {
	format string
	parser *convert.Parser
	result *vec.Vector
}

func readings() (all []reading, _ error) {
	formats := map[types.Kind][]string{types.Date: {""}, types.DateTime: {""}, types.DateTimeOffset: {""}, types.Time: {""}, types.UUID: {""}}
	for _, day := range []string{
		"d/M/yyyy", "M/d/yyyy", "d.M.yyyy", "M.d.yyyy", "d-M-yyyy", "M-d-yyyy", "yyyy/M/d", "yyyy.M.d",
		"d MMM yyyy", "d-MMM-yyyy", "MMM d, yyyy",
	} {
		formats[types.Date] = append(formats[types.Date], day)
		formats[types.DateTime] = append(formats[types.DateTime], day+" H:mm", day+" H:mm:ss", day+" h:mm tt", day+" h:mm:ss tt")
	}
	for _, kind := range []types.Kind{types.Date, types.DateTime, types.DateTimeOffset, types.Time, types.UUID} {
		for _, format := range formats[kind] {
			t := types.Of(kind).OrNull()
			parser, err := convert.NewParser(t, convert.Options{Format: format, Place: convert.InFile})
			if err != nil {
				return nil, err
			}
			all = append(all, reading{format, parser, vec.New(t)})
		}
	}
	return all, nil
}

// evidence is what the values of one column have shown so far.
type evidence struct {
	values int
	blanks bool
	// example is the first value, and placeholder one such as N/A, which is not counted.
	example, placeholder string
	notBool              bool
	// spoiler is the value that showed the column not to be what the first one is, a spoiled.
	spoiler, spoiled string
	point, comma     numerals
	readings         []reading
}

func (e *evidence) add(cells *vec.Vector, rows []int32) {
	live := make([]int32, 0, len(rows))
	for _, i := range rows {
		var text string
		if !cells.IsNull(i) {
			text = strings.TrimSpace(cells.Strs[i])
		}
		switch text {
		case "":
			e.blanks = true
			continue
		case "NULL", "null", "N/A", "n/a", "NA", "#N/A", `\N`, "-":
			e.placeholder = strings.Clone(text)
			continue
		}
		if e.values++; e.values == 1 {
			e.example = strings.Clone(text)
		}
		e.notBool = e.notBool || !strings.EqualFold(text, "true") && !strings.EqualFold(text, "false")
		wasNumber := e.values > 1 && e.numeric()
		e.point.add(text, ".", ",")
		e.comma.add(text, ",", ".")
		if wasNumber && !e.numeric() {
			e.spoiler, e.spoiled = strings.Clone(text), "number"
		}
		live = append(live, i)
	}
	// The first value alone rules most readings out, and saves wording a fault for each row.
	for _, part := range [][]int32{live[:min(len(live), 1)], live} {
		e.narrow(cells, part)
	}
}

func (e *evidence) numeric() bool { return !e.point.broken || !e.comma.broken }

// narrow drops the readings that one of the rows does not fit.
func (e *evidence) narrow(cells *vec.Vector, rows []int32) {
	furthest := int32(-1)
	e.readings = slices.DeleteFunc(e.readings, func(r reading) bool {
		var faults vec.Faults
		r.result.Reset(cells.Len())
		r.parser.Parse(r.result, cells.Strs, rows, &faults)
		if len(faults) == 0 {
			return false
		}
		if text := strings.TrimSpace(cells.Strs[faults[0].Row]); faults[0].Row > furthest && text != e.example {
			furthest, e.spoiler, e.spoiled = faults[0].Row, strings.Clone(text), r.result.Type.Kind.String()
		}
		return true
	})
}

// gather reads the whole file as text.
func (s *source) gather() ([]evidence, error) {
	all, err := readings()
	if err != nil {
		return nil, err
	}
	seen := make([]evidence, len(s.columns))
	for i := range seen {
		seen[i].readings = slices.Clone(all)
	}
	_, err = s.read(func(b *vec.Batch) bool {
		for i := range seen {
			seen[i].add(b.Cols[i], b.Rows)
		}
		return true
	})
	return seen, err
}

// infer gives the columns their types, and proves them on the whole file.
func (s *source) infer() error {
	seen, err := s.gather()
	if failure, ok := errors.AsType[readError](err); ok && s.kind == "csv" && failure.code == vec.CodeMalformed {
		s.ragged = true
		s.settings = append(s.settings,
			"// A run stops at "+strings.Join(strings.Fields(failure.message), " ")+".",
			"// To set such rows aside, add a destination with `from original.errors`.")
		seen, err = s.gather()
	}
	if err != nil {
		return err
	}
	mark := s.decimalMark(seen)
	if mark == commaMark {
		s.set("decimal_mark", ",")
	}
	var kept []column
	for i, c := range s.columns {
		if c.verdict = seen[i].verdict(mark, c.quoted); !c.unnamed || seen[i].values > 0 || seen[i].placeholder != "" {
			kept = append(kept, c)
		}
	}
	s.columns = kept
	_, err = s.read(func(*vec.Batch) bool { return true })
	return err
}

func (e *evidence) verdict(mark decimalMark, quoted bool) verdict {
	v := e.typed(mark, quoted)
	if e.placeholder != "" && v.columnType.Kind != types.String {
		v = asText("It would be %s but for %q. If that means null, list it in null_values.", v.columnType, e.placeholder)
	}
	v.columnType.Nullable = e.blanks || e.values == 0
	return v
}

func asText(format string, args ...any) verdict {
	return verdict{columnType: anyText, comment: fmt.Sprintf(format, args...)}
}

func (e *evidence) typed(mark decimalMark, quoted bool) verdict {
	switch {
	case e.values == 0:
		return asText("The file has no value to tell the type by.")
	case !e.notBool && !quoted:
		return verdict{columnType: types.Of(types.Bool)}
	case e.numeric():
		if quoted {
			return verdict{columnType: anyText}
		}
		return e.number(mark)
	case len(e.readings) == 0 && e.spoiler != "" && !quoted:
		return asText("Text, since %.40q is not a %s like %.40q.", e.spoiler, e.spoiled, e.example)
	case len(e.readings) == 0:
		return verdict{columnType: anyText}
	}
	first := e.readings[0]
	for _, other := range e.readings[1:] {
		if strings.HasPrefix(first.format, "d") && strings.HasPrefix(other.format, "M") {
			return asText("Day or month first in %q? Make it %s { format = %q } or { format = %q }.",
				e.example, first.result.Type.Kind, first.format, other.format)
		}
	}
	return verdict{columnType: first.result.Type, format: first.format}
}
