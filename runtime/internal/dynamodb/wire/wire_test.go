package wire_test

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"maps"
	"math/big"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/feature/dynamodb/attributevalue"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"
	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"pgregory.net/rapid"

	"github.com/celerity-dsgen/dsgen/runtime/driver"
	"github.com/celerity-dsgen/dsgen/runtime/internal/dynamodb/wire"
)

func TestMain(m *testing.M) {
	// The command line, which is parsed later, can give another seed.
	if err := errors.Join(flag.Set("rapid.seed", "1"), flag.Set("rapid.nofailfile", "true")); err != nil {
		panic(err)
	}
	m.Run()
}

var (
	anyText = rapid.OneOf(rapid.String(), rapid.StringOf(rapid.SampledFrom([]rune("a\"\\/\n\x00\x7f<é\u2028😀"))),
		rapid.Map(rapid.IntRange(4000, 5000), func(n int) string { return strings.Repeat("x", n) }))
	anyName   = rapid.StringN(1, 8, -1)
	anyNumber = rapid.StringMatching(`-?[1-9][0-9]{0,18}(\.[0-9]{1,19})?([eE][-+]?[0-9]{1,2})?|0|[1-9][0-9]{37}`)
	anyBytes  = rapid.SliceOfN(rapid.Byte(), 1, 9)
)

func anyAttribute(depth int) *rapid.Generator[types.AttributeValue] {
	return rapid.Custom(func(t *rapid.T) types.AttributeValue {
		switch rapid.IntRange(0, 7+2*min(depth, 1)).Draw(t, "type") {
		case 0:
			return &types.AttributeValueMemberS{Value: anyText.Draw(t, "S")}
		case 1:
			return &types.AttributeValueMemberN{Value: anyNumber.Draw(t, "N")}
		case 2:
			return &types.AttributeValueMemberBOOL{Value: rapid.Bool().Draw(t, "BOOL")}
		case 3:
			return &types.AttributeValueMemberNULL{Value: true}
		case 4:
			return &types.AttributeValueMemberB{Value: anyBytes.Draw(t, "B")}
		case 5:
			return &types.AttributeValueMemberSS{Value: rapid.SliceOfNDistinct(anyText, 1, 4, rapid.ID).Draw(t, "SS")}
		case 6:
			return &types.AttributeValueMemberNS{Value: rapid.SliceOfNDistinct(anyNumber, 1, 4, plain).Draw(t, "NS")}
		case 7:
			return &types.AttributeValueMemberBS{Value: rapid.SliceOfNDistinct(anyBytes, 1, 4, base64.StdEncoding.EncodeToString).Draw(t, "BS")}
		case 8:
			return &types.AttributeValueMemberL{Value: rapid.SliceOfN(anyAttribute(depth-1), 0, 4).Draw(t, "L")}
		default:
			return &types.AttributeValueMemberM{Value: rapid.MapOfN(anyName, anyAttribute(depth-1), 0, 4).Draw(t, "M")}
		}
	})
}

// plain spells a number without an exponent or spare zeros.
func plain(number string) string {
	exact, _ := new(big.Rat).SetString(number)
	places, _ := exact.FloatPrec()
	return exact.FloatString(places)
}

// meaning returns what an attribute holds, whatever the order of its sets and the spelling of its numbers.
func meaning(a types.AttributeValue) any {
	switch a := a.(type) {
	case *types.AttributeValueMemberS:
		return a.Value
	case *types.AttributeValueMemberN:
		return json.Number(plain(a.Value))
	case *types.AttributeValueMemberBOOL:
		return a.Value
	case *types.AttributeValueMemberB:
		return a.Value
	case *types.AttributeValueMemberSS:
		return setOf("SS", a.Value, rapid.ID)
	case *types.AttributeValueMemberNS:
		return setOf("NS", a.Value, plain)
	case *types.AttributeValueMemberBS:
		return setOf("BS", a.Value, base64.StdEncoding.EncodeToString)
	case *types.AttributeValueMemberL:
		list := []any{}
		for _, element := range a.Value {
			list = append(list, meaning(element))
		}
		return list
	case *types.AttributeValueMemberM:
		object := map[string]any{}
		for name, member := range a.Value {
			object[name] = meaning(member)
		}
		return object
	default:
		return nil
	}
}

func setOf[T any](tag string, members []T, text func(T) string) map[string]string {
	set := map[string]string{}
	for _, member := range members {
		set[text(member)] += tag
	}
	return set
}

// meaningOfValue is like meaning. Only the SDK can say what an opaque value holds.
func meaningOfValue(t *rapid.T, v driver.Value) any {
	switch v.Kind() {
	case driver.String:
		return v.Text()
	case driver.Number:
		return json.Number(v.Text())
	case driver.Bool:
		return v == driver.BoolValue(true)
	case driver.Array:
		list := []any{}
		for _, element := range v.All() {
			list = append(list, meaningOfValue(t, element))
		}
		return list
	case driver.Object:
		object := map[string]any{}
		for name, member := range v.All() {
			object[name] = meaningOfValue(t, member)
		}
		return object
	case driver.Opaque:
		_, data, _ := v.Opaque()
		a, err := attributevalue.UnmarshalJSON([]byte(data))
		must(t, err)
		return meaning(a)
	default:
		return nil
	}
}

func must(t rapid.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func read(text []byte) (driver.Item, error) {
	var r wire.Reader
	r.Reset(text)
	item := r.Item()
	return item, r.End()
}

func encode(item driver.Value) []byte {
	var b wire.Buffer
	b.Item(item, "")
	return b.Bytes
}

func TestAgreesWithTheSDKInBothDirections(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		item := rapid.MapOfN(anyName, anyAttribute(3), 0, 6).Draw(t, "item")
		want := meaning(&types.AttributeValueMemberM{Value: item})
		text, err := attributevalue.MarshalMapJSON(item)
		must(t, err)
		var spaced bytes.Buffer
		must(t, json.Indent(&spaced, text, " ", "\t"))
		for _, text := range [][]byte{text, spaced.Bytes()} {
			ours, err := read(text)
			must(t, err)
			if diff := cmp.Diff(want, meaningOfValue(t, ours.Fields), cmpopts.EquateEmpty()); diff != "" {
				t.Fatalf("reading what the SDK wrote (-want +got):\n%s", diff)
			}
			theirs, err := attributevalue.UnmarshalMapJSON(encode(ours.Fields))
			must(t, err)
			if diff := cmp.Diff(want, meaning(&types.AttributeValueMemberM{Value: theirs}), cmpopts.EquateEmpty()); diff != "" {
				t.Fatalf("the SDK reading what was written (-want +got):\n%s", diff)
			}
		}
	})
}

// The reader remembers an attribute's name and type from one item to the next, by its first bytes.
func TestItemsOfAPageAreReadAsEachIsAlone(t *testing.T) {
	alike := rapid.OneOf(rapid.StringMatching(`(longPrefix)?[ab"é]{1,2}`), rapid.StringMatching(`[a-z]{1,3}`))
	rapid.Check(t, func(t *rapid.T) {
		var texts [][]byte
		for _, item := range rapid.SliceOfN(rapid.MapOfN(alike, anyAttribute(1), 0, 60), 2, 8).Draw(t, "items") {
			text, err := attributevalue.MarshalMapJSON(item)
			must(t, err)
			texts = append(texts, text)
		}
		var r wire.Reader
		r.Reset(fmt.Appendf(nil, "[%s]", bytes.Join(texts, []byte(","))))
		for i := range r.Elements() {
			theirs, err := attributevalue.UnmarshalMapJSON(texts[i])
			must(t, err)
			if diff := cmp.Diff(meaning(&types.AttributeValueMemberM{Value: theirs}), meaningOfValue(t, r.Item().Fields)); diff != "" {
				t.Fatalf("item %d (-want +got):\n%s", i, diff)
			}
		}
		must(t, r.End())
	})
}

// From a reply's third item on, the reader knows the heads and takes a faster way.
func TestAnItemAmongOthersIsReadAsItIsAlone(t *testing.T) {
	const usual = `{"a":{"S":"x"},"_celerity_rev":{"S":"0123456789abcdef0123456789abcdef"},"n":{"N":"1"},"l":{"L":[{"S":"y"},{"N":"2"},{"M":{}}]},` +
		`"m":{"M":{"a":{"BOOL":true},"_celerity_rev":{"S":"z"}}},"_dsgen_empty":{"S":""},"aNameThatFillsFourWordsAndMore":{"S":""}}`
	var texts []string
	for at := range len(usual) {
		texts = append(texts, usual[:at]+usual[at+1:])
		for _, c := range []string{",", "}", "]", `"`, " ", "0", `\`, "\xff", `{"S":"w"}`, `"b":{"S":"w"}`} {
			texts = append(texts, usual[:at]+c+usual[at:], usual[:at]+c+usual[at+1:])
		}
	}
	for length := range 70 {
		for _, end := range []string{"", "é", `\"}`} {
			texts = append(texts, `{"a":{"S":"`+strings.Repeat("x", length)+end+`"}}`)
		}
	}
	for _, text := range texts {
		padded := text + strings.Repeat(" ", 100)
		want, wantErr := read([]byte(padded))
		var r wire.Reader
		reply := []byte(usual + usual + padded)
		r.Reset(reply)
		r.Item()
		r.Item()
		got := r.Item()
		if err := r.End(); (err == nil) != (wantErr == nil) || err == nil && got != want {
			t.Fatalf("%s: got %v, %v, want %v, %v", text, got, err, want, wantErr)
		}
	}
}

func TestOnlyLowerCaseHexDigitsMakeARevision(t *testing.T) {
	for at := range 32 {
		for c := range 256 {
			text := []byte(strings.Repeat("09af", 8))
			text[at] = byte(c)
			if want := strings.IndexByte("0123456789abcdef", byte(c)) >= 0; wire.IsRevision(string(text)) != want {
				t.Fatalf("%q: want %v", text, want)
			}
		}
	}
}

func TestStringsOfAPageOutliveTheReaderAndItsReply(t *testing.T) {
	var r wire.Reader
	var got, want []string
	for round := range 3 {
		var reply []byte
		for i := range 500 {
			want = append(want, "name", fmt.Sprint("text ", round, " of ", i))
			reply = fmt.Appendf(reply, `{"name":{"S":%q}}`, want[len(want)-1])
		}
		r.Reset(reply)
		for range 500 {
			r.StartItem()
			name, v := r.Next()
			got = append(got, name, v.Text())
			r.FinishItem()
		}
		must(t, r.End())
		clear(reply)
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

const sample = `{"s":{"S":"plain text"},"e":{"S":"a\"\u00e9\ud83d\ude00é"},"n":{"N":"-1.5"},"m":{"M":{"l":{"L":[{"NULL":true},{"BOOL":false},{"M":{}}]}}},` +
	`"_celerity_rev":{"L":[{"S":""}]},"b":{"B":"AP8="},"ss":{"SS":["b","a"]},"ns":{"NS":["1"]}}`

func TestEveryTruncationIsAnError(t *testing.T) {
	_, err := read([]byte(sample))
	must(t, err)
	for n := range len(sample) {
		if item, err := read([]byte(sample[:n])); err == nil || item != (driver.Item{}) {
			t.Errorf("cut to %q: got %v, %v", sample[:n], item, err)
		}
	}
}

func TestMalformedItemsAreErrors(t *testing.T) {
	for name, attribute := range map[string]string{
		"an unknown type":       `{"X":"secret"}`,
		"no type":               `{}`,
		"two types":             `{"S":"secret","N":"1"}`,
		"no wrapper":            `"secret"`,
		"a number that is text": `{"N":"secret"}`,
		"a bare number":         `{"N":1}`,
		"invalid UTF-8":         "{\"S\":\"secret\xff\"}",
		"a raw control":         "{\"S\":\"secret\x01\"}",
		"a bad escape":          `{"S":"secret\x"}`,
		"bad base64":            `{"B":"secret!"}`,
		"a trailing comma":      `{"L":[{"S":"secret"},]}`,
		"a missing comma":       `{"M":{"a":{"S":"secret"}"b":{"S":""}}}`,
		"endless nesting":       strings.Repeat(`{"L":[`, 300) + strings.Repeat(`]}`, 300),
	} {
		t.Run(name, func(t *testing.T) {
			if _, err := read([]byte(`{"a":` + attribute + `,"z":{"S":"some padding"}}`)); err == nil || strings.Contains(err.Error(), "secret") {
				t.Errorf("got %v, want an error that quotes nothing", err)
			}
		})
	}
}

func FuzzReader(f *testing.F) {
	f.Add([]byte(sample))
	f.Add([]byte(` { "a" : { "BS" : [ "AA==" ] } , "_dsgen_empty": {"N": "1E+2"} } `))
	f.Fuzz(func(t *testing.T, text []byte) {
		var skipper wire.Reader
		skipper.Reset(text)
		skipper.Skip()
		item, err := read(text)
		if err != nil {
			return
		}
		if !json.Valid(text) || skipper.End() != nil {
			t.Fatalf("read as an item, but valid JSON: %v; skipping: %v", json.Valid(text), skipper.Err())
		}
		if again, err := read(encode(item.Fields)); err != nil || again.Fields != item.Fields {
			t.Fatalf("written and read again: got %v, %v, want %v", again.Fields, err, item.Fields)
		}
	})
}

func TestRevisionIsHidden(t *testing.T) {
	const revision = "0123456789abcdef0123456789abcdef"
	for name, c := range map[string]struct{ stored, want string }{
		"hex digits": {`{"S":"` + revision + `"}`, revision},
		"upper case": {`{"S":"` + strings.ToUpper(revision) + `"}`, ""},
		"too short":  {`{"S":"` + revision[1:] + `"}`, ""},
		"a number":   {`{"N":"` + strings.Repeat("1", 32) + `"}`, ""},
		"an object":  {`{"M":{"_celerity_rev":{"S":"` + revision + `"}}}`, ""},
	} {
		t.Run(name, func(t *testing.T) {
			const nested = `"m":{"M":{"_celerity_rev":{"S":"kept"}}}`
			item, err := read([]byte(`{"_celerity_rev":` + c.stored + `,` + nested + `}`))
			must(t, err)
			if got := string(encode(item.Fields)); got != "{"+nested+"}" || item.Revision != c.want || item.Stamp != c.want {
				t.Errorf("got %s with the revision %q, want %q", got, item.Revision, c.want)
			}
		})
	}
}

func TestEveryNameHasItsOwnAttribute(t *testing.T) {
	stored := map[string]string{"": "_dsgen_empty", "_dsgen_empty": "_dsgen_empty_", "_dsgen_empty_": "_dsgen_empty__", "_dsgen_emptyx": "_dsgen_emptyx", "_": "_"}
	for _, name := range slices.Sorted(maps.Keys(stored)) {
		var b driver.Builder
		b.Add(name, driver.NullValue())
		object := b.Finish(driver.Object)
		text := encode(object)
		if item, err := read(text); string(text) != fmt.Sprintf(`{%q:{"NULL":true}}`, stored[name]) || err != nil || item.Fields != object {
			t.Errorf("%q is stored as %s, and read as %v, %v", name, text, item.Fields, err)
		}
	}
}

func TestEqualSetsAreEqualValuesOfTheirStoredSize(t *testing.T) {
	item, err := read([]byte(`{"a":{"NS":["10","2.50"]},"b":{"NS":["2.5","1e1"]},"c":{"B":"AAEC"},"d":{"SS":["é","a"]}}`))
	must(t, err)
	f := item.Fields.Field
	if f("a") != f("b") || f("a").Size() != 5 || f("c").Size() != 3 || f("d").Size() != 3 {
		t.Errorf("got %v", item.Fields)
	}
}

func TestAnotherStoresValueIsNotSupported(t *testing.T) {
	var b wire.Buffer
	if b.Value(driver.OpaqueValue("Firestore", "x", 1)); !errors.Is(b.Err, driver.ErrNotSupported) {
		t.Errorf("got %v", b.Err)
	}
}

func TestAKeptStringNeitherAliasesNorPinsItsReply(t *testing.T) {
	const replies = 32
	heap := func() int {
		var m runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&m)
		return int(m.HeapAlloc)
	}
	before := heap()
	var kept []string
	for range replies {
		reply := []byte(`{"a":{"S":"kept"},"b":{"S":"` + strings.Repeat("x", 1<<20) + `"}}`)
		var r wire.Reader
		r.Reset(reply)
		r.StartItem()
		name, v := r.Next()
		r.FinishItem()
		clear(reply)
		kept = append(kept, name, v.Text())
	}
	if grown := heap() - before; grown > replies*(16<<10) {
		t.Errorf("a string of each of %d replies keeps %d bytes", replies, grown)
	}
	if got := strings.Join(kept, ""); got != strings.Repeat("akept", replies) {
		t.Errorf("after the replies were overwritten: %q", got)
	}
}
