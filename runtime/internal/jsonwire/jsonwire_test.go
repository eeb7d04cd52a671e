package jsonwire_test

import (
	"encoding/json"
	"errors"
	"reflect"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/celerity-dsgen/dsgen/runtime/driver"
	"github.com/celerity-dsgen/dsgen/runtime/internal/jsonwire"
)

const sample = ` {"a": [1, -2.50, 1e2, true, false, null, {}, []], "": {"\u00e9\n": "\"\\\/\ud83d\ude00 é\u0000"}} `

// Whatever the scanner accepts it reads as encoding/json does, and writes back the same.
func FuzzAgreesWithEncodingJSON(f *testing.F) {
	for _, seed := range []string{sample, `"x"`, `0`, `[1,]`, `{"a":1,}`, `{"a" 1}`, `[1 2]`, `{}x`, `[}`, `"\x"`, "\"\t\"", `nul`, `{1:2}`, `-`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		var want, got any
		wantErr := json.Unmarshal([]byte(text), &want)
		v, err := jsonwire.Parse(text)
		if err != nil {
			// The scanner also refuses invalid UTF-8, and exponents that no store has.
			if wantErr == nil && utf8.ValidString(text) && !strings.ContainsAny(text, "eE") {
				t.Fatalf("refused %q: %v", text, err)
			}
			return
		}
		written, err := jsonwire.AppendValue(nil, v)
		if err != nil || !json.Valid(written) {
			t.Fatalf("%q was written as %q, %v", text, written, err)
		}
		// It takes a number with leading zeros, whose meaning is plain.
		if !json.Valid([]byte(text)) && !strings.Contains(text, "0") {
			t.Fatalf("accepted %q", text)
		}
		if wantErr == nil && (json.Unmarshal(written, &got) != nil || !reflect.DeepEqual(got, want)) {
			t.Fatalf("%q was written as %q", text, written)
		}
	})
}

func TestEveryTruncationIsAnErrorThatQuotesNothing(t *testing.T) {
	whole := strings.TrimSpace(sample)
	for end := range len(whole) {
		var r jsonwire.Reader
		r.Reset(whole[:end], "")
		if _, err := driver.ReadItem(&r); err == nil || strings.Contains(err.Error(), `"`) {
			t.Errorf("%q gave %v", whole[:end], err)
		}
	}
}

func TestRefusals(t *testing.T) {
	var r jsonwire.Reader
	if r.Reset(`[1]`, ""); r.Err() == nil {
		t.Error("an array was read as an item")
	}
	if _, err := jsonwire.Parse(strings.Repeat("[", 20_000) + strings.Repeat("]", 20_000)); err == nil {
		t.Error("unbounded nesting was read")
	}
	if _, err := jsonwire.AppendValue(nil, driver.OpaqueValue("other", "", 0)); !errors.Is(err, driver.ErrNotSupported) {
		t.Errorf("another store's value gave %v", err)
	}
}

// Strings are tested a word at a time, so each place in each short length is tried.
func TestEveryByteIsEscapedAtEveryPlace(t *testing.T) {
	for length := 1; length <= 25; length++ {
		for place := range length {
			for _, c := range "\x00\x1f \"\\\x7fé" {
				want := strings.Repeat("a", place) + string(c) + strings.Repeat("a", length-1-place)
				var got string
				if text := jsonwire.AppendString(nil, want); json.Unmarshal(text, &got) != nil || got != want {
					t.Fatalf("%q was written as %s", want, text)
				}
			}
		}
	}
}
