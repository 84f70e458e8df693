package convert

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"pkgflow/compiler/dtsx/internal/model"
)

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
