package watermark

import (
	"errors"
	"fmt"
	"strings"

	"pkgflow/compiler/spec"
	"pkgflow/compiler/types"
	"pkgflow/runtime/convert"
	"pkgflow/runtime/dialect"
	"pkgflow/runtime/plugin"
)

// version numbers the form of a row, and of a destination's progress.
const version = 1

var (
	intType  = types.Of(types.Int)
	textType = types.Of(types.String).OrNull()
	null     = types.Value{Null: true}
)

// store is one watermark's row.
type store struct {
	place
	c           plugin.Context
	db          dialect.Database
	session     dialect.Session
	quoted, run string
}

// record is what a row holds, as text.
type record struct {
	kind, value types.Value
	// movedBy is the run that wrote the value, and heldBy one that has committed only part of
	// the increment after it.
	movedBy, heldBy string
}

func newStore(c plugin.Context, db dialect.Database, session dialect.Session, p place) (*store, error) {
	s := &store{place: p, c: c, db: db, session: session}
	run, err := c.Lookup("system.run_id")
	if err == nil && !run.Value.Null {
		s.run = convert.Format(run.Value, run.Type)
	}
	quoted, badTable := db.QuoteTable(p.Table)
	s.quoted = quoted
	return s, s.blame(errors.Join(err, badTable, p.checkName()))
}

func (r record) as(t types.Type) (types.Value, error) {
	if r.value.Null {
		return null, nil
	}
	if r.kind.Str != t.Kind.String() {
		return null, fmt.Errorf("it holds the %s %s, which is not a %s; use its type, or set it anew with a watermark task", r.kind.Str, r.value.Str, t.NotNull())
	}
	return convert.Parse(r.value.Str, t)
}

// peek reads the row without changing anything, also where there is no table.
func (s *store) peek() (record, error) {
	if there, err := s.session.HasTable(s.c, s.Table); err != nil || !there {
		return record{value: null}, err
	}
	return s.read()
}

func (s *store) read() (record, error) {
	query := "select version, value_type, value_text, moved_by, held_by from " + s.quoted + " where name = " + s.db.Placeholder(1)
	rows, err := s.session.Values(s.c, query, []types.Type{intType, textType, textType, textType, textType}, s.key())
	if err != nil || len(rows) == 0 {
		return record{value: null}, err
	}
	row := rows[0]
	if row[0].Int > version {
		return record{}, errors.New("a newer release of pkgflow wrote it; upgrade")
	}
	return record{kind: row[1], value: row[2], movedBy: row[3].Str, heldBy: row[4].Str}, nil
}

// lock keeps other runs from the row until the transaction ends, and returns it as it is now.
func (s *store) lock() (record, error) {
	changed, err := s.update("")
	if err != nil {
		return record{}, err
	}
	if changed == 0 {
		_, err = s.session.Exec(s.c, fmt.Sprintf("insert into %s (name, version, writes) values (%s, %d, 0)", s.quoted, s.db.Placeholder(1), version), s.key())
	}
	if refusal, ok := errors.AsType[*dialect.Error](err); ok && refusal.Rejected {
		err = plugin.Errorf(codeMoved, "another run has made it in the meantime; run the package again with --restart: %w", err)
	}
	if err != nil {
		return record{}, err
	}
	return s.read()
}

// admit refuses a load whose increment, which starts at since, another run has had.
func (s *store) admit(r record, since types.Typed) error {
	if r.heldBy != "" && r.heldBy != s.run {
		return plugin.Errorf(codeMoved, "run %s has committed part of this increment; let it end or resume it, or take its rows out and set the watermark with a watermark task", r.heldBy)
	}
	stored, err := r.as(since.Type)
	if err != nil || stored.Null || compare(stored, since.Value, since.Type.Kind) == 0 {
		return err
	}
	began := "null"
	if !since.Value.Null {
		began = convert.Format(since.Value, since.Type)
	}
	return plugin.Errorf(codeMoved, "this load starts from %s, but run %s has moved the watermark to %s; run the package again with --restart, so that it reads the watermark anew",
		began, r.movedBy, r.value.Str)
}

func (s *store) write(to types.Typed) error {
	value := types.Typed{Type: textType, Value: null}
	if !to.Value.Null {
		value = text(convert.Format(to.Value, to.Type))
	}
	sets := fmt.Sprintf(", held_by = null, value_type = %s, value_text = %s, moved_by = %s", s.db.Placeholder(1), s.db.Placeholder(2), s.db.Placeholder(3))
	_, err := s.update(sets, text(to.Type.Kind.String()), value, text(s.run))
	return err
}

func (s *store) hold() error {
	_, err := s.update(", held_by = "+s.db.Placeholder(1), text(s.run))
	return err
}

func (s *store) release() error {
	_, err := s.update(", held_by = null")
	return err
}

// update counts the writes, which makes each a change: that is all that MySQL counts.
func (s *store) update(sets string, args ...types.Typed) (int64, error) {
	statement := "update " + s.quoted + " set writes = writes + 1" + sets + " where name = " + s.db.Placeholder(len(args)+1)
	return s.session.Exec(s.c, statement, append(args, s.key())...)
}

// ensureTable uses a session of its own where it can: there the statement commits nothing of
// ours, and to lose a race for the name spoils no transaction.
func (s *store) ensureTable() (err error) {
	if there, err := s.session.HasTable(s.c, s.Table); err != nil || there {
		return err
	}
	var spelled [3]string
	for i, length := range []int{longestName, 36, 0} {
		if spelled[i], err = s.db.ColumnType(types.Type{Kind: types.String, Length: length}); err != nil {
			return err
		}
	}
	session := s.session
	if !s.db.SingleWriter() {
		if session, err = s.db.Open(s.c, false); err != nil {
			return err
		}
		defer session.Close()
	}
	_, failure := session.Exec(s.c, fmt.Sprintf("create table %[1]s (name %[2]s not null primary key, version bigint not null, value_type %[3]s null, "+
		"value_text %[4]s null, moved_by %[3]s null, held_by %[3]s null, writes bigint not null)", s.quoted, spelled[0], spelled[1], spelled[2]))
	if there, err := session.HasTable(s.c, s.Table); err != nil || there {
		return err
	}
	return failure
}

func (s *store) key() types.Typed { return text(strings.ToLower(s.Name)) }

func text(s string) types.Typed { return types.Typed{Type: textType, Value: types.Value{Str: s}} }

func (s *store) blame(err error) error {
	if err == nil {
		return nil
	}
	code := codeWatermark
	if coded, ok := errors.AsType[*plugin.Error](err); ok {
		code = coded.Code
	}
	return plugin.Errorf(code, "watermark %.200q in table %s: %w", s.Name, s.Table, err)
}

// evaluate gives an expression's value as a type.
func evaluate(c plugin.Context, property string, e spec.Expr, t types.Type) (types.Typed, error) {
	value, err := c.Eval(e.Expr)
	if err == nil && (!value.Null || !t.Nullable) {
		value, err = convert.Value(value, e.Type, t)
	}
	if err != nil {
		err = fmt.Errorf("%s: %w", property, err)
	}
	return types.Typed{Type: t, Value: value}, err
}
