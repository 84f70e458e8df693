package matching

import (
	"slices"
	"strings"

	"pkgflow/compiler/ir"
	"pkgflow/compiler/spec"
	"pkgflow/compiler/types"
	"pkgflow/runtime/convert"
	"pkgflow/runtime/plugin"
	"pkgflow/runtime/vec"
	"pkgflow/stdlib/internal/keys"
)

const (
	fullCache    = "full"
	partialCache = "partial"
)

func checkCache(p *lookupProperties, c spec.Checker) {
	if c.Given("cache_size") && p.Cache != partialCache {
		c.Errorf("cache_size", `remove it, or set cache = "partial"`, "only a partial cache has a size")
	}
	if p.Cache == fullCache {
		return
	}
	c.OnDemand(p.Reference, "cache")
	if whole := splitCondition(p.Match.Expr); len(whole.nullMatches) > 0 && len(whole.searchable().nullMatches) == 0 {
		c.Errorf("match", `compare with a bare int, string, decimal, date, uuid or bytes column of the reference, computed in its query if need be; or use cache = "full"`,
			"the match has no equality that a database can be searched by")
	}
}

// searchable returns the equalities that a database can be asked about.
func (c *condition) searchable() *condition {
	part := &condition{}
	for i, side := range c.sides[1] {
		if searchedColumn(side) != nil {
			part.sides[0], part.sides[1] = append(part.sides[0], c.sides[0][i]), append(part.sides[1], side)
			part.nullMatches = append(part.nullMatches, c.nullMatches[i])
		}
	}
	return part
}

// searchedColumn returns the column that e widens without loss, or nil. Floats and times are left
// out, since what a database compares is not always what it sends.
func searchedColumn(e *ir.Expr) *ir.Expr {
	for e.Op == ir.Convert {
		from, to := e.Args[0].Type.Kind, e.Type.Kind
		if from != to && (from != types.Int || to != types.Decimal) && (from != types.Date || to != types.DateTime) {
			return nil
		}
		e = e.Args[0]
	}
	exact := []types.Kind{types.Int, types.String, types.Decimal, types.Date, types.UUID, types.Bytes}
	if e.Op != ir.Column || !slices.Contains(exact, e.Type.Kind) {
		return nil
	}
	return e
}

// fetcher fills a lookup's index with the rows that each batch may match, which are then matched
// as those of a full cache are. It is used only in a turn.
type fetcher struct {
	*lookup
	source   plugin.Searchable
	searched *condition
	keyers   [2]*keyer
	indexer  *indexer
	// known has the searched keys whose rows, if they have any, are all in the index.
	known *keys.Table
	size  int64

	wanted []plugin.Wanted
	probe  keys.Probe
	faults vec.Faults
	rows   []int32
}

func newFetcher(l *lookup) (f *fetcher, err error) {
	f = &fetcher{lookup: l, searched: l.condition.searchable()}
	f.known = keys.NewTable(f.searched.keyTypes())
	for _, side := range f.searched.sides[1] {
		f.wanted = append(f.wanted, plugin.Wanted{Column: types.Index(l.flow.Inputs()[1], searchedColumn(side).Name)})
	}
	for input := range f.keyers {
		if f.keyers[input], err = newKeyer(l.flow, f.searched, input); err != nil {
			return nil, err
		}
	}
	if f.indexer, err = l.index.newIndexer(l.flow, l.condition); err != nil {
		return nil, err
	}
	f.source, err = l.flow.Searched(int(l.Reference))
	return f, err
}

// provideFor takes the turn, and fetches the rows for those keys of b that are not known.
func (f *fetcher) provideFor(b *vec.Batch, out plugin.Output) error {
	if err := out.AwaitTurn(); err != nil {
		return err
	}
	if f.Cache != partialCache || f.size > min(int64(f.CacheSize), f.flow.Memory().Share()) {
		f.forget()
	}
	f.faults = f.faults[:0] // the finder meets them again
	_, rows := f.keyers[0].compute(b, &f.faults)
	first := f.known.Len()
	f.known.Add(&f.probe, f.keyers[0].keys, rows)
	missing := vec.AllRows(f.known.Len())[first:]
	f.hold(indexedSize(f.known.Keys, missing))
	for len(missing) > 0 {
		count := f.want(missing)
		if err := f.fetch(missing[0], missing[count-1]); err != nil {
			return err
		}
		missing = missing[count:]
	}
	if x := f.index; x.duplicates > 0 && f.condition.rest == nil {
		f.warnOfDuplicates(x.example)
	}
	return nil
}

// hold counts memory that the batch needs. If it was too much, the next batch starts afresh.
func (f *fetcher) hold(bytes int64) {
	f.size += bytes
	f.flow.Memory().Force(bytes)
}

// forget starts a new index, because batches on their way may share the old one's strings.
func (f *fetcher) forget() {
	f.hold(-f.size)
	f.index = newIndex(f.condition, f.flow.Inputs()[1], f.index.kept)
	f.indexer.index, f.known = f.index, keys.NewTable(f.searched.keyTypes())
}

// want fills f.wanted with as many of the known keys as one search takes, and returns how many.
func (f *fetcher) want(numbers []int32) (count int) {
	columns, bound := f.flow.Inputs()[1], 0
	for c := range f.wanted {
		f.wanted[c].Values = f.wanted[c].Values[:0]
	}
	for ; count < len(numbers) && (count == 0 || bound+2*len(f.wanted) <= plugin.MostWanted); count++ {
		for c, key := range f.known.Keys {
			w := &f.wanted[c]
			value, t := key.Value(numbers[count]), columns[w.Column].Type
			if key.Type.Kind != t.Kind || key.Type.Scale != t.Scale {
				var err error
				if value, err = convert.Value(value, key.Type, t.OrNull()); err != nil {
					continue // the column cannot hold it
				}
			}
			w.Values = append(w.Values, value)
			if t.Kind != types.Int {
				bound++
			}
			if n := len(value.Str); t.Kind == types.String && n > 0 && value.Str[n-1] == ' ' {
				// A database may send a padded value, yet compare it without its padding.
				w.Values, bound = append(w.Values, types.Value{Str: strings.TrimRight(value.Str, " ")}), bound+1
			}
		}
	}
	return count
}

// fetch indexes the rows of the known keys from first to last, and none of the others that come.
func (f *fetcher) fetch(first, last int32) error {
	if slices.ContainsFunc(f.wanted, func(w plugin.Wanted) bool { return len(w.Values) == 0 }) {
		return nil
	}
	f.flow.Note("searches", 1)
	return f.source.Search(f.wanted, func(b *vec.Batch) error {
		f.faults = f.faults[:0]
		_, rows := f.keyers[1].compute(b, &f.faults)
		if len(f.faults) > 0 {
			return f.indexer.Process(b) // which reports the bad key
		}
		f.known.Find(&f.probe, f.keyers[1].keys, rows)
		f.rows = f.rows[:0]
		for k, number := range f.probe.Numbers {
			if first <= number && number <= last {
				f.rows = append(f.rows, rows[k])
			}
		}
		if len(f.rows) == 0 {
			return nil
		}
		if err := f.indexer.Process(&vec.Batch{Cols: b.Cols, Len: b.Len, Rows: f.rows}); err != nil {
			return err
		}
		taken := f.indexer
		f.hold(taken.size)
		f.flow.Note("rows fetched", int64(taken.keys.Len))
		return taken.Flush()
	})
}
