package drivertest

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"

	"pgregory.net/rapid"

	"github.com/celerity-dsgen/dsgen/runtime/datastore"
	"github.com/celerity-dsgen/dsgen/runtime/driver"
	"github.com/celerity-dsgen/dsgen/runtime/drivertest/internal/fixture"
)

// A palette is the values that random operations are made of. They are few, so that
// conditions often hold, and their sums are exact in any store's arithmetic.
type palette struct {
	partitions, keys, texts []string
	floats                  []float64
	integers                []int64
	misfits                 bool
	// The rest say which operations the store runs.
	indexes, atomic, checks, transacts, spans bool
}

// newPalette leaves out what the harness says that its store or its server gets wrong.
func (e *env) newPalette() palette {
	h := e.h
	p := palette{
		partitions: []string{"p", "p/#"},
		keys:       []string{"a", "a%", "B", "\uff5e"},
		floats:     []float64{0, 1, -1, 0.25, 2, -9.5, 10},
		integers:   []int64{0, 1, -1, 2, 10},
		misfits:    h.Skip["W7/DataThatContradictsTheSchema"] == "",
		indexes:    !h.IndexesLag, atomic: !h.NoAtomicWrites, checks: e.declared().Has(driver.Checks), transacts: e.transacts(), spans: e.spans(),
	}
	if h.Skip["C2/TextBeyondTheBasicPlane"] == "" && h.Skip["V2/RangesBeyondTheBasicPlane"] == "" {
		p.keys = append(p.keys, "😀")
	}
	p.texts = append([]string{"", "1", `'"\`, "ab"}, p.keys...)
	if h.MayRefuse&LongNumbers == 0 {
		p.floats = append(p.floats, 1<<53, -1e21)
		p.integers = append(p.integers, beyondFloat, math.MaxInt64, math.MinInt64)
	}
	return p
}

// A drawn is a random value, with words for it in a failure's report.
type drawn[V any] struct {
	value V
	text  string
}

func (d drawn[V]) String() string { return d.text }

func described[V any](value V, format string, args ...any) drawn[V] {
	return drawn[V]{value, fmt.Sprintf(format, args...)}
}

// A drawer makes random things from a palette.
type drawer struct {
	palette
	t *rapid.T
}

// pick chooses evenly. The generators of rapid favour a range's ends, which suits sizes but not alternatives.
func pick[V any](d drawer, options ...V) V {
	n := 0
	for range 12 {
		if n *= 2; rapid.Bool().Draw(d.t, "bit") {
			n++
		}
	}
	return options[n%len(options)]
}

func several[V any](d drawer, least, most int, draw func() V) []V {
	values := make([]V, rapid.IntRange(least, most).Draw(d.t, "count"))
	for i := range values {
		values[i] = draw()
	}
	return values
}

func maybe[V any](d drawer, v V) datastore.Opt[V] {
	return pick(d, some(v), some(v), some(v), datastore.Opt[V]{}, datastore.Null[V]())
}

func (d drawer) text() string   { return pick(d, d.texts...) }
func (d drawer) float() float64 { return pick(d, d.floats...) }
func (d drawer) integer() int64 { return pick(d, d.integers...) }
func (d drawer) group() string  { return pick(d, "g", "G") }
func (d drawer) label() string  { return pick(d, "0", "a.b") }

func (d drawer) key() fixture.ItemKey {
	return fixture.ItemKey{PK: pick(d, d.partitions...), SK: pick(d, d.keys...)}
}

func (d drawer) profile() fixture.ItemProfile {
	return fixture.ItemProfile{Bio: maybe(d, d.text()), Home: maybe(d, fixture.ItemProfileHome{City: d.text()})}
}

func (d drawer) item(k fixture.ItemKey) drawn[item] {
	it := item{
		PK: k.PK, SK: k.SK, Title: d.text(), Text: maybe(d, d.text()), Count: maybe(d, d.integer()), Amount: maybe(d, d.float()),
		Flag: maybe(d, pick(d, true, false)), Words: maybe(d, several(d, 0, 3, d.text)), Profile: maybe(d, d.profile()),
		Labels: maybe(d, map[string]string{d.label(): d.text()}),
		Group:  maybe(d, d.group()), Rank: maybe(d, d.float()), Nick: maybe(d, pick(d, d.keys...)), Tags: several(d, 0, 2, d.text),
	}
	it.Extra.Set("undeclared "+d.text(), d.anything(2))
	text, _ := json.Marshal(it) // It only describes the item.
	return described(it, "%s", text)
}

// anything returns a value of encoding/json, without an array directly in an array.
func (d drawer) anything(depth int) any {
	scalar := func() any { return pick[any](d, nil, true, d.text(), json.Number(fmt.Sprint(d.integer()))) }
	if depth == 0 {
		return scalar()
	}
	return pick[any](d, scalar(), scalar(), several(d, 0, 2, scalar), map[string]any{pick(d, "0", "bio", "home"): d.anything(depth - 1)})
}

type orderedPath[V any] interface {
	Eq(V) condition
	Ne(V) condition
	In(...V) condition
	Lt(V) condition
	Le(V) condition
	Gt(V) condition
	Ge(V) condition
	Between(low, high V) condition
	Exists() condition
	NotExists() condition
}

type textPath interface {
	orderedPath[string]
	StartsWith(string) condition
	Contains(string) condition
}

func comparisons[V any](name string, p orderedPath[V], a, b V) []drawn[condition] {
	return []drawn[condition]{
		described(p.Eq(a), "%s = %#v", name, a), described(p.Ne(a), "%s != %#v", name, a), described(p.In(a, b), "%s in (%#v, %#v)", name, a, b),
		described(p.Lt(a), "%s < %#v", name, a), described(p.Le(a), "%s <= %#v", name, a),
		described(p.Gt(a), "%s > %#v", name, a), described(p.Ge(a), "%s >= %#v", name, a),
		described(p.Between(a, b), "%s between %#v and %#v", name, a, b),
		described(p.Exists(), "%s exists", name), described(p.NotExists(), "%s is absent", name),
	}
}

func (d drawer) comparison() drawn[condition] {
	text, label, flag := d.text(), d.label(), pick(d, true, false)
	switch pick(d, "text", "text", "float", "integer", "other") {
	case "text":
		p := pick(d, drawn[textPath]{f.Text, "text"}, drawn[textPath]{f.SK, "sk"}, drawn[textPath]{f.Nick, "nick"}, drawn[textPath]{f.Profile.Bio, "profile.bio"},
			drawn[textPath]{f.Profile.Home.City, "profile.home.city"}, drawn[textPath]{f.Labels.At(label), "labels[" + label + "]"})
		return pick(d, append(comparisons(p.text, p.value, text, d.text()),
			described(p.value.StartsWith(text), "%s starts with %q", p, text), described(p.value.Contains(text), "%s contains %q", p, text))...)
	case "float":
		return pick(d, slices.Concat(comparisons("amount", f.Amount, d.float(), d.float()), comparisons("rank", f.Rank, d.float(), d.float()))...)
	case "integer":
		return pick(d, comparisons("count", f.Count, d.integer(), d.integer())...)
	default:
		return pick(d, described(f.Words.Contains(text), "words hold %q", text), described(f.Flag.Eq(flag), "flag = %v", flag),
			described(f.Tags.Contains(text), "tags hold %q", text),
			described(f.Flag.Ne(flag), "flag != %v", flag), described(f.Text.IsNull(), "text is null"),
			described(f.Profile.IsNull(), "profile is null"), described(f.Profile.Home.Exists(), "profile.home exists"))
	}
}

func (d drawer) condition(depth int) drawn[condition] {
	join := pick(d, "", "", "and", "or", "not")
	if depth == 0 || join == "" {
		return d.comparison()
	}
	if join == "not" {
		c := d.condition(depth - 1)
		return described(datastore.Not(c.value), "not(%s)", c)
	}
	terms, text := undrawn(several(d, 0, 3, func() drawn[condition] { return d.condition(depth - 1) }))
	if join == "and" {
		return described(datastore.And(terms...), "and(%s)", text)
	}
	return described(datastore.Or(terms...), "or(%s)", text)
}

func (d drawer) update() drawn[datastore.Update[item]] {
	text, n, x, label, group, profile := d.text(), d.integer(), d.float(), d.label(), d.group(), d.profile()
	texts, as := several(d, 0, 2, d.text), described[datastore.Update[item]]
	return pick(d,
		as(f.Text.Set(text), "set text %q", text), as(f.Text.SetNull(), "set text null"), as(f.Text.Remove(), "remove text"),
		as(f.Count.Increment(n), "count += %d", n), as(f.Count.Set(n), "set count %d", n), as(f.Count.Remove(), "remove count"),
		as(f.Amount.Increment(x), "amount += %v", x), as(f.Amount.SetNull(), "set amount null"),
		as(f.Rank.Increment(x), "rank += %v", x), as(f.Rank.Remove(), "remove rank"), as(f.Group.Set(group), "set group %q", group),
		as(f.Words.Set([]string{text}), "set words [%q]", text), as(f.Profile.Set(profile), "set profile %+v", profile),
		as(f.Profile.SetNull(), "set profile null"), as(f.Profile.Bio.Set(text), "set profile.bio %q", text),
		as(f.Profile.Bio.Remove(), "remove profile.bio"), as(f.Profile.Visits.Increment(n), "profile.visits += %d", n),
		as(f.Profile.Home.City.Set(text), "set profile.home.city %q", text), as(f.Profile.Home.Zip.Remove(), "remove profile.home.zip"),
		as(f.Words.Append(texts...), "append %q to words", texts), as(f.Lines.Append(fixture.ItemLine{Code: some(text)}), "append a line %q", text),
		as(f.Tags.Add(texts...), "add tags %q", texts), as(f.Tags.Delete(texts...), "delete tags %q", texts),
		as(f.Text.SetIfAbsent(text), "text if absent %q", text), as(f.Group.SetIfAbsent(group), "group if absent %q", group),
		as(f.Profile.Bio.SetIfAbsent(text), "profile.bio if absent %q", text),
		as(f.Labels.At(label).Set(text), "set labels[%s] %q", label, text), as(f.Labels.At(label).Remove(), "remove labels[%s]", label))
}

// undrawn returns the values, and their words in a list.
func undrawn[V any](all []drawn[V]) ([]V, string) {
	var values []V
	var texts []string
	for _, d := range all {
		values, texts = append(values, d.value), append(texts, d.text)
	}
	return values, strings.Join(texts, ", ")
}
