package dynamodb

import (
	"context"
	"errors"
	"slices"

	"github.com/celerity-dsgen/dsgen/runtime/driver"
	"github.com/celerity-dsgen/dsgen/runtime/internal/dynamodb/wire"
)

// Get implements [driver.Table].
func (t *table) Get(ctx context.Context, key driver.Key, read func(driver.Reader) error) error {
	return t.get(ctx, key, func(r *wire.Reader) error { return readItem(r, read) })
}

// get calls found with a reader before the item.
func (t *table) get(ctx context.Context, key driver.Key, found func(*wire.Reader) error) error {
	x := newExchange(getItem)
	defer x.release()
	t.appendName(&x.request)
	x.request.Next(`"ConsistentRead":true,"Key":`)
	x.request.Key(t.schema.Keys, key)
	if err := t.send(ctx, x); err != nil {
		return err
	}
	r, result := &x.reader, driver.ErrNotFound
	for name := range r.Members() {
		if name != "Item" {
			r.Skip()
		} else if !r.Null() {
			if result = found(r); result != nil {
				return result
			}
		}
	}
	if err := r.End(); err != nil {
		return driver.Transient(err)
	}
	return result
}

func (t *table) appendName(b *wire.Buffer) {
	b.Next(`"TableName":`)
	b.String(t.schema.Name)
}

// readItem hands the runtime the item that is next in a reply.
func readItem(r *wire.Reader, read func(driver.Reader) error) error {
	r.StartItem()
	err := read(r)
	if r.FinishItem(); r.Err() != nil {
		return driver.Transient(r.Err())
	}
	return err
}

// BatchGet implements [driver.Table].
func (t *table) BatchGet(ctx context.Context, keys []driver.Key, read func(driver.Reader) error) (left []int, err error) {
	x := newExchange(batchGetItem)
	defer x.release()
	b := &x.request
	b.Raw(`"RequestItems":{`)
	b.String(t.schema.Name)
	b.Raw(`:{"ConsistentRead":true,"Keys":[`)
	for _, key := range keys {
		b.Next("")
		b.Key(t.schema.Keys, key)
	}
	b.Raw("]}}")
	if err := t.send(ctx, x); err != nil {
		return nil, err
	}
	r, answered := &x.reader, false
	for name := range r.Members() {
		switch name {
		case "Responses":
			answered = true
			for range r.Members() { // The one table, by its name or its ARN.
				for range r.Elements() {
					if err := readItem(r, read); err != nil {
						return nil, err
					}
				}
			}
		case "UnprocessedKeys":
			left = t.readUnprocessedKeys(r, keys)
		default:
			r.Skip()
		}
	}
	if err := r.End(); err != nil {
		return nil, driver.Transient(err)
	}
	if !answered && left == nil || slices.Contains(left, -1) {
		return nil, driver.Transient(errStrayReply)
	}
	return left, nil
}

// errStrayReply is for well-formed JSON that DynamoDB would not have sent.
var errStrayReply = errors.New("the store's reply does not answer the request")

// readUnprocessedKeys returns the places in keys of those in the reply, with -1 for a stranger.
func (t *table) readUnprocessedKeys(r *wire.Reader, keys []driver.Key) (left []int) {
	for range r.Members() {
		for name := range r.Members() {
			if name != "Keys" {
				r.Skip()
				continue
			}
			for range r.Elements() {
				key, _ := t.schema.Of(r.Item().Fields)
				left = append(left, slices.Index(keys, key))
			}
		}
	}
	return left
}
