package drivertest

import (
	"encoding/json"
	"errors"
	"strings"
	"time"

	"github.com/celerity-dsgen/dsgen/runtime/driver"
)

// rawTable is a table without the runtime and the generated codecs above it.
type rawTable struct {
	driver.Table
	schema driver.Schema
}

// plant stores an item with the given JSON fields, as another version of the application might.
func (e *env) plant(sk, fields string) {
	e.Helper()
	e.ok(e.tryPlant(e.raw, e.keyed(sk, fields)))
}

// plantIn stores a whole JSON item in any table.
func (e *env) plantIn(table rawTable, text string) {
	e.Helper()
	e.ok(e.tryPlant(table, e.parse(text)))
}

func (e *env) tryPlant(table rawTable, fields map[string]any) error {
	v := toValue(fields)
	k, _ := table.schema.Of(v)
	w := &driver.Write{Kind: driver.PutItem, Key: k, Item: v, Stamp: randomHex(16)}
	return persist(func() error { return errOf(table.Write(e.ctx, w)) })
}

// persist calls a driver again where it asks for that, as the runtime would.
func persist(call func() error) error {
	err := call()
	for pause := 10 * time.Millisecond; pause < 5*time.Second && (driver.IsTransient(err) || errors.Is(err, driver.ErrContended)); pause *= 2 {
		time.Sleep(pause)
		err = call()
	}
	return err
}

// wantStored checks all that is stored under a sort key, beside the keys and the revision.
func (e *env) wantStored(sk, fields string) {
	e.Helper()
	e.wantFields(e.raw, e.keyed(sk, fields))
}

// wantStoredIn checks a whole JSON item in any table.
func (e *env) wantStoredIn(table rawTable, text string) {
	e.Helper()
	e.wantFields(table, e.parse(text))
}

func (e *env) wantFields(table rawTable, fields map[string]any) {
	e.Helper()
	want := toValue(fields)
	k, _ := table.schema.Of(want)
	equal(e, "the stored item", fieldsOf(e.read(table, k)), fromValue(want))
}

// stored returns what the store holds under a sort key: the zero Item if nothing.
func (e *env) stored(sk string) driver.Item {
	e.Helper()
	return e.read(e.raw, driver.Key{Partition: driver.StringValue(partition), Sort: driver.StringValue(sk)})
}

func (e *env) read(table rawTable, k driver.Key) driver.Item {
	e.Helper()
	var stored driver.Item
	err := persist(func() error {
		return table.Get(e.ctx, k, func(r driver.Reader) (err error) {
			stored, err = driver.ReadItem(r)
			return err
		})
	})
	if !errors.Is(err, driver.ErrNotFound) {
		e.ok(err)
	}
	return stored
}

// wantRefused checks that a call fails, naming any given words, and leaves an item or its absence as it was.
func (e *env) wantRefused(sk string, want error, call func() error, words ...string) {
	e.Helper()
	before := e.stored(sk)
	err := call()
	e.wantErr(err, want)
	e.wantMention(err, words...)
	after := e.stored(sk)
	equal(e, "the item after a refusal", fieldsOf(after), fieldsOf(before))
	equal(e, "the revision after a refusal", after.Revision, before.Revision)
}

func (e *env) keyed(sk, text string) map[string]any {
	e.Helper()
	fields := e.parse(text)
	fields["pk"], fields["sk"] = partition, sk
	return fields
}

func (e *env) parse(text string) map[string]any {
	e.Helper()
	var fields map[string]any
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	e.ok(decoder.Decode(&fields))
	return fields
}

// fieldsOf returns an item's fields without its revision, or nil if there is no item.
func fieldsOf(stored driver.Item) any {
	fields, ok := fromValue(stored.Fields).(map[string]any)
	if !ok {
		return nil
	}
	delete(fields, driver.RevisionField)
	return fields
}

// toValue converts the values of encoding/json, and passes a driver.Value through.
func toValue(v any) driver.Value {
	var b driver.Builder
	switch v := v.(type) {
	case driver.Value:
		return v
	case bool:
		return driver.BoolValue(v)
	case string:
		return driver.StringValue(v)
	case json.Number:
		number, _ := driver.ParseNumber(v.String())
		return number
	case []any:
		for _, element := range v {
			b.Add("", toValue(element))
		}
		return b.Finish(driver.Array)
	case map[string]any:
		for name, member := range v {
			b.Add(name, toValue(member))
		}
		return b.Finish(driver.Object)
	default:
		return driver.NullValue()
	}
}

// fromValue returns a form in which the order of an object's members does not count.
func fromValue(v driver.Value) any {
	switch v.Kind() {
	case driver.Bool:
		return v == driver.BoolValue(true)
	case driver.String:
		return v.Text()
	case driver.Number:
		return json.Number(v.Text())
	case driver.Array:
		elements := []any{}
		for _, element := range v.All() {
			elements = append(elements, fromValue(element))
		}
		return elements
	case driver.Object:
		members := map[string]any{}
		for name, member := range v.All() {
			members[name] = fromValue(member)
		}
		return members
	case driver.Opaque:
		store, data, _ := v.Opaque()
		return [2]string{store, data}
	case driver.Absent, driver.Null:
		fallthrough
	default:
		return nil
	}
}

// asJSON returns an item's declared fields, without the marks that its Extra carries.
func (e *env) asJSON(it any) map[string]any {
	e.Helper()
	text, err := json.Marshal(it)
	e.ok(err)
	return e.parse(string(text))
}
