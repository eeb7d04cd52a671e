package cosmos

import (
	"context"
	"net/http"

	"golang.org/x/sync/errgroup"

	"github.com/celerity-dsgen/dsgen/runtime/cosmos/internal/document"
	"github.com/celerity-dsgen/dsgen/runtime/cosmos/internal/rest"
	"github.com/celerity-dsgen/dsgen/runtime/driver"
)

// atomic is one call of AtomicWrite, and the batch that is being made for it.
type atomic struct {
	*table
	partition string
	writes    []driver.Write
	receipt   *driver.Receipt

	ops []rest.Operation
	// places has, for each operation, that of its write, or -1 for the receipt.
	places []int
	spare  int // how many more operations there is room for than writes
}

func (t *table) AtomicWrite(ctx context.Context, writes []driver.Write, receipt *driver.Receipt) error {
	if t.err != nil {
		return t.err
	}
	for i := range writes {
		if err := check(&writes[i]); err != nil {
			return &driver.OpError{Index: i, Err: err}
		}
	}
	a := &atomic{table: t, partition: document.Name(writes[0].Key.Partition), writes: writes, receipt: receipt}
	if done, err := a.sendBlind(ctx); done {
		return err
	}
	return a.sendEvaluated(ctx)
}

// start begins a batch. The receipt comes first, so that a resend fails on it and on nothing else.
func (a *atomic) start() {
	a.ops, a.places, a.spare = nil, nil, rest.MaxBatch-len(a.writes)
	if a.receipt != nil {
		a.spare--
		a.add(-1, rest.Operation{Kind: rest.Create, Body: document.Receipt(a.partition, a.receipt)})
	}
}

func (a *atomic) add(place int, op rest.Operation) {
	a.ops, a.places = append(a.ops, op), append(a.places, place)
}

// addMissing adds the delete or the check of an item that must be missing, which alone would fail
// the batch, if there is room to create a placeholder first.
func (a *atomic) addMissing(place int) bool {
	if a.spare == 0 {
		return false
	}
	a.spare--
	for _, op := range absence(a.writes[place].Key) {
		a.add(place, op)
	}
	return true
}

// sendBlind tries the writes without reading, and reports whether that settled the matter.
func (a *atomic) sendBlind(ctx context.Context) (done bool, err error) {
	a.start()
	for i := range a.writes {
		w := &a.writes[i]
		if op, ok := a.blind(w); ok {
			a.add(i, op)
		} else if w.Kind != driver.DeleteItem && w.Kind != driver.CheckItem || !w.Guard.NotExists || w.Guard.Exists || !a.addMissing(i) {
			return false, nil
		}
	}
	err = a.container.Batch(ctx, a.partition, a.ops)
	r := rest.Refusal(err)
	if r.Operation < 0 {
		// A patch's condition may be what the store cannot take.
		return r.Status != http.StatusBadRequest && r.Status != http.StatusRequestEntityTooLarge, err
	}
	place := a.places[r.Operation]
	if place < 0 {
		return true, a.afterReceiptFailed(ctx, err)
	}
	switch judge(&a.writes[place], a.ops[r.Operation], r) {
	case undecided:
		return false, nil
	case guardFailed:
		return true, &driver.OpError{Index: place, Err: driver.ErrConditionFailed}
	case failed:
		fallthrough
	default:
		return true, a.blame(place, err)
	}
}

// sendEvaluated reads the items, and writes them guarded by their ETags.
func (a *atomic) sendEvaluated(ctx context.Context) error {
	stored, err := a.readGuarded(ctx)
	if err != nil {
		return err
	}
	a.start()
	var missing []int
	for i := range a.writes {
		w := &a.writes[i]
		if w.Kind == driver.PutItem && w.Guard.IsZero() {
			op, _ := a.blind(w)
			a.add(i, op)
			continue
		}
		op, err := a.evaluated(w, stored[i])
		switch {
		case err != nil:
			return a.refuse(ctx, i, err)
		case op.Kind == "":
			missing = append(missing, i)
		default:
			a.add(i, op)
		}
	}
	for _, i := range missing {
		if a.writes[i].Kind == driver.CheckItem && !a.addMissing(i) {
			return a.refuse(ctx, i, errNoRoom)
		}
	}
	for _, i := range missing {
		if a.writes[i].Kind == driver.DeleteItem {
			a.addMissing(i) // Without room, it is left out.
		}
	}
	if len(a.ops) == 0 {
		return nil
	}
	err = a.container.Batch(ctx, a.partition, a.ops)
	switch r := rest.Refusal(err); {
	case r.Operation < 0:
		return explainSize(nil, err)
	case a.places[r.Operation] < 0:
		return a.afterReceiptFailed(ctx, err)
	case raced(a.ops[r.Operation], r):
		return driver.ErrContended
	default:
		return a.blame(a.places[r.Operation], err)
	}
}

// refuse lets the receipt answer first. The items may show an earlier send of these same writes, so it is read after them.
func (a *atomic) refuse(ctx context.Context, place int, refusal error) error {
	if recorded, err := a.readReceipt(ctx); recorded || err != nil {
		return err
	}
	return &driver.OpError{Index: place, Err: refusal}
}

// readGuarded returns the item of each write but the unguarded puts, which need none.
func (a *atomic) readGuarded(ctx context.Context) ([]snapshot, error) {
	stored := make([]snapshot, len(a.writes))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(concurrency)
	for i := range a.writes {
		if w := &a.writes[i]; w.Kind != driver.PutItem || !w.Guard.IsZero() {
			group.Go(func() (err error) {
				stored[i], err = a.latest(ctx, a.partition, document.ID(w.Key))
				return err
			})
		}
	}
	return stored, group.Wait()
}

func (a *atomic) blame(place int, err error) error {
	if rest.Refusal(err).Status == http.StatusRequestEntityTooLarge {
		return &driver.OpError{Index: place, Err: explainSize(&a.writes[place], err)}
	}
	return err
}

func (a *atomic) afterReceiptFailed(ctx context.Context, err error) error {
	if rest.Refusal(err).Status != http.StatusConflict {
		return err
	}
	if recorded, err := a.readReceipt(ctx); recorded || err != nil {
		return err
	}
	return driver.ErrContended // It expired just now.
}

// readReceipt reports whether the key was used, with ErrKeyReused if that was for other writes.
func (a *atomic) readReceipt(ctx context.Context) (recorded bool, err error) {
	if a.receipt == nil {
		return false, nil
	}
	text, err := a.container.ReadLatest(ctx, a.partition, document.ReceiptID(a.receipt))
	if err != nil || text == nil {
		return false, err
	}
	d, err := document.Parse(text)
	if err == nil && d.Stamp != a.receipt.Digest {
		err = driver.ErrKeyReused
	}
	return true, err
}
