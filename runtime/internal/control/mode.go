package control

import (
	"context"

	"pkgflow/compiler/ir"
	"pkgflow/runtime/internal/journal"
)

// CheckpointMode evaluates the package's `checkpoint`, which is needed before there is a run.
func CheckpointMode(config Config) (string, error) {
	if ir.Find(config.Package.Root.Options, "checkpoint") == nil {
		return defaultOptions().Checkpoint, nil
	}
	config.Identity, config.Journal = Identity{ID: noRunID}, journal.New(nil)
	root := New(config).root(context.Background())
	if err := root.declareVariables(); err != nil {
		return "", err
	}
	err := root.readOptions()
	return root.options.Checkpoint, err
}

const noRunID = "00000000-0000-0000-0000-000000000000"
