package mysql

import (
	"context"
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/go-sql-driver/mysql"

	"pkgflow/runtime/dialect"
)

// The servers' numbers for errors.
const (
	unknownDatabase  = 1049
	ambiguousColumn  = 1052
	duplicateColumn  = 1060
	duplicateKeyName = 1061
	syntaxError      = 1064
	commandDenied    = 1142
	noSuchTable      = 1146
)

var (
	// rejections are the faults of a row whose SQLSTATE does not say so: too large a row, cut
	// data, a wrong character, a view's check, no partition, a trigger's SIGNAL, and a check.
	rejections = []uint16{1118, 1265, 1366, 1369, 1526, 1644, 3819}
	// transients are a full disk or table, too many locks, a lock's timeout, a deadlock, a server
	// that only reads, a kill, a table that is newer than the snapshot, and time limits.
	transients = []uint16{1021, 1114, 1206, 1205, 1213, 1290, 1317, 1412, 1969, 3024}

	blamedLine   = regexp.MustCompile(`at line (\d+)$`)
	blamedRow    = regexp.MustCompile(`at row (\d+)$`)
	blamedColumn = regexp.MustCompile("(?:for column|^Column) (?:'([^']+)'|`.*`\\.`([^`]+)`)")
)

func isError(err error, numbers ...uint16) bool {
	refusal, ok := errors.AsType[*mysql.MySQLError](err)
	return ok && slices.Contains(numbers, refusal.Number)
}

// explain words a failure of the driver, once the connection is free again.
func (s *session) explain(ctx context.Context, err error) error {
	if err == nil {
		return nil
	}
	// An error comes without the flags that tell whether it has ended the transaction.
	patient, stop := context.WithTimeout(s.life, cancelPatience)
	defer stop()
	s.broken = s.broken || !s.conn.IsValid() || s.conn.Ping(patient) != nil
	refusal, refused := errors.AsType[*mysql.MySQLError](err)
	switch {
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case errors.Is(err, mysql.ErrPktTooLarge):
		return &dialect.Error{Message: "the statement is larger than the server's max_allowed_packet; raise that", Cause: err}
	case s.broken:
		return &dialect.Error{Message: "the connection to MySQL was lost: " + err.Error(), Cause: err, Transient: true}
	case !refused:
		return err
	}
	class := string(refusal.SQLState[:2])
	e := &dialect.Error{
		Message: refusal.Message, Cause: err, Transient: slices.Contains(transients, refusal.Number),
		Rejected: class == "22" || class == "23" && refusal.Number != ambiguousColumn || slices.Contains(rejections, refusal.Number),
	}
	if match := blamedLine.FindStringSubmatch(e.Message); match != nil && refusal.Number == syntaxError {
		e.Line, _ = strconv.Atoi(match[1])
		e.Message = strings.TrimSuffix(e.Message, " "+match[0])
	}
	if match := blamedRow.FindStringSubmatch(e.Message); match != nil {
		e.Row, _ = strconv.ParseInt(match[1], 10, 64)
		e.Message = strings.TrimSuffix(e.Message, " "+match[0])
	}
	if match := blamedColumn.FindStringSubmatch(e.Message); match != nil {
		e.Column = match[1] + match[2]
	}
	return e
}
