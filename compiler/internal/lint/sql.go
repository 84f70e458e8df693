package lint

import (
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"pkgflow/compiler/internal/check"
	"pkgflow/compiler/ir"
	"pkgflow/compiler/spec"
	"pkgflow/compiler/types"
	"pkgflow/lang/diag"
)

// query is a property that gives SQL.
type query struct {
	*ir.Property
	// known says that the text is, and so its outline.
	known bool
	spec.SQLOutline
	file *diag.Source // if the text is that of a file
}

func (l *linter) readQueries(u *use) {
	for _, given := range u.Properties {
		if given.Value != nil && given.Value.Op == ir.Connect {
			if connection := l.connections[given.Value.Ref]; connection != nil && connection.kind.SQL != nil {
				u.database = connection
			}
		}
	}
	if u.database == nil {
		return
	}
	u.each(func(p *spec.Property, given *ir.Property) {
		if !p.SQL {
			return
		}
		value, err := literal(given.Value)
		q, text := query{Property: given, known: err == nil}, value.Str
		if q.known && !value.Null && given.Value.Type.Kind == types.Path {
			q.file = l.readSQL(given.Value.Pos, text)
			text = q.file.Text
		}
		if q.known && u.database.Outline != nil {
			q.SQLOutline = u.database.Outline(text)
		}
		u.queries = append(u.queries, q)
	})
}

// readSQL gives no text for a file that cannot be read, which the compiler has reported.
func (l *linter) readSQL(at ir.Pos, path string) *diag.Source {
	path = check.Beside(l.statementAt(at).Span.File(), path)
	data, _ := l.Read(path)
	data, _, _ = transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	return diag.NewSource(path, string(data))
}

// reportIn marks a part of a query. For a file it marks the property, where a comment can
// silence it, and adds a note.
func (l *linter) reportIn(q query, start, end int, d diag.Diagnostic) (part diag.Span) {
	if q.file == nil {
		part = l.within(unconverted(q.Value), start, end)
		d.Span = part
	} else {
		part = q.file.Span(start, end)
		d.Span, d.Notes = l.valueAt(q.Pos), []diag.Note{{Message: "it is here", Span: part}}
	}
	l.report(d)
	return part
}

func (l *linter) checkSQL() {
	for _, u := range l.uses {
		for _, q := range u.queries {
			if wantsAll := u.WholeRows || u.component != nil && u.component.Dynamic; !wantsAll {
				for _, at := range q.Stars {
					l.reportIn(q, at, at+1, diag.Warningf(selectStar, diag.Span{}, "this * selects whatever columns the table has").WithRemedy("list the columns that are needed"))
				}
			}
			if !q.known && q.Value.Type.Kind == types.String {
				l.origins(q.Value, map[ir.Ref]bool{}, l.checkBuilt)
			}
			if q.SetMode != "" && (u.PerRow || l.loopsOverRows(u)) {
				l.warnf(rowByRow, l.nameAt(u.Pos), `send the rows to a table destination with mode = "`+q.SetMode+`"`,
					"%q sends one %s to the database for each row", u.Name, q.SetMode)
			}
		}
	}
}

// loopsOverRows reports whether a task is all that a loop over a recordset does.
func (l *linter) loopsOverRows(u *use) bool {
	loop := l.parents[u.step]
	return u.component == nil && len(u.step.Options) == 0 && loop.Form == ir.Foreach && len(loop.Steps) == 1 &&
		loop.Loop.Op == ir.Read && loop.Loop.Type.Elem.Kind == types.Record
}

func (l *linter) checkBuilt(sql *ir.Expr) {
	pieces := joined(sql, nil)
	if sql.Op == ir.Call && len(sql.Args) > 2 && unconverted(sql.Args[0]).Op == ir.Literal {
		pieces = sql.Args // a template that is filled in
	}
	for i, piece := range pieces {
		isValue := false
		if i > 0 {
			before := strings.TrimRight(pieces[i-1].Value.Str, " ")
			isValue = before != "" && strings.ContainsRune("=<>'", rune(before[len(before)-1]))
		}
		if len(pieces) > 1 && !l.isSafe(piece, isValue, map[ir.Ref]bool{}) {
			l.warnf(builtSQL, l.valueAt(sql.Pos), "write a value as :name, and pass a name through quoteName or quoteTable",
				"a value is joined into this SQL, where it could be read as SQL")
			return
		}
	}
}

// isSafe is true of text that the package spells out or quotes, and of a number or a date that
// stands where no value could be bound, as in a table's name.
func (l *linter) isSafe(e *ir.Expr, isValue bool, seen map[ir.Ref]bool) bool {
	all := func(parts []*ir.Expr) bool {
		return !slices.ContainsFunc(parts, func(part *ir.Expr) bool { return part != nil && !l.isSafe(part, isValue, seen) })
	}
	kind := e.Type.Kind
	if kind == types.List {
		kind = e.Type.Elem.Kind
	}
	f := l.function(e)
	switch {
	case e.Op == ir.Literal, e.Op == ir.Local, f != nil && f.Quotes:
		return true
	case kind != types.String && kind != types.Path && kind != types.Record:
		return !isValue
	case e.Op == ir.If, e.Op == ir.Bind && l.quotes(e.Args[1]), e.Op == ir.Each && e.Name == "map" && l.quotes(e.Args[1]):
		return all(e.Args[1:])
	case e.Op == ir.Read:
		v := l.variables[e.Ref]
		if seen[e.Ref] {
			return true
		}
		if seen[e.Ref] = true; v == nil || v.Role == ir.Param || l.filled[e.Ref] {
			return false
		}
		if v.Role == ir.Item {
			return all([]*ir.Expr{l.steps[slices.IndexFunc(l.steps, func(s *ir.Step) bool { return s.Path == e.Ref.Scope })].Loop})
		}
		return all(l.sets[e.Ref]) && all([]*ir.Expr{v.Value})
	}
	return len(e.Args) > 0 && (f == nil || f.Varies == spec.Pure) && all(e.Args)
}

// quotes reports whether the body of a func or a map quotes the text that it is given.
func (l *linter) quotes(body *ir.Expr) bool {
	if f := l.function(body); f != nil && f.Quotes {
		return true
	}
	return body.Op != ir.Local && !slices.ContainsFunc(body.Args, func(arg *ir.Expr) bool { return !l.quotes(arg) })
}

// checkPushdown looks for a transform that is the only reader of a query.
func (l *linter) checkPushdown() {
	for _, u := range l.uses {
		if u.Clause == "" || u.inSubflow() || u.component.Inputs[0].Output != "" {
			continue
		}
		flow := l.usesOf[u.step]
		source := flow[slices.IndexFunc(flow, func(other *use) bool { return other.Name == u.component.Inputs[0].Component })]
		if !source.TakesClauses || source.database == nil || source.readers[""] > 1 || source.checksRows() ||
			slices.ContainsFunc(source.queries, func(q query) bool { return !q.Select }) ||
			source.database.NoDecimals && u.readsDecimals(source.component.Outputs[0].Columns) {
			continue
		}
		l.warnf(databaseCould, l.nameAt(u.Pos), "read the rows with a query that has `"+u.Clause+"`, and remove this transform",
			"%q takes its rows straight from the database %q, which could do its work", u.Name, source.database.Name)
	}
}

func (u *use) readsDecimals(input []types.Column) (found bool) {
	for _, given := range u.Properties {
		for _, key := range given.Keys {
			i := types.Index(input, key.Name)
			found = found || i >= 0 && input[i].Type.Kind == types.Decimal
		}
	}
	u.expressions(func(e *ir.Expr) {
		found = found || contains(e, func(part *ir.Expr) bool { return part.Type.Kind == types.Decimal })
	})
	return found
}
