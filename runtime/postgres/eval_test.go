package postgres

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/celerity-dsgen/dsgen/internal/storage/pgddl"
	"github.com/celerity-dsgen/dsgen/runtime/driver"
	"github.com/celerity-dsgen/dsgen/runtime/driver/eval"
	"github.com/celerity-dsgen/dsgen/runtime/internal/jsonwire"
)

// awkward draws from few names and values, so that conditions and updates often meet the
// stored ones, and from those on which JSONB's operators and the contract disagree.
type awkward struct{ *rand.Rand }

var (
	awkwardNames   = []string{"0", "-1", "", `a"'\{,}$1`, "NULL"}
	awkwardStrings = []string{`""`, `"a"`, `"B"`, `"ab"`, `"1"`, `"%_"`, `"\\u0000"`, `"é"`, `"\uFFFD"`, `"😀"`, `"true"`}
	awkwardNumbers = []string{"0", "1", "-1", "0.5", "10", "9007199254740992", "9223372036854775807", "-9223372036854775808", "1e-20"}
)

func pick[T any](a awkward, from ...T) T { return from[a.IntN(len(from))] }

func (a awkward) ordered() driver.Value {
	return parse(pick(a, pick(a, awkwardStrings, awkwardNumbers)...))
}

func (a awkward) scalar() driver.Value {
	return pick(a, a.ordered(), a.ordered(), a.ordered(), driver.BoolValue(a.IntN(2) == 0))
}

func (a awkward) value(depth int) driver.Value {
	switch n := a.IntN(10); {
	case n == 0:
		return driver.NullValue()
	case n < 4 && depth > 0:
		return a.container(driver.Object, depth-1)
	case n < 6 && depth > 0:
		return a.container(driver.Array, depth-1)
	default:
		return a.scalar()
	}
}

func (a awkward) container(kind driver.Kind, depth int) driver.Value {
	var b driver.Builder
	for _, name := range awkwardNames {
		if kind == driver.Array {
			name = ""
		}
		if a.IntN(4) > 0 {
			b.Add(name, a.value(depth))
		}
	}
	return b.Finish(kind)
}

func (a awkward) put(sk string) driver.Write { return put(sk, encode(a.container(driver.Object, 2))) }

func (a awkward) path() (p driver.Path) {
	for range pick(a, 1, 1, 2, 2, 3) {
		p = append(p, pick(a, awkwardNames...))
	}
	return p
}

func (a awkward) condition(depth int) driver.Condition {
	if depth > 0 && a.IntN(3) == 0 {
		return driver.Condition{Op: pick(a, driver.And, driver.Or), Terms: []driver.Condition{a.condition(depth - 1), a.condition(depth - 1)}}
	}
	c := driver.Condition{Op: driver.Eq + driver.Operator(a.IntN(int(driver.IsNull-driver.Eq)+1)), Path: a.path(), Value: a.ordered()}
	switch c.Op {
	case driver.Eq, driver.Ne, driver.HasElement:
		c.Value = a.scalar()
	case driver.StartsWith, driver.Contains:
		c.Value = parse(pick(a, awkwardStrings...))
	case driver.Between:
		for c.High.Kind() != c.Value.Kind() || driver.Compare(c.High, c.Value) < 0 {
			c.High = a.ordered()
		}
	}
	return c
}

func (a awkward) updates() (updates []driver.Update) {
	for range 1 + a.IntN(3) {
		u := driver.Update{Kind: pick(a, driver.Set, driver.Remove, driver.Increment), Path: a.path(), Value: a.value(1), Integer: a.IntN(2) == 0}
		if u.Kind == driver.Increment {
			u.Value = parse(pick(a, awkwardNumbers...))
		}
		if !slices.ContainsFunc(updates, func(o driver.Update) bool {
			n := min(len(o.Path), len(u.Path))
			return slices.Equal(o.Path[:n], u.Path[:n])
		}) {
			updates = append(updates, u)
		}
	}
	return updates
}

func (a awkward) write(sk string, stored driver.Item) driver.Write {
	w := pick(a, a.put(sk), a.put(sk), remove(sk), change(sk, a.updates()...), change(sk, a.updates()...), change(sk, a.updates()...))
	w.Guard.Exists = w.Guard.Exists || a.IntN(4) == 0
	w.Guard.NotExists = a.IntN(12) == 0
	if w.Guard.Exists && a.IntN(5) == 0 {
		w.Guard.Unchanged, w.Guard.Revision = true, pick(a, stored.Revision, stored.Revision, "", newStamp())
	}
	if a.IntN(4) == 0 {
		w.Guard.If = a.condition(1)
	}
	return w
}

// encode returns JSON whose objects have their members in order.
func encode(v driver.Value) string {
	text, _ := jsonwire.AppendValue(nil, v)
	decoder := json.NewDecoder(strings.NewReader(string(text)))
	decoder.UseNumber()
	var tree any
	_ = decoder.Decode(&tree)
	text, _ = json.Marshal(tree)
	return string(text)
}

func TestWritesAgreeWithTheEvaluator(t *testing.T) {
	inEachMode(t, func(t *testing.T, mode string) {
		f, a := newFixture(t, mode), awkward{rand.New(rand.NewPCG(1, uint64(len(mode))))}
		for range 500 {
			keys := []string{"a", "b", "c"}
			a.Shuffle(len(keys), func(i, j int) { keys[i], keys[j] = keys[j], keys[i] })
			keys = keys[:pick(a, 1, 1, 1, 2, 3)]
			single := len(keys) == 1 && a.IntN(4) > 0

			var writes []driver.Write
			var before, after []driver.Value
			var want error
			for i, sk := range keys {
				stored := f.get(sk)
				writes = append(writes, a.write(sk, stored))
				fields, err := eval.Apply(&writes[i], stored)
				before, after = append(before, stored.Fields), append(after, fields)
				if err != nil && single {
					want = err
				} else if err != nil && want == nil {
					want = &driver.OpError{Index: i, Err: err}
				}
			}
			if want != nil {
				after = before
			}

			var err error
			if single {
				err = f.write(writes[0])
			} else {
				err = f.atomic(nil, writes...)
			}
			if fmt.Sprint(err) != fmt.Sprint(want) {
				t.Fatalf("%+v\non %v: got %v, want %v", writes, before, err, want)
			}
			for i, sk := range keys {
				if got := f.get(sk).Fields; encode(got) != encode(after[i]) {
					t.Fatalf("%+v\non %s\nleft %s\nwant %s", writes[i], encode(before[i]), encode(got), encode(after[i]))
				}
			}
		}
	})
}

// The plain statement of an update tests a number only by comparing it with two bounds.
func TestIncrementsAtTheEdgesOfThePlainStatement(t *testing.T) {
	f := newFixture(t)
	for _, integer := range []bool{false, true} {
		low, high := eval.SumRange(driver.Update{Integer: integer})
		stored := []string{"null", "true", `"1"`, "[]", "[1]", "[1, 2]", "{}", `{"n": 1}`}
		for _, off := range []int64{-1, 0, 1} {
			stored = append(stored, fmt.Sprint(low+modestAddend+off), fmt.Sprint(high-modestAddend+off))
		}
		for _, old := range stored {
			for _, addend := range []int64{1, modestAddend, modestAddend + 1, -modestAddend, -modestAddend - 1} {
				must(t, f.write(put("a", `{"n": `+old+`}`)))
				before := f.get("a")
				w := change("a", driver.Update{Kind: driver.Increment, Path: driver.Path{"n"}, Value: driver.IntValue(addend), Integer: integer})
				want, wantErr := eval.Apply(&w, before)
				if wantErr != nil {
					want = before.Fields
				}
				if err, got := f.write(w), f.get("a").Fields; fmt.Sprint(err) != fmt.Sprint(wantErr) || encode(got) != encode(want) {
					t.Errorf("%s + %d left %s, %v, want %s, %v", old, addend, encode(got), err, encode(want), wantErr)
				}
			}
		}
	}
}

func TestFiltersAgreeWithTheEvaluator(t *testing.T) {
	inEachMode(t, func(t *testing.T, mode string) {
		f, a := newFixture(t, mode), awkward{rand.New(rand.NewPCG(2, uint64(len(mode))))}
		var writes []driver.Write
		for i := range 60 {
			writes = append(writes, a.put(fmt.Sprintf("%02d", i)))
		}
		_, err := f.BatchWrite(t.Context(), writes)
		must(t, err)
		for range 300 {
			filter := a.condition(2)
			var got, want []string
			items := f.query(driver.Query{Partition: driver.StringValue("p"), Filter: filter, Fields: []string{"sk"}})
			for _, item := range items {
				got = append(got, item.Fields.Field("sk").Text())
			}
			for _, w := range writes {
				if eval.Matches(filter, w.Item) {
					want = append(want, w.Key.Sort.Text())
				}
			}
			if !slices.Equal(got, want) {
				t.Fatalf("%+v\nmatches %v\nwant    %v", filter, got, want)
			}
		}
	})
}

func TestServerMeasuresItemsAsTheEvaluatorDoes(t *testing.T) {
	f, a := newFixture(t), awkward{rand.New(rand.NewPCG(3, 0))}
	var texts []string
	for range 200 {
		texts = append(texts, encode(a.container(driver.Object, a.IntN(3))))
	}
	for _, digits := range []string{"1", "15", "-15", "105", "1005", "1500", "-12345"} { // JSONB keeps zeros at a fraction's end.
		for exponent := -8; exponent < 4; exponent++ {
			texts = append(texts, fmt.Sprintf(`{"n": %se%d, "list": [%[1]se%[2]d, "1.5", %[1]se%[2]d]}`, digits, exponent))
		}
	}
	for _, text := range texts {
		item := parse(text)
		var size, bound int
		must(t, f.pool.QueryRow(t.Context(), "SELECT "+pgddl.ItemSize("$1::jsonb")+", pg_column_size($1::jsonb)", text).Scan(&size, &bound))
		if want := eval.ItemSize(item); size != want || bound+eval.ItemSize(driver.EmptyObject()) < want {
			t.Fatalf("%s measures %d, in %d bytes of JSONB; want %d", encode(item), size, bound, want)
		}
	}
}

func TestUpdateMayFillAnItemToTheLastByte(t *testing.T) {
	for name, filler := range map[string]func(int) string{
		"stored compressed": func(n int) string { return strings.Repeat("x", n) },
		"stored as it is":   noise,
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			w := put("a", `{"n": 99, "list": [1, {}, true], "more": "", "bulk": "`+filler(400_000)+`"}`)
			must(t, f.write(w))
			room := eval.MaxItemSize - eval.ItemSize(w.Item)
			wantError(t, f.write(change("a", set("more", filler(room+1)))), driver.ErrCannotUpdate)
			must(t, f.write(change("a", set("more", filler(room)))))
			must(t, f.write(change("a", add(1, "n"))))
			wantError(t, f.write(change("a", add(1, "n"))), driver.ErrCannotUpdate) // 101 takes a byte more than 100.

			must(t, f.sql(`UPDATE TABLE_NAME SET item = item || jsonb_build_object('more', repeat('x', 50000))`))
			must(t, f.write(change("a", set("more", filler(49_999)))))
			wantError(t, f.write(change("a", set("more", filler(50_000)))), driver.ErrCannotUpdate)
		})
	}
}

func TestItemThatOnlyItsNumbersMakeTooLargeTakesUpdatesThatDoNotGrowIt(t *testing.T) {
	f := newFixture(t)
	must(t, f.write(put("a", `{"n": 1, "text": "ab", "list": [`+strings.Repeat("1.5,", 110_000)+`0]}`)))
	wantError(t, f.write(change("a", set("text", "abc"))), driver.ErrCannotUpdate)
	must(t, f.write(change("a", set("text", "cd"), add(1, "n"))))
}

func TestUpdateThatOutgrowsAnIndexRowIsRefused(t *testing.T) {
	schema := newSchema()
	schema.Indexes = []driver.Index{{Name: "wide", Keys: driver.Keys{Partition: textField("left"), Sort: textField("right")}}}
	f, sk := provisioned(t, newPool(t), schema), noise(1024)
	must(t, f.write(put(sk, `{"left": "`+noise(1024)+`", "right": "`+noise(2600-2049)+`"}`)))
	grow := change(sk, set("right", noise(1024)))

	tx, err := f.pool.Begin(t.Context())
	must(t, err)
	defer func() { must(t, tx.Commit(t.Context())) }()
	for _, f := range []fixture{f, f.through(InTx(tx))} {
		const want = "cannot update right: the keys and an index's fields together would grow too large"
		if err := f.write(grow); fmt.Sprint(err) != want {
			t.Errorf("update: got %v", err)
		}
		if err := f.atomic(nil, put("other", `{}`), grow); fmt.Sprint(err) != "operation 1: "+want {
			t.Errorf("atomic write: got %v", err)
		}
		if f.get("other").Revision != "" {
			t.Error("half of the atomic write landed")
		}
	}
}

func TestNULIsRefusedWhereverItIs(t *testing.T) {
	f, ctx := newFixture(t), t.Context()
	const nul = "a\x00b"
	query := func(q driver.Query) error {
		_, err := f.Query(ctx, &q, nil)
		return err
	}
	_, errBatchGet := f.BatchGet(ctx, []driver.Key{keyOf(nul)}, nil)
	_, errBatchWrite := f.BatchWrite(ctx, []driver.Write{put("a", `{}`), put("b", `{"x": "\u0000"}`)})
	for name, err := range map[string]error{
		"key":               f.Get(ctx, keyOf(nul), nil),
		"batch of keys":     errBatchGet,
		"batch of items":    errBatchWrite,
		"after a backslash": f.write(put("a", `{"x": ["\\\u0000"]}`)),
		"name in an item":   f.write(put("a", `{"\u0000": 1}`)),
		"name in an update": f.write(change("a", add(1, nul))),
		"guard":             f.write(guarded(remove("a"), driver.Guard{If: compare("x", driver.Ne, `"\u0000"`)})),
		"atomic write":      f.atomic(nil, put("a", `{}`), remove(nul)),
		"idempotency key":   f.atomic(&driver.Receipt{Key: nul}, put("a", `{}`)),
		"partition":         query(driver.Query{Partition: driver.StringValue(nul)}),
		"filter":            query(driver.Query{Filter: compare("x", driver.Contains, `"\u0000"`)}),
		"projection":        query(driver.Query{Fields: []string{nul}}),
		"table's name":      New(f.pool).Table(driver.Schema{Name: nul, Keys: f.schema.Keys}).Provision(ctx),
	} {
		if !strings.Contains(fmt.Sprint(err), "not supported: PostgreSQL") {
			t.Errorf("%s: got %v, want ErrNotSupported naming the store", name, err)
		}
	}
	if n := f.count(f.name); n != 0 {
		t.Errorf("%d items were written", n)
	}
}
