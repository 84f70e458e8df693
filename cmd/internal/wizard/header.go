package wizard

import (
	"encoding/csv"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// findDelimited finds the delimiter and the header of a text file.
func (s *source) findDelimited(given string) error {
	lines, err := s.top(1, `delimiter = "\x01\x02\x03"`, `quote = ""`)
	if err != nil {
		return err
	}
	text := strings.Join(slices.Concat(lines...), "\n")
	const usual = ",;\t|"
	tiers := [][]string{strings.Split(usual, ""), {"^", "~", "\x1f", "\x01"}}
	if given != "" {
		tiers = [][]string{{strings.ReplaceAll(given, `\t`, "\t")}}
	}
	s.delimiter = tiers[0][0]
	var best int
	var rival string
	for _, delimiters := range tiers {
		for _, delimiter := range delimiters {
			width, count := commonWidth(cut(text, delimiter))
			if width > 1 && count*2 >= min(len(lines), 4) && count > best {
				s.delimiter, best, rival = delimiter, count, ""
			} else if width > 1 && count == best {
				rival = delimiter
			}
		}
		if best > 0 {
			break
		}
	}
	if rival != "" {
		return fmt.Errorf("%s: both %q and %q would part the fields of its lines; choose with --delimiter", s.title(), s.delimiter, rival)
	}
	records := cut(text, s.delimiter)
	width, _ := commonWidth(records)
	named := s.takeHeader(slices.DeleteFunc(records, func(record []string) bool { return len(record) != width }))
	// The reader finds a usual delimiter by the header, and with it any space that follows.
	if given != "" || !named || !strings.Contains(usual, s.delimiter) {
		s.set("delimiter", s.delimiter)
	}
	return nil
}

// cut splits the top of a file loosely; the trials that follow find what is malformed.
func cut(text, delimiter string) [][]string {
	const stand = '\uE000' // encoding/csv takes one character
	reader := csv.NewReader(strings.NewReader(strings.ReplaceAll(text, delimiter, string(stand))))
	reader.Comma, reader.FieldsPerRecord, reader.LazyQuotes, reader.TrimLeadingSpace = stand, -1, true, true
	records, _ := reader.ReadAll() // with these settings nothing is an error
	for _, record := range records {
		for i, field := range record {
			record[i] = strings.ReplaceAll(field, string(stand), delimiter)
		}
	}
	return records
}

// commonWidth returns the number of fields that most records have, and how many do.
func commonWidth(records [][]string) (width, count int) {
	counts := map[int]int{}
	for _, record := range records {
		counts[len(record)]++
		if n := counts[len(record)]; n > count || n == count && len(record) > width {
			width, count = len(record), n
		}
	}
	return width, count
}

// findCells finds the header of a sheet.
func (s *source) findCells() error {
	const widest = 1000
	rows, err := s.top(widest + 1)
	if err != nil {
		return err
	}
	width := 0
	for _, row := range rows {
		for i, cell := range row {
			if cell != "" {
				width = max(width, i+1)
			}
		}
	}
	if width > widest {
		return fmt.Errorf("%s has more than %d columns, the limit for pkgc new; declare those that you want by hand", s.title(), widest)
	}
	for i := range rows {
		rows[i] = rows[i][:width]
	}
	s.takeHeader(rows)
	return nil
}

func filled(row []string) (n int) {
	for _, cell := range row {
		if strings.TrimSpace(cell) != "" {
			n++
		}
	}
	return n
}

// takeHeader declares the columns of rows of one width, and reports whether they have a header.
// It is the first row that is more than half as full as the fullest; those above are titles.
func (s *source) takeHeader(rows [][]string) bool {
	fullest := 0
	for _, row := range rows {
		fullest = max(fullest, filled(row))
	}
	if fullest == 0 {
		return true
	}
	at := slices.IndexFunc(rows, func(row []string) bool { return filled(row)*2 > fullest || filled(row) > 1 && filled(row)+1 == fullest })
	header := rows[at]
	if holdsData(header) {
		s.settings = append(s.settings, "// The first row looks like data, so the columns need names.", "header = false")
		for range header {
			s.add("", "", "")
		}
		return false
	}
	for i, label := range header {
		label = strings.TrimSpace(label)
		if label == "" && filled(header)+1 < len(header) && !slices.ContainsFunc(rows[at:], func(row []string) bool { return row[i] != "" }) {
			s.settings = append(s.settings, fmt.Sprintf("// Field %d has no name and starts empty, so it is not read.", i+1))
		} else {
			s.add(label, "header", label).unnamed = label == ""
		}
	}
	return true
}

// holdsData reports whether a row has a number or a date that is no likely heading. Years and
// dates do head the columns of a cross table, but not its first one.
func holdsData(row []string) bool {
	figure, period := regexp.MustCompile(`^[-+]?\d[-\d.,/: ]*$`), regexp.MustCompile(`^(19|20)\d\d([-/]\d\d){0,2}$`)
	for i, cell := range row {
		if cell = strings.TrimSpace(cell); figure.MatchString(cell) && (i == 0 || !period.MatchString(cell)) {
			return true
		}
	}
	return false
}
