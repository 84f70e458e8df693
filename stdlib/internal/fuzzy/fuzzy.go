// Package fuzzy holds the transforms that match text that is nearly alike.
package fuzzy

import (
	"encoding/binary"
	"fmt"
	"slices"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"pkgflow/compiler/ir"
	"pkgflow/compiler/spec"
	"pkgflow/compiler/types"
	"pkgflow/runtime/plugin"
	"pkgflow/runtime/vec"
)

// Extensions returns the kinds.
func Extensions() []plugin.Extension { return []plugin.Extension{lookupKind, groupKind} }

// maxLength bounds the work of comparing two texts.
const maxLength = 1000

var exactKinds = []types.Kind{types.String, types.Int, types.Bool, types.Date, types.UUID}

func checkSimilarity(c spec.Checker, least float64) {
	if c.Known("min_similarity") && !validSimilarity(least) {
		c.Errorf("min_similarity", "write a number such as 0.8", "min_similarity must be above 0 and at most 1")
	}
}

func validSimilarity(least float64) bool { return least > 0 && least <= 1 }

func checkText(c spec.Checker, property string, e *ir.Expr, input int) {
	if e.Type.Kind != types.String {
		c.Errorf(property, "convert it with string()", "%s must be a string, and this is %s", property, e.Type)
	} else if !readsOnly(e, input) {
		c.Errorf(property, "write the input's column bare in text, and the reference's as REFERENCE.NAME in reference_text",
			"%s may read only the columns of %s", property, c.Inputs()[input].Name)
	}
}

func readsOnly(e *ir.Expr, input int) bool {
	return (e.Op != ir.Column || e.Input == input) && !slices.ContainsFunc(e.Args, func(arg *ir.Expr) bool { return !readsOnly(arg, input) })
}

func checkExact(c spec.Checker, exact spec.Keys) {
	first := c.Inputs()[0].Columns
	for _, key := range exact {
		t := first[types.Index(first, key.Name)].Type
		if !slices.Contains(exactKinds, t.Kind) {
			c.Errorf("exact", "convert it with string() in a derive above", "an exact column is a string, int, bool, date or uuid, and %s is %s", key.Name, t)
		}
		for _, other := range c.Inputs()[1:] {
			if i := types.Index(other.Columns, key.Name); i < 0 || other.Columns[i].Type.Kind != t.Kind {
				c.Errorf("exact", "give it that name and type in a derive", "%s has no %s column %q", other.Name, t.Kind, key.Name)
			}
		}
	}
}

// addColumn appends the column that a property names.
func addColumn(c spec.Checker, columns []types.Column, property, name string, t types.Type) []types.Column {
	if name == "" || types.Index(columns, name) >= 0 {
		c.Errorf(property, "give "+property+" another name", "%s must name a new column, and %q is not one", property, name)
	}
	return append(slices.Clip(columns), types.Column{Name: name, Type: t})
}

func hold(flow plugin.Flow, bytes int) error {
	if flow.Memory().Take(int64(bytes)) {
		return nil
	}
	return fmt.Errorf("%s: the rows to compare with do not fit in the memory budget; raise --memory, or give it fewer rows or columns", flow.Name())
}

// reader finds what is compared in the rows of one input, for one worker.
type reader struct {
	expression plugin.Expression
	exact      []int
	faults     vec.Faults
	texts      *vec.Vector
	// block and text are those of the row last read.
	block []byte
	text  []rune
}

func newReader(flow plugin.Flow, input int, e *ir.Expr, exact spec.Keys) (*reader, error) {
	columns := flow.Inputs()[input]
	expression, err := flow.Compile(e, func(_ int, name string) int { return types.Index(columns, name) })
	r := &reader{expression: expression}
	for _, key := range exact {
		r.exact = append(r.exact, types.Index(columns, key.Name))
	}
	return r, err
}

// start computes a batch's texts, and leaves its bad rows in faults.
func (r *reader) start(b *vec.Batch) {
	r.faults = r.faults[:0]
	var good []int32
	r.texts, good = r.expression.Eval(b, &r.faults)
	for _, i := range good {
		if r.texts.IsNull(i) || len(r.texts.Strs[i]) <= maxLength {
			continue
		}
		if r.text = fold(r.text, r.texts.Strs[i]); len(r.text) > maxLength {
			r.faults.Add(i, vec.CodeArgument, fmt.Sprintf("the text has %d characters, and at most %d are compared; compare a slice of it", len(r.text), maxLength))
		}
	}
	r.faults = r.faults.Sorted()
}

// read reports false for a row that matches nothing, because of a null.
func (r *reader) read(b *vec.Batch, i int32) bool {
	if r.texts.IsNull(i) {
		return false
	}
	r.block = r.block[:0]
	for _, c := range r.exact {
		switch column := b.Cols[c]; {
		case column.IsNull(i):
			return false
		case column.Type.Kind == types.String:
			r.block = append(binary.AppendUvarint(r.block, uint64(len(column.Strs[i]))), column.Strs[i]...)
		default:
			high, low := column.Words(i)
			r.block = binary.AppendVarint(binary.AppendVarint(r.block, high), low)
		}
	}
	r.text = fold(r.text, r.texts.Strs[i])
	return true
}

// fold refills dst with s in one case and one Unicode form, with one space between words and none around them.
func fold(dst []rune, s string) []rune {
	dst = dst[:0]
	gap := false
	for _, r := range norm.NFC.String(s) {
		if unicode.IsSpace(r) {
			gap = len(dst) > 0
			continue
		}
		if gap {
			dst = append(dst, ' ')
		}
		dst, gap = append(dst, unicode.ToLower(unicode.ToUpper(r))), false
	}
	return dst
}
