package convert

import (
	"cmp"
	"encoding/xml"
	"strings"

	"pkgflow/compiler/dtsx/internal/expression"
	"pkgflow/compiler/dtsx/internal/model"
	"pkgflow/compiler/types"
)

// A package often comes without its project's files. What those declared becomes a parameter
// without a default, so the package cannot start until it is given.

// missingParameter stands for one of the project that no .params file declares.
func (s *site) missingParameter(qualified string) expression.Value {
	if library := s.project.library.last; s.unit.Source != nil && library.missing[qualified] != "" {
		s.inherits[library.missing[qualified]] = true
		return plain(library.missing[qualified], types.String)
	}
	if s.missing[qualified] == "" {
		name := strings.TrimPrefix(qualified, "$Project::")
		if strings.HasPrefix(name, "{") {
			name = "query parameter"
		}
		name = s.declared.fresh(Snake(name, "value"), s.stepNames)
		declared := line("param %s: %s", name, map[bool]string{true: "secret", false: "string"}[model.NamesSecret(qualified)])
		declared.comment = commentLines(model.Path{Variable: qualified}.Origin())
		s.missing[qualified], s.root.locals = name, append(s.root.locals, declared)
		s.assumptions = append(s.assumptions, "No .params file declares "+qualified+", so it is taken for text; give it in "+environmentName(name)+".")
	}
	return plain(s.missing[qualified], types.String)
}

// missingValue is what a call hands on for a parameter that its callee has for this reason.
func (s *site) missingValue(original string) string {
	if strings.HasPrefix(original, "$Project::") {
		return s.missingParameter(original).Text
	}
	return s.findDatabase(original).address
}

// findDatabase is findConnection, but takes a connection of the project that is missing for one to SQL Server.
func (s *site) findDatabase(references ...string) *connection {
	id := strings.TrimSuffix(strings.TrimSuffix(references[0], ":external"), ":invalid")
	if s.knownConnection(references) != nil || id == "" {
		return s.findConnection(references...)
	}
	original := id
	if _, name, named := strings.Cut(id, "ConnectionManagers["); named {
		original = strings.TrimSuffix(name, "]")
	} else if strings.HasPrefix(id, "{") { // only a component knows its name
		original = "database"
	}
	for _, file := range s.project.Packages {
		for _, use := range file.Root.Below("connection") {
			if _, name, named := strings.Cut(use.Get("connectionManagerRefId"), "["); named && strings.HasPrefix(use.Get("connectionManagerID"), id) {
				original = cmp.Or(strings.TrimSuffix(name, "]"), original)
			}
		}
	}
	node := &model.Node{Attrs: []xml.Attr{{Name: xml.Name{Local: "DTSID"}, Value: id}, {Name: xml.Name{Local: "ObjectName"}, Value: original}}}
	c := &connection{node: node, kind: "sqlserver", assumed: true, name: s.declared.fresh(Snake(original, "connection"), s.stepNames)}
	c.address = s.declared.fresh(c.name+"_dsn", s.stepNames)
	declared := braces("connection %s: sqlserver", c.name)
	declared.set("dsn", c.address)
	s.connections, s.missing[id] = append(s.connections, c), c.address
	s.root.locals = append(s.root.locals, line("param %s: secret", c.address), declared)
	s.assumptions = append(s.assumptions, "No .conmgr file declares the connection "+c.name+", so it is taken to be to SQL Server; give its connection string in "+environmentName(c.address)+".")
	return c
}
