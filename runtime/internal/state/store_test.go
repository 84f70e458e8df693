package state

import (
	"errors"
	"slices"
	"sync"
	"testing"
)

// withMigration stands for a later release, until the test ends.
func withMigration(t *testing.T, script string) {
	t.Helper()
	released := migrations
	migrations = append(slices.Clip(released), script)
	t.Cleanup(func() { migrations = released })
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// storeWithRun returns the folder of a store that has an interrupted run.
func storeWithRun(t *testing.T) string {
	t.Helper()
	folder := t.TempDir()
	store, err := Open(t.Context(), folder)
	must(t, err)
	held, err := store.Begin(t.Context(), Run{ID: "one", Package: "p", File: "p.pkg"})
	must(t, err)
	must(t, held.Save(map[string][]byte{"load": []byte("saved")}, true))
	held.Release()
	must(t, store.Close())
	return folder
}

func checkResumable(t *testing.T, folder string) {
	t.Helper()
	store, err := Open(t.Context(), folder)
	must(t, err)
	defer func() { must(t, store.Close()) }()
	runs, err := store.Unfinished(t.Context(), "p", "p.pkg")
	if err != nil || len(runs) != 1 || runs[0].Status != Interrupted {
		t.Fatalf("the unfinished runs are %v (%v), want the interrupted one", runs, err)
	}
	held, err := store.Hold(t.Context(), runs[0])
	must(t, err)
	defer held.Release()
	if records, err := held.Load(t.Context()); string(records["load"]) != "saved" {
		t.Fatalf("the checkpoints are %q (%v)", records, err)
	}
}

func TestMigrationKeepsRuns(t *testing.T) {
	folder := storeWithRun(t)
	t.Run("later release", func(t *testing.T) {
		// Made twice, this would fail.
		withMigration(t, "ALTER TABLE run ADD COLUMN note TEXT;")
		var openers sync.WaitGroup
		for range 4 {
			openers.Go(func() {
				store, err := Open(t.Context(), folder)
				if err == nil {
					_, err = store.db.ExecContext(t.Context(), "UPDATE run SET note = 'x'")
					err = errors.Join(err, store.Close())
				}
				if err != nil {
					t.Error(err)
				}
			})
		}
		openers.Wait()
		checkResumable(t, folder)
	})
	if _, err := Open(t.Context(), folder); !errors.Is(err, errNewer) {
		t.Errorf("the earlier release opened the migrated store with %v, want a refusal", err)
	}
}

func TestFailedMigrationChangesNothing(t *testing.T) {
	folder := storeWithRun(t)
	t.Run("later release", func(t *testing.T) {
		withMigration(t, "DROP TABLE checkpoint; SELECT * FROM missing;")
		if _, err := Open(t.Context(), folder); err == nil {
			t.Error("the migration did not fail")
		}
	})
	checkResumable(t, folder)
}
