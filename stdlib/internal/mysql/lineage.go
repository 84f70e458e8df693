package mysql

import (
	"strings"

	"pkgflow/compiler/spec"
)

func (p *properties) Address() spec.Address {
	config, err := parseDSN(p.DSN)
	if err != nil {
		return spec.Address{}
	}
	return spec.Address{Server: strings.ToLower(config.Addr), Database: config.DBName}
}
