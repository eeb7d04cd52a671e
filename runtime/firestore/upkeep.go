package firestore

import (
	"context"
	"errors"
	"strings"

	"github.com/celerity-dsgen/dsgen/internal/storage/upkeep"
	"github.com/celerity-dsgen/dsgen/runtime/driver"
)

// Plan implements [upkeep.Planner].
func (t *table) Plan(ctx context.Context) (steps []upkeep.Step, err error) {
	gaps, err := t.survey(ctx)
	for _, g := range gaps {
		switch what, isMissing := strings.CutSuffix(g.text, " is missing"); {
		case g.broken:
			return nil, errors.New(g.text)
		case g.mend == nil:
			steps = append(steps, upkeep.Step{Action: "wait, since " + g.text})
		case isMissing:
			steps = append(steps, upkeep.Step{Action: "create " + what})
		default:
			steps = append(steps, upkeep.Step{Action: "mend this: " + g.text})
		}
	}
	return steps, err
}

// Holds implements [upkeep.Holder].
func (t *table) Holds(put *driver.Write) error {
	_, err := t.mutation(put, nil)
	return err
}
