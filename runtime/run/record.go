package run

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"time"

	"pkgflow/compiler/bundle"
	"pkgflow/runtime/event"
	"pkgflow/runtime/internal/control"
	"pkgflow/runtime/internal/mask"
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

var jsonString = regexp.MustCompile(`"(?:[^"\\]|\\.)*"`)

// withoutPasswords is what stays of the stored parameters once no resume needs them. A password
// may have been given in one that is no `secret`.
func withoutPasswords(parameters string) string {
	var values map[string]json.RawMessage
	if json.Unmarshal([]byte(parameters), &values) != nil {
		return parameters
	}
	for name, value := range values {
		values[name] = jsonString.ReplaceAllFunc(value, func(quoted []byte) []byte {
			var text string
			if json.Unmarshal(quoted, &text) == nil && mask.Parameter(name, text) != text {
				quoted, _ = json.Marshal(mask.Parameter(name, text)) // a string always can be
			}
			return quoted
		})
	}
	text, _ := json.Marshal(values) // its parts are JSON already
	return string(text)
}

// Abandon gives up the unfinished run with an id or a lineage number: its checkpoints and its
// half-written files go, so nothing can resume it, and retention may remove it.
func Abandon(ctx context.Context, stateAddress, name string) (err error) {
	store, err := openStore(ctx, stateAddress)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, store.Close()) }()
	r, err := store.Find(ctx, name)
	if err != nil {
		return err
	}
	if r == nil {
		return usagef("the state store has no run %s; `pkgrun history` lists them", name)
	}
	held, err := store.Hold(ctx, *r)
	if err != nil {
		return err
	}
	defer held.Release()
	if held.Status == state.Succeeded {
		held.Status = "" // releasing it must not report it
		return usagef("run %s has succeeded, so there is nothing to abandon", r.ID)
	}
	if err := discardUnsealed(ctx, held); err != nil && !errors.Is(err, state.ErrDamaged) {
		return fmt.Errorf("cannot remove the half-written files of run %s: %w", r.ID, err)
	}
	return held.Abandon(withoutPasswords(r.Parameters))
}
