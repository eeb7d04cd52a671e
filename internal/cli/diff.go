package cli

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/celerity-dsgen/dsgen/internal/cli/changes"
	"github.com/celerity-dsgen/dsgen/internal/cli/render"
	"github.com/celerity-dsgen/dsgen/internal/diag"
)

func diffCommand() *cobra.Command {
	var in input
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "diff OLD NEW",
		Short: "Classify the changes between two versions of a blueprint",
		Long: `Classify each change between two versions of a blueprint as safe, needing a backfill,
or breaking, and give the reason. The exit status is 1 if any is breaking.

OLD and NEW are blueprints, or folders that hold one. Each reads its own schema files.`,
		Example: "  git worktree add ../released v1.4.0 && celerity-dsgen diff ../released .",
		RunE: func(cmd *cobra.Command, args []string) error {
			before, err := in.checked(cmd, args[:1])
			if err != nil {
				return err
			}
			after, err := in.checked(cmd, args[1:])
			if err != nil {
				return err
			}
			found := changes.Between(before, after)
			breaking := slices.ContainsFunc(found, func(c changes.Change) bool { return c.Class == changes.Breaking })
			if asJSON {
				return finding(breaking, render.JSON(cmd.OutOrStdout(), struct {
					Breaking bool             `json:"breaking"`
					Changes  []changes.Change `json:"changes"`
				}{breaking, found}))
			}
			for _, c := range found {
				cmd.Printf("%-8s  %s\n", c.Class, diag.Printable(strings.TrimSpace(c.Datastore+" "+c.Subject)+": "+c.Reason))
			}
			if len(found) == 0 {
				cmd.Println("no changes")
			}
			return finding(breaking, nil)
		},
	}
	in.register(cmd)
	cmd.Args = cobra.ExactArgs(2)
	jsonFlag(cmd, &asJSON)
	return cmd
}
