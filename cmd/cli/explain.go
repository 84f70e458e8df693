package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strings"

	"pkgflow/cmd/internal/console"
	"pkgflow/cmd/internal/explain"
	"pkgflow/cmd/internal/reference"
	"pkgflow/lang/diag"
	"pkgflow/runtime/plugin"
)

type explainCommand struct {
	Subject string `arg:"" name:"file-or-code" help:"A package, or a code that a message gave in brackets, such as maybe-null."`
	Step    string `placeholder:"PATH" help:"Explain only the dataflows of this step, such as load_files/load."`
}

func (c *explainCommand) execute(registry *plugin.Registry) int {
	if info, err := os.Stat(c.Subject); !strings.ContainsAny(c.Subject, `./\`) && (err != nil || info.IsDir()) {
		return c.explainCode(strings.ToLower(strings.Trim(c.Subject, "[]")))
	}
	step, code := compileStep(registry, c.Subject, c.Step)
	if step == nil {
		return code
	}
	none := console.Escape(cmp.Or(c.Step, c.Subject)) + " has no dataflow; pkgc graph draws its control flow\n"
	return printResult(cmp.Or(explain.Dataflows(registry.Catalog(), step), none))
}

func (c *explainCommand) explainCode(name string) int {
	if c.Step != "" {
		return complainOf(errors.New("--step goes with a package; give the path of a .pkg file"), pkgcUsage)
	}
	var found, names []string
	for _, family := range reference.Families() {
		for _, code := range family.Codes {
			if names = append(names, code.Name); code.Name == name {
				found = append(found, fmt.Sprintf("%s: %s\n\n%s\n", name, code.Explanation, family.About))
			}
		}
	}
	if len(found) > 0 {
		return printResult(strings.Join(found, "\n"))
	}
	remedy := "give a .pkg file, or the word that a message has in brackets"
	if near := diag.Nearest(name, names); near != "" {
		remedy = "did you mean " + near + "?"
	}
	return complainOf(fmt.Errorf("%q is neither a file nor a code; %s", c.Subject, remedy), pkgcUsage)
}
