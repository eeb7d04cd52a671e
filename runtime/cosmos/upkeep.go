package cosmos

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/celerity-dsgen/dsgen/internal/storage/upkeep"
	"github.com/celerity-dsgen/dsgen/runtime/cosmos/internal/document"
	"github.com/celerity-dsgen/dsgen/runtime/cosmos/internal/rest"
	"github.com/celerity-dsgen/dsgen/runtime/driver"
)

// Plan implements [upkeep.Planner].
func (t *table) Plan(ctx context.Context) (steps []upkeep.Step, err error) {
	if t.err != nil {
		return nil, t.err
	}
	d, err := t.describe(ctx)
	switch {
	case rest.Refusal(err).Missing():
		return []upkeep.Step{{Action: fmt.Sprintf("create the container %q with its indexes, and the database %q if that is missing", t.schema.Name, t.database)}}, nil
	case err != nil:
		return nil, err
	case d.unfit != nil:
		return nil, errors.New(strings.Join(d.unfit, "; "))
	}
	for _, lack := range d.lacking {
		steps = append(steps, upkeep.Step{Action: "mend this: " + lack})
	}
	if d.building {
		steps = append(steps, upkeep.Step{Action: "wait for an index that is being built"})
	}
	return steps, nil
}

// Holds implements [upkeep.Holder].
func (*table) Holds(put *driver.Write) error { return document.Check(put.Item) }
