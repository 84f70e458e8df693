package convert

import (
	"fmt"
	"slices"
	"strings"

	"pkgflow/compiler/dtsx/internal/model"
)

var events = map[string]string{
	"OnError": "error", "OnWarning": "warning", "OnProgress": "progress",
	"OnPreExecute": "start", "OnPostExecute": "finish", "OnTaskFailed": "failure", "OnVariableValueChanged": "change",
}

func propagates(handler *model.Node) bool {
	return !slices.ContainsFunc(handler.All("Variable"), func(v *model.Node) bool { return v.Name() == "Propagate" && !v.Is("VariableValue", true) })
}

func (s *site) handlers() (blocks []*block) {
	// A loop's handlers are outside its iterations.
	s.items = nil
	for _, node := range s.node.All("EventHandler") {
		name := node.Get("EventName")
		if len(node.All("Executable")) == 0 && propagates(node) {
			continue
		}
		heads := []string{"on " + events[name]}
		if events[name] == "change" {
			heads = s.changeHeads()
		}
		for _, head := range heads {
			at := newSite(s.pass, s, node)
			at.event, at.place = name, s.place+`\`+name
			blocks = append(blocks, at.handler(head))
		}
	}
	return blocks
}

// changeHeads has a handler's head for each variable that raises the event.
func (s *site) changeHeads() (heads []string) {
	for _, node := range s.node.Below("Variable") {
		if v := s.variables[node]; v != nil && v.changes() && node.Is("RaiseChangedEvent", false) {
			v.readOutside, heads = true, append(heads, "on change("+v.name+")")
		}
	}
	if len(heads) == 0 {
		s.Differs("Its OnVariableValueChanged handler is left out, since no variable that is assigned raises the event.")
	}
	return heads
}

func (s *site) handler(head string) *block {
	b := braces("%s", head)
	b.comment, b.origin = s.description(), s.node
	err := s.attempt(s.node, func() {
		if events[s.event] == "" {
			s.failf("the event %s has no counterpart; these steps handled it", s.event)
		}
		s.checkExpressions()
	})
	if err != nil {
		b.head, s.guards = "on start", append(s.guards, s.guard("unsupported_event", err, ""))
	}
	b.setIf(s.node.Is("Disabled", false), "enabled", "false")
	switch events[s.event] {
	case "start", "finish", "failure":
		b.setIf(s.parent.parent == nil || isContainer(s.parent.node), "descendants", "true")
	case "error", "warning", "progress":
		b.setIf(!propagates(s.node), "propagate", "false")
	}
	if limit := s.node.Int("MaxErrorCount", 1); limit != 1 {
		b.add("max_errors = %d", limit)
	}
	steps := s.children(nil)
	variables := s.declareVariables()
	b.body = slices.Concat(b.body, variables, s.locals, s.guards, s.lateGuards, steps)
	return b
}

var loggedEvents = [][2]string{
	{"OnPreExecute", "start"}, {"OnPostExecute", "finish"}, {"OnTaskFailed", "finish"}, {"OnInformation", "message"},
	{"OnWarning", "warning"}, {"OnError", "error"}, {"OnProgress", "progress"},
}

// logTargets converts the log providers that some container has selected.
func (s *site) logTargets() (blocks []*block) {
	for _, node := range s.node.All("LogProvider") {
		at := newSite(s.pass, s, node)
		var filters []string
		for _, options := range s.node.Below("LoggingOptions") {
			if slices.ContainsFunc(options.Below("SelectedLogProvider"), func(n *model.Node) bool { return node.Answers(n.Get("InstanceID")) }) {
				filters = append(filters, options.Get("EventFilter"))
			}
		}
		if len(filters) == 0 {
			at.Differs("The log provider is left out, since nothing logs to it.")
			continue
		}
		var b *block
		if err := at.attempt(node, func() { b = at.logTarget(strings.Split(strings.Join(filters, ","), ",")) }); err != nil {
			at.leaveToDo(fmt.Sprintf("The log provider is left out: %v.", err))
			continue
		}
		blocks = append(blocks, b)
	}
	return blocks
}

func (s *site) logTarget(wanted []string) *block {
	b, provider := &block{braced: true, origin: s.node}, strings.ToLower(s.node.Get("CreationName"))
	kind := "syslog"
	switch {
	case strings.Contains(provider, "textfile"), strings.Contains(provider, "xmlfile"):
		kind = map[bool]string{true: "xml", false: "text"}[strings.Contains(provider, "xml")]
		b.set("path", s.path(s.findConnection(s.node.Get("ConfigString"))).Text)
	case strings.Contains(provider, "logprovidersqlserver"):
		kind = "table"
		b.set("connection", s.use(s.findConnection(s.node.Get("ConfigString")), "sqlserver"))
	case !strings.Contains(provider, "eventlog"):
		s.failf("%s has no counterpart", s.node.Get("CreationName"))
	}
	var chosen []string
	for _, pair := range loggedEvents {
		if slices.Contains(wanted, pair[0]) && !slices.Contains(chosen, pair[1]) {
			chosen = append(chosen, pair[1])
		}
	}
	b.setIf(slices.Contains(chosen, "start") || slices.Contains(chosen, "finish"), "level", `"debug"`)
	b.setIf(len(chosen) > 0, "events", quotedList(chosen))
	b.head = fmt.Sprintf("log %s: %s", s.declared.fresh(kind+"_log", s.stepNames), kind)
	s.Differs("The log has our fields and events, and a table is pkg_log and not sysssislog.")
	s.checkExpressions()
	return b
}
