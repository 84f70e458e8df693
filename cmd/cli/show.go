package cli

import (
	"context"

	"pkgflow/cmd/internal/report"
	"pkgflow/runtime/catalog"
	"pkgflow/runtime/plugin"
)

type showCommand struct {
	Run      string `arg:"" help:"A run's id or lineage number, or the name of a package for its latest run."`
	Attempts bool   `xor:"part" help:"List every attempt at every step instead."`
	Log      bool   `xor:"part" help:"Print the run's messages instead."`
	Source   bool   `xor:"part" help:"Print the stored source of the packages that it ran instead."`
	formatFlag
	stateFlag
}

func (c *showCommand) execute(*plugin.Registry) int {
	compose := report.Show
	switch {
	case c.Attempts:
		compose = report.AttemptsOf
	case c.Log:
		compose = report.LogOf
	case c.Source:
		compose = report.SourceOf
	}
	return c.consult(func(ctx context.Context, store *catalog.Catalog) error {
		r, err := report.Find(ctx, store, c.Run, true)
		if err != nil {
			return err
		}
		composed, err := compose(ctx, store, r)
		if err != nil {
			return err
		}
		return c.print(composed)
	})
}

type rowLineageCommand struct {
	Value string `arg:"" help:"The system.lineage or the system.run_id with which a row was stamped."`
	formatFlag
	stateFlag
}

func (c *rowLineageCommand) execute(*plugin.Registry) int {
	return c.consult(func(ctx context.Context, store *catalog.Catalog) error {
		r, err := report.Find(ctx, store, c.Value, false)
		if err != nil {
			return err
		}
		origin, err := report.OriginOf(ctx, store, r)
		if err != nil {
			return err
		}
		return c.print(origin)
	})
}
