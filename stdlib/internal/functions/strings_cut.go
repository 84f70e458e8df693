package functions

import (
	"strings"
	"unicode/utf8"

	"pkgflow/compiler/spec"
	"pkgflow/compiler/types"
)

func cutting() []function {
	s, part, delimiters := text("s"), text("part"), text("delimiters")
	return []function{
		{spec.Function{
			Name: "len", Params: params(param("x", types.String, types.Bytes, types.List)), Result: intType,
			Doc: "Counts a string's characters, or bytes, or a list's items.", Example: `len("café") + len([1, 2]) == 6`,
		}, perRow(length)},
		{spec.Function{
			Name: "left", Params: params(s, integer("n")), Result: stringType,
			Doc: "Gives the first n characters, or all if there are fewer.", Example: `left("Mountain Bike", 8) == "Mountain"`,
		}, perRow(left)},
		{spec.Function{
			Name: "right", Params: params(s, integer("n")), Result: stringType,
			Doc: "Gives the last n characters, or all if there are fewer.", Example: `right("Mountain Bike", 4) == "Bike"`,
		}, perRow(right)},
		{spec.Function{
			Name: "substring", Params: params(s, integer("start"), optional(integer("length"))), Result: stringType,
			Doc: "Gives the characters from start, counted from 0: all, or at most length.", Example: `substring("elephant", 3, 2) == "ph"`,
		}, perRow(substring)},
		{spec.Function{
			Name: "indexOf", Params: params(s, part), Result: intType,
			Doc: "Gives the place, from 0, where part first occurs, or -1.", Example: `indexOf("café au lait", "au") == 5`,
		}, perRow(func(r *row) error { return r.setPlace(strings.Index(r.str(0), r.str(1))) })},
		{spec.Function{
			Name: "lastIndexOf", Params: params(s, part), Result: intType,
			Doc: "Gives the place where part last occurs, or -1.", Example: `lastIndexOf("a.b.c", ".") == 3`,
		}, perRow(func(r *row) error { return r.setPlace(strings.LastIndex(r.str(0), r.str(1))) })},
		{spec.Function{
			Name: "nthIndexOf", Params: params(s, part, integer("n")), Result: intType,
			Doc:     "Gives the place of part's nth occurrence, or -1. The first is 1, and they may overlap.",
			Example: `nthIndexOf("Anderson", "n", 2) == 7`,
		}, perRow(nthIndexOf)},
		{spec.Function{
			Name: "hasPrefix", Params: params(s, text("prefix")), Result: boolType,
			Doc: "Tells whether s starts with prefix.", Example: `hasPrefix("ID-7", "ID")`,
		}, perRow(func(r *row) error { return r.setBool(strings.HasPrefix(r.str(0), r.str(1))) })},
		{spec.Function{
			Name: "hasSuffix", Params: params(s, text("suffix")), Result: boolType,
			Doc: "Tells whether s ends with suffix.", Example: `hasSuffix("a.csv", ".csv")`,
		}, perRow(func(r *row) error { return r.setBool(strings.HasSuffix(r.str(0), r.str(1))) })},
		{spec.Function{
			Name: "split", Params: params(s, text("separator"), optional(integer("n"))), Result: types.ListOf(stringType),
			Doc: "Cuts at each separator, into at most n parts. Empty parts stay.", Example: `split("a,,b", ",")[2] == "b"`,
		}, perRow(splitting(strings.SplitN))},
		{spec.Function{
			Name: "splitAfter", Params: params(s, text("separator"), optional(integer("n"))), Result: types.ListOf(stringType),
			Doc: "Like `split`, but each part keeps its separator.", Example: `splitAfter("a,b", ",")[0] == "a,"`,
		}, perRow(splitting(strings.SplitAfterN))},
		{spec.Function{
			Name: "token", Params: params(s, delimiters, integer("n")), Result: stringType,
			Doc:     "Gives the nth run of characters that are not among the delimiters, or `\"\"`. The first is 1.",
			Example: `token("a, b;c", ",; ", 2) == "b"`,
		}, perRow(token)},
		{spec.Function{
			Name: "tokenCount", Params: params(s, delimiters), Result: intType,
			Doc: "Counts the runs that `token` finds.", Example: `tokenCount("01/12/2011", "/") == 3`,
		}, perRow(tokenCount)},
		{spec.Function{
			Name: "codePoint", Params: params(s), Result: intType.OrNull(),
			Doc: "Gives the Unicode number of the first character, or null for `\"\"`.", Example: `codePoint("M") == 77`,
		}, perRow(func(r *row) error {
			c, size := utf8.DecodeRuneInString(r.str(0))
			if size == 0 {
				return r.setNull()
			}
			return r.setInt(int64(c))
		})},
	}
}

// skipChars returns the place in bytes after n characters, or the end.
func skipChars(s string, n int64) int {
	if n >= int64(len(s)) {
		return len(s)
	}
	for place := range s {
		if n == 0 {
			return place
		}
		n--
	}
	return len(s)
}

func length(r *row) error {
	switch r.kind(0) {
	case types.List:
		return r.setInt(int64(len(r.items(0))))
	case types.Bytes:
		return r.setInt(int64(len(r.str(0))))
	default:
		return r.setInt(int64(utf8.RuneCountInString(r.str(0))))
	}
}

func left(r *row) error {
	n, err := r.atLeast(1, 0, "number of characters")
	if err != nil {
		return err
	}
	return r.setStr(r.str(0)[:skipChars(r.str(0), n)])
}

func right(r *row) error {
	n, err := r.atLeast(1, 0, "number of characters")
	if err != nil {
		return err
	}
	s := r.str(0)
	start := len(s)
	for ; n > 0 && start > 0; n-- {
		_, size := utf8.DecodeLastRuneInString(s[:start])
		start -= size
	}
	return r.setStr(s[start:])
}

func substring(r *row) error {
	start, err := r.atLeast(1, 0, "start")
	if err != nil {
		return err
	}
	rest := r.str(0)[skipChars(r.str(0), start):]
	if !r.has(2) {
		return r.setStr(rest)
	}
	n, err := r.atLeast(2, 0, "length")
	if err != nil {
		return err
	}
	return r.setStr(rest[:skipChars(rest, n)])
}

// setPlace stores a place in the bytes of the first argument, or -1, as a count of characters.
func (r *row) setPlace(place int) error {
	if place > 0 {
		place = utf8.RuneCountInString(r.str(0)[:place])
	}
	return r.setInt(int64(place))
}

func nthIndexOf(r *row) error {
	n, err := r.atLeast(2, 1, "occurrence")
	if err != nil {
		return err
	}
	s := r.str(0)
	for from := 0; from <= len(s); n-- {
		found := strings.Index(s[from:], r.str(1))
		if found < 0 {
			break
		}
		if from += found; n == 1 {
			return r.setPlace(from)
		}
		_, size := utf8.DecodeRuneInString(s[from:])
		from += max(size, 1)
	}
	return r.setInt(-1)
}

func splitting(split func(s, separator string, n int) []string) func(*row) error {
	return func(r *row) error {
		n := r.intOr(2, -1)
		if n < 0 || n > maxItems {
			n = maxItems + 1 // enough to be refused
		}
		return r.setStrings(split(r.str(0), r.str(1), int(n)))
	}
}

// nextToken returns the first token of s, which is empty if there is none, and what follows it.
func nextToken(s, delimiters string) (token, rest string) {
	s = strings.TrimLeft(s, delimiters)
	if end := strings.IndexAny(s, delimiters); end >= 0 {
		return s[:end], s[end:]
	}
	return s, ""
}

func token(r *row) error {
	n, err := r.atLeast(2, 1, "token's number")
	if err != nil {
		return err
	}
	found, rest := nextToken(r.str(0), r.str(1))
	for ; n > 1 && found != ""; n-- {
		found, rest = nextToken(rest, r.str(1))
	}
	return r.setStr(found)
}

func tokenCount(r *row) error {
	var count int64
	for found, rest := nextToken(r.str(0), r.str(1)); found != ""; found, rest = nextToken(rest, r.str(1)) {
		count++
	}
	return r.setInt(count)
}
