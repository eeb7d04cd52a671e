package eval_test

import (
	"errors"
	"math"
	"strings"
	"testing"

	"github.com/celerity-dsgen/dsgen/runtime/driver"
	"github.com/celerity-dsgen/dsgen/runtime/driver/eval"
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

func TestUpdates(t *testing.T) {
	set := func(path ...string) driver.Update {
		return driver.Update{Kind: driver.Set, Path: path, Value: driver.BoolValue(true)}
	}
	remove := func(path ...string) driver.Update { return driver.Update{Kind: driver.Remove, Path: path} }
	add := func(by string, integer bool) driver.Update {
		return driver.Update{Kind: driver.Increment, Path: driver.Path{"n"}, Value: parse(t, by), Integer: integer}
	}
	const refused = ""
	for name, c := range map[string]struct {
		stored string
		update driver.Update
		want   string
	}{
		"a set keeps the siblings":        {`{"a":{"x":1}}`, set("a", "b"), `{"a":{"x":1,"b":true}}`},
		"a set below null":                {`{"a":null}`, set("a", "b"), refused},
		"a name never indexes an array":   {`{"a":[1]}`, set("a", "0"), refused},
		"a remove below nothing":          {`{}`, remove("a", "b"), `{}`},
		"a remove below an array":         {`{"a":[1]}`, remove("a", "0"), `{"a":[1]}`},
		"fractions add as decimals":       {`{"n":0.1}`, add("0.2", false), `{"n":0.3}`},
		"an absent number counts from 0":  {`{}`, add("-2", true), `{"n":-2}`},
		"null does not":                   {`{"n":null}`, add("1", true), refused},
		"an int64 reaches its greatest":   {`{"n":9223372036854775806}`, add("1", true), `{"n":9223372036854775807}`},
		"an int64 does not wrap":          {`{"n":-9223372036854775808}`, add("-1", true), refused},
		"a float64 reaches 2^53":          {`{"n":9007199254740991}`, add("1", false), `{"n":9007199254740992}`},
		"a float64 does not pass it":      {`{"n":9007199254740992}`, add("1", false), refused},
		"an oversized item cannot grow":   {`{"s":"` + strings.Repeat("x", eval.MaxItemSize) + `"}`, set("b"), refused},
		"an oversized item can be shrunk": {`{"s":"` + strings.Repeat("x", eval.MaxItemSize) + `"}`, set("s"), `{"s":true}`},
	} {
		t.Run(name, func(t *testing.T) {
			w := &driver.Write{Kind: driver.UpdateItem, Updates: []driver.Update{c.update}, Guard: driver.Guard{Exists: true}}
			got, err := eval.Apply(w, driver.Item{Fields: parse(t, c.stored)})
			if c.want == refused {
				if !errors.Is(err, driver.ErrCannotUpdate) || !strings.Contains(err.Error(), c.update.Path.String()) {
					t.Fatalf("got %v", err)
				}
			} else if text, _ := jsonwire.AppendValue(nil, got); err != nil || string(text) != c.want {
				t.Fatalf("got %s, %v", text, err)
			}
		})
	}
}

func TestPrefixBoundsAreValidText(t *testing.T) {
	for prefix, want := range map[string]driver.Value{
		"ab":          driver.StringValue("ac"),
		"a\u007f":     driver.StringValue("a\u0080"),
		"\ud7ff":      driver.StringValue("\ue000"),
		"a\U0010ffff": driver.StringValue("b"),
		"\U0010ffff":  {},
	} {
		low, high := eval.Bounds(driver.Condition{Op: driver.StartsWith, Value: driver.StringValue(prefix)})
		if low != (eval.Bound{Value: driver.StringValue(prefix), Inclusive: true}) || high != (eval.Bound{Value: want}) {
			t.Errorf("%q: got %v to %v", prefix, low, high)
		}
	}
}

func TestAddIsExact(t *testing.T) {
	if got, want := eval.Add(driver.IntValue(math.MaxInt64), parse(t, "1e-20")).Text(), "9223372036854775807.00000000000000000001"; got != want {
		t.Fatalf("got %s", got)
	}
}
