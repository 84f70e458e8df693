package console_test

import (
	"strings"
	"testing"
	"time"
	"unicode"
	"unicode/utf8"

	"pgregory.net/rapid"

	"pkgflow/cmd/internal/console"
	"pkgflow/runtime/event"
)

func TestPlainProgressComesEveryTenSeconds(t *testing.T) {
	var log strings.Builder
	c := console.New(&log, console.Options{Level: event.Info})
	start := time.Date(2025, 3, 4, 2, 0, 0, 0, time.UTC)
	c.Hear(event.Event{Kind: event.Start, Level: event.Debug, Time: start, Step: "load", Form: "dataflow"})
	for second := range int64(25) {
		c.Hear(event.Event{
			Kind: event.Progress, Time: start.Add(time.Duration(second) * time.Second), Step: "load", Form: "dataflow",
			Components: []event.Component{
				{Class: "source", Rows: second * 1500, Done: second, Total: 40},
				{Class: "destination", Rows: second},
			},
		})
	}
	c.Close()
	want := "2025-03-04T02:00:10Z info load: 15,000 rows, 1,500 rows/s, 25%\n" +
		"2025-03-04T02:00:20Z info load: 30,000 rows, 1,500 rows/s, 50%\n"
	if log.String() != want {
		t.Errorf("got\n%swant\n%s", log.String(), want)
	}
}

func TestNoTextForgesALineOrSteersTheTerminal(t *testing.T) {
	text := rapid.OneOf(rapid.String(), rapid.Map(rapid.SliceOf(rapid.Byte()), func(b []byte) string { return string(b) }))
	rapid.Check(t, func(t *rapid.T) {
		var log strings.Builder
		console.New(&log, console.Options{Level: event.Info, JSON: rapid.Bool().Draw(t, "json")}).Hear(event.Event{
			Kind: event.Error, Level: event.Critical,
			Step: text.Draw(t, "step"), Code: text.Draw(t, "code"), Message: text.Draw(t, "message"), Place: text.Draw(t, "place"),
		})
		line, ended := strings.CutSuffix(strings.ReplaceAll(log.String(), "\n    | ", ""), "\n")
		control := strings.ContainsFunc(line, func(r rune) bool { return r != '\t' && unicode.IsControl(r) })
		if !ended || control || !utf8.ValidString(line) {
			t.Fatalf("unsafe log %q", log.String())
		}
	})
}
