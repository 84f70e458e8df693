package ui

import (
	"net/http"

	"pkgflow/runtime/catalog"
	"pkgflow/runtime/event"
)

const (
	attemptsPerPage = 100
	messagesPerPage = 200
)

type stepView struct {
	report
	Summary        catalog.Step
	Source, Parent string
	Attempts       []catalog.Attempt
	Only           catalog.Result
	Next           string
}

func (s *Site) stepPage(r *http.Request) (p page, err error) {
	ctx, path := r.Context(), r.FormValue("path")
	f, err := s.runFacts(r, path)
	if err != nil {
		return p, err
	}
	if path == "" {
		return page{Redirect: runLink(f.Lineage)}, nil
	}
	summary, ran := f.byPath[path]
	if !ran {
		return p, notFound("run %d has not reached a step %s", f.Lineage, path)
	}
	v := stepView{Summary: summary, Parent: parentOf(path)}
	if v.report, err = s.report(ctx, f, path); err != nil {
		return p, err
	}
	version, _, own := f.home(path)
	if src, err := s.source(ctx, version); err == nil { // else the figure tells why not
		if step := src.find(own); step != nil {
			v.Source = sourceLink(version, step.Pos.File, step.Pos.Line)
		}
	}
	filter := catalog.AttemptFilter{Step: &path, Limit: attemptsPerPage + 1}
	if v.Only, err = choice(r, "result", runResults); err != nil {
		return p, err
	} else if v.Only != "" {
		filter.Results = []catalog.Result{v.Only}
	}
	if filter.After, err = number(r, "after"); err != nil {
		return p, err
	}
	attempts, err := s.catalog.Attempts(ctx, f.Run, filter)
	attempts, more := cut(attempts, attemptsPerPage)
	if v.Attempts = attempts; more {
		v.Next = linkWith(r, "after", attempts[len(attempts)-1].ID)
	}
	return f.page("step", path+" in ", v), err
}

type logLines struct {
	Lineage  int64
	Messages []catalog.Message
}

type logView struct {
	catalog.Run
	Log        logLines
	Levels     []event.Level
	Level      event.Level
	Step, Next string
}

func (s *Site) logPage(r *http.Request) (p page, err error) {
	v := logView{Levels: []event.Level{event.Debug, event.Info, event.Warn, event.Critical}, Step: r.FormValue("step")}
	if v.Run, err = s.catalog.Run(r.Context(), r.PathValue("run")); err != nil {
		return p, err
	}
	if v.Level, err = choice(r, "level", v.Levels); err != nil {
		return p, err
	}
	filter := catalog.MessageFilter{Level: v.Level, Step: v.Step, Limit: messagesPerPage + 1}
	if filter.After, err = number(r, "after"); err != nil {
		return p, err
	}
	messages, err := s.catalog.Messages(r.Context(), v.Run, filter)
	messages, more := cut(messages, messagesPerPage)
	if v.Log = (logLines{v.Lineage, messages}); more {
		v.Next = linkWith(r, "after", messages[len(messages)-1].ID)
	}
	return (&runFacts{Run: v.Run}).page("log", "Log of ", v), err
}
