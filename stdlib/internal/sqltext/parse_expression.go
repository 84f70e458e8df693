package sqltext

import (
	"strings"

	"pkgflow/compiler/spec"
)

// expression is what an SQL expression reads. How it is put together matters only for the roles.
type expression struct {
	span
	uses []use
}

// use is one of: a column, a :name, a subquery, and something hidden.
type use struct {
	span
	role   spec.Role
	column []string
	bound  string
	query  *query
	// exists is set if only a subquery's rows matter.
	exists bool
	hidden string
	// calls is set if what is hidden is a function that may read any table.
	calls bool
	// mayBeRow is set for a name where PostgreSQL's functions usually take a table's whole row.
	mayBeRow bool
}

// plainColumn returns the parts of the name, if the expression is a column and no more.
func (e expression) plainColumn() []string {
	if len(e.uses) == 1 && e.uses[0].span == e.span {
		return e.uses[0].column
	}
	return nil
}

func as(role spec.Role, uses []use) []use {
	for i := range uses {
		uses[i].role = uses[i].role.Then(role)
	}
	return uses
}

func (p *parser) expression() expression {
	defer p.nest()()
	start := p.peek(0).at
	uses := p.operand()
	for joined := false; ; joined = true {
		if p.operator() {
			uses = append(uses, p.operand()...)
		} else if more, ok := p.suffix(); ok {
			uses = append(uses, more...)
		} else if joined {
			return expression{p.since(start), as(spec.Transformation, uses)}
		} else {
			return expression{p.since(start), uses}
		}
	}
}

func (p *parser) expressions() (all []expression) {
	for len(all) == 0 || p.take(",") {
		all = append(all, p.expression())
	}
	return all
}

func usesOf(all []expression) (uses []use) {
	for _, e := range all {
		uses = append(uses, e.uses...)
	}
	return uses
}

func isSign(l lexeme) bool { return len(l.text) == 1 && strings.ContainsAny(l.text, "+-*/%=<>!|&^~") }

var infixWords = strings.Fields("and or xor in like ilike between escape regexp rlike glob div mod overlaps")

func (p *parser) operator() bool {
	if isSign(p.peek(0)) {
		for p.next++; isSign(p.peek(0)); {
			p.next++
		}
		return true
	}
	if p.sees("not") && p.peek(1).is(infixWords...) {
		p.next++
	}
	return p.take(infixWords...) || p.takeAll("is", "distinct", "from") || p.takeAll("is", "not", "distinct", "from") ||
		p.takeAll("at", "time", "zone") || p.takeAll("similar", "to") || p.takeAll("is", "not") || p.take("is")
}

func (p *parser) suffix() (uses []use, ok bool) {
	switch {
	case p.take("::"):
		p.typeName()
	case p.take("collate"):
		p.name()
	case p.take("["):
		if !p.sees("]") {
			uses = usesOf(p.expressions())
		}
		p.expect("]")
	default:
		return nil, p.take("isnull", "notnull")
	}
	return uses, true
}

func (p *parser) typeName() {
	for p.name(); p.take("."); {
		p.name()
	}
	p.take("precision", "varying", "integer")
	p.skipParentheses()
	_ = p.takeAll("with", "time", "zone") || p.takeAll("without", "time", "zone")
}

var (
	constants = strings.Fields(`null true false default current_date current_time current_timestamp localtime localtimestamp current_user
		session_user system_user current_schema utc_date utc_time utc_timestamp`)
	units = strings.Fields("microsecond second minute hour day week month quarter year")
)

func (p *parser) operand() []use {
	defer p.nest()()
	l := p.peek(0)
	one := func(u use) []use {
		u.span, u.role = p.since(l.at), spec.Identity
		return []use{u}
	}
	switch {
	case p.take("not", "-", "+", "~", "!"), p.syntax.Delimiters && p.take("binary"):
		return as(spec.Transformation, p.operand())
	case p.literal():
		return nil
	case len(l.text) > 1 && l.text[0] == ':' && l.text != "::":
		p.next++
		return one(use{bound: l.text[1:]})
	case p.takeAll("@", "@"): // a setting, or a count that the server keeps
		p.name()
		return nil
	case p.take("@"):
		return one(use{hidden: "@" + p.name() + " is a variable of the SQL"})
	case p.sees("(") && p.peek(1).is("select", "with"), p.sees("exists", "any", "all", "some", "array") && p.peek(1).is("(") && p.peek(2).is("select", "with"):
		p.take("exists", "any", "all", "some", "array")
		return one(use{query: p.nestedQuery(), exists: l.is("exists")})
	case p.take("("):
		uses := usesOf(p.expressions())
		p.expect(")")
		return uses
	case p.take("case"):
		return p.cases()
	case p.sees("interval") && p.syntax.Delimiters:
		p.next++
		uses := p.expression().uses
		p.name()
		return uses
	case p.sees("array") && p.peek(1).is("["):
		p.next++
		return nil // its items are read as a suffix
	case p.seesName() || p.sees("left", "right", "values", "insert") && p.peek(1).is("("):
		return p.named()
	}
	p.fail()
	return nil
}

func (p *parser) literal() bool {
	l := p.peek(0)
	isDigit := func(l lexeme) bool { return l.text != "" && l.text[0] >= '0' && l.text[0] <= '9' }
	switch {
	case p.isText(l):
		p.next++
	case isDigit(l) || l.is(".") && isDigit(p.peek(1)):
		// A number comes in pieces, such as 1 . 5 e3.
		for p.next++; p.touches() && (isDigit(p.peek(0)) || p.sees(".") || p.peek(0).isName && strings.ContainsRune("eExX", rune(p.peek(0).text[0])) && !p.sees("else", "end")); {
			p.next++
		}
	case l.is("u") && p.peek(1).is("&") && p.isText(p.peek(2)) && p.peek(2).at == l.at+len("u&"):
		p.next += 3
	case l.is("n", "x", "b") && p.isText(p.peek(1)) && p.peek(1).at == l.at+1,
		l.is("date", "time", "timestamp", "timestamptz", "interval") && p.isText(p.peek(1)) && !p.syntax.Brackets:
		if p.next += 2; l.is("interval") {
			p.take(units...)
		}
	case (p.syntax.DollarQuotes || p.syntax.GoBatches) && p.take("user"), p.syntax.DollarQuotes && p.take("current_role", "current_catalog"),
		p.take(constants...), p.peek(-1).is("is", "not") && p.take("unknown"):
		p.skipParentheses()
	default:
		return false
	}
	return true
}

func (p *parser) cases() (uses []use) {
	if !p.sees("when") {
		uses = as(spec.Conditional, p.expression().uses)
	}
	for p.take("when") {
		uses = append(uses, as(spec.Conditional, p.expression().uses)...)
		p.expect("then")
		uses = append(uses, p.expression().uses...)
	}
	if p.take("else") {
		uses = append(uses, p.expression().uses...)
	}
	p.expect("end")
	return as(spec.Transformation, uses)
}

// named reads a column or a call.
func (p *parser) named() []use {
	start, parts := p.peek(0).at, []string{p.name()}
	for p.take(".") {
		parts = append(parts, p.name())
	}
	if !p.take("(") {
		return []use{{span: p.since(start), role: spec.Identity, column: parts}}
	}
	function := strings.ToLower(parts[len(parts)-1])
	if function == "values" { // MySQL's name for the row that an insert was given
		column := use{role: spec.Identity, column: []string{"excluded", p.name()}}
		p.expect(")")
		column.span = p.since(start)
		return []use{column}
	}
	uses := p.call(function)
	if len(parts) > 1 && !strings.EqualFold(parts[0], "pg_catalog") {
		uses = append(uses, use{span: p.since(start), role: spec.Transformation, hidden: "the function " + strings.Join(parts, ".") + " is in the database", calls: true})
	}
	return uses
}

var aggregates = wordSet(`count count_big sum total avg min max string_agg group_concat array_agg json_agg jsonb_agg json_arrayagg json_group_array
	bool_and bool_or every bit_and bit_or stddev stddev_pop stddev_samp stdev stdevp variance var var_pop var_samp varp percentile_cont
	percentile_disc checksum_agg any_value approx_count_distinct`)

var takesRow = wordSet("row_to_json to_json to_jsonb json_agg jsonb_agg hstore")

// startsWithType has the functions of SQL Server whose first argument is a type or a unit.
var startsWithType = wordSet("convert try_convert dateadd datediff datediff_big datepart datename datetrunc date_bucket")

// call reads what follows the opening parenthesis.
func (p *parser) call(function string) (uses []use) {
	switch {
	case function == "extract", function == "timestampdiff", function == "timestampadd",
		p.syntax.GoBatches && startsWithType[function]:
		p.typeName() // or a unit; either way, no column
		p.expect(",", "from")
	case function == "trim" && p.take("both", "leading", "trailing"):
		p.take("from")
	}
	p.take("distinct", "all")
	count := 0
	for more := !p.take("*") && !p.sees(")"); more; more = p.take(",", "from", "for", "separator", "placing") {
		if p.syntax.DollarQuotes && p.peek(1).is("=") && p.peek(2).is(">") { // the name of a parameter
			p.next += 3
		}
		given := p.expression()
		argument := given.uses
		if len(given.plainColumn()) == 1 && p.syntax.DollarQuotes && takesRow[function] {
			argument[0].mayBeRow = true
		}
		if count++; count == 1 && (function == "iif" || function == "if") {
			as(spec.Conditional, argument)
		}
		if uses = append(uses, argument...); p.take("as", "using") || function == "convert" && !p.syntax.GoBatches && p.take(",") {
			p.typeName()
		}
		uses = append(uses, p.ordering()...)
	}
	p.expect(")")
	role := spec.Transformation
	if aggregates[function] && (count < 2 || function != "min" && function != "max") {
		role = spec.Aggregation
	}
	if p.takeAll("within", "group", "(") {
		ordered := p.ordering()
		for i := 0; i < len(ordered) && strings.HasPrefix(function, "percentile"); i++ {
			ordered[i].role = spec.Aggregation
		}
		uses = append(uses, ordered...)
		p.expect(")")
	}
	if p.takeAll("filter", "(", "where") {
		uses = append(uses, as(spec.Filter, p.expression().uses)...)
		p.expect(")")
	}
	if p.take("over") {
		uses = append(uses, p.window()...)
	}
	return as(role, uses)
}

func (p *parser) window() (uses []use) {
	p.expect("(")
	if p.takeAll("partition", "by") {
		uses = as(spec.Group, usesOf(p.expressions()))
	}
	uses = append(uses, p.ordering()...)
	if p.take("rows", "range", "groups") {
		for p.take("between", "unbounded", "preceding", "following", "current", "row", "and") || p.literal() {
		}
	}
	p.expect(")")
	return uses
}

func (p *parser) ordering() []use { return as(spec.Sort, usesOf(p.orderBy())) }

func (p *parser) orderBy() (terms []expression) {
	for more := p.takeAll("order", "by"); more; more = p.take(",") {
		terms = append(terms, p.expression())
		p.take("asc", "desc")
		_ = p.takeAll("nulls", "first") || p.takeAll("nulls", "last")
	}
	return terms
}
