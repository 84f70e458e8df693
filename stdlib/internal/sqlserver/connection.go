// Package sqlserver is the connection kind `sqlserver`, and the source `cdc`.
//
// It drives go-mssqldb directly, without database/sql, so a session is one socket for its whole
// life. The driver's bulk copy wraps, cuts and rounds what does not fit, so every value is
// checked against its real column first.
package sqlserver

import (
	"strconv"
	"strings"

	"pkgflow/compiler/spec"
	"pkgflow/runtime/dialect"
	"pkgflow/runtime/plugin"
	"pkgflow/stdlib/internal/sqltext"
)

type properties struct {
	DSN        string  `is:"secret" doc:"The connection string: a sqlserver:// URL, or ADO.NET, OLE DB or ODBC keywords."`
	Password   *string `is:"secret,password" doc:"The password, in place of one in dsn. It needs no quoting."`
	PacketSize *int64  `min:"512" doc:"Bytes in a network packet; by default the most that the server takes: 16383, or 32767 with encrypt=disable."`
	spec.DatabaseOptions
}

func (*properties) Traits(func(string) bool) spec.Traits {
	return spec.Traits{Outline: sqltext.Outliner(syntax), LogsMinimally: true}
}

var syntax = spec.SQLSyntax{Brackets: true, NestedComments: true, GoBatches: true}

// Extensions returns the kinds.
func Extensions() []plugin.Extension {
	def := spec.Def[properties]{
		About: spec.About{
			Name: "sqlserver", Doc: "A database on Microsoft SQL Server or Azure SQL.",
			Provides: []string{spec.ProvidesDatabase}, SQL: &syntax,
			Features: []string{
				dialect.FeatureBatchRows, dialect.FeatureTableLock, dialect.FeatureKeepIdentity, dialect.FeatureKeepNulls,
				dialect.FeatureCheckConstraints, dialect.FeatureFireTriggers, dialect.FeatureOrder, dialect.FeatureOut,
				dialect.FeatureSwitchPartition, dialect.FeatureChanges,
			},
		},
		Check: func(p *properties, c spec.Checker) {
			if !c.Known("dsn") || !c.Known("password") || !c.Known("packet_size") {
				return
			}
			if _, err := newSettings(p); err != nil {
				problem, remedy, _ := strings.Cut(err.Error(), "; ")
				c.Errorf("dsn", remedy, "%s", problem)
			}
		},
	}
	return []plugin.Extension{
		plugin.NewConnection(def, func(_ plugin.Context, p *properties) (plugin.Connection, error) { return newDatabase(p) }),
		plugin.NewSource(cdcDef, openChanges),
	}
}

// Validate checks the connection string and the certificate that it names. The runtime logs in.
func (p *properties) Validate(plugin.Validation) error {
	s, err := newSettings(p)
	if err == nil {
		_, err = s.connector()
	}
	return err
}

type database struct {
	settings *settings
	options  spec.DatabaseOptions
}

func newDatabase(p *properties) (dialect.Database, error) {
	s, err := newSettings(p)
	if err != nil {
		return nil, err
	}
	return &database{settings: s, options: p.DatabaseOptions}, nil
}

func (d *database) Close() error                  { return nil }
func (d *database) Options() spec.DatabaseOptions { return d.options }
func (d *database) Syntax() spec.SQLSyntax        { return syntax }
func (d *database) Identity() string              { return d.settings.identity() }
func (d *database) SingleWriter() bool            { return false }
func (d *database) QuoteName(name string) string  { return quote(name) }
func (d *database) Placeholder(n int) string      { return placeholder(n) }

func (d *database) QuoteTable(name string) (string, error) {
	t, err := parseTable(name)
	return t.quoted(), err
}

func placeholder(n int) string { return "@p" + strconv.Itoa(n) }

func quote(name string) string { return "[" + strings.ReplaceAll(name, "]", "]]") + "]" }

// tableName is a table, with its schema and its database if they are named.
type tableName struct{ database, schema, name string }

func parseTable(name string) (tableName, error) {
	parts, err := dialect.SplitName(name, 3)
	switch len(parts) {
	case 1:
		return tableName{name: parts[0]}, nil
	case 2:
		return tableName{schema: parts[0], name: parts[1]}, nil
	case 3:
		return tableName{parts[0], parts[1], parts[2]}, nil
	}
	// In `sales..orders` the schema is the user's own.
	before, after, _ := strings.Cut(name, "..")
	first, _ := dialect.SplitName(before, 1)
	last, _ := dialect.SplitName(after, 1)
	if len(first) == 1 && len(last) == 1 {
		return tableName{database: first[0], name: last[0]}, nil
	}
	return tableName{}, err
}

func (t tableName) quoted() string {
	switch {
	case t.schema == "" && t.database == "":
		return quote(t.name)
	case t.database == "":
		return quote(t.schema) + "." + quote(t.name)
	case t.schema == "":
		return quote(t.database) + ".." + quote(t.name)
	}
	return quote(t.database) + "." + quote(t.schema) + "." + quote(t.name)
}
