package transfer

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/bmatcuk/doublestar/v4"

	"pkgflow/compiler/spec"
	"pkgflow/runtime/plugin"
)

// checkPaths keeps line breaks, which would end an FTP command, from any server.
func checkPaths(paths ...string) error {
	for _, p := range paths {
		if p == "" {
			return plugin.Errorf(codeName, `a path on the server is empty; write "." for the folder that you log in to`)
		}
		if strings.ContainsFunc(p, unicode.IsControl) {
			return plugin.Errorf(codeName, "the path %q has a line break or another control character; take it out", p)
		}
	}
	return nil
}

// checkName refuses a name that is not that of one file, inside one folder, on every system.
func checkName(name string) error {
	if name == "" || name == "." || name == ".." || strings.ContainsAny(name, `/\`) ||
		!utf8.ValidString(name) || strings.ContainsFunc(name, unicode.IsControl) {
		return plugin.Errorf(codeName, "%q is not a plain name, in UTF-8 with no slash, backslash or control character; rename the file, or leave it out with a narrower pattern", name)
	}
	return nil
}

func checkPattern(pattern *string) error {
	if pattern != nil && (*pattern == "" || strings.Contains(*pattern, "/") || !doublestar.ValidatePattern(*pattern)) {
		return plugin.Errorf(codeName, `%q is not a pattern for the names in one folder, such as "*.csv"`, *pattern)
	}
	return nil
}

const temporarySuffix = ".pkgtmp"

// picked passes over files that are still being written, as files() does.
func picked(pattern, name string) bool {
	if strings.HasPrefix(name, ".") && strings.HasSuffix(name, temporarySuffix) {
		return false
	}
	// A slash in a name must not hide the file from the pattern: checkName says what is wrong with it.
	return doublestar.MatchUnvalidated(pattern, strings.ReplaceAll(name, "/", "_"))
}

func looksLikePattern(path string) bool { return strings.ContainsAny(path, "*?") }

// checkLiterals reports before the run what would be refused in it.
func checkLiterals(c spec.Checker, pattern *string, paths map[string]string) {
	if err := checkPattern(pattern); err != nil {
		c.Errorf("pattern", "leave the folder out, and close each [ and {", "%v", err)
	}
	for property, path := range paths {
		if err := checkPaths(path); err != nil && c.Known(property) {
			message, remedy, _ := strings.Cut(err.Error(), "; ")
			c.Errorf(property, remedy, "%s", message)
		}
	}
}
