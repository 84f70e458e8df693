package convert

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"pkgflow/compiler/dtsx/internal/expression"
	"pkgflow/compiler/dtsx/internal/model"
	"pkgflow/compiler/types"
)

func (c *component) connection() *connection {
	node := c.node.First("connection")
	c.take("CommandTimeout")
	if seconds := c.node.Int("CommandTimeout", 0); seconds > 0 {
		c.Differs("Its command has no time limit of its own; the dataflow can have a timeout.")
	}
	if name := node.Name(); (name == "OleDbConnection" || name == "IDbConnection") && !strings.Contains(c.node.Get("componentClassID"), "Excel") {
		return c.findDatabase(node.Get("connectionManagerID"), node.Get("connectionManagerRefId"))
	}
	return c.findConnection(node.Get("connectionManagerID"), node.Get("connectionManagerRefId"))
}

// external finds what a column is mapped to, among those of an input or an output.
func external(port, node *model.Node) *model.Node {
	all := port.All("externalMetadataColumn")
	if at := slices.IndexFunc(all, func(n *model.Node) bool { return n.ID() == node.Get("externalMetadataColumnId") }); at >= 0 {
		return all[at]
	}
	return nil
}

// mappedColumn is an input's column, and where it goes.
type mappedColumn struct {
	column
	node, external *model.Node
}

// mapped lists them in the order of the place that they go to.
func (c *component) mapped() (all []mappedColumn) {
	for _, to := range c.inputs[0].All("externalMetadataColumn") {
		for _, node := range c.inputs[0].All("inputColumn") {
			if node.Get("externalMetadataColumnId") == to.ID() {
				all = append(all, mappedColumn{c.column(node.Get("lineageId")), node, to})
			}
		}
	}
	return all
}

// The values of a source's AccessMode.
const readsTable, readsTableVariable, readsQuery, readsQueryVariable = 0, 1, 2, 3

func (c *component) table(inVariable bool) expression.Value {
	if inVariable {
		return c.variableText(c.node.Get("OpenRowsetVariable"))
	}
	for _, property := range []string{"OpenRowset", "TableOrViewName", "TableName", "BulkInsertTableName"} {
		if c.expressions[strings.ToLower(property)]+c.node.Get(property) != "" {
			return c.text(property, tableName(c.node.Get(property)))
		}
	}
	c.failf("it names no table")
	return expression.Value{}
}

var parameterMapping = regexp.MustCompile(`"([^"]*?)(?::(\w+))?",([^;]+)`)

func (c *component) sourceMarkers() *markers {
	all := parameterMapping.FindAllStringSubmatch(c.node.Get("ParameterMapping"), -1)
	slices.SortStableFunc(all, func(a, b []string) int { return cmp.Compare(ordinal(a[1]), ordinal(b[1])) })
	m := &markers{}
	for _, mapping := range all {
		if direction := mapping[2]; direction != "" && direction != "Input" {
			c.failf("its query has an output parameter")
		}
		name := mapping[3]
		if strings.HasPrefix(name, "{") && c.findVariable(name) == nil && len(c.project.Parameters) == 0 {
			name = "$Project::" + name
		}
		v, err := c.Variable(name)
		c.check(err)
		m.ordered = append(m.ordered, c.bound(name, v))
	}
	return m
}

func (c *component) databaseSource() {
	from, mode := c.connection(), c.node.Int("AccessMode", readsQuery)
	if strings.Contains(strings.ToLower(c.node.Get("componentClassID")), "odbc") && mode == 1 { // it has no variables
		mode = readsQuery
	}
	kind, what := "query", expression.Value{}
	switch mode {
	case readsTable, readsTableVariable:
		kind, what = "table", c.table(mode == readsTableVariable)
	case readsQueryVariable:
		what = c.sql("", c.node.Get("SqlCommandVariable"), "", c.sourceMarkers())
	default:
		what = c.sql("SqlCommand", "", c.node.Get("SqlCommand"), c.sourceMarkers())
	}
	p := c.add("source", kind, "")
	p.set("connection", c.database(from, false))
	p.set(kind, what.Text)
	c.readColumns(p, true, func(*block, string) {})
}

// readColumns declares a source's columns by the names that they have outside, and converts those that the
// output has as another type. A name that needs quotes is kept too, unless locate can say where the column is.
func (c *component) readColumns(p *part, keepsNames bool, locate func(b *block, name string)) {
	rows, output, read := newStream(p.name), c.mainOutput(), map[string]column{}
	for _, node := range output.All("outputColumn") {
		outside := cmp.Or(external(output, node), node)
		if _, declared := read[outside.Name()]; !declared {
			name := outside.Name()
			if !keepsNames {
				name = columnName(name)
			}
			found := c.described(outside, rows.fresh(name))
			found.original, found.stored = node.Name(), keepsNames
			read[outside.Name()] = found
			if b := p.add("column %s: %s", declaredName(found.name), found.typ); !strings.EqualFold(found.name, outside.Name()) {
				locate(b, outside.Name())
			}
		}
		rows.columns[node.Get("lineageId")] = read[outside.Name()]
	}
	c.redirect(p, newStream(""))
	c.convertRead(rows, func(v expression.Value, _ *model.Node) expression.Value { return v })
}

// convertRead gives a source's output the types that it declares.
func (c *component) convertRead(rows *stream, prepare func(v expression.Value, node *model.Node) expression.Value) {
	c.input = rows.through(rows.from)
	var lines []*block
	for _, node := range c.mainOutput().All("outputColumn") {
		id, t := node.Get("lineageId"), model.ColumnType(node)
		v := prepare(c.read(rows.columns[id]), node)
		if _, same := c.unchanged(v, t); same {
			continue
		}
		name := rows.columns[id].name
		if c.input.isShared(id) {
			name = rows.fresh(name)
		}
		computed := c.store(name, v, t, node)
		rows.columns[id], lines = computed.column, append(lines, computed.line)
	}
	if len(lines) > 0 {
		p := c.add("transform", "derive", "values", rows)
		p.body, rows.from = lines, p.name
	}
	c.give(c.mainOutput(), rows)
}

// loadOptions says how rows reach a table.
type loadOptions struct{ lock, check, triggers, identity, nulls bool }

func (o loadOptions) write(b *block, to *connection) {
	if to.kind == "sqlserver" {
		b.setIf(!o.lock, "table_lock", "false")
		b.setIf(!o.nulls, "keep_nulls", "false")
		b.setIf(!o.check, "check_constraints", "false")
		b.setIf(o.triggers, "fire_triggers", "true")
	}
	b.setIf(o.identity && to.kind != "sqlite", "keep_identity", "true")
}

var (
	rowsPerBatch = regexp.MustCompile(`ROWS_PER_BATCH\s*=\s*(\d+)`)

	sqlDatetime = expression.Helper{
		Name: "sqlDatetime", Comment: "Rounds to the 300th of a second that SQL Server's datetime keeps.",
		Text: `func sqlDatetime(x: datetime): datetime = dateAdd("ms", int(round(round(datePart("ms", x) * 0.3) / 0.3)), dateTrunc("second", x))`,
	}
)

func (c *component) tableDestination() {
	const tableVariable, query, fast, fastVariable = 1, 2, 3, 4
	to, mode, node := c.connection(), c.node.Int("AccessMode", 0), c.node
	if mode == query {
		c.failf("it inserts into the result of a query; name the table")
	}
	p := c.add("destination", "table", "", c.input)
	p.set("connection", c.database(to, true))
	p.set("table", c.table(mode == tableVariable || mode == fastVariable).Text)

	options, commit := loadOptions{check: true, triggers: true, nulls: true}, 0 // as for single inserts
	if hints := strings.ToUpper(node.Get("FastLoadOptions")); mode == fast || mode == fastVariable {
		options = loadOptions{
			lock: strings.Contains(hints, "TABLOCK"), check: strings.Contains(hints, "CHECK_CONSTRAINTS"), triggers: strings.Contains(hints, "FIRE_TRIGGERS"),
			identity: node.Is("FastLoadKeepIdentity", false), nulls: node.Is("FastLoadKeepNulls", false),
		}
		if match := rowsPerBatch.FindStringSubmatch(hints); match != nil && strings.Trim(match[1], "0") != "" && to.kind != "sqlite" {
			p.set("batch_rows", strings.TrimLeft(match[1], "0"))
		}
		if commit = node.Int("FastLoadMaxInsertCommitSize", 0); strings.Contains(hints, "ORDER") {
			c.Differs("Its ORDER hint is left out; the property order gives one.")
		}
	} else if node.Get("BulkInsertTableName") != "" {
		options = loadOptions{
			lock: node.Is("BulkInsertTablock", true), check: node.Is("BulkInsertCheckConstraints", true), triggers: node.Is("BulkInsertFireTriggers", false),
			identity: node.Is("BulkInsertKeepIdentity", false), nulls: node.Is("BulkInsertKeepNulls", false),
		}
		commit = node.Int("MaxInsertCommitSize", 0)
	}
	options.write(p.block, to)
	p.setIf(commit > 0 && commit < math.MaxInt32 && !c.inTransaction(), "commit_rows", strconv.Itoa(commit))

	var lines []*block
	for _, m := range c.mapped() {
		t, name := model.ColumnType(m.external), m.external.Name()
		v := c.read(m.column)
		if t.Ours().Kind != types.Invalid {
			v = c.cast(v, t)
		}
		if to.kind == "sqlserver" && t.Name == "dbtimestamp" && (!m.stored || m.was != t.Name) && m.typ.Kind != types.Date {
			c.check(c.Declare(sqlDatetime))
			v = expression.Call(sqlDatetime.Name, v.Type, v)
		}
		if strings.EqualFold(name, m.name) { // a table's columns are found in any case
			name = m.name
		}
		lines = append(lines, assigned(name, v))
	}
	if len(lines) == 0 {
		c.failf("it maps no column")
	} else if !passesAll(lines, c.input) {
		p.body = append(p.body, lines...)
	}
	c.rejections(p)
}

// rejections treats the rows that a database refuses.
func (c *component) rejections(p *part) {
	if c.redirect(p, c.input); c.inputs[0].Get(errorDisposition) == ignored {
		p.mustRead = append(p.mustRead, p.name+".errors")
		c.Differs("The rows that the database refuses are dropped; the summary counts them.")
	}
}

var returnsValue = regexp.MustCompile(`(?i)^\W*(exec\w*\s+)?\?\s*=`)

func (c *component) command() {
	const isOutput = 2 // of DBParamInfoFlags
	to, query := c.connection(), c.node.Get("SqlCommand")
	parameters := c.inputs[0].All("externalMetadataColumn")
	slices.SortStableFunc(parameters, func(a, b *model.Node) int { return cmp.Compare(ordinal(a.Name()), ordinal(b.Name())) })
	rows, m, mapped := c.input.through(c.input.from), &markers{}, c.mapped()
	var named, outputs []*block
	for _, parameter := range parameters {
		at := slices.IndexFunc(mapped, func(m mappedColumn) bool { return m.external == parameter })
		if parameter.Name() == "@RETURN_VALUE" && !returnsValue.MatchString(query) || at < 0 {
			continue // the count of markers tells if one is missing
		}
		found, id := mapped[at].column, mapped[at].node.Get("lineageId")
		filled := parameter.Int("DBParamInfoFlags", 0)&isOutput != 0
		// SQL takes only a plain name, and must not fill a column that also stands for another.
		if !isBare(found.name) || c.declared[found.name] || filled && rows.isShared(id) {
			v := c.read(found)
			found.name = rows.fresh(c.declared.fresh(Snake(found.name, "column") + "_value"))
			named = append(named, assigned(found.name, v))
		}
		if m.ordered = append(m.ordered, found.name); filled {
			found.typ, found.stored = found.typ.OrNull(), false
			rows.columns[id] = found
			outputs = append(outputs, line("column %s: %s { out = true }", found.name, found.typ))
		}
	}
	if len(named) > 0 {
		p := c.add("transform", "derive", "parameters", rows)
		p.body, rows.from = named, p.name
	}
	p := c.add("transform", "command", "", rows)
	p.set("connection", c.database(to, true))
	p.set("query", c.sql("SqlCommand", "", query, m).Text)
	if p.body = append(p.body, outputs...); m.met != len(m.ordered) {
		c.failf("its SQL has %d markers for %d parameters", m.met, len(m.ordered))
	}
	if c.inputs[0].Get(errorDisposition) == ignored && c.flow.connected[c.mainOutput().ID()] {
		c.failf("it passes on the rows for which its statement fails; join its output and its .errors in a union")
	}
	c.input = rows
	c.rejections(p)
	c.give(c.mainOutput(), rows.through(p.name))
}
