package run

import (
	"context"
	"path/filepath"
	"slices"
	"time"

	"pkgflow/compiler/bundle"
	"pkgflow/runtime/event"
	"pkgflow/runtime/internal/control"
	"pkgflow/runtime/internal/recorder"
	"pkgflow/runtime/internal/state"
	"pkgflow/runtime/internal/tally"
)

// record has the catalog hear a run. What it returns ends that, and applies the store's retention.
func (s *starter) record(ctx context.Context, runner *control.Runner) (finish func(event.Result), err error) {
	if !tally.Recorded {
		return func(event.Result) {}, nil
	}
	config := recorder.Config{Held: s.held, Folder: filepath.Dir(s.File), Machine: s.Machine, User: s.User}
	if snapshot := s.Options.Snapshot; snapshot != nil {
		config.Snapshot = func(file string) (*bundle.Bundle, error) {
			source, _, err := snapshot(file, runner.Loaded(file))
			return source, err
		}
	}
	if s.Options.Command != nil {
		config.Command = append(slices.Clip(s.Options.Command), "--resume-run", s.held.ID)
	}
	r, err := recorder.Start(ctx, config, s.resumed)
	if err != nil {
		return nil, err
	}
	runner.Subscribers = append(slices.Clip(runner.Subscribers), r.Hear)
	return func(result event.Result) {
		if err := r.Finish(result); err != nil && !runner.StoreFailed() {
			s.say(event.Event{Kind: event.Warning, Level: event.Warn, Code: recorder.Code, Message: "the catalog lacks a part of this run: " + err.Error()})
		} else if err := s.retain(ctx); err != nil && !runner.StoreFailed() {
			s.say(event.Event{Kind: event.Warning, Level: event.Warn, Code: recorder.Code, Message: "old runs were not removed: " + err.Error()})
		}
	}, nil
}

func (s *starter) retain(ctx context.Context) error {
	const mostAtOnce = 100 // a backlog does not hold this run up
	rule, err := s.store.Retention(ctx)
	if err != nil || rule == (state.Retention{}) {
		return err
	}
	expired, err := s.store.Expired(ctx, rule, s.held.Package, mostAtOnce)
	if err != nil {
		return err
	}
	return s.store.Remove(ctx, expired)
}

// say tells the subscribers something while no step runs.
func (s *starter) say(e event.Event) {
	e.Time, e.RunID, e.Lineage, e.Package, e.Machine, e.User = time.Now().UTC(), s.held.ID, s.held.Lineage, s.Package.Name, s.Machine, s.User
	for _, hear := range s.Subscribers {
		hear(e)
	}
}
