package convert

import (
	"cmp"
	"maps"
	"slices"

	"pkgflow/compiler/dtsx/internal/expression"
	"pkgflow/compiler/dtsx/internal/model"
)

func (s *site) packageTask(b *block, data *model.Node) string {
	if _, computed := s.take("PackageName"); computed {
		s.failf("an expression chooses the package; compute path from the names of the converted files")
	}
	if data.Get("Connection") != "" && !data.Is("UseProjectReference", false) {
		for _, c := range slices.Concat(s.connections, s.project.library.last.connections) {
			if !c.node.Answers(data.Get("Connection")) || c.kind != fileKind {
				continue
			}
			if c.address == "" {
				s.failf("an expression chooses the package; compute path from the names of the converted files")
			}
			s.unit.namesCallee[c.node] = true
			s.Differs("It calls the package by its converted name, so setting the connection " + c.node.Name() + " does not choose another.")
		}
	}
	name := s.project.Callee(s.unit.Source, data)
	callee := s.project.units[s.project.Package(name)]
	if callee == nil || callee.Err != nil {
		s.failf("the package that it calls, %s, is not beside this one or cannot be read", name)
		return ""
	}
	b.set("path", quote(callee.File))
	if s.callees = append(s.callees, callee); callee.last != nil { // or else the next pass knows it
		s.arguments(b, data, callee.last)
	}
	return "package"
}

func (s *site) arguments(b *block, data *model.Node, callee *pass) {
	given := names{}
	give := func(v *variable, variableName string) {
		value, err := s.Variable(variableName)
		s.check(err)
		name := cmp.Or(v.start, v.name)
		if own := s.findVariable(variableName); own != nil && own.secret && v.secret && !v.required {
			value = s.valueOf(own) // one that is not given stays so
		} else {
			value = expression.Required(s.cast(value, v.typ))
		}
		given[name] = true
		b.add("set %s = %s", name, value.Text)
	}
	for _, assignment := range data.All("ParameterAssignment") {
		name := assignment.Get("ParameterName")
		v := cmp.Or(callee.root.findVariable("$Package::"+name), callee.root.findVariable(name))
		if v == nil {
			s.failf("the package that it calls has no parameter %s", name)
			return
		}
		give(v, assignment.Get("BindedVariableOrParameterName"))
	}
	for _, from := range callee.fromParent {
		if s.findVariable(from.name) != nil {
			give(from.target, from.name)
		}
	}
	// Only the catalog insists on a required parameter, and only for the package that it starts.
	for _, node := range callee.root.node.All("PackageParameter") {
		if v := callee.variables[node]; v.required && !given[v.name] {
			b.add("set %s = %s", v.name, s.storedValue(v.stored, v.ours().Kind, true))
		}
	}
	shared := maps.Clone(callee.inherits)
	for _, v := range s.project.library.last.variables {
		shared[v.name] = shared[v.name] || v.required
	}
	for _, name := range s.project.library.last.missing {
		shared[name] = true
	}
	for _, original := range slices.Sorted(maps.Keys(callee.missing)) {
		b.add("set %s = %s", callee.missing[original], s.missingValue(original))
	}
	for _, name := range slices.Sorted(maps.Keys(shared)) {
		switch {
		case !shared[name] || given[name]:
			continue
		case name == expression.TimeZone.Name:
			s.check(s.Declare(expression.TimeZone))
		case s.project.library.last.declared[name]:
			s.inherits[name] = true
		default: // the parameter of one of its own connections
			continue
		}
		b.add("set %s = %[1]s", name)
	}
}
