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

// Fields returns the stored form of an object's members, which lie inside depth containers.
func Fields(object driver.Value, depth int) (map[string]*pb.Value, error) {
	fields := map[string]*pb.Value{}
	for name, member := range object.All() {
		if name = firestoreindex.FieldName(name); len(name) > firestoreindex.MaxName {
			return nil, Unsupported("a field name over 1,500 bytes")
		}
		var err error
		if fields[name], err = Encode(member, depth); err != nil {
			return nil, err
		}
	}
	return fields, nil
}

// Encode returns the stored form of a value that lies inside depth containers.
func Encode(v driver.Value, depth int) (*pb.Value, error) {
	if scalar := Scalar(v); scalar != nil {
		return scalar, nil
	}
	if v.Kind() == driver.Opaque {
		store, data, _ := v.Opaque()
		native := new(pb.Value)
		if store != Store || proto.Unmarshal([]byte(data), native) != nil {
			return nil, Unsupported("a value that only " + store + " has")
		}
		return native, nil
	}
	if depth >= maxDepth {
		return nil, errDepth
	}
	switch v.Kind() {
	case driver.Number:
		return Map(map[string]*pb.Value{numberWrapper: String(v.Text())}), nil
	case driver.Object:
		fields, err := Fields(v, depth+1)
		return Map(fields), err
	default:
		return encodeArray(v, depth+1)
	}
}

func encodeArray(array driver.Value, depth int) (*pb.Value, error) {
	var values []*pb.Value
	for _, element := range array.All() {
		var value *pb.Value
		var err error
		if element.Kind() == driver.Array {
			value, err = Encode(element, depth+1)
			value = Map(map[string]*pb.Value{arrayWrapper: value})
		} else {
			value, err = Encode(element, depth)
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
	}
	return nil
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
