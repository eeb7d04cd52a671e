package dynamodb

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"

	"github.com/celerity-dsgen/dsgen/runtime/driver"
	"github.com/celerity-dsgen/dsgen/runtime/internal/dynamodb/wire"
)

// transaction is one call of AtomicWrite, which may take several requests.
type transaction struct {
	*table
	plans []writePlan
	// token stands for the receipt. Without one it is "", and each request gets a token of its own.
	token string
}

// AtomicWrite implements [driver.Table].
func (t *table) AtomicWrite(ctx context.Context, writes []driver.Write, receipt *driver.Receipt) error {
	if t.alternator {
		return fmt.Errorf("%w: Alternator has no atomic writes", driver.ErrNotSupported)
	}
	tx := transaction{table: t, plans: make([]writePlan, len(writes))}
	for i := range writes {
		tx.plans[i] = writePlan{Write: &writes[i], stamp: writes[i].Stamp}
	}
	if receipt != nil {
		return tx.commitOnce(ctx, receipt)
	}
	for range maxPlans {
		if err := tx.commit(ctx); !errors.Is(err, errReplanned) {
			return err
		}
	}
	return driver.ErrContended
}

// commit sends the writes by their present plans.
func (tx *transaction) commit(ctx context.Context) error {
	x := newExchange(transactWriteItems)
	defer x.release()
	if tooLong, err := tx.appendRequest(x); err != nil {
		return err
	} else if tooLong != nil {
		return tx.evaluateAll(ctx, tooLong)
	}
	err := tx.send(ctx, x)
	cancelled, isCancelled := errors.AsType[*types.TransactionCanceledException](err)
	switch {
	case err == nil:
		return acknowledged(&x.reader)
	case errors.Is(err, driver.ErrOutcomeUnknown):
		return err
	case isCancelled:
		return tx.cancelled(ctx, cancelled.CancellationReasons, tx.readRefusedItems(&x.reader), err)
	case errorCode(err) == validationException:
		return tx.invalid(ctx, err)
	default:
		return err
	}
}

// appendRequest writes the request. It returns the places of the writes whose conditions DynamoDB would not take.
func (tx *transaction) appendRequest(x *exchange) (tooLong []int, err error) {
	b := &x.request
	b.Raw(`"ClientRequestToken":`)
	if tx.token != "" {
		b.String(tx.token)
	} else {
		b.String(rand.Text())
	}
	b.Next(`"TransactItems":[`)
	for i := range tx.plans {
		p := &tx.plans[i]
		_, action, err := operationOf(p.Kind)
		b.Refuse(err)
		b.Next("{")
		b.String(action)
		b.Raw(":{")
		if !tx.appendPlan(x, p) {
			tooLong = append(tooLong, i)
		}
		b.Raw("}}")
	}
	b.Raw("]")
	if b.Err == nil && tooLong != nil && tx.token != "" {
		return nil, &driver.OpError{Index: tooLong[0], Err: errConditionTooLong}
	}
	return tooLong, b.Err
}

// evaluateAll evaluates the writes at some places here. It returns the first refusal, or errReplanned.
func (tx *transaction) evaluateAll(ctx context.Context, places []int) error {
	for _, i := range places {
		if err := tx.evaluateHere(ctx, &tx.plans[i]); !errors.Is(err, errReplanned) {
			return tx.firstRefusal(ctx, i, err)
		}
	}
	return errReplanned
}

// readRefusedItems returns the item that came with each reason for a cancellation.
func (tx *transaction) readRefusedItems(r *wire.Reader) []*snapshot {
	items := make([]*snapshot, len(tx.plans))
	for name := range r.Members() {
		if name != "CancellationReasons" {
			r.Skip()
			continue
		}
		for i := range r.Elements() {
			if stored := tx.readRefusedItem(r); i < len(items) && r.Err() == nil {
				items[i] = stored
			}
		}
	}
	return items
}

// cancelled goes through the reasons in order. A conflict hides whether its write would have
// been refused, so it outweighs the refusals after it.
func (tx *transaction) cancelled(ctx context.Context, reasons []types.CancellationReason, items []*snapshot, cause error) error {
	if len(reasons) != len(tx.plans) {
		return cause
	}
	result := cause
	for i, reason := range reasons {
		p, message := &tx.plans[i], aws.ToString(reason.Message)
		switch aws.ToString(reason.Code) {
		case "None", "":
			continue
		case "TransactionConflict":
			return contended(cause)
		case "ThrottlingError", "ProvisionedThroughputExceeded", "RequestLimitExceeded":
			return driver.Transient(cause)
		case "ConditionalCheckFailed":
			if result = driver.ErrConditionFailed; !p.isPlain() {
				result = tx.reconsider(ctx, p, items[i])
			}
			if tx.token != "" && p.evaluatedOn != nil { // A resend could not repeat that request.
				if result = driver.ErrConditionFailed; p.convertsList() {
					return &driver.OpError{Index: i, Err: errRewritten}
				}
			}
		default:
			if result = tx.explain(cause, message); p.Kind == driver.UpdateItem {
				result = tx.invalidUpdate(ctx, p, message, result)
			}
		}
		if !errors.Is(result, errReplanned) {
			return blame(i, result)
		}
	}
	return result
}

// invalid finds the write behind an error that is about a stored item, but names none.
func (tx *transaction) invalid(ctx context.Context, cause error) error {
	for i, p := range tx.plans {
		if p.Kind != driver.UpdateItem {
			continue
		}
		if verdict := updateVerdict(p.Updates, errorMessage(cause), cause); verdict != nil {
			if err := tx.firstRefusal(ctx, len(tx.plans), nil); err != nil {
				return err
			}
			return blame(i, verdict)
		}
	}
	return cause
}

// firstRefusal returns the refusal of a write before the nth, or else err as that of the nth.
func (tx *transaction) firstRefusal(ctx context.Context, n int, err error) error {
	if err != nil && !isRefusal(err) {
		return err
	}
	for i, p := range tx.plans[:n] {
		if p.Guard.IsZero() {
			continue
		}
		if err := tx.judge(ctx, p.Write); err != nil {
			return blame(i, err)
		}
	}
	return blame(n, err)
}

func isRefusal(err error) bool {
	return errors.Is(err, driver.ErrConditionFailed) || errors.Is(err, driver.ErrCannotUpdate)
}

// blame names the write in an error that is its own doing.
func blame(i int, err error) error {
	if isRefusal(err) || errorCode(err) == "TransactionCanceledException" && !errors.Is(err, driver.ErrContended) {
		return &driver.OpError{Index: i, Err: err}
	}
	return err
}
