package console

import (
	"encoding/json"
	"io"
	"strings"
	"time"

	"pkgflow/lang/diag"
	"pkgflow/runtime/event"
)

// jsonFormat writes one object a line.
type jsonFormat struct{}

func (jsonFormat) event(w io.Writer, e event.Event) { writeJSON(w, e) }

func (jsonFormat) diagnostic(w io.Writer, d diag.Diagnostic) {
	e := event.Event{
		Kind: event.Error, Level: event.Critical, Time: time.Now().UTC(),
		Code: d.Code.Name, Message: d.Message, Place: d.Span.String(),
	}
	if d.Severity == diag.Warning {
		e.Kind, e.Level = event.Warning, event.Warn
	}
	if d.Remedy != "" {
		e.Message += "; " + d.Remedy
	}
	writeJSON(w, e)
}

func (jsonFormat) summary(w io.Writer, s *summary) {
	last := s.run
	last.Kind, last.Level = "summary", event.Info
	writeJSON(w, struct {
		event.Event
		Steps    []*tally `json:"steps"`
		Unlisted int64    `json:"unlisted_steps,omitempty"`
	}{last, s.steps(), s.unlisted})
}

func writeJSON[T any](w io.Writer, value T) {
	var line strings.Builder
	encoder := json.NewEncoder(&line)
	encoder.SetEscapeHTML(false)
	if encoder.Encode(value) == nil {
		_, _ = io.WriteString(w, escapeJSON(line.String()))
	}
}

// WriteJSON writes one indented value, with nothing in it that could command a terminal.
func WriteJSON[T any](w io.Writer, value T) error {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(value); err != nil {
		return err
	}
	_, err := io.WriteString(w, escapeJSON(text.String()))
	return err
}
