package convert

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"pkgflow/compiler/dtsx/internal/model"
)

func (s *site) sqlTask(b *block, data *model.Node) string {
	if _, isStatement := data.Attr("SqlStatementSource"); !isStatement && s.expressions["sqlstatementsource"] == "" {
		s.failf("it has no SQL statement")
	}
	c := s.findDatabase(data.Get("Connection"))
	b.set("connection", s.database(c, true))
	m, call, out := s.bindings(data, c)
	stored := data.Get("SqlStatementSource")
	switch source := data.Get("SqlStmtSourceType"); {
	case source == "FileConnection":
		if b.set("file", s.path(s.findConnection(stored)).Text); len(data.All("ParameterBinding")) > 0 {
			s.failf("it has parameters, and its SQL is in a file, whose markers must become :name")
		}
	case data.Is("IsStoredProc", false) && source != "Variable" && len(m.ordered) == 0:
		b.set("query", s.literal(fmt.Sprintf(call, strings.TrimSpace(stored))).Text)
	case source == "Variable":
		b.set("query", s.sql("SqlStatementSource", stored, "", m).Text)
	default:
		b.set("query", s.sql("SqlStatementSource", "", stored, m).Text)
	}
	s.results(b, data)
	b.setIf(len(out) > 0, "out", list(out))
	b.setIf(data.Int("TimeOut", 0) > 0, "timeout", fmt.Sprintf(`"%ds"`, data.Int("TimeOut", 0)))
	return "sql"
}

// bindings returns a task's parameters as markers, and as the call of a procedure whose name is left as %s.
func (s *site) bindings(data *model.Node, c *connection) (m *markers, call string, out []string) {
	const dbDate = 133
	m = &markers{named: map[string]string{}}
	bindings, manager := data.All("ParameterBinding"), c.node.Get("CreationName")
	byName := strings.HasPrefix(manager, "ADO.NET") && !strings.Contains(manager, ".Odbc") && !strings.Contains(manager, ".OleDb") ||
		c.assumed && strings.HasPrefix(data.First("ParameterBinding").Get("ParameterName"), "@") && !strings.Contains(data.Get("SqlStatementSource"), "?")
	slices.SortStableFunc(bindings, func(a, b *model.Node) int {
		return cmp.Compare(ordinal(a.Get("ParameterName")), ordinal(b.Get("ParameterName")))
	})
	returned, arguments := "", []string{}
	for _, binding := range bindings {
		variableName, direction := binding.Get("DtsVariableName"), cmp.Or(binding.Get("ParameterDirection"), "Input")
		parameter := "@" + strings.TrimPrefix(binding.Get("ParameterName"), "@")
		var name string
		if direction == "Input" {
			v, err := s.Variable(variableName)
			if s.check(err); !byName && binding.Int("DataType", 0) == dbDate {
				v = s.cast(v, model.TypeNamed("dbdate"))
			}
			name = s.bound(variableName, v)
			// An output parameter stands only once in our SQL.
			if slices.ContainsFunc(bindings, func(other *model.Node) bool {
				return other.Get("DtsVariableName") == variableName && cmp.Or(other.Get("ParameterDirection"), "Input") != "Input"
			}) {
				name = s.alias(variableName+"_before", v)
			}
		} else {
			name = s.target(variableName).name
			out = append(out, name)
		}
		if byName {
			m.named[strings.ToLower(parameter)] = name
		} else {
			m.ordered = append(m.ordered, name)
		}
		switch argument := strings.ReplaceAll(parameter, "%", "%%") + " = :" + name; direction {
		case "ReturnValue":
			returned = ":" + name + " = "
		case "Output":
			arguments = append(arguments, argument+" output")
		default:
			arguments = append(arguments, argument)
		}
	}
	return m, strings.TrimSpace("exec " + returned + "%s " + strings.Join(arguments, ", ")), out
}

// ordinal is the number in a parameter's name such as 0, Param1 or Parameter2. A name without one keeps its place.
func ordinal(name string) int {
	n, _ := strconv.Atoi(strings.TrimPrefix(strings.TrimPrefix(strings.TrimPrefix(name, "Parameter"), "Param"), "_"))
	return n
}

func (s *site) results(b *block, data *model.Node) {
	kind, bindings := strings.TrimPrefix(data.Get("ResultType"), "ResultSetType_"), data.All("ResultBinding")
	if kind == "" || kind == "None" || len(bindings) == 0 {
		return
	}
	var into, columns, positions []string
	for _, binding := range bindings {
		v, result := s.target(binding.Get("DtsVariableName")), binding.Get("ResultName")
		into = append(into, v.name)
		switch _, err := strconv.Atoi(result); {
		case kind == "XML" || v.isObject() != (kind == "Rowset"):
			s.failf("its result, of the type %s, cannot go into %s here", kind, binding.Get("DtsVariableName"))
		case kind == "Rowset" && len(v.fields) == 0:
			positions = []string{"0"}
			s.Differs("No loop shows which columns its result has, so only the first is kept, as text.")
		case kind == "Rowset":
			for _, position := range v.positions() {
				positions = append(positions, strconv.Itoa(position))
			}
		case err == nil:
			positions = append(positions, result)
		default:
			columns = append(columns, result)
		}
	}
	if len(columns) > 0 && len(positions) > 0 {
		s.failf("it binds some results by name and some by number")
	}
	b.set("into", list(into))
	b.setIf(len(columns) > 0, "columns", quotedList(columns))
	b.setIf(len(positions) > 0, "positions", list(positions))
	b.set("first", "true")
}
