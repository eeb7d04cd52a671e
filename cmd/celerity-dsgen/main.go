// Command celerity-dsgen generates a typed Go package from the datastores of a Celerity blueprint.
package main

import (
	"os"

	"github.com/celerity-dsgen/dsgen/internal/cli"
)

func main() {
	os.Exit(cli.Run(os.Args[1:], os.Stdout, os.Stderr))
}
