package document_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/celerity-dsgen/dsgen/runtime/cosmos/internal/document"
	"github.com/celerity-dsgen/dsgen/runtime/driver"
	"github.com/celerity-dsgen/dsgen/runtime/internal/jsonwire"
)

func parse(t *testing.T, text string) driver.Value {
	t.Helper()
	v, err := jsonwire.Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	return v
}

// Stored data depends on each of these, so none may ever change.
func TestStoredForm(t *testing.T) {
	key := func(partition, sort string) driver.Key {
		return driver.Key{Partition: parse(t, partition), Sort: parse(t, sort)}
	}
	long := driver.StringValue(strings.Repeat("a", 256))
	for _, c := range [][2]string{
		{
			string(document.Encode(key(`"c/1"`, `"ORDER#é 1"`), parse(t, `{"id":1}`), "s", document.Never)),
			`{"id":"ORDER~23~C3~A9~201","partition":"c~2F1","ttl":-1,"position":"c~2F1 ORDER#~C3~A9!201","stamp":"s","size":49,"item":{"id":1}}`,
		},
		{document.ID(driver.Key{Partition: driver.StringValue(".a.b.")}), "~2Ea.b~2E"},
		{document.Position(key(`-1.5`, `120.5`)), "-1.5 P5031205"},
		{document.Position(key(`1`, `-0.012`)), "1 N50087_"},
		{document.Position(key(`1`, `0`)), "1 O"},
		{document.Name(long), strings.Repeat("a", 128) + "~~02d7160d77e18c6447be80c2e355c7ed4388545271702c50253b0914c65ce5fe"},
		{
			string(document.Receipt("p", &driver.Receipt{Key: "abc", Digest: "d"})),
			`{"id":"~receipt-ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad","partition":"p","ttl":90000,"stamp":"d"}`,
		},
		{
			string(document.Keys(driver.Keys{Partition: driver.KeyField{Name: "pk", Kind: driver.Number}})),
			`{"id":"~keys","partition":"~keys","ttl":-1,"item":{"partition":{"field":"pk","type":"number"}}}`,
		},
	} {
		if c[0] != c[1] {
			t.Errorf("got  %s\nwant %s", c[0], c[1])
		}
	}
}

func TestPositionsOrderAsKeysDo(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	letters := []rune("\x00 !\"0A~\x7fé\ud7ff\ue000\uffff😀")
	for name, next := range map[string]func() driver.Value{
		"strings": func() driver.Value {
			text := make([]rune, 1+random.IntN(3))
			for i := range text {
				text[i] = letters[random.IntN(len(letters))]
			}
			return driver.StringValue(string(text))
		},
		"numbers": func() driver.Value {
			return parse(t, fmt.Sprintf("%de%d", random.IntN(260)-130, []int{-130, -2, -1, 0, 1, 123}[random.IntN(6)]))
		},
	} {
		t.Run(name, func(t *testing.T) {
			for range 20_000 {
				partition, a, b := next(), next(), next()
				x, y := document.Position(driver.Key{Partition: partition, Sort: a}), document.Position(driver.Key{Partition: partition, Sort: b})
				if cmp.Compare(x, y) != driver.Compare(a, b) || (document.Name(a) == document.Name(b)) != (a == b) {
					t.Fatalf("%q and %q have the positions %q and %q", a.Text(), b.Text(), x, y)
				}
				if within := x >= document.Position(driver.Key{Partition: b}) && x < document.PastPartition(b); within != (b == partition) {
					t.Fatalf("%q is in the partition %q: %v", x, b.Text(), within)
				}
			}
		})
	}
}

func TestTTL(t *testing.T) {
	for expiry, want := range map[string]int64{
		`1060`: 60 + document.Grace, `1060.5`: 61 + document.Grace, `1`: document.Grace,
		`0`: document.Never, `-5`: document.Never, `"1060"`: document.Never, `null`: document.Never, `1e13`: document.Never,
	} {
		if got := document.TTL(parse(t, expiry), time.Unix(1000, 0)); got != want {
			t.Errorf("an expiry of %s has the ttl %d, want %d", expiry, got, want)
		}
	}
}

func FuzzParsePageAgreesWithEncodingJSON(f *testing.F) {
	f.Add(`{"a":"]}\"\\","b":[{"c":[]}]}`, `"e"`)
	f.Add(`{}`, `"\`)
	f.Fuzz(func(t *testing.T, item, etag string) {
		_, _ = document.ParsePage(nil, []byte(item)) // Whatever it is, it must not panic.
		page, err := json.MarshalIndent(map[string]any{"Documents": []any{map[string]any{"item": json.RawMessage(item), "_etag": etag}}}, "", " ")
		if err != nil {
			return
		}
		var want struct {
			Documents []struct {
				Item json.RawMessage
				ETag string `json:"_etag"`
			}
		}
		if err := json.Unmarshal(page, &want); err != nil {
			return // It nests too deep.
		}
		got, err := document.ParsePage(nil, page)
		if err != nil || len(got) != 1 || strings.TrimSpace(got[0].Item) != string(want.Documents[0].Item) || got[0].ETag != want.Documents[0].ETag {
			t.Fatalf("got %+v, %v from %s", got, err, page)
		}
		if _, err := document.ParsePage(nil, page[:len(page)-1]); err == nil {
			t.Fatal("a page that was cut short was read")
		}
	})
}
