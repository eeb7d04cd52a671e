package cli

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/celerity-dsgen/dsgen/internal/cli/checked"
	"github.com/celerity-dsgen/dsgen/internal/diag"
	"github.com/celerity-dsgen/dsgen/schema"
)

// tableNames are the flags that stand for a client's options: --table-prefix and --table.
type tableNames struct {
	prefix      string
	assignments []string
}

func (n *tableNames) register(cmd *cobra.Command) {
	cmd.Flags().StringVar(&n.prefix, "table-prefix", "", "put `PREFIX` before the blueprint's table names")
	cmd.Flags().StringArrayVar(&n.assignments, "table", nil, "give one table's full name, as `RESOURCE=NAME`; may be repeated")
}

// apply renames the blueprint's tables.
func (n *tableNames) apply(b checked.Blueprint) error {
	for _, ds := range b.Datastores {
		if ds.Table != "" {
			ds.Table = n.prefix + ds.Table
		}
	}
	for _, assignment := range n.assignments {
		resource, name, _ := strings.Cut(assignment, "=")
		if name == "" {
			return usagef("--table takes RESOURCE=NAME, as in --table orders=prod-orders")
		}
		named, err := choose(b, []string{resource})
		if err != nil {
			return err
		}
		named[0].Table = name
	}
	return nil
}

// choose returns the datastores with the given resource names, each once, or all of them for none.
func choose(b checked.Blueprint, resources []string) (chosen []*schema.Datastore, err error) {
	if len(resources) == 0 {
		return b.Datastores, nil
	}
	var declared []string
	for _, ds := range b.Datastores {
		declared = append(declared, ds.Resource.Value)
	}
	for _, resource := range resources {
		i := slices.Index(declared, resource)
		if i >= 0 {
			if !slices.Contains(chosen, b.Datastores[i]) {
				chosen = append(chosen, b.Datastores[i])
			}
		} else if first, _, isList := strings.Cut(resource, ","); isList && slices.Contains(declared, first) {
			return nil, usagef("the blueprint has no datastore %q; to name several, repeat the flag or the argument", resource)
		} else if closest := diag.Closest(resource, slices.Values(declared)); closest != "" {
			return nil, usagef("the blueprint has no datastore %q; did you mean %q?", resource, closest)
		} else {
			return nil, usagef("the blueprint has no datastore %q; it has %.200q", resource, declared)
		}
	}
	return chosen, nil
}
