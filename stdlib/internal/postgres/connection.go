// Package postgres is the connection kind `postgres`.
package postgres

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgconn/ctxwatch"

	"pkgflow/compiler/spec"
	"pkgflow/runtime/dialect"
	"pkgflow/runtime/plugin"
	"pkgflow/stdlib/internal/sqltext"
)

type properties struct {
	DSN      string  `is:"secret" doc:"A postgres:// URL, or libpq's key=value settings."`
	Password *string `is:"secret,password" doc:"The password, in place of one in dsn. It needs no quoting."`
	spec.DatabaseOptions
}

func (*properties) Traits(func(string) bool) spec.Traits {
	return spec.Traits{Outline: sqltext.Outliner(syntax)}
}

var syntax = spec.SQLSyntax{DollarQuotes: true, NestedComments: true}

// Extensions returns the connection kind.
func Extensions() []plugin.Extension {
	about := spec.About{
		Name: "postgres", Doc: "A PostgreSQL database, of version 12 or later.",
		Provides: []string{spec.ProvidesDatabase}, SQL: &syntax,
		Features: []string{
			dialect.FeatureBatchRows, dialect.FeatureTableLock, dialect.FeatureKeepIdentity,
			dialect.FeatureOut, dialect.FeatureSwitchPartition,
		},
	}
	return []plugin.Extension{plugin.NewConnection(spec.Def[properties]{About: about}, open)}
}

type database struct {
	options spec.DatabaseOptions
	config  *pgconn.Config
}

const (
	connectTimeout = 30 * time.Second
	// cancelPatience is how long the server has to answer a cancel request before the connection is dropped.
	cancelPatience = 5 * time.Second
)

func open(_ plugin.Context, p *properties) (plugin.Connection, error) {
	const example = `write one like "postgres://user:password@host:5432/database"`
	if strings.TrimSpace(p.DSN) == "" {
		return nil, errors.New("the dsn is empty; " + example)
	}
	config, err := pgconn.ParseConfig(p.DSN)
	if bad, ok := errors.AsType[*pgconn.ParseConfigError](err); ok {
		// The driver's message quotes the dsn, and cannot be sure to find the password in a bad one.
		why := bad.Error()[strings.LastIndex(bad.Error(), "`: ")+len("`: "):]
		if strings.HasPrefix(why, "failed to parse") {
			why = "it is neither a URL nor key=value settings, or has a character that needs %-escaping"
		}
		return nil, fmt.Errorf("cannot read the dsn: %s; %s", why, example)
	} else if err != nil {
		return nil, err
	}
	if p.Password != nil {
		config.Password = *p.Password
	}
	if config.ConnectTimeout == 0 {
		config.ConnectTimeout = connectTimeout
	}
	config.BuildContextWatcherHandler = func(conn *pgconn.PgConn) ctxwatch.Handler {
		return &pgconn.CancelRequestContextWatcherHandler{Conn: conn, DeadlineDelay: cancelPatience}
	}
	settings := map[string]string{"application_name": "pkgflow", "timezone": "UTC"}
	for name, value := range config.RuntimeParams {
		settings[strings.ToLower(name)] = value
	}
	settings["client_encoding"], settings["datestyle"], settings["standard_conforming_strings"] = "UTF8", "ISO", "on"
	config.RuntimeParams = settings
	return &database{options: p.DatabaseOptions, config: config}, nil
}

func (d *database) Open(ctx context.Context, readOnly bool) (dialect.Session, error) {
	s := &session{database: d}
	config := d.config.Copy()
	config.OnNotice = func(_ *pgconn.PgConn, notice *pgconn.Notice) {
		if s.hear != nil {
			s.hear(notice.Message, notice.SeverityUnlocalized == "WARNING")
		}
	}
	var err error
	if s.conn, err = pgconn.ConnectConfig(ctx, config); err != nil {
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
		// The driver gives a line for each way that it tried.
		lines := strings.Split(err.Error(), "\n")
		return nil, &dialect.Error{Transient: true, Cause: err, Message: fmt.Sprintf(
			"cannot connect to %s: %s; check the dsn, and that the server is up", d.Identity(), strings.TrimSpace(lines[len(lines)-1]))}
	}
	if readOnly {
		if err := s.command(ctx, "set default_transaction_read_only = on"); err != nil {
			return nil, errors.Join(err, s.Close())
		}
	}
	return s, nil
}

func (d *database) Identity() string {
	c := d.config
	identity := fmt.Sprintf("postgres://%s@%s:%d/%s", c.User, strings.ToLower(c.Host), c.Port, c.Database)
	// These decide which table a name means.
	if path := c.RuntimeParams["search_path"] + c.RuntimeParams["options"]; path != "" {
		identity += " (" + path + ")"
	}
	return identity
}

func (d *database) Close() error                  { return nil }
func (d *database) Options() spec.DatabaseOptions { return d.options }
func (d *database) Syntax() spec.SQLSyntax        { return syntax }
func (d *database) SingleWriter() bool            { return false }
func (d *database) QuoteName(name string) string  { return quote(name) }
func (d *database) Placeholder(n int) string      { return "$" + strconv.Itoa(n) }

func (d *database) QuoteTable(name string) (string, error) {
	parts, err := dialect.SplitName(name, 2)
	for i, part := range parts {
		err = errors.Join(err, checkName(part))
		parts[i] = quote(part)
	}
	return strings.Join(parts, "."), err
}

func quote(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }

func literal(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }

func checkName(name string) error {
	const longest = 63
	if len(name) > longest {
		return fmt.Errorf("PostgreSQL would cut the name %s to %d bytes; shorten it", name, longest)
	}
	return nil
}
