package mysql

import (
	"fmt"
	"regexp"
	"strings"

	"pkgflow/compiler/types"
)

// placeholder is a ? that can be told from one in a string, so that it can be given a type.
const placeholder = "?/*pkgflow*/"

// typed spells a placeholder. The driver sends these types as text, with which the server
// would reckon in floats.
func typed(t types.Type) string {
	switch t.Kind {
	case types.Decimal:
		return fmt.Sprintf("cast(? as decimal(%d,%d))", t.Precision, t.Scale)
	case types.Date:
		return "cast(? as date)"
	case types.Time:
		return "cast(? as time(6))"
	case types.DateTime, types.DateTimeOffset:
		return "cast(? as datetime(6))"
	case types.Bytes:
		return "unhex(?)"
	}
	return "?"
}

// fill replaces each of the first count placeholders.
func fill(statement string, count int, spell func(i int) string) string {
	parts := strings.SplitN(statement, placeholder, count+1)
	for i := range parts[1:] {
		parts[i] += spell(i)
	}
	return strings.Join(parts, "")
}

// starting matches a statement by its first words, after comments, and also inside /*! … */,
// which MySQL runs.
func starting(words string) *regexp.Regexp {
	return regexp.MustCompile(`(?is)^(?:[\s(]|/\*M?!\d*|/\*(?:[^*!]|\*+[^*/])(?:[^*]|\*+[^*/])*\*+/|(?:--|#)[^\n]*\n)*(?:` + words + `)\b`)
}

var (
	isQuery  = starting(`select|with|values|table`)
	isWith   = starting(`with`)
	isCall   = starting(`call`)
	isChange = starting(`insert|update|delete|replace|set|do`)
	commits  = starting(`alter|create|drop|rename|truncate|grant|revoke|lock|begin|start|flush|optimize|repair|(?:analyze|check)\s+table`)
	spares   = starting(`(?:create(?:\s+or\s+replace)?|drop)\s+temporary|drop\s+prepare|begin\s+not\s+atomic`)

	// asksRowCount matches a call of ROW_COUNT outside quotes.
	asksRowCount = regexp.MustCompile(`(?is)^(?:[^'"]|'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")*\brow_count\s*\(`)
)

// head is enough of a statement to tell its sort, however many rows follow.
func head(statement string) string { return statement[:min(len(statement), 4096)] }

func commitsImplicitly(statement string) bool {
	return commits.MatchString(head(statement)) && !spares.MatchString(head(statement))
}
