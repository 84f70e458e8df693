package sqltext

import (
	"slices"
	"strings"

	"pkgflow/compiler/spec"
)

// callsWithSchema reports whether an expression calls a function of the database's own at a lexeme.
func (m *mentions) callsWithSchema(i int) bool {
	if !m.at(i+1).is(".") || !m.all[i].isName || m.all[i].is("pg_catalog") || m.at(i-1).is("into") {
		return false
	}
	_, end := tableName(m.all, i)
	return m.at(end).is("(") && !m.at(end+1).is("nolock") && slices.ContainsFunc(m.levels, func(l level) bool { return l.verb != "" })
}

// selectedAlone has the built-in functions that are often all that a query selects.
var selectedAlone = wordSet(`now clock_timestamp current_timestamp current_date current_database current_setting set_config version database
	nextval currval setval lastval last_insert_id row_count gen_random_uuid uuid random rand sleep get_lock release_lock exists cast convert coalesce
	nullif ifnull if greatest least count concat format upper lower trim length replace substring left right round abs date year month day extract
	date_trunc date_part date_add date_sub date_format datediff to_char to_date to_regclass curdate md5 generate_series unnest`)

// selectsCall reports whether a statement is `select load_all(…)`, which is how PostgreSQL and
// MySQL run a function for what it does.
func selectsCall(statement []lexeme, syntax spec.SQLSyntax) bool {
	if !syntax.DollarQuotes && !syntax.Delimiters || len(statement) < 4 || !statement[0].is("select") || !statement[1].isName {
		return false
	}
	name := strings.ToLower(statement[1].text)
	return statement[2].is("(") && closing(statement, 2) == len(statement)-1 && !selectedAlone[name] && !reserved[name] && !strings.HasPrefix(name, "pg_")
}
