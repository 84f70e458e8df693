package spec

import "time"

// Options are the properties that steps take whatever their kind. They are evaluated when
// the step starts and see the names around it; the package's see its parameters. An Expr is
// evaluated for each item of a foreach.
//
// The tag `on` holds ir.Form values, "step" for every form but the package and a handler,
// "container" for every form but a task and a dataflow, and "loop".
type Options struct {
	Enabled     bool           `default:"true" on:"step,on" doc:"With false, the step does nothing and counts as succeeded."`
	Start       string         `default:"all" choices:"all,any" is:"literal" on:"step" doc:"Whether all of the after lines must hold, or any one."`
	MaxErrors   int64          `default:"1" min:"0" on:"container" doc:"The container fails once this many children or iterations have; 0 is no limit."`
	KeepGoing   bool           `default:"false" on:"loop" doc:"A failed loop tries its other iterations before it fails."`
	FailParent  bool           `default:"true" on:"step" doc:"With false, this step's failure is not counted."`
	FailPackage bool           `default:"false" on:"step" doc:"A failure here cancels the run at once."`
	Retries     int64          `default:"0" min:"0" on:"step" doc:"How many more attempts follow a failure."`
	RetryDelay  time.Duration  `default:"1s" on:"step" doc:"The wait before the first retry. It doubles each time, up to 32 times this."`
	Timeout     *time.Duration `doc:"An attempt that takes longer is stopped, and fails."`
	Parallel    *int64         `min:"1" on:"container" doc:"How many children, or iterations, run at once: by default cores + 2, and 1 for loops."`
	Transaction Connection     `is:"optional,writes" accepts:"database" doc:"Everything below that uses this connection shares one transaction. With null, the step stays outside the one around it."`
	Isolation   *string        `choices:"read_uncommitted,read_committed,repeatable_read,snapshot,serializable" doc:"The transaction's isolation level; by default the database's."`
	AlwaysRun   bool           `default:"false" on:"step" doc:"The step runs again on resume; its finished successors do not."`
	LogLevel    *string        `choices:"debug,info,warning,error,none" doc:"The least level that is logged from here down; by default inherited."`
	Handlers    bool           `default:"true" on:"step,package" doc:"With false, this step's own handlers do not run."`
	Checkpoint  string         `default:"never" choices:"never,if_exists,always" on:"package" doc:"Whether a run continues the last unfinished one without --resume; with always, there must be one."`
	Propagate   bool           `default:"true" on:"on" doc:"With false, the event visits no handler further out."`
	Descendants bool           `default:"false" is:"literal" on:"on" doc:"A start, finish or failure handler also hears the steps below its own."`
	Threads     *int64         `min:"1" on:"dataflow" doc:"The most workers that the dataflow uses; by default every core."`
	Queue       *string        `on:"loop,dataflow,task" doc:"With --temporal, the workers of this queue run the dataflow, the child package or each iteration of the loop."`
	Priority    int64          `default:"3" min:"1" on:"loop,dataflow,task" doc:"Of the work that waits in a queue, that with the lowest number goes first: from 1 to 5."`
	Key         Expr           `json:"-" is:"optional" on:"foreach" doc:"The name of an iteration, for waits_for: a string, an int or a date. It sees the item."`
	WaitsFor    Expr           `json:"-" is:"optional" on:"foreach" doc:"The key, or the list of keys, of the iterations that must succeed before this one starts. It sees the item."`
}

// DatabaseOptions are the properties of every database connection, which embeds them.
type DatabaseOptions struct {
	Retain        bool    `default:"false" doc:"Every step uses the same session, so temporary tables last from one to the next."`
	ProgressTable string  `default:"pkg_progress" doc:"The table in which loads record what they have committed."`
	Scan          *string `is:"literal" doc:"The file in which pkgc scan saves the tables, for pkgc check to verify packages against. A run does not need it."`
}

// ProvidesDatabase is what a connection provides if it takes SQL.
const ProvidesDatabase = "database"

// SQLSyntax is what it takes to find the strings, comments and quoted names of a dialect.
// All have '…', "…", -- and /* */.
type SQLSyntax struct {
	Brackets         bool // [name]
	Backticks        bool // `name`
	DollarQuotes     bool // $tag$…$tag$, and E'…' with backslash escapes
	BackslashEscapes bool // in every string
	NestedComments   bool
	HashComments     bool
	GoBatches        bool // a line GO ends a batch
	// Delimiters is set for DELIMITER lines, and routines whose blocks nest.
	Delimiters bool
}
