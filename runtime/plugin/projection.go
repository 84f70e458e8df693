package plugin

import (
	"pkgflow/compiler/ir"
	"pkgflow/compiler/spec"
	"pkgflow/compiler/types"
	"pkgflow/runtime/vec"
)

// SideBySide is the layout of a batch that has the columns of each input in turn.
func SideBySide(inputs [][]types.Column) Layout {
	return func(input int, name string) int {
		start := 0
		for _, columns := range inputs[:input] {
			start += len(columns)
		}
		return start + types.Index(inputs[input], name)
	}
}

// Written returns what a destination writes: its own `column` lines, or else all its input.
func Written(input []types.Column, lines spec.Computed) []types.Column {
	if len(lines) == 0 {
		return input
	}
	return lines.Columns()
}

// Projection computes `column` lines. It belongs to one worker.
type Projection struct {
	lines       spec.Computed
	expressions []Expression
	picks       []int // the place in work of each result column
	work        vec.Batch
	result      vec.Batch
	faults      vec.Faults
}

// NewProjection prepares lines that read inputs, side by side. Each column of result is the
// line of that name or, without one, the first input's column.
func NewProjection(flow Flow, inputs [][]types.Column, lines spec.Computed, result []types.Column) (*Projection, error) {
	p := &Projection{lines: lines, picks: make([]int, len(result))}
	p.result.Cols = make([]*vec.Vector, len(result))
	inputLayout, width := SideBySide(inputs), 0
	for _, columns := range inputs {
		width += len(columns)
	}
	computed := map[string]int{}
	layout := func(input int, name string) int {
		if input == ir.Above {
			return computed[name]
		}
		return inputLayout(input, name)
	}
	for i, line := range lines {
		e, err := flow.Compile(line.Value, layout)
		if err != nil {
			return nil, err
		}
		p.expressions = append(p.expressions, e)
		computed[line.Name] = width + i
	}
	for i, column := range result {
		place, ok := computed[column.Name]
		if !ok {
			place = inputLayout(0, column.Name)
		}
		p.picks[i] = place
	}
	return p, nil
}

// Apply returns the result for the good rows of b, in the same cells, and the sorted faults
// of the others. Both last until the next call.
func (p *Projection) Apply(b *vec.Batch) (*vec.Batch, vec.Faults) {
	p.faults = p.faults[:0]
	p.work = vec.Batch{Cols: append(p.work.Cols[:0], b.Cols...), Len: b.Len, Rows: b.Rows, Origin: b.Origin}
	for i, e := range p.expressions {
		before := len(p.faults)
		column, good := e.Eval(&p.work, &p.faults)
		p.faults[before:].Blame(p.lines[i].Name)
		p.work.Cols, p.work.Rows = append(p.work.Cols, column), good
	}
	for i, place := range p.picks {
		p.result.Cols[i] = p.work.Cols[place]
	}
	p.result.Len, p.result.Rows, p.result.Origin = b.Len, p.work.Rows, b.Origin
	return &p.result, p.faults.Sorted()
}
