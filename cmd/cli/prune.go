package cli

import (
	"context"
	"errors"
	"fmt"
	"time"

	"pkgflow/cmd/internal/report"
	"pkgflow/runtime/catalog"
	"pkgflow/runtime/plugin"
	"pkgflow/runtime/run"
)

type pruneCommand struct {
	OlderThan ageFlag `placeholder:"AGE" help:"Remove the runs that ended longer ago than this, as in 90d."`
	Keep      *uint32 `placeholder:"N" help:"Remove the runs of each package but its latest N."`
	Always    bool    `xor:"how" help:"Also store the rule, so that every run applies it to its own package."`
	Never     bool    `xor:"how" help:"Drop the stored rule, and remove nothing."`
	DryRun    bool    `xor:"how" help:"Only count the runs that would go."`
	stateFlag
}

// Help is the text that kong prints below the summary.
func (*pruneCommand) Help() string {
	return "Without --older-than and --keep it applies the stored rule. A run that is running, or that can be resumed, always stays."
}

// AfterApply is kong's hook for the flags that make no sense together.
func (c *pruneCommand) AfterApply() error {
	switch given := c.OlderThan > 0 || c.Keep != nil; {
	case c.Keep != nil && *c.Keep == 0:
		return errors.New("--keep is 1 or more")
	case c.Never && given:
		return errors.New("--never drops the rule; leave out --older-than and --keep")
	case c.Always && !given:
		return errors.New("--always needs a rule to store; give --older-than or --keep")
	}
	return nil
}

func (c *pruneCommand) execute(*plugin.Registry) int {
	rule := catalog.Retention{Age: time.Duration(c.OlderThan)}
	if c.Keep != nil {
		rule.Count = int(*c.Keep)
	}
	return c.consult(func(ctx context.Context, store *catalog.Catalog) error {
		if c.Always || c.Never {
			if err := store.SetRetention(ctx, rule); err != nil {
				return err
			}
		}
		stored, err := store.Retention(ctx)
		if rule == (catalog.Retention{}) {
			rule = stored
		}
		removed := 0
		if err == nil {
			removed, err = store.Prune(ctx, rule, c.DryRun)
		}
		if err == nil {
			_, err = fmt.Print(report.Pruned(removed, c.DryRun, stored))
		}
		return err
	})
}

type abandonCommand struct {
	Runs []string `arg:"" name:"run" help:"The id or the lineage number of an unfinished run."`
	stateFlag
}

func (c *abandonCommand) execute(*plugin.Registry) int {
	code := runSucceeded
	for _, name := range c.Runs {
		code = max(code, exitCodeOf(run.Abandon(context.Background(), c.State, name)))
	}
	return code
}
