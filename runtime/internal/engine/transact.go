package engine

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"

	"github.com/celerity-dsgen/dsgen/runtime/driver"
	"github.com/celerity-dsgen/dsgen/runtime/internal/limit"
)

// AnyOp is an op of any datastore. Its method is unexported, so only a type declared as a [Boxed] has it.
type AnyOp interface{ unbox() Op }

// Boxed holds an op on behalf of the key type K.
type Boxed[K any] struct {
	_ [0]*K
	held
}

// held is embedded, so that the method is not generic.
type held struct{ op Op }

func (h held) unbox() Op { return h.op }

// Box returns a Boxed that holds op.
func Box[K any](op Op) Boxed[K] { return Boxed[K]{held: held{op}} }

// Unbox returns what b holds.
func Unbox[K any](b Boxed[K]) Op { return b.op }

// UnboxAny returns what op holds, which for nil is the zero Op.
func UnboxAny(op AnyOp) Op {
	if op == nil {
		return Op{}
	}
	return op.unbox()
}

var errNoTransactions = fmt.Errorf("%w by this driver, or by a wrapper of it: transactions", driver.ErrNotSupported)

// TransactWrite applies all of the ops or none, whatever their tables and partitions.
func TransactWrite(ctx context.Context, ops []Op) error {
	a, err := transactWrite(ctx, ops)
	return a.wrap("Write", err)
}

func transactWrite(ctx context.Context, ops []Op) (*atomicWrite, error) {
	a, err := acrossTables(ops, limit.AtomicOps)
	if errors.Is(err, errNoTransactions) && a.inOnePartition() {
		err = nil // An atomic write does the same.
	}
	if err != nil || len(ops) == 0 {
		return a, err
	}
	if owesAny(ops) {
		return a, withPartsRead(ctx, ops, func(paid []Op) error {
			_, err := transactWrite(ctx, paid)
			return err
		})
	}
	return a, a.apply(ctx)
}

// TransactWriteOnce applies the ops at most once for the key. An atomic write cannot stand in
// for it, since its receipt would not be met by a retry in another partition.
func TransactWriteOnce(ctx context.Context, key string, ops []Op) error {
	a, err := acrossTables(ops, limit.AtomicOps-1)
	if err = cmp.Or(checkIdempotencyKey(key), err, refuseOwed(ops)); err != nil || len(ops) == 0 {
		return a.wrap("WriteOnce", err)
	}
	sortMembers(a.writes)
	// The hash keeps these keys apart from those of AtomicWriteOnce, within the same length.
	a.receipt = &driver.Receipt{Key: fmt.Sprintf("transact:%x", sha256.Sum256([]byte(key))), Digest: digestAcross(a.schemas, a.writes)}
	return a.wrap("WriteOnce", a.applyOnce(ctx))
}

func acrossTables(ops []Op, maxOps int) (*atomicWrite, error) {
	a := &atomicWrite{ops: ops}
	err := a.check(maxOps, func(op *Op) (*Table, error) { return op.table, joins(op.table, ops[0].table) })
	if err != nil || len(ops) == 0 {
		return a, err
	}
	// The first by name of the tables that are written, or else of those that are checked.
	written := slices.ContainsFunc(a.writes, changesItem)
	for i, t := range a.tables {
		if changesItem(a.writes[i]) == written && (a.lead == nil || t.Schema.Name < a.lead.Schema.Name) {
			a.lead = t
		}
	}
	keys := make([]driver.Key, len(ops))
	for i := range ops {
		keys[i] = ops[i].write.Key
	}
	a.schemas, err = span(a.lead, a.tables, keys)
	return a, err
}

// joins returns the reason, if there is one, why t cannot be in a transaction with the first table.
func joins(t, first *Table) error {
	if t.err != nil {
		return t.err
	}
	if own, other := t.store().Identity, first.store().Identity; own != nil && other != nil && own != other {
		return Invalid("it is on another driver than the first")
	}
	return nil
}

// span returns the tables' schemas, or the reason why lead cannot run a transaction on their keys.
func span(lead *Table, tables []*Table, keys []driver.Key) ([]driver.Schema, error) {
	schemas := make([]driver.Schema, len(tables))
	for i, t := range tables {
		if t.store().transactor == nil {
			return nil, errNoTransactions
		}
		schemas[i] = t.Schema
	}
	return schemas, lead.store().transactor.CheckSpan(schemas, keys)
}

func (a *atomicWrite) inOnePartition() bool {
	for i, t := range a.tables {
		if t.store() != a.lead.store() || a.writes[i].Key.Partition != a.writes[0].Key.Partition {
			return false
		}
	}
	return true
}

// wrap adds the function to an error, and the datastore of the op that it names, or else of the lead.
func (a *atomicWrite) wrap(function string, err error) error {
	t := a.lead
	if failed, ok := errors.AsType[*driver.OpError](err); ok {
		t = a.ops[failed.Index].table
	}
	return wrapTransaction(t, function, err)
}

func wrapTransaction(t *Table, function string, err error) error {
	if t == nil && err != nil {
		return fmt.Errorf("transact.%s: %w", function, err)
	}
	return t.Wrap("transact."+function, err)
}

// Lookup is the read of one item in a transaction, or the fault in its arguments.
type Lookup struct {
	table *Table
	key   driver.Key
	err   error
	// fill decodes an item into the caller's variable, or empties that for a nil Reader or an error.
	fill func(driver.Reader) error
}

// Lookup returns the read of a key. fill is nil if the caller gave no variable.
func (t *Table) Lookup(k Key, fill func(driver.Reader) error) Lookup {
	key, err := t.CheckKey(k)
	if fill == nil {
		err = Invalid("the variable to fill is nil")
	}
	return Lookup{t, key, err, fill}
}

// TransactRead reads items as they all were at one instant. One that does not decode costs only itself.
func TransactRead(ctx context.Context, lookups []Lookup) error {
	if len(lookups) > limit.AtomicOps {
		return wrapTransaction(nil, "Read", Invalid("%d items, where at most %d are allowed", len(lookups), limit.AtomicOps))
	}
	var tables []*Table
	var keys []driver.Key
	places := make([]int, len(lookups)) // Stores refuse to read an item twice.
	for i, l := range lookups {
		err := l.err
		if l.table == nil {
			err = Invalid("a zero-value get")
		} else if err == nil {
			err = joins(l.table, lookups[0].table)
		}
		if err != nil {
			return wrapTransaction(l.table, "Read", &driver.OpError{Index: i, Err: err})
		}
		same := slices.IndexFunc(lookups, func(other Lookup) bool {
			return other.key == l.key && other.table.Schema.Name == l.table.Schema.Name
		})
		if places[i] = places[same]; same == i {
			places[i], tables, keys = len(keys), append(tables, l.table), append(keys, l.key)
		}
	}
	if len(keys) == 0 {
		return nil
	}
	// Each table must take part, also one that names an item which another reads.
	for _, l := range lookups {
		if l.table.store().transactor == nil {
			return wrapTransaction(l.table, "Read", errNoTransactions)
		}
	}
	var items []driver.Item
	schemas, err := span(tables[0], tables, keys)
	if err == nil {
		err = tables[0].call(ctx, func(s *store) (err error) {
			items, err = s.transactor.TransactRead(ctx, schemas, keys)
			return err
		})
	}
	if err != nil {
		return wrapTransaction(tables[0], "Read", err)
	}
	var errs []error
	for i, l := range lookups {
		if err := l.deliver(items[places[i]]); err != nil {
			errs = append(errs, wrapTransaction(l.table, "Read", &driver.OpError{Index: i, Err: err}))
		}
	}
	return errors.Join(errs...)
}

func (l Lookup) deliver(item driver.Item) error {
	if !l.table.shows(item) {
		return l.fill(nil)
	}
	if err := l.fill(ReaderOf(item)); !errors.Is(err, ErrOtherEntity) {
		return err
	}
	return nil
}
