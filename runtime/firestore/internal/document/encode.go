// Package document translates between items and Firestore's documents.
package document

import (
	"fmt"
	"math"
	"strconv"

	pb "cloud.google.com/go/firestore/apiv1/firestorepb"
	"google.golang.org/protobuf/proto"

	"github.com/celerity-dsgen/dsgen/internal/storage/firestoreindex"
	"github.com/celerity-dsgen/dsgen/runtime/driver"
	"github.com/celerity-dsgen/dsgen/runtime/internal/known"
)

// Store is the name in this driver's opaque values. Their data is a Value message.
const Store = "firestore"

// What Firestore cannot hold is wrapped in a map with one of these fields alone.
const (
	numberWrapper = firestoreindex.OwnPrefix + "number"
	arrayWrapper  = firestoreindex.OwnPrefix + "array"
)

// maxDepth is how deep Firestore lets maps and arrays nest below a document.
const maxDepth = 20

// Unsupported returns the error for something that Firestore cannot do.
func Unsupported(what string) error {
	return fmt.Errorf("%w on Firestore: %s", driver.ErrNotSupported, what)
}

var errDepth = Unsupported("nesting beyond 20, where an array in an array and a number that no double holds each count once more")

// ErrLongPath refuses a field for the length of its name and those of its parents.
var ErrLongPath = Unsupported("a field path over 1,500 bytes")

// place is where a value lies in a document.
type place struct {
	// depth counts the containers around it, and path the bytes of the stored names that lead to it, each with a dot.
	depth, path int
}

// member returns the place of a field in a map at p.
func (p place) member(stored string) place { return place{p.depth + 1, p.path + len(stored) + 1} }

func (p place) tooLong() bool { return p.path-1 > firestoreindex.MaxName }

// root is the place of the document itself, which does not count as a container.
var root = place{depth: -1}

// Fields returns the stored form of an item.
func Fields(item driver.Value) (map[string]*pb.Value, error) { return root.fields(item) }

// Encode returns the stored form of the value at a path.
func Encode(v driver.Value, path ...string) (*pb.Value, error) {
	p := root
	for _, name := range path {
		p = p.member(firestoreindex.FieldName(name))
	}
	return p.encode(v)
}

func (p place) fields(object driver.Value) (map[string]*pb.Value, error) {
	fields := map[string]*pb.Value{}
	for name, member := range object.All() {
		name = firestoreindex.FieldName(name)
		var err error
		if fields[name], err = p.member(name).encode(member); err != nil {
			return nil, err
		}
	}
	return fields, nil
}

func (p place) encode(v driver.Value) (*pb.Value, error) {
	if p.tooLong() {
		return nil, ErrLongPath
	}
	switch v.Kind() {
	case driver.Null, driver.Bool, driver.String:
		return Scalar(v), nil
	case driver.Number:
		if scalar := Scalar(v); scalar != nil {
			return scalar, nil
		}
		return p.wrap(numberWrapper, driver.StringValue(v.Text()))
	case driver.Object:
		if p.depth >= maxDepth {
			return nil, errDepth
		}
		fields, err := p.fields(v)
		return Map(fields), err
	case driver.Array:
		return p.encodeArray(v)
	case driver.Opaque:
		store, data, _ := v.Opaque()
		if bytes, ok := v.Binary(); ok && v.IsPortable() {
			return &pb.Value{ValueType: &pb.Value_BytesValue{BytesValue: []byte(bytes)}}, nil
		}
		native := new(pb.Value)
		if store != Store || proto.Unmarshal([]byte(data), native) != nil {
			return nil, Unsupported("a value that only " + store + " has")
		}
		return native, nil
	case driver.Absent:
		fallthrough
	default:
		return nil, known.Refuse("a value of the kind", v.Kind())
	}
}

func (p place) wrap(wrapper string, v driver.Value) (*pb.Value, error) {
	if p.depth >= maxDepth {
		return nil, errDepth
	}
	wrapped, err := p.member(wrapper).encode(v)
	return Map(map[string]*pb.Value{wrapper: wrapped}), err
}

func (p place) encodeArray(array driver.Value) (*pb.Value, error) {
	if p.depth >= maxDepth {
		return nil, errDepth
	}
	p.depth++
	var values []*pb.Value
	for _, element := range array.All() {
		var value *pb.Value
		var err error
		if element.Kind() == driver.Array {
			value, err = p.wrap(arrayWrapper, element)
		} else {
			value, err = p.encode(element)
		}
		if err != nil {
			return nil, err
		}
		values = append(values, value)
	}
	return &pb.Value{ValueType: &pb.Value_ArrayValue{ArrayValue: &pb.ArrayValue{Values: values}}}, nil
}

// Scalar returns a null, a boolean, a string, or a number that Firestore has. For all else it returns nil.
func Scalar(v driver.Value) *pb.Value {
	switch v.Kind() {
	case driver.Null:
		return &pb.Value{ValueType: &pb.Value_NullValue{}}
	case driver.Bool:
		return &pb.Value{ValueType: &pb.Value_BooleanValue{BooleanValue: v == driver.BoolValue(true)}}
	case driver.String:
		return String(v.Text())
	case driver.Number:
		if n, err := strconv.ParseInt(v.Text(), 10, 64); err == nil {
			return &pb.Value{ValueType: &pb.Value_IntegerValue{IntegerValue: n}}
		}
		if f, err := strconv.ParseFloat(v.Text(), 64); err == nil && fromDouble(f) == v {
			return &pb.Value{ValueType: &pb.Value_DoubleValue{DoubleValue: f}}
		}
		return nil
	case driver.Absent, driver.Array, driver.Object, driver.Opaque:
		return nil
	default:
		return nil
	}
}

// Round returns the nearest number that [Scalar] accepts, for one within a double's range.
func Round(number driver.Value) driver.Value {
	if Scalar(number) != nil {
		return number
	}
	f, _ := strconv.ParseFloat(number.Text(), 64) // It is a decimal, and in range.
	return fromDouble(f)
}

// fromDouble returns the zero Value for NaN and the infinities. Where a double could be an
// integer it is read exactly, since that is how Firestore compares the two.
func fromDouble(f float64) driver.Value {
	if f == math.Trunc(f) && math.Abs(f) < 1<<63 {
		return driver.IntValue(int64(f))
	}
	v, _ := driver.FloatValue(f)
	return v
}

// String returns a string value.
func String(s string) *pb.Value { return &pb.Value{ValueType: &pb.Value_StringValue{StringValue: s}} }

// Map returns a map value.
func Map(fields map[string]*pb.Value) *pb.Value {
	return &pb.Value{ValueType: &pb.Value_MapValue{MapValue: &pb.MapValue{Fields: fields}}}
}
