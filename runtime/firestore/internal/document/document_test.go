package document

import (
	"maps"
	"math"
	"testing"

	pb "cloud.google.com/go/firestore/apiv1/firestorepb"
	"google.golang.org/protobuf/proto"
	"pgregory.net/rapid"

	"github.com/celerity-dsgen/dsgen/runtime/driver"
)

func read(message []byte) (driver.Item, error) {
	var r Reader
	r.Reset(string(message))
	return driver.ReadItem(&r)
}

func draw(t *rapid.T, kind driver.Kind, depth int) driver.Value {
	names := rapid.SampledFrom([]string{"", "~", "a", "__type__", numberWrapper, arrayWrapper, "~" + arrayWrapper, "_celerity_expires"})
	switch kind {
	case driver.Null:
		return driver.NullValue()
	case driver.Bool:
		return driver.BoolValue(rapid.Bool().Draw(t, "bool"))
	case driver.Number:
		v, _ := driver.ParseNumber(rapid.StringMatching(`-?[0-9]{1,22}(\.[0-9]{1,18})?(e-?[0-9]{1,2})?`).Draw(t, "number"))
		return v
	case driver.String:
		return driver.StringValue(rapid.OneOf(rapid.Just("1"), rapid.StringN(0, 200, -1)).Draw(t, "string"))
	}
	var b driver.Builder
	for _, name := range rapid.SliceOfNDistinct(names, 0, depth, rapid.ID).Draw(t, "names") {
		if kind == driver.Array {
			name = ""
		}
		b.Add(name, draw(t, driver.Kind(rapid.IntRange(int(driver.Null), int(driver.Object)).Draw(t, "kind")), depth-1))
	}
	return b.Finish(kind)
}

func equal(a, b driver.Value) bool {
	members := func(v driver.Value) map[any]driver.Value {
		all := map[any]driver.Value{}
		for name, member := range v.All() {
			if v.Kind() == driver.Array {
				all[len(all)] = member
			} else {
				all[name] = member
			}
		}
		return all
	}
	return a.Kind() == b.Kind() && a.Text() == b.Text() && maps.EqualFunc(members(a), members(b), equal)
}

func TestItemsAreReadAsWritten(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		item := draw(t, driver.Object, 4)
		fields, err := Fields(item)
		if err != nil {
			t.Fatal(err)
		}
		message, _ := proto.Marshal(&pb.Document{Fields: fields})
		if got, err := read(message); err != nil || !equal(got.Fields, item) {
			t.Fatalf("got %v and %v, want %v", got.Fields, err, item)
		}
	})
}

// A float64 or an int64 of the application's can then always be a key, a bound or an operand.
func TestEveryGoNumberIsAScalar(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		f := rapid.OneOf(rapid.Float64(), rapid.SampledFrom([]float64{-1 << 63, 1 << 63, 1 << 62, 1e23})).Draw(t, "float")
		float, finite := driver.FloatValue(f)
		if finite && Scalar(float) == nil || Scalar(driver.IntValue(rapid.Int64().Draw(t, "integer"))) == nil {
			t.Fatal("it is not")
		}
	})
}

func TestDoublesOfOtherPrograms(t *testing.T) {
	for f, want := range map[float64]string{2: "2", math.Copysign(0, -1): "0", 1 << 62: "4611686018427387904", 1e23: "100000000000000000000000"} {
		if got := fromDouble(f).Text(); got != want {
			t.Errorf("%v is read as %s, want %s", f, got, want)
		}
	}
}

func TestVectorIsKeptWhole(t *testing.T) {
	vector := Map(map[string]*pb.Value{"__type__": String("__vector__"), "value": {ValueType: &pb.Value_ArrayValue{ArrayValue: &pb.ArrayValue{
		Values: []*pb.Value{{ValueType: &pb.Value_DoubleValue{DoubleValue: 1}}},
	}}}})
	message, _ := proto.Marshal(&pb.Document{Fields: map[string]*pb.Value{"v": vector}})
	item, _ := read(message)
	if got, err := Encode(item.Fields.Field("v"), "v"); err != nil || !proto.Equal(got, vector) {
		t.Errorf("got %v and %v", got, err)
	}
}

func sampleMessage() []byte {
	message, _ := proto.Marshal(&pb.Document{Name: "n", UpdateTime: UpdateTime("1000000001"), Fields: map[string]*pb.Value{
		"a": Map(map[string]*pb.Value{"b": String("c"), "d": {ValueType: &pb.Value_DoubleValue{DoubleValue: math.NaN()}}}),
	}})
	return message
}

func TestMessageCutShortIsAnError(t *testing.T) {
	message := sampleMessage()
	for n := range len(message) + 1 {
		if _, err := read(message[:n]); (err == nil) != (proto.Unmarshal(message[:n], new(pb.Document)) == nil) {
			t.Errorf("after %d bytes got %v, unlike package proto", n, err)
		}
	}
}

func FuzzReader(f *testing.F) {
	f.Add(sampleMessage())
	f.Fuzz(func(t *testing.T, message []byte) {
		var r Reader
		r.Reset(string(message))
		first, err := driver.ReadItem(&r)
		r.Rewind()
		if second, _ := driver.ReadItem(&r); err == nil && first != second {
			t.Errorf("got %v, and %v after rewinding", first, second)
		}
	})
}
