package dynamodb

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"

	"github.com/celerity-dsgen/dsgen/runtime/driver"
	"github.com/celerity-dsgen/dsgen/runtime/dynamodb/internal/wire"
)

// transaction is one call of AtomicWrite, which may take several requests.
type transaction struct {
	*table
	steps []step
	// token stands for the receipt. Without one it is "", and each request gets a token of its own.
	token string
}

var actions = [...]string{driver.PutItem: `{"Put":{`, driver.UpdateItem: `{"Update":{`, driver.DeleteItem: `{"Delete":{`}

// AtomicWrite implements [driver.Table].
func (t *table) AtomicWrite(ctx context.Context, writes []driver.Write, receipt *driver.Receipt) error {
	if t.alternator {
		return fmt.Errorf("%w: Alternator has no atomic writes", driver.ErrNotSupported)
	}
	tx := transaction{table: t, steps: make([]step, len(writes))}
	for i := range writes {
		tx.steps[i] = step{Write: &writes[i], stamp: writes[i].Stamp}
	}
	if receipt != nil {
		return tx.commitOnce(ctx, receipt)
	}
	for range maxForms {
		if err := tx.commit(ctx); !errors.Is(err, errNewForm) {
			return err
		}
	}
	return driver.ErrContended
}

// commit sends the steps in their present form.
func (tx *transaction) commit(ctx context.Context) error {
	x := newExchange(transactWriteItems)
	defer x.release()
	if err := tx.appendRequest(ctx, x); err != nil {
		return err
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

// appendRequest writes the request, or pins the steps that need it and returns errNewForm.
func (tx *transaction) appendRequest(ctx context.Context, x *exchange) (result error) {
	b := &x.request
	b.Raw(`"ClientRequestToken":`)
	if tx.token != "" {
		b.String(tx.token)
	} else {
		b.String(rand.Text())
	}
	b.Next(`"TransactItems":[`)
	for i := range tx.steps {
		s := &tx.steps[i]
		b.Next(actions[s.Kind])
		fits := tx.appendStep(x, s)
		b.Raw("}}")
		switch {
		case fits:
		case tx.token != "":
			return &driver.OpError{Index: i, Err: errConditionTooLong}
		default:
			if result = tx.pinStep(ctx, s); !errors.Is(result, errNewForm) {
				return tx.firstRefusal(ctx, i, result)
			}
		}
	}
	b.Raw("]")
	return result
}

// readRefusedItems returns the item that came with each reason for a cancellation.
func (tx *transaction) readRefusedItems(r *wire.Reader) []*snapshot {
	items := make([]*snapshot, len(tx.steps))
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

// cancelled goes through the reasons in order. A conflict hides whether its step would have
// been refused, so it outweighs the refusals after it.
func (tx *transaction) cancelled(ctx context.Context, reasons []types.CancellationReason, items []*snapshot, cause error) error {
	if len(reasons) != len(tx.steps) {
		return cause
	}
	result := cause
	for i, reason := range reasons {
		s, message := &tx.steps[i], aws.ToString(reason.Message)
		switch aws.ToString(reason.Code) {
		case "None", "":
			continue
		case "TransactionConflict":
			return contended(cause)
		case "ThrottlingError", "ProvisionedThroughputExceeded", "RequestLimitExceeded":
			return driver.Transient(cause)
		case "ConditionalCheckFailed":
			if result = driver.ErrConditionFailed; !s.isPlain() {
				result = tx.reconsider(ctx, s, items[i])
			}
			if tx.token != "" && s.pin != nil { // A resend could not repeat the pin.
				result = driver.ErrConditionFailed
			}
		default:
			if result = tx.explain(cause, message); s.Kind == driver.UpdateItem {
				result = tx.invalidUpdate(ctx, s, message, result)
			}
		}
		if !errors.Is(result, errNewForm) {
			return blame(i, result)
		}
	}
	return result
}

// invalid finds the step behind an error that is about a stored item, but names none.
func (tx *transaction) invalid(ctx context.Context, cause error) error {
	for i, s := range tx.steps {
		if s.Kind != driver.UpdateItem {
			continue
		}
		if verdict := updateVerdict(s.Updates, errorMessage(cause), cause); verdict != nil {
			if err := tx.firstRefusal(ctx, len(tx.steps), nil); err != nil {
				return err
			}
			return blame(i, verdict)
		}
	}
	return cause
}

// firstRefusal returns the refusal of a step before the nth, or else err as that of the nth.
func (tx *transaction) firstRefusal(ctx context.Context, n int, err error) error {
	if err != nil && !isRefusal(err) {
		return err
	}
	for i, s := range tx.steps[:n] {
		if s.Guard.IsZero() {
			continue
		}
		if err := tx.judge(ctx, s.Write); err != nil {
			return blame(i, err)
		}
	}
	return blame(n, err)
}

func isRefusal(err error) bool {
	return errors.Is(err, driver.ErrConditionFailed) || errors.Is(err, driver.ErrCannotUpdate)
}

// blame names the step in an error that is its own doing.
func blame(i int, err error) error {
	if isRefusal(err) || errorCode(err) == "TransactionCanceledException" && !errors.Is(err, driver.ErrContended) {
		return &driver.OpError{Index: i, Err: err}
	}
	return err
}
