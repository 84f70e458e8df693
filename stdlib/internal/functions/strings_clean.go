package functions

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"pkgflow/compiler/spec"
	"pkgflow/runtime/plugin"
	"pkgflow/runtime/vec"
)

func cleaning() []function {
	s, characters := text("s"), optional(text("characters"))
	return []function{
		{spec.Function{
			Name: "upper", Params: params(s), Result: stringType,
			Doc: "Changes each letter to its capital, whatever the locale.", Example: `upper("café") == "CAFÉ"`,
		}, changingCase('a', unicode.ToUpper)},
		{spec.Function{
			Name: "lower", Params: params(s), Result: stringType,
			Doc: "Changes each letter to lower case, whatever the locale.", Example: `lower("CAFÉ") == "café"`,
		}, changingCase('A', unicode.ToLower)},
		{spec.Function{
			Name: "trim", Params: params(s, characters), Result: stringType,
			Doc: "Takes white space, or any of the characters given, off both ends.", Example: `trim(" a b ") + trim("--c-", "-") == "a bc"`,
		}, trimming(strings.TrimSpace, strings.Trim)},
		{spec.Function{
			Name: "trimLeft", Params: params(s, characters), Result: stringType,
			Doc: "Trims the start only.", Example: `trimLeft("00120", "0") == "120"`,
		}, trimming(func(s string) string { return strings.TrimLeftFunc(s, unicode.IsSpace) }, strings.TrimLeft)},
		{spec.Function{
			Name: "trimRight", Params: params(s, characters), Result: stringType,
			Doc: "Trims the end only.", Example: `trimRight(" a ") == " a"`,
		}, trimming(func(s string) string { return strings.TrimRightFunc(s, unicode.IsSpace) }, strings.TrimRight)},
		{spec.Function{
			Name: "trimPrefix", Params: params(s, optional(text("prefix"))), Result: stringType,
			Doc: "Takes a prefix, or one space, off if it is there.", Example: `trimPrefix("ID-7", "ID-") == "7"`,
		}, perRow(func(r *row) error { return r.setStr(strings.TrimPrefix(r.str(0), r.strOr(1, " "))) })},
		{spec.Function{
			Name: "trimSuffix", Params: params(s, optional(text("suffix"))), Result: stringType,
			Doc: "Takes a suffix, or one space, off if it is there.", Example: `trimSuffix("7 kg", " kg") == "7"`,
		}, perRow(func(r *row) error { return r.setStr(strings.TrimSuffix(r.str(0), r.strOr(1, " "))) })},
	}
}

func trimming(spaces func(string) string, characters func(s, cutset string) string) plugin.Binder {
	return func(call plugin.Call) (plugin.Kernel, error) {
		if len(call.Args) == 2 {
			return rowKernel(func(r *row) error { return r.setStr(characters(r.str(0), r.str(1))) }), nil
		}
		return func(out *vec.Vector, args []*vec.Vector, rows []int32, _ *vec.Faults) {
			from, to := args[0].Strs, out.Strs
			for _, i := range rows {
				s := from[i]
				if s != "" && (!visibleASCII(s[0]) || !visibleASCII(s[len(s)-1])) {
					s = spaces(s)
				}
				to[i] = s
			}
		}, nil
	}
}

func visibleASCII(c byte) bool { return c > ' ' && c < utf8.RuneSelf }

// changingCase flips the 26 ASCII letters from first on, and gives other text to change.
func changingCase(first byte, change func(rune) rune) plugin.Binder {
	var changed [256]byte
	for c := range changed {
		changed[c] = byte(c)
		if byte(c)-first < 26 {
			changed[c] ^= 'a' - 'A'
		}
	}
	kernel := func(out *vec.Vector, args []*vec.Vector, rows []int32, _ *vec.Faults) {
		from, to, buffer := args[0].Strs, out.Strs, out.Text
		for _, i := range rows {
			s, start := from[i], len(buffer)
			buffer = slices.Grow(buffer, len(s))
			result := buffer[start : start+len(s)]
			var seen, flipped byte
			for k := range result {
				c := s[k]
				result[k] = changed[c]
				seen |= c
				flipped |= c ^ changed[c]
			}
			switch {
			case seen >= utf8.RuneSelf:
				buffer = appendMapped(buffer, s, change)
				to[i] = vec.View(buffer[start:])
			case flipped != 0:
				buffer = buffer[:start+len(s)]
				to[i] = vec.View(result)
			default:
				to[i] = s
			}
		}
		out.Text = buffer
	}
	return func(plugin.Call) (plugin.Kernel, error) { return kernel, nil }
}

func appendMapped(dst []byte, s string, change func(rune) rune) []byte {
	for _, c := range s {
		dst = utf8.AppendRune(dst, change(c))
	}
	return dst
}
