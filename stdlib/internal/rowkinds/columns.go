package rowkinds

import (
	"slices"

	"pkgflow/compiler/spec"
	"pkgflow/compiler/types"
	"pkgflow/runtime/vec"
)

// addColumn returns columns with one more, which a property names.
func addColumn(c spec.Checker, columns []types.Column, property, name string, t types.Type) []types.Column {
	switch {
	case name == "":
		c.Errorf(property, "give it one", "the new column has no name")
	case types.Index(columns, name) >= 0:
		c.Errorf(property, "give the new one another name with "+property+", or drop the old one above", "there already is a column %q", name)
	}
	return append(slices.Clip(columns), types.Column{Name: name, Type: t})
}

// checkKeys refuses the columns whose values cannot be compared.
func checkKeys(c spec.Checker, property string, names spec.Keys) {
	input := c.Inputs()[0].Columns
	for _, key := range names {
		if t := input[types.Index(input, key.Name)].Type; t.Kind >= types.List {
			c.Errorf(property, "name columns that hold single values", "column %s is a %s, which cannot be a key", key.Name, t)
		}
	}
}

// checkText refuses a row expression that gives neither a string nor a path.
func checkText(c spec.Checker, property string, e spec.RowExpr) {
	if e.Expr != nil && e.Type.Kind != types.String && e.Type.Kind != types.Path {
		c.Errorf(property, "convert it with string()", "%s takes a string, and this is %s", property, e.Type)
	}
}

// only returns some rows of a batch, in the same cells.
func only(b *vec.Batch, rows []int32) vec.Batch {
	return vec.Batch{Cols: b.Cols, Len: b.Len, Rows: rows, Origin: b.Origin}
}

// extend makes dst the rows of b, with more columns.
func extend(dst, b *vec.Batch, more ...*vec.Vector) *vec.Batch {
	*dst = vec.Batch{Cols: append(append(dst.Cols[:0], b.Cols...), more...), Len: b.Len, Rows: b.Rows, Origin: b.Origin}
	return dst
}
