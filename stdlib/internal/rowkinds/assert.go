package rowkinds

import (
	"fmt"
	"strings"

	"pkgflow/compiler/spec"
	"pkgflow/runtime/convert"
	"pkgflow/runtime/plugin"
	"pkgflow/runtime/vec"
)

const codeAssertion = "assertion"

type assertProperties struct {
	That    spec.Condition `is:"optional" doc:"What must be true of each row."`
	Unique  spec.Keys      `doc:"Columns whose values no two rows may share; the first such row passes."`
	Message spec.RowExpr   `is:"optional" doc:"The error message of a row that fails. It may read the row."`
}

var assertKind = plugin.NewTransform(spec.Def[assertProperties]{
	About: spec.About{
		Name: "assert", Doc: "Makes a row error of each row that breaks a rule.",
		Holds: []spec.Holding{{What: "every key", With: "unique", Past: spec.Fails}},
	},
	Outputs: func(p *assertProperties, c spec.Checker) []spec.Output {
		if (p.That.Expr != nil) == (len(p.Unique) > 0) {
			c.Errorf("", "write `that = condition` or `unique = [a, b]`; for two rules, write two asserts", "an assert takes either that or unique")
		}
		checkKeys(c, "unique", p.Unique)
		checkText(c, "message", p.Message)
		return []spec.Output{{Columns: c.Inputs()[0].Columns, Holds: p.That.Expr}}
	},
}, func(flow plugin.Flow, p *assertProperties) (plugin.Transform, error) {
	if p.That.Expr != nil {
		return conditionAssert{flow, p}, nil
	}
	u := &uniqueAssert{names: p.Unique, groups: newGroups(flow, p.Unique, 0)}
	return inOrder{flow.Inputs()[0], u.step}, u.prepare(flow, p.Message)
})

// accuser words the faults of the rows that break a rule.
type accuser struct {
	message        plugin.Expression // nil if the user gave none
	broken         []int32
	faults, unsaid vec.Faults
}

func (a *accuser) prepare(flow plugin.Flow, message spec.RowExpr) (err error) {
	if message.Expr != nil {
		a.message, err = flow.Compile(message.Expr, plugin.SideBySide(flow.Inputs()))
	}
	return err
}

// accuse adds a fault for each broken row. Where the user's message is null or fails, it takes the standard one.
func (a *accuser) accuse(b *vec.Batch, standard func(row int32) string) {
	var texts *vec.Vector
	var worded []int32
	if a.message != nil && len(a.broken) > 0 {
		part := only(b, a.broken)
		a.unsaid = a.unsaid[:0]
		texts, worded = a.message.Eval(&part, &a.unsaid)
	}
	for _, i := range a.broken {
		has := len(worded) > 0 && worded[0] == i
		if has {
			worded = worded[1:]
		}
		if has && !texts.IsNull(i) {
			a.faults.Add(i, codeAssertion, strings.Clone(texts.Strs[i]))
		} else {
			a.faults.Add(i, codeAssertion, standard(i))
		}
	}
}

type conditionAssert struct {
	flow plugin.Flow
	*assertProperties
}

func (t conditionAssert) NewWorker(_ int, out plugin.Output) (plugin.Worker, error) {
	condition, err := t.flow.Compile(t.That.Expr, plugin.SideBySide(t.flow.Inputs()))
	if err != nil {
		return nil, err
	}
	w := &conditionWorker{out: out, condition: condition}
	return w, w.prepare(t.flow, t.Message)
}

type conditionWorker struct {
	accuser
	out       plugin.Output
	condition plugin.Expression
	passed    vec.Batch
}

func (w *conditionWorker) Process(b *vec.Batch) error {
	w.faults = w.faults[:0]
	verdict, good := w.condition.Eval(b, &w.faults)
	w.passed = only(b, w.passed.Rows)
	w.passed.Rows, w.broken = verdict.Partition(w.passed.Rows, w.broken, good)
	w.accuse(b, func(int32) string {
		return "the assertion is not true of the row; correct the row, or read the assert's .errors"
	})
	if err := w.out.Reject(b, w.faults.Sorted()); err != nil {
		return err
	}
	return w.out.Emit(0, &w.passed)
}

type uniqueAssert struct {
	accuser
	names  spec.Keys
	groups *groups
	seen   int32
}

func (u *uniqueAssert) step(b *vec.Batch, out plugin.Output) error {
	found, err := u.groups.find(b, b.Rows)
	if err != nil {
		return err
	}
	u.broken, u.faults = u.broken[:0], u.faults[:0]
	for k, i := range b.Rows {
		if found[k] == u.seen {
			u.seen++
		} else {
			u.broken = append(u.broken, i)
		}
	}
	u.accuse(b, u.describe)
	if len(u.names) == 1 {
		u.faults.Blame(u.names[0].Name)
	}
	return emitSifted(out, b, b, u.faults)
}

func (u *uniqueAssert) describe(row int32) string {
	parts := make([]string, len(u.names))
	for k, column := range u.groups.columns {
		text := "null"
		if !column.IsNull(row) {
			text = fmt.Sprintf("%.80q", convert.Format(column.Value(row), column.Type))
		}
		parts[k] = u.names[k].Name + " = " + text
	}
	return "an earlier row also has " + strings.Join(parts, " and ") + "; remove one of them, or read the assert's .errors"
}
