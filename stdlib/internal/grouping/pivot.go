package grouping

import (
	"fmt"
	"slices"

	"pkgflow/compiler/spec"
	"pkgflow/compiler/types"
	"pkgflow/runtime/convert"
	"pkgflow/runtime/plugin"
	"pkgflow/runtime/vec"
	"pkgflow/stdlib/internal/keys"
)

type pivotProperties struct {
	By      spec.Keys                  `is:"optional" doc:"Rows that agree in these columns become one row."`
	Key     spec.Keys                  `is:"required" doc:"The column that says which output column a row fills."`
	Value   spec.Keys                  `is:"required" doc:"The column that holds what it is filled with."`
	Columns spec.Declared[pivotColumn] `is:"required" doc:"The output columns, one for each key."`
}

type pivotColumn struct {
	Key *string `is:"literal" doc:"The key that fills this column, as text; by default the column's name."`
}

var pivotKind = plugin.NewTransform(spec.Def[pivotProperties]{
	About: spec.About{
		Name: "pivot", Doc: "Turns the rows of a group into the columns of one row.", Blocking: true,
		Holds: []spec.Holding{{What: "its groups", Past: spec.Spills}},
	},
	Check: checkPivot,
	Outputs: func(p *pivotProperties, c spec.Checker) []spec.Output {
		return []spec.Output{{Columns: slices.Concat(named(c.Inputs()[0].Columns, p.By), p.Columns.Columns())}}
	},
}, openPivot)

func checkPivot(p *pivotProperties, c spec.Checker) {
	input := c.Inputs()[0].Columns
	by, key, value := named(input, p.By), named(input, p.Key), named(input, p.Value)
	checkScalars(c, "by", by)
	if !checkSingle(c, "key", key) || !checkSingle(c, "value", value) {
		return
	}
	for _, column := range p.Columns {
		place, want := "column "+column.Name, value[0].Type.OrNull()
		converter, err := convert.New(want, column.Type)
		switch {
		case types.Index(by, column.Name) >= 0:
			c.Errorf(place, "rename it, and give its key as `{ key = \"…\" }`", "%q is also a column of `by`", column.Name)
		case err != nil || !column.Type.Nullable || column.Type.Kind != want.Kind || !converter.Unchanged():
			c.Errorf(place, "declare it as "+want.String(), "%q must hold any value of %q, and null for a group that has none", column.Name, value[0].Name)
		}
	}
	p.numberKeys(key[0].Type, func(column string, err error) {
		c.Errorf("column "+column, "give it a key of its own, as `{ key = \"…\" }`", "%v", err)
	})
}

func checkSingle(c spec.Checker, property string, columns []types.Column) bool {
	if len(columns) != 1 {
		c.Errorf(property, "name one; derive can combine several", "%s takes one column", property)
		return false
	}
	checkScalars(c, property, columns)
	return isScalar(columns[0].Type)
}

// numberKeys returns a table in which each column's key has the column's number.
func (p *pivotProperties) numberKeys(t types.Type, report func(column string, err error)) *keys.Table {
	table, cell := keys.NewTable([]types.Type{t}), vec.New(t)
	var probe keys.Probe
	for _, column := range p.Columns {
		text := column.Name
		if column.Options.Key != nil {
			text = *column.Options.Key
		}
		key, err := convert.Parse(text, t)
		if err != nil {
			report(column.Name, fmt.Errorf("the key of %q is no %s: %w", column.Name, t.NotNull(), err))
			continue
		}
		before := table.Len()
		cell.Fill(1, key)
		if table.Add(&probe, []*vec.Vector{cell}, vec.AllRows(1)); table.Len() == before {
			report(column.Name, fmt.Errorf("another column has the key %q too", text))
		}
	}
	return table
}

func openPivot(flow plugin.Flow, p *pivotProperties) (_ plugin.Transform, err error) {
	input := flow.Inputs()[0]
	by, key, value := named(input, p.By), named(input, p.Key)[0], named(input, p.Value)[0]
	table := p.numberKeys(key.Type, func(_ string, mistake error) { err = mistake })
	layout := &plan{flow: flow, folded: slices.Concat(by, []types.Column{{Type: intType}, value}), keys: len(by), results: p.Columns.Columns()}
	layout.starters = append(layout.starters, newSpread)
	return &operator{collector: collector{newGroups(layout, 0), func() (preparer, error) {
		s := &slotter{table: table, input: input, by: by, key: key, value: value, slots: vec.New(intType)}
		return s.prepare, nil
	}}}, err
}

// slotter finds the output column of each row.
type slotter struct {
	table      *keys.Table
	input, by  []types.Column
	key, value types.Column
	probe      keys.Probe
	slots      *vec.Vector
	result     vec.Batch
	faults     vec.Faults
}

func (s *slotter) prepare(b *vec.Batch) (*vec.Batch, vec.Faults) {
	at, r := types.Index(s.input, s.key.Name), &s.result
	s.table.Find(&s.probe, b.Cols[at:at+1], b.Rows)
	s.slots.Reset(b.Len)
	s.faults, r.Cols, r.Rows, r.Len = s.faults[:0], r.Cols[:0], r.Rows[:0], b.Len
	for k, i := range b.Rows {
		if slot := s.probe.Numbers[k]; slot != keys.Absent {
			s.slots.Ints[i], r.Rows = int64(slot), append(r.Rows, i)
			continue
		}
		if b.Cols[at].IsNull(i) {
			s.faults.Add(i, vec.CodeNoMatch, "the key is null, which fills no column; give it a value with ?? in a derive, filter such rows out, or read .errors")
			continue
		}
		s.faults.Add(i, vec.CodeNoMatch, fmt.Sprintf("no column has the key %q; declare one, filter such rows out, or read .errors",
			convert.Format(b.Cols[at].Value(i), s.key.Type)))
	}
	s.faults.Blame(s.key.Name)
	for _, column := range s.by {
		r.Cols = append(r.Cols, b.Cols[types.Index(s.input, column.Name)])
	}
	r.Cols = append(r.Cols, s.slots, b.Cols[types.Index(s.input, s.value.Name)])
	return r, s.faults
}

// spread holds the cells of a pivot.
type spread struct {
	*plan
	columns []cells
	// filled has an entry for each column of each group, since a null fills a cell too.
	filled []bool
}

func newSpread(g *groups) accumulator {
	s := &spread{plan: g.plan}
	for _, column := range g.results {
		s.columns = append(s.columns, cells{values: vec.New(column.Type)})
	}
	return s
}

func (s *spread) grow(n int) {
	s.filled = grown(s.filled, n*len(s.columns))
	for c := range s.columns {
		s.columns[c].grow(n)
	}
}

func (s *spread) bytes() int {
	size := cap(s.filled)
	for c := range s.columns {
		size += s.columns[c].bytes()
	}
	return size
}

func (s *spread) add(columns []*vec.Vector, rows, numbers []int32) error {
	slots, values := columns[s.keys].Ints, columns[s.keys+1]
	for k, g := range numbers {
		i := rows[k]
		filled := &s.filled[int(g)*len(s.columns)+int(slots[i])]
		if *filled {
			return &groupError{g, s.results[slots[i]].Name, "duplicate", "two rows fill this cell; aggregate them first, or add to `by` a column that tells them apart"}
		}
		if *filled = true; !values.IsNull(i) {
			s.columns[slots[i]].set(g, values, i)
		}
	}
	return nil
}

func (s *spread) write(out []*vec.Vector, numbers []int32) error {
	for c := range s.columns {
		out[c].Gather(vec.AllRows(len(numbers)), s.columns[c].values, numbers)
	}
	return nil
}
