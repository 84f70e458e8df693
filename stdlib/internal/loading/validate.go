package loading

import (
	"context"
	"errors"
	"strings"

	"pkgflow/compiler/spec"
	"pkgflow/compiler/types"
	"pkgflow/runtime/dialect"
	"pkgflow/runtime/plugin"
)

// CheckLoad fails if the real columns cannot store values of the written ones' types.
func CheckLoad(ctx context.Context, session dialect.Session, table string, written []types.Column, columns []dialect.Column) error {
	fitter, err := newFitter(written, columns)
	if err != nil {
		return plugin.Errorf(CodeSQL, "table %s: %w", table, err)
	}
	loader, err := session.NewLoader(ctx, dialect.Load{Table: table, Columns: columns, Types: fitter.fittedTypes()})
	if err != nil {
		return plugin.Errorf(CodeSQL, "table %s: %w", table, err)
	}
	return loader.Close()
}

// OpenTable opens a session, and says whether the table is there. In a database that is not there
// yet, it is not; the error then Lacks the table.
func OpenTable(v plugin.Validation, c spec.Connection, table string) (dialect.Database, dialect.Session, plugin.Need, error) {
	db, session, err := v.Session(c)
	if lack, ok := errors.AsType[*plugin.LackError](err); ok {
		need := lack.Need
		need.Table = table
		return db, nil, need, plugin.Lacks(need, plugin.Errorf(CodeTable, "there is no table %s, for %w", table, lack.Err))
	} else if err != nil {
		return nil, nil, plugin.Need{}, err
	}
	columns, err := session.DescribeTable(v, table)
	return db, session, plugin.Need{Database: db.Identity(), Table: table, Exists: len(columns) > 0}, err
}

// Destination is a table that is written, as a validation sees it.
type Destination struct {
	Connection spec.Connection
	Table      string
	// Create is set if the destination makes a missing table, which then has Columns.
	Create  bool
	Columns []types.Column
}

// Validate checks that a table which the destination creates can be made, and gives any other to check.
func (d Destination) Validate(v plugin.Validation, check func(dialect.Session) error) error {
	v.Makes(func(need plugin.Need) bool {
		return d.Create && !need.Exists && (need.Table == "" || strings.EqualFold(need.Table, d.Table))
	})
	db, session, need, err := OpenTable(v, d.Connection, d.Table)
	if _, absent := errors.AsType[*plugin.LackError](err); d.Create && !need.Exists && (err == nil || absent) {
		_, err = db.QuoteTable(d.Table)
		for _, column := range d.Columns {
			_, unfit := db.ColumnType(column.Type)
			err = errors.Join(err, unfit)
		}
		return err
	}
	if err != nil {
		return err
	}
	return plugin.Lacks(need, check(session))
}
