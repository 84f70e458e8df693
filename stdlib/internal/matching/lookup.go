package matching

import (
	"fmt"
	"slices"
	"sync"

	"pkgflow/compiler/spec"
	"pkgflow/runtime/event"
	"pkgflow/runtime/plugin"
)

type lookupProperties struct {
	Reference     spec.Input     `doc:"The rows to look in. With the full cache, they are read whole before anything is written."`
	Match         spec.Condition `doc:"Equalities between the input and the reference, and any further condition."`
	KeepUnmatched bool           `default:"false" is:"literal" doc:"A row without a match goes on, and sees a reference row of nulls."`
	Cache         string         `default:"full" choices:"full,partial,none" is:"literal" doc:"With partial or none, a query or table source is searched for each batch's keys; partial remembers the answers."`
	CacheSize     spec.Size      `default:"64MB" doc:"About how much memory a partial cache may take."`
	Columns       spec.Computed  `doc:"The columns to add to the input."`
}

func (*lookupProperties) Traits(func(string) bool) spec.Traits {
	return spec.Traits{ReadsNamed: true}
}

// The outputs of a lookup.
const (
	matched = iota
	unmatched
)

var lookupKind = plugin.NewTransform(spec.Def[lookupProperties]{
	About: spec.About{
		Name: "lookup",
		Doc:  "Adds columns from the first matching row of a reference. A row without one goes to .no_match, or is a row error.",
		Holds: []spec.Holding{
			{What: "its reference", With: "cache", Is: "full", Waits: true, Past: spec.Spills},
			{What: "the answers to its searches", With: "cache", Is: "partial", Past: spec.Forgets},
		},
	},
	Check: func(p *lookupProperties, c spec.Checker) {
		checkMatch(p.Match, c)
		checkCache(p, c)
	},
	ColumnScope: func(p *lookupProperties, inputs []spec.Port) []spec.Port {
		if p.KeepUnmatched && len(inputs) == 2 {
			return []spec.Port{inputs[0], orNull(inputs[1])}
		}
		return inputs
	},
	Outputs: func(p *lookupProperties, c spec.Checker) []spec.Output {
		input := c.Inputs()[0].Columns
		outputs := []spec.Output{matched: {Columns: p.Columns.AddTo(input)}}
		if !p.KeepUnmatched {
			outputs = append(outputs, spec.Output{Name: "no_match", Columns: input})
		}
		return outputs
	},
}, openLookup)

func checkMatch(match spec.Condition, c spec.Checker) {
	if len(splitCondition(match.Expr).nullMatches) > 0 {
		return
	}
	other := c.Inputs()[1]
	c.Errorf("match", fmt.Sprintf("compare a column of each, as in `id == %s.id`, and join further conditions with `and`", other.Name),
		"the match has no equality between the input and %s", other.Name)
}

func orNull(port spec.Port) spec.Port {
	port.Columns = slices.Clone(port.Columns)
	for i := range port.Columns {
		port.Columns[i].Type.Nullable = true
	}
	return port
}

type lookup struct {
	*lookupProperties
	*matcher
	ambiguity sync.Once
	// fetcher is nil with the full cache.
	fetcher *fetcher
}

func openLookup(flow plugin.Flow, p *lookupProperties) (plugin.Transform, error) {
	l := &lookup{lookupProperties: p, matcher: newMatcher(flow, p.Match, p.Columns)}
	l.mostPartners = 2 // the one that wins, and one to warn of
	var err error
	if p.Cache != fullCache {
		l.fetcher, err = newFetcher(l)
	}
	return l, err
}

func (l *lookup) NewWorker(input int, out plugin.Output) (plugin.Worker, error) {
	if input == int(l.Reference) {
		return l.newIndexer()
	}
	if l.overflow != nil {
		return l.overflow.newSplitter()
	}
	return newFinder(l, out)
}

func (l *lookup) EndInput(input int) error {
	switch {
	case input == int(l.Reference):
		l.endSecond()
		l.noteDuplicates(l.index)
	case l.overflow != nil:
		return l.overflow.matchAll(l.noteDuplicates)
	case l.fetcher != nil:
		l.fetcher.forget()
	default:
		l.release()
	}
	return nil
}

// NewReader gives the rows that were put aside.
func (l *lookup) NewReader(out plugin.Output) (plugin.Reader, error) {
	f, err := newFinder(l, out)
	return &lookupReader{finder: f, portion: newPortion(l.inputs)}, err
}

func (l *lookup) noteDuplicates(x *index) {
	if x.duplicates > 0 && l.condition.rest == nil {
		l.warnOfDuplicates(x.example)
		l.flow.Note("duplicate keys", int64(x.duplicates))
	}
}

func (l *lookup) warnOfDuplicates(key func() string) {
	l.ambiguity.Do(func() {
		l.flow.Log(event.Warn, fmt.Sprintf(
			"%s: the reference has duplicate rows for %s, and the first wins; make the match unique, or filter the reference",
			l.flow.Name(), key()))
	})
}
