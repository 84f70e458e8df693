package report

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"pkgflow/cmd/internal/console"
	"pkgflow/runtime/catalog"
	"pkgflow/runtime/event"
)

type attempts []catalog.Attempt

// AttemptsOf lists every attempt of a run.
func AttemptsOf(ctx context.Context, store *catalog.Catalog, r catalog.Run) (Report, error) {
	all, err := store.Attempts(ctx, r, catalog.AttemptFilter{})
	return attempts(orEmpty(all)), err
}

func (all attempts) Text() string {
	var p page
	p.row("STEP", "PROCESS", "ATTEMPT", "RESULT", "STARTED", "TOOK", "DETAIL")
	for _, a := range all {
		var details []string
		if a.Worker != "" {
			details = append(details, "on "+a.Worker)
		}
		for _, parameter := range a.Parameters {
			details = append(details, parameter.Name+" = "+parameter.Value)
		}
		for _, c := range a.Components {
			details = append(details, c.Name+" "+console.Counted(c.Rows, "row"))
		}
		p.row(console.Instance(event.Event{Step: a.Step, Package: "(package)", Iterations: a.Iterations}), strconv.Itoa(a.Process), strconv.Itoa(a.Attempt),
			string(a.Result), moment(a.Started), took(a.Duration), strings.Join(details, ", "))
	}
	return p.String()
}

type log struct {
	run      catalog.Run
	Messages []catalog.Message `json:"messages"`
}

// LogOf gives a run's messages.
func LogOf(ctx context.Context, store *catalog.Catalog, r catalog.Run) (Report, error) {
	messages, err := store.Messages(ctx, r, catalog.MessageFilter{})
	return log{r, orEmpty(messages)}, err
}

func (l log) Text() string {
	var text strings.Builder
	for _, m := range l.Messages {
		text.WriteString(logLine(l.run, m))
	}
	return text.String()
}

func logLine(r catalog.Run, m catalog.Message) string {
	e := event.Event{Kind: event.Message, Time: m.Time, Level: m.Level, Code: m.Code, Package: r.Package, Step: m.Step, Iterations: m.Iterations, Message: m.Text}
	if m.File != "" {
		e.Place = fmt.Sprintf("%s:%d:%d", m.File, m.Line, m.Column)
	}
	return console.Line(e)
}

type sources []sourceFile

type sourceFile struct {
	catalog.Version
	Name string `json:"name"`
	Text string `json:"text"`
}

// SourceOf gives the stored files of the packages that a run entered.
func SourceOf(ctx context.Context, store *catalog.Catalog, r catalog.Run) (Report, error) {
	versions, err := store.VersionsIn(ctx, r)
	if err == nil && len(versions) == 0 {
		err = fmt.Errorf("%w source of run %s", catalog.ErrNotFound, r.ID)
	}
	var files sources
	for _, v := range versions {
		stored, err := store.Source(ctx, v.Hash)
		if err != nil {
			return nil, err
		}
		others := slices.DeleteFunc(slices.Sorted(maps.Keys(stored.Files)), func(name string) bool { return name == stored.Main })
		for _, name := range append([]string{stored.Main}, others...) {
			files = append(files, sourceFile{v, name, string(stored.Files[name])})
		}
	}
	return files, err
}

func (files sources) Text() string {
	var p page
	for _, f := range files {
		p.line("-- %s, in version %d of %s --", f.Name, f.Number, f.Package)
		for line := range strings.Lines(f.Text) {
			p.line("%s", strings.TrimSuffix(line, "\n"))
		}
	}
	return p.text.String()
}
