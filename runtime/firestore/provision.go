package firestore

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"cloud.google.com/go/firestore/apiv1/admin/adminpb"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
)

// Provision does not wait for a time to live to reach older documents, since that holds nothing up.
func (t *table) Provision(ctx context.Context) error {
	var asked []string
	for pause := 50 * time.Millisecond; ; pause = min(2*pause, 10*time.Second) {
		gaps, err := t.survey(ctx)
		if err != nil || len(gaps) == 0 {
			return err
		}
		for _, g := range gaps {
			if g.broken {
				return errors.New(g.text)
			}
			if g.mend == nil || slices.Contains(asked, g.text) {
				continue
			}
			switch err := g.mend(ctx); status.Code(err) {
			case codes.OK, codes.AlreadyExists:
				asked = append(asked, g.text)
			case codes.Aborted: // It met another change, so look again.
			default:
				return harmless(ctx, fmt.Errorf("%s: %w", g.text, err))
			}
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return fmt.Errorf("%w, while %s", ctx.Err(), gaps[0].text)
		}
	}
}

func (t *table) Verify(ctx context.Context) ([]string, error) {
	gaps, err := t.survey(ctx)
	var differences []string
	for _, g := range gaps {
		differences = append(differences, g.text)
	}
	return differences, err
}

// gap is one way in which the database falls short of the schema.
type gap struct {
	text string
	// mend asks for what is missing. Without it the gap closes by itself, unless it is broken.
	mend   func(context.Context) error
	broken bool
}

// unready returns the gap of an index that exists, if it cannot be used.
func unready(what string, index *adminpb.Index) []gap {
	switch index.GetState() {
	case adminpb.Index_CREATING:
		return []gap{{text: what + " is still being built"}}
	case adminpb.Index_NEEDS_REPAIR:
		return []gap{{text: what + " failed to build: mend the documents that its operation names, and delete it", broken: true}}
	default:
		return nil
	}
}
