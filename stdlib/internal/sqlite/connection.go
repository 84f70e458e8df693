// Package sqlite is the connection kind `sqlite`.
//
// SQLite stores any value in any column, after nudging it towards the column's affinity.
// This package lets no nudge change a value: what would not come back as it went in is a
// row error, and so is a stored value that its declared type does not hold exactly.
package sqlite

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/ncruces/go-sqlite3"

	"pkgflow/compiler/spec"
	"pkgflow/runtime/dialect"
	"pkgflow/runtime/plugin"
	"pkgflow/stdlib/internal/sqltext"
)

type properties struct {
	Path        spec.Path     `doc:"The database file. It is created if it is missing, and so are its folders."`
	BusyTimeout time.Duration `default:"30s" doc:"How long to wait for another program's lock on the file."`
	spec.DatabaseOptions
}

func (*properties) Traits(func(string) bool) spec.Traits {
	return spec.Traits{Outline: sqltext.Outliner(syntax), NoDecimals: true}
}

var syntax = spec.SQLSyntax{Brackets: true, Backticks: true}

// Extensions returns the connection kind.
func Extensions() []plugin.Extension {
	about := spec.About{
		Name: "sqlite", Doc: "An SQLite database file. It needs no server.",
		Provides: []string{spec.ProvidesDatabase}, SQL: &syntax,
	}
	return []plugin.Extension{
		plugin.NewConnection(spec.Def[properties]{About: about}, func(c plugin.Context, p *properties) (plugin.Connection, error) {
			return &database{properties: *p, path: resolve(string(p.Path)), shown: c.Show(p.Path)}, nil
		}),
	}
}

// resolve follows the links in as much of a path as exists.
func resolve(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	if folder := filepath.Dir(path); folder != path {
		return filepath.Join(resolve(folder), filepath.Base(path))
	}
	return path
}

type database struct {
	properties
	path, shown string
}

// memoryLimit bounds a session. SQLite sorts on disk, so only huge values come near it.
const memoryLimit = 1 << 30

func (d *database) Open(ctx context.Context, readOnly bool) (dialect.Session, error) {
	// The driver opens the decoded path as it stands, so file:///C:/a.db would name no file on Windows.
	address := url.URL{Scheme: "file", Opaque: url.PathEscape(d.path)}
	if readOnly {
		if _, err := os.Stat(d.path); errors.Is(err, fs.ErrNotExist) {
			return nil, fmt.Errorf("%s is not there, and reading does not create it; check the path, or first run the step that makes it", d.shown)
		}
		address.RawQuery = "mode=ro"
	} else if err := os.MkdirAll(filepath.Dir(d.path), 0o777); err != nil {
		return nil, fmt.Errorf("cannot make the folder of %s: %w", d.shown, err)
	}
	conn, err := sqlite3.OpenContext(sqlite3.WithMaxMemory(ctx, memoryLimit), address.String())
	if err != nil {
		return nil, d.explain(ctx, err, "")
	}
	if err = conn.BusyTimeout(d.BusyTimeout); err == nil {
		_, err = conn.Config(sqlite3.DBCONFIG_ENABLE_FKEY, true)
	}
	if err != nil {
		_ = conn.Close()
		return nil, d.explain(ctx, err, "")
	}
	return &session{database: d, conn: conn}, nil
}

func (d *database) Close() error                  { return nil }
func (d *database) Options() spec.DatabaseOptions { return d.DatabaseOptions }
func (d *database) Syntax() spec.SQLSyntax        { return syntax }
func (d *database) Identity() string              { return d.path }
func (d *database) SingleWriter() bool            { return true }
func (d *database) QuoteName(name string) string  { return quote(name) }
func (d *database) Placeholder(n int) string      { return placeholder(n) }

func (d *database) QuoteTable(name string) (string, error) {
	t, err := parseTable(name)
	return t.quoted(), err
}

func placeholder(n int) string { return "?" + strconv.Itoa(n) }

func quote(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }

// tableName is a table, and the attached database that holds it if one is named.
type tableName struct{ schema, name string }

func parseTable(name string) (tableName, error) {
	parts, err := dialect.SplitName(name, 2)
	switch len(parts) {
	case 1:
		return tableName{name: parts[0]}, nil
	case 2:
		return tableName{parts[0], parts[1]}, nil
	}
	return tableName{}, err
}

func (t tableName) quoted() string {
	if t.schema == "" {
		return quote(t.name)
	}
	return quote(t.schema) + "." + quote(t.name)
}
