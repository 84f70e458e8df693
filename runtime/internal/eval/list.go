package eval

import (
	"fmt"
	"slices"

	"pkgflow/compiler/types"
	"pkgflow/runtime/plugin"
	"pkgflow/runtime/vec"
)

// maxItems is the most items that an operator puts in a list.
const maxItems = 10_000_000

func tooManyItems(what string) string {
	return what + " would pass the limit of 10 million items; use a dataflow or a while loop for so many"
}

func intRange(out *vec.Vector, args []*vec.Vector, rows []int32, faults *vec.Faults) {
	for _, i := range rows {
		first, last := args[0].Ints[i], args[1].Ints[i]
		switch {
		case last < first:
			out.Items[i] = nil
		case uint64(last)-uint64(first) >= maxItems:
			faults.Add(i, vec.CodeOverflow, tooManyItems(fmt.Sprintf("%d..%d", first, last)))
		default:
			items := make([]types.Value, last-first+1)
			for k := range items {
				items[k].Int = first + int64(k)
			}
			out.Items[i] = items
		}
	}
}

func joinLists(out *vec.Vector, args []*vec.Vector, rows []int32, faults *vec.Faults) {
	for _, i := range rows {
		a, b := args[0].Items[i], args[1].Items[i]
		if len(a)+len(b) > maxItems {
			faults.Add(i, vec.CodeOverflow, tooManyItems(fmt.Sprintf("joining lists of %d and %d items", len(a), len(b))))
			continue
		}
		out.Items[i] = slices.Concat(a, b)
	}
}

// gatherItems makes lists or records. Items outlive the batch, so their memory is never reused.
func gatherItems(out *vec.Vector, args []*vec.Vector, rows []int32, _ *vec.Faults) {
	block := make([]types.Value, len(args)*len(rows))
	for _, i := range rows {
		for k, arg := range args {
			block[k] = arg.Value(i)
		}
		out.Items[i], block = block[:len(args):len(args)], block[len(args):]
	}
}

func field(place int) plugin.Kernel {
	return func(out *vec.Vector, args []*vec.Vector, rows []int32, _ *vec.Faults) {
		for _, i := range rows {
			out.Set(i, args[0].Items[i][place])
		}
	}
}

func index(out *vec.Vector, args []*vec.Vector, rows []int32, faults *vec.Faults) {
	for _, i := range rows {
		items, place := args[0].Items[i], args[1].Ints[i]
		switch count := int64(len(items)); {
		case place >= count || place < -count:
			faults.Add(i, vec.CodeArgument, fmt.Sprintf("index %d is outside a list of length %d; indexes start at 0, so test len(…) first, or use try(…) to get null", place, count))
		case place < 0:
			out.Set(i, items[count+place])
		default:
			out.Set(i, items[place])
		}
	}
}

func slice(out *vec.Vector, args []*vec.Vector, rows []int32, _ *vec.Faults) {
	whole, from, to := args[0], args[1].Ints, args[2].Ints
	for _, i := range rows {
		switch whole.Type.Kind {
		case types.List:
			start, end := sliceBounds(from[i], to[i], len(whole.Items[i]))
			out.Items[i] = whole.Items[i][start:end:end]
		case types.Bytes:
			start, end := sliceBounds(from[i], to[i], len(whole.Strs[i]))
			out.Strs[i] = whole.Strs[i][start:end]
		default:
			out.Strs[i] = sliceCharacters(whole.Strs[i], from[i], to[i])
		}
	}
}

func sliceBounds(from, to int64, length int) (start, end int) {
	place := func(bound int64) int {
		if bound < 0 {
			bound += int64(length)
		}
		return int(min(max(bound, 0), int64(length)))
	}
	return min(place(from), place(to)), place(to)
}
