package report

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"pkgflow/cmd/internal/console"
	"pkgflow/runtime/catalog"
	"pkgflow/runtime/event"
)

// mostProblems is how many errors, and how many warnings, a summary has.
const mostProblems = 20

type summary struct {
	heading
	Steps    []step    `json:"steps"`
	Errors   []problem `json:"errors"`
	Warnings []problem `json:"warnings"`
	// Resume is the command that continues the run, if that is known.
	Resume []string `json:"resume,omitempty"`
}

type step struct {
	catalog.Step
	Pace *catalog.Pace `json:"pace,omitempty"`
}

type problem struct {
	catalog.Message
	SourceLine string `json:"source_line,omitempty"`
}

// Show says how a run went, why it failed and where its time went.
func Show(ctx context.Context, store *catalog.Catalog, r catalog.Run) (Report, error) {
	h, noHeading := headingOf(ctx, store, r)
	s := summary{heading: h, Steps: []step{}}
	steps, noSteps := store.Steps(ctx, r)
	for _, one := range steps {
		s.Steps = append(s.Steps, step{one, catalog.PaceOf(one.Components)})
	}
	if last := len(h.Processes) - 1; last >= 0 && r.Resumable {
		s.Resume = h.Processes[last].Command
	}
	var noErrors, noWarnings error
	s.Errors, noErrors = s.problems(ctx, store, event.Critical)
	s.Warnings, noWarnings = s.problems(ctx, store, event.Warn)
	return s, errors.Join(noHeading, noSteps, noErrors, noWarnings)
}

// problems returns the first of the run's latest process.
func (s summary) problems(ctx context.Context, store *catalog.Catalog, level event.Level) ([]problem, error) {
	filter := catalog.MessageFilter{Level: level, Exactly: true, Process: len(s.Processes), Limit: mostProblems}
	messages, err := store.Messages(ctx, s.Run, filter)
	problems := make([]problem, len(messages))
	for i, m := range messages {
		problems[i].Message = m
		if m.Version == "" {
			continue
		}
		// One that a later release stored still has its message.
		if source, err := store.Source(ctx, m.Version); err == nil {
			if lines := strings.Split(string(source.Files[m.File]), "\n"); m.Line >= 1 && m.Line <= len(lines) {
				problems[i].SourceLine = lines[m.Line-1]
			}
		}
	}
	return problems, err
}

func (s summary) Text() string {
	var p page
	r := s.Run
	s.write(&p)
	if len(s.Processes) == 0 {
		p.line("")
		p.line(unrecorded)
	} else {
		p.row("Took", fmt.Sprintf("%s, with %s of CPU, %s of memory at most and %s spilled",
			console.Brief(r.Duration), console.Brief(r.CPU), size(r.PeakMemory), size(r.Spilled)))
		p.row("Rows", fmt.Sprintf("%s read, %s written, %s rejected", console.Grouped(r.RowsRead), console.Grouped(r.RowsWritten), console.Grouped(r.RowsRejected)))
	}
	s.writeSteps(&p)
	s.writePaces(&p)
	s.writeProblems(&p)
	if s.Resume != nil {
		p.line("")
		p.line("Resume it with: %s", console.Command(s.Resume))
	} else if r.Resumable {
		p.line("")
		p.line("To resume it, add --resume-run %s to the command that started it.", r.ID)
	}
	return p.String()
}

func size(bytes int64) string {
	if bytes == 0 {
		return "nothing"
	}
	if bytes < 1<<20 {
		return console.Counted(bytes, "byte")
	}
	return console.Grouped((bytes+1<<19)>>20) + " MiB"
}

func (s summary) writeSteps(p *page) {
	const mostWorkers = 3
	// Steps that run side by side start in any order, but each belongs below its container.
	first := map[string]int{}
	for i, one := range s.Steps {
		first[one.Step.Step] = i
	}
	place := func(path string) (order []int) {
		for end, letter := range path + "/" {
			if letter == '/' {
				order = append(order, first[path[:end]])
			}
		}
		return order
	}
	steps := slices.DeleteFunc(slices.Clone(s.Steps), func(one step) bool { return one.Step.Step == "" })
	slices.SortStableFunc(steps, func(a, b step) int { return slices.Compare(place(a.Step.Step), place(b.Step.Step)) })
	for i, one := range steps {
		if i == 0 {
			p.line("")
			p.row("STEP", "RESULT", "TIME", "DETAIL")
		}
		detail := ""
		if one.Attempts > 1 {
			detail = "ran " + console.Counted(one.Attempts, "time")
		}
		if one.Attempts > 1 && one.Failures > 0 {
			detail += ", failed " + console.Counted(one.Failures, "time")
		}
		if len(one.Workers) > 0 {
			detail = strings.TrimSpace(detail + " on " + strings.Join(one.Workers[:min(len(one.Workers), mostWorkers)], ", "))
		}
		if more := len(one.Workers) - mostWorkers; more > 0 {
			detail += fmt.Sprintf(" and %d more", more)
		}
		p.row(one.Step.Step, string(one.Result), took(one.Duration), detail)
		for _, c := range one.Components {
			p.row("  "+c.Name, console.Counted(c.Rows, "row"), took(c.Time), console.OtherCounts(c))
		}
	}
}

// writePaces names the dataflows that took the most time first.
func (s summary) writePaces(p *page) {
	const mostNamed = 5
	flows := slices.DeleteFunc(slices.Clone(s.Steps), func(one step) bool { return one.Pace == nil })
	slices.SortStableFunc(flows, func(a, b step) int { return cmp.Compare(b.Duration, a.Duration) })
	for i, flow := range flows[:min(len(flows), mostNamed)] {
		if i == 0 {
			p.line("")
		}
		p.line("%s was held back by its %s (%.0f%% of its time); the slowest component was %s (%.0f%%).",
			flow.Step.Step, flow.Pace.HeldBackBy, 100*flow.Pace.Share, flow.Pace.Slowest, 100*flow.Pace.SlowestShare)
	}
}

func (s summary) writeProblems(p *page) {
	for i, one := range slices.Concat(s.Warnings, s.Errors) {
		if i == 0 {
			p.line("")
		}
		p.text.WriteString(logLine(s.Run, one.Message))
		if one.SourceLine != "" {
			p.line("%6d | %s", one.Line, one.SourceLine)
		}
	}
	if shown := int64(len(s.Errors) + len(s.Warnings)); shown < s.Run.Errors+s.Run.Warnings {
		p.line("")
		p.line("In all it had %s and %s; --log prints them.", console.Counted(s.Run.Errors, "error"), console.Counted(s.Run.Warnings, "warning"))
	}
}
