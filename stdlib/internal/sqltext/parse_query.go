package sqltext

import (
	"strings"

	"pkgflow/compiler/spec"
)

// query is one or more selections, joined by UNION or the like.
type query struct {
	with  []withQuery
	arms  []*selection
	order clause
	// limited is set if the order decides which rows are given.
	limited bool
	limits  []expression
}

type withQuery struct {
	name    string
	columns []string
	query   *query
}

type selection struct {
	span
	// operator joins it to those before it: union, union all, intersect or except.
	operator string
	distinct bool
	items    []item
	into     string
	// temporary is set if into is a temporary table.
	temporary            bool
	from                 []*source
	where, group, having clause
	// A selection may instead be rows of values, or a query in parentheses.
	values [][]expression
	nested *query
}

// clause is a list of expressions, with the word before them.
type clause struct {
	span
	terms []expression
}

type item struct {
	expression
	alias string
	// star has the qualifier of a *, and is nil for any other item.
	star []string
}

// source is a table, a subquery or a function in a from clause, with what joins it to those before it.
type source struct {
	span
	table, alias string
	columns      []string
	query        *query
	function     *expression
	// lists are the arguments of an unnest with several, each of which makes one column.
	lists   []expression
	lateral bool
	on      clause
	using   []string
	// side is left, right or full for an outer join.
	side string
}

func (p *parser) nestedQuery() *query {
	p.expect("(")
	q := p.query(p.with())
	p.expect(")")
	return q
}

func (p *parser) with() (all []withQuery) {
	for more := p.take("with"); more; more = p.take(",") {
		p.take("recursive")
		w := withQuery{name: p.name(), columns: p.names()}
		p.expect("as")
		_ = p.take("materialized") || p.takeAll("not", "materialized")
		w.query = p.nestedQuery()
		all = append(all, w)
	}
	return all
}

func (p *parser) query(with []withQuery) *query {
	defer p.nest()()
	q := &query{with: with}
	for operator := ""; ; {
		arm := p.selection(q)
		arm.operator, q.arms = operator, append(q.arms, arm)
		switch {
		case p.takeAll("union", "all"):
			operator = "union all"
		case p.take("union"):
			operator = "union"
		case p.take("intersect", "except"):
			operator = fold(p.peek(-1).text)
			p.take("all")
		default:
			p.queryEnd(q)
			return q
		}
		p.take("distinct")
	}
}

func (p *parser) queryEnd(q *query) {
	start := p.peek(0).at
	q.order.terms = p.orderBy()
	q.order.span = p.since(start)
	for p.take("limit", "offset") || p.takeAll("fetch", "first") || p.takeAll("fetch", "next") && !p.sees("from") {
		if q.limited = true; !p.take("all") && !p.sees("row", "rows") {
			q.limits = append(q.limits, p.expressions()...)
		}
		p.take("row", "rows")
		_ = p.take("only") || p.takeAll("with", "ties")
	}
	if p.takeAll("for", "update") || p.takeAll("for", "share") {
		_ = p.take("nowait") || p.takeAll("skip", "locked")
	}
	if p.take("option") {
		p.skipParentheses()
	}
}

func (p *parser) selection(q *query) *selection {
	s, start := &selection{}, p.peek(0).at
	switch {
	case p.sees("("):
		s.nested = p.nestedQuery()
	case p.take("values"):
		for len(s.values) == 0 || p.take(",") {
			p.take("row")
			p.expect("(")
			s.values = append(s.values, p.expressions())
			p.expect(")")
		}
	default:
		p.expect("select")
		p.selectBody(s, q)
	}
	s.span = p.since(start)
	return s
}

// selectHints are MySQL's.
var selectHints = strings.Fields("high_priority straight_join sql_small_result sql_big_result sql_buffer_result sql_cache sql_no_cache sql_calc_found_rows")

func (p *parser) selectBody(s *selection, q *query) {
	var distinctOn clause
	if start := p.peek(0).at; p.takeAll("distinct", "on", "(") {
		distinctOn.terms, q.limited = p.expressions(), true
		p.expect(")")
		distinctOn.span = p.since(start)
	} else if s.distinct = p.take("distinct") || p.syntax.Delimiters && p.take("distinctrow"); !s.distinct {
		p.take("all")
	}
	for p.syntax.Delimiters && p.take(selectHints...) {
	}
	if p.syntax.GoBatches && p.take("top") {
		q.limited, q.limits = true, append(q.limits, expression{uses: p.operand()})
		p.take("percent")
		p.takeAll("with", "ties")
	}
	s.items = p.items()
	if p.take("into") {
		if s.temporary = p.take("temp", "temporary"); p.sees("@", "outfile", "dumpfile") {
			p.fail()
		}
		p.take("table")
		s.into = p.table()
	}
	if p.take("from") {
		s.from = p.sources()
	}
	s.where = p.clause("where")
	s.group = p.clause("group", "by")
	p.takeAll("with", "rollup")
	if s.having = p.clause("having"); distinctOn.terms != nil {
		s.group = clause{distinctOn.span, append(distinctOn.terms, s.group.terms...)}
	}
}

func (p *parser) clause(words ...string) (c clause) {
	if start := p.peek(0).at; p.takeAll(words...) {
		if words[0] == "group" {
			c.terms = p.expressions()
		} else {
			c.terms = []expression{p.expression()}
		}
		c.span = p.since(start)
	}
	return c
}

func (p *parser) items() (items []item) {
	for len(items) == 0 || p.take(",") {
		items = append(items, p.item())
	}
	return items
}

func (p *parser) item() (it item) {
	qualifier, n := []string{}, 0
	for ; p.peek(n).isName && p.peek(n+1).is("."); n += 2 {
		qualifier = append(qualifier, unquote(p.peek(n).text))
	}
	if start := p.peek(0).at; p.peek(n).is("*") {
		p.next += n + 1
		return item{expression: expression{span: p.since(start)}, star: qualifier}
	}
	if p.syntax.GoBatches {
		if p.sees("@") && p.peek(2).is("=") || strings.HasPrefix(p.peek(0).text, ":") && p.peek(1).is("=") {
			p.failf("the SQL puts a value into a variable")
		} else if (p.seesName() || p.isText(p.peek(0))) && p.peek(1).is("=") {
			it.alias = p.name()
			p.next++
		}
	}
	if it.expression = p.expression(); it.alias == "" {
		it.alias = p.alias()
	}
	return it
}

func (p *parser) sources() []*source {
	defer p.nest()()
	all := p.source()
	for {
		side := ""
		if p.sees("left", "right", "full") {
			side = fold(p.peek(0).text)
		}
		if !p.take(",") {
			before := p.next
			p.take("inner", "left", "right", "full", "cross")
			if p.take("outer"); !p.take("join", "straight_join", "apply") {
				p.next = before
				return all
			}
		}
		applied := p.peek(-1).is("apply")
		more := p.source()
		last := more[len(more)-1]
		last.lateral = last.lateral || applied
		if on := p.clause("on"); on.terms != nil && last.on.terms != nil {
			last.on = clause{span{last.on.start, on.end}, append(last.on.terms, on.terms...)}
		} else if on.terms != nil {
			last.on = on
		} else if start := p.peek(0).at; p.sees("using") && p.peek(1).is("(") && len(more) == 1 {
			p.next++
			last.using, last.side = p.names(), side
			last.on.span = p.since(start)
		}
		all = append(all, more...)
	}
}

// source returns several for joins in parentheses.
func (p *parser) source() []*source {
	s, start := &source{lateral: p.take("lateral")}, p.peek(0).at
	p.take("only")
	_, end := tableName(p.all, p.next)
	switch {
	case p.sees("(") && p.peek(1).is("select", "with", "values"):
		s.query = p.nestedQuery()
	case p.take("("):
		joined := p.sources()
		p.expect(")")
		return joined
	case end > p.next && p.peek(end-p.next).is("(") && !p.peek(end-p.next+1).is("nolock"):
		builtIn := p.sees(rowFunctions...)
		s.alias = p.table()
		p.expect("(")
		var call expression
		if fold(s.alias) == "unnest" {
			lists := p.expressions()
			p.expect(")")
			if call.uses = as(spec.Transformation, usesOf(lists)); len(lists) > 1 {
				s.lists = lists
			}
		} else {
			call.uses = p.call("")
		}
		if call.span = p.since(start); !builtIn {
			call.uses = append(call.uses, use{span: call.span, role: spec.Identity, hidden: "the function " + s.alias + " is in the database", calls: true})
		}
		s.function = &call
		p.takeAll("with", "ordinality")
	default:
		s.table = p.table()
	}
	s.span = p.since(start)
	if alias := p.alias(); alias != "" {
		if s.alias = alias; !p.peek(1).is("nolock") {
			s.columns = p.names()
		}
	}
	p.hints()
	return []*source{s}
}

func (p *parser) hints() {
	switch {
	case p.sees("with") && p.peek(1).is("("), p.sees("(") && p.peek(1).is("nolock"):
		p.take("with")
		p.skipParentheses()
	case p.sees("use", "force", "ignore") && p.peek(1).is("index", "key"):
		p.next += 2
		p.skipParentheses()
	}
}
