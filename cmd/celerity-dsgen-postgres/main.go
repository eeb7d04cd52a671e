// Celerity-dsgen-postgres is celerity-dsgen with the postgres driver linked in. The plain
// command runs it for a live store of that kind.
package main

import (
	"os"

	"github.com/celerity-dsgen/dsgen/internal/cli"
	_ "github.com/celerity-dsgen/dsgen/runtime/postgres"
)

func main() { os.Exit(cli.RunWith("postgres", os.Args[1:], os.Stdout, os.Stderr)) }
