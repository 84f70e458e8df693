// Pkgrun runs a package.
package main

import (
	"pkgflow/cmd/cli"
	"pkgflow/stdlib"
)

func main() { cli.Main(cli.Pkgrun, stdlib.Extensions()...) }
