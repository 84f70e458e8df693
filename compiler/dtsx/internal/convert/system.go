package convert

import (
	"fmt"
	"strings"

	"pkgflow/compiler/dtsx/internal/expression"
	"pkgflow/compiler/types"
)

// systemVariable gives the counterpart of one of SSIS's own variables.
func (s *site) systemVariable(qualified string) (expression.Value, error) {
	name, root := strings.TrimPrefix(qualified, "System::"), s.root.node
	if strings.HasPrefix(qualified, "$Project::") {
		return s.missingParameter(qualified), nil
	} else if root == nil {
		return expression.Value{}, fmt.Errorf("the project has no parameter %s", qualified)
	}
	switch name {
	case "PackageName":
		return s.constant(name, expression.String(root.Name())), nil
	case "PackageID":
		return s.constant(name, expression.String(root.Get("DTSID"))), nil
	case "VersionGUID", "VersionComments", "CreatorName", "CreatorComputerName":
		return s.constant(name, expression.String(root.Get(name))), nil
	case "VersionMajor":
		return s.constant(name, expression.Int(int64(root.Int(name, 1)))), nil
	case "VersionMinor", "VersionBuild", "LocaleID":
		return s.constant(name, expression.Int(int64(root.Int(name, 0)))), nil
	case "CreationDate":
		created := plain(s.storedValue(root.Get(name), types.DateTime, true), types.DateTime)
		created.Was = "date"
		return s.constant(name, created), nil
	case "InteractiveMode", "OfflineMode":
		return plain("false", types.Bool), nil
	case "MachineName":
		return plain("system.machine", types.String), nil
	case "UserName":
		return plain("system.user", types.String), nil
	case "ServerExecutionID":
		return plain("system.lineage", types.Int), nil
	case "ExecutionInstanceGUID":
		return s.constant(name, s.cast(plain("system.run_id", types.UUID), textType)), nil
	case "StartTime", "ContainerStartTime":
		if name != "StartTime" {
			s.Differs("System::ContainerStartTime is the time at which the run started.")
		}
		started := expression.Value{Text: `dateTrunc("second", fromUtc(system.start_time, time_zone))`, Type: types.Of(types.DateTime), Was: "date"}
		return s.constant("StartTime", started), s.Declare(expression.TimeZone)
	case "TaskName":
		return expression.String(s.task().node.Name()), nil
	case "TaskID":
		return expression.String(s.task().node.Get("DTSID")), nil
	}
	if handler := s.handlerAround(); handler != nil {
		if v, ok := handler.eventVariable(name); ok {
			return v, nil
		}
	}
	if name != qualified {
		return expression.Value{}, fmt.Errorf("%s has no counterpart", qualified)
	}
	return expression.Value{}, fmt.Errorf("the variable %s is not declared", qualified)
}

func (s *site) eventVariable(name string) (expression.Value, bool) {
	switch name {
	case "ErrorDescription", "ProgressDescription":
		return plain("event.message", types.String), true
	case "SourceName", "SourceDescription":
		s.Differs("System::" + name + " is event.source, the path of the step.")
		return plain("event.source", types.String), true
	case "SourceID":
		s.Differs("System::SourceID is the package's id for the package, and for a step its path.")
		id, _ := s.systemVariable("PackageID") // it is known
		return s.local(name, plain("event.source == system.package ? "+id.Text+" : event.source", types.String)), true
	case "ErrorCode":
		s.Differs("System::ErrorCode is always -1; event.code has a word for the cause.")
		return s.local(name, expression.Int(-1)), true
	case "EventHandlerStartTime":
		s.check(s.Declare(expression.LocalNow))
		return expression.Value{Text: expression.LocalNow.Name, Type: types.Of(types.DateTime), Was: "date"}, true
	}
	return expression.Value{}, false
}

func (s *site) handlerAround() *site {
	for s != nil && s.event == "" {
		s = s.parent
	}
	return s
}

func (s *site) task() *site {
	if s.node.Tag == "component" {
		return s.parent
	}
	return s
}

func (s *site) constant(name string, v expression.Value) expression.Value {
	return s.root.local(name, v)
}

// local gives a value a name in a container, once.
func (s *site) local(wanted string, v expression.Value) expression.Value {
	key := fmt.Sprintf("%p %s %s", s.node, wanted, v.Text)
	if s.constants[key] == "" {
		s.constants[key] = s.declared.fresh(Snake(wanted, "value"), s.stepNames)
		holder := s
		if s.node == s.root.node { // and not a copy of the site
			holder = s.root
		}
		holder.locals = append(holder.locals, line("let %s = %s", s.constants[key], v.Text))
	}
	return expression.Value{Text: s.constants[key], Type: v.Type, Was: v.Was}
}
