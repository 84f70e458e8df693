package lint

import (
	"errors"
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"pkgflow/lang/diag"
)

const (
	projectFile    = "pkgflow.toml"
	projectVersion = 1
	off            = "off"
)

// applyProject gives each warning the severity that the nearest project file sets.
func (l *linter) applyProject() {
	source, err := l.findProject()
	if err != nil {
		if cause, ok := errors.AsType[*fs.PathError](err); ok {
			err = cause.Err
		}
		l.refuseProject(diag.Span{Source: source}, "make it a readable text file", "cannot read it: %v", err)
		return
	}
	if source == nil {
		return
	}
	severities := l.readProject(source)
	for i, d := range l.found {
		if severity, ok := severities[d.Code.Name]; ok {
			l.found[i].Severity = severity
		}
	}
	l.found = slices.DeleteFunc(l.found, func(d diag.Diagnostic) bool { return d.Severity == off })
}

// findProject returns nil if no folder above the file has one.
func (l *linter) findProject() (*diag.Source, error) {
	folder := filepath.Dir(l.Own.Source.Name)
	absolute, err := filepath.Abs(folder)
	if err != nil {
		return diag.NewSource(projectFile, ""), err
	}
	for {
		path := filepath.Join(folder, projectFile)
		data, err := l.Read(path)
		if err == nil {
			data, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), data)
		}
		if !errors.Is(err, fs.ErrNotExist) {
			return diag.NewSource(path, string(data)), err
		}
		if filepath.Dir(absolute) == absolute {
			return nil, nil
		}
		folder, absolute = filepath.Join(folder, ".."), filepath.Dir(absolute)
	}
}

func (l *linter) readProject(source *diag.Source) map[string]diag.Severity {
	const form = `write lines such as select-star = "error" below [lints]`
	var project struct {
		Version int               `toml:"version"`
		Lints   map[string]string `toml:"lints"`
	}
	err := toml.NewDecoder(strings.NewReader(source.Text)).DisallowUnknownFields().Decode(&project)
	if project.Version > projectVersion {
		l.refuseProject(keyIn(source, "version"), "upgrade pkgflow", "the file has version %d, and this release reads up to %d", project.Version, projectVersion)
		return nil
	}
	if unknown, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		for _, key := range unknown.Errors {
			l.refuseProject(lineOf(source, &key), form, "a project file has no setting %q", strings.Join(key.Key(), "."))
		}
	} else if err != nil {
		at, problem := diag.Span{Source: source}, strings.TrimPrefix(err.Error(), "toml: ")
		if placed, ok := errors.AsType[*toml.DecodeError](err); ok {
			at = lineOf(source, placed)
		}
		if strings.HasPrefix(problem, "cannot ") { // it goes on to name a type of Go
			problem = "this value is of the wrong type"
		}
		l.refuseProject(at, form, "%s", problem)
		return nil
	}
	severities := map[string]diag.Severity{}
	for code, value := range project.Lints {
		problem, remedy := l.whyNotTunable(code)
		switch severity := diag.Severity(value); {
		case problem != "":
			l.refuseProject(keyIn(source, code), remedy, "%s", problem)
		case severity != off && severity != diag.Warning && severity != diag.Error:
			l.refuseProject(keyIn(source, code), `use "off", "warning" or "error"`, "%q is not a severity", value)
		default:
			severities[code] = severity
		}
	}
	return severities
}

func (l *linter) refuseProject(at diag.Span, remedy, format string, args ...any) {
	l.report(diag.Errorf(badProjectFile, at, format, args...).WithRemedy("%s", remedy))
}

func lineOf(source *diag.Source, err *toml.DecodeError) diag.Span {
	line, _ := err.Position()
	start := 0
	for range line - 1 {
		start += strings.IndexByte(source.Text[start:], '\n') + 1
	}
	return source.Span(start, start+len(source.Line(line)))
}

// keyIn finds where a key is given, which the decoder does not tell.
func keyIn(source *diag.Source, key string) diag.Span {
	at := regexp.MustCompile(`(?m)^(?:[^#\n]*[\s.{,])?["']?(` + regexp.QuoteMeta(key) + `)["']?\s*=`).FindStringSubmatchIndex(source.Text)
	if at == nil {
		return diag.Span{Source: source}
	}
	return source.Span(at[2], at[3])
}
