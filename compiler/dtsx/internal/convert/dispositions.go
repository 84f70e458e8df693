package convert

import (
	"fmt"
	"slices"

	"pkgflow/compiler/dtsx/internal/expression"
	"pkgflow/compiler/dtsx/internal/model"
	"pkgflow/compiler/types"
)

const (
	errorDisposition, truncationDisposition = "errorRowDisposition", "truncationRowDisposition"
	ignored, redirected, failing            = "IgnoreFailure", "RedirectRow", "FailComponent"
)

// has reports whether some input, output or column has a disposition.
func (c *component) has(disposition string) bool {
	return slices.ContainsFunc([]string{"input", "output", "inputColumn", "outputColumn"}, func(tag string) bool {
		return slices.ContainsFunc(c.node.Below(tag), func(n *model.Node) bool {
			return n.Get(errorDisposition) == disposition || n.Get(truncationDisposition) == disposition
		})
	})
}

// redirect sends the bad rows of a part where the component sends its own.
func (c *component) redirect(p *part, input *stream) {
	if !c.has(redirected) {
		return
	}
	if c.has(failing) {
		c.Differs("Every bad row goes to its error output, also those for which SSIS failed the component.")
	}
	rows := input.through(p.name + ".errors")
	for _, name := range []string{"error_source", "error_row", "error_column", "error_code", "error_message", "error_data"} {
		rows.names = append(slices.DeleteFunc(rows.names, func(other string) bool { return other == name }), name)
	}
	p.mustRead = append(p.mustRead, rows.from)
	c.giveErrors(rows)
}

// giveErrors adds the columns of the error output, as far as anything reads them.
func (c *component) giveErrors(rows *stream) {
	const code, culprit = 1, 2 // the values of specialFlags
	at := slices.IndexFunc(c.node.All("output"), func(n *model.Node) bool { return n.Is("isErrorOut", false) })
	if at < 0 || !c.flow.connected[c.node.All("output")[at].ID()] {
		c.Differs("Its bad rows are redirected to nothing, and so dropped, as in SSIS; the summary counts them.")
		return
	}
	output, numbers := c.node.All("output")[at], &block{}
	for _, node := range output.All("outputColumn") {
		id, flag := node.Get("lineageId"), node.Int("specialFlags", 0)
		switch {
		case !c.flow.used[id]:
		case flag == code || flag == culprit:
			rows.columns[id] = column{name: rows.fresh(columnName(node.Name())), typ: types.Of(types.Int), original: node.Name()}
			numbers.add("column %s = %d", rows.columns[id].name, map[int]int{code: -1, culprit: 0}[flag])
			c.Differs("ErrorCode is always -1 and ErrorColumn 0; error_code, error_column and error_message say what went wrong.")
		case kindOf(c.node).inputs == 0 && node.Name() == "Flat File Source Error Output Column":
			rows.columns[id] = column{name: "error_data", typ: types.Of(types.String), original: node.Name()}
		}
	}
	if len(numbers.body) > 0 {
		p := c.add("transform", "derive", "error_numbers", rows)
		p.body, rows = numbers.body, rows.through(p.name)
	}
	c.give(output, rows)
}

// computation is a column line, and the column that it gives.
type computation struct {
	column
	line *block
}

// store converts a value to the type that an element declares, and treats a failure as its dispositions say.
func (c *component) store(name string, v expression.Value, t model.Type, dispositions *model.Node) computation {
	v, limit := c.cast(v, t), t.Ours().Length
	mayBeLonger := limit > 0 && (v.Type.Length == 0 || v.Type.Length > limit)
	if mayBeLonger && dispositions.Get(truncationDisposition) == ignored {
		v, mayBeLonger = expression.Left(v, expression.Int(int64(limit))), false
	}
	if _, isLiteral := v.Literal(); dispositions.Get(errorDisposition) == ignored && !isDotted(v.Text) && !isLiteral {
		v = expression.Try(v)
	}
	result := computation{column: column{name: name, typ: v.Type, original: dispositions.Name(), was: t.Name}}
	written := ""
	if mayBeLonger || v.Type.Kind == types.Path {
		result.typ.Kind, result.typ.Length = types.String, limit
		written = ": " + result.typ.OrNull().String()
		result.typ = result.typ.OrNull()
	}
	result.line = &block{head: fmt.Sprintf("column %s%s = %s", declaredName(name), written, v.Text)}
	return result
}
