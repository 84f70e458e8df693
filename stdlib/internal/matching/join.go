package matching

import (
	"sync/atomic"

	"pkgflow/compiler/spec"
	"pkgflow/runtime/plugin"
)

type joinProperties struct {
	Type    string         `default:"inner" choices:"inner,left,full" is:"literal" doc:"With left, the first input's rows without a partner go on too; with full, also the second's."`
	Match   spec.Condition `doc:"Equalities between the two inputs, and any further condition."`
	Columns spec.Computed  `doc:"The columns to add to those of the first input."`
}

func (*joinProperties) Traits(func(string) bool) spec.Traits {
	return spec.Traits{ReadsNamed: true}
}

const (
	leftJoin = "left"
	fullJoin = "full"
)

var joinKind = plugin.NewTransform(spec.Def[joinProperties]{
	About: spec.About{
		Name: "join", MinInputs: 2,
		Doc:   "Gives a row for each matching pair of rows of two inputs, in the order of the first. Neither need be sorted.",
		Holds: []spec.Holding{{What: "its second input", Waits: true, Past: spec.Spills}},
	},
	Check:       func(p *joinProperties, c spec.Checker) { checkMatch(p.Match, c) },
	ColumnScope: (*joinProperties).scope,
	Outputs: func(p *joinProperties, c spec.Checker) []spec.Output {
		return []spec.Output{{Columns: p.Columns.AddTo(p.scope(c.Inputs())[0].Columns), WithoutInput: p.Type == fullJoin}}
	},
}, openJoin)

// scope makes nullable the columns of an input that a row may lack.
func (p *joinProperties) scope(inputs []spec.Port) []spec.Port {
	switch {
	case len(inputs) != 2:
	case p.Type == leftJoin:
		return []spec.Port{inputs[0], orNull(inputs[1])}
	case p.Type == fullJoin:
		return []spec.Port{orNull(inputs[0]), orNull(inputs[1])}
	}
	return inputs
}

type join struct {
	*joinProperties
	*matcher
	// met is by row of the index, in a full join: whether it has had a partner.
	met []atomic.Bool
	// passed counts the rows of the index that have been looked through for leftovers.
	passed int
}

func openJoin(flow plugin.Flow, p *joinProperties) (plugin.Transform, error) {
	j := &join{joinProperties: p, matcher: newMatcher(flow, p.Match, p.Columns)}
	j.keepsLeftovers = p.Type == fullJoin
	return j, nil
}

func (*join) InputOrder() []int { return []int{1, 0} }

func (j *join) NewWorker(input int, out plugin.Output) (plugin.Worker, error) {
	switch {
	case input == 1:
		return j.newIndexer()
	case j.overflow != nil:
		return j.overflow.newSplitter()
	}
	return newJoiner(j, out)
}

func (j *join) EndInput(input int) error {
	switch {
	case input == 1:
		j.endSecond()
		if j.keepsLeftovers {
			j.met = make([]atomic.Bool, j.index.rows.Len)
		}
	case j.overflow != nil:
		return j.overflow.matchAll(func(*index) {})
	case !j.keepsLeftovers:
		j.release()
	}
	return nil
}

// NewReader gives the rows that were put aside, and then a full join's leftovers.
func (j *join) NewReader(out plugin.Output) (plugin.Reader, error) {
	w, err := newJoiner(j, out)
	return &joinReader{joiner: w, portion: newPortion(j.inputs)}, err
}
