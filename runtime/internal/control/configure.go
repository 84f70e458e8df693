package control

import (
	"context"
	"fmt"
	"strings"

	"pkgflow/compiler/ir"
	"pkgflow/compiler/spec"
	"pkgflow/compiler/types"
	"pkgflow/runtime/plugin"
)

// Setting is a parameter's value from outside the package.
type Setting struct {
	Value types.Value
	// Origin says where it came from, such as "prod.toml:4".
	Origin string
	// Hidden keeps the value out of a validation's findings, whatever its type.
	Hidden bool
}

// configure adds what the configuration says to the arguments of a called package.
func (r *Runner) configure(u *unit) (map[string]Setting, error) {
	if r.Configure == nil {
		return nil, nil
	}
	var unset []string
	for _, v := range u.pkg.Root.Variables {
		if _, set := u.arguments[v.Name]; v.Role == ir.Param && !set {
			unset = append(unset, v.Name)
		}
	}
	settings, err := r.Configure(u.pkg, unset)
	if err != nil {
		return nil, &plugin.Error{Code: codeParameter, Err: err}
	}
	u.take(settings)
	return settings, nil
}

func (u *unit) take(settings map[string]Setting) {
	for name, s := range settings {
		u.arguments[name] = argument{compute: func() (types.Value, error) { return s.Value, nil }}
	}
}

// concealProperties hides the secrets of an instance that the configuration made. They are
// literals, which in a package's own text are not secrets.
func (r *Runner) concealProperties(instance *ir.Instance) {
	for _, p := range instance.Properties {
		if p.Value != nil && p.Value.Op == ir.Literal && p.Value.Pos.File == "" {
			r.conceal(p.Value.Type, p.Value.Value)
		}
	}
}

// ReadTable returns some columns of a table as text, through a read-only session on a
// connection that belongs to no package.
func ReadTable(ctx context.Context, config Config, connection *ir.Instance, table string, columns []string) ([][]types.Value, error) {
	config.Package = &ir.Package{Root: &ir.Step{Form: ir.Root}}
	v, root := newValidator(ctx, config)
	v.concealProperties(connection)
	p, done := v.newValidation(root)
	defer done()
	defer v.closeConnections(root)
	rows, err := p.readTable(connection, table, columns)
	if err != nil {
		return nil, fmt.Errorf("%s", v.secrets.Hide(err.Error()))
	}
	return rows, nil
}

func (p *validation) readTable(connection *ir.Instance, table string, columns []string) ([][]types.Value, error) {
	if err := p.connect(connection); err != nil {
		return nil, err
	}
	db, session, err := p.Session(spec.Connection{Ref: ir.Ref{Name: connection.Name}})
	if err != nil {
		return nil, err
	}
	quoted, err := db.QuoteTable(table)
	if err != nil {
		return nil, err
	}
	present, err := session.DescribeTable(p, table)
	if err != nil {
		return nil, err
	} else if len(present) == 0 {
		return nil, fmt.Errorf("there is no such table; make it with the text columns %s", strings.Join(columns, ", "))
	}
	list, kinds := make([]string, len(columns)), make([]types.Type, len(columns))
	for i, name := range columns {
		for _, column := range present {
			if column.Name == name || list[i] == "" && strings.EqualFold(column.Name, name) {
				list[i], kinds[i] = db.QuoteName(column.Name), types.Of(types.String).OrNull()
			}
		}
		if list[i] == "" {
			return nil, fmt.Errorf("it has no column %s; add it, or name the table's own in `columns`", name)
		}
	}
	return session.Values(p, "select "+strings.Join(list, ", ")+" from "+quoted, kinds)
}
