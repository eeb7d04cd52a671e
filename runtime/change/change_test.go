package change_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	bank "github.com/celerity-dsgen/dsgen/examples/recipes/store"
	"github.com/celerity-dsgen/dsgen/runtime/change"
	"github.com/celerity-dsgen/dsgen/runtime/datastore"
	"github.com/celerity-dsgen/dsgen/runtime/memory"
)

func is(t *testing.T, err, want error) {
	t.Helper()
	if !errors.Is(err, want) {
		t.Fatalf("got the error %v, want %v", err, want)
	}
}

func same[V comparable](t *testing.T, got, want V) {
	t.Helper()
	if got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

// spell gives an event's kind, key and items in a line, or the class of its error.
func spell[T, K any](e change.Event[T, K], err error) string {
	for _, class := range []error{datastore.ErrNotFound, datastore.ErrNotSupported, datastore.ErrInvalidArgument} {
		if errors.Is(err, class) {
			return class.Error()
		}
	}
	text := fmt.Sprint(e.Kind, " ", e.Key)
	for _, side := range []datastore.Opt[datastore.Record[T]]{e.Old, e.New} {
		record, ok := side.Get()
		if !ok {
			text += " -"
			continue
		}
		switch item := any(record.Item).(type) {
		case bank.BankAccount:
			text += fmt.Sprint(" account:", item.BalanceCents)
		case bank.BankEntry:
			text += fmt.Sprint(" entry:", item.AmountCents)
		case bank.BankUnknown:
			text += " unknown:" + item.Kind
		}
	}
	if undecoded, ok := errors.AsType[*datastore.DecodeError](err); ok {
		return text + " cannot decode " + undecoded.Field
	} else if err != nil {
		return err.Error()
	}
	return text
}

func TestCelerityRecords(t *testing.T) {
	const (
		keys    = `"accountId":"a","sk":"k"`
		account = `{` + keys + `,"kind":"account","balanceCents":9007199254740993}`
		entry   = `{` + keys + `,"kind":"entry","amountCents":-1}`
		broken  = `{` + keys + `,"kind":"entry","amountCents":"1"}`
		invalid = "invalid argument"
	)
	body := func(old, now string) string {
		return `{"keys":{` + keys + `},"oldItem":` + old + `,"newItem":` + now + `}`
	}
	db := bank.New(memory.New()).Bank
	for name, c := range map[string]struct{ eventType, body, union, entries string }{
		"an insert":             {"inserted", body("null", entry), "inserted {a k} - entry:-1", "inserted {a k} - entry:-1"},
		"another entity":        {"removed", body(account, "null"), "removed {a k} account:9007199254740993 -", "item not found"},
		"into the entity":       {"modified", body(account, entry), "modified {a k} account:9007199254740993 entry:-1", "inserted {a k} - entry:-1"},
		"out of the entity":     {"modified", body(entry, account), "modified {a k} entry:-1 account:9007199254740993", "removed {a k} entry:-1 -"},
		"an undeclared entity":  {"inserted", body("null", `{`+keys+`,"kind":"loan"}`), "inserted {a k} - unknown:loan", "item not found"},
		"keys alone":            {"modified", `{"keys":{` + keys + `}}`, "modified {a k} - -", "not supported"},
		"an item that misfits":  {"modified", body(broken, entry), "modified {a k} - entry:-1 cannot decode amountCents", "modified {a k} - entry:-1 cannot decode amountCents"},
		"a bucket's event":      {"created", body("null", entry), invalid, invalid},
		"no keys":               {"removed", `{}`, invalid, invalid},
		"a key too many":        {"removed", `{"keys":{` + keys + `,"id":"1"}}`, invalid, invalid},
		"a key of another type": {"removed", `{"keys":{"accountId":1,"sk":"k"}}`, invalid, invalid},
		"another key's item":    {"inserted", body("null", strings.Replace(entry, `"k"`, `"x"`, 1)), invalid, invalid},
		"an item that is text":  {"inserted", body("null", `"x"`), invalid, invalid},
		"cut short":             {"inserted", body("null", entry)[:70], invalid, invalid},
		"empty":                 {"inserted", "", invalid, invalid},
	} {
		t.Run(name, func(t *testing.T) {
			same(t, spell(change.FromCelerity(db, c.eventType, []byte(c.body))), c.union)
			same(t, spell(change.FromCelerity(db.Entry, c.eventType, []byte(c.body))), c.entries)
		})
	}
}

func TestDynamoDBRecords(t *testing.T) {
	const (
		keys    = `"dynamodb": { "Keys": { "accountId": { "S": "a" }, "sk": { "S": "k" } } }`
		invalid = "invalid argument"
	)
	for record, want := range map[string]string{
		`{"eventName":"REMOVE",` + keys + `}`: "removed {a k} - -",
		`{"eventName":"REMOVE","userIdentity":{"type":"Service","principalId":"dynamodb.amazonaws.com"},` + keys + `}`: "expired {a k} - -",
		`{"eventName":"REMOVE","userIdentity":{"Type":"Service","PrincipalId":"dynamodb.amazonaws.com"},` + keys + `}`: "expired {a k} - -",
		`{"eventName":"REMOVE","userIdentity":{"type":"Service","principalId":"other"},` + keys + `}`:                  "removed {a k} - -",
		`{"eventName":"REMOVE","userIdentity":null,` + keys + `}`:                                                      "removed {a k} - -",
		`{"Records":[{"eventName":"REMOVE",` + keys + `}]}`:                                                            invalid,
		`{"eventName":"ObjectCreated:Put",` + keys + `}`:                                                               invalid,
		`{"eventName":"REMOVE","dynamodb":{"Keys":{"accountId":"SECRET","sk":"k"}}}`:                                   invalid,
		`{"eventName":"REMOVE","dynamodb":{"Keys":{"id":{"S":"SECRET"}}}}`:                                             invalid,
		`{"eventName":"REMOVE"}`: invalid,
		`SECRET`:                 invalid,
	} {
		event, err := change.FromDynamoDB(bank.New(memory.New()).Bank, record)
		if got := spell(event, err); got != want || err != nil && strings.Contains(err.Error(), "SECRET") {
			t.Errorf("%s: got %s (%v), want %s", record, got, err, want)
		}
	}
}

func TestAnEventsRevisionGuardsAWrite(t *testing.T) {
	ctx, d := t.Context(), memory.New()
	users, feed := bank.New(d).Users, d.Watch("users")
	for credits := range int64(2) {
		_, err := users.PutItem(ctx, bank.User{ID: "u", Credits: datastore.Some(credits)})
		is(t, err, nil)
	}
	var outcomes []error
	is(t, feed.Deliver(memory.InOrder, func(c memory.Change) error {
		event, err := change.FromCelerity(users, c.EventType, c.Body)
		now, _ := event.New.Get()
		same(t, now.Item.Extra.String(), "map[]")
		outcomes = append(outcomes, users.DeleteItem(ctx, event.Key, datastore.IfUnchanged(now.Revision)))
		return err
	}), nil)
	is(t, outcomes[0], datastore.ErrConditionFailed)
	is(t, outcomes[1], nil)
}
