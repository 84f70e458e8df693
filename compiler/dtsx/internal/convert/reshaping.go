package convert

import (
	"fmt"
	"slices"
	"strings"

	"pkgflow/compiler/dtsx/internal/expression"
	"pkgflow/compiler/dtsx/internal/model"
	"pkgflow/compiler/types"
)

// aggregateFunctions is indexed by AggregationType. The first is a key, and the third counts rows.
var aggregateFunctions = []string{"", "count", "count", "countDistinct", "sum", "avg", "min", "max"}

func (c *component) aggregate() {
	const groupBy, countAll = 0, 2
	for _, output := range c.outputs() {
		rows, lines, by := newStream(""), []*block{}, []string{}
		for _, node := range output.All("outputColumn") {
			if node.Int("AggregationType", groupBy) == groupBy {
				key := c.column(node.Ref("AggregationColumnId"))
				rows.names, rows.columns[node.Get("lineageId")], by = append(rows.names, key.name), key, append(by, c.read(key).Text)
			}
			if node.Int("AggregationComparisonFlags", 0) != 0 {
				c.failf("it compares strings by flags; group by a column in lower case")
			}
		}
		for _, node := range output.All("outputColumn") {
			kind := node.Int("AggregationType", groupBy)
			if kind <= groupBy || kind >= len(aggregateFunctions) {
				continue
			}
			v := plain("count()", types.Int)
			if kind != countAll {
				v = aggregated(aggregateFunctions[kind], c.read(c.column(node.Ref("AggregationColumnId"))))
			}
			computed := c.store(rows.fresh(columnName(node.Name())), v, model.ColumnType(node), node)
			rows.columns[node.Get("lineageId")], lines = computed.column, append(lines, computed.line)
		}
		p := c.add("transform", "aggregate", "", c.input)
		p.setIf(len(by) > 0, "by", list(by))
		p.body = append(p.body, lines...)
		c.give(output, rows.through(p.name))
	}
}

func aggregated(function string, v expression.Value) expression.Value {
	result := v.Type.OrNull()
	switch {
	case strings.HasPrefix(function, "count"):
		return plain(function+"("+v.Text+")", types.Int)
	case function == "avg" && result.Kind != types.Float:
		result = types.DecimalOf(types.MaxDigits, max(result.Scale, 10)).OrNull()
	}
	return expression.Call(function, result, v)
}

func (c *component) pivot() {
	const passes, setKey, pivotKey, value = 0, 1, 2, 3
	usage, roles := map[string]int{}, map[int][]column{}
	for _, node := range c.inputs[0].All("inputColumn") {
		role := node.Int("PivotUsage", passes)
		usage[node.Get("lineageId")], roles[role] = role, append(roles[role], c.column(node.Get("lineageId")))
	}
	if len(roles[pivotKey]) != 1 || len(roles[value]) != 1 {
		c.failf("it does not pivot just one value by one key")
		return
	}
	rows, lines, by, keys := newStream(""), []*block{}, []string{}, []string{}
	for _, key := range slices.Concat(roles[setKey], roles[passes]) {
		rows.names, by = append(rows.names, key.name), append(by, c.read(key).Text)
	}
	for _, node := range c.mainOutput().All("outputColumn") {
		source := c.column(node.Ref("SourceColumn"))
		if usage[node.Ref("SourceColumn")] == value {
			source.name, source.typ, keys = rows.fresh(columnName(node.Name())), source.typ.OrNull(), append(keys, node.Get("PivotKeyValue"))
			b := line("column %s: %s", source.name, source.typ)
			b.setText("key", node.Get("PivotKeyValue"), source.name)
			lines = append(lines, b)
		}
		rows.columns[node.Get("lineageId")] = source
	}
	input := c.input
	if c.node.Is("PassThroughUnmatchedPivotKeys", false) {
		known := c.add("transform", "filter", "known", input)
		known.add("where = string(%s) in %s", c.read(roles[pivotKey][0]).Text, quotedList(keys))
		input = input.through(known.name)
	}
	p := c.add("transform", "pivot", "", input)
	p.setIf(len(by) > 0, "by", list(by))
	p.set("key", c.read(roles[pivotKey][0]).Text)
	p.set("value", c.read(roles[value][0]).Text)
	p.body = append(p.body, lines...)
	c.give(c.mainOutput(), rows.through(p.name))
	c.redirect(p, c.input)
	c.Differs("Rows with one set key become one row wherever they stand, and a column that is passed through counts as a part of that key.")
}

func (c *component) unpivot() {
	outputs, labels, inputs := c.mainOutput().All("outputColumn"), []string{}, []string{}
	rows, valueID := c.input.through(""), ""
	var value column
	for _, node := range c.inputs[0].All("inputColumn") {
		found, id := c.column(node.Get("lineageId")), node.Ref("DestinationColumn")
		switch label := node.Get("PivotKeyValue"); {
		case label == "":
			rows.columns[id] = found
		case valueID != "" && valueID != id:
			c.failf("it unpivots into several columns; write that with expand")
		default:
			value, valueID, labels, inputs = found, id, append(labels, label), append(inputs, c.read(found).Text)
			rows.names = slices.DeleteFunc(rows.names, func(name string) bool { return name == found.name })
		}
	}
	p := c.add("transform", "unpivot", "", c.input)
	p.set("columns", list(inputs))
	p.set("labels", quotedList(labels))
	for _, node := range outputs {
		switch id := node.Get("lineageId"); {
		case node.Is("PivotKey", false):
			rows.columns[id] = column{name: rows.fresh(columnName(node.Name())), typ: types.Of(types.String), original: node.Name()}
			p.setText("name_column", rows.columns[id].name, "name")
		case id == valueID:
			value.name, value.typ.Length = rows.fresh(columnName(node.Name())), 0
			rows.columns[id] = value
			p.setText("value_column", value.name, "value")
		}
	}
	c.give(c.mainOutput(), rows.through(p.name))
	c.Differs("A row whose unpivoted columns are all null gives no row.")
}

// fileFolder declares the folder that a component's files must be in.
func (c *component) fileFolder() string {
	name := c.declared.fresh(c.name+"_folder", c.stepNames)
	c.root.locals = append(c.root.locals, line(`param %s: path = "."`, name))
	c.Differs(fmt.Sprintf("Its files must be in or below the folder that the parameter %s gives.", name))
	return name
}

func (c *component) importColumn() {
	rows := c.input
	for _, node := range c.inputs[0].All("inputColumn") {
		p := c.add("transform", "import_column", "", rows)
		p.set("folder", c.fileFolder())
		p.set("file", c.read(c.column(node.Get("lineageId"))).Text)
		c.redirect(p, rows)
		rows = rows.through(p.name)
		for _, output := range c.mainOutput().All("outputColumn") {
			if id := node.Ref("FileDataColumnID"); output.ID() == id || output.Get("lineageId") == id {
				rows.columns[output.Get("lineageId")] = column{name: rows.fresh(columnName(output.Name())), typ: types.Of(types.Bytes).OrNull(), was: "image"}
				p.setText("content_column", rows.columns[output.Get("lineageId")].name, "content")
			}
		}
	}
	c.give(c.mainOutput(), rows)
}

func (c *component) exportColumn() {
	for _, node := range c.inputs[0].All("inputColumn") {
		content, named := c.input.columns[node.Ref("FileDataColumnID")]
		if !named {
			continue
		}
		if node.Is("AllowAppend", false) || node.Is("WriteBOM", false) {
			c.failf("it appends to files, or writes a byte-order mark")
		}
		p := c.add("destination", "export_column", "", c.input)
		p.set("folder", c.fileFolder())
		p.set("file", expression.Required(c.read(c.column(node.Get("lineageId")))).Text)
		p.set("content", c.cast(c.read(content), model.TypeNamed("image")).Text)
		p.setIf(node.Is("ForceTruncate", false), "overwrite", "true")
		c.redirect(p, c.input)
	}
	if !c.named {
		c.failf("it names no column to export")
	}
	c.give(c.mainOutput(), c.input)
}
