package convert

import (
	"cmp"
	"slices"
	"strings"

	"pkgflow/compiler/dtsx/internal/expression"
	"pkgflow/compiler/dtsx/internal/model"
)

// derivation is a column that a component computes: a new one, or one in the place of an input's.
type derivation struct {
	node  *model.Node
	value expression.Value
}

// derive writes the columns of a component that only computes some.
func (c *component) derive(all []derivation) {
	rows, lines := c.input.through(""), []*block{}
	for i, d := range all {
		id, t := d.node.Get("lineageId"), model.ColumnType(d.node)
		var name string
		if d.node.Tag == "inputColumn" {
			old := c.column(id)
			t = model.Type{Name: old.was, Length: old.typ.Length, Precision: old.typ.Precision, Scale: old.typ.Scale}
			if cached := d.node.Get("cachedDataType"); cached != "" {
				t.Name, t.Length = model.TypeNamed(cached).Name, d.node.Int("cachedLength", 0)
			}
			// A line of ours sees those above it, and SSIS's see only the input.
			if name = old.name; rows.isShared(id) || slices.ContainsFunc(all[i+1:], func(later derivation) bool { return strings.Contains(later.value.Text, name) }) {
				name = rows.fresh(name)
			}
		} else if same, ok := c.unchanged(d.value, t); ok {
			rows.columns[id] = same
			continue
		} else {
			name = rows.fresh(columnName(d.node.Name()))
		}
		computed := c.store(name, d.value, t, d.node)
		computed.original = cmp.Or(computed.original, c.input.columns[id].original)
		rows.columns[id], lines = computed.column, append(lines, computed.line)
	}
	if rows.from = c.input.from; len(lines) > 0 {
		p := c.add("transform", "derive", "", c.input)
		p.body, rows.from = lines, p.name
		c.redirect(p, c.input)
	}
	c.give(c.mainOutput(), rows)
}

// isShared reports whether another lineage id stands for the same column of ours.
func (rows *stream) isShared(id string) bool {
	for other, found := range rows.columns {
		if other != id && found.name == rows.columns[id].name {
			return true
		}
	}
	return false
}

// unchanged finds the column that a value merely copies. Such a copy, as from DT_STR to DT_WSTR, needs no line.
func (c *component) unchanged(v expression.Value, t model.Type) (column, bool) {
	for _, name := range c.input.names {
		found, to := column{name: name, typ: v.Type, was: t.Name}, t.Ours()
		for _, source := range c.input.columns {
			found.stored = found.stored || source.name == name && source.stored && source.was == t.Name
		}
		fits := to.Length == 0 || v.Type.Length > 0 && v.Type.Length <= to.Length
		fits = fits && v.Type.Precision <= to.Precision
		if c.read(found).Text == v.Text && v.Type.Kind == to.Kind && v.Type.Scale == to.Scale && fits {
			return found, true
		}
	}
	return column{}, false
}

// derivations lists the input columns that are written to, and the new ones.
func (c *component) derivations(value func(node *model.Node) expression.Value) (all []derivation) {
	replaced := slices.DeleteFunc(c.inputs[0].All("inputColumn"), func(n *model.Node) bool { return n.Get("usageType") != "readWrite" })
	for _, node := range slices.Concat(c.mainOutput().All("outputColumn"), replaced) {
		all = append(all, derivation{node, value(node)})
	}
	return all
}

// expressionOf translates that of a column or an output. The form with lineage ids is never ambiguous.
func (c *component) expressionOf(node *model.Node) expression.Value {
	v, err := expression.Translate(cmp.Or(node.Get("Expression"), node.Get("FriendlyExpression")), c)
	if err != nil {
		c.failf("the expression %s cannot be translated: %v", excerpt(cmp.Or(node.Get("FriendlyExpression"), node.Get("Expression"))), err)
	}
	return v
}

func (c *component) derivedColumn() { c.derive(c.derivations(c.expressionOf)) }

func (c *component) copying(property string) []derivation {
	return c.derivations(func(node *model.Node) expression.Value { return c.read(c.column(node.Ref(property))) })
}

func (c *component) dataConversion() { c.derive(c.copying("SourceInputColumnLineageID")) }
func (c *component) copyColumn()     { c.derive(c.copying("copyColumnId")) }

// characterMappings has the function for each bit of MapFlags, which are those of Windows's LCMapString.
var characterMappings = []struct {
	bit      int
	function string
}{{0x100, "lower"}, {0x200, "upper"}, {0x100000, "hiragana"}, {0x200000, "katakana"}, {0x400000, "halfWidth"}, {0x800000, "fullWidth"}}

func (c *component) characterMap() {
	c.derive(c.derivations(func(node *model.Node) expression.Value {
		v, flags := c.read(c.column(cmp.Or(node.Ref("InputColumnLineageID"), node.Get("lineageId")))), node.Int("MapFlags", 0)
		for _, m := range characterMappings {
			if flags&m.bit != 0 {
				v, flags = expression.Call(m.function, v.Type, v), flags&^m.bit
			}
		}
		if flags != 0 {
			c.failf("one of its mappings has no counterpart")
		}
		return v
	}))
}

var auditItems = []string{"ExecutionInstanceGUID", "PackageID", "PackageName", "VersionGUID", "StartTime", "MachineName", "UserName", "TaskName", "TaskID"}

func (c *component) audit() {
	c.derive(c.derivations(func(node *model.Node) expression.Value {
		item := node.Int("LineageItemSelected", -1)
		if item < 0 || item >= len(auditItems) {
			c.failf("what its column %s holds is unknown", node.Name())
			return expression.Value{}
		}
		v, err := c.Variable("System::" + auditItems[item])
		c.check(err)
		return v
	}))
}
