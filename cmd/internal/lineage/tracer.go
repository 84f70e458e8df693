package lineage

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"pkgflow/compiler"
	"pkgflow/compiler/ir"
	"pkgflow/compiler/spec"
	"pkgflow/compiler/types"
	"pkgflow/lang/diag"
)

// tracer is the spec.Tracer of one task or component.
type tracer struct {
	*run
	step     *ir.Step
	instance *ir.Instance
	kind     *spec.Kind
	// component is nil for a task.
	component *ir.Component
	inputs    []*port
	// rows is what chose the rows of the `from` line, and chosen what the kind adds for each output.
	rows   spec.Origins
	chosen map[string]spec.Origins
	given  map[[2]string]spec.Origins
	lines  map[string]spec.Origins
	// touched is all that the component looks at, and so all that may make a row bad.
	touched spec.Origins
	set     map[ir.Ref]bool
	sql     map[string]sqlText
}

// sqlText places the offsets of a property's SQL: they count from start in the source.
type sqlText struct {
	*diag.Source
	start int
	// text is the SQL, and masked has a star for each byte of its passwords.
	text, masked string
}

func (t *tracer) Given(property string) bool { return t.property(property).Name != "" }

func (t *tracer) Constant(property string) (types.Value, bool) {
	given := t.property(property).Value
	if given == nil {
		return types.Value{}, false
	}
	value, err := t.constant(given)
	return value, err == nil
}

func (t *tracer) Inputs() (ports []spec.Port) {
	for i, input := range t.inputs {
		ports = append(ports, spec.Port{Name: t.component.Inputs[i].Component, Columns: input.columns})
	}
	return ports
}

func (t *tracer) Outputs() (ports []spec.Port) {
	if t.component != nil {
		for _, output := range t.component.Outputs {
			if output.Name != ir.Errors {
				ports = append(ports, spec.Port(output))
			}
		}
	}
	return ports
}

func (t *tracer) Column(input int, name string) spec.Origins {
	if input < 0 || input >= len(t.inputs) {
		return nil
	}
	return t.inputs[input].origins[name]
}

func (t *tracer) Rows(input int) spec.Origins {
	if input < 0 || input >= len(t.inputs) {
		return nil
	}
	return t.inputs[input].rows
}

func (t *tracer) Line(name string) spec.Origins {
	from, computed := t.lines[name]
	if !computed {
		from = t.Column(0, name)
	}
	t.touched = append(t.touched, from...)
	return from
}

// property finds a property or a line by the name that a spec.Checker gives it.
func (t *tracer) property(name string) ir.Property {
	if given := ir.Find(t.instance.Properties, name); given != nil {
		return *given
	}
	keyword, rest, _ := strings.Cut(name, " ")
	for _, line := range map[string][]ir.Line{"column": t.instance.Columns, "case": t.instance.Cases, "set": t.instance.Sets}[keyword] {
		if line.Name == rest {
			return ir.Property{Name: name, Pos: line.Pos, Value: line.Value}
		}
		if inner, ok := strings.CutPrefix(rest, line.Name+" "); ok && ir.Find(line.Properties, inner) != nil {
			return *ir.Find(line.Properties, inner)
		}
	}
	return ir.Property{Pos: t.instance.Pos}
}

func (t *tracer) Reads(property string) spec.Origins { return t.Field(property, "") }

func (t *tracer) Field(property, field string) spec.Origins {
	given := t.property(property)
	origins := t.expression(given.Value, field)
	for _, key := range given.Keys {
		if p := spec.Find(t.kind.Properties, property); p != nil && p.Written {
			origins = append(origins, t.Line(key.Name)...)
		} else {
			origins = append(origins, t.Column(0, key.Name)...)
		}
	}
	t.touched = append(t.touched, origins...)
	return origins
}

func (t *tracer) expression(e *ir.Expr, field string) spec.Origins {
	if e == nil {
		return nil
	}
	return t.resolve(t.summarize(e, field))
}

func (t *tracer) resolve(s summary) (origins spec.Origins) {
	for _, u := range s {
		switch {
		case u.op == ir.Column && u.input == ir.Above:
			origins = append(origins, t.lines[u.name].As(u.role)...)
		case u.op == ir.Column:
			origins = append(origins, t.Column(u.input, u.name).As(u.role)...)
		case u.op != ir.Local:
			origins = append(origins, t.valueOf(u.leaf).As(u.role)...)
		}
	}
	return origins
}

func (t *tracer) Named(name string) spec.Origins {
	if column := strings.TrimPrefix(name, "row."); len(t.inputs) > 0 && types.Index(t.inputs[0].columns, column) >= 0 {
		t.touched = append(t.touched, t.Column(0, column)...)
		return t.Column(0, column)
	}
	return t.named(t.step, name)
}

func (t *tracer) placeAt(pos ir.Pos) Place {
	place := Place{Package: t.IR.Name, Step: t.step.Path, File: t.absolute(pos.File), Line: pos.Line, Column: pos.Column}
	if t.component != nil {
		place.Component = t.component.Name
	}
	return place
}

// nodeAt returns a node with the name, the place and the text of a site.
func (t *tracer) nodeAt(kind Kind, at spec.Site) Node {
	given := t.property(at.Property)
	n := Node{Kind: kind, Name: strings.TrimPrefix(at.Property, "column "), Place: t.placeAt(given.Pos)}
	if at.Text != "" {
		// What tells that a piece of SQL is a password may stand outside it.
		if sql := t.sql[at.Property]; at.Offset <= len(sql.text) && strings.HasPrefix(sql.text[at.Offset:], at.Text) {
			at.Text = sql.masked[at.Offset:][:len(at.Text)]
		}
		n.Text = masked(at.Text)
	} else if p := spec.Find(t.kind.Properties, at.Property); kind != Unknown && kind != Write && (p == nil || !p.Secret) {
		n.Text = t.written(given.Pos, given.Value)
	}
	if sql, ok := t.sql[at.Property]; ok {
		if n.Name = ""; sql.Source != nil {
			pos := sql.Pos(sql.start + at.Offset)
			n.Place.File, n.Place.Line, n.Place.Column = sql.Name, pos.Line, pos.Column
		}
	}
	return n
}

func (t *tracer) Compute(at spec.Site, from ...spec.Origins) spec.Origins {
	return t.add(t.nodeAt(Value, at), from...).origins()
}

func (t *tracer) Condition(at spec.Site, from ...spec.Origins) spec.Origins {
	all := slices.Concat(from...)
	if len(all) == 0 {
		return nil
	}
	role := spec.Filter
	if i := slices.IndexFunc(all, func(o spec.Origin) bool { return !o.Role.Direct() }); i >= 0 {
		role = all[i].Role
	}
	return t.add(t.nodeAt(Condition, at), all.As(role)).origins().As(role)
}

func (t *tracer) Give(output, column string, from ...spec.Origins) {
	t.given[[2]string{output, column}] = spec.Origins(nil).And(from...)
}

func (t *tracer) Choose(by spec.Origins, outputs ...string) {
	if len(outputs) == 0 {
		for _, output := range t.Outputs() {
			outputs = append(outputs, output.Name)
		}
	}
	for _, output := range outputs {
		t.chosen[output] = append(t.chosen[output], by...)
	}
}

func (t *tracer) Assign(variable ir.Ref, field string, from ...spec.Origins) {
	if t.variables[variable] == nil {
		return
	}
	t.set[variable] = true
	assigned := t.add(Node{Kind: Value, Name: cmp.Or(field, variable.Name), Place: t.placeAt(t.instance.Pos)}, append(from, t.rows)...)
	for _, target := range t.valueOf(leaf{op: ir.Read, ref: variable, field: field}) {
		t.link(t.nodes[target.Node], assigned.origins())
	}
}

func (t *tracer) SQL(connection spec.Connection, property string) (string, spec.SQLSyntax, bool) {
	text, syntax, exact := t.readSQL(connection, property)
	sql := t.sql[property]
	sql.text, sql.masked = text, starred(text, compiler.PasswordsInSQL(text))
	t.sql[property] = sql
	return text, syntax, exact
}

func (t *tracer) readSQL(connection spec.Connection, property string) (string, spec.SQLSyntax, bool) {
	var syntax spec.SQLSyntax
	if kind := t.catalog.Kind(ir.ClassConnection, t.database(connection.Ref).Kind); kind != nil && kind.SQL != nil {
		syntax = *kind.SQL
	}
	given := t.property(property)
	if t.sql[property] = (sqlText{}); given.Value == nil {
		return "", syntax, true
	}
	sql := t.text(given.Value)
	exact := sql.exact() && !sql.parameter && !sql.secret
	if given.Value.Type.Kind == types.Path {
		file, err := filepath.Rel(filepath.Dir(t.Path), sql.known)
		if err != nil || !sql.exact() || sql.secret {
			return "", syntax, false
		}
		data, err := t.read(filepath.ToSlash(file))
		t.sql[property] = sqlText{Source: diag.NewSource(filepath.Clean(sql.known), string(data))}
		if err != nil {
			t.sql[property] = sqlText{}
		}
		return string(data), syntax, exact && err == nil
	}
	// Escapes and joined strings move the offsets, so the property's place must then do.
	if span := t.statementAt(given.Pos).value; len(span.Text()) == len(sql.masked)+len(`""`) {
		t.sql[property] = sqlText{Source: span.Source, start: span.Start.Offset + len(`"`)}
	}
	return sql.masked, syntax, exact
}
