package console

import (
	"encoding/json"
	"fmt"
	"io"

	"pkgflow/runtime/run"
)

// Findings shows a validation: a line for each finding, and then their counts.
type Findings struct {
	out    io.Writer
	json   bool
	counts map[run.Verdict]int
}

// NewFindings returns a Findings that writes text, or one JSON object a line.
func NewFindings(out io.Writer, json bool) *Findings {
	return &Findings{out: out, json: json, counts: map[run.Verdict]int{}}
}

// Add writes a finding.
func (w *Findings) Add(f run.Finding) {
	w.counts[f.Verdict]++
	if w.json {
		encoded, _ := json.Marshal(f) // it holds only strings
		fmt.Fprintln(w.out, escapeJSON(string(encoded)))
		return
	}
	line := f.Subject
	switch {
	case f.Verdict == run.Passed && f.Origin == "default":
		line += " = " + f.Message + " (default)"
	case f.Verdict == run.Passed && f.Origin != "":
		line += " = " + f.Message + " (from " + f.Origin + ")"
	case f.Verdict != run.Passed:
		line += ": " + f.Message
		if f.Place != "" {
			line += " (" + f.Place + ")"
		}
	}
	fmt.Fprintf(w.out, "%-12s %s\n", f.Verdict, escapeLines(line))
}

// Close ends the text with the counts.
func (w *Findings) Close() {
	if !w.json {
		fmt.Fprintf(w.out, "ok: %d, warnings: %d, errors: %d, not checked: %d\n",
			w.counts[run.Passed], w.counts[run.Doubtful], w.counts[run.Faulty], w.counts[run.Unchecked])
	}
}
