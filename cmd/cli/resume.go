package cli

import (
	"cmp"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"pkgflow/compiler/ir"
)

// withheld stands, in a stored command, for a value that the user must give again.
const withheld = "..."

// resumeCommand gives the words that resume this run from any folder, but for --resume-run. The run
// keeps its parameters itself, apart from secrets. It is nil if dtexec's options have changed the package.
func (c *runCommand) resumeCommand(pkg *ir.Package) []string {
	if c.job != nil {
		return nil
	}
	words := []string{strings.TrimSuffix(filepath.Base(os.Args[0]), ".exe"), absolute(c.File)}
	for _, file := range c.Config {
		words = append(words, "--config", absolute(file))
	}
	for _, set := range c.Set {
		name, _, _ := strings.Cut(set, "=")
		if slices.ContainsFunc(pkg.Root.Variables, func(v *ir.Variable) bool {
			return v.Name == name && (v.Type.Secret || v.Type.Elem != nil && v.Type.Elem.Secret)
		}) {
			words = append(words, "--set", name+"="+withheld)
		}
	}
	if c.Only != nil {
		words = append(words, "--only", *c.Only)
	}
	for _, set := range c.Var {
		name, _, _ := strings.Cut(set, "=")
		words = append(words, "--var", name+"="+withheld)
	}
	if state := cmp.Or(c.State, os.Getenv("PKG_STATE")); state != "" {
		words = append(words, "--state", publicAddress(state))
	}
	return append(words, c.words()...)
}

func absolute(path string) string {
	whole, _ := filepath.Abs(path) // only without a working directory
	return cmp.Or(whole, path)
}

func publicAddress(state string) string {
	if !strings.Contains(state, "://") {
		return absolute(state)
	}
	address, err := url.Parse(state)
	if err != nil || strings.Contains(address.Path+address.RawQuery+address.Fragment, "@") {
		return withheld
	}
	if _, has := address.User.Password(); has {
		address.User = url.UserPassword(address.User.Username(), withheld)
	}
	query := address.Query()
	for name := range query {
		if strings.Contains(strings.ToLower(name), "password") {
			query.Set(name, withheld)
		}
	}
	address.RawQuery = query.Encode()
	return address.String()
}
