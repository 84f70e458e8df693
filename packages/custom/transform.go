package custom

import (
	"pkgflow/compiler/spec"
	"pkgflow/compiler/types"
	"pkgflow/runtime/plugin"
	"pkgflow/runtime/vec"
)

type luhn struct {
	Number spec.RowExpr `doc:"The number whose last digit is its check digit."`
}

var luhnTransform = plugin.NewTransform(spec.Def[luhn]{
	About: spec.About{Name: "luhn", Doc: "Rejects the rows whose check digit is wrong."},
	Outputs: func(p *luhn, c spec.Checker) []spec.Output {
		if !p.Number.Type.Equal(types.Of(types.Int)) {
			c.Errorf("number", "convert it with int()", "number must be an int, and this is %s", p.Number.Type)
		}
		return []spec.Output{{Columns: c.Inputs()[0].Columns}}
	},
}, func(flow plugin.Flow, p *luhn) (plugin.Transform, error) {
	return checker{flow, p}, nil
})

type checker struct {
	flow plugin.Flow
	*luhn
}

func (c checker) NewWorker(_ int, out plugin.Output) (plugin.Worker, error) {
	number, err := c.flow.Compile(c.Number.Expr, plugin.SideBySide(c.flow.Inputs()))
	return &worker{number: number, out: out}, err
}

type worker struct {
	number plugin.Expression
	out    plugin.Output
	faults vec.Faults
	good   vec.Batch
}

func (w *worker) Process(b *vec.Batch) error {
	w.faults = w.faults[:0]
	numbers, rows := w.number.Eval(b, &w.faults)
	for _, i := range rows {
		if !checksOut(numbers.Ints[i]) {
			w.faults.Add(i, "check-digit", "the check digit is wrong; look for a typing mistake")
		}
	}
	faults := w.faults.Sorted()
	if err := w.out.Reject(b, faults); err != nil {
		return err
	}
	w.good = vec.Batch{Cols: b.Cols, Len: b.Len, Rows: faults.Without(w.good.Rows[:0], b.Rows), Origin: b.Origin}
	return w.out.Emit(0, &w.good)
}

func checksOut(number int64) bool {
	var sum int64
	for n := number; n > 0; n /= 100 {
		doubled := n / 10 % 10 * 2
		sum += n%10 + doubled/10 + doubled%10
	}
	return number > 0 && sum%10 == 0
}
