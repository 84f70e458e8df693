package sqlkinds

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"pkgflow/compiler/ir"
	"pkgflow/compiler/types"
	"pkgflow/runtime/dialect"
	"pkgflow/runtime/plugin"
	"pkgflow/stdlib/internal/loading"
)

// matching pairs the columns that a destination sends with the table's.
type matching struct {
	written []types.Column
	columns []dialect.Column
	key     []int // places in both
	// renumbered names the identity columns that are written but not sent.
	renumbered []string
}

// match checks the written columns against the table's, and changes nothing.
func (p *destinationProperties) match(ctx context.Context, session dialect.Session, written []types.Column) (*matching, error) {
	isKey := func(c types.Column) bool {
		return slices.ContainsFunc(p.Key, func(key ir.Key) bool { return key.Name == c.Name })
	}
	if p.Mode == modeDelete {
		written = slices.DeleteFunc(slices.Clone(written), func(c types.Column) bool { return !isKey(c) })
	}
	ifMissing := loading.NameRemedy
	if p.inserts() {
		ifMissing = loading.CreateRemedy
	}
	matched, all, err := loading.MatchTable(ctx, session, p.Table, written, ifMissing)
	if errors.Is(err, loading.ErrNoColumn) {
		return nil, fmt.Errorf("%w\n%s", err, loading.LeaveOut)
	} else if err != nil {
		return nil, err
	}
	m, keeps := &matching{}, p.KeepIdentity != nil && *p.KeepIdentity
	var stored []dialect.Column
	for i, column := range matched {
		key := isKey(written[i])
		switch {
		case !column.Identity || keeps || key && !p.inserts():
		case key:
			return nil, plugin.Errorf(codeTable, "the key column %s of table %s is an identity, so a new row would not get its key; set keep_identity = true", column.Name, p.Table)
		case !p.inserts():
			return nil, plugin.Errorf(codeTable, "column %s of table %s is an identity, which cannot be updated; leave it out, or put it in the key", column.Name, p.Table)
		default:
			m.renumbered = append(m.renumbered, column.Name)
			continue
		}
		if key {
			m.key = append(m.key, len(m.columns))
		}
		if !key || p.inserts() {
			stored = append(stored, column)
		}
		m.written, m.columns = append(m.written, written[i]), append(m.columns, column)
	}
	if len(m.columns) == 0 {
		return nil, plugin.Errorf(codeTable, "only the identity column of table %s is written; set keep_identity = true", p.Table)
	}
	if err = loading.CheckWritable(p.Table, stored); p.inserts() {
		err = errors.Join(loading.CheckFilled(p.Table, stored, all), err)
	}
	return m, err
}
