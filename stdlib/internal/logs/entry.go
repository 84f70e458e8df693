package logs

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"pkgflow/runtime/event"
)

const timeLayout = "2006-01-02T15:04:05.000000Z"

type field struct{ name, value string }

// fieldsOf returns what applies to an event, apart from its message and its row counts.
func fieldsOf(e event.Event) []field {
	fields := []field{
		{"time", e.Time.UTC().Format(timeLayout)},
		{"level", string(levelOf(e))},
		{"event", string(e.Kind)},
		{"run_id", e.RunID},
		{"machine", e.Machine},
		{"user", e.User},
		{"package", e.Package},
		{"step", e.Step},
		{"iterations", iterationsOf(e)},
		{"attempt", strconv.Itoa(max(e.Attempt, 1))},
		{"result", string(e.Result)},
		{"code", e.Code},
		{"place", e.Place},
	}
	if e.Kind == event.Finish {
		fields = append(fields, field{"duration_ms", strconv.FormatInt(e.Duration.Milliseconds(), 10)})
	}
	return slices.DeleteFunc(fields, func(f field) bool { return f.value == "" })
}

func iterationsOf(e event.Event) string {
	numbers := make([]string, len(e.Iterations))
	for i, n := range e.Iterations {
		numbers[i] = strconv.Itoa(n)
	}
	return strings.Join(numbers, ",")
}

// rowsOf names a dataflow's counts as expressions do: "sales", "sales.errors".
func rowsOf(e event.Event) (counts []event.Count) {
	for _, c := range e.Components {
		counts = append(counts, event.Count{Name: c.Name, Value: c.Rows})
		for _, output := range c.Outputs {
			counts = append(counts, event.Count{Name: c.Name + "." + output.Name, Value: output.Value})
		}
	}
	return counts
}

func textLine(e event.Event) string {
	fields := fieldsOf(e)
	for _, count := range rowsOf(e) {
		fields = append(fields, field{"rows." + count.Name, strconv.FormatInt(count.Value, 10)})
	}
	if e.Message != "" {
		fields = append(fields, field{"message", e.Message})
	}
	pairs := make([]string, len(fields))
	for i, f := range fields {
		if quoted := strconv.Quote(f.value); len(quoted) > len(f.value)+2 || strings.ContainsAny(f.value, " =") {
			f.value = quoted
		}
		pairs[i] = f.name + "=" + f.value
	}
	return strings.Join(pairs, " ")
}

func jsonLine(e event.Event) string {
	e.Level = levelOf(e)
	var encoded, safe strings.Builder
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(e) // it has only strings, numbers and the present time
	// encoding/json lets through some characters at which other programs end a line.
	for _, r := range strings.TrimSuffix(encoded.String(), "\n") {
		if unicode.In(r, unicode.Cc, unicode.Bidi_Control) {
			fmt.Fprintf(&safe, `\u%04x`, r)
		} else {
			safe.WriteRune(r)
		}
	}
	return safe.String()
}

// spellControls keeps tabs and line breaks, and writes as \x00 what XML or a database refuses.
func spellControls(text string) string {
	var safe strings.Builder
	for i, r := range text {
		switch {
		case r == unicode.ReplacementChar && !strings.HasPrefix(text[i:], string(r)):
			fmt.Fprintf(&safe, `\x%02x`, text[i])
		case r == '\t' || r == '\n' || r == '\r':
			safe.WriteRune(r)
		case r == 0xFFFE || r == 0xFFFF || unicode.In(r, unicode.Cc, unicode.Zl, unicode.Zp, unicode.Bidi_Control):
			safe.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		default:
			safe.WriteRune(r)
		}
	}
	return safe.String()
}
