// Pkgrun is pkgrun with the example's kinds and function.
package main

import (
	"pkgflow/cmd/cli"
	"pkgflow/packages/custom"
)

func main() { cli.Main(cli.Pkgrun, custom.Extensions()...) }
