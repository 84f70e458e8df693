package cli

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"

	"pkgflow/cmd/internal/check"
	"pkgflow/cmd/internal/console"
	"pkgflow/cmd/internal/reference"
	"pkgflow/cmd/internal/tester"
	"pkgflow/compiler"
	"pkgflow/compiler/ir"
	"pkgflow/lang/diag"
	"pkgflow/lang/syntax"
	"pkgflow/runtime/plugin"
)

type testCommand struct {
	Paths   []string       `arg:"" name:"path" sep:"none" help:"A test file, a package that has one, or a folder to search for them."`
	Pattern *regexp.Regexp `name:"run" placeholder:"PATTERN" help:"Run only the tests whose names match this regular expression."`
	JUnit   string         `name:"junit" placeholder:"FILE" help:"Write the results to this file too, as JUnit XML."`
	Verbose bool           `short:"v" help:"Print the tests that pass too, and each test's log."`
}

func (c *testCommand) execute(registry *plugin.Registry) int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // a second Ctrl-C ends the process
	batchRows, err := batchRowsSetting()
	if err != nil {
		fmt.Fprintln(os.Stderr, "pkgc:", err)
		return pkgcUsage
	}
	packages := &loader{compiler: compiler.New(registry.Catalog(), nil)}
	runner := tester.Runner{Registry: registry, Load: packages.load, BatchRows: batchRows}
	for _, family := range reference.Families() {
		for _, code := range family.Codes {
			runner.Codes = append(runner.Codes, code.Name)
		}
	}

	var suites []tester.Suite
	var passed, failed, broken int
	for _, file := range c.files() {
		tests, mistakes := compileTests(packages.compiler, file)
		suite := tester.Suite{File: file, Mistakes: mistakes}
		if fmt.Print(mistakes); mistakes != "" {
			broken++
		}
		for _, test := range tests {
			if ctx.Err() != nil || c.Pattern != nil && !c.Pattern.MatchString(test.Name) {
				continue
			}
			result := runner.Run(ctx, test)
			if fmt.Print(result.Text(file, c.Verbose)); len(result.Failures) > 0 {
				failed++
			} else {
				passed++
			}
			suite.Results = append(suite.Results, result)
		}
		suites = append(suites, suite)
	}

	switch {
	case broken > 0:
		fmt.Printf("%d passed, %d failed; files that cannot be run: %d\n", passed, failed, broken)
	case len(suites) == 0:
		fmt.Println("there are no tests here; those of NAME.pkg go in NAME" + syntax.TestSuffix)
	case passed+failed == 0 && c.Pattern != nil:
		fmt.Println("no test's name matches --run")
	default:
		fmt.Printf("%d passed, %d failed\n", passed, failed)
	}
	if err = c.writeJUnit(suites); err != nil {
		fmt.Fprintln(os.Stderr, "pkgc: cannot write the JUnit report:", err)
	}
	if err != nil || ctx.Err() != nil || passed == 0 || failed+broken > 0 {
		return pkgcMistakes
	}
	return pkgcClean
}

// files returns the test files of the paths, each once.
func (c *testCommand) files() (files []string) {
	for _, path := range c.Paths {
		found := []string{filepath.Clean(path)}
		if info, err := os.Stat(path); err == nil && info.IsDir() {
			var unreadable diag.List
			found, unreadable = check.Files([]string{path})
			found = slices.DeleteFunc(found, func(file string) bool { return !isTestFile(file) })
			for _, d := range unreadable {
				if d.Code.Name != "no-packages" {
					found = append(found, d.Span.File())
				}
			}
		} else if err == nil && !isTestFile(path) {
			found[0] = strings.TrimSuffix(found[0], ".pkg") + syntax.TestSuffix
		}
		for _, file := range found {
			if !slices.Contains(files, file) {
				files = append(files, file)
			}
		}
	}
	return files
}

// isTestFile is true for a file with such a name that cannot be read, so that this is reported.
func isTestFile(path string) bool {
	if !strings.HasSuffix(path, syntax.TestSuffix) {
		return false
	}
	data, _ := os.ReadFile(path)
	file, _ := syntax.Parse(path, data)
	return file.IsTest()
}

func compileTests(with *compiler.Compiler, file string) (tests []*ir.Test, mistakes string) {
	tests, found, err := with.CompileTests(file)
	if err != nil {
		return nil, console.Escape("cannot read the tests: "+err.Error()) + "\n"
	}
	var text strings.Builder
	if len(tests) == 0 {
		_ = console.WriteDiagnostics(&text, found) // a Builder takes everything
	}
	return tests, text.String()
}

func (c *testCommand) writeJUnit(suites []tester.Suite) error {
	if c.JUnit == "" {
		return nil
	}
	data, err := tester.JUnit(suites)
	if err == nil {
		err = os.MkdirAll(filepath.Dir(c.JUnit), 0o777)
	}
	if err != nil {
		return err
	}
	return os.WriteFile(c.JUnit, data, 0o666)
}
