package rowsql

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"pkgflow/compiler/ir"
	"pkgflow/compiler/types"
	"pkgflow/runtime/dialect"
	"pkgflow/runtime/plugin"
	"pkgflow/runtime/vec"
)

// branch is the SQL for the rows that meet a condition. A command's has no name or condition.
type branch struct {
	name       string
	condition  *ir.Expr
	query      string
	statements []statement
}

type statement struct {
	text string // with placeholders
	line int
	args []argument
	// out holds the places of the output parameters. With any, the statement is called and not prepared.
	out      []int
	prepared dialect.Statement
	values   []types.Value
}

// argument is a column of the input or, with from < 0, the same for every row.
type argument struct {
	types.Typed
	from int
	// to is the output column of an output parameter, and else negative.
	to int
}

// bind finds what each name stands for.
func (b *branch) bind(c plugin.Context, db dialect.Database, input []types.Column, columns outputs) error {
	parts, m := split(b.query, db.Syntax(), columns)
	if m != nil {
		return b.blame(m.err())
	}
	for _, p := range parts {
		s := statement{text: p.Bind(db.Placeholder), line: p.Line, values: make([]types.Value, len(p.Names))}
		for i, name := range p.Names {
			arg, err := findArgument(c, name.Text, input, columns)
			if err != nil {
				return b.blameLine(p.Line, err)
			}
			if s.args = append(s.args, arg); arg.to >= 0 {
				s.out = append(s.out, i)
			}
		}
		b.statements = append(b.statements, s)
	}
	return nil
}

func findArgument(c plugin.Context, name string, input []types.Column, columns outputs) (argument, error) {
	column, qualified := strings.CutPrefix(name, "row.")
	arg := argument{from: types.Index(input, column), to: outParameter(columns, name)}
	variable, err := c.Lookup(name)
	switch {
	case arg.to >= 0:
		arg.Typed = types.Typed{Type: columns[arg.to].Type, Value: types.Value{Null: true}}
	case arg.from >= 0 && !qualified && err == nil:
		return arg, fmt.Errorf(":%s is both a column and a variable; write :row.%[1]s or :vars.%[1]s", name)
	case arg.from >= 0:
		arg.Type = input[arg.from].Type
	case err != nil:
		return arg, fmt.Errorf(":%s is not a column, and %w", name, err)
	default:
		arg.Typed = variable
	}
	if m := unbindable(name, arg.Type); m != nil {
		return arg, m.err()
	}
	return arg, nil
}

func (b *branch) prepare(ctx context.Context, session dialect.Session) error {
	for i := range b.statements {
		s := &b.statements[i]
		if len(s.out) > 0 {
			if _, ok := session.(dialect.Caller); !ok {
				return b.blameLine(s.line, errors.New("this database has no output parameters"))
			}
			continue
		}
		argTypes := make([]types.Type, len(s.args))
		for i, arg := range s.args {
			argTypes[i] = arg.Type
		}
		prepared, err := session.Prepare(ctx, s.text, argTypes)
		if err != nil {
			return b.blameLine(s.line, err)
		}
		s.prepared = prepared
	}
	return nil
}

// run runs the statement for one row, and puts its output parameters in outputs.
func (s *statement) run(ctx context.Context, session dialect.Session, hear dialect.Listener, b *vec.Batch, row int32, outputs []types.Value) error {
	for i, arg := range s.args {
		if s.values[i] = arg.Value; arg.from >= 0 {
			s.values[i] = b.Cols[arg.from].Value(row)
		}
	}
	if s.prepared != nil {
		return s.prepared.Run(ctx, hear, s.values)
	}
	args := make([]types.Typed, len(s.args))
	for i, arg := range s.args {
		args[i] = types.Typed{Type: arg.Type.OrNull(), Value: s.values[i]}
	}
	values, err := session.(dialect.Caller).Call(ctx, s.text, hear, args, s.out)
	for i, value := range values {
		outputs[s.args[s.out[i]].to] = value
	}
	return err
}

func (b *branch) close() (err error) {
	for _, s := range b.statements {
		if s.prepared != nil {
			err = errors.Join(err, s.prepared.Close())
		}
	}
	return err
}

// label starts a message about the branch.
func (b *branch) label() string {
	if b.name == "" {
		return ""
	}
	return "case " + b.name + ": "
}

func (b *branch) blame(err error) error { return fmt.Errorf("%s%w", b.label(), err) }

func (b *branch) blameLine(line int, err error) error {
	if refusal, ok := errors.AsType[*dialect.Error](err); ok && refusal.Line > 0 {
		line += refusal.Line - 1
	}
	return b.blame(plugin.Errorf(codeSQL, "line %d of the query: %w", line, err))
}
