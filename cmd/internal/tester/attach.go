package tester

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"

	"pkgflow/compiler/ir"
)

// namesFile matches the start of an SQLite statement that opens a file of its own choosing.
// Its group is set for a database in memory.
var namesFile = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?is)(?:^|;)(?:\s|\x{FEFF}|--[^\n]*\n|/\*.*?\*/)*(?:attach\b\s*(?:database\s+)?('(?::memory:)?'\s)?|vacuum\s+(?:\S+\s+)?into\b)`)
})

// opensFiles reports whether the SQL that a task spells out, or has in a file, names a file
// that the test cannot redirect.
func opensFiles(task *ir.Instance) bool {
	for _, p := range task.Properties {
		var spelled strings.Builder
		p.Value.Walk(func(e *ir.Expr) {
			if e.Op == ir.Literal {
				spelled.WriteString(e.Value.Str)
			}
		})
		text := spelled.String()
		if p.Digest != "" {
			if !filepath.IsAbs(text) {
				text = filepath.Join(filepath.Dir(p.Pos.File), text)
			}
			data, _ := os.ReadFile(text) // the task reports a file that cannot be read
			text = string(data)
		}
		for _, match := range namesFile().FindAllStringSubmatch(text, -1) {
			if match[1] == "" {
				return true
			}
		}
	}
	return false
}
