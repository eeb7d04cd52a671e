package cli

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/celerity-dsgen/dsgen/internal/cli/changes"
	"github.com/celerity-dsgen/dsgen/internal/cli/contracts"
	"github.com/celerity-dsgen/dsgen/internal/cli/render"
	"github.com/celerity-dsgen/dsgen/internal/diag"
)

func diffCommand() *cobra.Command {
	var in input
	var asJSON bool
	var contractsFile string
	cmd := &cobra.Command{
		Use:   "diff OLD [NEW]",
		Short: "Classify the changes between two versions of a blueprint",
		Long: `Classify each change between two versions of a blueprint as safe, needing a backfill,
or breaking, and give the reason. The exit status is 1 if any is breaking, or affects a
blocking contract of ` + contracts.FileName + `.

OLD and NEW are blueprints, or folders that hold one. Each reads its own schema files.
OLD may also be a git revision of NEW, or REVISION:PATH. NEW is by default found as gen finds it.`,
		Example: "  celerity-dsgen diff origin/main\n  celerity-dsgen diff ../released/app.bp app.bp",
		RunE: func(cmd *cobra.Command, args []string) error {
			current, err := findBlueprint(".", args[1:])
			if err != nil {
				return err
			}
			before, err := in.oldSide(cmd, args[0], current)
			if err != nil {
				return err
			}
			after, err := in.checked(cmd, []string{current})
			if err != nil {
				return err
			}
			if beside := filepath.Join(filepath.Dir(current), contracts.FileName); !cmd.Flags().Changed("contracts") && exists(beside) {
				contractsFile = beside
			}
			found := comparison{Changes: changes.Between(before, after)}
			if contractsFile != "" {
				dependencies, diagnostics := contracts.Read(contractsFile, slices.Concat(before.Datastores, after.Datastores))
				if err := report(cmd, diagnostics); err != nil {
					return err
				}
				found.Contracts = contracts.AffectedBy(dependencies, found.Changes)
			}
			return found.print(cmd, asJSON)
		},
	}
	in.register(cmd)
	cmd.Args = cobra.RangeArgs(1, 2)
	cmd.Flags().StringVar(&contractsFile, "contracts", "", "read the contracts from `FILE`, or none if it is empty (default: "+contracts.FileName+" beside NEW)")
	jsonFlag(cmd, &asJSON)
	return cmd
}

type comparison struct {
	Breaking  bool                 `json:"breaking"`
	Blocked   bool                 `json:"blocked,omitempty"`
	Changes   []changes.Change     `json:"changes"`
	Contracts []contracts.Affected `json:"contracts,omitempty"`
}

func (c comparison) print(cmd *cobra.Command, asJSON bool) error {
	c.Breaking = slices.ContainsFunc(c.Changes, func(change changes.Change) bool { return change.Class == changes.Breaking })
	c.Blocked = slices.ContainsFunc(c.Contracts, func(a contracts.Affected) bool { return a.Policy == contracts.Blocking })
	if asJSON {
		return finding(c.Breaking || c.Blocked, render.JSON(cmd.OutOrStdout(), c))
	}
	subjectOf := func(change changes.Change) string { return strings.TrimSpace(change.Datastore + " " + change.Subject) }
	for _, change := range c.Changes {
		cmd.Printf("%-8s  %s\n", change.Class, diag.Printable(subjectOf(change)+": "+change.Reason))
	}
	if len(c.Changes) == 0 {
		cmd.Println("no changes")
	}
	for _, a := range c.Contracts {
		var subjects []string
		for _, change := range a.Changes {
			subjects = append(subjects, subjectOf(change))
		}
		contract := fmt.Sprintf("the contract %q", a.Contract)
		if a.Owner != "" {
			contract += " of " + a.Owner
		}
		cmd.Printf("%-8s  %s\n", a.Policy, diag.Printable(contract+" is affected by "+diag.Join(slices.Compact(subjects), "and")))
	}
	return finding(c.Breaking || c.Blocked, nil)
}
