package console

import (
	"runtime"
	"strings"
)

// Command spells words as this system's shell reads them: sh, or PowerShell on Windows.
func Command(words []string) string {
	plain, quote := "_-+=:./@%,", `'\''`
	if runtime.GOOS == "windows" {
		plain, quote = `_-+=:./\`, "''"
	}
	spelled := make([]string, len(words))
	for i, word := range words {
		odd := strings.ContainsFunc(word, func(r rune) bool {
			return (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') && (r < '0' || r > '9') && !strings.ContainsRune(plain, r)
		})
		if spelled[i] = word; odd || word == "" {
			spelled[i] = "'" + strings.ReplaceAll(word, "'", quote) + "'"
		}
	}
	return strings.Join(spelled, " ")
}
