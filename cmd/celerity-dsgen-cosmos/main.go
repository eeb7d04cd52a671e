// Celerity-dsgen-cosmos is celerity-dsgen with the cosmos driver linked in. The plain
// command runs it for a live store of that kind.
package main

import (
	"os"

	"github.com/celerity-dsgen/dsgen/internal/cli"
	_ "github.com/celerity-dsgen/dsgen/runtime/cosmos"
)

func main() { os.Exit(cli.RunWith("cosmos", os.Args[1:], os.Stdout, os.Stderr)) }
