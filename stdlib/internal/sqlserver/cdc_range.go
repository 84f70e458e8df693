package sqlserver

import (
	"bytes"
	"context"
	"encoding/hex"
	"strings"

	"pkgflow/compiler/types"
	"pkgflow/runtime/dialect"
	"pkgflow/runtime/plugin"
)

// The codes of failures, as event.code gives them.
const codeCDC, codeCDCGap = "cdc", "cdc-gap"

// lsn is a log sequence number: a big-endian integer, of which zero stands for none.
type lsn [10]byte

func (l lsn) String() string        { return strings.ToUpper(hex.EncodeToString(l[:])) }
func (l lsn) before(other lsn) bool { return bytes.Compare(l[:], other[:]) < 0 }

// next is sys.fn_cdc_increment_lsn.
func (l lsn) next() lsn {
	for i := len(l) - 1; i >= 0; i-- {
		if l[i]++; l[i] != 0 {
			break
		}
	}
	return l
}

// lsnRange includes both its ends.
type lsnRange struct{ first, last lsn }

func (r lsnRange) isEmpty() bool { return r.last.before(r.first) }

func (r lsnRange) arguments() []types.Typed {
	t := types.Of(types.Bytes)
	return []types.Typed{{Type: t, Value: types.Value{Str: string(r.first[:])}}, {Type: t, Value: types.Value{Str: string(r.last[:])}}}
}

// keptRange returns the LSNs that the server has changes for.
func (p *cdcProperties) keptRange(ctx context.Context, session dialect.Session) (kept lsnRange, _ error) {
	t := types.Of(types.Bytes).OrNull()
	found, err := session.Values(ctx, "select sys.fn_cdc_get_min_lsn(@p1), sys.fn_cdc_get_max_lsn()", []types.Type{t, t}, text(p.CaptureInstance))
	if err != nil {
		return kept, plugin.Errorf(codeCDC, "cannot ask for the changes of %s: %w; check that sys.sp_cdc_enable_db has been run in this database", p.CaptureInstance, err)
	}
	for _, row := range found {
		copy(kept.first[:], row[0].Str)
		copy(kept.last[:], row[1].Str)
	}
	switch (lsn{}) {
	case kept.last:
		return kept, plugin.Errorf(codeCDC, "the capture job has recorded nothing in this database; check that it and SQL Server Agent are running")
	case kept.first:
		return kept, plugin.Errorf(codeCDC, "there is no capture instance %s that this login may read; sys.sp_cdc_help_change_data_capture lists them", p.CaptureInstance)
	}
	return kept, nil
}

// unread returns the part of the kept range that follows `after`.
func (p *cdcProperties) unread(c plugin.Context, kept lsnRange) (lsnRange, error) {
	after, err := p.after(c)
	switch {
	case err != nil || after == lsn{}:
		return kept, err
	case kept.last.before(after):
		return kept, plugin.Errorf(codeCDCGap, "after is %s, but the database's last LSN is %s, so it was restored or is another one; load the table anew, and set the watermark", after, kept.last)
	}
	unread := lsnRange{after.next(), kept.last}
	return unread, p.checkKept(unread, kept)
}

// checkKept speaks for the server, which would say that a function has too few arguments.
func (p *cdcProperties) checkKept(wanted, kept lsnRange) error {
	if wanted.isEmpty() || !wanted.first.before(kept.first) {
		return nil
	}
	return plugin.Errorf(codeCDCGap, "the changes of %s are needed from LSN %s, but those before %s have been cleaned away; "+
		"load the table anew and set the watermark, and run more often or raise the retention with sys.sp_cdc_change_job", p.CaptureInstance, wanted.first, kept.first)
}

func (p *cdcProperties) after(c plugin.Context) (lsn, error) {
	if p.After.Expr == nil {
		return lsn{}, nil
	}
	value, err := c.Eval(p.After.Expr)
	if err != nil || value.Null || value.Str == "" {
		return lsn{}, err
	}
	raw := []byte(value.Str)
	if p.After.Type.Kind == types.String {
		raw, err = hex.DecodeString(strings.TrimPrefix(value.Str, "0x"))
	}
	if err != nil || len(raw) != len(lsn{}) {
		return lsn{}, plugin.Errorf(codeCDC, "after is not an LSN; give 10 bytes or 20 hexadecimal digits")
	}
	return lsn(raw), nil
}
