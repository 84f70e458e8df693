package lint

import (
	"slices"
	"strings"
	"unicode"

	"pkgflow/compiler/ir"
	"pkgflow/compiler/types"
	"pkgflow/lang/syntax"
)

func (l *linter) checkConversions() {
	for _, s := range l.steps {
		ownExpressions(s, func(e *ir.Expr) { l.checkConverted(e, false, nil) })
		declared := map[string]types.Type{}
		for _, u := range l.usesOf[s] {
			if !u.inSubflow() { // there, each use has its own types
				u.expressions(func(e *ir.Expr) { l.checkConverted(e, u.checksRows(), declared) })
				l.checkRetyped(u)
			}
			for _, line := range u.Columns {
				if line.Value == nil {
					declared[line.Name] = line.Type
				}
			}
		}
	}
}

// checkConverted is told whether a value that does not fit is provided for, and the types that
// the dataflow's sources declare.
func (l *linter) checkConverted(e *ir.Expr, handled bool, declared map[string]types.Type) {
	if e == nil {
		return
	}
	if e.Op == ir.Convert && !handled {
		if remedy := narrows(e.Args[0], e.Type, declared); remedy != "" {
			l.warnf(narrowing, l.valueAt(e.Pos), remedy+"; or set such rows aside by reading .errors",
				"not every %s fits %s, and one that does not will fail the run", e.Args[0].Type.NotNull(), e.Type.NotNull())
		}
	}
	if convertsNothing(e) {
		if call, ok := written[*syntax.Call](l, e.Pos); ok && call.Func.Text == e.Name {
			l.warnf(needlessConversion, call.At, "remove the call of "+e.Name, "this value is already of the type %s", e.Type.NotNull())
		}
	}
	for i, arg := range e.Args {
		l.checkConverted(arg, handled || e.Op == ir.Try || e.Op == ir.If && i > 0, declared)
	}
}

// narrows returns a remedy if the type that a value is known to have exceeds its target. The
// bounds that arithmetic and functions give are too wide to go by.
func narrows(from *ir.Expr, to types.Type, declared map[string]types.Type) string {
	t := from.Type
	named := from.Op == ir.Column || from.Op == ir.Read || from.Op == ir.Field
	stated := from.Op == ir.Read || from.Op == ir.Column && declared[from.Name].NotNull().Equal(t.NotNull())
	exact := to.Kind == types.Int || to.Kind == types.Decimal
	switch {
	case t.Kind == types.String && to.Kind == types.String && stated && to.Length > 0 && t.Length > to.Length:
		return "widen the target, or cut the text on purpose with left()"
	case t.Kind == types.Decimal && exact && t.Scale > to.Scale && (named || from.Op == ir.Multiply || from.Op == ir.Divide),
		t.Kind == types.Float && to.Kind == types.Int && stated:
		return "round it first, or widen the target"
	case t.Kind == types.Decimal && to.Kind == types.Decimal && stated && t.Precision-t.Scale > to.Precision-to.Scale:
		return "widen the target"
	}
	return ""
}

// convertsNothing knows that a conversion is named for its type, and that the compiler has
// converted the argument if there was anything to do.
func convertsNothing(e *ir.Expr) bool {
	if e.Op != ir.Call || e.Name != e.Type.Kind.String() || len(e.Args) != 1 && e.Type.Kind != types.Decimal {
		return false
	}
	arg := e.Args[0]
	return arg.Op != ir.Convert && arg.Op != ir.Literal && arg.Type.Equal(e.Type)
}

// checkRetyped finds `column a: T = a` where a is a T, in a transform that passes it on anyway.
func (l *linter) checkRetyped(u *use) {
	if len(u.Columns) == 0 || !u.addsColumns() {
		return
	}
	for _, line := range u.Columns {
		if v := line.Value; v.Op == ir.Column && v.Name == line.Name && v.Type.Equal(line.Type) && l.statementAt(line.Pos).Type != nil {
			l.warnf(needlessConversion, l.nameAt(line.Pos), "remove the line", "the column %q is already of the type %s", line.Name, line.Type)
		}
	}
}

func (u *use) addsColumns() bool {
	for i := range u.kind.Properties {
		if u.kind.Properties[i].Chained {
			return true
		}
	}
	return false
}

var (
	moneyWords = strings.Fields("amount amt balance cost costs eur fee fees gbp money payment price profit refund revenue salary subtotal usd wage wages")
	// A money word may have these after it.
	moneyEndings = strings.Fields("due gross net paid sum total")
	// These before it make it something else.
	otherWords = strings.Fields("log normalized rain rainfall rate ratio relative scaled white")
)

// checkMoney reports the place where money becomes a float, and not what is computed from that.
func (l *linter) checkMoney() {
	check := func(name string, t types.Type, value *ir.Expr, at ir.Pos) {
		if t.Kind == types.Float && namesMoney(name) && !contains(value, isFloatMoney) {
			l.warnf(floatMoney, l.nameAt(at), "make it a decimal, such as decimal(19,4)", "%q seems to be money, and a float cannot hold cents exactly", name)
		}
	}
	for _, v := range l.variables {
		if v.Role != ir.Item {
			check(v.Name, v.Type, v.Value, v.Pos)
		}
	}
	for _, u := range l.uses {
		for _, line := range u.Columns {
			check(line.Name, line.Type, line.Value, line.Pos)
		}
	}
}

func isFloatMoney(e *ir.Expr) bool {
	return e.Type.Kind == types.Float && (e.Op == ir.Column && namesMoney(e.Name) || e.Op == ir.Read && namesMoney(e.Ref.Name))
}

func namesMoney(name string) bool {
	all := words(name)
	for len(all) > 1 && slices.Contains(moneyEndings, all[len(all)-1]) {
		all = all[:len(all)-1]
	}
	return len(all) > 0 && slices.Contains(moneyWords, all[len(all)-1]) &&
		!slices.ContainsFunc(all, func(word string) bool { return slices.Contains(otherWords, word) })
}

// words cuts unit_price, UnitPrice and "Unit Price" alike.
func words(name string) []string {
	var spaced strings.Builder
	last := ' '
	for _, r := range name {
		if unicode.IsUpper(r) && unicode.IsLower(last) {
			spaced.WriteByte(' ')
		}
		spaced.WriteRune(unicode.ToLower(r))
		last = r
	}
	return strings.FieldsFunc(spaced.String(), func(r rune) bool { return !unicode.IsLetter(r) })
}
