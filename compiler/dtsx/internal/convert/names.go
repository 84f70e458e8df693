package convert

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"pkgflow/lang/syntax"
)

var (
	wordEnds = regexp.MustCompile(`([a-z0-9])([A-Z])`)
	// capitalsEnd finds the start of a word after an abbreviation, but not the s of IDs.
	capitalsEnd = regexp.MustCompile(`([A-Z])([A-Z](?:[a-z]{2}|[a-rt-z]))`)
	gaps        = regexp.MustCompile(`[^\pL\pN]+`)
)

// Snake respells a name in snake case. The result is safe as the name of a file.
func Snake(name, otherwise string) string {
	const longest = 80
	name = capitalsEnd.ReplaceAllString(wordEnds.ReplaceAllString(norm.NFC.String(name), "${1}_$2"), "${1}_$2")
	runes := []rune(gaps.ReplaceAllString(strings.ToLower(name), "_"))
	name = strings.Trim(string(runes[:min(len(runes), longest)]), "_")
	switch {
	case name == "":
		return otherwise
	case unicode.IsDigit(rune(name[0])):
		name = otherwise + "_" + name
	case syntax.IsReserved(name):
		name += "_" + otherwise
	}
	if !syntax.IsName(name) {
		return otherwise
	}
	return name
}

// names is the names that are taken in one place.
type names map[string]bool

// fresh takes a name that neither this nor any of the others has, in any case.
func (taken names) fresh(wanted string, others ...names) string {
	name := wanted
	for n := 2; taken.has(name, others...); n++ {
		name = fmt.Sprintf("%s_%d", wanted, n)
	}
	taken[strings.ToLower(name)] = true
	return name
}

func (taken names) has(name string, others ...names) bool {
	name = strings.ToLower(name)
	for _, other := range others {
		if other[name] {
			return true
		}
	}
	return taken[name]
}

func namesOf(words ...string) names {
	all := names{}
	for _, word := range words {
		all[strings.ToLower(word)] = true
	}
	return all
}

func isBare(name string) bool { return syntax.IsName(name) && !syntax.IsReserved(name) }

// declaredName spells a column's name as a column line has it.
func declaredName(name string) string {
	if isBare(name) {
		return name
	}
	return quote(name)
}

func member(owner, name string) string {
	if isBare(name) {
		return owner + "." + name
	}
	return owner + "[" + quote(name) + "]"
}

// columnName keeps a name that needs no quotes, since the table that it goes to is likely to have it too.
func columnName(name string) string {
	if isBare(name) {
		return name
	}
	return Snake(name, "column")
}

var needlessQuotes = regexp.MustCompile(`\[(\w+)\]|"(\w+)"`)

func tableName(name string) string {
	return needlessQuotes.ReplaceAllString(strings.TrimSpace(name), "$1$2")
}
