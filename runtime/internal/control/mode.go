package control

import (
	"context"

	"pkgflow/compiler/ir"
	"pkgflow/runtime/internal/journal"
	"pkgflow/runtime/internal/state"
)

// CheckpointMode evaluates the package's `checkpoint`, which is needed before there is a run.
func CheckpointMode(config Config) (string, error) {
	if ir.Find(config.Package.Root.Options, "checkpoint") == nil {
		return defaultOptions().Checkpoint, nil
	}
	config.Held = &state.Held{Run: state.Run{ID: noRunID}}
	config.Journal = journal.New(config.Held)
	root := New(config).root(context.Background())
	if err := root.declareVariables(); err != nil {
		return "", err
	}
	err := root.readOptions()
	return root.options.Checkpoint, err
}

const noRunID = "00000000-0000-0000-0000-000000000000"
