package clitest

import (
	"crypto/rand"
	"database/sql"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	_ "github.com/go-sql-driver/mysql" // the drivers through which tests look at what was loaded
	_ "github.com/jackc/pgx/v5/stdlib"
	mssql "github.com/microsoft/go-mssqldb"
	"github.com/microsoft/go-mssqldb/msdsn"
	_ "github.com/ncruces/go-sqlite3/driver"
)

// Kinds are the kinds of database connection.
var Kinds = []string{"sqlite", "postgres", "mysql", "sqlserver"}

// Warehouse is an empty database for one test.
type Warehouse struct {
	Kind string
	// DSN is the connection's `dsn` or, for SQLite, its `path`.
	DSN string
	DB  *sql.DB
	// Drop closes DB and removes the database.
	Drop func()
}

// Library returns the text of a library that declares the connection `warehouse`.
func (w *Warehouse) Library() string {
	property := "dsn"
	if w.Kind == "sqlite" {
		property = "path"
	}
	return fmt.Sprintf("connection warehouse: %s { %s = %s }\n", w.Kind, property, strconv.Quote(w.DSN))
}

// NewWarehouse makes a database: a file in dir, or one on a server that the first call starts
// on loopback. SQL Server is the one that PKG_TEST_SQLSERVER names; without it, the test is skipped.
func NewWarehouse(t T, kind, dir string) *Warehouse {
	name := "pkgflow_test_" + strings.ToLower(rand.Text()[:10])
	switch kind {
	case "postgres":
		base := "postgres://pkgflow@" + postgresServer.address(t) + "/"
		dsn := base + name + "?sslmode=disable"
		return create(t, &Warehouse{Kind: kind, DSN: dsn, DB: open(t, "pgx", dsn)}, open(t, "pgx", base+"postgres?sslmode=disable"),
			"create database "+name, "drop database "+name+" with (force)")
	case "mysql":
		base := "root@tcp(" + mariaDBServer.address(t) + ")/"
		return create(t, &Warehouse{Kind: kind, DSN: base + name, DB: open(t, "mysql", base+name+"?multiStatements=true")}, open(t, "mysql", base),
			"create database "+name+" character set utf8mb4", "set lock_wait_timeout = 5; drop database "+name)
	case "sqlserver":
		return newSQLServer(t, name)
	}
	file := filepath.Join(dir, "warehouse.db")
	db := open(t, "sqlite3", (&url.URL{Scheme: "file", Opaque: url.PathEscape(file)}).String())
	return &Warehouse{Kind: kind, DSN: file, DB: db, Drop: func() { _ = db.Close() }}
}

func newSQLServer(t T, name string) *Warehouse {
	given := os.Getenv("PKG_TEST_SQLSERVER")
	if given == "" {
		t.Skip("PKG_TEST_SQLSERVER does not hold the connection string of an SQL Server that may be tested on")
	}
	config, err := msdsn.Parse(given)
	if err != nil {
		t.Fatal("PKG_TEST_SQLSERVER: ", err)
	}
	admin := sql.OpenDB(mssql.NewConnectorConfig(config))
	dsn := given + ";database=" + name
	if address, err := url.Parse(given); err == nil && address.Scheme == "sqlserver" {
		query := address.Query()
		query.Set("database", name)
		address.RawQuery = query.Encode()
		dsn = address.String()
	}
	return create(t, &Warehouse{Kind: "sqlserver", DSN: dsn, DB: open(t, "sqlserver", dsn)}, admin, "create database "+name, "drop database "+name)
}

func open(t T, driver, dsn string) *sql.DB {
	db, err := sql.Open(driver, dsn)
	if err != nil {
		t.Fatal(err)
	}
	return db
}

func create(t T, w *Warehouse, admin *sql.DB, create, drop string) *Warehouse {
	admin.SetMaxOpenConns(1)
	if _, err := admin.Exec(create); err != nil {
		t.Fatal(create, ": ", err)
	}
	w.Drop = func() {
		// A database that stays behind fails no test.
		_ = w.DB.Close()
		for statement := range strings.SplitSeq(drop, "; ") {
			_, _ = admin.Exec(statement)
		}
		_ = admin.Close()
	}
	return w
}
