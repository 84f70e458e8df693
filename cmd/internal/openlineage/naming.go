package openlineage

import (
	"cmp"
	"net/url"
	"path/filepath"
	"strings"
	"unicode"

	"pkgflow/compiler/scan"
	"pkgflow/runtime/event"
)

const mostParts = 4 // of a table's name, with a linked server's

// convention is how OpenLineage names the tables of one kind of database.
type convention struct{ scheme, schema string }

var conventions = map[string]convention{"postgres": {"postgres", "public"}, "sqlserver": {"mssql", "dbo"}}

// nameOf follows OpenLineage's naming conventions. inSQL says that a table's name is from an SQL text.
func nameOf(d event.Dataset, inSQL bool) name {
	switch d.Kind {
	case event.Table:
		return tableName(d, inSQL)
	case event.Remote:
		u, err := url.Parse(d.Name)
		if err != nil {
			return name{"file", d.Name}
		}
		if u.Scheme == "http" || u.Scheme == "https" {
			return name{u.Scheme + "://" + u.Host, cmp.Or(u.Path, "/")}
		}
		return name{"file://" + u.Hostname(), u.Path}
	default:
		return name{"file", filepath.ToSlash(d.Name)}
	}
}

func tableName(d event.Dataset, inSQL bool) name {
	if inSQL && d.Dialect == "postgres" {
		d.Name = foldUnquoted(d.Name)
	}
	c := conventions[d.Dialect]
	parts, err := scan.SplitName(d.Name, mostParts)
	if err != nil { // SQL Server's database..table
		parts, err = scan.SplitName(strings.Replace(d.Name, "..", "."+c.schema+".", 1), mostParts)
	}
	if err != nil {
		parts = []string{d.Name}
	}
	_, address, isServer := strings.Cut(d.Database, "://")
	if !isServer {
		return name{d.Dialect + "://" + filepath.ToSlash(d.Database), strings.TrimPrefix(strings.Join(parts, "."), "main.")}
	}
	host, database := address, ""
	if i := strings.LastIndexByte(address, '/'); i >= 0 {
		host, database = address[:i], address[i+1:]
	}
	if len(parts) == 1 && c.schema != "" {
		parts = []string{c.schema, parts[0]}
	}
	if database != "" && (len(parts) == 1 || len(parts) == 2 && c.schema != "") {
		parts = append([]string{database}, parts...)
	}
	return name{cmp.Or(c.scheme, d.Dialect) + "://" + strings.Replace(host, ",", ":", 1), strings.Join(parts, ".")}
}

func foldUnquoted(name string) string {
	quoted := false
	return strings.Map(func(r rune) rune {
		if quoted = quoted != (r == '"'); quoted || r > unicode.MaxASCII {
			return r
		}
		return unicode.ToLower(r)
	}, name)
}
