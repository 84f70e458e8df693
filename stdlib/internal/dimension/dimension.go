// Package dimension holds the destination that keeps a slowly changing dimension. It loads its
// input into a stage, and then changes the table with a fixed number of statements, however
// many rows and versions there are.
package dimension

import (
	"slices"
	"strings"

	"pkgflow/compiler/ir"
	"pkgflow/compiler/spec"
	"pkgflow/compiler/types"
	"pkgflow/runtime/plugin"
)

// The codes of failures and bad rows, as event.code and error_code give them.
const (
	codeDimension = "dimension"
	codeFixed     = "fixed-attribute"
	codeLate      = "late-version"
)

// Extensions returns the kinds.
func Extensions() []plugin.Extension { return []plugin.Extension{plugin.NewDestination(def, open)} }

type properties struct {
	Connection     spec.Connection `accepts:"database" is:"writes" doc:"The database."`
	Table          string          `is:"table" doc:"The table, with its schema before a dot if it needs one."`
	Create         bool            `default:"false" doc:"Creates the table if it is missing."`
	Mode           string          `default:"merge" choices:"merge,infer" is:"literal" doc:"With infer, only keys that the table lacks are added, as inferred members."`
	Key            spec.Keys       `is:"required" doc:"The business key."`
	Type1          spec.Keys       `name:"type1" doc:"The attributes whose changes overwrite."`
	Type2          spec.Keys       `name:"type2" doc:"The attributes whose changes start a new version."`
	Fixed          spec.Keys       `doc:"The attributes whose changes are row errors."`
	Type1Scope     string          `name:"type1_scope" default:"all" choices:"all,current" doc:"The versions that a type 1 change overwrites."`
	SurrogateKey   *string         `is:"literal" doc:"The table's column that numbers the versions. Unless the database fills it, they are numbered in input order."`
	ValidFrom      *string         `is:"literal" doc:"The table's column for a version's start."`
	ValidTo        *string         `is:"literal" doc:"The table's column for the next version's start."`
	Current        *string         `is:"literal" doc:"The table's column that flags the current version."`
	Inferred       *string         `is:"literal" doc:"The table's column that flags an inferred member."`
	Effective      spec.RowExpr    `is:"optional" doc:"When a row's values began to hold: a column, or one value for the whole load."`
	FirstValidFrom spec.Expr       `is:"optional" doc:"The start of a member's first version, if that is before its effective date."`
	OpenValidTo    spec.Expr       `is:"optional" doc:"The valid_to of a current version; by default null."`
	Columns        spec.Computed   `doc:"Further columns of a version, such as a load's number. They are never compared."`
}

func (p *properties) infers() bool { return p.Mode == "infer" }
func (p *properties) dated() bool  { return p.ValidFrom != nil }

var def = spec.Def[properties]{
	About: spec.About{Name: "dimension", Doc: "Keeps a slowly changing dimension, with set-based SQL."},
	Check: func(p *properties, c spec.Checker) {
		p.checkRoles(c)
		p.checkDates(c)
		p.checkScanned(c)
		if p.infers() {
			p.checkInfer(c)
		} else {
			p.checkMerge(c)
		}
	},
}

// role is a property and the table's columns that it names.
type role struct {
	property string
	names    []string
}

func (p *properties) roles() []role {
	roles := []role{{"key", names(p.Key)}, {"type1", names(p.Type1)}, {"type2", names(p.Type2)}, {"fixed", names(p.Fixed)}}
	for _, line := range p.Columns {
		roles = append(roles, role{"column " + line.Name, []string{line.Name}})
	}
	own := []*string{p.SurrogateKey, p.ValidFrom, p.ValidTo, p.Current, p.Inferred}
	for i, property := range []string{"surrogate_key", "valid_from", "valid_to", "current", "inferred"} {
		if own[i] != nil {
			roles = append(roles, role{property, []string{*own[i]}})
		}
	}
	return roles
}

func names(keys spec.Keys) []string {
	list := make([]string, len(keys))
	for i, key := range keys {
		list[i] = key.Name
	}
	return list
}

func (p *properties) checkRoles(c spec.Checker) {
	if len(p.Key) == 0 {
		c.Errorf("key", "name the columns that tell one member from another", "the key has no column")
	}
	taken := map[string]string{}
	for _, r := range p.roles() {
		for _, name := range r.names {
			switch lower := strings.ToLower(name); {
			case taken[lower] != "":
				c.Errorf(r.property, "give each column one role", "%s is already in %s", name, taken[lower])
			case name == "" || strings.HasPrefix(lower, "pkg_"):
				c.Errorf(r.property, "give it another name", "a dimension's column cannot be called %q: it needs a name that does not start with pkg_", name)
			default:
				taken[lower] = r.property
			}
		}
	}
	for _, column := range p.written(c.Inputs()[0].Columns) {
		if column.Type.Kind >= types.List {
			c.Errorf("", "make a string of it, or leave it out", "column %s is a %s, which a table cannot hold", column.Name, column.Type)
		}
	}
}

var dateKinds = []types.Kind{types.Date, types.DateTime, types.DateTimeOffset}

func (p *properties) checkDates(c spec.Checker) {
	if p.dated() != (p.ValidTo != nil) {
		c.Errorf("", "name both columns, or neither", "valid_from and valid_to go together")
		return
	}
	if !p.dated() {
		for _, property := range []string{"effective", "first_valid_from", "open_valid_to"} {
			if c.Given(property) {
				c.Errorf(property, "add valid_from and valid_to, or take it out", "%s needs validity dates", property)
			}
		}
		return
	}
	if p.Effective.Expr == nil {
		c.Errorf("", "add effective = a column, or system.start_time", "validity dates need an effective date")
		return
	}
	t := p.Effective.Type
	switch kind := c.KindOf(p.Connection); {
	case !slices.Contains(dateKinds, t.Kind):
		c.Errorf("effective", "convert it with date(…) or datetime(…)", "effective is a %s, not a date, a datetime or a datetimeoffset", t)
		return
	case t.Nullable:
		c.Errorf("effective", "give a default with ??, or write required(…)", "effective may be null")
	case t.Kind == types.DateTimeOffset && kind != nil && kind.Name == "sqlite":
		c.Errorf("effective", "convert it to a datetime in UTC", "SQLite cannot put times with offsets in order")
	}
	checkBound := func(property string, e spec.Expr) {
		if e.Expr != nil && (e.Type.Nullable || e.Type.Kind != t.Kind && !types.Widens(e.Type.Kind, t.Kind)) {
			c.Errorf(property, "convert it", "%s is a %s, but effective is a %s", property, e.Type, t)
		}
	}
	checkBound("first_valid_from", p.FirstValidFrom)
	checkBound("open_valid_to", p.OpenValidTo)
}

func (p *properties) checkInfer(c spec.Checker) {
	if p.Inferred == nil {
		c.Errorf("mode", `add inferred = "is_inferred", here and where the real rows are loaded`, "inferred members need a column that flags them")
	}
	for _, property := range []string{"type1", "type2", "fixed", "type1_scope", "create"} {
		if c.Given(property) {
			c.Errorf(property, "take it out; a `column` line gives an attribute a placeholder", `mode = "infer" knows only keys, so it takes no %s`, property)
		}
	}
}

func (p *properties) checkMerge(c spec.Checker) {
	if len(p.Type2) > 0 && !p.dated() && p.ValidTo == nil && p.Current == nil {
		c.Errorf("type2", "add valid_from and valid_to, or current, or all three", "nothing would tell one version from another")
	}
	if len(p.Type1) == 0 && c.Given("type1_scope") {
		c.Errorf("type1_scope", "take it out", "there is no type1 attribute")
	}
	used := names(slices.Concat(p.Key, p.Type1, p.Type2, p.Fixed))
	for _, line := range p.lines() {
		line.Value.Walk(func(e *ir.Expr) {
			if e.Op == ir.Column {
				used = append(used, e.Name)
			}
		})
	}
	for _, column := range c.Inputs()[0].Columns {
		if !slices.Contains(used, column.Name) {
			c.Errorf("", "list it in type1, type2 or fixed, or drop it with a select transform", "nothing says what a change of %s means", column.Name)
		}
	}
}

// lines returns the `column` lines, and one that gives valid_from the effective date.
func (p *properties) lines() spec.Computed {
	if !p.dated() || p.Effective.Expr == nil {
		return p.Columns
	}
	return append(slices.Clone(p.Columns), ir.Line{Name: *p.ValidFrom, Type: p.Effective.Type, Value: p.Effective.Expr})
}

// written returns the columns of the stage: the key, the attributes by type, and the lines.
func (p *properties) written(input []types.Column) (columns []types.Column) {
	for _, key := range slices.Concat(p.Key, p.Type1, p.Type2, p.Fixed) {
		columns = append(columns, input[types.Index(input, key.Name)])
	}
	return append(columns, p.lines().Columns()...)
}
