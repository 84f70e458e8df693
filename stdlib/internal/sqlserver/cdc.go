package sqlserver

import (
	"fmt"
	"slices"
	"strings"

	"pkgflow/compiler/spec"
	"pkgflow/compiler/types"
	"pkgflow/runtime/dialect"
	"pkgflow/runtime/plugin"
)

type cdcProperties struct {
	Connection      spec.Connection         `accepts:"database" doc:"The SQL Server database."`
	CaptureInstance string                  `doc:"The capture instance, such as dbo_customer."`
	After           spec.Expr               `is:"optional" doc:"The last LSN that has been loaded, as bytes or 20 hexadecimal digits. If it is null or empty, every change that the server still has is read."`
	Changes         string                  `default:"all" choices:"all,net" is:"literal" doc:"Every change in order, or one for each row that changed."`
	LSNType         string                  `name:"lsn_type" default:"bytes" choices:"bytes,string" is:"literal" doc:"The type of the LSN columns."`
	Columns         spec.Declared[struct{}] `is:"required" doc:"The captured columns to read."`
}

const (
	operationColumn, lsnColumn, sequenceColumn = "cdc_operation", "cdc_lsn", "cdc_sequence"

	positionOutput = 1
)

var cdcDef = spec.Def[cdcProperties]{
	About: spec.About{Name: "cdc", Doc: "Reads the changes that SQL Server's Change Data Capture has recorded for a table."},
	Check: func(p *cdcProperties, c spec.Checker) {
		if kind := c.KindOf(p.Connection); kind != nil && !slices.Contains(kind.Features, dialect.FeatureChanges) {
			c.Errorf("connection", "use a sqlserver connection, or compare the rows with a delta transform", "a %s connection has no Change Data Capture", kind.Name)
		}
		if p.After.Expr != nil && !slices.Contains([]types.Kind{types.Bytes, types.String, types.Null}, p.After.Type.Kind) {
			c.Errorf("after", "give a "+lsnColumn+" of an earlier run", "after is %s, but an LSN is bytes or a string", p.After.Type)
		}
		for _, column := range p.Columns {
			if types.Index(p.ownColumns(), column.Name) >= 0 {
				c.Errorf("column "+column.Name, "take this line out", "the source adds %s itself", column.Name)
			}
		}
	},
	Outputs: func(p *cdcProperties, _ spec.Checker) []spec.Output {
		return []spec.Output{
			// The net changes of one transaction have no order among themselves.
			{Columns: append(p.Columns.Columns(), p.ownColumns()...), Unordered: p.Changes == "net"},
			{Name: "position", Columns: []types.Column{{Name: lsnColumn, Type: p.lsnType()}}},
		}
	},
}

func (p *cdcProperties) lsnType() types.Type {
	if p.LSNType == "string" {
		return types.Of(types.String)
	}
	return types.Of(types.Bytes)
}

func (p *cdcProperties) ownColumns() []types.Column {
	columns := []types.Column{{Name: operationColumn, Type: types.Of(types.String)}, {Name: lsnColumn, Type: p.lsnType()}}
	if p.Changes == "net" {
		return columns
	}
	return append(columns, types.Column{Name: sequenceColumn, Type: p.lsnType()})
}

// query takes the first and the last LSN. It gives the source's own columns, then all the function's.
func (p *cdcProperties) query() string {
	lsn := "%s as %s"
	if p.LSNType == "string" {
		lsn = "convert(char(20), %s, 2) as %s"
	}
	own := "case __$operation when 1 then 'delete' when 2 then 'insert' when 4 then 'update' end as " + operationColumn +
		", " + fmt.Sprintf(lsn, "__$start_lsn", lsnColumn)
	order := "__$start_lsn"
	if p.Changes == "all" {
		own, order = own+", "+fmt.Sprintf(lsn, "__$seqval", sequenceColumn), order+", __$seqval, __$operation"
	}
	return fmt.Sprintf("select %s, * from cdc.%s(@p1, @p2, N'all') order by %s", own, quote("fn_cdc_get_"+p.Changes+"_changes_"+p.CaptureInstance), order)
}

// match returns the place in the query's result of each column of the output.
func (p *cdcProperties) match(result []string) ([]int, error) {
	var from []int
	own := len(p.ownColumns())
	for _, column := range p.Columns {
		at := slices.Index(result, column.Name)
		if at < 0 {
			at = slices.IndexFunc(result, func(name string) bool { return strings.EqualFold(name, column.Name) })
		}
		if at < own {
			captured := slices.DeleteFunc(slices.Clone(result[own:]), func(name string) bool { return strings.HasPrefix(name, "__$") })
			return nil, plugin.Errorf(codeCDC, "capture instance %s has no column %s, only %s; a column that was added to the table needs a new capture instance",
				p.CaptureInstance, column.Name, strings.Join(captured, ", "))
		}
		from = append(from, at)
	}
	for i := range own {
		from = append(from, i)
	}
	return from, nil
}

// explain adds a remedy where the server knows no such function.
func (p *cdcProperties) explain(err error) error {
	const invalidObjectName = "(error 208"
	if p.Changes == "net" && strings.Contains(err.Error(), invalidObjectName) {
		err = fmt.Errorf(`%w; enable the table with @supports_net_changes = 1, or read changes = "all"`, err)
	}
	return plugin.Errorf(codeCDC, "capture instance %s: %w", p.CaptureInstance, err)
}

// Validate checks the capture instance and its columns and, if it is known, that `after` is still kept.
func (p *cdcProperties) Validate(v plugin.Validation) error {
	db, session, err := v.Session(p.Connection)
	if err != nil {
		return err
	}
	need := plugin.Need{Database: db.Identity()}
	kept, err := p.keptRange(v, session)
	if err != nil {
		return plugin.Lacks(need, err)
	}
	described, err := session.DescribeQuery(v, p.query(), kept.arguments()...)
	names := dialect.Names(described)
	if err != nil {
		return plugin.Lacks(need, p.explain(err))
	}
	if _, err := p.match(names); err != nil {
		return err
	}
	_, err = p.unread(v, kept)
	return err
}
