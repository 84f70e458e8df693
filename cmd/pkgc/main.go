// Pkgc checks packages without running them.
package main

import (
	"pkgflow/cmd/cli"
	"pkgflow/stdlib"
)

func main() { cli.Main(cli.Pkgc, stdlib.Extensions()...) }
