package cli

import (
	"fmt"
	"os"

	"github.com/alecthomas/kong"

	"pkgflow/cmd/internal/complete"
	"pkgflow/runtime/plugin"
)

type completionCommand struct {
	Shell string `arg:"" enum:"bash,zsh,fish,powershell" help:"The shell: bash, zsh, fish or powershell."`
	// The scripts call back with this flag, so they stay right when the commands change.
	Answer bool `hidden:""`

	grammar *kong.Node
}

// AfterApply is kong's hook, which gives the whole grammar.
func (c *completionCommand) AfterApply(parsed *kong.Context) error {
	c.grammar = parsed.Model.Node
	return nil
}

func (c *completionCommand) execute(*plugin.Registry) int {
	text := complete.Script(c.Shell, c.grammar.Name)
	if c.Answer {
		text = complete.Answer(c.grammar, os.Getenv(complete.LineVariable))
	}
	if _, err := os.Stdout.WriteString(text); err != nil {
		fmt.Fprintf(os.Stderr, "%s: %v\n", c.grammar.Name, err)
		return 1
	}
	return 0
}
