package control

import (
	"errors"
	"fmt"
	"strings"

	"pkgflow/compiler/ir"
	"pkgflow/runtime/plugin"
)

// Verdict is the outcome of one check.
type Verdict string

// The verdicts.
const (
	Passed    Verdict = "ok"
	Doubtful  Verdict = "warning"
	Faulty    Verdict = "error"
	Unchecked Verdict = "not checked"
)

// Finding is the outcome of checking one thing. It holds no secret.
type Finding struct {
	Verdict Verdict `json:"verdict"`
	Package string  `json:"package"`
	// Subject is a keyword and a path, such as "source load/sales".
	Subject string `json:"subject"`
	// Message is the reason for the verdict or, where Origin is set and all is well, a parameter's value.
	Message string `json:"message,omitempty"`
	Origin  string `json:"origin,omitempty"`
	Place   string `json:"place,omitempty"`
	// BadParameter is set on an error in a parameter.
	BadParameter bool `json:"-"`
}

// past is all that may have run before some moment.
type past struct {
	earlier []*past
	step    string
	makes   func(plugin.Need) bool
}

// maker names a step that may meet a need, or returns "".
func (p *past) maker(need plugin.Need, seen map[*past]bool) string {
	if p == nil || seen[p] {
		return ""
	}
	seen[p] = true
	if p.makes != nil && p.makes(need) {
		return p.step
	}
	for _, earlier := range p.earlier {
		if step := earlier.maker(need, seen); step != "" {
			return step
		}
	}
	return ""
}

// judge turns what a check returned into findings.
func (v *validator) judge(f *frame, subject string, pos ir.Pos, err error, before *past) {
	if joined, ok := err.(interface{ Unwrap() []error }); ok { // only the outermost join holds separate checks
		for _, part := range joined.Unwrap() {
			v.judge(f, subject, pos, part, before)
		}
		return
	}
	finding := Finding{Verdict: Passed, Subject: subject}
	if err != nil {
		finding.Verdict, finding.Message = Faulty, err.Error()
	}
	if _, ok := errors.AsType[*plugin.UncheckedError](err); ok {
		finding.Verdict = Unchecked
	} else if lack, ok := errors.AsType[*plugin.LackError](err); ok {
		if step := before.maker(lack.Need, map[*past]bool{}); step != "" {
			finding.Verdict, finding.Message = Doubtful, fmt.Sprintf("the earlier step %s may put this right: %v", step, err)
		}
	}
	finding.BadParameter = finding.Verdict == Faulty && codeOf(err) == codeParameter
	v.find(f, finding, positionOf(err, pos))
}

func (v *validator) find(f *frame, finding Finding, pos ir.Pos) {
	finding.Package, finding.Place, finding.Message = f.unit.pkg.Name, f.place(pos), v.secrets.Hide(finding.Message)
	v.report(finding)
}

func (f *frame) qualified(name string) string { return strings.TrimPrefix(f.path()+"/"+name, "/") }

func (f *frame) subject() string {
	if f.step.Form == ir.Root {
		return "package " + f.unit.pkg.Name
	}
	return string(f.step.Form) + " " + f.path()
}

func (f *frame) subjectOf(class ir.Class, instance *ir.Instance) string {
	if class == ir.ClassTask {
		return f.subject()
	}
	return string(class) + " " + f.qualified(instance.Name)
}
