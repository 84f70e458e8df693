package functions

import (
	"strconv"

	"pkgflow/compiler/spec"
	"pkgflow/runtime/vec"
)

func bitOperations() []function {
	declare := func(name, second, doc, example string, compute func(*row) error) function {
		return function{spec.Function{
			Name: name, Params: params(integer("a"), integer(second)), Result: intType, Doc: doc, Example: example,
		}, perRow(compute)}
	}
	return []function{
		declare("bitand", "b", "Gives the bits that both have.", `bitand(12, 10) == 8`, func(r *row) error { return r.setInt(r.int(0) & r.int(1)) }),
		declare("bitor", "b", "Gives the bits that either has.", `bitor(12, 10) == 14`, func(r *row) error { return r.setInt(r.int(0) | r.int(1)) }),
		declare("bitxor", "b", "Gives the bits that just one has.", `bitxor(12, 10) == 6`, func(r *row) error { return r.setInt(r.int(0) ^ r.int(1)) }),
		declare("bitnand", "b", "Gives the bits of a that b lacks.", `bitnand(12, 10) == 4`, func(r *row) error { return r.setInt(r.int(0) &^ r.int(1)) }),
		declare("bitshl", "n", "Shifts left by n bits. Overflow is an error.", `bitshl(3, 2) == 12`, shifting(func(a, n int64) (int64, bool) { return a << n, a<<n>>n == a })),
		declare("bitshr", "n", "Shifts right by n bits, and keeps the sign.", `bitshr(-8, 1) == -4`, shifting(func(a, n int64) (int64, bool) { return a >> n, true })),
		declare("bitushr", "n", "Shifts right by n bits, and fills with zeros.", `bitushr(-1, 60) == 15`, shifting(func(a, n int64) (int64, bool) { return int64(uint64(a) >> n), true })),
		{spec.Function{
			Name: "bitnot", Params: params(integer("a")), Result: intType,
			Doc: "Flips all 64 bits.", Example: `bitnot(170) == -171`,
		}, perRow(func(r *row) error { return r.setInt(^r.int(0)) })},
		{spec.Function{
			Name: "hex", Params: params(integer("n")), Result: stringType,
			Doc: "Writes an int in hexadecimal capitals; a negative one as its 64 bits.", Example: `hex(750) == "2EE"`,
		}, perRow(func(r *row) error {
			result := strconv.AppendUint(r.out.Text, uint64(r.int(0)), 16)
			for k := len(r.out.Text); k < len(result); k++ {
				if result[k] >= 'a' {
					result[k] -= 'a' - 'A'
				}
			}
			return r.setText(result)
		})},
	}
}

func shifting(shift func(a, n int64) (result int64, fits bool)) func(*row) error {
	return func(r *row) error {
		n, err := r.atLeast(1, 0, "number of bits")
		if err != nil {
			return err
		}
		result, fits := shift(r.int(0), n)
		if !fits {
			return fail(vec.CodeOverflow, "%d shifted by %d bits does not fit an int; mask it with bitand first", r.int(0), n)
		}
		return r.setInt(result)
	}
}
