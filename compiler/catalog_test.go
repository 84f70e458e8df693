package compiler_test

import (
	"sync"

	"pkgflow/compiler/ir"
	"pkgflow/compiler/spec"
	"pkgflow/compiler/types"
	"pkgflow/runtime/plugin"
	"pkgflow/stdlib"
)

// The kinds below use the parts of spec that no built-in kind needs to.

type fold struct {
	By      spec.Keys     `is:"ordered"`
	Columns spec.Computed `is:"aggregates,required"`
}

type pair struct {
	Match   spec.Condition
	Columns spec.Computed
}

type vault struct {
	Token string `is:"secret"`
	Label string `default:""`
}

type memo struct {
	Path       spec.Path
	Deprecated bool `default:"false"`
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

var catalog = sync.OnceValue(func() *spec.Catalog {
	c := must(plugin.NewRegistry(stdlib.Extensions()...)).Catalog()
	for _, kind := range []*spec.Kind{
		must(spec.NewKind(ir.ClassTransform, spec.Def[fold]{
			About:   spec.About{Name: "fold"},
			Outputs: func(p *fold, _ spec.Checker) []spec.Output { return []spec.Output{{Columns: p.Columns.Columns()}} },
		})),
		must(spec.NewKind(ir.ClassTransform, spec.Def[pair]{
			About: spec.About{Name: "pair", MinInputs: 2},
			Outputs: func(p *pair, c spec.Checker) []spec.Output {
				return []spec.Output{{Columns: p.Columns.AddTo(c.Inputs()[0].Columns)}}
			},
		})),
		must(spec.NewKind(ir.ClassConnection, spec.Def[vault]{About: spec.About{Name: "vault"}})),
		must(spec.NewKind(ir.ClassLog, spec.Def[memo]{
			About: spec.About{Name: "memo"},
			Check: func(p *memo, c spec.Checker) {
				if p.Deprecated {
					c.Warnf("deprecated", "remove it", "this does nothing")
				}
			},
		})),
	} {
		must(kind, c.AddKind(kind))
	}
	for _, f := range []*spec.Function{
		{Name: "total", Aggregate: true, Params: []spec.Param{{Name: "x", Accepts: []types.Kind{types.Int}}}, Result: types.Of(types.Int)},
		{Name: "dice", Varies: spec.Random, Result: types.Of(types.Int)},
	} {
		must(f, c.AddFunction(f))
	}
	return c
})
