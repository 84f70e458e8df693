package ui

import (
	"fmt"
	"strings"
	"time"
	"unicode/utf8"

	"pkgflow/cmd/internal/console"
)

// moment writes an instant in UTC, as the log does.
func moment(t time.Time) string { return t.UTC().Format(time.DateTime) }

func ago(t time.Time) string {
	switch passed := time.Since(t); {
	case passed < time.Minute:
		return "just now"
	case passed < time.Hour:
		return fmt.Sprintf("%d min ago", passed/time.Minute)
	case passed < 48*time.Hour:
		return fmt.Sprintf("%d h ago", passed/time.Hour)
	default:
		return fmt.Sprintf("%d days ago", passed/(24*time.Hour))
	}
}

// mostTextBytes bounds one message or value on a page.
const mostTextBytes = 4000

// visible keeps a text's lines, spells out what would hide or reorder it, and says so if it cuts it.
func visible(text string) string {
	rest := ""
	if end := mostTextBytes; len(text) > end {
		for end > mostTextBytes-utf8.UTFMax && !utf8.RuneStart(text[end]) {
			end--
		}
		text, rest = text[:end], fmt.Sprintf("… (%d more bytes)", len(text)-end)
	}
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		lines[i] = console.Escape(strings.TrimSuffix(line, "\r"))
	}
	return strings.Join(lines, "\n") + rest
}

func percent(share float64) string { return fmt.Sprintf("%.0f%%", 100*share) }

func size(bytes int64) string {
	if bytes < 1024 {
		return fmt.Sprint(bytes, " B")
	}
	amount, units := float64(bytes)/1024, "KMGTPE"
	for amount >= 1024 {
		amount, units = amount/1024, units[1:]
	}
	return fmt.Sprintf("%.1f %ciB", amount, units[0])
}

// short is enough of a hash to tell versions apart.
func short(hash string) string { return hash[:min(len(hash), 12)] }
