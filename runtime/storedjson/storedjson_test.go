package storedjson_test

import (
	"errors"
	"strings"
	"testing"

	bank "github.com/celerity-dsgen/dsgen/examples/recipes/store"
	"github.com/celerity-dsgen/dsgen/runtime/datastore"
	"github.com/celerity-dsgen/dsgen/runtime/memory"
	"github.com/celerity-dsgen/dsgen/runtime/storedjson"
	fleet "github.com/celerity-dsgen/dsgen/testdata/golden/gen-code-types/store"
)

func again[T any](r storedjson.Repository[T], text string) (string, error) {
	data := []byte(text)
	item, err := storedjson.Unmarshal(r, data)
	if clear(data); err == nil {
		data, err = storedjson.Marshal(r, item)
	}
	return string(data), err
}

func TestAnItemComesBackAsItIsStored(t *testing.T) {
	const key = `{"region":"eu","seenAt":"2026-03-01T12:00:00.000000000Z"`
	for given, want := range map[string]string{
		key + `,"serial":9007199254740993,"expiresAt":1769860800,"more":[1.00000000000000000000000001,{"a":null}]}`: "",
		key + `,"_celerity_rev":"0123456789abcdef0123456789abcdef"}`:                                                key + "}",
		key + `,"owner":null}`: key + "}", // A null in an index field is stored as absent.
		" " + key + "\r\n}\n":  key + "}",
	} {
		if want == "" {
			want = given
		}
		if got, err := again(fleet.New(memory.New()).Devices, given); err != nil || got != want {
			t.Errorf("got %s, %v\nwant %s", got, err, want)
		}
	}
}

func TestEntitiesAndFaults(t *testing.T) {
	const entry = `{"accountId":"a","sk":"1","kind":"entry","amountCents":5,"refused":false}`
	db := bank.New(memory.New()).Bank
	if item, err := storedjson.Unmarshal(db, []byte(entry)); err != nil || item.(bank.BankEntry).AmountCents != 5 {
		t.Errorf("got %+v, %v", item, err)
	}
	if got, err := again(db.Entry, entry); err != nil || got != entry {
		t.Errorf("got %s, %v", got, err)
	}
	if _, err := again(db.Account, entry); !errors.Is(err, datastore.ErrNotFound) {
		t.Errorf("another entity: %v", err)
	}
	_, err := again(db, strings.Replace(entry, "5", "5.5", 1))
	if undecoded, _ := errors.AsType[*datastore.DecodeError](err); undecoded == nil || undecoded.Field != "amountCents" {
		t.Errorf("a fraction: %v", err)
	}
	for _, text := range []string{"", "null", "[]", entry[:30], entry + "}", strings.Replace(entry, `"a"`, "\"\xff\"", 1), `{"kind":"entry"}`} {
		if _, err := again(db, text); !errors.Is(err, datastore.ErrInvalidArgument) {
			t.Errorf("%q: %v", text, err)
		}
	}
}
