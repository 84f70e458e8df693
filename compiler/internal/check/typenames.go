package check

import (
	"maps"
	"slices"

	"pkgflow/compiler/types"
	"pkgflow/lang/syntax"
)

var namedTypes = map[string]types.Type{
	"bool": {Kind: types.Bool}, "int": {Kind: types.Int}, "float": {Kind: types.Float},
	"decimal": {Kind: types.Decimal}, "string": {Kind: types.String}, "bytes": {Kind: types.Bytes},
	"date": {Kind: types.Date}, "time": {Kind: types.Time}, "datetime": {Kind: types.DateTime},
	"datetimeoffset": {Kind: types.DateTimeOffset}, "uuid": {Kind: types.UUID}, "path": {Kind: types.Path},
	"secret": {Kind: types.String, Secret: true}, "list": {Kind: types.List},
}

// What people who come from SQL write.
var sqlTypes = map[string]string{
	"varchar": "string", "nvarchar": "string", "char": "string", "text": "string", "integer": "int", "bigint": "int",
	"smallint": "int", "boolean": "bool", "bit": "bool", "double": "float", "real": "float", "numeric": "decimal",
	"money": "decimal(19,4)", "timestamp": "datetime", "datetime2": "datetime", "uniqueidentifier": "uuid",
}

// typeOf resolves a written type. It is Invalid after a mistake.
func (c *checker) typeOf(scope *step, written *syntax.Type) types.Type {
	if written == nil {
		c.faults++
		return types.Type{}
	}
	t, builtIn := namedTypes[written.Name.Text]
	if !builtIn {
		t = c.recordType(scope, written.Name)
	}
	if t.Kind == types.Invalid {
		return t
	}
	t, remedy := c.withArguments(scope, t, written)
	if remedy != "" {
		c.errorf(badType, written.Span, remedy, "%s is not a valid type", written.Span.Text())
		return types.Type{}
	}
	t.Nullable = written.Nullable
	return t
}

func (c *checker) withArguments(scope *step, t types.Type, written *syntax.Type) (_ types.Type, remedy string) {
	args := written.Args
	switch {
	case t.Kind == types.List:
		if written.Elem == nil || len(args) > 0 {
			return t, "give the type of the items, as in list<int>"
		}
		return listOf(c.typeOf(scope, written.Elem)), ""
	case t.Kind == types.Decimal:
		if written.Elem != nil || len(args) != 2 || args[0].Value < 1 || args[0].Value > types.MaxDigits || args[1].Value > args[0].Value {
			return t, "write decimal(p,s): p digits in all, from 1 to 38, of which s follow the point"
		}
		return types.DecimalOf(args[0].Value, args[1].Value), ""
	case written.Name.Text == "string" && written.Elem == nil && len(args) > 0:
		if len(args) > 1 || args[0].Value < 1 {
			return t, "write string, or string(n) for at most n characters, from 1"
		}
		t.Length = args[0].Value
	case written.Elem != nil || len(args) > 0:
		return t, "write " + written.Name.Text + " alone"
	}
	return t, ""
}

// listOf keeps secrecy on the list, where every check looks for it.
func listOf(elem types.Type) types.Type {
	if elem.Kind == types.Invalid {
		return elem
	}
	secret := elem.Secret
	elem.Secret = false
	list := types.ListOf(elem)
	list.Secret = secret
	return list
}

func (c *checker) recordType(scope *step, name syntax.Ident) types.Type {
	if scope.lookup(name.Text) == nil && !c.incomplete {
		remedy := c.choose(name.Text, append(slices.Sorted(maps.Keys(namedTypes)), scope.visible(is(schemaSort))...))
		if ours, ok := sqlTypes[name.Text]; ok {
			remedy = "write " + ours
		}
		c.errorf(badType, name.Span, remedy, "no type or schema is called %q", name.Text)
		return types.Type{}
	}
	schema := c.find(scope, name, "schema", is(schemaSort))
	if schema == nil || !c.checkSchema(schema) {
		return types.Type{}
	}
	c.files.notes.noteRecord(schema, name.Span)
	return types.RecordOf(schema.columns)
}

// checkSchema reports whether the schema is sound.
func (c *checker) checkSchema(sym *symbol) bool {
	if sym.state == unvisited {
		sym.state = done
		before := c.faults
		c.refuseReserved(sym.name, slices.Collect(maps.Keys(namedTypes)))
		var lines []*syntax.Statement
		for _, line := range sym.stmt.Body {
			if line.Keyword == syntax.Column {
				lines = append(lines, line)
			} else {
				c.misplacedStatement(line, "a schema")
			}
		}
		for _, line := range c.distinctLines(lines) {
			sym.columns = append(sym.columns, types.Column{Name: line.Name.Text, Type: c.declaredType(sym.home, line)})
			c.lineProperties(c.startOf(sym.home), line, nil, true)
		}
		if len(sym.stmt.Body) == 0 && !sym.stmt.Broken {
			c.errorf(missingProperty, sym.name.Span, "add lines such as `column id: int`", "the schema %q has no columns", sym.name.Text)
		}
		sym.broken = c.faults > before || sym.stmt.Broken
	}
	if sym.broken {
		c.faults++
	}
	return !sym.broken
}

// declaredType checks the line `column name: type`.
func (c *checker) declaredType(scope *step, line *syntax.Statement) types.Type {
	if line.Type == nil || line.Value != nil {
		c.errorf(badColumn, line.Name.Span, "write `column "+line.Name.Span.Text()+": TYPE`; a derive transform computes columns",
			"a declared column has a type and no value")
		return types.Type{}
	}
	name := line.Type.Name.Text
	if sym := scope.lookup(name); name == "list" || name == "secret" || sym != nil && sym.sort == schemaSort && namedTypes[name].Kind == types.Invalid {
		c.errorf(badColumn, line.Type.Span, "give it a plain type, such as string", "a declared column cannot be a list, a record or a secret")
		return types.Type{}
	}
	return c.typeOf(scope, line.Type)
}
