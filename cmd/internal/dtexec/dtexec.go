// Package dtexec reads the command line of SSIS's dtexec, so that existing jobs can call pkgrun.
package dtexec

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"pkgflow/compiler/dtsx"
)

// Job is what the options ask for that no flag of ours does.
type Job struct {
	WarnAsError bool

	settings []setting
	// checkpoint and parallel replace the package's properties, unless they are zero. A negative parallel removes it.
	checkpoint string
	parallel   int64
}

type setting struct {
	dtsx.Setting
	// origin names the option, and lenient is set for one that may name what the package lacks.
	origin  string
	lenient bool
}

// reading is a command line while it is read.
type reading struct {
	Job
	file  string
	flags map[string]string
	// restart wins over checkpointing, in either order.
	checkpointing, restart string
}

type option struct {
	// name has the letters of its shortest form in front of the bar.
	name string
	// read is nil for an option that we lack, whose remedy is then given.
	read   func(r *reading, value string) error
	remedy string
	// bare is its value if it may come without one.
	bare string
}

const exportRemedy = "export the package, and give /File"

var options = []option{
	{name: "F|ile", read: func(r *reading, v string) error { r.file = unquote(v); return nil }},
	{name: "Set|", read: func(r *reading, v string) error { return r.set("/Set", v, func(path string) string { return path }) }},
	{name: "Conn|ection", read: func(r *reading, v string) error {
		return r.set("/Connection", v, func(name string) string { return `\Package.Connections[` + name + `].ConnectionString` })
	}},
	{name: "Par|ameter", read: (*reading).parameter},
	{name: "Conf|igFile", read: (*reading).configFile},
	{name: "CheckP|ointing", read: func(r *reading, v string) (err error) {
		r.checkpointing, err = choose(v, "on", "always", "off", "never")
		return err
	}},
	{name: "Res|tart", bare: "force", read: func(r *reading, v string) (err error) {
		r.restart, err = choose(v, "deny", "never", "force", "always", "ifPossible", "if_exists")
		return err
	}},
	{name: "CheckF|ile", read: func(r *reading, v string) error { r.flags["--state"] = unquote(v) + ".state"; return nil }},
	{name: "M|axConcurrent", read: (*reading).maxConcurrent},
	{name: "Rep|orting", read: (*reading).reporting},
	{name: "Va|lidate", bare: "-", read: func(r *reading, _ string) error { r.flags["--validate"] = "true"; return nil }},
	{name: "W|arnAsError", bare: "-", read: func(r *reading, _ string) error { r.WarnAsError = true; return nil }},

	{name: "SQ|L", remedy: exportRemedy}, {name: "D|ts", remedy: exportRemedy}, {name: "ISServer|", remedy: exportRemedy},
	{name: "Ser|ver", remedy: exportRemedy}, {name: "U|ser", remedy: exportRemedy}, {name: "P|assword", remedy: exportRemedy},
	{name: "Proj|ect", remedy: "convert it with pkgc import"}, {name: "Pack|age", remedy: "give /File"},
	{name: "De|crypt", remedy: "give each secret in its PKG_PARAM_ variable"}, {name: "Env|Reference", remedy: "give a TOML file with --config"},
	{name: "L|ogger", remedy: "put a [log.NAME] section in a --config file"}, {name: "VLog|", remedy: "put a [log.NAME] section in a --config file"},
	{name: "Cons|oleLog", remedy: "use --log-format"}, {name: "Com|mandFile", remedy: "put its options on the command line"}, {name: "H|elp", remedy: "see --help"},
	{name: "Ca|llerInfo"}, {name: "Dump|"}, {name: "DumpOnError|"}, {name: "Rem|"}, {name: "Su|m"}, {name: "X86|"},
	{name: "VerifyB|uild"}, {name: "VerifyP|ackageID"}, {name: "VerifyS|igned"}, {name: "VerifyV|ersionID"},
}

func (o option) String() string { return "/" + strings.Replace(o.name, "|", "", 1) }

var looksLikeOption = regexp.MustCompile(`^[/-][A-Za-z][A-Za-z0-9]*$`).MatchString

func find(arg string) *option {
	for i, o := range options {
		if looksLikeOption(arg) && arg != "-h" && len(arg) > strings.Index(o.name, "|") && strings.HasPrefix(strings.ToLower(o.String()[1:]), strings.ToLower(arg[1:])) {
			return &options[i]
		}
	}
	return nil
}

// Parse returns the arguments as pkgrun's own. The job is nil if none of them is dtexec's.
// takesValue says whether the argument after one of our flags belongs to it.
func Parse(args []string, takesValue func(flag string) bool) (ours []string, job *Job, err error) {
	r := &reading{flags: map[string]string{}}
	var unknown []string
	for i := 0; i < len(args); i++ {
		o := find(args[i])
		switch {
		case o != nil:
			job = &r.Job
		case takesValue(args[i]) && i+1 < len(args):
			ours, i = append(ours, args[i], args[i+1]), i+1
			continue
		default:
			if ours = append(ours, args[i]); looksLikeOption(args[i]) && args[i] != "-h" {
				unknown = append(unknown, args[i])
			}
			continue
		}
		if o.read == nil {
			return nil, nil, fmt.Errorf("dtexec's option %s is not supported; %s", o, cmp.Or(o.remedy, "take it out"))
		}
		value, follows := o.bare, i+1 < len(args) && find(args[i+1]) == nil && !strings.HasPrefix(args[i+1], "--")
		if follows && o.bare != "-" {
			value, i = args[i+1], i+1
		} else if value == "" {
			return nil, nil, fmt.Errorf("%s needs a value", o)
		}
		if err := o.read(r, value); err != nil {
			return nil, nil, fmt.Errorf("%s: %w", o, err)
		}
	}
	if job == nil {
		return args, nil, nil
	}
	if len(unknown) > 0 {
		return nil, nil, fmt.Errorf("%s is not an option of dtexec, or is too short a form of one", unknown[0])
	}
	r.checkpoint = cmp.Or(r.restart, r.checkpointing)
	if r.checkpointing == "never" {
		r.checkpoint = "never"
	}
	for _, flag := range []string{"--state", "--log-level", "--validate"} {
		if value, given := r.flags[flag]; given {
			ours = append(ours, flag+"="+value)
		}
	}
	if r.file != "" {
		ours = slices.Concat([]string{"run"}, ours, []string{"--", r.file})
	}
	return ours, job, nil
}

// choose takes pairs of a word and its meaning.
func choose(word string, pairs ...string) (string, error) {
	var words []string
	for pair := range slices.Chunk(pairs, 2) {
		if words = append(words, pair[0]); strings.EqualFold(pair[0], word) {
			return pair[1], nil
		}
	}
	return "", fmt.Errorf("write one of %s", strings.Join(words, ", "))
}

// unquote takes off the quotes that SQL Server Agent writes inside a job's arguments.
func unquote(text string) string {
	if last := len(text) - 1; last > 0 && text[0] == '"' && text[last] == '"' {
		return text[1:last]
	}
	return text
}

// set reads name;value. No error repeats the value, which may be a secret.
func (r *reading) set(origin, pair string, path func(name string) string) error {
	name, value, found := strings.Cut(pair, ";")
	if !found {
		return errors.New("write a name, a semicolon and the value, in quotes so that the shell leaves them together")
	}
	name = unquote(name)
	r.settings = append(r.settings, setting{Setting: dtsx.Setting{Path: path(name), Value: unquote(value)}, origin: origin + " " + name})
	return nil
}

var (
	parameterType  = regexp.MustCompile(`\(\w+\)$`)
	connectionPart = regexp.MustCompile(`^(?:\$\w+::)?CM\.(.+)\.(\w+)$`)
)

func (r *reading) parameter(pair string) error {
	if name, value, _ := strings.Cut(strings.ToUpper(strings.ReplaceAll(pair, `"`, "")), ";"); strings.HasPrefix(name, "$SERVEROPTION::") {
		if strings.HasPrefix(name, "$SERVEROPTION::SYNCHRONIZED") && (value == "TRUE" || value == "1") { // as every run is
			return nil
		}
		return fmt.Errorf("%s is not supported; take it out", name)
	}
	return r.set("/Parameter", pair, func(name string) string {
		name = parameterType.ReplaceAllString(name, "")
		if match := connectionPart.FindStringSubmatch(name); match != nil {
			return `\Package.Connections[` + match[1] + `].` + match[2]
		}
		return `\Package.Parameters[` + name + `].Value`
	})
}

func (r *reading) configFile(name string) error {
	name = unquote(name)
	all, err := dtsx.ReadConfiguration(name)
	if err != nil {
		return fmt.Errorf("cannot read %s: %w", name, err)
	}
	for _, s := range all {
		r.settings = append(r.settings, setting{Setting: s, origin: name + ", " + s.Path, lenient: true})
	}
	return nil
}

func (r *reading) maxConcurrent(text string) (err error) {
	if r.parallel, err = strconv.ParseInt(strings.TrimSpace(unquote(text)), 10, 64); err != nil || r.parallel < 1 && r.parallel != -1 {
		return errors.New("write a number from 1, or -1 for the default")
	}
	return nil
}

func (r *reading) reporting(letters string) error {
	if letters = strings.ToUpper(letters); letters != "N" && letters != "V" && (letters == "" || strings.Trim(letters, "EWICDP") != "") {
		return errors.New("write N, V, or some of the letters EWICDP; events cannot be excluded")
	}
	// A level of ours includes those above it, so the least one that is asked for counts.
	for _, level := range [][2]string{{"N", "none"}, {"E", "error"}, {"W", "warning"}, {"ICDP", "info"}, {"V", "debug"}} {
		if strings.ContainsAny(letters, level[0]) {
			r.flags["--log-level"] = level[1]
		}
	}
	return nil
}
