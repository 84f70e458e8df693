package sqlserver

import (
	"cmp"
	"context"
	"database/sql/driver"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"pkgflow/compiler/types"
	"pkgflow/runtime/dialect"
	"pkgflow/stdlib/internal/textrows"
)

// start sends a statement with its arguments.
func (s *session) start(ctx context.Context, statement string, args []types.Typed) (*response, error) {
	if err := s.ready(ctx); err != nil {
		return nil, err
	}
	declarations, bound := bind(args, nil)
	return s.request(ctx, declarations+statement, bound, nil)
}

var changesRows = regexp.MustCompile(`(?i)^\s*(insert|update|delete|merge|with)\b`)

// Exec asks for its count. The driver's adds those of triggers, and is 0 under NOCOUNT.
func (s *session) Exec(ctx context.Context, statement string, args ...types.Typed) (changed int64, err error) {
	const countName = "pkg_changed"
	if changesRows.MatchString(statement) {
		statement += "\n;select rowcount_big() as " + countName
	}
	r, err := s.start(ctx, statement, args)
	if err != nil {
		return 0, err
	}
	for names := r.nextResult(); len(names) > 0; names = r.nextResult() {
		if cells := make([]driver.Value, 1); names[0] == countName && r.nextRow(cells) {
			changed, _ = cells[0].(int64)
		}
	}
	return changed, r.finish()
}

func (s *session) Query(ctx context.Context, query string, args ...types.Typed) (dialect.Rows, error) {
	r, err := s.start(ctx, query, args)
	if err != nil {
		return nil, err
	}
	names := r.nextResult()
	if len(names) == 0 {
		return nil, cmp.Or(r.finish(), errors.New("the SQL gave no result; a source needs a select, and other statements belong in an sql task"))
	}
	return newRows(r, names, true), nil
}

func (s *session) Values(ctx context.Context, query string, columns []types.Type, args ...types.Typed) ([][]types.Value, error) {
	result, err := s.Query(ctx, query, args...)
	if err != nil {
		return nil, err
	}
	defer result.Close()
	return textrows.Values(result, columns)
}

func (s *session) DescribeQuery(ctx context.Context, query string, args ...types.Typed) ([]dialect.Column, error) {
	parameters := make([]string, len(args))
	for i, arg := range args {
		parameters[i] = placeholder(i+1) + " " + variableType(arg.Type, false)
	}
	declared := text(strings.Join(parameters, ", "))
	declared.Value.Null = len(args) == 0
	result, err := s.Query(ctx, "exec sp_describe_first_result_set @p1, @p2", text(query), declared)
	if err != nil {
		return nil, err
	}
	defer result.Close()
	const name, typeName, size, precision, scale = 2, 5, 6, 7, 8
	if len(result.Columns()) <= scale {
		return nil, errors.New("the server did not describe the query")
	}
	found, err := dialect.Collect(result, []types.Column{{Type: textType}, {Type: textType}, {Type: intType}, {Type: intType}, {Type: intType}},
		[]int{name, typeName, size, precision, scale}, 0)
	columns := make([]dialect.Column, len(found))
	for i, row := range found {
		c := column{Column: dialect.Column{Name: row[0].Str}, size: int(row[2].Int), precision: int(row[3].Int), scale: int(row[4].Int)}
		c.base, _, _ = strings.Cut(row[1].Str, "(")
		c.derive(true)
		columns[i] = c.Column
	}
	return columns, err
}

func (s *session) Run(ctx context.Context, part string, hear dialect.Listener, args ...types.Typed) error {
	_, err := s.Call(ctx, part, hear, args, nil)
	return err
}

// outputName names the columns of the result that Call adds to a part.
const outputName = "pkg_output_"

// Call reads the outputs from a last result. The driver's own output parameters are only as long
// as the values that they start with, and cannot be decimals.
func (s *session) Call(ctx context.Context, part string, hear dialect.Listener, args []types.Typed, out []int) (outputs []types.Value, err error) {
	r, err := s.startScript(ctx, part, hear, args, out)
	if err != nil {
		return nil, err
	}
	var misfit error
	for names := r.nextResult(); len(names) > 0; names = r.nextResult() {
		result := newRows(r, names, false)
		if len(out) > 0 && strings.HasPrefix(names[0], outputName) {
			outputs, misfit = readOutputs(result, args, out)
		} else if hear.Result != nil {
			if err := hear.Result(result); err != nil {
				// A result that looks wrong may have been cut short by an error.
				if r.abandon(); len(r.refusals) > 0 {
					return nil, explainRefusals(r.refusals, r.statement)
				}
				return nil, err
			}
		}
	}
	if err := cmp.Or(r.finish(), misfit); err != nil {
		return nil, err
	}
	if len(outputs) < len(out) {
		return nil, errors.New("the batch returned before its end, where its outputs are read; use IF in place of RETURN")
	}
	return outputs, nil
}

func (s *session) startScript(ctx context.Context, part string, hear dialect.Listener, args []types.Typed, out []int) (*response, error) {
	if err := s.ready(ctx); err != nil {
		return nil, err
	}
	declarations, bound := bind(args, out)
	if len(args) > 0 && outlastsBatch.MatchString(part) {
		var err error
		if declarations, err = s.bindThroughTable(ctx, args, out); err != nil {
			return nil, err
		}
		bound = nil
	}
	ending, separator := "", "\n;select "
	for _, place := range out {
		ending += fmt.Sprintf("%s%s as %s%d", separator, placeholder(place+1), outputName, place+1)
		separator = ", "
	}
	return s.request(ctx, declarations+part+ending, bound, hear.Message)
}

func readOutputs(result dialect.Rows, args []types.Typed, out []int) ([]types.Value, error) {
	columns := make([]types.Type, len(out))
	for i, place := range out {
		columns[i] = args[place].Type
	}
	found, err := textrows.Values(result, columns)
	if err != nil {
		return nil, fmt.Errorf("an output does not fit: %w", err)
	}
	return slices.Concat(found...), nil
}

// prepared is sent whole each time: the server finds the plan by the statement's text.
type prepared struct {
	session *session
	text    string
	args    []types.Typed
}

func (s *session) Prepare(ctx context.Context, statement string, args []types.Type) (dialect.Statement, error) {
	p := &prepared{session: s, text: statement, args: make([]types.Typed, len(args))}
	for i, t := range args {
		p.args[i].Type = t
	}
	return p, s.ready(ctx)
}

func (p *prepared) Run(ctx context.Context, hear dialect.Listener, args []types.Value) error {
	for i, value := range args {
		p.args[i].Value = value
	}
	return p.session.Run(ctx, p.text, hear, p.args...)
}

func (p *prepared) Close() error { return nil }
