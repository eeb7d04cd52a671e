package memory

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"sync"

	"github.com/celerity-dsgen/dsgen/runtime/driver"
	"github.com/celerity-dsgen/dsgen/runtime/internal/dynamodb/wire"
	"github.com/celerity-dsgen/dsgen/runtime/internal/jsonwire"
)

// Feed holds the changes to one table until a test delivers them to its consumer.
type Feed struct {
	table string
	older *Feed

	mu      sync.Mutex
	count   int
	pending []changed
}

// Change is one change to an item, in each form that package change decodes.
type Change struct {
	// EventType and Body are those of Celerity's consumer record.
	EventType string
	Body      []byte
	// DynamoDB is the record of a stream with old and new images, as Lambda delivers it.
	DynamoDB json.RawMessage
}

// Delivery says in which way a feed misbehaves. Twice and Late may be combined with |.
type Delivery uint8

// The ways to deliver.
const (
	InOrder Delivery = 0
	// Twice delivers all the changes, and then all of them again, as the retry of a batch does.
	Twice Delivery = 1
	// Late delivers the newest change first, so that each comes after those that followed it.
	Late Delivery = 2
)

// Watch returns a feed of the changes that are made to a table from now on. The name is the
// table's in the store, with any prefix.
func (d *Driver) Watch(table string) *Feed {
	d.mu.Lock()
	defer d.mu.Unlock()
	feed := &Feed{table: table, older: d.controls.feeds.Load()}
	d.controls.feeds.Store(feed)
	return feed
}

// Deliver calls consume for each change since the last delivery. Changes that consume itself
// makes wait for the next one. If it fails, Deliver returns its error, and the next delivery
// has the whole batch again.
func (f *Feed) Deliver(how Delivery, consume func(Change) error) error {
	f.mu.Lock()
	batch := f.pending
	f.pending = nil
	f.mu.Unlock()
	order := slices.Clone(batch)
	if how&Late != 0 {
		slices.Reverse(order)
	}
	if how&Twice != 0 {
		order = slices.Repeat(order, 2)
	}
	for _, c := range order {
		change, err := c.spell()
		if err == nil {
			err = consume(change)
		}
		if err != nil {
			f.mu.Lock()
			defer f.mu.Unlock()
			f.pending = append(batch, f.pending...)
			return err
		}
	}
	return nil
}

type changed struct {
	sequence int
	keys     driver.Keys
	old, new driver.Item
	expired  bool
}

// notify tells the table's feeds what a key is about to hold. The caller holds the table's lock,
// which keeps them in the order of the writes.
func (h *handle) notify(t *table, key driver.Key, item driver.Item, expired bool) {
	for f := h.store.controls.feeds.Load(); f != nil; f = f.older {
		if old := t.get(key); f.table == t.name && cmp.Or(old.Fields, item.Fields).Kind() != driver.Absent {
			f.mu.Lock()
			f.count++
			f.pending = append(f.pending, changed{f.count, t.keys, old, item, expired})
			f.mu.Unlock()
		}
	}
}

func (c changed) spell() (Change, error) {
	eventType, eventName := "modified", "MODIFY"
	if c.old.Fields.Kind() == driver.Absent {
		eventType, eventName = "inserted", "INSERT"
	} else if c.new.Fields.Kind() == driver.Absent {
		eventType, eventName = "removed", "REMOVE"
	}
	var keys, body driver.Builder
	for _, field := range c.keys.Fields() {
		keys.Add(field.Name, cmp.Or(c.old.Fields, c.new.Fields).Field(field.Name))
	}
	sequence := strconv.Itoa(c.sequence)
	record := wire.Buffer{Bytes: fmt.Appendf(nil, `{"eventID":%q,"eventName":%q,"eventSource":"aws:dynamodb"`, sequence, eventName)}
	if c.expired {
		record.Next(`"userIdentity":{"type":"Service","principalId":"dynamodb.amazonaws.com"}`)
	}
	record.Next(`"dynamodb":{"StreamViewType":"NEW_AND_OLD_IMAGES","SequenceNumber":"` + sequence + `"`)
	add := func(celerityName, dynamoDBName string, item driver.Item) {
		if item.Fields.Kind() == driver.Absent {
			return
		}
		record.Next(`"` + dynamoDBName + `":`)
		record.Item(item.Fields, item.Revision)
		body.Open(celerityName, driver.Object)
		for name, v := range item.Fields.All() {
			body.Add(name, v)
		}
		if item.Revision != "" {
			body.Add(driver.RevisionField, driver.StringValue(item.Revision))
		}
		body.Close()
	}
	add("keys", "Keys", driver.Item{Fields: keys.Finish(driver.Object)})
	add("oldItem", "OldImage", c.old)
	add("newItem", "NewImage", c.new)
	record.Raw("}}")
	text, err := jsonwire.AppendValue(nil, body.Finish(driver.Object))
	return Change{eventType, text, record.Bytes}, cmp.Or(err, record.Err)
}
