package matching

import (
	"strconv"
	"strings"

	"pkgflow/compiler/ir"
	"pkgflow/compiler/types"
	"pkgflow/runtime/convert"
	"pkgflow/runtime/plugin"
	"pkgflow/runtime/vec"
)

// keyer computes one input's side of the equalities, for one worker.
type keyer struct {
	sides       []*ir.Expr
	nullMatches []bool
	expressions []plugin.Expression
	keys        []*vec.Vector
	view        vec.Batch
	matchable   []int32
}

func newKeyer(flow plugin.Flow, c *condition, input int) (*keyer, error) {
	k := &keyer{sides: c.sides[input], nullMatches: c.nullMatches, keys: make([]*vec.Vector, len(c.nullMatches))}
	columns := flow.Inputs()[input]
	for _, side := range k.sides {
		e, err := flow.Compile(side, func(_ int, name string) int { return types.Index(columns, name) })
		if err != nil {
			return nil, err
		}
		k.expressions = append(k.expressions, e)
	}
	return k, nil
}

// compute fills k.keys. It returns the rows that did not fail, and those of them that have
// no null where null matches nothing.
func (k *keyer) compute(b *vec.Batch, faults *vec.Faults) (good, matchable []int32) {
	k.view = *b
	for i, e := range k.expressions {
		k.keys[i], k.view.Rows = e.Eval(&k.view, faults)
	}
	good, matchable = k.view.Rows, k.view.Rows
	for i, key := range k.keys {
		if k.nullMatches[i] || !key.HasNulls {
			continue
		}
		kept := k.matchable[:0]
		for _, row := range matchable {
			if !key.IsNull(row) {
				kept = append(kept, row)
			}
		}
		k.matchable, matchable = kept, kept
	}
	return good, matchable
}

// column names the first column that the key reads.
func (k *keyer) column() string { return firstColumn(k.sides[0]) }

func firstColumn(e *ir.Expr) (name string) {
	e.Walk(func(part *ir.Expr) {
		if part.Op == ir.Column && name == "" {
			name = part.Name
		}
	})
	return name
}

// describe spells the key of a row for a message.
func (k *keyer) describe(keys []*vec.Vector, row int32) string {
	return describeKey(k.sides, keys, row)
}

func describeKey(sides []*ir.Expr, keys []*vec.Vector, row int32) string {
	parts := make([]string, len(keys))
	for i, key := range keys {
		value := key.Value(row)
		text := convert.Format(value, key.Type)
		if key.Type.Kind == types.String && !value.Null {
			text = strconv.Quote(text)
		}
		parts[i] = firstColumn(sides[i]) + " " + text
	}
	return strings.Join(parts, ", ")
}
