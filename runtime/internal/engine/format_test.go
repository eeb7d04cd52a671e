package engine

import (
	"encoding/base64"
	"errors"
	"testing"

	"github.com/celerity-dsgen/dsgen/runtime/driver"
)

// Clients hold cursors, and stores hold digests, across an upgrade.
func TestStoredFormatsDoNotChange(t *testing.T) {
	filter := Combine(driver.Or, 2, func(i int) Condition {
		return Compare([]driver.Operator{driver.Contains, driver.IsNull}[i], driver.Path{"a", "b"}, []Operand{text("x"), {}}[i])
	})
	q := testTable().Query("", text("p")).Within(driver.Ge, text("a")).Filter(filter).Descending()
	if got, want := q.cursor(item("p", "k")), "AQFr9r7iiAoG0UVNJJ_I"; got != want {
		t.Errorf("the cursor is %s, want %s", got, want)
	}
	key := driver.Key{Partition: driver.StringValue("p"), Sort: driver.StringValue("k")}
	writes := []driver.Write{
		{Kind: driver.PutItem, Key: key, Item: item("p", "k"), Guard: driver.Guard{NotExists: true}, Stamp: newStamp()},
		{
			Kind: driver.UpdateItem, Key: key, Guard: driver.Guard{Exists: true, Unchanged: true, Revision: "r", If: filter.node},
			Updates: []driver.Update{{Kind: driver.Increment, Path: driver.Path{"n"}, Value: driver.IntValue(1)}},
		},
	}
	if got, want := digest(writes), "69c798cad3f84e3b707008427653c83b79a1db033f7a74208c666654b77b4364"; got != want {
		t.Errorf("the digest is %s, want %s", got, want)
	}
}

func TestDigestIgnoresTheOrderOfMembersAndUpdates(t *testing.T) {
	digestOf := func(names ...string) string {
		var b driver.Builder
		var updates []driver.Update
		b.Open("object", driver.Object)
		for _, name := range names {
			b.Add(name, driver.StringValue(name))
			updates = append(updates, driver.Update{Kind: driver.Remove, Path: driver.Path{name}})
		}
		b.Close()
		writes := []driver.Write{{Kind: driver.PutItem, Item: b.Finish(driver.Object)}, {Kind: driver.UpdateItem, Updates: updates}}
		sortMembers(writes)
		return digest(writes)
	}
	if digestOf("a", "b") != digestOf("b", "a") || digestOf("a", "b") == digestOf("a", "c") {
		t.Fatal("the digest depends on the order of members, or not on their values")
	}
}

// The checksum is no secret, so the fuzzer is given the means to forge it.
func FuzzForgedCursorStaysInsideItsQuery(f *testing.F) {
	for _, seed := range []string{"\x01\x01c", "\x01\x01z", "\x01\x00", "\x02\x01c", "\x01\x02c\xff", "\x01\x01c\x01c", "\x01\xff\xff\xff\xff\x0f", ""} {
		f.Add([]byte(seed))
	}
	q := testTable().Query("", text("p")).Within(driver.Between, text("b"), text("d"))
	f.Fuzz(func(t *testing.T, payload []byte) {
		position, err := q.position(base64.RawURLEncoding.EncodeToString(append(payload, q.checksum(payload)...)))
		if errors.Is(err, driver.ErrInvalidCursor) {
			if string(payload) == "\x01\x01c" {
				t.Fatal("a sound cursor was refused")
			}
			return
		}
		if sk := position.Field("sk").Text(); err != nil || position != item("p", sk) || sk < "b" || sk > "d" {
			t.Fatalf("%q gave the position %v, %v", payload, position, err)
		}
	})
}
