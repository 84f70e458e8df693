package postgres

import (
	"cmp"
	"net"
	"net/url"
	"regexp"
	"strings"

	"pkgflow/compiler/spec"
)

var setting = regexp.MustCompile(`^\s*(\w+)\s*=\s*(?:'((?:\\.|[^'\\])*)'|((?:\\.|[^\s\\])*))`)

// Address reads the dsn itself, since the driver's reader also asks the environment and opens files.
func (p *properties) Address() spec.Address {
	values := settingsOf(strings.TrimSpace(p.DSN))
	schema, _, _ := strings.Cut(cmp.Or(values["search_path"], "public"), ",")
	address := spec.Address{Schema: strings.TrimSpace(schema)}
	if database := cmp.Or(values["dbname"], values["database"]); values["host"] != "" && database != "" {
		address.Server, address.Database = net.JoinHostPort(strings.ToLower(values["host"]), cmp.Or(values["port"], "5432")), database
	}
	return address
}

// settingsOf returns nothing for a dsn that it cannot read to the end.
func settingsOf(dsn string) map[string]string {
	values := map[string]string{}
	if strings.HasPrefix(dsn, "postgres://") || strings.HasPrefix(dsn, "postgresql://") {
		address, err := url.Parse(dsn)
		if err != nil || address.Fragment != "" || strings.Contains(address.Path+address.RawQuery, "@") {
			return nil
		}
		values["host"], values["port"], values["dbname"] = address.Hostname(), address.Port(), strings.TrimPrefix(address.Path, "/")
		for key, given := range address.Query() {
			values[key] = given[0]
		}
		return values
	}
	for dsn != "" {
		match := setting.FindStringSubmatch(dsn)
		if match == nil {
			return nil
		}
		values[match[1]], dsn = match[2]+match[3], dsn[len(match[0]):]
	}
	return values
}
