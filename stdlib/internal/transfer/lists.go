package transfer

import (
	"fmt"

	"pkgflow/compiler/spec"
	"pkgflow/compiler/types"
	"pkgflow/runtime/plugin"
)

// checkList reports a variable that cannot take a list of one kind.
func checkList(c spec.Checker, property string, v spec.Variable, elem types.Kind) {
	if t := v.Type; v.Ref.Name != "" && (t.Kind != types.List || t.Elem.Kind != elem || t.Elem.Length != 0) {
		c.Errorf(property, fmt.Sprintf("declare %s as a list<%s>", v.Ref.Name, elem), "%s cannot take the list, being of type %s", v.Ref.Name, t)
	}
}

func assignList(c plugin.Context, v spec.Variable, items []string) {
	if v.Ref.Name == "" {
		return
	}
	list := types.Value{Items: make([]types.Value, len(items))}
	for i, item := range items {
		list.Items[i].Str = item
	}
	c.Assign(v.Ref, list)
}
