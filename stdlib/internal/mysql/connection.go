// Package mysql is the connection kind `mysql`, for MySQL and MariaDB.
package mysql

import (
	"context"
	"database/sql/driver"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"time"

	"github.com/go-sql-driver/mysql"

	"pkgflow/compiler/spec"
	"pkgflow/runtime/dialect"
	"pkgflow/runtime/plugin"
	"pkgflow/stdlib/internal/sqltext"
)

type properties struct {
	DSN      string  `is:"secret" doc:"A mysql:// URL, or user:password@tcp(host:port)/database."`
	Password *string `is:"secret,password" doc:"The password, in place of one in dsn. It needs no quoting."`
	spec.DatabaseOptions
}

func (*properties) Traits(func(string) bool) spec.Traits {
	return spec.Traits{Outline: sqltext.Outliner(syntax)}
}

var syntax = spec.SQLSyntax{Delimiters: true, Backticks: true, BackslashEscapes: true, HashComments: true}

// Extensions returns the connection kind.
func Extensions() []plugin.Extension {
	about := spec.About{
		Name: "mysql", Doc: "A MySQL database of version 8 or later, or a MariaDB one.",
		Provides: []string{spec.ProvidesDatabase}, SQL: &syntax,
		Features: []string{dialect.FeatureBatchRows, dialect.FeatureKeepIdentity, dialect.FeatureOut},
	}
	return []plugin.Extension{plugin.NewConnection(spec.Def[properties]{About: about}, open)}
}

type database struct {
	options   spec.DatabaseOptions
	config    *mysql.Config
	connector driver.Connector
}

const connectTimeout = 30 * time.Second

func open(_ plugin.Context, p *properties) (plugin.Connection, error) {
	config, err := parseDSN(strings.TrimSpace(p.DSN))
	if err != nil {
		return nil, fmt.Errorf(`cannot read the dsn: %w; write one like "mysql://user:password@host:3306/database"`, err)
	}
	if p.Password != nil {
		config.Passwd = *p.Password
	}
	if config.Timeout == 0 {
		config.Timeout = connectTimeout
	}
	// An update then counts the rows that it matched, as on the other databases.
	config.ClientFoundRows = true
	config.MaxAllowedPacket = 0 // the server's own
	config.ParseTime, config.MultiStatements, config.ColumnsWithAlias, config.Logger = false, false, false, &mysql.NopLogger{}
	if err := config.Apply(mysql.TinyInt1IsBool(false), mysql.Charset("utf8mb4", config.Collation)); err != nil {
		return nil, err
	}
	connector, err := mysql.NewConnector(config)
	return &database{options: p.DatabaseOptions, config: config, connector: connector}, err
}

// parseDSN passes on none of the parsers' messages, which may quote a piece of the password.
func parseDSN(dsn string) (*mysql.Config, error) {
	errMalformed := errors.New("it is malformed, has a bad option, or has a character that needs %-escaping")
	if dsn == "" {
		return nil, errors.New("it is empty")
	}
	var user *url.Userinfo
	if scheme, _, isURL := strings.Cut(dsn, "://"); isURL && !strings.ContainsAny(scheme, "@/") && !strings.Contains(dsn, "@tcp(") {
		address, err := url.Parse(dsn)
		if err != nil || address.Host == "" || address.Fragment != "" || strings.Contains(address.Path, "@") {
			return nil, errMalformed
		}
		if address.Scheme != "mysql" && address.Scheme != "mariadb" {
			return nil, errors.New("its scheme is not mysql")
		}
		user = address.User
		dsn = fmt.Sprintf("tcp(%s)/%s?%s", address.Host, url.PathEscape(strings.TrimPrefix(address.Path, "/")), strings.ReplaceAll(address.RawQuery, "/", "%2F"))
	}
	config, err := mysql.ParseDSN(dsn)
	if err != nil {
		return nil, errMalformed
	}
	if user != nil {
		config.User = user.Username()
		config.Passwd, _ = user.Password()
	}
	return config, nil
}

func (d *database) connect(ctx context.Context) (connection, error) {
	// The driver's own timeout covers the dial alone, and not a server that never greets.
	patient, stop := context.WithTimeout(ctx, d.config.Timeout)
	defer stop()
	conn, err := d.connector.Connect(patient)
	if err == nil {
		return conn.(connection), nil
	}
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	return nil, &dialect.Error{Transient: true, Cause: err, Message: fmt.Sprintf(
		"cannot connect to %s: %s; check the dsn, and that the server is up", d.Identity(), err)}
}

func (d *database) Identity() string {
	return fmt.Sprintf("mysql://%s@%s/%s", d.config.User, d.config.Addr, d.config.DBName)
}

func (d *database) Close() error                  { return nil }
func (d *database) Options() spec.DatabaseOptions { return d.options }
func (d *database) Syntax() spec.SQLSyntax        { return syntax }
func (d *database) SingleWriter() bool            { return false }
func (d *database) QuoteName(name string) string  { return quote(name) }
func (d *database) Placeholder(int) string        { return placeholder }

func (d *database) QuoteTable(name string) (string, error) {
	parts, err := dialect.SplitName(name, 2)
	for i, part := range parts {
		parts[i] = quote(part)
	}
	return strings.Join(parts, "."), err
}

func quote(name string) string { return "`" + strings.ReplaceAll(name, "`", "``") + "`" }
