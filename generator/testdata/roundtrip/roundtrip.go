// Package roundtrip puts random items through a generated package that it knows only by reflection.
package roundtrip

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/netip"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/celerity-dsgen/dsgen/runtime/datastore"
	"github.com/celerity-dsgen/dsgen/runtime/memory"
)

// Run checks that items of each type come back as they were, from the client's only
// datastore and from encoding/json.
func Run[C any](t *testing.T, newClient func(datastore.Driver, ...datastore.Option) *C, items ...any) {
	if len(items) == 0 {
		t.Fatal("no item types")
	}
	repository := reflect.ValueOf(newClient(memory.New())).Elem().Field(0)
	ctx, random := reflect.ValueOf(t.Context()), rand.New(rand.NewPCG(1, 2))
	for _, zero := range items {
		for range 30 {
			item := reflect.New(reflect.TypeOf(zero)).Elem()
			fill(random, item, true)
			put := repository.MethodByName("PutItem").Call([]reflect.Value{ctx, item})
			get, key := repository.MethodByName("GetItem"), item.MethodByName("Key").Call(nil)[0]
			if key.Type() != get.Type().In(1) {
				key = key.MethodByName("TableKey").Call(nil)[0]
			}
			got := get.Call([]reflect.Value{ctx, key})
			if !put[1].IsNil() || !got[2].IsNil() || !reflect.DeepEqual(got[0].Interface(), item.Interface()) {
				t.Fatalf("put %+v (%v)\ngot %+v (%v)", item, put[1], got[0], got[2])
			}

			item.SetZero()
			fill(random, item, false)
			text, err := json.Marshal(item.Interface())
			decoded := reflect.New(item.Type())
			if err == nil {
				err = json.Unmarshal(text, decoded.Interface())
			}
			if err != nil || !reflect.DeepEqual(decoded.Elem().Interface(), item.Interface()) {
				t.Fatalf("marshalled %+v\nas %s\ngot %+v (%v)", item, text, decoded.Elem(), err)
			}
		}
	}
}

// fill makes v random. Stored values have undeclared fields, which JSON leaves out, and
// no null at the top, which an index would drop.
func fill(random *rand.Rand, v reflect.Value, stored bool) {
	var fillAt func(v reflect.Value, depth int, element bool)
	fillAt = func(v reflect.Value, depth int, element bool) {
		switch target := v.Addr().Interface().(type) {
		case *time.Time:
			*target = time.Unix(random.Int64N(1<<15)*24*60*60, 0).UTC() // Every format holds a whole day.
			return
		case *netip.Addr:
			*target = netip.AddrFrom4([4]byte{10, 0, 0, byte(random.Uint32())})
			return
		case *[]byte:
			*target = []byte{0, byte(random.Uint32())}
			return
		case *[]string:
			*target = []string{"\"é\n", fmt.Sprint(random.Int())} // These are in order, as a set is read.
			return
		case *datastore.Extra:
			if stored && random.IntN(2) == 0 {
				target.Set("undeclared", []any{random.Int64(), nil})
			}
			return
		}
		switch v.Kind() {
		case reflect.String:
			v.SetString(fmt.Sprint("\"é\n", random.Int()))
		case reflect.Int64:
			v.SetInt(int64(random.Uint64()))
		case reflect.Float64:
			v.SetFloat(random.NormFloat64())
		case reflect.Bool:
			v.SetBool(random.IntN(2) == 0)
		case reflect.Interface:
			v.Set(reflect.ValueOf(map[string]any{"any": true}))
		case reflect.Slice:
			n := random.IntN(3)
			v.Set(reflect.MakeSlice(v.Type(), n, n))
			for i := range n {
				fillAt(v.Index(i), depth+1, true)
			}
		case reflect.Map:
			value := reflect.New(v.Type().Elem()).Elem()
			fillAt(value, depth+1, true)
			v.Set(reflect.MakeMap(v.Type()))
			v.SetMapIndex(reflect.ValueOf("a.b"), value)
		case reflect.Struct:
			if !strings.HasPrefix(v.Type().Name(), "Opt[") {
				for _, field := range v.Fields() {
					fillAt(field, depth+1, false)
				}
			} else if choice := random.IntN(4); choice == 0 && (depth > 1 || !stored) {
				_ = json.Unmarshal([]byte("null"), v.Addr().Interface()) // An Opt always takes null.
			} else if choice > 1 || element {
				fillAt(v.Addr().MethodByName("Ensure").Call(nil)[0].Elem(), depth, false)
			}
		}
	}
	fillAt(v, 0, false)
}
