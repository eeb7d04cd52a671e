package document

import (
	"errors"
	"math"
	"strconv"
	"strings"

	pb "cloud.google.com/go/firestore/apiv1/firestorepb"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/celerity-dsgen/dsgen/internal/storage/firestoreindex"
	"github.com/celerity-dsgen/dsgen/runtime/driver"
)

var errMalformed = errors.New("a document in Firestore's reply is malformed")

// maxShared is the size of the largest document that a string read from it may keep in memory.
const maxShared = 2 << 10

// Reader is a [driver.Reader] of a Document message as it was sent. Building the message's
// tree of maps would cost more than all the rest of a read.
type Reader struct {
	message  string
	name     string
	revision string
	stamp    string
	fields   []storedField
	next     int         // the place in fields
	open     []container // those below the document, innermost last
	err      error
}

type storedField struct{ name, value string }

type container struct {
	rest  string
	named bool
}

// Reset starts reading another document.
func (r *Reader) Reset(message string) {
	*r = Reader{message: message, fields: r.fields[:0], open: r.open[:0]}
	for message != "" {
		tag, _, data, rest := r.cut(message)
		switch message = rest; tag {
		case documentName:
			r.name = data
		case documentUpdated:
			r.revision = r.readTime(data)
		case documentField:
			switch name, value := r.entry(data); name {
			case driver.RevisionField:
				_, _, r.stamp, _ = r.cut(value)
			case firestoreindex.ExpiryField:
			default:
				r.fields = append(r.fields, storedField{firestoreindex.ItemName(name), value})
			}
		}
	}
}

// Name returns the document's resource name.
func (r *Reader) Name() string { return r.name }

// Size returns the bytes that the document took in the reply.
func (r *Reader) Size() int { return len(r.message) }

// Scalar returns a top-level field, without the members of an object or an array. It rewinds.
func (r *Reader) Scalar(name string) driver.Value {
	defer r.Rewind()
	for _, field := range r.fields {
		if field.name == name {
			return r.value(field.value)
		}
	}
	return driver.Value{}
}

// Pick returns an object of those top-level fields that have one of the names. It rewinds.
func (r *Reader) Pick(b *driver.Builder, names []string) driver.Value {
	for _, field := range r.fields {
		for _, name := range names {
			if r.Rewind(); field.name == name {
				b.Copy(name, r.value(field.value), r)
				break
			}
		}
	}
	r.Rewind()
	return b.Finish(driver.Object)
}

// Next implements [driver.Reader].
func (r *Reader) Next() (name string, v driver.Value) {
	for r.err == nil {
		if len(r.open) == 0 {
			if r.next == len(r.fields) {
				break
			}
			field := &r.fields[r.next]
			r.next++
			return r.own(field.name), r.value(field.value)
		}
		c := &r.open[len(r.open)-1]
		if c.rest == "" {
			r.open = r.open[:len(r.open)-1]
			break
		}
		tag, _, data, rest := r.cut(c.rest)
		if c.rest = rest; tag != containerMember {
			continue
		}
		if c.named {
			name, data = r.entry(data)
			name = r.own(firestoreindex.ItemName(name))
		}
		return name, r.value(data)
	}
	return "", driver.Value{}
}

// Rewind implements [driver.Reader].
func (r *Reader) Rewind() { r.next, r.open = 0, r.open[:0] }

// Revision implements [driver.Reader]. The revision is the update time.
func (r *Reader) Revision() (revision, stamp string) { return r.revision, r.stamp }

// Err implements [driver.Reader].
func (r *Reader) Err() error { return r.err }

func (r *Reader) own(text string) string {
	if len(r.message) > maxShared && len(text) < len(r.message)/2 {
		return strings.Clone(text)
	}
	return text
}

// value reads a Value message, and opens it if it is a container.
func (r *Reader) value(message string) driver.Value {
	switch tag, number, data, _ := r.cut(message); tag {
	case valueString:
		return driver.StringValue(r.own(data))
	case valueInteger:
		return driver.IntValue(int64(number))
	case valueBoolean:
		return driver.BoolValue(number != 0)
	case valueNull:
		return driver.NullValue()
	case valueDouble:
		if v := fromDouble(math.Float64frombits(number)); v.Kind() != driver.Absent {
			return v
		}
	case valueArray:
		r.open = append(r.open, container{rest: data})
		return driver.EmptyArray()
	case valueMap:
		if v := r.mapValue(data); v.Kind() != driver.Absent {
			return v
		}
	}
	return r.opaque(message)
}

// mapValue returns the zero Value for a map that is one of Firestore's own types, such as a vector.
func (r *Reader) mapValue(entries string) driver.Value {
	for rest := entries; rest != ""; {
		first := len(rest) == len(entries)
		var data string
		_, _, data, rest = r.cut(rest)
		name, value := r.entry(data)
		if firestoreindex.IsReserved(name) {
			return driver.Value{}
		}
		if !first || rest != "" {
			continue
		}
		switch tag, _, wrapped, _ := r.cut(value); {
		case name == arrayWrapper && tag == valueArray:
			return r.value(value)
		case name == numberWrapper && tag == valueString:
			if number, ok := driver.ParseNumber(wrapped); ok {
				return number
			}
		}
	}
	r.open = append(r.open, container{rest: entries, named: true})
	return driver.EmptyObject()
}

// opaque marshals the value anew, so that equal values have equal data.
func (r *Reader) opaque(message string) driver.Value {
	var native pb.Value
	err := proto.Unmarshal([]byte(message), &native)
	if err == nil {
		var data []byte
		if data, err = (proto.MarshalOptions{Deterministic: true}).Marshal(&native); err == nil {
			if bytes, ok := native.ValueType.(*pb.Value_BytesValue); ok {
				return driver.NativeValue(Store, string(data), len(data), driver.BinaryValue(string(bytes.BytesValue)))
			}
			return driver.OpaqueValue(Store, string(data), len(data))
		}
	}
	r.err = errMalformed
	return driver.Value{}
}

func (r *Reader) readTime(message string) string {
	var seconds, nanos uint64
	for message != "" {
		tag, number, _, rest := r.cut(message)
		switch message = rest; tag {
		case timeSeconds:
			seconds = number
		case timeNanos:
			nanos = number
		}
	}
	return Revision(int64(seconds), int32(nanos))
}

// Revision returns the revision for an update time: its Unix nanoseconds.
func Revision(seconds int64, nanos int32) string {
	return strconv.FormatInt(seconds*1e9+int64(nanos), 10)
}

// UpdateTime is the reverse of [Revision]. It returns nil for any other text.
func UpdateTime(revision string) *timestamppb.Timestamp {
	n, err := strconv.ParseInt(revision, 10, 64)
	if err != nil || n <= 0 {
		return nil
	}
	return &timestamppb.Timestamp{Seconds: n / 1e9, Nanos: int32(n % 1e9)}
}
