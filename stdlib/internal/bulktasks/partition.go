package bulktasks

import (
	"errors"
	"slices"

	"pkgflow/compiler/spec"
	"pkgflow/compiler/types"
	"pkgflow/runtime/dialect"
	"pkgflow/runtime/plugin"
	"pkgflow/stdlib/internal/loading"
)

type switchProperties struct {
	Connection spec.Connection `accepts:"database" is:"writes" doc:"The database."`
	Table      string          `doc:"The table, which is partitioned by the range of one column."`
	WorkTable  string          `doc:"The table whose rows become the partition."`
	From       spec.Expr       `doc:"The partition's lowest key."`
	To         spec.Expr       `doc:"The key at which the next partition starts."`
	Replace    bool            `default:"false" doc:"Throws away the rows that the partition has; by default it must have none."`
}

var switchDef = spec.Def[switchProperties]{
	About: spec.About{Name: "switch_partition", Doc: "Makes the rows of a work table one partition of a table, exactly once and without copying them."},
	Check: func(p *switchProperties, c spec.Checker) {
		loading.FindScanned(c, p.Connection, "table", p.Table, false)
		loading.FindScanned(c, p.Connection, "work_table", p.WorkTable, false)
		if kind := c.KindOf(p.Connection); kind != nil && !slices.Contains(kind.Features, dialect.FeatureSwitchPartition) {
			c.Errorf("connection", "copy the rows with a dataflow or an sql task", "a %s connection cannot switch partitions", kind.Name)
		}
		from, to := p.From.Type, p.To.Type
		if _, alike := types.Unify(from, to); !alike {
			c.Errorf("to", "give both the type of the table's key", "from is a %s, and to is a %s", from, to)
		} else if from.Kind >= types.List || from.Nullable || to.Nullable {
			c.Errorf("from", "give single values; required(x) takes the null out of a type", "a partition's bounds cannot be lists or null, and these are %s and %s", from, to)
		}
	},
}

// switched is the plugin.Participant of a switch, which has nothing to say but that it is done.
type switched struct{}

func (switched) Settle() ([]byte, error) { return []byte(`{"version":1}`), nil }

func runSwitch(c plugin.TaskContext, p *switchProperties) error {
	from, fromErr := c.Eval(p.From.Expr)
	to, toErr := c.Eval(p.To.Expr)
	if err := errors.Join(fromErr, toErr); err != nil {
		return err
	}
	target, err := c.Target(p.Connection, switched{})
	if err != nil || target.Committed() != nil {
		return err
	}
	switcher, ok := target.Session().(dialect.Switcher)
	if !ok {
		return plugin.Errorf(loading.CodeSQL, "the connection %s cannot switch partitions; copy the rows with a dataflow or an sql task", p.Connection.Name)
	}
	for _, table := range []string{p.Table, p.WorkTable} {
		if _, err := describe(c, target.Session(), table); err != nil {
			return err
		}
		plugin.WritesTable(c, p.Connection, table)
	}
	plugin.ReadsTable(c, p.Connection, p.WorkTable)
	err = switcher.SwitchPartition(c, dialect.Partition{
		Table: p.Table, WorkTable: p.WorkTable, Replace: p.Replace,
		From: types.Typed{Type: p.From.Type, Value: from}, To: types.Typed{Type: p.To.Type, Value: to},
	})
	if err != nil {
		return plugin.Errorf(loading.CodeSQL, "cannot switch %s into %s: %w", p.WorkTable, p.Table, err)
	}
	return nil
}

// Validate finds both tables, and the columns of one in the other.
func (p *switchProperties) Validate(v plugin.Validation) error {
	table, _, tableErr := findTable(v, p.Connection, p.Table)
	work, need, workErr := findTable(v, p.Connection, p.WorkTable)
	if err := errors.Join(tableErr, workErr); err != nil {
		return err
	}
	_, err := loading.MatchColumns(dialect.Names(table), dialect.Names(work), "table "+p.WorkTable)
	return plugin.Lacks(need, err)
}
