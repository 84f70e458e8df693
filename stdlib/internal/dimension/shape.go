package dimension

import (
	"errors"
	"fmt"
	"slices"

	"pkgflow/compiler/spec"
	"pkgflow/compiler/types"
	"pkgflow/runtime/convert"
	"pkgflow/runtime/dialect"
	"pkgflow/runtime/plugin"
	"pkgflow/stdlib/internal/loading"
)

// shape is the table's real columns, by their roles. A role that is not used has none.
type shape struct {
	// staged is key, type1, type2, fixed, extra and from, in that order.
	staged                          []dialect.Column
	key, type1, type2, fixed, extra []dialect.Column
	from, to, current, inferred     *dialect.Column
	// numbered is the surrogate key, unless the database fills it.
	numbered *dialect.Column
	// first and open are first_valid_from and open_valid_to, or else null.
	first, open types.Typed
}

// managed returns the columns that no input row has, typed as `create` makes them.
func (p *properties) managed() (columns []types.Column) {
	add := func(name *string, t types.Type) {
		if name != nil {
			columns = append(columns, types.Column{Name: *name, Type: t})
		}
	}
	add(p.SurrogateKey, types.Of(types.Int))
	if p.dated() {
		add(p.ValidTo, p.Effective.Type.OrNull())
	}
	add(p.Current, types.Of(types.Bool))
	add(p.Inferred, types.Of(types.Bool))
	return columns
}

// describe checks the table against the properties, and changes nothing.
func (p *properties) describe(c plugin.Context, session dialect.Session, written []types.Column) (*shape, error) {
	rest, err := loading.MatchTarget(c, session, p.Table, slices.Concat(written, p.managed()))
	if errors.Is(err, loading.ErrUnfilled) {
		return nil, fmt.Errorf("%w\nthe dimension fills those that surrogate_key, valid_from, valid_to, current and inferred name", err)
	} else if err != nil {
		return nil, err
	}
	some := func(n int) (columns []dialect.Column) {
		columns, rest = rest[:n:n], rest[n:]
		return columns
	}
	one := func(name *string) *dialect.Column {
		if name == nil {
			return nil
		}
		return &some(1)[0]
	}
	s := &shape{staged: slices.Clip(rest[:len(written)])}
	s.key, s.type1, s.type2, s.fixed, s.extra = some(len(p.Key)), some(len(p.Type1)), some(len(p.Type2)), some(len(p.Fixed)), some(len(p.Columns))
	s.from, s.numbered, s.to, s.current, s.inferred = one(p.ValidFrom), one(p.SurrogateKey), one(p.ValidTo), one(p.Current), one(p.Inferred)
	if s.numbered != nil && s.numbered.Defaulted {
		s.numbered = nil
	}
	s.first.Value.Null, s.open.Value.Null = true, true
	if err := errors.Join(s.checkManaged(), s.fitDates(c, p)); err != nil {
		return nil, plugin.Errorf(loading.CodeTable, "table %s: %w", p.Table, err)
	}
	return s, nil
}

func (s *shape) checkManaged() (err error) {
	if c := s.numbered; c != nil && !isWhole(c.Type) {
		err = fmt.Errorf("the surrogate key %s is %s and has no default; make it an integer, or have the database fill it", c.Name, c.Declared)
	}
	for _, c := range present(s.current, s.inferred) {
		if c.Type.Kind != types.Bool && !isWhole(c.Type) {
			err = errors.Join(err, fmt.Errorf("the flag %s is %s; make it a boolean, or an integer for 1 and 0", c.Name, c.Declared))
		}
	}
	return err
}

func isWhole(t types.Type) bool {
	return t.Kind == types.Int || t.Kind == types.Decimal && t.Scale == 0
}

func (s *shape) fitDates(c plugin.Context, p *properties) (err error) {
	if !p.dated() {
		return nil
	}
	t := s.from.Type
	switch {
	case s.from.Declared != s.to.Declared:
		return fmt.Errorf("%s is %s, but %s is %s; give them one type", s.from.Name, s.from.Declared, s.to.Name, s.to.Declared)
	case !s.to.Type.Nullable && p.OpenValidTo.Expr == nil:
		return fmt.Errorf(`%s is NOT NULL; say what a current version has there, as in open_valid_to = date("9999-12-31")`, s.to.Name)
	case t.Kind == types.Invalid:
		t = p.Effective.Type
	case !slices.Contains(dateKinds, t.Kind):
		return fmt.Errorf("%s is %s; make it a date or a time stamp", s.from.Name, s.from.Declared)
	}
	if s.first, err = bound(c, "first_valid_from", p.FirstValidFrom, t); err == nil {
		s.open, err = bound(c, "open_valid_to", p.OpenValidTo, t)
	}
	return err
}

func bound(c plugin.Context, property string, e spec.Expr, t types.Type) (types.Typed, error) {
	if e.Expr == nil {
		return types.Typed{Type: t.OrNull(), Value: types.Value{Null: true}}, nil
	}
	value, err := c.Eval(e.Expr)
	if err == nil {
		value, err = convert.Value(value, e.Type, t)
	}
	if err != nil {
		err = fmt.Errorf("%s: %w", property, err)
	}
	return types.Typed{Type: t, Value: value}, err
}

func present(columns ...*dialect.Column) (list []dialect.Column) {
	for _, c := range columns {
		if c != nil {
			list = append(list, *c)
		}
	}
	return list
}

func (s *shape) attributes() []dialect.Column { return slices.Concat(s.type1, s.type2, s.fixed) }
