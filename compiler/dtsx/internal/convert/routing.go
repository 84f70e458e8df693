package convert

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"pkgflow/compiler/dtsx/internal/expression"
	"pkgflow/compiler/dtsx/internal/model"
)

// multicast needs no part, since any output may have several readers.
func (c *component) multicast() {
	for _, output := range c.outputs() {
		c.give(output, c.input)
	}
}

// distributor deals the rows out in turn.
func (c *component) distributor() {
	outputs := slices.DeleteFunc(c.outputs(), func(n *model.Node) bool { return !c.flow.connected[n.ID()] })
	rows, number := c.input.through(""), c.add("transform", "number", "turns", c.input)
	turn := rows.fresh("turn")
	number.set("number_column", quote(turn))
	p := c.add("transform", "split", "", rows.through(number.name))
	p.mustRead = nil
	for i, output := range outputs {
		p.add("case share_%d = %s %% %d == %d", i+1, c.read(column{name: turn}).Text, len(outputs), (i+1)%len(outputs))
		c.give(output, rows.through(fmt.Sprintf("%s.share_%d", p.name, i+1)))
	}
	c.Differs("It deals out rows and not buffers. A dataflow uses every core anyway, so one of its branches would do.")
}

func (c *component) rowCount() {
	p := c.add("destination", "discard", "", c.input)
	c.flow.counts = append(c.flow.counts, line("set %s = %s.%s.rows", c.target(c.node.Get("VariableName")).name, c.flow.name, p.name))
	c.give(c.mainOutput(), c.input)
}

func (c *component) conditionalSplit() {
	outputs := c.outputs()
	slices.SortStableFunc(outputs, func(a, b *model.Node) int {
		return cmp.Compare(a.Int("EvaluationOrder", 0), b.Int("EvaluationOrder", 0))
	})
	var rest *model.Node
	if at := slices.IndexFunc(outputs, func(n *model.Node) bool { return n.Is("IsDefaultOut", false) }); at >= 0 {
		rest = outputs[at]
		outputs = slices.Delete(outputs, at, at+1)
	}
	condition := func(output *model.Node) string {
		v := c.expressionOf(output)
		if output.Get(errorDisposition) == ignored {
			return expression.Try(v).Text
		}
		return expression.Required(v).Text // null is an error in SSIS
	}
	switch {
	case len(outputs) == 0:
		c.give(rest, c.input)
	case len(outputs) == 1 && c.flow.connected[outputs[0].ID()] && !c.flow.connected[rest.ID()]:
		p := c.add("transform", "filter", "", c.input)
		p.set("where", condition(outputs[0]))
		c.give(outputs[0], c.input.through(p.name))
		c.redirect(p, c.input)
	default:
		p, taken := c.add("transform", "split", "", c.input), namesOf("rows", "errors", "default")
		p.mustRead = nil
		route := func(output *model.Node, name string) {
			p.mustRead = append(p.mustRead, p.name+"."+name)
			c.give(output, c.input.through(p.name+"."+name))
		}
		for _, output := range outputs {
			name := taken.fresh(Snake(output.Name(), "case"))
			p.add("case %s = %s", name, condition(output))
			route(output, name)
		}
		route(rest, "default")
		c.redirect(p, c.input)
	}
}

func (c *component) percentageSampling() {
	c.sample(func(p *part, percent string) {
		if strings.Contains(percent, " ") { // it may have a looser operator
			percent = "(" + percent + ")"
		}
		p.add("share = %s / 100", percent)
	})
}

func (c *component) rowSampling() { c.sample(func(p *part, value string) { p.set("count", value) }) }

func (c *component) sample(size func(p *part, value string)) {
	p := c.add("transform", "sample", "", c.input)
	value, computed := c.computed("SamplingValue", wholeType)
	if !computed {
		value = expression.Int(int64(c.node.Int("SamplingValue", 0)))
	}
	size(p, value.Text)
	if seed := c.node.Int("SamplingSeed", 0); seed != 0 {
		p.set("seed", strconv.Itoa(seed))
	} else {
		p.set("seed", "system.lineage") // another for each run
	}
	for _, output := range c.outputs() {
		rows := c.input.through(p.name + ".unselected")
		if output.Is("Selected", false) {
			rows.from = p.name
		}
		for _, node := range output.All("outputColumn") {
			rows.columns[node.Get("lineageId")] = c.column(node.Ref("InputColumnLineageID"))
		}
		c.give(output, rows)
	}
	c.Differs("It draws other rows than SSIS does, also with the same seed.")
}
