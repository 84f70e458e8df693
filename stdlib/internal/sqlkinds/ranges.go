package sqlkinds

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"pkgflow/compiler/spec"
	"pkgflow/compiler/types"
	"pkgflow/runtime/convert"
	"pkgflow/runtime/dialect"
	"pkgflow/runtime/event"
	"pkgflow/runtime/plugin"
	"pkgflow/runtime/vec"
)

// rangeProperties make a source read ranges of a key, several at once.
type rangeProperties struct {
	RangeKey  []string `is:"literal" doc:"Columns that are unique together, and order the rows. The first, an int, a date or a datetime, is cut into ranges."`
	Sessions  int64    `default:"4" min:"1" doc:"How many ranges are read at once, each on a session of its own."`
	FetchRows int64    `default:"50000" min:"1" doc:"About how many rows a range has, and a session reads ahead."`
}

const (
	mostSessions    = 64
	tooManySessions = "a source takes at most %d sessions"
	orderedTwice    = "range_key orders the rows, and so does the query"
	orderedRemedy   = "take `order by` out of the query, or put that in a subquery"
)

func (p *rangeProperties) ranged() bool { return len(p.RangeKey) > 0 }

func (p *rangeProperties) checkRanges(c spec.Checker, columns []types.Column) {
	for _, property := range []string{"sessions", "fetch_rows"} {
		if c.Given(property) && !p.ranged() {
			c.Errorf(property, `name the key, as in range_key = ["id"]`, "%s is for a source that reads ranges of a key", property)
		}
	}
	if p.Sessions > mostSessions {
		c.Errorf("sessions", "ask for fewer", tooManySessions, mostSessions)
	}
	for i, name := range p.RangeKey {
		if at := types.Index(columns, name); at < 0 {
			c.Errorf("range_key", "declare it, or name one of "+strings.Join(types.Names(columns), ", "), "the source has no column %s", name)
		} else if t := columns[at].Type; i == 0 && t.Kind != types.Int && t.Kind != types.Date && t.Kind != types.DateTime {
			c.Errorf("range_key", "put an int, a date or a datetime first", "column %s is a %s, which cannot be cut into ranges", name, t)
		} else if slices.Index(p.RangeKey, name) < i {
			c.Errorf("range_key", "name it once", "column %s is in the key twice", name)
		}
	}
}

// keyRange is the null keys, or those above low and up to high. An end that is null is open.
type keyRange struct {
	nulls     bool
	low, high types.Value
}

var openEnd = types.Value{Null: true}

// rangePlan is how a relation is cut.
type rangePlan struct {
	*relation
	key    int
	sorted string
	ranges []keyRange
}

// readRanges starts to read a relation in the order of the key.
func (p *rangeProperties) readRanges(flow plugin.Flow, r *relation) (dialect.Rows, error) {
	if p.Sessions > mostSessions {
		return nil, fmt.Errorf(tooManySessions+"; ask for fewer", mostSessions)
	}
	if r.order != "" {
		return nil, fmt.Errorf("%s; %s", orderedTwice, orderedRemedy)
	}
	var terms []string
	for _, name := range p.RangeKey {
		terms = append(terms, r.quoted[types.Index(r.columns, name)])
	}
	plan := &rangePlan{relation: r, key: types.Index(r.columns, p.RangeKey[0]), sorted: strings.Join(terms, ", ")}
	plan.ranges = []keyRange{{nulls: true}, {low: openEnd, high: openEnd}}
	if p.Sessions > 1 && (r.session.InTransaction() || r.db.Options().Retain) {
		flow.Log(event.Info, flow.Name()+" reads on one session, because others would not see the work of its transaction or its retained session")
	} else if p.Sessions > 1 {
		if err := plan.cut(flow, p.FetchRows); err != nil {
			return nil, err
		}
	}
	if len(plan.ranges) == 2 {
		return &rangeRows{rangePlan: plan, ctx: flow, on: r.session, left: plan.ranges}, nil
	}
	flow.Note("ranges", int64(len(plan.ranges)-1))
	return readAtOnce(flow, plan, min(int(p.Sessions), len(plan.ranges)), p.FetchRows), nil
}

// cut ends a range at every so many rows, however the keys are spread.
func (p *rangePlan) cut(ctx context.Context, rows int64) error {
	query := fmt.Sprintf("select distinct pkg_key from (select %[1]s as pkg_key, row_number() over (order by %[1]s) as pkg_number %[2]s where %[1]s is not null) pkg_keys "+
		"where pkg_number %% %[3]d = 0 order by pkg_key", p.quoted[p.key], p.from, rows)
	ends, err := p.session.Values(ctx, query, []types.Type{p.columns[p.key].Type}, p.args...)
	if err != nil {
		return fmt.Errorf("finding the ranges of %s: %w", p.columns[p.key].Name, err)
	}
	for _, row := range ends {
		end, last := row[0], &p.ranges[len(p.ranges)-1]
		if end.Null || !last.low.Null && end.Int <= last.low.Int {
			return p.misordered(end)
		}
		last.high = end
		p.ranges = append(p.ranges, keyRange{low: end, high: openEnd})
	}
	return nil
}

func (p *rangePlan) misordered(value types.Value) error {
	key := p.columns[p.key]
	return fmt.Errorf("the database does not sort %s as %s does, at %s; choose a range_key that is stored as it is declared",
		key.Name, key.Type.NotNull(), convert.Format(value, key.Type))
}

func (p *rangePlan) open(ctx context.Context, session dialect.Session, r keyRange) (dialect.Rows, error) {
	key, t, args := p.quoted[p.key], p.columns[p.key].Type, p.newArguments()
	var where []string
	bound := func(comparison string, end types.Value) {
		if r.nulls || end.Null {
			return
		}
		condition := key + comparison + args.add(t, end)
		if hinter, ok := p.db.(dialect.Hinter); ok {
			condition = hinter.Selective(condition)
		}
		where = append(where, condition)
	}
	bound(" > ", r.low)
	bound(" <= ", r.high)
	if r.nulls {
		where = append(where, key+" is null")
	} else if len(where) == 0 {
		where = append(where, key+" is not null")
	}
	return session.Query(ctx, p.query(strings.Join(where, " and "), p.sorted), args.values...)
}

// rangeRows reads some ranges, one after the other, on one session.
type rangeRows struct {
	*rangePlan
	ctx  context.Context
	on   dialect.Session
	left []keyRange
	rows dialect.Rows // of left[0]
}

func (p *rangePlan) Columns() []string { return types.Names(p.columns) }

func (r *rangeRows) Fetch(b *vec.Batch, _ []int, limit int, faults *vec.Faults) (err error) {
	for b.Reset(0); len(r.left) > 0; r.left = r.left[1:] {
		if r.rows == nil {
			rows, err := r.open(r.ctx, r.on, r.left[0])
			if err != nil {
				return err
			}
			r.rows = rows
		}
		if err = r.rows.Fetch(b, r.places, limit, faults); err != nil || b.Len > 0 {
			return cmp.Or(err, r.verify(b, *faults))
		}
		if err = r.Close(); err != nil {
			return err
		}
	}
	return nil
}

// verify keeps a row from coming in two ranges, as it could where keys are compared as text.
func (r *rangeRows) verify(b *vec.Batch, faults vec.Faults) error {
	within, key := r.left[0], b.Cols[r.key]
	for _, i := range b.Rows {
		if within.nulls || key.IsNull(i) {
			continue
		}
		outside := !within.low.Null && key.Ints[i] < within.low.Int || !within.high.Null && key.Ints[i] > within.high.Int
		if outside && !slices.ContainsFunc(faults, func(f vec.Fault) bool { return f.Row == i }) {
			return r.misordered(key.Value(i))
		}
	}
	return nil
}

func (r *rangeRows) Close() error {
	rows := r.rows
	if r.rows = nil; rows == nil {
		return nil
	}
	return rows.Close()
}
