package wizard

import (
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"pkgflow/lang/syntax"
)

// longestName leaves room, within PostgreSQL's 63 bytes, for a number that tells twins apart.
const longestName = 56

// identifier makes a name in snake case that packages and databases take.
func identifier(label, otherwise string) string {
	var b strings.Builder
	var last rune
	for _, r := range strings.NewReplacer("%", " percent ", "#", " number ").Replace(norm.NFC.String(label)) {
		if b.Len() >= longestName-4 {
			break
		}
		if wordly(r) {
			if b.Len() > 0 && (!wordly(last) || unicode.IsLower(last) && unicode.IsUpper(r)) {
				b.WriteByte('_')
			}
			b.WriteRune(unicode.ToLower(r))
		}
		last = r
	}
	switch name := b.String(); {
	case name == "":
		return otherwise
	case !unicode.IsLetter([]rune(name)[0]):
		return "n_" + name
	case syntax.IsReserved(name):
		return name + "_"
	default:
		return name
	}
}

func wordly(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

// spellName puts a column's name in quotes where the language needs them.
func spellName(name string) string {
	odd := strings.ContainsFunc(name, func(r rune) bool { return r != '_' && !wordly(r) })
	if odd || syntax.IsReserved(name) || strings.IndexFunc(name, unicode.IsDigit) == 0 {
		return strconv.Quote(name)
	}
	return name
}
