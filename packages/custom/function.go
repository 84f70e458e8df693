package custom

import (
	"pkgflow/compiler/spec"
	"pkgflow/compiler/types"
	"pkgflow/runtime/plugin"
	"pkgflow/runtime/vec"
)

var lastFourFunction = plugin.NewFunction(spec.Function{
	Name: "lastFour", Doc: "Gives the last four digits of a number.", Example: `lastFour(123456) == 3456`,
	Params: []spec.Param{{Name: "number", Accepts: []types.Kind{types.Int}}},
	Result: types.Of(types.Int),
}, func(plugin.Call) (plugin.Kernel, error) {
	return func(out *vec.Vector, args []*vec.Vector, rows []int32, _ *vec.Faults) {
		for _, i := range rows {
			out.Ints[i] = args[0].Ints[i] % 10_000
		}
	}, nil
})
