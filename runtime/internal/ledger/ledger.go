// Package ledger is the progress table in a target database, which is the judge of what a
// step has committed there.
package ledger

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"sync"

	"pkgflow/compiler/types"
	"pkgflow/runtime/dialect"
)

// version numbers the form of a row's progress.
const version = 1

// The lengths keep the key within SQL Server's 900 bytes.
const runLength, stepLength, targetLength = 36, 300, 100

// Entry is what a step has committed on one connection.
type Entry struct {
	// Destinations holds the progress of each, by name.
	Destinations map[string][]byte `json:"destinations,omitempty"`
	// Sealed is the attempt that made the step's last commit, or 0 before that. The state store
	// has that attempt's counts, variables and pending renames.
	Sealed int `json:"sealed,omitempty"`
}

// Row is one step's row, as one attempt holds it.
type Row struct {
	Database          dialect.Database
	Session           dialect.Session
	Run, Step, Target string
	Epoch             int
}

// ErrNoTable says that the table is not there and cannot be made.
var ErrNoTable = errors.New("the progress table cannot be made")

// errFenced says that a later attempt has taken the step over.
var errFenced = errors.New("another attempt has taken this step over, or its progress row was deleted, so this one may not commit")

// Claim raises the row's epoch in a transaction of its own, which waits out a commit of an
// earlier attempt that is still in flight, and returns what those attempts committed.
func (r *Row) Claim(ctx context.Context) (entry Entry, err error) {
	if err := r.ensureTable(ctx); err != nil {
		return entry, err
	}
	// On MySQL an update that finds no row locks a gap, and steps that then insert would deadlock.
	found, err := r.read(ctx)
	if err != nil {
		return entry, r.explain(err)
	}
	if err := r.Session.Begin(ctx, ""); err != nil {
		return entry, err
	}
	if len(found) == 0 {
		err = r.insert(ctx)
	} else {
		entry, err = r.raise(ctx)
	}
	if err != nil {
		return entry, errors.Join(r.explain(err), r.Session.Rollback(context.WithoutCancel(ctx)))
	}
	return entry, r.Session.Commit(ctx)
}

const whereKey = " WHERE run_id = ? AND step = ? AND target = ?"

func (r *Row) read(ctx context.Context) ([][]types.Value, error) {
	query, err := spell(r.Database, "SELECT epoch, version, progress FROM %"+whereKey)
	if err != nil {
		return nil, err
	}
	return r.Session.Values(ctx, query, []types.Type{types.Of(types.Int), types.Of(types.Int), types.Of(types.String)}, r.key()...)
}

func (r *Row) insert(ctx context.Context) error {
	_, err := r.exec(ctx, "INSERT INTO % (epoch, version, progress, run_id, step, target) VALUES (?, ?, ?, ?, ?, ?)",
		r.key(number(r.Epoch), number(version), text("{}"))...)
	return err
}

func (r *Row) raise(ctx context.Context) (entry Entry, err error) {
	epoch := number(r.Epoch)
	if _, err := r.exec(ctx, "UPDATE % SET epoch = ?"+whereKey+" AND epoch < ?", append(r.key(epoch), epoch)...); err != nil {
		return entry, err
	}
	rows, err := r.read(ctx)
	switch {
	case err != nil:
	case len(rows) == 0:
		err = r.insert(ctx)
	case rows[0][0].Int > int64(r.Epoch):
		err = errFenced
	case rows[0][1].Int > version:
		err = errors.New("a newer release of pkgflow wrote the step's row; upgrade to resume the run")
	default:
		err = json.Unmarshal([]byte(rows[0][2].Str), &entry)
	}
	return entry, err
}

// Record writes the entry inside the open transaction that holds the data.
func (r *Row) Record(ctx context.Context, entry Entry) error {
	progress, err := json.Marshal(entry)
	if err != nil {
		return err
	}
	// Counting the commits makes every update a change, which is all that MySQL counts.
	changed, err := r.exec(ctx,
		"UPDATE % SET commits = commits + 1, version = ?, progress = ? WHERE run_id = ? AND step = ? AND target = ? AND epoch = ?",
		append(r.key(number(version), text(string(progress))), number(r.Epoch))...)
	if err == nil && changed != 1 {
		err = errFenced
	}
	return r.explain(err)
}

// Forget deletes the rows of a run's steps, of every generation; with no steps, of them all.
func Forget(ctx context.Context, db dialect.Database, session dialect.Session, run string, steps []string) error {
	r := &Row{Database: db, Session: session}
	if there, err := session.HasTable(ctx, db.Options().ProgressTable); err != nil || !there {
		return r.explain(err)
	}
	if len(steps) == 0 {
		_, err := r.exec(ctx, "DELETE FROM % WHERE run_id = ?", text(run))
		return r.explain(err)
	}
	for _, step := range steps {
		if _, err := r.exec(ctx, "DELETE FROM % WHERE run_id = ? AND step = ?", text(run), text(fit(step, stepLength))); err != nil {
			return r.explain(err)
		}
	}
	return nil
}

// creating keeps the steps of one process from racing to make the table.
var creating sync.Mutex

func (r *Row) ensureTable(ctx context.Context) error {
	name := r.Database.Options().ProgressTable
	if there, err := r.Session.HasTable(ctx, name); err != nil || there {
		return r.explain(err)
	}
	creating.Lock()
	defer creating.Unlock()
	statement := "CREATE TABLE % ("
	for _, c := range []types.Column{
		{Name: "run_id", Type: types.Type{Kind: types.String, Length: runLength}},
		{Name: "step", Type: types.Type{Kind: types.String, Length: stepLength}},
		{Name: "target", Type: types.Type{Kind: types.String, Length: targetLength}},
		{Name: "epoch", Type: types.Of(types.Int)},
		{Name: "version", Type: types.Of(types.Int)},
		{Name: "progress", Type: types.Of(types.String)},
	} {
		spelled, err := r.Database.ColumnType(c.Type)
		if err != nil {
			return err
		}
		statement += c.Name + " " + spelled + " NOT NULL, "
	}
	_, failure := r.exec(ctx, statement+"commits BIGINT DEFAULT 0 NOT NULL, PRIMARY KEY (run_id, step, target))")
	// Another process may have been first.
	if there, err := r.Session.HasTable(ctx, name); err != nil || there {
		return r.explain(err)
	}
	if refusal, ok := errors.AsType[*dialect.Error](failure); !ok || refusal.Transient {
		return r.explain(failure)
	}
	return fmt.Errorf("%w: %w", ErrNoTable, failure)
}

func (r *Row) exec(ctx context.Context, template string, args ...types.Typed) (int64, error) {
	statement, err := spell(r.Database, template)
	if err != nil {
		return 0, err
	}
	return r.Session.Exec(ctx, statement, args...)
}

// spell puts the table's name in the place of %, and the dialect's placeholders in those of ?.
func spell(db dialect.Database, template string) (string, error) {
	table, err := db.QuoteTable(db.Options().ProgressTable)
	parts := strings.Split(template, "?")
	for i := 1; i < len(parts); i++ {
		parts[i] = db.Placeholder(i) + parts[i]
	}
	return strings.Replace(strings.Join(parts, ""), "%", table, 1), err
}

// key returns the arguments given, then the row's key.
func (r *Row) key(first ...types.Typed) []types.Typed {
	return append(first, text(r.Run), text(fit(r.Step, stepLength)), text(fit(r.Target, targetLength)))
}

// fit shortens a name that is too long. A name that a collation could mistake for another, by
// its case or its accents, gets a hash too.
func fit(name string, length int) string {
	plain := !strings.ContainsFunc(name, func(r rune) bool { return r > '~' || 'A' <= r && r <= 'Z' })
	if plain && len(name) <= length {
		return name
	}
	sum := fmt.Sprintf(" %.16x", sha256.Sum256([]byte(name)))
	return strings.ToValidUTF8(name[:min(len(name), length-len(sum))], "") + sum
}

func text(s string) types.Typed {
	return types.Typed{Type: types.Of(types.String), Value: types.Value{Str: s}}
}

func number(n int) types.Typed {
	return types.Typed{Type: types.Of(types.Int), Value: types.Value{Int: int64(n)}}
}

func (r *Row) explain(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("the progress table %s: %w", r.Database.Options().ProgressTable, err)
}
