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
	"github.com/celerity-dsgen/dsgen/runtime/internal/fallback"
	"github.com/celerity-dsgen/dsgen/runtime/internal/limit"
)

// A write that was evaluated here names the revision that it replaces, so a resend could not be the same request.
var errConditionTooLong = fmt.Errorf("%w: with an idempotency key, DynamoDB takes no condition over 4 KB, 300 operators or 2 MB of values", driver.ErrNotSupported)

var errRewritten = fmt.Errorf("%w: with an idempotency key, DynamoDB takes no operation that must be made from the stored item, "+
	"such as a change to a set that is stored as a list, or one that a wrapper of the driver has not declared", driver.ErrNotSupported)

var errTokenHeld = fmt.Errorf("%w: DynamoDB holds the key for an earlier send, which it refused; nothing was written, so use a new key", driver.ErrKeyReused)

// maxParents bounds the search for the plans of an earlier send, to 64 requests.
const maxParents = 6

// siblingRemovals is the removals of one write that share a parent. A plan has all of them or none.
type siblingRemovals struct {
	plan *writePlan
	bits uint16
}

// commitOnce has DynamoDB's client request token stand for the receipt. DynamoDB knows a resend
// only by its being identical, so the stamps are derived too, and no write is ever evaluated here.
func (tx *transaction) commitOnce(ctx context.Context, partition string, receipt *driver.Receipt) error {
	if fallback.Marked(ctx) {
		return errRewritten
	}
	tx.token = derive(tx.schema.Name, partition, receipt.Key)
	var removals []siblingRemovals
	for position, i := range tx.order {
		p := &tx.plans[i]
		p.stamp = derive(tx.token, receipt.Digest, strconv.Itoa(position))
		if !slices.ContainsFunc(p.Updates, isNestedRemove) {
			continue
		}
		if removals == nil {
			if err := tx.check(); err != nil {
				return err
			}
		}
		// DynamoDB does not say whether a cancelled request keeps hold of the token, so start with the right plan.
		stored, err := tx.tables[i].snapshot(ctx, p.Key)
		if err != nil {
			return err
		}
		p.adapt(stored.Fields)
		removals = appendRemovals(removals, p)
	}
	// A mismatch means other operations, or these by the plans that suited the items earlier.
	// All plans share the token, so trying each cannot apply anything twice.
	for tried := 1; ; tried++ {
		err := tx.commit(ctx)
		switch {
		case errors.Is(err, errReplanned) && tried > 1:
			// The token is held by a request that was cancelled, and that no longer suits the items.
			return errTokenHeld
		case errors.Is(err, errReplanned):
			return driver.ErrContended
		case errorCode(err) != "IdempotentParameterMismatchException" || errors.Is(err, driver.ErrOutcomeUnknown):
			return err
		case len(removals) <= maxParents && tried == 1<<len(removals):
			return fmt.Errorf("%w (they may have been applied or refused): %w", driver.ErrKeyReused, err)
		case tried == 1<<maxParents:
			return outcomeUnknown(err)
		}
		for i, c := range removals {
			if (tried^(tried-1))>>i&1 != 0 {
				c.plan.omitted ^= c.bits
			}
		}
	}
}

// check returns the error, if any, for which the transaction can never be sent.
func (tx *transaction) check() error {
	x := newExchange(transactWriteItems)
	defer x.release()
	_, err := tx.appendRequest(x)
	return err
}

func appendRemovals(removals []siblingRemovals, p *writePlan) []siblingRemovals {
	var taken uint16
	for i, u := range p.Updates {
		if !isNestedRemove(u) || taken&(1<<i) != 0 {
			continue
		}
		c := siblingRemovals{plan: p}
		for j, other := range p.Updates {
			if isNestedRemove(other) && slices.Equal(parent(u), parent(other)) {
				c.bits |= 1 << j
			}
		}
		taken |= c.bits
		removals = append(removals, c)
	}
	return removals
}

// derive returns 32 hex digits that depend on each part, and on where the parts end.
func derive(parts ...string) string {
	var text []byte
	for _, part := range parts {
		text = fmt.Appendf(text, "%d:%s", len(part), part)
	}
	sum := sha256.Sum256(text)
	return hex.EncodeToString(sum[:limit.StampLength/2])
}
