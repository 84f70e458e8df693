package cli

import (
	"context"
	"time"

	"pkgflow/cmd/internal/report"
	"pkgflow/runtime/catalog"
	"pkgflow/runtime/plugin"
)

type historyCommand struct {
	Package string           `placeholder:"NAME" help:"List only the runs of this package."`
	Result  []catalog.Result `enum:"running,succeeded,failed,cancelled,interrupted" placeholder:"RESULT" help:"List only the runs that are running, succeeded, failed, cancelled or interrupted; commas part several."`
	Since   momentFlag       `placeholder:"TIME" help:"List only the runs that started then or later: a time ago, as in 12h or 7d, or one in UTC, as in 2025-03-01 or 2025-03-01T22:00."`
	Until   momentFlag       `placeholder:"TIME" help:"List only the runs that started before then."`
	Latest  bool             `help:"List the latest run of each package, if the other flags pass it."`
	Limit   *uint32          `placeholder:"N" help:"How many runs to list: 20 by default, and 0 for all."`
	formatFlag
	stateFlag
}

func (c *historyCommand) execute(*plugin.Registry) int {
	const usualLimit = 20
	filter := catalog.Filter{Package: c.Package, Results: c.Result, Since: time.Time(c.Since), Until: time.Time(c.Until), Latest: c.Latest}
	if c.Limit != nil {
		filter.Limit = int(*c.Limit)
	} else if !c.Latest {
		filter.Limit = usualLimit
	}
	return c.consult(func(ctx context.Context, store *catalog.Catalog) error {
		history, err := report.HistoryOf(ctx, store, filter)
		if err != nil {
			return err
		}
		return c.print(history)
	})
}
