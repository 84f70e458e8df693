package grouping

import (
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"unicode/utf8"

	"pkgflow/compiler/spec"
	"pkgflow/compiler/types"
	"pkgflow/runtime/convert"
	"pkgflow/runtime/event"
	"pkgflow/runtime/plugin"
	"pkgflow/runtime/vec"
)

type profileProperties struct {
	Path *spec.Path `is:"target" doc:"A JSON file for the figures, beside the log."`
}

var profileKind = plugin.NewDestination(spec.Def[profileProperties]{
	About: spec.About{
		Name: "profile", Doc: "Reports each column's nulls, distinct values, range and lengths.",
		Holds: []spec.Holding{{What: "the distinct values", Past: spec.Spills}},
	},
}, openProfile)

func (p *profileProperties) Validate(v plugin.Validation) error {
	if p.Path == nil {
		return nil
	}
	v.Makes(plugin.FilesAt(*p.Path))
	return v.CanCreate(*p.Path)
}

// profiler is an aggregate of all rows, whose folded columns are the input's and then their lengths.
type profiler struct {
	collector
	file io.Writer
}

func hasLength(t types.Type) bool { return vec.StorageOf(t.Kind) == vec.InStrs }

func openProfile(flow plugin.Flow, p *profileProperties) (_ plugin.Transform, err error) {
	input := flow.Inputs()[0]
	layout := &plan{flow: flow, folded: slices.Clone(input)}
	add := func(function string, place int, result types.Type) {
		layout.addMeasure("", measure{function: function, place: place, argument: layout.folded[place].Type, result: result})
	}
	layout.addMeasure("", measure{function: "count", place: noArgument, result: intType})
	for c, column := range input {
		add("count", c, intType)
		if isScalar(column.Type) {
			add("countDistinct", c, intType)
			add("min", c, column.Type)
			add("max", c, column.Type)
		}
		if hasLength(column.Type) {
			layout.folded = append(layout.folded, types.Column{Type: intType.OrNull()})
			add("min", len(layout.folded)-1, intType)
			add("max", len(layout.folded)-1, intType)
		}
	}
	t := &profiler{collector: collector{newGroups(layout, 0), func() (preparer, error) { return withLengths(layout.folded, len(input)), nil }}}
	if p.Path != nil {
		t.file, err = flow.CreateFile(plugin.FileOptions{Path: *p.Path})
	}
	return t, err
}

func withLengths(folded []types.Column, width int) preparer {
	result := vec.NewBatch(folded)
	return func(b *vec.Batch) (*vec.Batch, vec.Faults) {
		copy(result.Cols, b.Cols)
		result.Len, result.Rows = b.Len, b.Rows
		lengths := result.Cols[width:]
		for c, v := range b.Cols {
			if hasLength(folded[c].Type) {
				measureLengths(lengths[0], v, b)
				lengths = lengths[1:]
			}
		}
		return result, nil
	}
}

func measureLengths(lengths, v *vec.Vector, b *vec.Batch) {
	lengths.Reset(b.Len)
	for _, i := range b.Rows {
		switch {
		case v.IsNull(i):
			lengths.SetNull(i)
		case v.Type.Kind == types.Bytes:
			lengths.Ints[i] = int64(len(v.Strs[i]))
		default:
			lengths.Ints[i] = int64(utf8.RuneCountInString(v.Strs[i]))
		}
	}
}

type report struct {
	Version int            `json:"version"`
	Rows    int64          `json:"rows"`
	Columns []columnReport `json:"columns"`
}

type columnReport struct {
	Name      string          `json:"name"`
	Type      string          `json:"type"`
	Nulls     int64           `json:"nulls"`
	Distinct  json.RawMessage `json:"distinct,omitempty"`
	Min       json.RawMessage `json:"min,omitempty"`
	Max       json.RawMessage `json:"max,omitempty"`
	MinLength json.RawMessage `json:"min_length,omitempty"`
	MaxLength json.RawMessage `json:"max_length,omitempty"`
}

func (t *profiler) EndInput(int) error { return t.groups.drain(t.report) }

// report reads the results in the order in which openProfile added them.
func (t *profiler) report(b *vec.Batch) error {
	flow, results := t.groups.flow, b.Cols
	take := func() *vec.Vector {
		v := results[0]
		results = results[1:]
		return v
	}
	figure := func() json.RawMessage {
		v := take()
		return convert.EncodeJSON(v.Value(0), v.Type.OrNull())
	}
	r := report{Version: 1, Rows: take().Ints[0]}
	for _, column := range flow.Inputs()[0] {
		c := columnReport{Name: column.Name, Type: column.Type.String(), Nulls: r.Rows - take().Ints[0]}
		line := fmt.Sprintf("%s: %d of %d null", c.Name, c.Nulls, r.Rows)
		if isScalar(column.Type) {
			c.Distinct, c.Min, c.Max = figure(), figure(), figure()
			line += fmt.Sprintf(", %s distinct, from %s to %s", c.Distinct, brief(c.Min), brief(c.Max))
		}
		if hasLength(column.Type) {
			c.MinLength, c.MaxLength = figure(), figure()
			line += fmt.Sprintf(", length %s to %s", c.MinLength, c.MaxLength)
		}
		flow.Log(event.Info, line)
		r.Columns = append(r.Columns, c)
	}
	if t.file == nil {
		return nil
	}
	encoder := json.NewEncoder(t.file)
	encoder.SetIndent("", "  ")
	return encoder.Encode(r)
}

// brief keeps a long value out of the log.
func brief(value json.RawMessage) string {
	const longest = 60
	if utf8.RuneCount(value) > longest {
		return fmt.Sprintf("%.*s…", longest, value)
	}
	return string(value)
}
