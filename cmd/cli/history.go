package cli

import (
	"context"
	"fmt"
	"os"
	"text/tabwriter"
	"time"

	"pkgflow/cmd/internal/console"
	"pkgflow/runtime/catalog"
	"pkgflow/runtime/plugin"
)

type stateFlag struct {
	State string `placeholder:"DIR|URL" help:"The state store: a folder or a postgres:// URL, in place of PKG_STATE or the user's state folder."`
}

type historyCommand struct {
	Limit uint16 `default:"20" help:"How many runs to list."`
	stateFlag
}

func (c *historyCommand) execute(*plugin.Registry) int {
	store, err := catalog.Open(context.Background(), c.State)
	var runs []catalog.Run
	if err == nil {
		defer store.Close()
		runs, err = store.Runs(context.Background(), catalog.Filter{Limit: int(c.Limit)})
	}
	if err == nil {
		table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
		fmt.Fprintln(table, "RUN\tLINEAGE\tPACKAGE\tRESULT\tSTARTED")
		for _, r := range runs {
			fmt.Fprintf(table, "%s\t%d\t%s\t%s\t%s\n", r.ID, r.Lineage, console.Escape(r.Package), r.Result, r.Started.Format(time.RFC3339))
		}
		err = table.Flush()
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "pkgrun:", console.Escape(err.Error()))
		return runFailed
	}
	return runSucceeded
}
