package postgres

import (
	"context"
	"errors"
	"regexp"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"

	"pkgflow/runtime/dialect"
)

// copyContext matches the end of an error's context, in English: `COPY sale, line 3, column qty: "x"`.
var copyContext = regexp.MustCompile(`(?m)^COPY .*?, line (\d+)(?:, column ([^:\n]+))?`)

// explain words a failure of the driver, which met it in a statement if one is given.
func explain(ctx context.Context, err error, statement string) error {
	if err == nil {
		return nil
	}
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	refusal, ok := errors.AsType[*pgconn.PgError](err)
	if !ok {
		return &dialect.Error{Message: "the connection to PostgreSQL was lost: " + err.Error(), Cause: err, Transient: true}
	}
	e := &dialect.Error{Message: refusal.Message, Cause: err, Column: refusal.ColumnName}
	for _, more := range []string{refusal.Detail, refusal.Hint} {
		if more != "" {
			e.Message += ": " + strings.TrimSuffix(more, ".")
		}
	}
	// The classes are those of the manual's appendix A; P0001 is a trigger's RAISE.
	switch class := refusal.Code[:min(2, len(refusal.Code))]; {
	case class == "22", class == "23", class == "44", refusal.Code == "P0001", refusal.Code == "54000":
		e.Rejected = true
	case class == "08", class == "40", class == "53", class == "55", class == "57", class == "58":
		e.Transient = true
	}
	if refusal.SeverityUnlocalized == "FATAL" {
		e.Message = "the connection to PostgreSQL was lost: " + e.Message
	}
	if text := []rune(statement); 0 < refusal.Position && int(refusal.Position) <= len(text) {
		e.Line = 1 + strings.Count(string(text[:refusal.Position]), "\n")
	}
	if match := copyContext.FindStringSubmatch(refusal.Where); match != nil {
		e.Row, _ = strconv.ParseInt(match[1], 10, 64) // past an int64 it names no row
		if match[2] != "" {
			e.Column = match[2]
		}
	}
	return e
}
