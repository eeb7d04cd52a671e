// Celerity-dsgen-dynamodb is celerity-dsgen with the dynamodb driver linked in. The plain
// command runs it for a live store of that kind.
package main

import (
	"os"

	"github.com/celerity-dsgen/dsgen/internal/cli"
	_ "github.com/celerity-dsgen/dsgen/runtime/dynamodb"
)

func main() { os.Exit(cli.RunWith("dynamodb", os.Args[1:], os.Stdout, os.Stderr)) }
