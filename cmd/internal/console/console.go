// Package console shows a run to the person or the scheduler that started it: log lines,
// progress, and a summary at the end.
package console

import (
	"cmp"
	"io"
	"os"
	"strings"
	"sync"
	"time"

	"golang.org/x/term"

	"pkgflow/lang/diag"
	"pkgflow/runtime/event"
)

// Options says how to log.
type Options struct {
	JSON bool
	// Level is the least that is logged, where a step has no log_level. Progress and the
	// summary count as event.Info.
	Level event.Level
}

// format writes the parts of the log. Write errors are dropped: they must not fail a load.
type format interface {
	event(io.Writer, event.Event)
	diagnostic(io.Writer, diag.Diagnostic)
	summary(io.Writer, *summary)
}

// display shows the progress of dataflows. Log lines are written through it.
type display interface {
	io.Writer
	update(progress event.Event, elapsed time.Duration)
	remove(instance string)
	close()
}

// Console is safe for concurrent use.
type Console struct {
	mu      sync.Mutex
	out     io.Writer
	level   event.Level
	format  format
	display display
	started map[string]time.Time // of the dataflows that are running
	summary summary
	closed  bool
	quote   func(place string) string
}

// New returns a Console, which shows live progress if out is a terminal.
func New(out io.Writer, o Options) *Console {
	c := &Console{out: out, level: o.Level, format: textFormat{}, started: map[string]time.Time{}}
	if o.JSON {
		c.format = jsonFormat{}
	}
	c.display = &plainDisplay{Writer: out, format: c.format, shownAt: map[string]time.Duration{}}
	if file, ok := out.(*os.File); ok && !o.JSON && term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb" {
		c.display = &liveDisplay{terminal: file, bars: map[string]*flowBar{}}
	}
	return c
}

// Hear is the event.Subscriber.
func (c *Console) Hear(e event.Event) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.closed || !e.Kind.Logged() {
		return
	}
	c.summary.add(e)
	threshold := cmp.Or(e.Threshold, c.level)
	switch {
	case e.Kind == event.Progress:
		if event.Info.Passes(threshold) {
			c.display.update(e, e.Time.Sub(cmp.Or(c.started[Instance(e)], e.Time)))
		}
		return
	case e.Form == "dataflow" && e.Kind == event.Start:
		c.started[Instance(e)] = e.Time
	case e.Form == "dataflow" && e.Kind == event.Finish:
		delete(c.started, Instance(e))
		c.display.remove(Instance(e))
	}
	if e.Level.Passes(threshold) {
		c.format.event(c.display, e)
		if _, text := c.format.(textFormat); text && c.quote != nil && e.Kind == event.Error {
			if line := c.quote(e.Place); line != "" {
				_, _ = io.WriteString(c.display, "    | "+Escape(line)+"\n")
			}
		}
	}
}

// Quote makes the text log show, below each error, the source line that quote gives for its place.
func (c *Console) Quote(quote func(place string) string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.quote = quote
}

// Warn logs a warning of the command's own.
func (c *Console) Warn(code, message string) {
	c.Hear(event.Event{Kind: event.Warning, Level: event.Warn, Time: time.Now().UTC(), Code: code, Message: message})
}

// Refuse says why a run does not start, whatever the level. It passes over nil.
func (c *Console) Refuse(code string, reasons ...error) {
	for _, reason := range reasons {
		if reason != nil {
			c.Hear(event.Event{
				Kind: event.Error, Level: event.Critical, Threshold: event.Critical,
				Time: time.Now().UTC(), Code: code, Message: reason.Error(),
			})
		}
	}
}

// Diagnose logs the compiler's errors, and its warnings if the level passes them.
func (c *Console) Diagnose(found diag.List) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, d := range found {
		if d.Severity == diag.Error || event.Warn.Passes(c.level) {
			c.format.diagnostic(c.display, d)
		}
	}
}

// Close takes the progress down and, if a run has ended, writes its summary.
func (c *Console) Close() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.closed = true
	c.display.close()
	if c.summary.run.Result != "" && event.Info.Passes(c.level) {
		c.format.summary(c.out, &c.summary)
	}
}

// Instance names a step together with its iterations, as in load_files/load[2].
func Instance(e event.Event) string {
	var name strings.Builder
	name.WriteString(cmp.Or(e.Step, e.Package))
	for _, iteration := range e.Iterations {
		name.WriteString("[" + Grouped(int64(iteration)) + "]")
	}
	return name.String()
}
