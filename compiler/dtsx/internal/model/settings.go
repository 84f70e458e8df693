package model

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
)

// Setting gives a value to the property at a path.
type Setting struct {
	Path, Value string
	// Environment names a variable that has the value.
	Environment string
	// Stored is set if SSIS wrote the value, so that a date has its month first.
	Stored bool
}

// Settings reads the text of a .dtsConfig file.
func Settings(data []byte) ([]Setting, error) {
	root, err := Parse(data)
	if err != nil {
		return nil, fmt.Errorf("%w; restore it, or write it again from the designer", err)
	}
	if root.Tag != "DTSConfiguration" {
		return nil, errors.New("it is not an SSIS configuration; give a .dtsConfig file")
	}
	var all []Setting
	for _, entry := range root.All("Configuration") {
		all = append(all, Setting{Path: entry.Get("Path"), Value: entry.Get("ConfiguredValue"), Stored: true})
	}
	return all, nil
}

// Path is a property path. At most one of Variable and Connection is set.
type Path struct {
	// Steps leads from the package to the owner.
	Steps                          []string
	Variable, Connection, Property string
}

var propertyPath = regexp.MustCompile(`(?i)^\\?package((?:\\[^\\.]+)*)(?:\.(variables|parameters|connections)\[([^\]]+)\])?(?:\.properties\[(\w+)\]|\.(\w+))?$`)

// ParsePath reads one such as \Package.Variables[User::day].Properties[Value].
func ParsePath(text string) (Path, error) {
	m := propertyPath.FindStringSubmatch(strings.TrimSpace(text))
	if m == nil {
		return Path{}, errors.New(`it is not a path that can be set; write one like \Package.Variables[User::name].Value`)
	}
	p := Path{Steps: strings.Split(m[1], `\`)[1:], Property: strings.ToLower(m[4] + m[5])}
	switch collection, name := strings.ToLower(m[2]), m[3]; {
	case collection == "connections":
		p.Connection = name
	case collection == "" || strings.Contains(name, "::"):
		p.Variable = name
	case collection == "parameters":
		p.Variable = "$Package::" + name
	default:
		p.Variable = "User::" + name
	}
	if p.Variable != "" && p.Property == "" {
		p.Property = "value"
	}
	return p, nil
}

// Origin is the line of a declaration's comment that says what it was, where its name does not.
func (p Path) Origin() string {
	if p.Connection != "" {
		return fmt.Sprintf(OriginPrefix+"%s.%s", p.Connection, p.Property)
	}
	return OriginPrefix + strings.Join(append(p.Steps[:len(p.Steps):len(p.Steps)], p.Variable), `\`)
}

// OriginPrefix starts an Origin.
const OriginPrefix = "In SSIS: "

var punctuation = regexp.MustCompile(`[^\pL\pN]+`)

// Letters is what a name keeps when it is respelled in snake case.
func Letters(name string) string { return strings.ToLower(punctuation.ReplaceAllString(name, "")) }
