package postgres

import (
	"cmp"
	"context"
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
	table   *table
	writes  []driver.Write
	places  map[int]int // of the writes, by the place of their statements
	refusal *driver.OpError
	raised  string // the message of the error that undid it
}

func (t *table) AtomicWrite(ctx context.Context, writes []driver.Write, receipt *driver.Receipt) error {
	a := atomicWrite{table: t, writes: writes, places: make(map[int]int, len(writes))}
	inTransaction := t.session.inTransaction()
	if inTransaction {
		a.batch.Queue(savepoint)
	}
	if receipt != nil {
		a.queue(t.recordReceipt(writes[0].Key.Partition, receipt))
	}
	for _, place := range lockOrder(writes) {
		a.queueWrite(place)
	}
	a.batch.Queue(undoIfMark)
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
		return t.confirmReceipt(ctx, writes[0].Key.Partition, receipt)
	case a.refusal != nil:
		return a.refusal
	default:
		return nil
	}
}

func (a *atomicWrite) queueWrite(place int) {
	t, w := a.table, &a.writes[place]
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

// placeholder is the revision of a row that reserve made, which no other transaction ever sees.
const placeholder = "'celerity_placeholder'"

// reserve locks the row of a key that is about to be deleted. A missing row cannot be locked,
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
		if place, isWrite := a.places[i]; isWrite && refused {
			a.refuse(place, refusal(&a.writes[place], note))
		} else if overflow := a.table.indexOverflow(&a.writes[place], err); isWrite && overflow != nil {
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
