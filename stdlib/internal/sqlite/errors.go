package sqlite

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/ncruces/go-sqlite3"

	"pkgflow/runtime/dialect"
)

var errTransactionLost = errors.New("SQLite has rolled back the whole transaction, so nothing more can be done in it")

// explain words a failure of the driver, which met it in a statement if one is given.
func (d *database) explain(ctx context.Context, err error, statement string) error {
	var code sqlite3.ErrorCode
	if !errors.As(err, &code) {
		return err
	}
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	e := &dialect.Error{Message: message(err), Cause: err, Rejected: rejected(err)}
	e.Transient = code == sqlite3.BUSY || code == sqlite3.LOCKED || code == sqlite3.FULL || code == sqlite3.IOERR
	switch code {
	case sqlite3.BUSY:
		e.Message = fmt.Sprintf("%s is locked (busy_timeout is %s): another run, a database browser or a backup may have a transaction open on it; end that, or raise busy_timeout", d.shown, d.BusyTimeout)
	case sqlite3.NOTADB:
		e.Message = d.shown + " is not an SQLite database, or is encrypted; check the connection's path"
	case sqlite3.CANTOPEN, sqlite3.READONLY, sqlite3.PERM:
		e.Message = fmt.Sprintf("%s: %s; check the path, and the permissions of the file and its folder", d.shown, e.Message)
	case sqlite3.FULL, sqlite3.IOERR, sqlite3.CORRUPT:
		e.Message = d.shown + ": " + e.Message
	}
	if detail, ok := errors.AsType[*sqlite3.Error](err); ok && detail.SQL() != "" {
		if before, found := strings.CutSuffix(statement, detail.SQL()); found {
			e.Line = 1 + strings.Count(before, "\n")
		}
	}
	return e
}

// message returns SQLite's own words, without the driver's prefixes.
func message(err error) string {
	text := err.Error()
	if detail, ok := errors.AsType[*sqlite3.Error](err); ok {
		text = strings.TrimPrefix(text, detail.ExtendedCode().Error()+": ")
	}
	return strings.TrimPrefix(text, "sqlite3: ")
}

// outOfMemory turns the panic by which the driver reports that into an error.
func outOfMemory(recovered any) error {
	if err, ok := recovered.(error); !ok || err.Error() != sqlite3.NOMEM.Error() {
		panic(recovered)
	}
	return fmt.Errorf("SQLite needs more than its %d MiB of memory; work on smaller values", memoryLimit>>20)
}

// rejected reports whether a failure is the fault of a row's values.
func rejected(err error) bool {
	return errors.Is(err, sqlite3.CONSTRAINT) || errors.Is(err, sqlite3.MISMATCH) || errors.Is(err, sqlite3.TOOBIG)
}
