package driver

import "context"

// Returner is a [Table] that declares [Returns].
type Returner interface {
	// UpdateAndGet is Write for an update, and returns the item as this write left it.
	UpdateAndGet(ctx context.Context, w *Write) (Item, error)
}

// Counter is a [Table] that declares [Counts].
type Counter interface {
	// Count is like Query, but returns only how many items are in the page, which may be of any
	// size. The query's Fields are the keys, for a driver that must read the items after all.
	Count(ctx context.Context, q *Query) (n int, next Value, err error)
}

// Transactor is a [Table] that declares [Transacts]. Its methods take up to 100 distinct items, in
// any partitions of any tables that declare the same Identity. tables[i] is the table of the ith.
type Transactor interface {
	// CheckSpan returns ErrNotSupported if the store cannot hold these items in one transaction, as
	// across partitions. The other methods are given only items that it passed. It does no I/O.
	CheckSpan(tables []Schema, keys []Key) error
	// TransactWrite is otherwise like AtomicWrite, and is serializable. Its receipt is kept for
	// this table as a whole, and its digest is the same for any order of the writes.
	TransactWrite(ctx context.Context, tables []Schema, writes []Write, receipt *Receipt) error
	// TransactRead returns each key's item, or the zero Item, as they all were at one instant.
	TransactRead(ctx context.Context, tables []Schema, keys []Key) ([]Item, error)
}
