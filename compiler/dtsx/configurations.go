package dtsx

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"pkgflow/compiler/dtsx/internal/convert"
	"pkgflow/compiler/dtsx/internal/model"
	"pkgflow/compiler/ir"
)

// configurationFiles writes each configuration as TOML, and adds what it leaves out to the packages' reports.
func configurationFiles(p *model.Project, units []*convert.Unit) (files []File) {
	for _, c := range p.Configurations {
		users := slices.DeleteFunc(slices.Clone(units), func(u *convert.Unit) bool { return !slices.Contains(u.Configurations, c.Name) })
		// One that no package names is given to dtexec, and is for whichever package it fits.
		isNamed := len(users) > 0
		if !isNamed {
			users = units
		}
		var sections []string
		for _, u := range users {
			sections = append(sections, section(u, c.Settings, isNamed))
		}
		if text := strings.Join(slices.DeleteFunc(sections, func(s string) bool { return s == "" }), "\n"); text != "" {
			files = append(files, File{convert.ConfigurationFile(c.Name), []byte(text)})
		}
	}
	for _, u := range units {
		own := slices.DeleteFunc(slices.Clone(u.Settings), func(s model.Setting) bool { return s.Environment == "" })
		if len(own) > 0 {
			files = append(files, File{u.EnvironmentFile(), []byte(section(u, own, true))})
		}
	}
	return files
}

// entry is a parameter's value, or the environment variable that has it.
type entry struct{ value, environment string }

func section(u *convert.Unit, settings []model.Setting, isNamed bool) string {
	entries, passed, refused := map[string]entry{}, []convert.Finding{}, []convert.Finding{}
	for _, s := range settings {
		change, err := Resolve(u.IR, Setting(s))
		switch {
		case errors.Is(err, ErrAbsent):
			passed = append(passed, convert.Finding{Place: s.Path, Text: "A configuration's value is passed over, since no parameter stands for it."})
			continue
		case err != nil:
		case change.Variable == nil || change.Variable.Role != ir.Param || change.Appends && s.Environment != "":
			err = errors.New("give the package a parameter for it")
		default:
			enter(entries, u, change, s)
			continue
		}
		refused = append(refused, convert.Finding{Place: s.Path, Text: fmt.Sprintf("A configuration's value is left out: %v.", err)})
	}
	if isNamed || len(entries) > 0 {
		u.Differences = append(u.Differences, passed...)
	}
	if isNamed {
		u.LeftToDo = append(u.LeftToDo, refused...)
	} else if len(entries) > 0 {
		u.Differences = append(u.Differences, refused...)
	}
	if len(entries) == 0 {
		return ""
	}
	text := "[package." + tomlKey(u.Name) + "]\n"
	for _, name := range slices.Sorted(maps.Keys(entries)) {
		if e := entries[name]; e.environment != "" {
			text += fmt.Sprintf("%s = { env = %s }\n", tomlKey(name), tomlString(e.environment))
		} else {
			text += fmt.Sprintf("%s = %s\n", tomlKey(name), tomlString(e.value))
		}
	}
	return text
}

// enter keeps passwords out: one is read from an environment variable that is named after its parameter.
func enter(entries map[string]entry, u *convert.Unit, change Change, s model.Setting) {
	v := change.Variable
	path, _ := model.ParsePath(s.Path) // it has been resolved
	isDSN := path.Connection != "" && v.Type.Secret && !strings.HasSuffix(path.Property, "password")
	switch {
	case s.Environment != "":
		entries[v.Name] = entry{environment: s.Environment}
	case change.Appends:
		entries[v.Name] = entry{value: cmp.Or(entries[v.Name].value, Default(v)) + change.Value}
	case isDSN && !strings.Contains(Default(v), "://"):
		keywords := model.ParseKeywords(change.Value)
		entries[v.Name] = entry{value: keywords.ForSQLServer().String()}
		if keywords.Get("Password", "PWD") == "" {
			break
		}
		if password := declaration(u.IR, model.Path{Connection: path.Connection, Property: "password"}, path.Connection+"password"); password != nil {
			v = password
		}
		fallthrough
	case v.Type.Secret || model.HoldsPassword(change.Value):
		entries[v.Name] = entry{environment: strings.ToUpper(v.Name)}
		u.Differences = append(u.Differences, convert.Finding{Place: s.Path, Text: "The secret in a configuration is not copied; give it in " + strings.ToUpper(v.Name) + "."})
	default:
		entries[v.Name] = entry{value: change.Value}
	}
}

func tomlString(value string) string {
	text, _ := toml.Marshal(map[string]string{"v": value}) // strings always can be
	return strings.TrimSuffix(strings.TrimPrefix(string(text), "v = "), "\n")
}

func tomlKey(name string) string {
	if strings.ContainsFunc(name, func(r rune) bool { return r > 'z' }) {
		return tomlString(name)
	}
	return name
}
