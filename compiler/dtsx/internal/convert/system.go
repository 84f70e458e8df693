package convert

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"pkgflow/compiler/dtsx/internal/expression"
	"pkgflow/compiler/dtsx/internal/model"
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

// parentVariable is a configuration that takes a value from the calling package.
type parentVariable struct {
	name   string
	target *variable
}

// ConfigurationFile is what a .dtsConfig becomes.
func ConfigurationFile(name string) string {
	return Snake(name[:strings.LastIndex(name, ".")], "configuration") + ".toml"
}

// EnvironmentFile holds the configurations that read environment variables. It is empty if there are none.
func (u *Unit) EnvironmentFile() string {
	if !slices.ContainsFunc(u.Settings, func(s model.Setting) bool { return s.Environment != "" }) {
		return ""
	}
	return u.Name + ".environment.toml"
}

// The types of configuration that can be converted.
const (
	fromParentVariable = 0
	fromFile           = 1
	fromEnvironment    = 2
)

// readConfigurations finds the settings that the package loads.
func (p *pass) readConfigurations() {
	s, u := p.root, p.unit
	u.Settings, u.Configurations = nil, nil
	for _, node := range s.node.All("Configuration") {
		kind, source, target := node.Int("ConfigurationType", fromParentVariable), node.Get("ConfigurationString"), node.Get("ConfigurationVariable")
		file := slices.IndexFunc(p.project.Configurations, func(c *model.Configuration) bool { return strings.EqualFold(c.Name, model.BaseName(source)) })
		switch {
		case !s.node.Is("EnableConfig", false):
			s.Differs(fmt.Sprintf("The configuration %s is left out, since the package does not load its configurations.", node.Name()))
		case kind == fromParentVariable && p.configured(target) != nil:
			p.fromParent = append(p.fromParent, parentVariable{source, p.configured(target)})
		case kind == fromEnvironment:
			u.Settings = append(u.Settings, model.Setting{Path: target, Environment: source})
		case kind == fromFile && file >= 0:
			u.Settings = append(u.Settings, p.project.Configurations[file].Settings...)
			u.Configurations = append(u.Configurations, p.project.Configurations[file].Name)
		default:
			place := map[int]string{1: "a file that is not beside the package", 3: "the registry", 7: "a table"}[kind]
			s.leaveToDo(fmt.Sprintf("The configuration %s is in %s (%s); put its values in a TOML file, for --config.",
				node.Name(), cmp.Or(place, "a place that an environment variable names"), source))
		}
	}
	for _, c := range p.project.Configurations {
		for _, setting := range c.Settings {
			p.configured(setting.Path)
		}
	}
	for _, setting := range u.Settings {
		p.configured(setting.Path)
	}
}

// configured returns the variable at a property path, if there is one, and notes that it is set from outside.
func (p *pass) configured(text string) *variable {
	path, _ := model.ParsePath(text) // a bad one names no variable
	for _, v := range p.variables {
		if path.Property == "value" && v.path.Origin() == path.Origin() {
			v.configured = true
			return v
		}
	}
	return nil
}
