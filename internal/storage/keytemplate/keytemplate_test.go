package keytemplate

import (
	"cmp"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/celerity-dsgen/dsgen/runtime/driver"
	"github.com/celerity-dsgen/dsgen/runtime/driver/eval"
)

func TestParse(t *testing.T) {
	for text, want := range map[string]*Template{
		"USER":              {Prefix: "USER"},
		"{{{a}}}":           {Prefix: "{", Parts: []Part{{Name: "a", Suffix: "}"}}},
		"A#{n:6}#{e:lower}": {Prefix: "A#", Parts: []Part{{Name: "n", Padding: 6, Suffix: "#"}, {Name: "e", Lower: true}}},
		"{dc:title}":        {Parts: []Part{{Name: "dc:title"}}},
	} {
		if got, err := Parse(text); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s is %+v, %v", text, got, err)
		}
	}
	for text, want := range map[string]string{
		"": "empty", "{a": "not closed", "{a{b}": "not closed", "a}": "closes nothing", "{}": "no name", "{:6}": "no name",
		"{a}{b}": "nothing stands between", "{a:0}": "between 1 and 19", "{a:99999999999999999999}": "between 1 and 19",
	} {
		if _, err := Parse(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v, want %q", text, err, want)
		}
	}
}

func entityOf(tb testing.TB, text string, forms ...string) (*Entity, *Template) {
	tb.Helper()
	l, err := NewLayout(driver.Keys{Partition: driver.KeyField{Name: "k"}}, []Source{{Field: "k", Text: text, Forms: forms}})
	if err != nil {
		tb.Fatal(err)
	}
	return l.Entities[0], l.Entities[0].Template("k")
}

// A template that parses is spelled as itself again, and whatever it composes gives its parts back.
func FuzzTemplate(f *testing.F) {
	for _, text := range []string{"A#{a}#{b:lower}", "{{{a}}}😀{b}", "{a}{{{b}", "{a:3}x{a}", "}}{", "{a:b:lower}"} {
		f.Add(text, "x", "Y}")
	}
	f.Fuzz(func(t *testing.T, text, a, b string) {
		parsed, err := Parse(text)
		if err != nil || !utf8.ValidString(text) || !utf8.ValidString(a) || !utf8.ValidString(b) {
			return
		}
		if again, err := Parse(parsed.String()); err != nil || !reflect.DeepEqual(again, parsed) {
			t.Fatalf("%q is spelled %q, which is %+v, %v", text, parsed, again, err)
		}
		parsed.Field = "\xff"
		for i := range parsed.Parts {
			parsed.Parts[i].Padding = 0
		}
		e := (&Layout{Keys: driver.Keys{Partition: driver.KeyField{Name: parsed.Field}}}).Add("", []*Template{parsed})
		values := make(Values, len(e.Names))
		for slot := range e.KeyParts {
			values[slot] = driver.StringValue([]string{a, b}[slot%2])
		}
		key, err := e.Key(values)
		if err != nil {
			return
		}
		back := e.Fit(key)
		for slot := range e.KeyParts {
			if back == nil || back[slot] != values[slot] && (!e.Folds(slot) || back[slot].Text() != Fold(values[slot].Text())) {
				t.Fatalf("%q composes %v of %v, which gives %v", text, key, values, back)
			}
		}
	})
}

// pieces sort below, at and above each separator, and at the ends of UTF-8's ranges.
var pieces = []string{"\x00", " ", "!", "#", "$", "a", "b", "B", "|", "~", "é", "\ud7ff", "\uffff", "😀", "\U0010ffff"}

// The store's cover and the engine's test together select just what a plain comparison of the parts does.
func TestEveryRangeOnEveryPartIsExact(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 5))
	draw := func(p *Part, bound bool) driver.Value {
		if p.Number {
			n := random.Int64N(12) * random.Int64N(12)
			if bound {
				n -= 5
			}
			return driver.IntValue(n)
		}
		var text strings.Builder
		for range random.IntN(4) {
			text.WriteString(pieces[random.IntN(len(pieces))])
		}
		return driver.StringValue(text.String())
	}
	for text, forms := range map[string][]string{
		"{a}#{b}": {"string", "string"}, "P#{a}|{n:2}#{b}!": {"string", "int64", "string"}, "\U0010ffff{a:lower}😀a{b}": {"string", "string"},
		"{a}#a#{n}-{b}\U0010ffff": {"string", "int64", "string"},
	} {
		e, template := entityOf(t, text, forms...)
		items := map[driver.Value]Values{}
		for len(items) < 300 {
			values := make(Values, len(e.Names))
			for i := range template.Parts {
				values[i] = draw(&template.Parts[i], false)
			}
			if key, err := template.Compose(values); err == nil {
				items[key] = e.Fit(driver.Key{Partition: key})
			}
		}
		matched := 0
		for range 1000 {
			open, fixed := random.IntN(len(template.Parts)), make(Values, len(e.Names))
			p := &template.Parts[open]
			for i := range open {
				fixed[i] = draw(&template.Parts[i], false)
			}
			seek, err := template.Seek(fixed)
			if err != nil {
				continue
			}
			ops := []driver.Operator{driver.Eq, driver.Lt, driver.Le, driver.Gt, driver.Ge, driver.Between, driver.StartsWith}
			op, low, high := ops[random.IntN(len(ops))], draw(p, true), driver.Value{}
			if op == driver.Between {
				high = draw(p, true)
			} else if op == driver.StartsWith && p.Number {
				continue
			}
			r := seek.Within(op, low, high)
			for key, parts := range items {
				var b driver.Builder
				b.Add("k", key)
				got := r.Cover.Op != 0 && eval.Matches(r.Cover, b.Finish(driver.Object)) && (r.Test.Op == 0 || r.Holds(key))
				want := compares(op, p, parts[open], low, high)
				for i := range open {
					want = want && parts[i].Text() == template.Parts[i].fold(fixed[i].Text())
				}
				if got != want {
					t.Fatalf("%s with %v fixed, operator %d, bounds %q and %q: %q matches: %v; the cover is %+v", text, fixed, op, low.Text(), high.Text(), key.Text(), got, r.Cover)
				}
				if got {
					matched++
				}
			}
		}
		if matched < 10_000 {
			t.Errorf("%s: only %d matches, which tests little", text, matched)
		}
	}
}

func TestTheQuickTestOfAKeyAgreesWithComposingIt(t *testing.T) {
	random := rand.New(rand.NewPCG(6, 6))
	texts := []string{"", "a", "A", "a#", "0", "007", "7", "-7", "1.5", "12345", "é", "😀", "2030-01-02T12:00:00Z", "2030-01-02T13:00:00+01:00"}
	pick := func() string { return texts[random.IntN(len(texts))] }
	quick := 0
	for text, forms := range map[string][]string{
		"P{a}#{b:lower}": {"string", "string"}, "{a:3}0{b}7": {"int64", "int64"}, "{a:lower}a{b}é": {"string", "rfc3339s"}, "{a}😀{b:3}": {"string", "unix"},
	} {
		_, template := entityOf(t, text, forms...)
		for range 20_000 {
			values, key := make(Values, 2), template.Prefix
			for i, p := range template.Parts {
				text := pick()
				if values[i] = driver.StringValue(text); p.Number != (random.IntN(10) == 0) {
					values[i], _ = driver.ParseNumber(text)
				}
				key += []string{text, text, Fold(text), "00" + text, pick()}[random.IntN(5)] + p.Suffix
			}
			if template.plainlyComposes(values, key) {
				quick++
				if composed, err := template.Compose(values); err != nil || composed.Text() != key {
					t.Fatalf("%s makes %q, %v of %v, and not %q", text, composed.Text(), err, values, key)
				}
			}
		}
	}
	if quick < 1000 {
		t.Errorf("the quick test held only %d times", quick)
	}
}

func compares(op driver.Operator, p *Part, part, low, high driver.Value) bool {
	order := func(bound driver.Value) int {
		if p.Number {
			return driver.Compare(part, bound)
		}
		return cmp.Compare(part.Text(), p.fold(bound.Text()))
	}
	switch op {
	case driver.Eq:
		return order(low) == 0
	case driver.Lt:
		return order(low) < 0
	case driver.Le:
		return order(low) <= 0
	case driver.Gt:
		return order(low) > 0
	case driver.Ge:
		return order(low) >= 0
	case driver.Between:
		return order(low) >= 0 && order(high) <= 0
	default:
		return strings.HasPrefix(part.Text(), p.fold(low.Text()))
	}
}

func TestATimeHasAFixedWidthAndOneSpelling(t *testing.T) {
	e, template := entityOf(t, "{at}-{id}", "rfc3339s", "string")
	key, err := template.Compose(Values{driver.StringValue("2030-01-02T13:00:00.5+01:00"), driver.StringValue("a-b")})
	if key.Text() != "2030-01-02T12:00:00Z-a-b" || err != nil {
		t.Fatalf("got %q, %v", key.Text(), err)
	}
	if e.Fit(driver.Key{Partition: key}) == nil || e.Fit(driver.Key{Partition: driver.StringValue("2030-01-02T12:00:61Z-a")}) != nil {
		t.Error("the template fits other keys than those of times")
	}
}

func TestOwnerHasTheMostLiteralText(t *testing.T) {
	l, err := NewLayout(driver.Keys{Partition: driver.KeyField{Name: "k"}}, []Source{
		{Entity: "plain"},
		{Entity: "head", Field: "k", Text: "A#{x}", Forms: []string{"string"}},
		{Entity: "tail", Field: "k", Text: "{x}#B", Forms: []string{"string"}},
		{Entity: "both", Field: "k", Text: "A#{n}#B", Forms: []string{"int64"}},
	})
	if err != nil {
		t.Fatal(err)
	}
	for key, want := range map[string]string{"A#1": "head", "1#B": "tail", "A#1#B": "both", "A#01#B": "head", "A#B": "", "other": ""} {
		if got := l.Owner(driver.Key{Partition: driver.StringValue(key)}); got != l.Entity(want) {
			t.Errorf("%s belongs to %+v, want %q", key, got, want)
		}
	}
}
