package check

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"pkgflow/cmd/internal/console"
	"pkgflow/lang/diag"
)

// WriteGitHub writes one workflow command of GitHub Actions for each diagnostic.
func WriteGitHub(w io.Writer, found diag.List) error {
	data := strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	property := strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
	root := os.Getenv("GITHUB_WORKSPACE")
	for _, d := range found {
		at := d.Span
		place := "file=" + console.Escape(property.Replace(filepath.ToSlash(below(root, at.File()))))
		if !at.IsZero() {
			place += fmt.Sprintf(",line=%d,endLine=%d", at.Start.Line, at.End.Line)
		}
		// GitHub takes columns only within one line, and counts the last one in.
		if !at.IsZero() && at.Start.Line == at.End.Line {
			place += fmt.Sprintf(",col=%d,endColumn=%d", at.Start.Column, max(at.Start.Column, at.End.Column-1))
		}
		text := withRemedy(d)
		for _, note := range d.Notes {
			text += "\n" + note.Span.String() + ": note: " + note.Message
		}
		if _, err := fmt.Fprintf(w, "::%s %s,title=%s::%s\n", d.Severity, place, d.Code, console.Escape(data.Replace(text))); err != nil {
			return err
		}
	}
	return nil
}

func withRemedy(d diag.Diagnostic) string {
	if d.Remedy == "" {
		return d.Message
	}
	return d.Message + "\nremedy: " + d.Remedy
}

// below returns a path from root, where "" is the working directory, or else the absolute path.
func below(root, path string) string {
	top, topErr := filepath.Abs(root)
	absolute, err := filepath.Abs(path)
	if topErr != nil || err != nil {
		return path
	}
	if relative, err := filepath.Rel(top, absolute); err == nil && filepath.IsLocal(relative) {
		return relative
	}
	return absolute
}
