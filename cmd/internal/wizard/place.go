package wizard

import (
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"pkgflow/compiler/scan"
)

// place is one end of the copy.
type place struct {
	// flag is "from" or "to", and kind that of a file's component or of a database's connection.
	flag, kind     string
	address, table string
}

func locate(flag, address, table string) (place, error) {
	p := place{flag: flag, address: address, table: table}
	if p.mysqlForm() {
		p.kind = "mysql"
		return p, nil
	}
	if scheme, _, isURL := strings.Cut(address, "://"); isURL {
		switch scheme {
		case "postgres", "mysql", "sqlserver":
			p.kind = scheme
		case "postgresql":
			p.kind = "postgres"
		default:
			return p, usagef("the URL of --%s must start with postgres://, mysql:// or sqlserver://; for a file, give its path", flag)
		}
		return p, nil
	}
	_, missing := os.Stat(address)
	if missing != nil && p.holdsPassword() {
		return p, usagef("--%s looks like a connection string; write it as a URL, such as postgres://user:password@host/database", flag)
	}
	switch p.extension() {
	case ".db", ".sqlite", ".sqlite3":
		p.kind = "sqlite"
	case ".xlsx", ".xlsm":
		p.kind = "excel"
	case ".json", ".jsonl", ".ndjson":
		p.kind = "json"
	case ".xml", ".parquet":
		p.kind = p.extension()[1:]
	case ".csv", ".tsv", ".tab", ".psv", ".txt":
		p.kind = "csv"
	default:
		if p.kind = "csv"; table != "" {
			p.kind = "sqlite"
		} else if flag == "to" {
			return p, usagef("the name of --to does not tell its format; end it in .csv, .tsv, .xlsx, .json, .jsonl, .xml, .parquet or .db")
		}
	}
	if table != "" && !p.database() {
		return p, usagef("--%s-table is for a database, and --%[1]s is %s; take it out", flag, p.kind)
	}
	return p, nil
}

// unpackedName is the file's name without the ending of its compression.
func (p place) unpackedName() string {
	name := filepath.Base(p.address)
	switch ending := filepath.Ext(name); strings.ToLower(ending) {
	case ".gz", ".gzip", ".zst", ".zstd":
		return strings.TrimSuffix(name, ending)
	}
	return name
}

func (p place) extension() string { return strings.ToLower(filepath.Ext(p.unpackedName())) }
func (p place) server() bool      { return strings.Contains(p.address, "://") || p.mysqlForm() }
func (p place) database() bool    { return p.server() || p.kind == "sqlite" }

// mysqlForm reports whether the address is as in user:password@tcp(host)/database.
func (p place) mysqlForm() bool {
	return strings.Contains(p.address, "@tcp(") || strings.Contains(p.address, "@unix(")
}

// holdsPassword errs towards yes.
func (p place) holdsPassword() bool {
	if p.mysqlForm() {
		return true
	}
	text := strings.ToLower(p.address)
	if p.server() {
		parsed, err := url.Parse(text)
		if err != nil || parsed.RawQuery != "" {
			return true
		}
		_, text, _ = strings.Cut(text, "://")
	}
	user, _, hasUser := strings.Cut(text, "@")
	return hasUser && strings.Contains(user, ":") || strings.Count(text, "@") > 1 ||
		strings.Contains(text, "=") && (strings.Contains(text, "password") || strings.Contains(text, "pwd"))
}

func (p place) stem() string {
	if parts, err := scan.SplitName(p.table, 4); err == nil {
		return parts[len(parts)-1]
	} else if p.database() {
		return "table"
	}
	return strings.TrimSuffix(p.unpackedName(), filepath.Ext(p.unpackedName()))
}

// title is one line, fit for a comment.
func (p place) title() string {
	text := p.address
	if p.server() {
		text = "table " + p.table
	} else if p.database() {
		text = "table " + p.table + " of " + text
	}
	return strings.Join(strings.Fields(text), " ")
}

func (p place) connection() string {
	if p.flag == "from" {
		return "origin"
	}
	return "target"
}

func (p place) parameter() string { return p.connection() + "_dsn" }

func (p place) declarations() string {
	var parameter string
	property := "path = " + strconv.Quote(filepath.ToSlash(p.address))
	switch {
	case !p.database():
		return ""
	case p.server() && p.holdsPassword():
		parameter = fmt.Sprintf("// The URL of the database. Give it in PKG_PARAM_%s.\nparam %s: secret\n\n", strings.ToUpper(p.parameter()), p.parameter())
		property = "dsn = " + p.parameter()
	case p.server():
		property = "dsn = " + strconv.Quote(p.address)
	}
	return fmt.Sprintf("%sconnection %s: %s {\n%s\n}\n\n", parameter, p.connection(), p.kind, property)
}

func (p place) componentKind() string {
	if p.database() {
		return "table"
	}
	return p.kind
}

func (p place) location() []string {
	if p.database() {
		return []string{"connection = " + p.connection(), "table = " + strconv.Quote(p.table)}
	}
	return []string{"path = " + strconv.Quote(filepath.ToSlash(p.address))}
}

func (p place) destination() string {
	lines := p.location()
	switch ending := p.extension(); {
	case p.database():
		lines = append(lines, "create = true")
	case ending == ".tsv" || ending == ".tab":
		lines = append(lines, `delimiter = "\t"`)
	case ending == ".psv":
		lines = append(lines, `delimiter = "|"`)
	}
	return fmt.Sprintf("destination copied: %s {\n%s\n}\n", p.componentKind(), strings.Join(lines, "\n"))
}
