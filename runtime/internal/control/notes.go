package control

import (
	"context"
	"encoding/json"
	"errors"

	"pkgflow/compiler/ir"
	"pkgflow/runtime/event"
	"pkgflow/runtime/internal/journal"
	"pkgflow/runtime/plugin"
)

// note is what a worker stores for the submitter. It has events, or one of the others.
type note struct {
	Events []sentEvent `json:"events,omitempty"`
	// Abort is set if a step has failed the whole run.
	Abort   *sentError `json:"abort,omitempty"`
	Outcome *outcome   `json:"outcome,omitempty"`

	// The questions.
	Handle *handlerCall `json:"handle,omitempty"`
	// Load is the file of a child package. With Unset, it asks for the values of those parameters.
	Load  string   `json:"load,omitempty"`
	Unset []string `json:"unset,omitempty"`
}

type answer struct {
	Error *sentError `json:"error,omitempty"`
	// Hash is the version of the package to load.
	Hash string `json:"hash,omitempty"`
	// Settings has the values of parameters; a secret one has only its type.
	Settings map[string]journal.Value `json:"settings,omitempty"`
	// After is what a handler has left.
	After *surroundings `json:"after,omitempty"`
}

// handlerCall asks for a handler of one of the brief's frames to be run.
type handlerCall struct {
	// Scope is the place, among those frames, of the one whose names it sees.
	Scope      int    `json:"scope"`
	Handler    string `json:"handler"`
	FailsStep  bool   `json:"fails_step,omitempty"`
	Iterations []int  `json:"iterations,omitempty"`

	Event     string               `json:"event"`
	Source    string               `json:"source"`
	Message   string               `json:"message,omitempty"`
	Code      string               `json:"code,omitempty"`
	Succeeded bool                 `json:"succeeded,omitempty"`
	Then      []journal.Assignment `json:"then,omitempty"`
}

// outcome is what a body leaves in its frame.
type outcome struct {
	Error *sentError `json:"error,omitempty"`
	journal.Effects
	Counts []event.Component `json:"counts,omitempty"`
}

// stop is why a worker is to cancel.
type stop struct {
	Interrupted bool       `json:"interrupted,omitempty"`
	Cause       *sentError `json:"cause"`
}

// sentEvent has the fields that an event's own JSON leaves out.
type sentEvent struct {
	event.Event
	Threshold  event.Level       `json:"threshold,omitempty"`
	Frame      int64             `json:"frame,omitempty"`
	Parent     int64             `json:"parent,omitempty"`
	File       string            `json:"file,omitempty"`
	Parameters []event.Parameter `json:"parameters,omitempty"`
	Cause      string            `json:"cause,omitempty"`
	Dataset    *event.Dataset    `json:"dataset,omitempty"`
}

func sendEvent(e event.Event) sentEvent {
	return sentEvent{e, e.Threshold, e.Frame, e.Parent, e.File, e.Parameters, e.Cause, e.Dataset}
}

func (s sentEvent) event() event.Event {
	e := s.Event
	e.Threshold, e.Frame, e.Parent, e.File, e.Parameters, e.Dataset = s.Threshold, s.Frame, s.Parent, s.File, s.Parameters, s.Dataset
	e.Cause = s.Cause
	return e
}

// sentError has all that the control flow asks of an error.
type sentError struct {
	Message  string `json:"message"`
	Code     string `json:"code"`
	Pos      ir.Pos `json:"pos,omitzero"`
	Reported bool   `json:"reported,omitempty"`
	Aborted  bool   `json:"aborted,omitempty"`
}

func (r *Runner) sendError(err error) *sentError {
	if err == nil {
		return nil
	}
	return &sentError{r.secrets.Hide(err.Error()), codeOf(err), positionOf(err, ir.Pos{}), isReported(err), errors.Is(err, errAborted)}
}

func (s *sentError) Error() string { return s.Message }

// Unwrap gives what errors.Is found in the error before it was sent.
func (s *sentError) Unwrap() error {
	switch {
	case s.Aborted:
		return errAborted
	case s.Code == codeCancelled:
		return context.Canceled
	}
	return nil
}

func (s *sentError) err() (err error) {
	if s == nil {
		return nil
	}
	if err = (&plugin.Error{Code: s.Code, Err: s}); s.Pos.File != "" {
		err = &placed{s.Pos, err}
	}
	if s.Reported {
		err = &reported{err}
	}
	return err
}

func encode[T brief | note | answer | stop](value T) string {
	data, _ := json.Marshal(value) // they hold nothing that JSON cannot
	return string(data)
}
