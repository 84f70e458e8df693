package convert

import (
	"cmp"
	"strconv"
	"strings"

	"pkgflow/compiler/dtsx/internal/model"
)

var terminators = strings.NewReplacer("{CR}", "\r", "{LF}", "\n", "Tab {t}", "\t", "Comma {,}", ",", "Semicolon {;}", ";", "Colon {:}", ":", "Vertical Bar {|}", "|", `\t`, "\t", `\r`, "\r", `\n`, "\n")

func (s *site) bulkTask(b *block, data *model.Node) string {
	c := s.findConnection(data.Get("DestinationConnectionName"))
	b.set("connection", s.database(c, true))
	b.set("table", s.text("DestinationTableName", tableName(data.Get("DestinationTableName"))).Text)
	b.set("path", s.path(s.findConnection(data.Get("SourceConnectionName"))).Text)
	fileType, rowEnd := strings.ToLower(data.Get("DataFileType")), terminators.Replace(model.Unescape(data.Get("RowTerminator")))
	if data.Is("UseFormatFile", false) || strings.Contains(fileType, "native") || data.Int("LastRow", 0) > 0 || strings.Trim(rowEnd, "\r\n") != "" {
		s.failf("a format file, native data, a last row, and rows that do not end in line breaks have no counterpart")
	}
	b.set("header", "false")
	b.setIf(data.Int("FirstRow", 1) > 1, "header_lines", strconv.Itoa(data.Int("FirstRow", 1)-1))
	b.setText("delimiter", cmp.Or(terminators.Replace(model.Unescape(data.Get("FieldTerminator"))), "\t"), ",")
	b.set("quote", `""`)
	if strings.Contains(fileType, "wide") {
		b.set("encoding", `"utf-16"`)
	} else {
		b.setText("encoding", s.encoding(data.Int("CodePage", 0)), "utf-8")
	}
	b.setIf(data.Int("BatchSize", 0) > 0 && !s.inTransaction(), "commit_rows", strconv.Itoa(data.Int("BatchSize", 0)))
	loadOptions{
		lock: data.Is("TableLock", false), check: data.Is("CheckConstraints", true), triggers: data.Is("FireTriggers", false),
		identity: data.Is("KeepIdentity", false), nulls: data.Is("KeepNulls", false),
	}.write(b, c)
	s.Differs("This machine reads the file, and not the server; the first bad row fails the task.")
	return "bulk_insert"
}

func (s *site) encoding(codePage int) string {
	name := model.Encoding(codePage)
	if name == "" {
		s.failf("the code page %d has no counterpart", codePage)
	}
	return name
}

// profileTask is a dataflow with a profile of each table that the requests name.
func (s *site) profileTask(name string, data *model.Node) *block {
	b := braces("dataflow %s", name)
	input, err := model.Parse([]byte(data.Get("ProfileInput")))
	s.check(err)
	if data.Get("DestinationType") == "Variable" {
		s.failf("it puts its profile in a variable")
	}
	file := s.path(s.findConnection(data.Get("Destination")))
	taken, seen := names{}, names{}
	for _, request := range input.First("DataProfileInput").First("Requests").Elements() {
		for _, role := range []string{"", "Subset", "Superset"} {
			node := request.First(role + "Table")
			table := tableName("[" + node.Get("Schema") + "].[" + node.Get("Table") + "]")
			if node == nil || seen.has(table) {
				continue
			}
			seen.fresh(table)
			stem := taken.fresh(Snake(node.Get("Table"), "table"))
			source, profile := braces("source %s: table", stem), braces("destination %s: profile", taken.fresh(stem+"_profile"))
			source.set("connection", s.database(s.findDatabase(request.Get(role+"DataSourceID")), false))
			source.set("table", quote(table))
			source.set("dynamic", "true")
			profile.add("path = joinPath(dirName(%s), stem(%[1]s) + %s)", file.Text, quote("-"+stem+".json"))
			b.body = append(b.body, source, profile)
		}
	}
	if len(b.body) == 0 {
		s.failf("it asks for no profile")
	}
	s.Differs("Each table's profile is a JSON file with every column's nulls, distinct values, range and lengths; patterns, keys and dependencies are not profiled.")
	return b
}
