package syntax

import (
	"fmt"

	"github.com/expr-lang/expr/ast"
)

// placed is an expression with the indexes of its first and last tokens.
type placed struct {
	Expr
	first, last int
}

var canonicalOperator = map[string]string{"&&": "and", "||": "or", "!": "not", "^": "**"}

func canonical(op string) string {
	if name, ok := canonicalOperator[op]; ok {
		return name
	}
	return op
}

func (r *exprReader) node(first, last int) Node { return Node{spanOf(r.words[first : last+1])} }

// operand converts n, and widens its tokens, but not its span, over its parentheses.
func (r *exprReader) operand(n ast.Node) placed { return r.widen(r.convert(n)) }

func (r *exprReader) widen(x placed) placed {
	for r.textAt(x.first-1) == "(" && r.partner[x.first-1] == x.last+1 {
		x.first--
		x.last++
	}
	return x
}

// bare reports whether an operand has no parentheses around it.
func (r *exprReader) bare(x placed) bool { return x.Span().Start == r.words[x.first].span.Start }

// convert turns expr's tree into ours. expr locates a node by one token only;
// the rest of its span follows from its operands and the paired brackets.
func (r *exprReader) convert(n ast.Node) placed {
	at := r.tokenAt(n.Location().From)
	// A chained comparison repeats its middle operand, so nodes can outnumber tokens.
	r.nodes++
	if r.tooLarge = r.tooLarge || r.nesting == maxExprDepth || r.nodes > 4*len(r.words); r.tooLarge {
		return placed{&Bad{r.node(0, len(r.words)-1)}, 0, len(r.words) - 1}
	}
	r.nesting++
	defer func() { r.nesting-- }()

	switch n := n.(type) {
	case *ast.UnaryNode:
		return r.unary(n, at)
	case *ast.BinaryNode:
		return r.binary(n, at)
	case *ast.ConditionalNode:
		return r.conditional(n)
	case *ast.ChainNode:
		return r.convert(n.Node)
	case *ast.MemberNode:
		return r.member(n, at)
	case *ast.SliceNode:
		x, last := r.operand(n.Node), r.partner[at]
		return placed{&Slice{r.node(x.first, last), x.Expr, r.bound(n.From), r.bound(n.To)}, x.first, last}
	case *ast.CallNode:
		if method, ok := n.Callee.(*ast.MemberNode); ok {
			return r.method(method, at)
		}
		return r.call(n.Arguments, at)
	case *ast.BuiltinNode:
		return r.call(n.Arguments, at)
	case *ast.PredicateNode:
		body := r.convert(n.Node)
		return placed{&Predicate{Node{body.Span()}, body.Expr}, body.first, body.last}
	case *ast.PointerNode:
		return placed{&Element{r.node(at, at), r.words[at].text[1:]}, at, at}
	case *ast.ArrayNode:
		list := &List{Node: r.node(at, r.partner[at])}
		for _, item := range n.Nodes {
			list.Items = append(list.Items, r.convert(item).Expr)
		}
		return placed{list, at, r.partner[at]}
	case *ast.MapNode:
		return r.mapLiteral(n, at)
	}
	return placed{r.literal(&r.words[at]), at, at}
}

func (r *exprReader) bound(n ast.Node) Expr {
	if n == nil {
		return nil
	}
	return r.convert(n).Expr
}

func (r *exprReader) unary(n *ast.UnaryNode, at int) placed {
	if n.Node.Location() == n.Location() { // a not in b
		x := r.convert(n.Node)
		return placed{&Unary{Node{x.Span()}, "not", x.Expr}, x.first, x.last}
	}
	x := r.operand(n.Node)
	node := r.node(at, x.last)
	if number, ok := x.Expr.(*Number); ok && n.Operator == "-" && x.last == at+1 {
		return placed{&Number{node, number.Kind, "-" + number.Text}, at, x.last}
	}
	return placed{&Unary{node, canonical(n.Operator), x.Expr}, at, x.last}
}

func (r *exprReader) binary(n *ast.BinaryNode, at int) placed {
	x, y, op := r.operand(n.Left), r.operand(n.Right), canonical(n.Operator)
	node := r.node(x.first, y.last)
	if op != "and" && op != "or" {
		_, unary := x.Expr.(*Unary)
		if unary && canonical(r.textAt(x.first)) == "not" {
			r.report(ambiguousOperators, node.At, fmt.Sprintf("not applies only to what stands before %s", op),
				fmt.Sprintf("write not (a %s b), or (not a) %[1]s b if that is meant", op))
			return placed{&Bad{node}, x.first, y.last}
		}
		if right, ok := y.Expr.(*Binary); ok && right.Op == "??" && r.bare(y) {
			r.report(ambiguousOperators, node.At, fmt.Sprintf("?? applies only to what stands after %s", op),
				fmt.Sprintf("write (a %s b) ?? c, or a %[1]s (b ?? c) if that is meant", op))
			return placed{&Bad{node}, x.first, y.last}
		}
	}
	return placed{&Binary{node, op, r.words[at].span, x.Expr, y.Expr}, x.first, y.last}
}

func (r *exprReader) conditional(n *ast.ConditionalNode) placed {
	cond, then, otherwise := r.operand(n.Cond), r.convert(n.Exp1), r.operand(n.Exp2)
	first, last := cond.first, otherwise.last
	if !n.Ternary && !r.tooLarge {
		first--
		if r.textAt(otherwise.first-1) == "{" {
			last++
		}
	}
	return placed{&Conditional{r.node(first, last), cond.Expr, then.Expr, otherwise.Expr}, first, last}
}

func (r *exprReader) member(n *ast.MemberNode, at int) placed {
	x := r.operand(n.Node)
	if r.textAt(at) == "[" {
		last := r.partner[at]
		return placed{&Index{r.node(x.first, last), x.Expr, r.convert(n.Property).Expr}, x.first, last}
	}
	return placed{&Member{r.node(x.first, at), x.Expr, r.words[at].ident()}, x.first, at}
}

func (r *exprReader) method(n *ast.MemberNode, at int) placed {
	x, name, last := r.operand(n.Node), &r.words[at], r.partner[at+1]
	r.report(unsupportedSyntax, name.span, "values have no methods", fmt.Sprintf("write %s(value), or value | %[1]s()", name.text))
	return placed{&Bad{r.node(x.first, last)}, x.first, last}
}

func (r *exprReader) call(args []ast.Node, at int) placed {
	call := &Call{Func: r.words[at].ident()}
	first, last := at, r.partner[at+1]
	for _, arg := range args {
		x := r.convert(arg)
		if x.first < at { // piped in
			first = r.widen(x).first
		}
		call.Args = append(call.Args, x.Expr)
	}
	call.Node = r.node(first, last)
	return placed{call, first, last}
}

func (r *exprReader) mapLiteral(n *ast.MapNode, at int) placed {
	literal := &Map{Node: r.node(at, r.partner[at])}
	for _, entry := range n.Pairs {
		pair, ok := entry.(*ast.PairNode)
		if !ok {
			continue
		}
		key := r.convert(pair.Key)
		if _, isText := pair.Key.(*ast.StringNode); isText && r.words[key.first].kind != stringToken {
			key.Expr = &String{Node: Node{key.Span()}, Value: r.words[key.first].text}
		}
		literal.Entries = append(literal.Entries, Entry{key.Expr, r.convert(pair.Value).Expr})
	}
	return placed{literal, at, r.partner[at]}
}
