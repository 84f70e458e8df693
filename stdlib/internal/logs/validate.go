package logs

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"pkgflow/runtime/dialect"
	"pkgflow/runtime/plugin"
)

func (p *fileProperties) Validate(v plugin.Validation) error { return v.CanCreate(p.Path) }

// Validate sends nothing, so it cannot tell whether a server listens.
func (p *syslogProperties) Validate(v plugin.Validation) error {
	target, err := openSyslog(v, p)
	if err != nil {
		return err
	}
	return target.Close()
}

func (p *tableProperties) Validate(v plugin.Validation) error {
	_, session, err := v.Session(p.Connection)
	if _, lacking := errors.AsType[*plugin.LackError](err); lacking {
		return nil // the log creates it
	}
	if err != nil {
		return err
	}
	present, err := session.DescribeTable(v, p.Table)
	if err != nil || len(present) == 0 {
		return err
	}
	for _, needed := range tableColumns {
		if !slices.ContainsFunc(present, func(c dialect.Column) bool { return strings.EqualFold(c.Name, needed.Name) }) {
			return fmt.Errorf("table %s has no column %s; name a new table, which the log will create", p.Table, needed.Name)
		}
	}
	return nil
}
