package postgres

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/celerity-dsgen/dsgen/internal/storage/pgddl"
	"github.com/celerity-dsgen/dsgen/runtime/driver"
)

// An atomic write is one pipeline, so nobody waits for the network while rows are locked.
// Its writes run in the order of their keys, but the refusal to report is the first in the
// caller's order. So a refused write only sets a mark and the rest go on, and a last
// statement raises an error if it finds the mark, which undoes them all.
const (
	markRefused = "set_config('celerity.refused', 'yes', true)"
	someRefused = "an atomic write was refused"
	undoIfMark  = "SELECT celerity_refuse('" + someRefused + "') WHERE current_setting('celerity.refused', true) = 'yes'"

	savepoint        = "SAVEPOINT celerity"
	releaseSavepoint = "RELEASE SAVEPOINT celerity"
	undoSavepoint    = "ROLLBACK TO SAVEPOINT celerity; " + releaseSavepoint

	// undoTimeout bounds the return to the savepoint, which must happen even after a cancellation.
	undoTimeout = 5 * time.Second
)

// atomicWrite is a pipeline and what its reply has said so far.
type atomicWrite struct {
	pipeline
	table   *table   // that keeps the receipt
	tables  []*table // of the writes
	writes  []driver.Write
	places  map[int]int // of the writes, by the place of their statements
	refusal *driver.OpError
	raised  string // the message of the error that undid it
	// returning, unless nil, is a last statement. returned is its reply, and returnsAt its place.
	returning *statement
	returned  string
	returnsAt int
}

func (t *table) AtomicWrite(ctx context.Context, writes []driver.Write, receipt *driver.Receipt) error {
	a := atomicWrite{table: t, tables: slices.Repeat([]*table{t}, len(writes)), writes: writes}
	return a.run(ctx, writes[0].Key.Partition, receipt)
}

// run keeps the receipt, if there is one, under a partition value.
func (a *atomicWrite) run(ctx context.Context, partition driver.Value, receipt *driver.Receipt) error {
	t := a.table
	a.places = make(map[int]int, len(a.writes))
	inTransaction := t.session.inTransaction()
	if inTransaction {
		a.batch.Queue(savepoint)
	}
	if receipt != nil {
		a.queue(t.recordReceipt(partition, receipt))
	}
	for _, place := range lockOrder(a.tables, a.writes) {
		a.queueWrite(place)
	}
	a.batch.Queue(undoIfMark)
	if a.returning != nil {
		a.returnsAt = a.batch.Len()
		a.queue(a.returning)
	}
	if receipt != nil {
		a.batch.Queue(t.clearReceiptsSQL())
	}
	if inTransaction {
		a.batch.Queue(releaseSavepoint)
	}
	if a.err != nil {
		return a.err
	}

	err := t.session.run(ctx, atMostOnce, func(c conn) error {
		undone, err := a.send(ctx, c)
		if undone && inTransaction {
			ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), undoTimeout)
			defer cancel()
			_, err = c.Exec(ctx, undoSavepoint)
		}
		return err
	})
	switch {
	case err != nil:
		return err
	case a.raised == otherDigest:
		return driver.ErrKeyReused
	case a.raised == sameHere && !inTransaction:
		return t.confirmReceipt(ctx, partition, receipt)
	case a.refusal != nil:
		return a.refusal
	default:
		return nil
	}
}

func (a *atomicWrite) queueWrite(place int) {
	t, w := a.tables[place], &a.writes[place]
	if w.Kind == driver.CheckItem {
		a.queueCheck(place)
		return
	}
	s := t.newStatement()
	if w.Kind == driver.DeleteItem && !w.Guard.Exists {
		a.queue(t.reserve(w.Key))
		s.sql = "DELETE FROM " + t.name + " t WHERE " + t.hasKey(s.key(w.Key)) +
			" AND (t.revision = " + placeholder + " OR " + s.guard(w.Guard) + ")"
	} else {
		s.sql = t.writeSQL(s, w)
	}
	if w.Kind == driver.UpdateItem || !w.Guard.IsZero() {
		s.sql = unlessApplied(s.sql, lastNote+", "+markRefused)
	}
	a.places[a.batch.Len()] = place
	a.queue(s)
}

// queueCheck holds a row, or its absence, until the commit. Checks that need the row share their lock.
func (a *atomicWrite) queueCheck(place int) {
	t, w := a.tables[place], &a.writes[place]
	s := t.newStatement()
	row, refuse := t.name+" t WHERE "+t.hasKey(s.key(w.Key)), "SELECT '', "+markRefused
	if w.Guard.Exists {
		s.sql = refuse + " WHERE NOT EXISTS (SELECT FROM " + row + " AND " + s.guard(w.Guard) + " FOR SHARE)"
	} else {
		a.queue(t.reserve(w.Key))
		s.sql = "WITH freed AS (DELETE FROM " + row + " AND t.revision = " + placeholder + ") " + refuse + " FROM " + row +
			" AND t.revision IS DISTINCT FROM " + placeholder + " AND (" + s.guard(w.Guard) + ") IS NOT TRUE"
	}
	a.places[a.batch.Len()] = place
	a.queue(s)
}

// placeholder is the revision of a row that reserve made, which no other transaction ever sees.
const placeholder = "'celerity_placeholder'"

// reserve locks the row of a key that is about to be deleted or checked. A missing row cannot be locked,
// so it inserts one: otherwise a rival could put that item between this write's delete and
// its other operations, and the two would end up each half ahead of the other.
func (t *table) reserve(key driver.Key) *statement {
	var b driver.Builder
	b.Add(t.schema.Partition.Name, key.Partition)
	b.Add(t.schema.Sort.Name, key.Sort)
	s := t.newStatement()
	values := s.key(key)
	row := "SELECT " + values + ", " + s.json(b.Finish(driver.Object)) + ", " + placeholder +
		" WHERE NOT EXISTS (SELECT FROM " + t.name + " t WHERE " + t.hasKey(values) + " FOR UPDATE)"
	s.sql = t.insertSQL(row, replaceRow+" WHERE false") // This locks a row that a rival has just inserted.
	return s
}

// send runs the pipeline. It reports whether an error that stands for an outcome undid it.
func (a *atomicWrite) send(ctx context.Context, c conn) (undone bool, err error) {
	results := c.SendBatch(ctx, &a.batch)
	for i := 0; i < a.batch.Len() && err == nil; i++ {
		rows, _ := results.Query() // The rows carry its error.
		var note string
		var refused bool
		note, refused, err = readNote(rows)
		if a.returning != nil && i == a.returnsAt {
			a.returned = note
		}
		if place, isWrite := a.places[i]; isWrite && refused {
			a.refuse(place, refusal(&a.writes[place], note))
		} else if overflow := a.tables[place].indexOverflow(&a.writes[place], err); isWrite && overflow != nil {
			a.refuse(place, overflow)
			undone = true
		}
	}
	// The owner's triggers can raise the same code, and theirs is a failure like any other.
	if raised := serverError(err); raised.Code == pgddl.RefusalCode {
		a.raised = raised.Message
		undone = a.raised == otherDigest || a.raised == sameDigest || a.raised == sameHere || a.raised == someRefused && a.refusal != nil
	}
	if undone {
		// After an error pgx prepares a batch's statements anew, at two more round trips. These are sound.
		a.batch.QueuedQueries = nil
		_ = results.Close() // It repeats the error.
		return true, nil
	}
	return false, cmp.Or(err, results.Close())
}

func (a *atomicWrite) refuse(place int, err error) {
	if a.refusal == nil || place < a.refusal.Index {
		a.refusal = &driver.OpError{Index: place, Err: err}
	}
}
