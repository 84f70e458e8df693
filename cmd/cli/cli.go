// Package cli is the commands pkgc and pkgrun, over any registry. A program that adds
// kinds or functions gets commands of its own with a main such as
//
//	func main() { cli.Main(cli.Pkgrun, append(stdlib.Extensions(), myTask)...) }
package cli

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/alecthomas/kong"

	"pkgflow/cmd/internal/console"
	"pkgflow/runtime/plugin"
)

// Main runs Pkgc or Pkgrun with the process's arguments, and exits with its code.
func Main(command func(*plugin.Registry, []string) int, extensions ...plugin.Extension) {
	registry, err := plugin.NewRegistry(extensions...)
	if err != nil {
		fmt.Fprintln(os.Stderr, "this program's extensions are wrongly declared:", err)
		os.Exit(1)
	}
	os.Exit(command(registry, os.Args[1:]))
}

// A subcommand is a field of a program's grammar. It returns the exit code.
type subcommand interface {
	execute(*plugin.Registry) int
}

// program is a command line whose subcommands are the fields of G.
type program[G any] struct {
	name, description string
	usageCode         int
	// sibling is the name of the other program, and siblingHas tells its subcommands.
	sibling    string
	siblingHas func(command string) bool
	// grammar has what is known before the arguments are read.
	grammar G
}

func (p program[G]) execute(registry *plugin.Registry, args []string) int {
	answered := false // by --help or --version
	parser := kong.Must(&p.grammar,
		kong.Name(p.name),
		kong.Description(p.description),
		kong.Vars{"version": p.name + " " + version()},
		kong.Help(printHelp),
		kong.Exit(func(int) { answered = true }),
	)
	if len(args) == 0 {
		parser.Stdout = os.Stderr
		_, _ = parser.Parse([]string{"--help"}) // what it then finds missing is no news
		return p.usageCode
	}
	parsed, err := parser.Parse(args)
	if answered {
		return 0
	}
	if err != nil {
		fmt.Fprintf(os.Stderr, "%s: %s\n", p.name, console.Escape(p.misuse(err, args)))
		return p.usageCode
	}
	return parsed.Selected().Target.Addr().Interface().(subcommand).execute(registry)
}

// misuse says what is wrong with a command line, and which help tells more.
func (p program[G]) misuse(err error, args []string) string {
	switch {
	case hasCommand[G](args[0]):
		return fmt.Sprintf("%s; see %s %s --help", usageMistake(err, args), p.name, args[0])
	case p.siblingHas(args[0]):
		return fmt.Sprintf("%s is a command of %s; see %[2]s %[1]s --help", args[0], p.sibling)
	}
	return fmt.Sprintf("%s; see %s --help", usageMistake(err, args), p.name)
}

func hasCommand[G any](name string) bool {
	return slices.ContainsFunc(kong.Must(new(G)).Model.Children, func(command *kong.Node) bool { return command.Name == name })
}

// printHelp answers a bare --help with the flags of the default subcommand, if there is one.
func printHelp(options kong.HelpOptions, parsed *kong.Context) error {
	if fallback := parsed.Model.DefaultCmd; fallback != nil && parsed.Selected() == nil {
		var err error
		if parsed, err = kong.Trace(parsed.Kong, []string{fallback.Name}); err != nil {
			return err
		}
	}
	return kong.DefaultHelpPrinter(options, parsed)
}

// usageMistake does not repeat a stray word after --set, which may be part of a secret.
func usageMistake(err error, args []string) string {
	if strings.HasPrefix(err.Error(), "unexpected argument") && strings.Contains(strings.Join(args, " "), "--set") {
		return "there is an argument too many; write --set name=value, in quotes if the value has spaces"
	}
	return err.Error()
}
