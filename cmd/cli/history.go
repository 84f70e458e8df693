package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"

	"pkgflow/cmd/internal/console"
	"pkgflow/cmd/internal/report"
	"pkgflow/runtime/catalog"
	"pkgflow/runtime/plugin"
	"pkgflow/runtime/run"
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

func exitCodeOf(err error) int {
	if err == nil {
		return runSucceeded
	}
	fmt.Fprintln(os.Stderr, "pkgrun:", console.Escape(err.Error()))
	switch _, misused := errors.AsType[run.UsageError](err); {
	case misused, errors.Is(err, catalog.ErrAddress):
		return runUsage
	case errors.Is(err, catalog.ErrNotFound):
		return runNotFound
	}
	return runFailed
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

// ageFlag is a duration that may be in days.
type ageFlag time.Duration

// UnmarshalText is for kong.
func (a *ageFlag) UnmarshalText(text []byte) error {
	age, err := time.ParseDuration(string(text))
	if count, inDays := strings.CutSuffix(string(text), "d"); inDays {
		var days uint64
		days, err = strconv.ParseUint(count, 10, 16)
		age = time.Duration(days) * 24 * time.Hour
	}
	if err != nil || age <= 0 {
		return fmt.Errorf("%q is not an age; write one such as 12h or 90d", text)
	}
	*a = ageFlag(age)
	return nil
}

type momentFlag time.Time

// UnmarshalText is for kong.
func (m *momentFlag) UnmarshalText(text []byte) error {
	var ago ageFlag
	if ago.UnmarshalText(text) == nil {
		*m = momentFlag(time.Now().Add(-time.Duration(ago)))
		return nil
	}
	for _, layout := range []string{time.DateOnly, "2006-01-02T15:04", "2006-01-02T15:04:05", "2006-01-02T15:04Z07:00", time.RFC3339} {
		if t, err := time.Parse(layout, strings.Replace(string(text), " ", "T", 1)); err == nil {
			*m = momentFlag(t)
			return nil
		}
	}
	return fmt.Errorf("%q is not a time; write how long ago, as in 12h or 7d, or one such as 2025-03-01, 2025-03-01T22:00 or 2025-03-01T22:00+01:00", text)
}
