package sqlserver

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	mssql "github.com/microsoft/go-mssqldb"

	"pkgflow/runtime/dialect"
)

var (
	errTransactionLost = errors.New("SQL Server has rolled back the whole transaction, so nothing more can be done in it")
	errBroken          = &dialect.Error{Message: "the connection to SQL Server has been lost", Transient: true}
)

// The numbers of sys.messages.
var (
	// Deadlocks, lock timeouts, snapshot conflicts, lack of space or memory, and Azure's moves and limits.
	transientNumbers = []int32{701, 1101, 1105, 1204, 1205, 1222, 3960, 8645, 8651, 9002, 10928, 10929, 40197, 40501, 40613, 49918, 49919, 49920}
	// Constraints, keys, overflows, failed conversions, values and rows that are too long.
	rejectedNumbers = []int32{220, 232, 241, 242, 244, 245, 248, 295, 511, 513, 515, 547, 550, 1946, 2601, 2627, 2628, 8114, 8115, 8134, 8152, 8169, 33504}
)

const (
	firstUserNumber = 50000 // of RAISERROR and THROW
	fatalClass      = 20    // from which the server closes the connection
	refusalsShown   = 20
)

func blamesValues(number int32) bool {
	badXML := 9400 <= number && number < 9500 || 6900 <= number && number < 7000
	return number >= firstUserNumber || badXML || slices.Contains(rejectedNumbers, number)
}

func allOf(refusal mssql.Error) []mssql.Error {
	if len(refusal.All) > 0 {
		return refusal.All
	}
	return []mssql.Error{refusal}
}

var definesModule = regexp.MustCompile(`(?i)^\s*(create|alter)\b`)

// explainRefusals words all the errors of one request. The first is the cause, and gives the line.
func explainRefusals(refusals []mssql.Error, statement string) *dialect.Error {
	e := &dialect.Error{Cause: refusals[0], Rejected: blamesValues(refusals[0].Number)}
	var texts []string
	for i, refusal := range refusals {
		e.Transient = e.Transient || refusal.Class >= fatalClass || slices.Contains(transientNumbers, refusal.Number)
		place := ""
		switch {
		case refusal.ProcName != "" && !definesModule.MatchString(statement):
			place = fmt.Sprintf(" in %s, line %d", refusal.ProcName, refusal.LineNo)
		case statement == "":
		case i == 0:
			e.Line = min(int(refusal.LineNo), 1+strings.Count(statement, "\n"))
		case refusal.LineNo > 0:
			place = fmt.Sprintf(" at line %d of the batch", refusal.LineNo)
		}
		if i < refusalsShown {
			texts = append(texts, fmt.Sprintf("%s (error %d%s)", refusal.Message, refusal.Number, place))
		}
	}
	if more := len(refusals) - refusalsShown; more > 0 {
		texts = append(texts, fmt.Sprintf("%d more errors", more))
	}
	e.Message, e.Rejected = strings.Join(texts, "; then: "), e.Rejected && !e.Transient
	return e
}

// explain words a failure of the driver. After any but the server's orderly refusal, nothing is
// known of the stream, so the connection is dropped.
func (s *session) explain(err error, statement string) error {
	if err == nil {
		return nil
	}
	refusal, refused := errors.AsType[mssql.Error](err)
	if !refused || !s.conn.IsValid() || slices.ContainsFunc(allOf(refusal), func(e mssql.Error) bool { return e.Class >= fatalClass }) {
		s.sockets.cut()
	}
	if refused {
		return explainRefusals(allOf(refusal), statement)
	}
	return &dialect.Error{Message: fmt.Sprintf("the connection to %s was lost: %v", s.database.settings.address(), err), Cause: err, Transient: true}
}
