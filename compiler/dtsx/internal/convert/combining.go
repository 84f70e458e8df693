package convert

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"pkgflow/compiler/dtsx/internal/expression"
	"pkgflow/compiler/dtsx/internal/model"
	"pkgflow/compiler/types"
)

// assigned is a column line that needs its value only if that is not the column of its name.
func assigned(name string, v expression.Value) *block {
	if v.Text == name || v.Text == member("row", name) {
		return line("column %s", declaredName(name))
	}
	return line("column %s = %s", declaredName(name), v.Text)
}

// passesAll reports whether lines merely pass on every column of a stream, in any order.
func passesAll(lines []*block, st *stream) bool {
	return len(lines) == len(st.names) && !slices.ContainsFunc(st.names, func(name string) bool {
		return !slices.ContainsFunc(lines, func(b *block) bool { return b.head == "column "+declaredName(name) })
	})
}

// aligned gives each input the columns of the output, and returns them and the output.
func (c *component) aligned() (inputs []*stream, rows *stream) {
	rows, declared := newStream(""), map[string]*model.Node{}
	for _, node := range c.mainOutput().All("outputColumn") {
		rows.columns[node.Get("lineageId")], declared[node.Get("lineageId")] = c.described(node, rows.fresh(node.Name())), node
	}
	fed, selections := map[string]bool{}, make([][]*block, len(c.inputs))
	for i, input := range c.inputs {
		c.input = c.rows[i]
		for _, node := range input.All("inputColumn") {
			id := cmp.Or(node.Ref("OutputColumnLineageID"), node.Ref("OutputColumnID"))
			if id == "" { // a Merge's output names its inputs' columns
				id = c.mergedInto(node)
			}
			if to, mapped := rows.columns[id]; mapped {
				from := c.column(node.Get("lineageId"))
				to.stored = from.stored && from.was == to.was && (to.stored || !fed[to.name])
				rows.columns[id], fed[to.name] = to, true
				selections[i] = append(selections[i], assigned(to.name, c.cast(c.read(from), model.ColumnType(declared[id]))))
			}
		}
	}
	for _, node := range c.mainOutput().All("outputColumn") {
		if name := rows.columns[node.Get("lineageId")].name; !fed[name] {
			selections[0] = append(selections[0], assigned(name, expression.Null(model.ColumnType(node))))
		}
	}
	for i, lines := range selections {
		if inputs = append(inputs, c.rows[i]); !passesAll(lines, c.rows[i]) {
			p := c.add("transform", "select", fmt.Sprint("input_", i+1), c.rows[i])
			p.body, inputs[i] = lines, newStream(p.name)
		}
	}
	return inputs, rows
}

func (c *component) mergedInto(input *model.Node) string {
	for _, node := range c.mainOutput().All("outputColumn") {
		for _, property := range node.All("property") {
			if reference := node.Ref(property.Name()); strings.Contains(property.Name(), "ColumnID") && (reference == input.ID() || reference == input.Get("lineageId")) {
				return node.Get("lineageId")
			}
		}
	}
	return ""
}

func (c *component) unionAll() {
	inputs, rows := c.aligned()
	if rows.from = inputs[0].from; len(inputs) > 1 {
		rows.from = c.add("transform", "union", "", inputs...).name
	}
	c.give(c.mainOutput(), rows)
}

// sortKey is a column's place among the keys, which is negative if it descends.
type sortKey struct {
	column
	position, flags int
}

func inKeyOrder(keys []sortKey) []sortKey {
	keys = slices.DeleteFunc(keys, func(k sortKey) bool { return k.position == 0 })
	slices.SortStableFunc(keys, func(a, b sortKey) int { return max(a.position, -a.position) - max(b.position, -b.position) })
	return keys
}

// compared is a key as its comparison flags see it.
func (c *component) compared(v expression.Value, flags int) expression.Value {
	const ignoreCase = 1
	if v.Type.Kind != types.String {
		return v
	}
	if flags&^ignoreCase != 0 {
		c.Differs("Of its comparison flags, only the one that ignores case is kept: accents, width, kana and symbols count.")
	}
	if flags&ignoreCase != 0 {
		return expression.Call("lower", v.Type, v)
	}
	return v
}

// keyed adds a column for each key that is not compared as it is, and spells the keys.
func (c *component) keyed(rows *stream, keys []sortKey) (*stream, []string) {
	rows, lines, spelled := rows.through(rows.from), []*block{}, []string{}
	for _, k := range keys {
		v := c.read(k.column)
		if compared := c.compared(v, k.flags); compared.Text != v.Text {
			v.Text = rows.fresh(columnName(k.name) + "_key")
			lines = append(lines, assigned(v.Text, compared))
		}
		if k.position < 0 {
			v.Text = "desc(" + v.Text + ")"
		}
		spelled = append(spelled, v.Text)
	}
	if len(lines) > 0 {
		p := c.add("transform", "derive", "keys", rows)
		p.body, rows.from = lines, p.name
	}
	return rows, spelled
}

func (c *component) ordered(rows *stream, keys []sortKey) (*part, *stream) {
	keys = inKeyOrder(keys)
	if slices.ContainsFunc(keys, func(k sortKey) bool { return k.typ.Kind == types.String }) {
		c.Differs(expression.OrderNote)
	}
	rows, by := c.keyed(rows, keys)
	p := c.add("transform", "sort", "", rows)
	p.set("by", list(by))
	return p, rows.through(p.name)
}

func (c *component) sort() {
	var keys []sortKey
	for _, node := range c.inputs[0].All("inputColumn") {
		keys = append(keys, sortKey{c.column(node.Get("lineageId")), node.Int("NewSortKeyPosition", 0), node.Int("NewComparisonFlags", 0)})
	}
	p, rows := c.ordered(c.input, keys)
	p.setIf(c.node.Is("EliminateDuplicates", false), "distinct", "true")
	c.take("MaximumThreads")
	for _, node := range c.mainOutput().All("outputColumn") {
		rows.columns[node.Get("lineageId")] = c.column(node.Ref("SortColumnId"))
	}
	c.give(c.mainOutput(), rows)
}

// merge sorts, since its inputs may be in the order of a collation, which our merge would refuse.
func (c *component) merge() {
	inputs, rows := c.aligned()
	rows.from = c.add("transform", "union", "both", inputs...).name
	var keys []sortKey
	for _, node := range c.mainOutput().All("outputColumn") {
		keys = append(keys, sortKey{rows.columns[node.Get("lineageId")], node.Int("sortKeyPosition", 0), node.Int("comparisonFlags", 0)})
	}
	c.input = rows
	_, rows = c.ordered(rows, keys)
	c.give(c.mainOutput(), rows)
}

// joinKeys are those by which an input is sorted, as the output that it comes from declares them.
func (c *component) joinKeys(input int) (keys []sortKey) {
	declared := map[string]*model.Node{}
	for _, node := range c.flow.node.Below("outputColumn") {
		declared[node.Get("lineageId")] = node
	}
	for _, node := range c.inputs[input].All("inputColumn") {
		id := node.Get("lineageId")
		keys = append(keys, sortKey{
			c.columnOf(c.rows[input], id), node.Int("cachedSortKeyPosition", declared[id].Int("sortKeyPosition", 0)),
			node.Int("cachedComparisonFlags", declared[id].Int("comparisonFlags", 0)),
		})
	}
	return inKeyOrder(keys)
}

// equality matches null with null if asked to.
func equality(a, b expression.Value, nullsMatch bool) string {
	if nullsMatch && a.Type.Nullable && b.Type.Nullable {
		return fmt.Sprintf("same(%s, %s)", a.Text, b.Text)
	}
	return a.Text + " == " + b.Text
}

func allOf(conditions []string) string {
	if joined := strings.Join(conditions, " and "); len(joined) < 100 {
		return joined
	}
	return strings.Join(conditions, " and\n")
}

func of(owner string, c column) expression.Value {
	return expression.Value{Text: member(owner, c.name), Type: c.typ, Was: c.was}
}

func (c *component) mergeJoin() {
	const full, left = 0, 1
	first, second, count := c.joinKeys(0), c.joinKeys(1), c.node.Int("NumKeyColumns", 0)
	if count < 1 || count > min(len(first), len(second)) {
		c.failf("its inputs do not declare the sort keys that it joins on")
		return
	}
	right := c.rows[1]
	if right.component() == c.input.component() { // an input is named by its component
		p := c.add("transform", "filter", "right", right)
		p.set("where", "true")
		right = right.through(p.name)
	}
	p, kind := c.add("transform", "join", "", c.input, right), c.node.Int("JoinType", 2)
	p.setText("type", cmp.Or(map[int]string{full: "full", left: "left"}[kind], "inner"), "inner")
	var conditions []string
	for i := range count {
		a, b := c.compared(c.read(first[i].column), first[i].flags), c.compared(of(right.component(), second[i].column), first[i].flags)
		conditions = append(conditions, equality(a, b, c.node.Is("TreatNullsAsEqual", true)))
	}
	p.set("match", allOf(conditions))

	rows := c.input.through(p.name)
	for _, node := range c.mainOutput().All("outputColumn") {
		for side, input := range c.inputs {
			at := slices.IndexFunc(input.All("inputColumn"), func(n *model.Node) bool { return n.ID() == node.Ref("InputColumnID") })
			if at < 0 {
				continue
			}
			found := c.columnOf(c.rows[side], input.All("inputColumn")[at].Get("lineageId"))
			if side == 1 {
				value := of(right.component(), found)
				found.name = rows.fresh(columnName(node.Name()))
				p.body = append(p.body, assigned(found.name, value))
			}
			found.typ.Nullable = found.typ.Nullable || kind == full || kind == left && side == 1
			rows.columns[node.Get("lineageId")] = found
		}
	}
	c.give(c.mainOutput(), rows)
}
