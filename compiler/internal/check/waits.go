package check

import (
	"slices"

	"pkgflow/compiler/ir"
	"pkgflow/compiler/spec"
	"pkgflow/compiler/types"
	"pkgflow/lang/syntax"
)

var keyKinds = []types.Kind{types.String, types.Int, types.Date}

// itemOption checks an option that is computed for each item of a foreach, before any iteration
// starts. So it sees the item and the names around the loop, but nothing else inside.
func (b *body) itemOption(loop *step, option *spec.Property, line *syntax.Statement) {
	if loop.stmt.Broken { // its item may be missing
		b.c.faults++
		return
	}
	defer func(scope *step) { b.env.scope = scope }(b.env.scope)
	item := loop.stmt.Item.Text
	b.env.scope = &step{Step: &ir.Step{}, outer: loop.outer, names: map[string]*symbol{item: loop.names[item]}}
	b.property(option, line)
}

func (b *body) checkWaits(loop *step) {
	c, key, waits := b.c, ir.Find(loop.Options, "key"), ir.Find(loop.Options, "waits_for")
	switch {
	case key != nil && !b.Given("waits_for"):
		c.errorf(missingProperty, b.spanOf("key"), "add `waits_for = …`, or remove it", "key names the iterations for waits_for, and there is none")
	case waits != nil && !b.Given("key"):
		c.errorf(missingProperty, b.spanOf("waits_for"), "add `key = …`, such as the item or a field of it", "waits_for lists keys, and the iterations have none")
	case key == nil || waits == nil:
	case !slices.Contains(keyKinds, key.Value.Type.Kind):
		c.errorf(typeMismatch, b.spanOf("key"), "take a field of the item, or convert it with string()", "a key is a string, an int or a date, and this is %s", key.Value.Type)
	default:
		want := types.Of(key.Value.Type.Kind)
		c.assign(value{key.Value, b.spanOf("key")}, want, target{what: "the property key", property: true})
		if want = want.OrNull(); waits.Value.Type.Kind == types.List {
			want = types.ListOf(want).OrNull()
		}
		if v := c.assign(value{waits.Value, b.spanOf("waits_for")}, want, target{what: "the property waits_for", property: true}); !v.invalid() {
			waits.Value = v.Expr
		}
	}
}
