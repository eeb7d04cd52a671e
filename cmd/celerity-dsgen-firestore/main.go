// Celerity-dsgen-firestore is celerity-dsgen with the firestore driver linked in. The plain
// command runs it for a live store of that kind.
package main

import (
	"os"

	"github.com/celerity-dsgen/dsgen/internal/cli"
	_ "github.com/celerity-dsgen/dsgen/runtime/firestore"
)

func main() { os.Exit(cli.RunWith("firestore", os.Args[1:], os.Stdout, os.Stderr)) }
