package cli

import (
	"slices"

	"github.com/spf13/cobra"

	"github.com/celerity-dsgen/dsgen/internal/cli/checked"
	"github.com/celerity-dsgen/dsgen/internal/cli/render"
	"github.com/celerity-dsgen/dsgen/internal/diag"
	"github.com/celerity-dsgen/dsgen/internal/storage/upkeep"
)

func provisionCommand(p process) *cobra.Command {
	s := storeFlags{process: p}
	var dryRun bool
	cmd := &cobra.Command{
		Use:     "provision [FILE] --store URL",
		Short:   "Create the tables and indexes that a store lacks",
		Long:    "Create the tables and indexes that a store lacks. Nothing is dropped.\n\n" + fileHelp,
		Example: "  celerity-dsgen provision --store postgres://localhost/shop",
		RunE: func(cmd *cobra.Command, args []string) error {
			return s.run(cmd, args, nil, func(open session) error {
				if dryRun {
					return printPlan(cmd, open)
				}
				for _, ds := range open.Datastores {
					if err := open.table(ds).Provision(cmd.Context()); err != nil {
						return err
					}
					cmd.Println(diag.Printable(ds.Resource.Value), "is ready")
				}
				return nil
			})
		},
	}
	s.register(cmd, nil)
	cmd.Flags().BoolVar(&dryRun, "dry-run", false, "change nothing, and print the plan")
	return cmd
}

func printPlan(cmd *cobra.Command, open session) error {
	planned := map[string]bool{} // The datastores share some functions.
	for _, ds := range open.Datastores {
		steps, err := open.table(ds).Plan(cmd.Context())
		if err != nil {
			return err
		}
		steps = slices.DeleteFunc(steps, func(step upkeep.Step) bool { return planned[step.SQL] })
		if len(steps) == 0 {
			cmd.Println(diag.Printable(ds.Resource.Value) + ": nothing to do")
		}
		for _, step := range steps {
			cmd.Println(diag.Printable(ds.Resource.Value + ": " + step.Action))
			if step.SQL != "" {
				planned[step.SQL] = true
				cmd.Println(render.SQL(step.SQL) + ";\n")
			}
		}
	}
	return nil
}

type difference struct {
	Datastore string `json:"datastore"`
	Message   string `json:"message"`
}

func verifyCommand(p process) *cobra.Command {
	s := storeFlags{process: p}
	var asJSON bool
	cmd := &cobra.Command{
		Use:     "verify [FILE] --store URL",
		Short:   "Compare a store's tables with the blueprint",
		Long:    "Name each difference between a store's tables and the blueprint. The exit status is 1 if there is any.\n\n" + fileHelp,
		Example: "  celerity-dsgen verify app.bp --store 'dynamodb://?region=eu-west-2' --table-prefix prod-",
		RunE: func(cmd *cobra.Command, args []string) error {
			return s.run(cmd, args, nil, func(open session) error {
				differences := []difference{}
				for _, ds := range open.Datastores {
					// The driver is asked itself, to keep a difference apart from a failure to look.
					messages, err := open.driver.Table(checked.Table(ds)).Verify(cmd.Context())
					if err != nil {
						return err
					}
					for _, message := range messages {
						differences = append(differences, difference{ds.Resource.Value, message})
					}
				}
				return printDifferences(cmd, differences, asJSON)
			})
		},
	}
	s.register(cmd, nil)
	jsonFlag(cmd, &asJSON)
	return cmd
}

func printDifferences(cmd *cobra.Command, differences []difference, asJSON bool) error {
	differs := len(differences) > 0
	if asJSON {
		return finding(differs, render.JSON(cmd.OutOrStdout(), struct {
			Matches     bool         `json:"matches"`
			Differences []difference `json:"differences"`
		}{!differs, differences}))
	}
	for _, d := range differences {
		cmd.Println(diag.Printable(d.Datastore + ": " + d.Message))
	}
	if !differs {
		cmd.Println("the store matches the blueprint")
	}
	return finding(differs, nil)
}
