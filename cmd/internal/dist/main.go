// Command dist packs the archives of `make dist`, from the top of the checkout:
//
//	dist OUT BINARIES…
//
// Each BINARIES is a folder that holds the commands for one system, and gives its archive its name.
package main

import (
	"os"

	"pkgflow/cmd/internal/dist/archive"
)

func main() { os.Exit(archive.Main(os.Args[1:])) }
