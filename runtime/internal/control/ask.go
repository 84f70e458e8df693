package control

import (
	"context"
	"encoding/json"
	"slices"

	"pkgflow/compiler/ir"
	"pkgflow/runtime/internal/journal"
	"pkgflow/runtime/internal/turns"
	"pkgflow/runtime/plugin"
)

func (g *guest) ask(ctx context.Context, question note) (a answer, _ error) {
	text, err := g.lease.Ask(ctx, encode(question))
	if err == nil {
		err = json.Unmarshal([]byte(text), &a)
	}
	return a, err
}

// askOnce is for a question to which one process of the submitter has one answer.
func (g *guest) askOnce(question note) (answer, error) {
	key := g.brief.Sender + encode(question)
	if a, known := g.answers.Get(key); known {
		return a, nil
	}
	a, err := g.ask(g.runner.interrupt, question)
	if err != nil {
		return a, err
	}
	if a.Error == nil {
		g.answers.Add(key, a)
	}
	return a, a.Error.err()
}

func (g *guest) loadChild(file string) (*ir.Package, error) {
	a, err := g.askOnce(note{Load: file})
	if err != nil {
		return nil, err
	}
	pkg, err := g.version(g.runner.interrupt, file, a.Hash)
	if err != nil {
		return nil, plugin.Errorf(codeQueue, "the worker %s refuses the work: %w", g.Name, err)
	}
	g.children.Store(pkg, file)
	return pkg, nil
}

// configure takes a child's settings from the submitter's configuration, and its secrets from the worker's.
func (g *guest) configure(child *ir.Package, unset []string) (map[string]Setting, error) {
	if len(unset) == 0 {
		return nil, nil
	}
	file, _ := g.children.Load(child)
	a, err := g.askOnce(note{Load: file.(string), Unset: unset})
	settings := map[string]Setting{}
	for name, value := range a.Settings {
		if settings[name] = (Setting{Value: value.Value}); err == nil && value.Secret() {
			settings[name], err = g.secret(child, name, false)
		}
	}
	return settings, err
}

// handleThere has the submitter run a handler of a stand-in, where the variables around it live.
func (g *guest) handleThere(ctx context.Context, handler *frame, failsStep bool) error {
	r, h := g.runner, handler.heard
	// The handler may read and assign what a step here would, so the two take turns.
	release, err := r.turns.Take(ctx, handler.owner, []turns.Need{r.assignmentTurn()})
	if err != nil {
		return nil // the step is being cancelled, as a handler here would be
	}
	defer release()
	call := &handlerCall{
		Scope: slices.Index(g.frames, handler.parent), Handler: handler.step.Name, FailsStep: failsStep, Iterations: handler.iterations,
		Event: h.event, Source: h.source, Message: h.message, Code: h.code, Succeeded: h.succeeded,
	}
	for v, value := range h.then {
		if a := (journal.Set{Variable: v, Value: value}).Assignment(); !a.Value.Secret() {
			call.Then = append(call.Then, a)
		}
	}
	var a answer
	if err = r.stored(r.Journal.Save()); err == nil {
		a, err = g.ask(ctx, note{Handle: call})
	}
	if a.After != nil {
		g.receive(a.After)
	}
	if !failsStep {
		return nil
	}
	if err != nil {
		return err
	}
	return a.Error.err()
}
