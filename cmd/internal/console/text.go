package console

import (
	"fmt"
	"io"
	"strings"
	"text/tabwriter"
	"time"

	"pkgflow/lang/diag"
	"pkgflow/runtime/event"
)

// textFormat writes `TIME LEVEL[code] STEP: MESSAGE (PLACE)`.
type textFormat struct{}

// Line returns an event as the text log has it.
func Line(e event.Event) string {
	var line strings.Builder
	textFormat{}.event(&line, e)
	return line.String()
}

func (textFormat) event(w io.Writer, e event.Event) {
	head := e.Time.UTC().Format(time.RFC3339) + " " + string(e.Level)
	if e.Code != "" && e.Code != string(e.Level) { // a plain warning has no code but "warning"
		head += "[" + e.Code + "]"
	}
	if step := Instance(e); step != "" {
		head += " " + step
	}
	if e.Attempt > 1 {
		head += fmt.Sprintf(" (attempt %d)", e.Attempt)
	}
	message, place := e.Message, ""
	switch e.Kind {
	case event.Start:
		message = "started"
	case event.Finish:
		message = string(e.Result) + " in " + Brief(e.Duration)
	}
	if e.Place != "" {
		place = " (" + e.Place + ")"
	}
	fmt.Fprintf(w, "%s: %s%s\n", Escape(head), escapeLines(message), Escape(place))
}

func (textFormat) diagnostic(w io.Writer, d diag.Diagnostic) {
	_ = WriteDiagnostics(w, diag.List{d})
}

func (textFormat) summary(w io.Writer, s *summary) {
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	for _, step := range s.steps() {
		fmt.Fprintf(table, "%s\t%s\t%s\n", Escape(step.Step), results(step.Results), step.time())
		for _, c := range step.Components {
			fmt.Fprintf(table, "  %s\t%s\t%s\n", Escape(c.Name), Counted(c.Rows, "row"), Escape(OtherCounts(c)))
		}
	}
	_ = table.Flush() // into memory
	var trimmed strings.Builder
	for line := range strings.Lines(text.String()) {
		trimmed.WriteString(strings.TrimRight(line, " \n") + "\n")
	}
	if s.unlisted > 0 {
		fmt.Fprintf(&trimmed, "and %s more steps\n", Grouped(s.unlisted))
	}
	fmt.Fprintf(w, "%s%s %s in %s\n", trimmed.String(), Escape(s.run.Package), s.run.Result, Brief(s.run.Duration))
}

// results gives "succeeded" for a step that came up once, and else "9 succeeded, 1 failed".
func results(counts []event.Count) string {
	if len(counts) == 1 && counts[0].Value == 1 {
		return counts[0].Name
	}
	parts := make([]string, len(counts))
	for i, count := range counts {
		parts[i] = Grouped(count.Value) + " " + count.Name
	}
	return strings.Join(parts, ", ")
}

func (t *tally) time() string {
	if t.Duration == 0 {
		return ""
	}
	return Brief(t.Duration)
}

// OtherCounts words a component's named outputs and its notes.
func OtherCounts(c event.Component) string {
	var parts []string
	for _, output := range c.Outputs {
		parts = append(parts, Grouped(output.Value)+" to ."+output.Name)
	}
	for _, note := range c.Notes {
		parts = append(parts, Noted(note.Value, note.Name))
	}
	return strings.Join(parts, ", ")
}
