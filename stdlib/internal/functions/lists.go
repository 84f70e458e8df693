package functions

import (
	"cmp"
	"fmt"
	"slices"

	"pkgflow/compiler/spec"
	"pkgflow/compiler/types"
	"pkgflow/runtime/plugin"
)

func lists() []function {
	items := list("list")
	itemOrNull := func(args []spec.Arg) (types.Type, error) { return itemType(args[0].Type).OrNull(), nil }
	return []function{
		{spec.Function{
			Name: "first", Params: params(items), Infer: itemOrNull,
			Doc: "Gives the first item, or null.", Example: `first([4, 5]) == 4`,
		}, perRow(func(r *row) error { return r.setItem(0) })},
		{spec.Function{
			Name: "last", Params: params(items), Infer: itemOrNull,
			Doc: "Gives the last item, or null.", Example: `last([4, 5]) == 5`,
		}, perRow(func(r *row) error { return r.setItem(-1) })},
		{spec.Function{
			Name: "get", Params: params(items, integer("index")), Infer: itemOrNull,
			Doc: "Like `list[index]`, but gives null outside the list.", Example: `get([4, 5], 2) == null`,
		}, perRow(func(r *row) error { return r.setItem(r.int(1)) })},
		{spec.Function{
			Name: "take", Params: params(items, integer("n")), Infer: likeFirst,
			Doc: "Gives the first n items, or all if there are fewer.", Example: `last(take([4, 5, 6], 2)) == 5`,
		}, perRow(take)},
		{spec.Function{
			Name: "concat", Params: params(items, variadic(list("more"))), Infer: unifyArgs,
			Doc: "Joins lists. Strings are joined with `+`.", Example: `len(concat([1], [2, 3])) == 3`,
		}, perRow(concat)},
		{spec.Function{
			Name: "flatten", Params: params(items), Infer: inferFlatten,
			Doc: "Makes one list of lists in lists. A null in place of a list adds nothing.", Example: `flatten([[1], [2, 3]])[2] == 3`,
		}, perRow(func(r *row) error {
			flat, err := appendFlat(nil, r.items(0), itemType(r.args[0].Type))
			return cmp.Or(err, r.setItems(flat))
		})},
		{spec.Function{
			Name: "uniq", Params: params(items), Infer: likeFirst,
			Doc: "Keeps the first of equal items, in their order.", Example: `join(uniq(["b", "a", "b"])) == "ba"`,
		}, bindUniq},
		{spec.Function{
			Name: "sort", Params: params(items, optional(text("order"))), Infer: inferSort,
			Doc: "Sorts `\"asc\"`, unless the order is `\"desc\"`. Null is the smallest value.", Example: `join(sort(["b", "c", "a"], "desc")) == "cba"`,
		}, bindSort},
	}
}

// itemType also takes the literal null, which stands for a list of nothing.
func itemType(list types.Type) types.Type {
	if list.Elem == nil {
		return types.Of(types.Null)
	}
	return *list.Elem
}

// setItem stores an item of the first argument, counted from the end if index is negative.
func (r *row) setItem(index int64) error {
	items := r.items(0)
	if index < 0 {
		index += int64(len(items))
	}
	if index < 0 || index >= int64(len(items)) {
		return r.setNull()
	}
	return r.setValue(items[index])
}

func take(r *row) error {
	n, err := r.atLeast(1, 0, "number of items")
	if err != nil {
		return err
	}
	items := r.items(0)
	return r.setItems(slices.Clip(items[:min(n, int64(len(items)))]))
}

func concat(r *row) error {
	var items []types.Value
	for k := range r.args {
		if len(items)+len(r.items(k)) > maxItems {
			return errTooManyItems
		}
		items = append(items, r.items(k)...)
	}
	return r.setItems(items)
}

func inferFlatten(args []spec.Arg) (types.Type, error) {
	item := itemType(args[0].Type)
	for item.Kind == types.List {
		item = itemType(item)
	}
	return types.ListOf(item), nil
}

func appendFlat(flat, items []types.Value, item types.Type) (_ []types.Value, err error) {
	if item.Kind != types.List {
		if len(flat)+len(items) > maxItems {
			return nil, errTooManyItems
		}
		return append(flat, items...), nil
	}
	for _, inner := range items {
		if flat, err = appendFlat(flat, inner.Items, itemType(item)); err != nil {
			return nil, err
		}
	}
	return flat, nil
}

func bindUniq(call plugin.Call) (plugin.Kernel, error) {
	compare := ordering(itemType(call.Result))
	return rowKernel(func(r *row) error {
		items := r.items(0)
		places := make([]int, len(items))
		for k := range places {
			places[k] = k
		}
		slices.SortFunc(places, func(a, b int) int { return cmp.Or(compare(items[a], items[b]), a-b) })
		places = slices.CompactFunc(places, func(a, b int) bool { return compare(items[a], items[b]) == 0 })
		slices.Sort(places)
		kept := make([]types.Value, len(places))
		for k, place := range places {
			kept[k] = items[place]
		}
		return r.setItems(kept)
	}), nil
}

func findDirection(order string) (int, error) {
	switch order {
	case "", "asc":
		return 1, nil
	case "desc":
		return -1, nil
	}
	return 0, fmt.Errorf(`there is no order %s; use "asc" or "desc"`, quote(order))
}

func inferSort(args []spec.Arg) (types.Type, error) {
	return args[0].Type.NotNull(), cmp.Or(checkOrdered(itemType(args[0].Type)), checkLiteral(args, 1, findDirection))
}

func bindSort(call plugin.Call) (plugin.Kernel, error) {
	compare := ordering(itemType(call.Result))
	return compiling(1, findDirection, func(r *row, direction int) error {
		items := slices.Clone(r.items(0))
		slices.SortStableFunc(items, func(a, b types.Value) int { return compare(a, b) * direction })
		return r.setItems(items)
	})(call)
}
