package run

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"pkgflow/compiler/types"
	"pkgflow/runtime/convert"
	"pkgflow/runtime/event"
	"pkgflow/runtime/internal/control"
	"pkgflow/runtime/internal/journal"
	"pkgflow/runtime/internal/state"
	"pkgflow/runtime/spill"
)

// starter decides whether a run starts afresh or continues another.
type starter struct {
	control.Config
	Options Options
	store   *state.Store
	held    *state.Held
	queues  control.Queues
	resumed bool
}

func (s *starter) start(ctx context.Context) (*control.Runner, error) {
	if s.Options.ResumeRun != "" {
		return s.resumeNamed(ctx)
	}
	mode, err := control.CheckpointMode(s.Config)
	if err != nil {
		return nil, err
	}
	if s.Route != nil {
		if mode == "always" {
			mode = "if_exists" // it insists on an unfinished whole run
		}
		if err := s.announceOnly(ctx); err != nil {
			return nil, err
		}
	}
	unfinished, err := s.store.Unfinished(ctx, s.storedName(), s.File)
	if err != nil {
		return nil, err
	}
	parameters := s.storedParameters()
	same := slices.DeleteFunc(slices.Clone(unfinished), func(r state.Run) bool {
		return r.Parameters != parameters && (!r.Ending || r.Parameters != withoutPasswords(parameters))
	})
	switch wanted := !s.Options.Restart && (s.Options.Resume || mode != "never"); {
	case wanted && len(same) > 0:
		return s.resume(ctx, same[0])
	case wanted && mode == "always":
		return nil, errors.New(`the package has checkpoint = "always", and no unfinished run with these parameters to continue; start one with --restart`)
	case wanted && len(unfinished) > 0 && unfinished[0].Status != state.Running:
		s.notify(event.Warn, "starting afresh, because the unfinished run %s had other parameters; --resume-run %[1]s continues that one", unfinished[0].ID)
	}
	for _, r := range same {
		if r.Status != state.Running {
			s.supersede(ctx, r)
		}
	}
	s.held, err = s.store.Begin(ctx, state.Run{
		ID: uuid.NewString(), Package: s.storedName(), File: s.File, Parameters: parameters,
		Started: time.Now().UTC().Truncate(time.Microsecond), Machine: s.Machine, User: s.User,
	})
	if err != nil {
		return nil, err
	}
	s.identify()
	s.Journal = journal.New(s.held)
	return control.New(s.Config), nil
}

// identify tells the control flow of the run that is now held.
func (s *starter) identify() {
	h := s.held
	s.Identity = control.Identity{ID: h.ID, Lineage: h.Lineage, Started: h.Started, Folder: h.Folder()}
	s.Budget = spill.NewBudget(cmp.Or(s.Options.Memory, defaultMemory), h.SpillFolder())
	s.connect()
}

func (s *starter) notify(level event.Level, format string, args ...any) {
	e := event.Event{Kind: event.Message, Level: level, Message: fmt.Sprintf(format, args...)}
	if level == event.Warn {
		e.Kind, e.Code = event.Warning, "checkpoint"
	}
	s.Notices = append(s.Notices, e)
}

// supersede keeps a later --resume from bringing back a run that this one does over, and
// removes the half-written files that it left.
func (s *starter) supersede(ctx context.Context, r state.Run) {
	held, err := s.store.Hold(ctx, r)
	if errors.Is(err, state.ErrHeld) {
		return
	}
	if err == nil {
		defer held.Release()
		err = errors.Join(held.Supersede(), discardUnsealed(ctx, held))
	}
	if err != nil {
		s.notify(event.Warn, "could not tidy up after the unfinished run %s: %v", r.ID, err)
	}
}

func (s *starter) resumeNamed(ctx context.Context) (*control.Runner, error) {
	r, err := s.store.Find(ctx, s.Options.ResumeRun)
	switch {
	case err != nil:
		return nil, err
	case r == nil:
		return nil, noSuchRun(s.Options.ResumeRun)
	case r.Package != s.storedName() && r.File == s.File && strings.Contains(r.Package+s.storedName(), onlyMark):
		return nil, usagef("run %s is of `%s`, not `%s`; give the same --only as it had, if any", r.ID, r.Package, s.storedName())
	case r.Package != s.storedName():
		return nil, usagef("run %s is of the package %s, not %s; give the file %s", r.ID, r.Package, s.Package.Name, r.File)
	}
	var saved map[string]json.RawMessage
	if err := json.Unmarshal([]byte(r.Parameters), &saved); err != nil {
		return nil, fmt.Errorf("the parameters of run %s are damaged in the state store: %w", r.ID, err)
	}
	given := s.Parameters
	s.Parameters = map[string]types.Value{}
	for _, p := range s.declared() {
		_, replaced := given[p.Name]
		if data, ok := saved[p.Name]; ok && !replaced {
			if s.Parameters[p.Name], err = convert.DecodeJSON(data, p.Type); err != nil {
				return nil, usagef("the value that run %s had for %s does not fit its type any more: %w; give one with --set", r.ID, p.Name, err)
			}
		} else if !replaced && p.Value == nil && !p.Type.Nullable {
			return nil, usagef("the parameter %s has no value in run %s, which keeps no secret; give it with --set", p.Name, r.ID)
		}
	}
	maps.Copy(s.Parameters, given)
	return s.resume(ctx, *r)
}

func (s *starter) resume(ctx context.Context, r state.Run) (_ *control.Runner, err error) {
	if s.held, err = s.store.Hold(ctx, r); err != nil {
		return nil, err
	}
	if unreported, err := s.held.Unreported(ctx); unreported || err != nil {
		return nil, cmp.Or(err, errUnreported)
	}
	if s.held.Abandoned {
		return nil, usagef("run %s was abandoned, and its checkpoints are gone; start a new run", r.ID)
	}
	if s.held.Status == state.Succeeded {
		return nil, usagef("run %s has succeeded, so there is nothing to resume", r.ID)
	}
	s.identify()
	if s.Journal, s.Spread, err = control.Resume(ctx, s.Config, s.held, s.storedParameters()); err != nil {
		return nil, err
	}
	s.resumed = true
	if edited := control.New(s.Config).Edited(); len(edited) > 0 && !s.Force {
		return nil, fmt.Errorf("cannot resume run %s: %s had finished, and has since been edited or removed; "+
			"undo that, or use --force to go on without running it again, or --restart", r.ID, strings.Join(edited, ", "))
	}
	s.notify(event.Info, "resuming run %s, which started at %s (%s)", r.ID, r.Started.Format(time.DateTime)+" UTC", r.Status)
	return control.New(s.Config), errors.Join(s.held.Continue(s.storedParameters()), s.Journal.Sync())
}

var errUnreported = errors.New("had succeeded when its process was killed, so nothing is left to do")
