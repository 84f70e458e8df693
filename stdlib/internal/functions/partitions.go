package functions

import (
	"fmt"
	"strings"

	"pkgflow/compiler/spec"
	"pkgflow/compiler/types"
	"pkgflow/stdlib/internal/delimited"
)

func partitions() []function {
	return []function{
		{spec.Function{
			Name: "keyRanges", Params: params(integer("first"), integer("last"), integer("parts")), Infer: checkingParts(2, rangesOf(intType)),
			Doc:     "Cuts the ints from first to last into equal ranges: records of `number`, `first` and `last`, with both ends included.",
			Example: `keyRanges(1, 10, 3)[1] == {number: 2, first: 5, last: 7}`,
		}, perRow(cutRange)},
		{spec.Function{
			Name: "dateRanges", Params: params(param("first", types.Date), param("last", types.Date), integer("parts")), Infer: checkingParts(2, rangesOf(dateType)),
			Doc:     "Like `keyRanges`, for the days from first to last.",
			Example: `dateRanges(date("2025-01-01"), date("2025-01-31"), 2)[1].first == date("2025-01-17")`,
		}, perRow(cutRange)},
		{spec.Function{
			Name: "fileParts", Varies: spec.PerStep, Infer: checkingParts(1, delimited.PartType),
			Params:  params(param("p", types.Path), integer("parts"), optional(text("delimiter")), optional(text("quote")), optional(integer("header_lines"))),
			Doc:     "Cuts a delimited file into equal parts of whole records, for the `part` of a csv source.",
			Example: `fileParts("in/a.csv", 4)[0].line == 1`,
		}, perRow(cutFile)},
	}
}

func rangesOf(bound types.Type) types.Type {
	return types.RecordOf([]types.Column{{Name: "number", Type: intType}, {Name: "first", Type: bound}, {Name: "last", Type: bound}})
}

// checkingParts infers a list of items, where argument k says how many.
func checkingParts(k int, item types.Type) inference {
	return func(args []spec.Arg) (types.Type, error) {
		if parts, ok := known(args, k); ok {
			return types.ListOf(item), checkParts(parts.Int)
		}
		return types.ListOf(item), nil
	}
}

func checkParts(parts int64) error {
	if parts < 1 || parts > maxItems {
		return fmt.Errorf("cannot cut into %d parts; ask for 1 to %d", parts, maxItems)
	}
	return nil
}

// cutRange takes ints or dates, which are numbers of days. The first ranges take one more where they cannot be equal.
func cutRange(r *row) error {
	first, last, parts := r.int(0), r.int(1), uint64(r.int(2))
	if err := checkParts(r.int(2)); err != nil {
		return err
	}
	if first > last {
		return r.setItems(nil)
	}
	// Unsigned, the distance between any two ints fits, though the count of keys may be one too many.
	distance := uint64(last - first)
	parts = min(parts-1, distance) + 1
	// The count is distance+1, so the first distance%parts+1 ranges have distance/parts+1 keys.
	span, longer := distance/parts, distance%parts+1
	items := make([]types.Value, parts)
	for k := range parts {
		end := first + int64(span)
		if k >= longer {
			end--
		}
		items[k].Items = []types.Value{{Int: int64(k) + 1}, {Int: first}, {Int: end}}
		first = end + 1
	}
	return r.setItems(items)
}

func cutFile(r *row) error {
	if err := checkParts(r.int(1)); err != nil {
		return err
	}
	parts, err := delimited.Cut(spec.Path(strings.Clone(r.str(0))), r.int(1), strings.Clone(r.strOr(2, "")), strings.Clone(r.strOr(3, `"`)), r.intOr(4, 0))
	if err != nil {
		return err
	}
	return r.setItems(parts)
}
