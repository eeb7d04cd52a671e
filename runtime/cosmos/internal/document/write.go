// Package document is the stored form of an item, which never changes:
//
//	{"id": ..., "partition": ..., "position": ..., "stamp": ..., "size": ..., "ttl": ..., "item": {...}}
//
// The application's fields are all below item, so none can collide with the store's. Nothing
// in a document derives from an index, so the store alone keeps those, as every other does.
// A document without a position is no item: it is a receipt, or the record of the table's keys.
package document

import (
	"math"
	"strconv"
	"time"

	"github.com/celerity-dsgen/dsgen/runtime/driver"
	"github.com/celerity-dsgen/dsgen/runtime/driver/eval"
	"github.com/celerity-dsgen/dsgen/runtime/internal/jsonwire"
)

// Values of ttl, in seconds.
const (
	Never = -1
	// Grace is added to each item's life. It is the most by which the service lets a client's
	// clock be wrong, so no item goes early.
	Grace = 15 * 60
	// MaxLife is the longest life that ttl can say.
	MaxLife = math.MaxInt32 - Grace

	receiptLife = 25 * 60 * 60
)

// TTL returns the ttl of an item written now whose time-to-live field has the value expiry.
func TTL(expiry driver.Value, now time.Time) int64 {
	if expiry.Kind() != driver.Number {
		return Never
	}
	at, _ := strconv.ParseFloat(expiry.Text(), 64) // It is a number.
	life := math.Ceil(at) - float64(now.Unix())
	if at <= 0 || life > MaxLife {
		return Never
	}
	return int64(max(life, 0)) + Grace
}

// Encode returns the document of an item that passed [Check].
func Encode(key driver.Key, item driver.Value, stamp string, ttl int64) []byte {
	size := eval.ItemSize(item)
	b := open(make([]byte, 0, size+size/4+256), ID(key), Name(key.Partition), ttl)
	b = jsonwire.AppendString(append(b, `,"position":`...), Position(key))
	b = jsonwire.AppendString(append(b, `,"stamp":`...), stamp)
	b = strconv.AppendInt(append(b, `,"size":`...), int64(size), 10)
	return append(AppendValue(append(b, `,"item":`...), item), '}')
}

// AppendValue appends the JSON of a value that passed [Check].
func AppendValue(b []byte, v driver.Value) []byte {
	b, _ = jsonwire.AppendValue(b, v) // It fails only where Check does.
	return b
}

func open(b []byte, id, partition string, ttl int64) []byte {
	b = jsonwire.AppendString(append(b, `{"id":`...), id)
	b = jsonwire.AppendString(append(b, `,"partition":`...), partition)
	return strconv.AppendInt(append(b, `,"ttl":`...), ttl, 10)
}

// Placeholder returns a document for a batch to write and then delete.
func Placeholder(key driver.Key) []byte {
	return append(open(nil, ID(key), Name(key.Partition), Never), '}')
}

// ReceiptID returns the id of a receipt, which is no item's.
func ReceiptID(r *driver.Receipt) string { return "~receipt-" + hash(r.Key) }

// Receipt returns the document of a receipt. Its stamp is the digest.
func Receipt(partition string, r *driver.Receipt) []byte {
	b := append(open(nil, ReceiptID(r), partition, receiptLife), `,"stamp":`...)
	return append(jsonwire.AppendString(b, r.Digest), '}')
}

// KeysID is the id and the partition of the document that records a table's keys.
const KeysID = "~keys"

// Keys returns that document. Its item gives the name and the kind of each key field.
func Keys(keys driver.Keys) []byte {
	return append(AppendValue(append(open(nil, KeysID, KeysID, Never), `,"item":`...), DescribeKeys(keys)), '}')
}

// DescribeKeys returns the item of [Keys].
func DescribeKeys(keys driver.Keys) driver.Value {
	var b driver.Builder
	for i, field := range keys.Fields() {
		b.Open([]string{"partition", "sort"}[i], driver.Object)
		b.Add("field", driver.StringValue(field.Name))
		b.Add("type", driver.StringValue(field.Kind.String()))
		b.Close()
	}
	return b.Finish(driver.Object)
}
