package cli

import (
	"context"
	"errors"
	"os"

	"pkgflow/cmd/internal/console"
	"pkgflow/cmd/internal/report"
	"pkgflow/runtime/catalog"
)

type stateFlag struct {
	State string `placeholder:"DIR|URL" help:"The state store: a folder or a postgres:// URL, in place of PKG_STATE or the user's state folder."`
}

// consult opens the catalog for one piece of work, and returns pkgrun's exit code.
func (f stateFlag) consult(work func(context.Context, *catalog.Catalog) error) int {
	ctx := context.Background()
	store, err := catalog.Open(ctx, f.State)
	if err == nil {
		err = errors.Join(work(ctx, store), store.Close())
	}
	return exitCodeOf(err)
}

type formatFlag struct {
	Format string `enum:"table,json" default:"table" help:"What to print: table or json."`
}

func (f formatFlag) print(r report.Report) error {
	if f.Format == "json" {
		return console.WriteJSON(os.Stdout, r)
	}
	_, err := os.Stdout.WriteString(r.Text())
	return err
}
