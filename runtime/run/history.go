package run

import (
	"context"
	"errors"
	"time"
)

// Summary is one run in the state store.
type Summary struct {
	ID      string `json:"run_id"`
	Lineage int64  `json:"lineage"`
	Package string `json:"package"`
	File    string `json:"file"`
	// Status is running, succeeded, failed, cancelled or, if its process died, interrupted.
	Status  string    `json:"status"`
	Started time.Time `json:"started"`
	Ended   time.Time `json:"ended,omitzero"`
}

// History returns the latest runs in a state store, newest first.
func History(ctx context.Context, stateFolder string, limit int) ([]Summary, error) {
	store, err := openStore(ctx, stateFolder)
	if err != nil {
		return nil, err
	}
	runs, err := store.Recent(ctx, limit)
	summaries := make([]Summary, len(runs))
	for i, r := range runs {
		summaries[i] = Summary{r.ID, r.Lineage, r.Package, r.File, r.Status, r.Started, r.Ended}
	}
	return summaries, errors.Join(err, store.Close())
}
