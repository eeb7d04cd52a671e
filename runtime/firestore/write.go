package firestore

import (
	"context"
	"errors"
	"slices"
	"strings"

	pb "cloud.google.com/go/firestore/apiv1/firestorepb"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/celerity-dsgen/dsgen/internal/storage/firestoreindex"
	"github.com/celerity-dsgen/dsgen/runtime/driver"
	"github.com/celerity-dsgen/dsgen/runtime/driver/eval"
	"github.com/celerity-dsgen/dsgen/runtime/firestore/internal/document"
	"github.com/celerity-dsgen/dsgen/runtime/internal/known"
)

func (t *table) Write(ctx context.Context, w *driver.Write) (string, error) {
	c := change{table: t, writes: []driver.Write{*w}}
	results, err := c.apply(ctx)
	if refusal, ok := errors.AsType[*driver.OpError](err); ok {
		return "", refusal.Err
	}
	if err != nil || w.Kind == driver.DeleteItem {
		return "", err
	}
	updated := results[0].GetUpdateTime()
	return document.Revision(updated.GetSeconds(), updated.GetNanos()), nil
}

func (t *table) AtomicWrite(ctx context.Context, writes []driver.Write, receipt *driver.Receipt) error {
	c := change{table: t, writes: writes, receipt: receipt, partition: firestoreindex.DocumentID(driver.Key{Partition: writes[0].Key.Partition})}
	return c.applyAll(ctx)
}

func (c *change) applyAll(ctx context.Context) error {
	if _, err := c.apply(ctx); !errors.Is(err, errAlreadyApplied) {
		return err
	}
	return nil
}

// change is the writes of one commit.
//
// It takes no locks. What Firestore cannot check is read first, and written under the update
// time that was read, so a caller that dies half way holds nobody up.
type change struct {
	*table
	writes []driver.Write
	// tables has the table of each write, or is nil if all are for this one.
	tables  []*table
	receipt *driver.Receipt
	// partition is the id of the one that the receipt is for, or "" for the table as a whole.
	partition string
	// stored holds the documents that were read, by name, and results what the writes make of
	// them. Both are nil until then.
	stored  map[string]driver.Item
	results []driver.Value
}

func (c *change) tableOf(i int) *table {
	if c.tables == nil {
		return c.table
	}
	return c.tables[i]
}

func (c *change) nameOf(i int) string { return c.tableOf(i).name(c.writes[i].Key) }

func (c *change) apply(ctx context.Context) ([]*pb.WriteResult, error) {
	if c.err != nil {
		return nil, c.err
	}
	readFirst := false
	for i := range c.writes {
		if err := known.Write(&c.writes[i]); err != nil {
			return nil, &driver.OpError{Index: i, Err: err}
		}
		readFirst = readFirst || c.tableOf(i).needsRead(&c.writes[i])
	}
	if readFirst {
		if err := c.evaluate(ctx); err != nil {
			return nil, err
		}
	}
	mutations, err := c.mutations()
	if err != nil {
		return nil, err
	}
	var s sending
	reply, err := c.client.Commit(c.route(ctx), &pb.CommitRequest{Database: c.database, Writes: mutations}, s.options())
	if err != nil {
		return nil, c.explain(ctx, s.classify(ctx, err))
	}
	if len(reply.WriteResults) != len(mutations) {
		return nil, errShortReply
	}
	return reply.WriteResults, nil
}

// evaluate reads all that the writes depend on, and returns the first refusal.
func (c *change) evaluate(ctx context.Context) error {
	var names []string
	for i, w := range c.writes {
		if !w.Guard.IsZero() {
			names = append(names, c.nameOf(i))
		}
	}
	if c.receipt != nil {
		names = append(names, c.receiptName())
	}
	c.stored, c.results = make(map[string]driver.Item, len(names)), make([]driver.Value, len(c.writes))
	err := c.fetch(ctx, names, func(r *document.Reader) (err error) {
		c.stored[r.Name()], err = driver.ReadItem(r)
		return err
	})
	if err == nil && c.receipt != nil {
		err = c.checkReceipt()
	}
	if err != nil {
		return err
	}
	for i := range c.writes {
		w := &c.writes[i]
		if c.results[i], err = eval.Apply(w, c.stored[c.nameOf(i)]); err != nil {
			return &driver.OpError{Index: i, Err: err}
		}
	}
	return nil
}

func (c *change) mutations() ([]*pb.Write, error) {
	mutations := make([]*pb.Write, len(c.writes), len(c.writes)+1)
	for i := range c.writes {
		var err error
		if t, w := c.tableOf(i), &c.writes[i]; t.needsRead(w) {
			mutations[i], err = t.evaluated(w, c.stored[c.nameOf(i)], c.results[i])
		} else {
			mutations[i], err = t.blind(w)
		}
		if err != nil {
			return nil, &driver.OpError{Index: i, Err: err}
		}
	}
	if c.receipt != nil {
		mutations = append(mutations, c.recordReceipt())
	}
	// Commits that take their locks in one order cannot wait for each other.
	name := func(m *pb.Write) string { return m.GetUpdate().GetName() + m.GetDelete() }
	slices.SortFunc(mutations, func(a, b *pb.Write) int { return strings.Compare(name(a), name(b)) })
	return mutations, nil
}

// explain finds the cause of a commit's refusal. The code alone does not give it: it names
// no write, and a missing database has that of a missing document.
func (c *change) explain(ctx context.Context, refusal error) error {
	guarded := c.receipt != nil || slices.ContainsFunc(c.writes, func(w driver.Write) bool { return !w.Guard.IsZero() })
	code := status.Code(refusal)
	lostRace := code == codes.NotFound || code == codes.AlreadyExists || code == codes.FailedPrecondition
	if !guarded || !lostRace && code != codes.InvalidArgument {
		return refusal
	}
	if c.stored == nil {
		if code == codes.AlreadyExists && len(c.writes) == 1 && c.receipt == nil {
			return &driver.OpError{Err: driver.ErrConditionFailed}
		}
		if err := c.evaluate(ctx); err != nil {
			return err
		}
	}
	if lostRace {
		return contended(refusal)
	}
	if w := &c.writes[0]; len(c.writes) == 1 && w.Kind == driver.UpdateItem && errors.Is(refusal, errTooLarge) {
		return &driver.OpError{Err: eval.TooLarge(w.Updates)}
	}
	return refusal
}
