package dynamodb

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/celerity-dsgen/dsgen/runtime/driver"
)

// A pin names a revision that the write replaces, so a resend could not be the same request.
var errConditionTooLong = fmt.Errorf("%w: with an idempotency key, DynamoDB takes no condition over 4 KB or 300 operators", driver.ErrNotSupported)

// maxChoices bounds the search for the form of an earlier send, to 64 requests.
const maxChoices = 6

// choice is the removals of one step that share a parent. A form has all of them or none.
type choice struct {
	step *step
	bits uint16
}

// commitOnce has DynamoDB's client request token stand for the receipt. DynamoDB knows a resend
// only by its being identical, so the stamps are derived too, and no step is ever pinned.
func (tx *transaction) commitOnce(ctx context.Context, receipt *driver.Receipt) error {
	tx.token = derive(tx.schema.Name, tx.steps[0].Key.Partition.Text(), receipt.Key)
	var choices []choice
	for i := range tx.steps {
		s := &tx.steps[i]
		s.stamp = derive(tx.token, receipt.Digest, strconv.Itoa(i))
		if !slices.ContainsFunc(s.Updates, isNestedRemove) {
			continue
		}
		// DynamoDB does not say whether a cancelled form keeps hold of the token, so start with the right one.
		stored, err := tx.snapshot(ctx, s.Key)
		if err != nil {
			return err
		}
		s.adapt(stored.Fields)
		choices = appendChoices(choices, s)
	}
	// A mismatch means other operations, or these in the form that suited the items earlier.
	// All forms share the token, so trying each cannot apply anything twice.
	for form := 1; ; form++ {
		err := tx.commit(ctx)
		switch {
		case errors.Is(err, errNewForm):
			return driver.ErrContended
		case errorCode(err) != "IdempotentParameterMismatchException" || errors.Is(err, driver.ErrOutcomeUnknown):
			return err
		case len(choices) <= maxChoices && form == 1<<len(choices):
			return fmt.Errorf("%w: %w", driver.ErrKeyReused, err)
		case form == 1<<maxChoices:
			return outcomeUnknown(err)
		}
		for i, c := range choices {
			if (form^(form-1))>>i&1 != 0 {
				c.step.omitted ^= c.bits
			}
		}
	}
}

func appendChoices(choices []choice, s *step) []choice {
	var taken uint16
	for i, u := range s.Updates {
		if !isNestedRemove(u) || taken&(1<<i) != 0 {
			continue
		}
		c := choice{step: s}
		for j, other := range s.Updates {
			if isNestedRemove(other) && slices.Equal(parent(u), parent(other)) {
				c.bits |= 1 << j
			}
		}
		taken |= c.bits
		choices = append(choices, c)
	}
	return choices
}

// derive returns 32 hex digits that depend on each part, and on where the parts end.
func derive(parts ...string) string {
	var text []byte
	for _, part := range parts {
		text = fmt.Appendf(text, "%d:%s", len(part), part)
	}
	sum := sha256.Sum256(text)
	return hex.EncodeToString(sum[:16])
}
