package convert

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"pkgflow/compiler/dtsx/internal/expression"
	"pkgflow/compiler/dtsx/internal/model"
	"pkgflow/compiler/types"
)

// connection is a connection manager.
type connection struct {
	node, data *model.Node
	name       string
	// kind is ours, or "file" for one that is only a path. It is empty if there is no counterpart.
	kind     string
	stored   string
	keywords model.Keywords
	// address and password name its parameters, if it has them.
	address, password string
	// assumed is set if its .conmgr is missing.
	assumed bool
	// err says why it cannot be used.
	err error
	// inherits has the parameters of the project that it reads.
	inherits names
}

const fileKind = "file"

func (c *connection) isDatabase() bool {
	return slices.Contains([]string{"sqlserver", "postgres", "mysql", "sqlite"}, c.kind)
}

func (p *pass) addConnections(nodes []*model.Node) {
	for _, node := range nodes {
		c := &connection{node: node, data: node.Data(), inherits: names{}}
		c.stored = c.data.Get("ConnectionString")
		c.keywords, c.name = model.ParseKeywords(c.stored), p.declared.fresh(Snake(node.Name(), "connection"))
		c.classify()
		expressions := expressionsOf(node)
		_, computed := expressions["connectionstring"]
		ownPassword := len(expression.Variables(expressions["password"])) > 0
		if suffix := "_dsn"; !computed && (c.kind == fileKind || c.isDatabase()) {
			if c.kind == fileKind || c.kind == "sqlite" {
				suffix = "_path"
			}
			c.address = p.declared.fresh(c.name + suffix)
		}
		if c.takesPassword(expressions) && !ownPassword {
			c.password = p.declared.fresh(c.name + "_password")
		}
		p.connections = append(p.connections, c)
	}
}

func (c *connection) classify() {
	manager, provider, _ := strings.Cut(strings.ToLower(c.node.Get("CreationName")), ":")
	provider, _, _ = strings.Cut(cmp.Or(strings.ToLower(c.keywords.Get("Provider", "Driver")), provider), ",")
	has := func(words ...string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(provider, word) })
	}
	switch {
	case manager == "file" || manager == "flatfile" || manager == "multiflatfile" && !strings.Contains(c.stored, "|"):
		c.kind = fileKind
	case manager == "excel" || strings.HasPrefix(strings.ToLower(c.keywords.Get("Extended Properties")), "excel"):
		c.kind, c.stored = fileKind, cmp.Or(c.keywords.Get("Data Source"), c.stored)
	case manager == "smtp" || manager == "ftp" || manager == "cache":
		c.kind = manager
	case manager != "oledb" && manager != "odbc" && manager != "ado.net" && manager != "ado":
		provider = manager
	case has("sqlite"):
		c.kind, c.stored = "sqlite", c.keywords.Get("Data Source", "Database")
	case has("postgres", "npgsql", "pgnp"):
		c.kind = "postgres"
	case has("mysql", "mariadb"):
		c.kind = "mysql"
	case has("sqlncli", "sqloledb", "msoledbsql", "sqlclient", "sql server") || manager == "oledb" && provider == "":
		c.kind = "sqlserver"
	}
	if c.kind == "" {
		c.err = fmt.Errorf("its provider, %s, has no counterpart", cmp.Or(provider, "an ODBC data source"))
	}
}

func (c *connection) user() string { return c.keywords.Get("User ID", "UID", "User", "Username") }

func (c *connection) takesPassword(expressions map[string]string) bool {
	trusted := slices.Contains([]string{"sspi", "true", "yes"}, strings.ToLower(c.keywords.Get("Integrated Security", "Trusted_Connection")))
	return c.kind == "ftp" || c.isDatabase() && c.kind != "sqlite" && !trusted && (c.user() != "" || expressions["username"] != "")
}

// varies is true of a connection that must be evaluated anew for each step.
func (c *connection) varies(s *site) bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(expressionsOf(c.node))), func(text string) bool {
		return s.varies(text, map[*variable]bool{})
	})
}

func (p *pass) declareConnections() (blocks []*block) {
	for _, c := range p.connections {
		s := newSite(p, p.root, c.node)
		var declared []*block
		if c.err == nil {
			all := p.inherits
			p.inherits = c.inherits
			c.err = s.attempt(c.node, func() {
				if declared = s.connectionParameters(c); c.kind != fileKind && !c.varies(s) {
					declared = append(declared, s.connectionBlock(c))
				}
			})
			p.inherits = all
			maps.Copy(p.inherits, c.inherits)
		}
		if c.err != nil {
			s.Differs(fmt.Sprintf("The connection is left out, and whatever uses it is a todo: %v.", c.err))
			continue
		}
		for _, b := range declared {
			b.origin = c.node
		}
		blocks = append(blocks, declared...)
		p.report.Connections++
	}
	return blocks
}

func (s *site) connectionParameters(c *connection) (blocks []*block) {
	add := func(name, property, suffix, rest string) {
		b := line("param %s: %s", name, rest)
		if model.Letters(name) != model.Letters(c.node.Name()+suffix) {
			b.comment = commentLines(model.Path{Connection: c.node.Name(), Property: property}.Origin())
		}
		blocks, c.inherits[name] = append(blocks, b), true
	}
	switch {
	case c.address == "", s.unit.namesCallee[c.node] && !s.unit.pathRead[c.node]: // a job that sets it in vain is refused
	case c.kind == fileKind || c.kind == "sqlite":
		add(c.address, "connectionstring", "path", "path = "+s.literal(cmp.Or(c.stored, c.name)).Text)
		if strings.Contains(c.stored, `\`) {
			s.Differs("Its path is one of Windows; elsewhere, set the parameter.")
		}
	default:
		// It is a secret so that one which is given with a password is not stored.
		add(c.address, "connectionstring", "dsn", "secret = "+quote(s.dsn(c)))
	}
	if c.password != "" {
		add(c.password, "password", "password", "secret?")
		s.Differs("Its password is not copied; give it in " + environmentName(c.password) + ".")
	}
	return blocks
}

// dsn is the stored connection string, without its password and what expressions set.
func (s *site) dsn(c *connection) string {
	if c.kind == "sqlserver" {
		keywords := c.keywords.ForSQLServer()
		for property, key := range model.DSNKeys {
			if s.expressions[property] != "" {
				keywords = keywords.Without(key)
			}
		}
		return keywords.String()
	}
	address := url.URL{Scheme: c.kind, Host: c.keywords.Get("Server", "Host", "Data Source"), Path: "/" + c.keywords.Get("Database", "Initial Catalog")}
	if port := c.keywords.Get("Port"); port != "" {
		address.Host = net.JoinHostPort(address.Host, port)
	}
	if c.user() != "" {
		address.User = url.User(c.user())
	}
	s.Differs("Only the server, the port, the database and the user of its connection string are kept.")
	return address.String()
}

// connectionBlock takes the site's expressions for the connection's.
func (s *site) connectionBlock(c *connection) *block {
	b := braces("connection %s: %s", c.name, c.kind)
	b.comment = commentLines(c.node.Get("Description"))
	switch c.kind {
	case "sqlite":
		b.set("path", c.address)
	case "sqlserver":
		b.set("dsn", s.sqlServerDSN(c).Text)
		s.Differs("Traffic is encrypted, and the server's certificate is checked, unless the dsn says otherwise.")
	case "postgres", "mysql":
		b.set("dsn", c.address)
	case "smtp":
		b.set("host", s.text("SmtpServer", c.keywords.Get("SmtpServer")).Text)
		b.set("port", "25")
		b.setIf(!strings.EqualFold(c.keywords.Get("EnableSsl"), "true"), "tls", `"none"`)
		if strings.EqualFold(c.keywords.Get("UseWindowsAuthentication"), "true") {
			s.Differs("The mail server is not sent a Windows login; add user and password if it needs one.")
		}
	case "ftp":
		server := c.data.First("FtpConnection")
		b.set("host", s.text("ServerName", server.Get("ServerName")).Text)
		b.setIf(server.Int("ServerPort", 21) != 21, "port", strconv.Itoa(server.Int("ServerPort", 21)))
		b.set("tls", `"none"`)
		b.set("user", s.text("ServerUserName", cmp.Or(server.Get("ServerUserName"), "anonymous")).Text)
		password, computed := s.computedPassword("ServerPassword")
		b.setIf(computed, "password", password.Text)
		b.setIf(!computed, "password", c.password+` ?? ""`)
	case "cache":
		if c.stored == "" {
			b.set("name", quote(c.node.Name()))
		} else {
			b.set("path", s.text("ConnectionString", c.stored).Text)
			s.Differs("The cache file has a format of our own; fill it again before it is read.")
		}
	}
	if c.isDatabase() {
		password, computed := s.computedPassword("Password")
		b.setIf(computed || c.password != "", "password", cmp.Or(password.Text, c.password))
		s.flag(b, "retain", "RetainSameConnection", c.data.Is("Retain", false))
	}
	s.checkExpressions()
	return b
}

// computedPassword passes over an expression that is the password itself, and makes secrets of the variables that another reads.
func (s *site) computedPassword(property string) (expression.Value, bool) {
	read := expression.Variables(s.expressions[strings.ToLower(property)])
	if len(read) == 0 {
		s.take(property)
	}
	for _, name := range read {
		if v := s.findVariable(name); v != nil {
			v.givesPassword = true
		}
	}
	return s.computed(property, textType)
}

func (s *site) sqlServerDSN(c *connection) expression.Value {
	dsn, computed := s.computed("ConnectionString", textType)
	if !computed {
		dsn = plain(c.address, types.String)
	}
	for _, property := range slices.Sorted(maps.Keys(model.DSNKeys)) {
		if value, ok := s.computed(property, textType); ok { // the last value of a key counts
			dsn = expression.Join(expression.Join(dsn, expression.String(";"+model.DSNKeys[property]+"=")), value)
		}
	}
	return dsn
}

// findConnection takes ids or names. It fails, and gives a stand-in, unless there is one that can be used.
func (s *site) findConnection(references ...string) *connection {
	if c := s.knownConnection(references); c != nil {
		return c
	}
	s.check(errors.New("its connection is neither in the package nor in a .conmgr file beside it"))
	return &connection{}
}

func (s *site) knownConnection(references []string) *connection {
	shared := s.project.library.last.connections
	for _, reference := range references {
		name := reference
		if _, inner, ok := strings.Cut(reference, ".ConnectionManagers["); ok {
			name = strings.TrimSuffix(inner, "]")
		}
		for _, c := range slices.Concat(s.connections, shared) {
			if !c.node.Answers(reference) && (name == "" || c.node.Name() != name) {
				continue
			}
			if c.err != nil {
				s.failf("its connection %s cannot be used: %v", c.node.Name(), c.err)
			} else if slices.Contains(shared, c) {
				maps.Copy(s.inherits, c.inherits)
			}
			return c
		}
	}
	return nil
}

// forConnection runs a function with the connection's expressions in the place of the site's.
func (s *site) forConnection(c *connection, convert func()) {
	own := s.expressions
	s.expressions = expressionsOf(c.node)
	convert()
	s.expressions = own
}

// use returns the name of a connection of one of the kinds.
func (s *site) use(c *connection, kinds ...string) string {
	if !slices.Contains(kinds, c.kind) {
		s.failf("its connection %s is not of a kind that it can use here", c.node.Name())
		return c.name
	}
	task := s.task()
	declared := slices.ContainsFunc(task.own, func(b *block) bool { return strings.HasPrefix(b.head, "connection "+c.name+":") })
	if c.varies(s) && !declared {
		task.forConnection(c, func() { task.own = append(task.own, task.connectionBlock(c)) })
		if c.data.Is("Retain", false) {
			s.Differs("Its connection is computed for each step, and so does not keep its session.")
		}
	}
	return c.name
}

// database returns the name of a database's connection, and notes its use for a transaction around the site.
func (s *site) database(c *connection, writes bool) string {
	for at := s; at != nil && at.event == "" && c.isDatabase(); at = at.parent {
		if at.databases[c] = at.databases[c] || writes; at.node.Int("TransactionOption", supported) == notSupported {
			break
		}
	}
	return s.use(c, "sqlserver", "postgres", "mysql", "sqlite")
}

// path returns that of a connection to a file.
func (s *site) path(c *connection) (v expression.Value) {
	if c.kind != fileKind {
		s.failf("its connection %s is not to a file", c.node.Name())
	}
	s.forConnection(c, func() {
		var computed bool
		if v, computed = s.computed("ExcelFilePath", textType); !computed {
			v, computed = s.computed("ConnectionString", textType)
			if computed && c.keywords.Get("Extended Properties") != "" {
				v = expression.Required(expression.Call("regexFind", v.Type.OrNull(), v, expression.String(`(?i)Data Source=([^;]*)`), expression.Int(1)))
			}
		}
		if !computed {
			v, s.unit.pathRead[c.node] = plain(c.address, types.Path), true
		}
		s.checkExpressions()
	})
	return v
}
