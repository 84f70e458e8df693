package recorder

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"pkgflow/compiler/bundle"
	"pkgflow/runtime/internal/state"
)

// unit is a package that the run has entered. Only a flush touches more than its file.
type unit struct {
	file   string
	hash   string
	source *bundle.Bundle
	stored []byte
}

func (u *unit) version() string {
	if u == nil {
		return ""
	}
	return u.hash
}

func (r *Recorder) describe(u *unit) error {
	if r.Snapshot == nil || u.hash != "" {
		return nil
	}
	source, err := r.Snapshot(u.file)
	if err == nil {
		err = u.take(source)
	}
	if err != nil {
		return fmt.Errorf("the source of %s: %w", u.file, err)
	}
	return nil
}

// StoreVersion stores a package's version at once, as one that a run uses, and returns its hash.
func StoreVersion(held *state.Held, file string, source *bundle.Bundle) (string, error) {
	u := &unit{file: file}
	if err := u.take(source); err != nil {
		return "", err
	}
	return u.hash, held.Write(func(tx *state.Tx) { writeVersions(tx, held.Lineage, []*unit{u}) })
}

func (u *unit) take(source *bundle.Bundle) (err error) {
	if u.stored, err = bundle.Encode(source); err == nil {
		u.source, u.hash = source, bundle.Hash(u.stored)
	}
	return err
}

func writeVersions(tx *state.Tx, lineage int64, units []*unit) {
	// Runs that lock rows in one order cannot deadlock.
	for _, u := range slices.SortedFunc(slices.Values(units), func(a, b *unit) int { return strings.Compare(a.hash, b.hash) }) {
		if u.hash == "" {
			continue
		}
		if now := time.Now(); tx.Exec("UPDATE version SET file = ?1, last_run = ?2 WHERE hash = ?3", u.file, now, u.hash) == 0 {
			u.insert(tx, now)
		}
		tx.Exec("INSERT INTO version_use (lineage, hash) VALUES (?1, ?2) ON CONFLICT DO NOTHING", lineage, u.hash)
	}
}

func (u *unit) insert(tx *state.Tx, now time.Time) {
	name := u.source.Packages[u.source.Main].Name
	number := 1 + tx.Number("SELECT coalesce(max(number), 0) FROM version WHERE package = ?1", name)
	if tx.Exec("INSERT INTO version (hash, package, number, file, first_run, last_run) VALUES (?1, ?2, ?3, ?4, ?5, ?5) ON CONFLICT DO NOTHING",
		u.hash, name, number, u.file, now) == 0 {
		return // another run has just stored it
	}
	tx.Exec("INSERT INTO version_bundle (hash, bundle) VALUES (?1, ?2)", u.hash, u.stored)
	for _, file := range slices.Sorted(maps.Keys(u.source.Files)) {
		tx.Exec("INSERT INTO version_file (hash, name, content) VALUES (?1, ?2, ?3)", u.hash, file, string(u.source.Files[file]))
	}
}

// locate finds a message's place among the sources of the packages that lead to it, the innermost first.
func (r *Recorder) locate(m message) (version, file string, line, column int) {
	parts := strings.Split(m.Place, ":")
	if len(parts) < 3 {
		return "", "", 0, 0
	}
	file = strings.Join(parts[:len(parts)-2], ":")
	line, _ = strconv.Atoi(parts[len(parts)-2]) // the runtime wrote both
	column, _ = strconv.Atoi(parts[len(parts)-1])
	path := filepath.FromSlash(file)
	if !filepath.IsAbs(path) {
		path = filepath.Join(r.Folder, path)
	}
	for _, u := range slices.Backward(m.units) {
		if u.source == nil {
			continue
		}
		within, _ := filepath.Rel(filepath.Dir(u.file), path) // on another drive, it has its whole path
		for _, name := range []string{filepath.ToSlash(within), filepath.ToSlash(path)} {
			if _, has := u.source.Files[name]; has {
				return u.hash, name, line, column
			}
		}
	}
	return "", file, line, column
}
