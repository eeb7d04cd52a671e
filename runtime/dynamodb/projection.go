package dynamodb

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"

	"github.com/celerity-dsgen/dsgen/runtime/driver"
	"github.com/celerity-dsgen/dsgen/runtime/driver/eval"
)

// coverage is what the driver has learnt of an index's projection.
//
// Nothing in an index's entry shows that it is only part of an item, and a handler is seldom
// allowed to describe its table. So a query asks for ALL_ATTRIBUTES. A global index that lacks some refuses
// that, and a local one fetches them from the table by itself.
type coverage uint8

const (
	unproven coverage = iota
	whole             // the index answered a request for whole items
	partial           // its entries must be completed from the table
)

type indexID struct{ table, index string }

func (t *table) coverageOf(index *driver.Index) coverage {
	learnt, _ := t.coverages.Load(indexID{t.schema.Name, index.Name})
	c, _ := learnt.(coverage)
	return c
}

// mayBeLocal reports whether the query is of an index with the shape of a local one. That answers
// a request for whole items whatever it projects, but its filters cannot use the fields that it lacks.
func (p *page) mayBeLocal() bool {
	return p.Index != nil && p.Index.Partition == p.schema.Partition &&
		p.Index.Sort.Kind != driver.Absent && p.schema.Sort.Kind != driver.Absent
}

// mayNameFields reports whether DynamoDB surely has any field that the query could ask for by name.
func (p *page) mayNameFields() bool { return p.Index == nil || p.coverage == whole && !p.mayBeLocal() }

// learn takes in how a query of the index went.
func (p *page) learn(ctx context.Context, x *exchange, err error) {
	switch {
	case errorCode(err) == validationException && mentions(errorMessage(err), "all_attributes", "does not project"):
		p.coverage = partial
	case err != nil || p.coverage != unproven:
		return
	case !isMoto(x.header["Server"]):
		p.coverage = whole
	default:
		// moto, on which applications run their tests, ignores Select. It seldom checks rights, though.
		p.coverage = partial
		live, _ := p.describe(ctx)
		if live == nil {
			return // Completing is right for any index, and the next query asks again.
		}
		if found := findIndex(live, p.Index.Name); found != nil && found.Projection != nil &&
			found.Projection.ProjectionType == types.ProjectionTypeAll {
			p.coverage = whole
		}
	}
	p.coverages.Store(indexID{p.schema.Name, p.Index.Name}, p.coverage)
}

func isMoto(servers []string) bool {
	return slices.ContainsFunc(servers, func(name string) bool { return name == "amazon.com" || strings.HasPrefix(name, "Werkzeug") })
}

// An entry says nothing of its item's size, so DynamoDB's bound on a page does not bound the items.
const (
	completedAtOnce = 40 // At 400 KB each, the 16 MB that one BatchGetItem returns.
	maxEntries      = 5 * completedAtOnce
	pageBytes       = 1 << 20
)

// fetchThroughTable is fetch for a partial index. The index gives the keys and their order, and
// the table the items, on which the filter is evaluated here.
func (p *page) fetchThroughTable(ctx context.Context, after driver.Value, window int) (next driver.Value, err error) {
	var e expressions
	if e.check(p.Filter); e.err != nil {
		return driver.Value{}, e.err
	}
	if window == 0 || window > maxEntries {
		window = maxEntries
	}
	var entries []driver.Value
	index := page{
		table: p.table, coverage: partial,
		Query: &driver.Query{Index: p.Index, Partition: p.Partition, Range: p.Range, Descending: p.Descending},
		read: func(r driver.Reader) error {
			entry, err := driver.ReadItem(r)
			entries = append(entries, entry.Fields)
			return err
		},
	}
	if next, err = index.request(ctx, after, window); err != nil {
		return driver.Value{}, err
	}
	var items map[driver.Key]driver.Item
	var match driver.ItemReader
	size := 0
	for i, entry := range entries {
		if i%completedAtOnce == 0 {
			if size >= pageBytes {
				return entries[i-1], nil
			}
			if items, err = p.itemsOf(ctx, entries[i:min(i+completedAtOnce, len(entries))]); err != nil {
				return driver.Value{}, err
			}
		}
		key, _ := p.schema.Of(entry)
		item := items[key]
		size += item.Fields.Size()
		// An index lags. An item that has left or moved since would be out of the query, or out of order.
		was, _ := p.Index.Of(entry)
		if is, _ := p.Index.Of(item.Fields); is != was || !eval.Matches(p.Filter, item.Fields) {
			continue
		}
		match.Reset(item)
		if err := p.read(&match); err != nil {
			return driver.Value{}, err
		}
		if p.count++; p.count == p.Limit && i < len(entries)-1 {
			return entry, nil
		}
	}
	return next, nil
}

// unprocessedPause comes before asking again for keys that DynamoDB left, as it does when throttling.
const unprocessedPause = 25 * time.Millisecond

// itemsOf reads the items that an index's entries stand for. It goes on for as long as each request gets some.
func (t *table) itemsOf(ctx context.Context, entries []driver.Value) (map[driver.Key]driver.Item, error) {
	items := make(map[driver.Key]driver.Item, len(entries))
	var keys []driver.Key
	for _, entry := range entries {
		key, ok := t.schema.Of(entry)
		if !ok {
			return nil, errOtherKeys
		}
		place(&keys, key) // While an item moves, an index may list it twice.
	}
	for len(keys) > 0 {
		left, err := t.BatchGet(ctx, keys, func(r driver.Reader) error {
			item, err := driver.ReadItem(r)
			key, _ := t.schema.Of(item.Fields)
			items[key] = item
			return err
		})
		switch {
		case err != nil || len(left) == 0:
			return items, err
		case len(left) == len(keys):
			return nil, driver.Transient(errUnprocessed)
		}
		rest := make([]driver.Key, len(left))
		for i, at := range left {
			rest[i] = keys[at]
		}
		keys = rest
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(unprocessedPause):
		}
	}
	return items, nil
}

var (
	errOtherKeys   = errors.New("the table's keys are not those of the blueprint; Verify names the difference")
	errUnprocessed = errors.New("the store left the items of an index's page unprocessed")
)
