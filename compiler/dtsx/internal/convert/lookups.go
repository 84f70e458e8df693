package convert

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"pkgflow/compiler/dtsx/internal/expression"
	"pkgflow/compiler/dtsx/internal/model"
	"pkgflow/compiler/types"
)

const referenceRole = "ref"

// reference is the source that a lookup reads. It declares only the columns that are asked of it.
type reference struct {
	*part
	component *component
	// described has every column that it could give.
	described []*model.Node
	columns   map[string]column
}

func (c *component) newReference(kind string, described []*model.Node) *reference {
	return &reference{c.add("source", kind, referenceRole), c, described, map[string]column{}}
}

// value reads a column. Without a description, it is taken to have the type of its counterpart.
func (r *reference) value(name string, counterpart column) expression.Value {
	if _, declared := r.columns[name]; !declared {
		found := column{name: name, typ: counterpart.typ.OrNull(), was: counterpart.was}
		if at := slices.IndexFunc(r.described, func(n *model.Node) bool { return n.Name() == name }); at >= 0 {
			found = r.component.described(r.described[at], name)
		}
		r.columns[name] = found
		r.add("column %s: %s", declaredName(name), found.typ)
	}
	return of(r.name, r.columns[name])
}

func referenceColumns(xml string) []*model.Node {
	described, _ := model.Parse([]byte(xml)) // format 2 may lack it
	return described.Below("referenceColumn")
}

var (
	wholeTable = regexp.MustCompile(`(?is)^\s*select \* from \(?(?:select \* from )?((?:\[[^\]]+\]\.?)+)\)?(?: as refTable)?\s*$`)
	// keySearch is how the designer ends the query of a partial cache.
	keySearch = regexp.MustCompile(`(?is)\)\s*(?:as )?\[?refTable\]?\s+where\s+(?:\[refTable\]\.\[[^\]]+\] = \?(?:\s+and\s+)?)+\s*$`)
)

func (c *component) lookupReference() *reference {
	from, described := c.connection(), referenceColumns(c.node.Get("ReferenceMetadataXml"))
	if from.kind == "cache" {
		r := c.newReference("cache", slices.Concat(from.data.All("CacheColumn"), described))
		r.set("connection", c.use(from, "cache"))
		return r
	}
	query := c.sql("SqlCommand", "", c.node.Get("SqlCommand"), &markers{})
	c.take("SqlCommandParam")
	kind, text := "query", query.Text
	if stored, _ := query.Literal(); wholeTable.MatchString(stored) {
		kind, text = "table", quote(tableName(wholeTable.FindStringSubmatch(stored)[1]))
	}
	r := c.newReference(kind, described)
	r.set("connection", c.database(from, false))
	r.set(kind, text)
	return r
}

func (c *component) lookup() {
	const fullCache, partialCache = 0, 1
	r, cache := c.lookupReference(), c.node.Int("CacheType", fullCache)
	p := c.add("transform", "lookup", "", c.input)
	p.reference = r.name
	p.set("reference", r.name)
	if cache != fullCache {
		// Ours cannot search every query, nor a table that the dataflow writes.
		if origin := c.inputs[0]; c.unit.gaveUp[origin] == "" {
			p.add("cache = %q", map[bool]string{true: "partial", false: "none"}[cache == partialCache]).origin = origin
		} else {
			c.Differs("Its reference is read whole before the first row, so it never finds a row that this dataflow has written.")
		}
		c.Differs("Its keys are compared exactly, and not by the database's collation: case and trailing spaces count.")
		if search := c.node.Get("SqlCommandParam"); search != "" && !keySearch.MatchString(search) {
			c.failf("it has a query of its own for each row; write its conditions in match")
		}
	}
	var conditions []string
	for _, node := range c.inputs[0].All("inputColumn") {
		if name := node.Get("JoinToReferenceColumn"); name != "" {
			key := c.column(node.Get("lineageId"))
			conditions = append(conditions, equality(c.read(key), r.value(name, key), cache == fullCache))
		}
	}
	p.set("match", allOf(conditions))

	outputs, match := c.outputs(), c.mainOutput()
	misses := c.input.through(p.name + ".no_match")
	switch disposition := match.Get(errorDisposition); {
	case c.node.Int("NoMatchBehavior", 0) == 1 && len(outputs) > 1:
		p.mustRead = append(p.mustRead, misses.from)
		c.give(outputs[1], misses)
	case disposition == ignored:
		p.set("keep_unmatched", "true")
	case disposition == redirected:
		p.mustRead = append(p.mustRead, misses.from)
		c.giveErrors(misses)
	}
	rows := c.input.through(p.name)
	for _, node := range slices.Concat(c.inputs[0].All("inputColumn"), match.All("outputColumn")) {
		name, id := node.Get("CopyFromReferenceColumn"), node.Get("lineageId")
		if name == "" {
			continue
		}
		copied, replaces := c.input.columns[id]
		if !replaces {
			copied = c.described(node, "")
		}
		if !replaces || c.input.isShared(id) {
			copied.name = rows.fresh(columnName(cmp.Or(node.Name(), name)))
		}
		value := r.value(name, copied)
		copied.typ, copied.stored = value.Type, true
		rows.columns[id], p.body = copied, append(p.body, assigned(copied.name, value))
	}
	c.give(match, rows)
}

func (c *component) cacheTransform() {
	into := c.connection()
	p := c.add("destination", "cache", "", c.input)
	p.set("connection", c.use(into, "cache"))
	for _, node := range c.inputs[0].All("inputColumn") {
		p.body = append(p.body, assigned(node.Get("CacheColumnName"), c.read(c.column(node.Get("lineageId")))))
	}
	c.give(c.mainOutput(), c.input)
}

func (c *component) fuzzyLookup() {
	const exactJoin = 1
	r := c.newReference("table", referenceColumns(model.Unescape(c.node.Get("ReferenceMetadataXml"))))
	r.set("connection", c.database(c.connection(), false))
	r.set("table", c.text("ReferenceTableName", tableName(model.Unescape(c.node.Get("ReferenceTableName")))).Text)
	var ours, theirs []string
	for _, node := range c.inputs[0].All("inputColumn") {
		if name := node.Get("JoinToReferenceColumn"); name != "" {
			key := c.column(node.Get("lineageId"))
			if node.Int("JoinType", 0) == exactJoin {
				c.failf("it also has columns that must match exactly; name them alike, and list them in exact")
			}
			ours, theirs = append(ours, "("+c.read(key).Text+` ?? "")`), append(theirs, "("+r.value(name, key).Text+` ?? "")`)
		}
	}
	p := c.add("transform", "fuzzy_lookup", "", c.input)
	p.reference = r.name
	p.set("reference", r.name)
	p.set("text", strings.Join(ours, ` + " " + `))
	p.set("reference_text", strings.Join(theirs, ` + " " + `))
	if least := strings.TrimSpace(c.node.Get("MinSimilarity")); strings.Trim(least, "0.") != "" {
		p.set("min_similarity", least)
	}
	p.setIf(c.node.Int("MaxOutputMatchesPerInput", 1) != 1, "max_matches", c.node.Get("MaxOutputMatchesPerInput"))

	rows := c.input.through("")
	similarity := column{name: rows.fresh("similarity"), typ: types.Of(types.Float), was: "r4"}
	p.setText("similarity_column", similarity.name, "similarity")
	for _, node := range c.mainOutput().All("outputColumn") {
		found := similarity
		if name := node.Get("CopyFromReferenceColumn"); name != "" {
			found = c.described(node, rows.fresh(columnName(node.Name())))
			p.body = append(p.body, assigned(found.name, r.value(name, found)))
		} else if node.Int("ColumnType", 0) == 0 {
			found = c.column(node.Ref("SourceInputColumnLineageID"))
		}
		rows.columns[node.Get("lineageId")] = found
	}
	// SSIS passes a row without a match on too.
	misses := c.add("transform", "derive", "misses", newStream(p.name+".no_match"))
	misses.add("column %s = float(0)", similarity.name)
	c.give(c.mainOutput(), rows.through(c.add("transform", "union", "all", newStream(p.name), newStream(misses.name)).name))
	c.Differs("Similarity is measured by edits, over all its columns together, and stands for every score and for the confidence; choose thresholds anew. Rows without a match come last.")
}

// slowlyChanging only routes rows, as SSIS's does; what follows it changes the dimension.
func (c *component) slowlyChanging() {
	const key, changing, historical, fixed = 1, 2, 3, 4
	query, _, found := strings.Cut(c.node.Get("SqlCommand"), " WHERE ")
	if !found || len(c.outputs()) != 6 || c.node.Is("UpdateChangingAttributeHistory", false) || c.node.Int("IncomingRowChangeType", 1) != 1 {
		c.failf("it changes history too, or is not as the wizard writes it; the destination dimension does the whole job")
		return
	}
	if current := c.node.Get("CurrentRowWhere"); current != "" {
		query += " WHERE " + current
	}
	r := c.newReference("query", c.inputs[0].All("externalMetadataColumn"))
	r.set("connection", c.database(c.connection(), false))
	r.set("query", c.literal(query).Text)
	tests := map[int][]string{}
	for _, m := range c.mapped() {
		role, theirs := m.node.Int("ColumnType", 0), r.value(m.external.Name(), m.column)
		tests[role] = append(tests[role], equality(c.read(m.column), theirs, role != key))
	}
	p, rows := c.add("transform", "lookup", "", c.input), c.input.through("")
	p.reference, p.mustRead = r.name, append(p.mustRead, p.name+".no_match")
	p.set("reference", r.name)
	p.set("match", allOf(tests[key]))
	split := c.add("transform", "split", "changes", newStream(p.name))
	split.mustRead = []string{split.name + ".default"}
	// The wizard's outputs are unchanged, new, fixed, changing, historical and inferred.
	outputs := c.outputs()
	route := func(name, test string, output *model.Node) {
		flag := rows.fresh("is_" + name)
		p.add("column %s = %s", flag, test)
		split.add("case %s = %s", name, flag)
		split.mustRead = append(split.mustRead, split.name+"."+name)
		c.give(output, rows.through(split.name+"."+name))
	}
	if indicator := c.node.Get("InferredMemberIndicator"); indicator != "" && c.node.Is("EnableInferredMember", true) {
		route("inferred", r.value(indicator, column{typ: types.Of(types.Bool)}).Text+" ?? false", outputs[5])
	}
	for _, change := range []struct {
		name   string
		role   int
		output *model.Node
	}{{"fixed", fixed, outputs[2]}, {"historical", historical, outputs[4]}, {"changing", changing, outputs[3]}} {
		if same := tests[change.role]; len(same) > 0 && change.role == fixed && c.node.Is("FailOnFixedAttributeChange", false) {
			p.add("column %s = required(%s ? true : null)", rows.fresh("fixed_are_kept"), allOf(same))
		} else if len(same) > 0 {
			route(change.name, fmt.Sprintf("not ((%s) ?? false)", allOf(same)), change.output)
		}
	}
	if len(split.body) == 0 {
		split.add("case never = false")
		split.mustRead = append(split.mustRead, split.name+".never")
	}
	c.give(outputs[0], rows.through(split.name+".default"))
	c.give(outputs[1], c.input.through(p.name+".no_match"))
	c.Differs("Rows are compared with the dimension as it was before the load, and keys exactly. The destination dimension would do the whole job, and much faster.")
}
