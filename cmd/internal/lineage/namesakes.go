package lineage

import (
	"cmp"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"pkgflow/compiler/scan"
)

// markNamesakes warns of the datasets that only a run can tell to be one or two.
func (b *builder) markNamesakes() {
	for _, d := range b.datasets {
		if d.Kind == File && d.Computed {
			b.markComputed(d)
		} else if d.Kind == Table && !d.Computed && d.Database.address.Server == "" && d.Database.address.File == "" {
			b.markQualified(d)
		}
	}
}

// markQualified takes a table that may be named with the database that its connection comes to have.
func (b *builder) markQualified(long *Dataset) {
	const withDatabase = 3
	schema := long.Database.address.Schema
	parts, err := scan.SplitName(strings.Replace(long.Name, "..", "."+schema+".", 1), withDatabase)
	if err != nil || len(parts) < 2 || len(parts) < withDatabase && schema != "" {
		return
	}
	_, name, _ := b.tableIn(long.Database, strings.Join(parts[1:], "."))
	if short := b.byID[long.Database.id+" "+fold(name)]; short != nil {
		b.mayBe(long, short, "the connection's database comes with the run")
	}
}

var computedPart = regexp.MustCompile(`\{[^{}]*\}`)

// markComputed takes a file whose folder is known, and whose name is so in part.
func (b *builder) markComputed(computed *Dataset) {
	folder, name := filepath.Split(computed.Name)
	if folder == "" || computedPart.MatchString(folder) {
		return
	}
	pattern := computedPart.ReplaceAllString(name, "*")
	for _, d := range b.datasets {
		if d.Kind != File || d.Computed || !strings.HasPrefix(d.Name, folder) || strings.ContainsRune(d.Name[len(folder):], filepath.Separator) {
			continue
		}
		copied := slices.ContainsFunc(d.copies, func(c *copying) bool { return c.from == computed })
		if !copied && overlap(pattern, d.Name[len(folder):]) {
			b.mayBe(computed, d, "a path is computed when the step runs")
		}
	}
}

// overlap reports whether a name may fit a pattern and also other, which is a name or a pattern.
func overlap(pattern, other string) bool {
	if !strings.Contains(other, "*") {
		fits, _ := filepath.Match(pattern, other) // a bad pattern fits nothing
		return fits
	}
	x, y := strings.Split(pattern, "*"), strings.Split(other, "*")
	xEnd, yEnd := x[len(x)-1], y[len(y)-1]
	return (strings.HasPrefix(x[0], y[0]) || strings.HasPrefix(y[0], x[0])) && (strings.HasSuffix(xEnd, yEnd) || strings.HasSuffix(yEnd, xEnd))
}

// mayBe says that what writes one of two datasets may feed what reads the other.
func (b *builder) mayBe(x, y *Dataset, why string) {
	for _, pair := range [][2]*Dataset{{x, y}, {y, x}} {
		written, read := pair[0], pair[1]
		var writer, reader Place
		for _, column := range written.Columns {
			if len(column.In) > 0 {
				writer = cmp.Or(writer, column.In[0].From.Place)
			}
		}
		for _, column := range read.Columns {
			if len(column.Out) > 0 {
				reader = cmp.Or(reader, column.Out[0].To.Place)
			}
		}
		if writer == (Place{}) || reader == (Place{}) {
			continue
		}
		text := "it may be the same " + string(x.Kind) + " as another, for " + why
		read.gaps = append(read.gaps, b.add(Node{Kind: Unknown, Place: writer, Text: text, Tables: []*Dataset{written}, gap: &gap{writes: []*Dataset{read}}}))
		written.gaps = append(written.gaps, b.add(Node{Kind: Unknown, Place: reader, Text: text, Tables: []*Dataset{read}, gap: &gap{reads: []*Dataset{written}}}))
	}
}
