package sqltext

// statement is a query, or a change of one table.
type statement struct {
	span
	with []withQuery
	// query is the statement itself, or what it inserts or makes a table of.
	query *query
	// verb is select, insert, create, update, delete or merge.
	verb      string
	target    *source
	temporary bool
	from      []*source
	// match is a merge's ON, or the WHERE of an update or a delete.
	match     clause
	actions   []action
	returning []item
}

// action is what a statement does to some rows. An insert has one, and another for its conflicts.
type action struct {
	verb    string // insert, update or delete
	when    clause
	columns []string
	values  []expression
}

func (p *parser) statement() *statement {
	start := p.peek(0).at
	s := &statement{with: p.with(), verb: fold(p.peek(0).text)}
	switch {
	case p.take("insert", "replace"):
		s.verb = "insert"
		p.insert(s)
	case p.take("update"):
		p.update(s)
	case p.take("delete"):
		p.delete(s)
	case p.take("merge"):
		p.merge(s)
	case p.take("create"):
		p.create(s)
	default:
		s.verb, s.query = "select", p.query(nil)
	}
	if p.take("returning") {
		s.returning = p.items()
	}
	// SQL Server needs no semicolon.
	if !p.atEnd() && (!p.syntax.GoBatches || !p.sees(statementWords...) && !p.sees("else")) {
		p.fail()
	}
	s.span = p.since(start)
	return s
}

func (p *parser) modifiers() {
	if p.syntax.GoBatches && p.take("top") {
		p.skipParentheses()
	}
	for p.take("or", "replace", "ignore", "abort", "fail", "rollback", "low_priority", "only") {
	}
}

func (p *parser) target() *source {
	start := p.peek(0).at
	return &source{table: p.table(), span: p.since(start)}
}

func (p *parser) insert(s *statement) {
	p.modifiers()
	p.take("into")
	if s.target = p.target(); p.take("as") {
		s.target.alias = p.name()
	}
	p.hints()
	s.actions = []action{{verb: "insert", columns: p.names()}}
	if p.takeAll("default", "values") {
		return
	}
	p.takeAll("overriding", "system", "value")
	p.stopBeforeConflict(func() { s.query = p.query(p.with()) })
	switch start := p.peek(0).at; {
	case p.takeAll("on", "duplicate", "key", "update"):
		s.actions = append(s.actions, p.assignments())
	case p.takeAll("on", "conflict"):
		if p.takeAll("on", "constraint") {
			p.name()
		} else if p.take("(") {
			s.match.terms = p.expressions()
			p.expect(")")
			s.match.span = p.since(start)
		}
		if !p.takeAll("do", "nothing") {
			p.expect("do")
			p.expect("update")
			p.expect("set")
			update := p.assignments()
			update.when = p.clause("where")
			s.actions = append(s.actions, update)
		}
	}
}

// stopBeforeConflict hides ON CONFLICT and ON DUPLICATE from a query, which would take either for a join's.
func (p *parser) stopBeforeConflict(parse func()) {
	all := p.all
	for i := p.next; !p.syntax.GoBatches && i+2 < len(all); i++ {
		if all[i].is("on") && (all[i+1].is("conflict") && all[i+2].is("(", "do", "on") || all[i+1].is("duplicate") && all[i+2].is("key")) {
			p.all = all[:i]
			break
		}
	}
	parse()
	p.all = all
}

func (p *parser) assignments() action {
	a := action{verb: "update"}
	for len(a.columns) == 0 || p.take(",") {
		column := p.name()
		for p.take(".") {
			column = p.name()
		}
		p.expect("=")
		a.columns, a.values = append(a.columns, column), append(a.values, p.expression())
	}
	return a
}

func (p *parser) aliasedTarget() *source {
	target := p.target()
	p.hints()
	target.alias = p.alias()
	return target
}

// update leaves out MySQL's form with joins before SET, which may change any of those tables.
func (p *parser) update(s *statement) {
	p.modifiers()
	s.target = p.aliasedTarget()
	p.expect("set")
	s.actions = []action{p.assignments()}
	if p.take("from") {
		s.from = p.sources()
	}
	s.match = p.clause("where")
}

func (p *parser) delete(s *statement) {
	p.modifiers()
	p.take("from")
	s.target, s.actions = p.aliasedTarget(), []action{{verb: "delete"}}
	if p.take("from", "using") {
		s.from = p.sources()
	}
	s.match = p.clause("where")
}

func (p *parser) merge(s *statement) {
	p.take("into")
	s.target = p.aliasedTarget()
	p.expect("using")
	s.from = p.source()
	s.match = p.clause("on")
	for p.take("when") {
		p.take("not")
		p.expect("matched")
		_ = p.takeAll("by", "target") || p.takeAll("by", "source")
		when, a := p.clause("and"), action{verb: "delete"}
		switch p.expect("then"); {
		case p.takeAll("do", "nothing"):
			a.verb = ""
		case p.takeAll("update", "set"):
			a = p.assignments()
		case p.take("insert"):
			a = action{verb: "insert", columns: p.names()}
			p.expect("values")
			p.expect("(")
			a.values = p.expressions()
			p.expect(")")
		default:
			p.expect("delete")
		}
		a.when = when
		s.actions = append(s.actions, a)
	}
}

// create takes a table or a view that is made of a query.
func (p *parser) create(s *statement) {
	_ = p.takeAll("or", "replace") || p.takeAll("or", "alter")
	s.temporary = p.take("temp", "temporary")
	p.take("unlogged", "materialized")
	p.expect("table", "view")
	p.takeAll("if", "not", "exists")
	s.target = p.target()
	s.actions = []action{{verb: "insert", columns: p.names()}}
	p.take("as")
	s.query = p.query(p.with())
	p.takeAll("with", "data")
}
