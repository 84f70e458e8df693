package functions

import (
	"fmt"
	"strings"

	"golang.org/x/text/unicode/norm"
	"golang.org/x/text/width"

	"pkgflow/compiler/spec"
)

// The two kana alphabets lie in the same order, this far apart.
const kanaDistance = 'ァ' - 'ぁ'

func scripts() []function {
	mapping := func(name, doc, example string, change func(string) string) function {
		return function{
			spec.Function{Name: name, Params: params(text("s")), Result: stringType, Doc: doc, Example: example},
			perRow(func(r *row) error { return r.setStr(change(r.str(0))) }),
		}
	}
	return []function{
		{spec.Function{
			Name: "normalize", Params: params(text("s"), optional(text("form"))), Infer: checking(1, findForm, stringType),
			Doc: "Brings text to a Unicode normal form: NFC, unless it is given NFD, NFKC or NFKD.", Example: `normalize("ﬁ①", "NFKC") == "fi1"`,
		}, compiling(1, findForm, func(r *row, form norm.Form) error { return r.setStr(form.String(r.str(0))) })},
		mapping("halfWidth", "Changes full-width characters to half-width ones.", `halfWidth("Ａ１ガ") == "A1ｶﾞ"`, halfWidth),
		mapping("fullWidth", "Changes half-width characters to full-width ones.", `fullWidth("A1ｶﾞ") == "Ａ１ガ"`, fullWidth),
		mapping("hiragana", "Changes full-width katakana to hiragana.", `hiragana("カナ") == "かな"`, shiftingKana('ァ', -kanaDistance)),
		mapping("katakana", "Changes hiragana to katakana.", `katakana("かな") == "カナ"`, shiftingKana('ぁ', kanaDistance)),
	}
}

func findForm(name string) (norm.Form, error) {
	switch strings.ToUpper(name) {
	case "", "NFC":
		return norm.NFC, nil
	case "NFD":
		return norm.NFD, nil
	case "NFKC":
		return norm.NFKC, nil
	case "NFKD":
		return norm.NFKD, nil
	}
	return 0, fmt.Errorf(`there is no normal form %s; use "NFC", "NFD", "NFKC" or "NFKD"`, quote(name))
}

func shiftingKana(first, distance rune) func(string) string {
	const letters, repeatMark = 'ゖ' - 'ぁ' + 1, 'ゝ' - 'ぁ'
	return func(s string) string {
		return strings.Map(func(c rune) rune {
			if n := c - first; n >= 0 && n < letters || n == repeatMark || n == repeatMark+1 {
				return c + distance
			}
			return c
		}, s)
	}
}

// A voiced katakana is one character at full width and two at half width, which the width
// package, mapping one to one, leaves alone.
var splitVoiced, joinVoiced = voicedKatakana()

func voicedKatakana() (split, join *strings.Replacer) {
	var splits, joins []string
	for c := 'ァ'; c <= 'ヺ'; c++ {
		whole := string(c)
		if parts := norm.NFD.String(whole); parts != whole {
			splits, joins = append(splits, whole, parts), append(joins, parts, whole)
		}
	}
	return strings.NewReplacer(splits...), strings.NewReplacer(joins...)
}

func halfWidth(s string) string { return width.Narrow.String(splitVoiced.Replace(s)) }
func fullWidth(s string) string { return joinVoiced.Replace(width.Widen.String(s)) }
