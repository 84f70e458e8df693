package functions

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"pkgflow/compiler/spec"
	"pkgflow/compiler/types"
)

func building() []function {
	s := text("s")
	padding := params(s, integer("width"), optional(text("character")))
	return []function{
		{spec.Function{
			Name: "replace", Params: params(s, text("old"), text("new"), optional(integer("n"))), Result: stringType,
			Doc: "Replaces each occurrence of old, or the first n.", Example: `replace("1 000 000", " ", "") == "1000000"`,
		}, perRow(replace)},
		{spec.Function{
			Name: "repeat", Params: params(s, integer("n")), Result: stringType,
			Doc: "Writes s n times.", Example: `repeat("ab", 2) == "abab"`,
		}, perRow(repeat)},
		{spec.Function{
			Name: "reverse", Params: params(param("x", types.String, types.List)), Infer: likeFirst,
			Doc: "Reverses a string's characters or a list's items.", Example: `reverse("café") == "éfac"`,
		}, perRow(reverse)},
		{spec.Function{
			Name: "padLeft", Params: padding, Infer: checking(2, padCharacter, stringType),
			Doc: "Puts spaces, or the character, before s up to the width. A longer s stays whole.", Example: `padLeft("7", 3, "0") == "007"`,
		}, perRow(func(r *row) error { return pad(r, "", r.str(0)) })},
		{spec.Function{
			Name: "padRight", Params: padding, Infer: checking(2, padCharacter, stringType),
			Doc: "Like `padLeft`, but after s.", Example: `padRight("é", 3) == "é  "`,
		}, perRow(func(r *row) error { return pad(r, r.str(0), "") })},
		{spec.Function{
			Name: "join", Params: params(list("strings"), optional(text("separator"))), Infer: inferJoin,
			Doc: "Joins a list of strings, leaving out nulls.", Example: `join(["a", null, "b"], ", ") == "a, b"`,
		}, perRow(join)},
		{spec.Function{
			Name: "char", Params: params(integer("codePoint")), Result: stringType,
			Doc: "Gives the character that has a Unicode number.", Example: `char(233) == "é"`,
		}, perRow(func(r *row) error {
			n := r.int(0)
			if n < 0 || n > utf8.MaxRune || !utf8.ValidRune(rune(n)) {
				return fmt.Errorf("no character has the number %d; use 0 to 55295 or 57344 to 1114111", n)
			}
			return r.setText(utf8.AppendRune(r.out.Text, rune(n)))
		})},
	}
}

func replace(r *row) error {
	s, old, replacement := r.str(0), r.str(1), r.str(2)
	count := int64(strings.Count(s, old))
	if n := r.intOr(3, -1); n >= 0 {
		count = min(count, n)
	}
	growth := count * int64(len(replacement)-len(old))
	switch {
	case count == 0:
		return r.setStr(s)
	case growth > 0 && int64(len(s))+growth > maxText:
		return errTooMuchText
	case old == "":
		return r.setStr(strings.Replace(s, old, replacement, int(count)))
	}
	result := r.out.Text
	for range count {
		before, after, _ := strings.Cut(s, old)
		result, s = append(append(result, before...), replacement...), after
	}
	return r.setText(append(result, s...))
}

func appendRepeated(dst []byte, s string, n int64) ([]byte, error) {
	if s == "" || n <= 0 {
		return dst, nil
	}
	if n > int64(maxText/len(s)) {
		return dst, fmt.Errorf("cannot write %s %d times: %w", quote(s), n, errTooMuchText)
	}
	dst = slices.Grow(dst, int(n)*len(s))
	for range n {
		dst = append(dst, s...)
	}
	return dst, nil
}

func repeat(r *row) error {
	n, err := r.atLeast(1, 0, "number of repeats")
	if err != nil {
		return err
	}
	result, err := appendRepeated(r.out.Text, r.str(0), n)
	if err != nil {
		return err
	}
	return r.setText(result)
}

func padCharacter(s string) (string, error) {
	if utf8.RuneCountInString(s) != 1 {
		return "", fmt.Errorf("cannot pad with %s; give exactly one character", quote(s))
	}
	return s, nil
}

// pad puts the padding between before and after, one of which is empty.
func pad(r *row, before, after string) error {
	width, err := r.atLeast(1, 0, "width")
	if err != nil {
		return err
	}
	character, err := padCharacter(r.strOr(2, " "))
	if err != nil {
		return err
	}
	missing := width - int64(utf8.RuneCountInString(r.str(0)))
	if missing <= 0 {
		return r.setStr(r.str(0))
	}
	result, err := appendRepeated(append(r.out.Text, before...), character, missing)
	if err != nil {
		return err
	}
	return r.setText(append(result, after...))
}

func reverse(r *row) error {
	if r.kind(0) == types.List {
		items := slices.Clone(r.items(0))
		slices.Reverse(items)
		return r.setItems(items)
	}
	result := r.out.Text
	for s := r.str(0); s != ""; {
		_, size := utf8.DecodeLastRuneInString(s)
		result, s = append(result, s[len(s)-size:]...), s[:len(s)-size]
	}
	return r.setText(result)
}

func inferJoin(args []spec.Arg) (types.Type, error) {
	result := stringType
	result.Secret = itemType(args[0].Type).Secret
	if item := itemType(args[0].Type); !types.Widens(item.Kind, types.String) {
		return result, fmt.Errorf("the items are %s, not strings; convert them with map(list, string(#))", item)
	}
	return result, nil
}

func join(r *row) error {
	result, separator := r.out.Text, ""
	for _, item := range r.items(0) {
		if item.Null {
			continue
		}
		if len(result)-len(r.out.Text)+len(separator)+len(item.Str) > maxText {
			return errTooMuchText
		}
		result, separator = append(append(result, separator...), item.Str...), r.strOr(1, "")
	}
	return r.setText(result)
}
