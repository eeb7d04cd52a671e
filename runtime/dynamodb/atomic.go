package dynamodb

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"

	"github.com/celerity-dsgen/dsgen/runtime/driver"
	"github.com/celerity-dsgen/dsgen/runtime/internal/dynamodb/wire"
)

// transaction is one call of AtomicWrite or TransactWrite, which may take several requests.
type transaction struct {
	*table
	plans []writePlan
	// tables has the table of each plan, and order the plans' places as the request has them.
	tables []*table
	order  []int
	// token stands for the receipt. Without one it is "", and each request gets a token of its own.
	token string
}

// AtomicWrite implements [driver.Table].
func (t *table) AtomicWrite(ctx context.Context, writes []driver.Write, receipt *driver.Receipt) error {
	if t.alternator {
		return fmt.Errorf("%w: Alternator has no atomic writes", driver.ErrNotSupported)
	}
	return t.newTransaction(writes).run(ctx, writes[0].Key.Partition.Text(), receipt)
}

func (t *table) newTransaction(writes []driver.Write) *transaction {
	tx := &transaction{table: t, plans: make([]writePlan, len(writes)), tables: make([]*table, len(writes)), order: make([]int, len(writes))}
	for i := range writes {
		tx.plans[i], tx.tables[i], tx.order[i] = writePlan{Write: &writes[i], stamp: writes[i].Stamp}, t, i
	}
	return tx
}

// run keeps the receipt, if there is one, for a partition, or with "" for the table as a whole.
func (tx *transaction) run(ctx context.Context, partition string, receipt *driver.Receipt) error {
	if receipt != nil {
		return tx.commitOnce(ctx, partition, receipt)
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
	for _, i := range tx.order {
		p := &tx.plans[i]
		_, action, err := operationOf(p.Kind)
		b.Refuse(err)
		b.Next("{")
		b.String(action)
		b.Raw(":{")
		if !tx.tables[i].appendPlan(x, p) {
			tooLong = append(tooLong, i)
		}
		b.Raw("}}")
	}
	b.Raw("]")
	slices.Sort(tooLong)
	if b.Err == nil && tooLong != nil && tx.token != "" {
		return nil, &driver.OpError{Index: tooLong[0], Err: errConditionTooLong}
	}
	return tooLong, b.Err
}

// evaluateAll evaluates the writes at some places here. It returns the first refusal, or errReplanned.
func (tx *transaction) evaluateAll(ctx context.Context, places []int) error {
	for _, i := range places {
		if err := tx.tables[i].evaluateHere(ctx, &tx.plans[i]); !errors.Is(err, errReplanned) {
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
				items[tx.order[i]] = stored
			}
		}
	}
	return items
}

// cancelled goes through the reasons in the caller's order. A conflict hides whether its write would have
// been refused, so it outweighs the refusals after it.
func (tx *transaction) cancelled(ctx context.Context, reasons []types.CancellationReason, items []*snapshot, cause error) error {
	if len(reasons) != len(tx.plans) {
		return cause
	}
	result := cause
	for i := range tx.plans {
		reason := reasons[slices.Index(tx.order, i)]
		if passing := passingCause(reason, cause); passing != nil {
			return passing
		}
		p, message := &tx.plans[i], aws.ToString(reason.Message)
		switch aws.ToString(reason.Code) {
		case "None", "":
			continue
		case "ConditionalCheckFailed":
			if result = driver.ErrConditionFailed; !p.isPlain() {
				result = tx.tables[i].reconsider(ctx, p, items[i])
			}
			if tx.token != "" && p.evaluatedOn != nil { // A resend could not repeat that request.
				if result = driver.ErrConditionFailed; p.convertsList() {
					return &driver.OpError{Index: i, Err: errRewritten}
				}
			}
		default:
			if result = tx.tables[i].explain(cause, message); p.Kind == driver.UpdateItem {
				result = tx.tables[i].invalidUpdate(ctx, p, message, result)
			}
		}
		if !errors.Is(result, errReplanned) {
			return blame(i, result)
		}
	}
	return result
}

// passingCause marks a cancellation for another attempt, or returns nil if its reason would last.
func passingCause(reason types.CancellationReason, cause error) error {
	switch aws.ToString(reason.Code) {
	case "TransactionConflict":
		return contended(cause)
	case "ThrottlingError", "ProvisionedThroughputExceeded", "RequestLimitExceeded":
		return driver.Transient(cause)
	default:
		return nil
	}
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
		if err := tx.tables[i].judge(ctx, p.Write); err != nil {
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
