package syntax

import (
	"slices"
	"strings"
)

// TestSuffix ends the name of a test file: NAME_test.pkg tests NAME.pkg.
const TestSuffix = "_test.pkg"

// IsTest reports whether the file holds tests. One with a package line is a package, whatever its name.
func (f *File) IsTest() bool {
	has := func(keyword Keyword) bool {
		return slices.ContainsFunc(f.Statements, func(s *Statement) bool { return s.Keyword == keyword })
	}
	return strings.HasSuffix(f.Source.Name, TestSuffix) && !has(Package)
}

// keywordsOf returns the keywords worth suggesting in a file.
func keywordsOf(file string) []string {
	if strings.HasSuffix(file, TestSuffix) {
		return keywords
	}
	return slices.DeleteFunc(slices.Clone(keywords), func(word string) bool {
		return Keyword(word) == Test || forms[Keyword(word)].head == stepPath
	})
}
