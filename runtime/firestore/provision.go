package firestore

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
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
		gaps = slices.DeleteFunc(gaps, func(g gap) bool { return g.optional && slices.Contains(asked, g.text) })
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
			err := g.mend(ctx)
			switch code := status.Code(err); {
			case code == codes.OK, code == codes.AlreadyExists, code == codes.PermissionDenied && g.optional:
				asked = append(asked, g.text)
			case code == codes.Aborted: // It met another change, so look again.
			default:
				return harmless(ctx, fmt.Errorf("%s: %w", g.text, nameRole(err, "roles/datastore.indexAdmin")))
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
		if !g.optional {
			differences = append(differences, g.text)
		}
	}
	return differences, err
}

// nameRole says which role allows what was denied.
func nameRole(err error, role string) error {
	if status.Code(err) != codes.PermissionDenied || lacksBilling(err) {
		return err
	}
	return fmt.Errorf("%w (this takes the role %s)", err, role)
}

// lacksBilling recognises the refusal of a time-to-live policy in a project without billing.
func lacksBilling(err error) bool {
	return status.Code(err) == codes.PermissionDenied && strings.Contains(strings.ToLower(err.Error()), "billing")
}

// gap is one way in which the database falls short of the schema.
type gap struct {
	text string
	// mend asks for what is missing. Without it the gap closes by itself, unless it is broken.
	mend   func(context.Context) error
	broken bool
	// optional says that no result depends on it. Provision asks once, and goes on if it is denied.
	optional bool
}

// unready returns the gap of an index that exists, if it cannot be used.
func unready(what string, index *adminpb.Index) []gap {
	if index.GetState() == adminpb.Index_CREATING {
		return []gap{{text: what + " is still being built"}}
	}
	if index.GetState() == adminpb.Index_NEEDS_REPAIR {
		return []gap{{text: what + " failed to build: mend the documents that its operation names, and delete it", broken: true}}
	}
	return nil
}
