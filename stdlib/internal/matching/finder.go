package matching

import (
	"fmt"
	"slices"
	"strings"

	"pkgflow/runtime/plugin"
	"pkgflow/runtime/vec"
)

// finder is one worker of a lookup's main input.
type finder struct {
	*lookup
	pairer
	walker
	out        plugin.Output
	keyer      *keyer
	rest       plugin.Expression
	projection *plugin.Projection

	found     []int32 // by cell: the row of the reference, or none
	candidate []int32 // by cell: the row that the further condition tries next
	hits      []int32
	misses    []int32
	trying    [2][]int32
	faults    vec.Faults
}

func newFinder(l *lookup, out plugin.Output) (f *finder, err error) {
	f = &finder{lookup: l, out: out, pairer: newPairer(l.inputs[1])}
	if f.keyer, err = newKeyer(l.flow, l.condition, 0); err != nil {
		return nil, err
	}
	if l.condition.rest != nil {
		if f.rest, err = l.flow.Compile(l.condition.rest, plugin.SideBySide(l.inputs)); err != nil {
			return nil, err
		}
	}
	if f.walker, err = newWalker(l.flow, l.condition, l.inputs[0]); err != nil {
		return nil, err
	}
	f.walked = &index{}
	f.projection, err = plugin.NewProjection(l.flow, l.inputs, l.Columns, l.flow.Outputs()[matched])
	return f, err
}

func (f *finder) Process(b *vec.Batch) error {
	if f.fetcher != nil {
		if err := f.fetcher.provideFor(b, f.out); err != nil {
			return err
		}
	}
	good, matchable := f.begin(b)
	f.walked = f.index
	f.walked.firstRows(f.found, &f.probe, f.keyer.keys, matchable)
	return f.finish(b, good, matchable)
}

func (f *finder) begin(b *vec.Batch) (good, matchable []int32) {
	f.faults = f.faults[:0]
	good, matchable = f.keyer.compute(b, &f.faults)
	f.found = sized(f.found, b.Len)
	if len(matchable) < len(good) {
		for _, i := range good {
			f.found[i] = none
		}
	}
	return good, matchable
}

// finish goes on from the first row of each cell's key, which f.found has.
func (f *finder) finish(b *vec.Batch, good, matchable []int32) error {
	if f.rest != nil {
		f.tryRest(b, matchable)
		f.faults = f.faults.Sorted()
		f.trying[0] = f.faults.Without(f.trying[0][:0], good)
		good = f.trying[0]
	}
	hits := good
	if !f.KeepUnmatched {
		hits = f.separateMisses(good)
	}
	result, faults := f.projection.Apply(f.pair(b, hits, f.walked.rows, f.found))
	f.faults = append(f.faults, faults...)
	if err := f.out.Reject(b, f.faults.Sorted()); err != nil {
		return err
	}
	if err := f.out.Emit(matched, result); err != nil || len(f.misses) == 0 {
		return err
	}
	f.paired.Cols, f.paired.Rows = f.paired.Cols[:len(b.Cols)], f.misses
	return f.out.Emit(unmatched, &f.paired)
}

func (f *finder) separateMisses(rows []int32) (hits []int32) {
	f.hits, f.misses = f.hits[:0], f.misses[:0]
	for _, i := range rows {
		if f.found[i] != none {
			f.hits = append(f.hits, i)
		} else {
			f.misses = append(f.misses, i)
		}
	}
	if f.flow.Reads(unmatched) {
		return f.hits
	}
	problem := "no row for %s"
	if f.rest != nil {
		problem += " that meets the rest of the match"
	}
	for _, i := range f.misses {
		f.faults = append(f.faults, vec.Fault{
			Row: i, Column: f.keyer.column(), Code: vec.CodeNoMatch,
			Message: fmt.Sprintf("the reference has "+problem+"; %s, or set keep_unmatched = true",
				f.keyer.describe(f.keyer.keys, i), readNoMatch(f.flow.Name())),
		})
	}
	f.misses = f.misses[:0]
	return f.hits
}

// readNoMatch is the remedy for a miss. Outside a subflow, its components have no name.
func readNoMatch(lookup string) string {
	if slash := strings.LastIndex(lookup, "/"); slash >= 0 {
		return "read " + lookup[slash+1:] + ".no_match in the subflow, or through an output line of the subflow"
	}
	return "read " + lookup + ".no_match"
}

// tryRest moves each row to the first of its key's rows that meets the further condition.
// It goes on to the others, to warn if a second one does.
func (f *finder) tryRest(b *vec.Batch, rows []int32) {
	f.candidate = append(f.candidate[:0], f.found...)
	for _, i := range rows {
		f.found[i] = none
	}
	f.narrow(f.candidate, b, rows)
	for round := 0; len(rows) > 0; round++ {
		trying := f.trying[round%2][:0]
		for _, i := range rows {
			if f.candidate[i] != none {
				trying = append(trying, i)
			}
		}
		f.trying[round%2] = trying
		before := len(f.faults)
		verdict, good := f.rest.Eval(f.pair(b, trying, f.walked.rows, f.candidate), &f.faults)
		// A row that has its match does not fail on a later candidate.
		late := slices.DeleteFunc(f.faults[before:], func(fault vec.Fault) bool { return f.found[fault.Row] != none })
		f.faults = f.faults[:before+len(late)]
		for _, i := range good {
			f.judge(i, round, !verdict.IsNull(i) && verdict.Ints[i] != 0)
		}
		rows = good
	}
}

func (f *finder) judge(i int32, round int, meets bool) {
	row := f.candidate[i]
	f.candidate[i] = f.following(i, row, round)
	switch {
	case !meets:
	case f.found[i] == none:
		f.found[i] = row
	default:
		f.candidate[i] = none
		f.warnOfDuplicates(func() string { return f.keyer.describe(f.keyer.keys, i) })
	}
}
