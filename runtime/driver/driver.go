// Package driver is the interface that a store implements. Applications use
// package datastore instead.
//
// A driver only translates. Before it is called, the runtime has checked every
// argument against the shared limits, simplified the conditions and split the
// batches. Afterwards it retries, settles lost replies, makes cursors and adds the
// datastore's name to errors. Package drivertest checks a driver against the
// contract, and package eval evaluates what a store cannot.
//
// These interfaces never gain a method. A table declares each new ability by being
// [Capable], and the runtime has a fallback for those that it lacks.
package driver

import "context"

// RevisionField is the top-level field in which a store without a better place keeps
// an item's stamp. No [Write] holds it, and the runtime hides it from applications.
const RevisionField = "_celerity_rev"

// Driver is a connection to one store. It and its tables are safe for concurrent use.
type Driver interface {
	// Table returns a handle on a table, which need not exist yet. It does no I/O.
	Table(Schema) Table
	// Close releases what the driver opened itself, and never a client or pool that it was given.
	Close() error
}

// Table runs operations on one table. It changes none of its arguments.
//
// A method that fails says what the runtime may do next:
//
//   - an error from [Transient] or wrapping [ErrContended]: nothing was written, so call again;
//   - an error wrapping [ErrOutcomeUnknown]: the write was sent and may have landed, or may yet land;
//   - any other: nothing was written, and calling again would not help.
//
// A driver sends a write a second time only if the first cannot have landed, or a token
// rules out a second application. No message holds a credential or an item's value.
//
// The reading methods call read once for each item, from the calling goroutine. read consumes the
// whole Reader and does not keep it. If read fails, the method must fail too. The runtime discards all
// that was read by a call that fails.
type Table interface {
	// Get reads an item, or returns ErrNotFound. It sees every write that finished before it.
	Get(ctx context.Context, key Key, read func(Reader) error) error

	// Query reads one page, in order: it may be short or empty. It returns the position to
	// go on from, or the zero Value at the end. A position is an object with at least the
	// key fields, of the table and of the index, of the last item read or passed over.
	// Without an index, Query sees every write that finished before it.
	Query(ctx context.Context, q *Query, read func(Reader) error) (next Value, err error)

	// BatchGet reads the items that exist among distinct keys, in any order. left has the indexes of the
	// keys that the store did not get to.
	BatchGet(ctx context.Context, keys []Key, read func(Reader) error) (left []int, err error)

	// Write applies one write and returns the item's new revision, or "" after a delete.
	// It fails with ErrConditionFailed if the guard does not hold, and otherwise with
	// ErrCannotUpdate if an update cannot be applied.
	Write(ctx context.Context, w *Write) (revision string, err error)

	// BatchWrite applies unguarded puts and deletes of distinct keys, in any order. left has the indexes
	// of the writes that are not known to have landed. If err is nil, those certainly did not land.
	// Otherwise err says what became of them, and a nil left means all of the writes.
	BatchWrite(ctx context.Context, writes []Write) (left []int, err error)

	// AtomicWrite applies all of 1 to 100 writes, on distinct keys of one partition, or none. If
	// [Table.Write] would refuse some of them, it returns an *OpError for the first.
	//
	// With a receipt there are at most 99 writes. If one with the same key was recorded in
	// this partition, it writes nothing and returns nil, or ErrKeyReused if the digests
	// differ. Otherwise it records the receipt with the writes. No read shows a receipt.
	AtomicWrite(ctx context.Context, writes []Write, receipt *Receipt) error

	// Provision creates what is missing of the table, its indexes and its time to live, and
	// waits until they can be used. It drops nothing, and is safe to repeat and to race.
	Provision(ctx context.Context) error

	// Verify describes each way in which the live table falls short of the schema.
	Verify(ctx context.Context) (differences []string, err error)

	// Limits says how the runtime splits batches. It does no I/O.
	Limits() Limits
}

// Expirer is a [Table] of a store that does not remove expired items by itself.
type Expirer interface {
	// RemoveExpired deletes up to limit items whose time-to-live field is a number above
	// zero and not after the present, in Unix seconds. It returns how many it deleted.
	RemoveExpired(ctx context.Context, limit int) (int, error)
}

// Reader is one stored item as a stream of values, read straight from the store's
// reply. It starts inside the item's outermost object.
type Reader interface {
	// Next returns the next member of the innermost open object or array. An element has
	// no name. An object or array comes back empty, and its members follow. The zero Value
	// closes the innermost one, and is all that follows the item's end or an error.
	//
	// Nothing returned may share memory that is used again. A String value goes into the application's
	// item without a copy, so it should not point into a large reply, which it would keep in memory.
	Next() (name string, v Value)
	// Rewind goes back to the item's start.
	Rewind()
	// Revision is valid once the item was read to its end. The revision is what a [Guard]
	// compares, and the stamp is that of the last [Write]; for most stores they are the
	// same. Each is "" if the item has none.
	Revision() (revision, stamp string)
	// Err reports a reply that is malformed or cut short.
	Err() error
}

// Limits are the sizes of a store's batches.
type Limits struct {
	// BatchGet and BatchWrite are the most keys or writes in one call, or 0 for any number.
	// A batch of writes is also split at 8 MB.
	BatchGet, BatchWrite int
	// Concurrency is the most calls that one batch has under way. 0 means 1.
	Concurrency int
}
