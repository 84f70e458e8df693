package complete

import (
	"embed"
	"strings"
)

//go:embed scripts
var scripts embed.FS

// Script returns what makes a shell ask the named program for an Answer, or "" for an unknown shell.
func Script(shell, program string) string {
	text, _ := scripts.ReadFile("scripts/" + shell)
	return strings.NewReplacer("PROGRAM", program, "\r\n", "\n").Replace(string(text))
}
