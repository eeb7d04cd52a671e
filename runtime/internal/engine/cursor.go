package engine

import (
	"bytes"
	"crypto/sha256"
	"encoding/base64"
	"encoding/binary"
	"unicode/utf8"

	"github.com/celerity-dsgen/dsgen/runtime/driver"
	"github.com/celerity-dsgen/dsgen/runtime/driver/eval"
)

// A cursor is the URL-safe base64 of a version byte, the position's key values, and a
// checksum of those and of the query. The checksum catches damage and mix-ups, but is no
// secret. What keeps a forged cursor inside the query is that the partition comes from
// the query, and that the position must lie in the range.
//
// A position is not held to the limits on keys, since a store may hold items beyond them.
// Each driver refuses the positions that its own store cannot have.
const (
	cursorVersion  = 1
	checksumLength = 12
	maxCursor      = 16 << 10
)

// cursor returns the cursor for a driver's position, or "" for the zero Value.
func (q *Query) cursor(position driver.Value) string {
	return q.table.cursorKeys.seal(q.plainCursor(position))
}

func (q *Query) plainCursor(position driver.Value) string {
	if position.Kind() == driver.Absent {
		return ""
	}
	payload := canonical{cursorVersion}
	for _, field := range q.cursorFields() {
		payload = payload.text(position.Field(field.Name).Text())
	}
	return base64.RawURLEncoding.EncodeToString(append(payload, q.checksum(payload)...))
}

// position is the reverse of cursor.
func (q *Query) position(cursor string) (driver.Value, error) {
	cursor, err := q.table.cursorKeys.open(cursor)
	if cursor == "" {
		return driver.Value{}, err
	}
	if len(cursor) > maxCursor {
		return driver.Value{}, driver.ErrInvalidCursor
	}
	raw, err := base64.RawURLEncoding.DecodeString(cursor)
	if err != nil || len(raw) <= checksumLength {
		return driver.Value{}, driver.ErrInvalidCursor
	}
	var b driver.Builder
	b.Add(q.keys().Partition.Name, q.partition)
	rest := bytes.NewBuffer(raw[1 : len(raw)-checksumLength])
	for _, field := range q.cursorFields() {
		v, ok := readKeyValue(rest, field.Kind)
		if !ok {
			return driver.Value{}, driver.ErrInvalidCursor
		}
		b.Add(field.Name, v)
	}
	// Making the cursor anew checks the version, the checksum and every spare bit at once.
	position := b.Finish(driver.Object)
	if q.plainCursor(position) != cursor || !eval.Matches(q.keyRange, position) {
		return driver.Value{}, driver.ErrInvalidCursor
	}
	return position, nil
}

func readKeyValue(from *bytes.Buffer, kind driver.Kind) (driver.Value, bool) {
	length, err := binary.ReadUvarint(from)
	if err != nil || length > uint64(from.Len()) {
		return driver.Value{}, false
	}
	text := string(from.Next(int(length)))
	if kind == driver.Number {
		return driver.ParseNumber(text)
	}
	return driver.StringValue(text), utf8.ValidString(text)
}

// cursorFields returns the key fields that the query does not fix.
func (q *Query) cursorFields() []driver.KeyField {
	if q.partition.Kind() == driver.Absent {
		return q.keyFields()
	}
	return q.keyFields()[1:]
}

// trim returns a driver's position with the key fields alone.
func (q *Query) trim(position driver.Value) driver.Value {
	var b driver.Builder
	for _, field := range q.keyFields() {
		b.Add(field.Name, position.Field(field.Name))
	}
	return b.Finish(driver.Object)
}

func (q *Query) checksum(payload []byte) []byte {
	var index string
	if q.index != nil {
		index = q.index.Name
	}
	c := make(canonical, 0, 256).text(q.table.Resource).text(q.table.Schema.Name).text(index).value(q.partition).
		condition(q.keyRange).condition(q.filter.node).flag(q.filter.never).flag(q.descending)
	if q.parts != nil {
		c = c.condition(q.parts.Test)
	}
	if q.segments > 1 {
		c = c.text("segment").number(q.segment).number(q.segments)
	}
	sum := sha256.Sum256(append(c, payload...))
	return sum[:checksumLength]
}
