package sqlkinds

import (
	"errors"

	"pkgflow/compiler/spec"
	"pkgflow/runtime/dialect"
	"pkgflow/runtime/event"
	"pkgflow/runtime/plugin"
	"pkgflow/stdlib/internal/sqltext"
)

type taskProperties struct {
	Connection spec.Connection `accepts:"database" doc:"The database."`
	Query      *string         `is:"sql" doc:"One or more statements. They take values as :name."`
	File       *spec.Path      `is:"sql" doc:"A file that holds the statements, in place of query."`
	Into       spec.Variables  `doc:"Variables that take the one row of the last result, in order, or a recordset that takes all its rows."`
	Columns    []string        `is:"literal" doc:"The result's columns that into takes, by name. Others are passed over."`
	Positions  []int64         `is:"literal" doc:"The same by place, from 0."`
	First      bool            `default:"false" doc:"Takes the first result in place of the last, and for single values the first of several rows."`
	Out        spec.Variables  `doc:"Variables that are output parameters, or take a return value, where the SQL has their :name."`
}

var taskDef = spec.Def[taskProperties]{
	About: spec.About{Name: "sql", Doc: "Runs SQL statements, and can keep their last result in variables."},
	Check: checkTask,
}

func checkTask(p *taskProperties, c spec.Checker) {
	checkInto(p.Into, c)
	checkChoice(p, c)
	checkOut(p, c)
	check := func(property, text string) {
		if parts, ok := checkScript(c, p.Connection, property, text, p.takesSecrets()); ok {
			if problem, remedy := misplacedOut(p.Out, parts); problem != "" {
				c.Errorf("out", remedy, "%s", problem)
			}
		}
	}
	switch {
	case c.Given("query") && c.Given("file"):
		c.Errorf("file", "keep one of them, or use two tasks", "an sql task takes query or file, not both")
	case c.Known("query") && c.Known("file") && p.Query == nil && p.File == nil && !c.Given("file"):
		c.Errorf("", "add query = `…` or file = \"…\"", "an sql task needs query or file")
	case c.Given("file") && c.Known("file"):
		if text, ok := c.ReadFile("file"); ok {
			check("file", text)
		}
	case p.Query != nil:
		check("query", *p.Query)
	}
}

// takesSecrets is false if a secret could come back into a variable.
func (p *taskProperties) takesSecrets() bool { return len(p.Into)+len(p.Out) == 0 }

func (p *taskProperties) bind(c plugin.Context, db dialect.Database) (*script, error) {
	secrets := p.takesSecrets()
	if p.Query != nil {
		return bindScript(c, db, "", *p.Query, secrets)
	}
	if p.File == nil {
		return nil, plugin.Errorf(codeSQL, "there is no SQL to run: query or file is null")
	}
	text, err := loadScript(c, *p.File)
	if err != nil {
		return nil, err
	}
	return bindScript(c, db, c.Show(*p.File), text, secrets)
}

func runTask(c plugin.TaskContext, p *taskProperties) error {
	db, session, err := c.Session(p.Connection)
	if err != nil {
		return err
	}
	s, err := p.bind(c, db)
	if err != nil {
		return err
	}
	if err := s.placeOut(p.Out); err != nil {
		return err
	}
	sqltext.Touch(c, p.Connection, s.text, db.Syntax())
	hear := dialect.Listener{Message: func(text string, warning bool) {
		level := event.Info
		if warning {
			level = event.Warn
		}
		c.Log(level, text)
	}}
	result := keptResult{taskProperties: p}
	if len(p.Into) > 0 {
		hear.Result = result.read
	}
	wasOpen := session.InTransaction()
	if err = s.run(c, session, hear); err == nil {
		err = result.assign(c)
	}
	if wasOpen || !session.InTransaction() || err == nil && db.Options().Retain {
		return err
	}
	if err == nil {
		err = plugin.Errorf(codeTransaction, "the script left a transaction open, and it was rolled back; end the script with COMMIT, or set retain = true on the connection %s", p.Connection.Name)
	}
	return errors.Join(err, session.Rollback(c))
}

func (s *script) run(c plugin.Context, session dialect.Session, hear dialect.Listener) error {
	enclosed := session.Enclosed()
	endsEnclosing := func(p *part) error {
		return plugin.Errorf(codeTransaction, "%s: the script may not end the transaction around this step; take the statement out, or give the step transaction = null", s.place(p.Line))
	}
	for i := range s.parts {
		if enclosed && s.parts[i].EndsTransaction() {
			return endsEnclosing(&s.parts[i])
		}
	}
	for i := range s.parts {
		p := &s.parts[i]
		for range p.Times {
			if err := p.run(c, session, hear); err != nil {
				return s.blame(p, err)
			}
			if enclosed && !session.InTransaction() {
				return endsEnclosing(p)
			}
		}
	}
	return nil
}
