package sqlkinds

import (
	"cmp"
	"slices"
	"strings"

	"pkgflow/compiler/spec"
	"pkgflow/compiler/types"
	"pkgflow/runtime/dialect"
	"pkgflow/runtime/plugin"
	"pkgflow/stdlib/internal/mistake"
)

const (
	modeInsert  = "insert"
	modeReplace = "replace"
	modeUpsert  = "upsert"
	modeUpdate  = "update"
	modeDelete  = "delete"
)

type destinationProperties struct {
	Connection       spec.Connection `accepts:"database" is:"writes" doc:"The database."`
	Table            string          `is:"table" doc:"The table, with its schema before a dot if it needs one."`
	Create           bool            `default:"false" doc:"Creates the table if it is missing, with the columns that are written."`
	Mode             string          `default:"insert" choices:"insert,replace,upsert,update,delete" doc:"What is done with the rows. With replace, the table's are deleted in the transaction that loads the new ones."`
	Key              spec.Keys       `is:"written" doc:"The written columns by which upsert, update and delete find the table's rows."`
	Truncate         bool            `default:"false" doc:"With replace, empties the table by the fastest means that a rollback undoes."`
	RebuildIndexes   bool            `default:"false" doc:"Takes the indexes that enforce nothing out of use during the load."`
	CommitRows       *int64          `min:"1" doc:"Commits after every so many input rows; by default once, at the end."`
	BatchRows        *int64          `min:"1" doc:"Starts another bulk statement after so many rows, without committing; by default there is one."`
	TableLock        *bool           `doc:"Locks the whole table for the load; by default only on SQL Server."`
	KeepIdentity     *bool           `doc:"Stores the values written to an identity column; by default the database numbers the rows."`
	KeepNulls        bool            `default:"true" doc:"If false, a null becomes its column's default."`
	CheckConstraints bool            `default:"true" doc:"If false, the database skips check and foreign key constraints."`
	FireTriggers     *bool           `doc:"Whether the table's insert triggers run."`
	Order            spec.Keys       `is:"written,ordered" doc:"Promises that the rows come sorted by these written columns."`
	Columns          spec.Computed   `doc:"The columns to write, matched to the table's by name, ignoring case; by default all of the input."`
}

func (p *destinationProperties) Traits(func(string) bool) spec.Traits {
	var logged []spec.Drawback
	if p.TableLock != nil && !*p.TableLock {
		logged = append(logged, spec.Drawback{Property: "table_lock", Problem: "without a table lock, every row of the load is logged",
			Remedy: "take table_lock out, unless others must use the table meanwhile"})
	}
	if p.replaces() && p.BatchRows != nil {
		logged = append(logged, spec.Drawback{Property: "batch_rows", Problem: "only the first batch finds the table empty, so the others are logged in full for each index",
			Remedy: "take batch_rows out; the batches commit together in any case"})
	}
	return spec.Traits{ReadsNamed: len(p.Columns) > 0, FullyLogged: logged}
}

func (p *destinationProperties) replaces() bool { return p.Mode == modeReplace }
func (p *destinationProperties) inserts() bool  { return p.Mode != modeUpdate && p.Mode != modeDelete }
func (p *destinationProperties) keyed() bool    { return p.Mode != modeInsert && !p.replaces() }

var destinationDef = spec.Def[destinationProperties]{
	About: spec.About{Name: "table", Doc: "Loads rows into a table, or changes its rows by key, exactly once."},
	Check: checkDestination,
}

func checkDestination(p *destinationProperties, c spec.Checker) {
	written := plugin.Written(c.Inputs()[0].Columns, p.Columns)
	for _, column := range written {
		if column.Type.Kind >= types.List {
			c.Errorf("", "make a string of it, or leave it out", "column %s is a %s, which a table cannot hold", column.Name, column.Type)
		}
	}
	p.checkScanned(c, written)
	checkWritten(c, "key", p.Key, written)
	checkWritten(c, "order", p.Order, written)
	checkFeatures(c, p.Connection, dialect.FeatureBatchRows, dialect.FeatureTableLock, dialect.FeatureKeepIdentity,
		dialect.FeatureKeepNulls, dialect.FeatureCheckConstraints, dialect.FeatureFireTriggers, dialect.FeatureOrder)
	if kind := c.KindOf(p.Connection); kind != nil && kind.Name != "sqlite" {
		if p.Truncate {
			c.KeepsReadersOut("truncate")
		} else if p.RebuildIndexes {
			c.KeepsReadersOut("rebuild_indexes")
		}
	}
	if !c.Known("mode") {
		return
	}
	if p.replaces() {
		c.CommitsWhole("mode")
	}
	p.mistakes(func(property string) bool { return !c.Known(property) }).Report(c)
	if p.Mode == modeUpdate && len(p.Key) == len(written) {
		c.Errorf("key", "write another column too", `mode = "update" has nothing to change: every written column is in the key`)
	}
}

func checkWritten(c spec.Checker, property string, keys spec.Keys, written []types.Column) {
	names := types.Names(written)
	for _, key := range keys {
		if !slices.Contains(names, key.Name) {
			remedy := "the written columns are " + strings.Join(names, ", ")
			if nearest := spec.Nearest(key.Name, names); nearest != "" {
				remedy = "did you mean " + nearest + "?"
			}
			c.Errorf(property, remedy, "%s names %s, which is not written", property, key.Name)
		}
	}
}

// checkFeatures refuses the properties, named as their features are, that a connection lacks.
func checkFeatures(c spec.Checker, connection spec.Connection, features ...string) {
	kind := c.KindOf(connection)
	for _, feature := range features {
		if kind != nil && c.Given(feature) && !slices.Contains(kind.Features, feature) {
			c.Errorf(feature, "take it out", "a %s connection has no %s", kind.Name, feature)
		}
	}
}

// mistakes finds what does not go with the mode, also when only the run gives that. A property
// whose value is unknown counts as set.
func (p *destinationProperties) mistakes(unknown func(property string) bool) (found mistake.List) {
	mode := `mode = "` + p.Mode + `"`
	refuse := func(property string, set bool, why, remedy string) {
		if set || unknown(property) {
			found.Addf(property, cmp.Or(remedy, "take it out"), "%s cannot have %s: %s", mode, property, why)
		}
	}
	if p.replaces() {
		refuse("commit_rows", p.CommitRows != nil, "a failure would leave the table half filled", "take commit_rows out, or empty the table in an sql task and insert")
	} else {
		refuse("truncate", p.Truncate, "it does not empty the table", `set mode = "replace", or take truncate out`)
	}
	if !p.inserts() {
		refuse("create", p.Create, "it adds no rows", "")
		refuse("keep_identity", p.KeepIdentity != nil, "it adds no rows", "")
	}
	if !p.keyed() {
		if len(p.Key) > 0 {
			refuse("key", true, "it looks up no rows", `set mode = "upsert", "update" or "delete", or take key out`)
		}
		return found
	}
	if len(p.Key) == 0 {
		found.Addf("mode", "add key = [a], with the columns that identify a row", "%s needs key", mode)
	}
	const byStatements = "it changes the table by statements, not by a bulk load"
	refuse("rebuild_indexes", p.RebuildIndexes, "it finds rows by the indexes", "")
	refuse("table_lock", p.TableLock != nil, byStatements, "")
	refuse("keep_nulls", !p.KeepNulls, byStatements, "")
	refuse("check_constraints", !p.CheckConstraints, byStatements, "")
	refuse("fire_triggers", p.FireTriggers != nil, byStatements, "")
	if len(p.Order) > 0 {
		refuse("order", true, byStatements, "")
	}
	return found
}

func (p *destinationProperties) loadOptions(m *matching) dialect.LoadOptions {
	options := dialect.LoadOptions{TableLock: p.TableLock, FireTriggers: p.FireTriggers, NullsToDefaults: !p.KeepNulls, SkipConstraints: !p.CheckConstraints}
	if p.BatchRows != nil {
		options.BatchRows = *p.BatchRows
	}
	for _, key := range p.Order {
		place := types.Index(m.written, key.Name)
		if place < 0 {
			break // an identity that the database numbers; the order below it says nothing
		}
		key.Name = m.columns[place].Name
		options.Order = append(options.Order, key)
	}
	return options
}
