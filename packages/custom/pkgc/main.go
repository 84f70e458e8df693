// Pkgc is pkgc with the example's kinds and function.
package main

import (
	"pkgflow/cmd/cli"
	"pkgflow/packages/custom"
)

func main() { cli.Main(cli.Pkgc, custom.Extensions()...) }
