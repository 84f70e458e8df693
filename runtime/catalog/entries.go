package catalog

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"pkgflow/compiler/scan"
	"pkgflow/runtime/internal/state"
)

// SaveScan stores what a scan found in the database with a key, in place of the scan before.
// Descriptions and comments stay, also those of what has gone.
func (c *Catalog) SaveScan(ctx context.Context, key, name string, found *scan.Database) error {
	rows := [][]any{{key, "", "", 0, true, "", false, false, strings.ToLower(name)}}
	for _, t := range found.Tables {
		table, form := t.FullName(), "table"
		if t.View {
			form = "view"
		}
		rows = append(rows, []any{key, table, "", 0, true, form, false, false, strings.ToLower(table)})
		for i, column := range t.Columns {
			primary := slices.ContainsFunc(t.Keys, func(k scan.Key) bool { return k.Primary && slices.Contains(k.Columns, column.Name) })
			rows = append(rows, []any{key, table, column.Name, i + 1, true, column.Declared, column.Type.Nullable, primary, strings.ToLower(column.Name)})
		}
	}
	return c.store.Write(ctx, func(tx *state.Tx) {
		tx.Exec(`INSERT INTO scanned_database (database_key, name, dialect, scanned, scan) VALUES (?1, ?2, ?3, ?4, ?5)
			ON CONFLICT (database_key) DO UPDATE SET name = excluded.name, dialect = excluded.dialect, scanned = excluded.scanned, scan = excluded.scan`,
			key, name, found.Dialect, time.Now(), string(scan.Encode(found)))
		tx.Exec("DELETE FROM entry WHERE database_key = ?1 AND description = '' AND comment = ''", key)
		tx.Exec("UPDATE entry SET scanned = 0 WHERE database_key = ?1", key)
		tx.Insert(`INSERT INTO entry (database_key, table_name, column_name, position, scanned, type, nullable, primary_key, folded_name) %s
			ON CONFLICT (database_key, table_name, column_name) DO UPDATE SET position = excluded.position, scanned = 1, type = excluded.type,
			nullable = excluded.nullable, primary_key = excluded.primary_key`, rows)
	})
}

// Databases returns those whose scans are stored, by name.
func (c *Catalog) Databases(ctx context.Context) ([]Database, error) {
	return state.Select(ctx, c.store, func(d *Database) []any { return []any{&d.Key, &d.Name, &d.Dialect, &d.Scanned} },
		"SELECT database_key, name, dialect, scanned FROM scanned_database ORDER BY name, database_key")
}

// Scan returns the stored scan of a database.
func (c *Catalog) Scan(ctx context.Context, key string) (*scan.Database, error) {
	stored, err := state.Select(ctx, c.store, state.One[[]byte], "SELECT scan FROM scanned_database WHERE database_key = ?1", key)
	if err != nil {
		return nil, err
	}
	if len(stored) == 0 {
		return nil, fmt.Errorf("%w scan of %s", ErrNotFound, key)
	}
	return scan.Decode(stored[0])
}

// Entries returns a database's own entry and its tables' or, given a table, its own and its columns'.
func (c *Catalog) Entries(ctx context.Context, database, table string) ([]Entry, error) {
	if table == "" {
		return c.entries(ctx, "database_key = ?1 AND column_name = '' ORDER BY table_name", database)
	}
	return c.entries(ctx, "database_key = ?1 AND table_name = ?2 ORDER BY column_name <> '', scanned DESC, position, column_name", database, table)
}

// Search returns the entries that have a text in their own name, their description or their comment, in any case.
func (c *Catalog) Search(ctx context.Context, text string, limit int) ([]Entry, error) {
	return c.entries(ctx, "folded_name LIKE ?1 ESCAPE '!' OR folded_notes LIKE ?1 ESCAPE '!' "+
		"ORDER BY column_name <> '', folded_name <> ?2, table_name, position"+limited(limit), containing(text), strings.ToLower(text))
}

func (c *Catalog) entries(ctx context.Context, clause string, args ...any) ([]Entry, error) {
	return state.Select(ctx, c.store, func(e *Entry) []any {
		return []any{&e.Database, &e.Table, &e.Column, &e.Scanned, &e.Type, &e.Nullable, &e.PrimaryKey, &e.Description, &e.Comment}
	}, "SELECT database_key, table_name, column_name, scanned, type, nullable, primary_key, description, comment FROM entry WHERE "+clause, args...)
}

// longestNote is in characters.
const longestNote = 10_000

// ErrBadNote is in the error for a description or a comment that cannot be stored.
var ErrBadNote = errors.New("it is not stored")

// Describe sets a subject's description and its comment. No scan need have the subject.
func (c *Catalog) Describe(ctx context.Context, s Subject, description, comment string) error {
	for _, note := range []string{description, comment} {
		if n := utf8.RuneCountInString(note); n > longestNote {
			return fmt.Errorf("%w: the text has %d characters, and may have %d; shorten it", ErrBadNote, n, longestNote)
		}
		if !utf8.ValidString(note) || strings.ContainsRune(note, 0) {
			return fmt.Errorf("%w: the text is not UTF-8, or has a zero byte; type it again", ErrBadNote)
		}
	}
	name := cmp.Or(s.Column, s.Table)
	return c.store.Write(ctx, func(tx *state.Tx) {
		tx.Exec(`INSERT INTO entry (database_key, table_name, column_name, description, comment, folded_name, folded_notes) VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7)
			ON CONFLICT (database_key, table_name, column_name) DO UPDATE SET description = excluded.description, comment = excluded.comment,
			folded_notes = excluded.folded_notes`,
			s.Database, s.Table, s.Column, description, comment, strings.ToLower(name), strings.ToLower(description+"\n"+comment))
		tx.Exec("DELETE FROM entry WHERE database_key = ?1 AND table_name = ?2 AND column_name = ?3 AND scanned = 0 AND description = '' AND comment = ''",
			s.Database, s.Table, s.Column)
	})
}
