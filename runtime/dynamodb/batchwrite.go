package dynamodb

import (
	"context"
	"fmt"
	"slices"

	"github.com/celerity-dsgen/dsgen/runtime/driver"
	"github.com/celerity-dsgen/dsgen/runtime/internal/dynamodb/wire"
)

// maxBatchBody leaves room for one more item within the 16 MB of a request. Escapes and
// wrappers can make an item's JSON many times its size.
const maxBatchBody = 10 << 20

// BatchWrite implements [driver.Table].
func (t *table) BatchWrite(ctx context.Context, writes []driver.Write) (left []int, err error) {
	x := newExchange(batchWriteItem)
	defer x.release()
	b := &x.request
	b.Raw(`"RequestItems":{`)
	b.String(t.schema.Name)
	b.Raw(":[")
	for i := range writes {
		if len(b.Bytes) > maxBatchBody {
			left = append(left, i)
			continue
		}
		switch w := &writes[i]; w.Kind {
		case driver.PutItem:
			b.Next(`{"PutRequest":{"Item":`)
			b.Item(w.Item, w.Stamp)
			b.Raw("}}")
		case driver.DeleteItem:
			b.Next(`{"DeleteRequest":{"Key":`)
			b.Key(t.schema.Keys, w.Key)
			b.Raw("}}")
		case driver.UpdateItem, driver.CheckItem:
			return nil, fmt.Errorf("%w: DynamoDB takes no update or check in a batch", driver.ErrNotSupported)
		default:
			return nil, unknown("kind of write", w.Kind)
		}
	}
	b.Raw("]}")
	if err := t.send(ctx, x); err != nil {
		return nil, err
	}
	r := &x.reader
	for name := range r.Members() {
		if name != "UnprocessedItems" {
			r.Skip()
			continue
		}
		for range r.Members() { // The one table, by its name or its ARN.
			for range r.Elements() {
				key := t.readUnprocessedWrite(r)
				left = append(left, slices.IndexFunc(writes, func(w driver.Write) bool { return w.Key == key }))
			}
		}
	}
	if err := r.End(); err != nil {
		return nil, outcomeUnknown(err)
	}
	if slices.Contains(left, -1) {
		return nil, outcomeUnknown(errStrayReply)
	}
	return left, nil
}

// readUnprocessedWrite returns the key of a PutRequest or a DeleteRequest.
func (t *table) readUnprocessedWrite(r *wire.Reader) (key driver.Key) {
	for range r.Members() {
		if r.Null() {
			continue
		}
		for name := range r.Members() {
			if name == "Item" || name == "Key" {
				key, _ = t.schema.Of(r.Item().Fields)
			} else {
				r.Skip()
			}
		}
	}
	return key
}
