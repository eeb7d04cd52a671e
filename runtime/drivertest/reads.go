package drivertest

import (
	"fmt"
	"slices"
	"strings"

	"github.com/celerity-dsgen/dsgen/runtime/datastore"
	"github.com/celerity-dsgen/dsgen/runtime/drivertest/internal/fixture"
)

// stringRanges is what queries of the table and of an index have in common.
type stringRanges interface {
	Eq(string) datastore.Query[item]
	Lt(string) datastore.Query[item]
	Le(string) datastore.Query[item]
	Gt(string) datastore.Query[item]
	Ge(string) datastore.Query[item]
	Between(low, high string) datastore.Query[item]
	StartsWith(string) datastore.Query[item]
}

var readCases = []testCase{
	{"R1/MissingItemIsNotFound", func(e *env) {
		e.putAll(newItem("other"), item{PK: "other", SK: "k"})
		e.wantErr(errOf3(e.items.GetItem(e.ctx, key("k"))), datastore.ErrNotFound)
		e.wantErr(errOf(e.items.Query(partition).Eq("k").First(e.ctx)), datastore.ErrNotFound)
	}},
	{"R1/EveryReadGivesTheRevision", func(e *env) {
		rev := e.put(itemWith("k", func(it *item) { it.Group = some("g") }))
		e.wantIndexed(e.items.QueryByGroup("g"), "k")
		for name, record := range e.everyRead("k", "g") {
			if record.Revision != rev {
				e.Errorf("%s gives another revision than the put did", name)
			}
		}
		e.put(newItem("k"), datastore.IfUnchanged(rev))
	}},

	{"R2/ReadsSeeFinishedWrites", func(e *env) {
		for i := range int64(6) {
			it := itemWith("k", func(it *item) { it.Count = some(i) })
			switch i % 3 {
			case 0:
				e.put(it)
			case 1:
				e.ok(e.update("k", f.Count.Increment(1)))
			default:
				e.putAll(it)
			}
			found, _, err := e.items.BatchGetItems(e.ctx, []fixture.ItemKey{key("k")})
			e.ok(err)
			got := pluck(slices.Concat(found, records(e, e.all()), records(e, e.items.Scan())), whole)
			equal(e, "a batch get, a query, a scan and a get", append(got, e.item("k")), []item{it, it, it, it})
		}
		e.ok(e.items.DeleteItem(e.ctx, key("k")))
		e.wantErr(errOf3(e.items.GetItem(e.ctx, key("k"))), datastore.ErrNotFound)
		e.wantKeys(e.all())
		e.wantKeys(e.items.Scan())
	}},

	{"R3/QueryStaysInItsPartition", func(e *env) {
		for _, pk := range []string{"o", "p", "p ", "pp", "P", "q"} {
			e.put(item{PK: pk, SK: "in " + pk, Group: some(pk), Rank: some(1.0)})
		}
		e.wantKeys(e.all(), "in p")
		e.wantKeys(e.all().Descending(), "in p")
		e.wantKeys(e.all().Filter(datastore.Or(f.PK.Eq("q"), f.Title.Exists())), "in p")
		e.wantKeys(e.items.Query("none"))
		e.wantIndexed(e.items.QueryByRank("p"), "in p")
	}},
	{"R3/StringRanges", func(e *env) {
		e.wantRanges([]string{"a", "b", "b%", "b_", "ba", "bb", "c"}, func(q stringRanges) []rangeRow {
			return []rangeRow{
				{"Eq", q.Eq("b"), "b"},
				{"Eq of no item", q.Eq("bc"), ""},
				{"Lt", q.Lt("b"), "a"},
				{"Le", q.Le("b"), "a b"},
				{"Gt", q.Gt("ba"), "bb c"},
				{"Ge", q.Ge("ba"), "ba bb c"},
				{"Between includes both ends", q.Between("ba", "c"), "ba bb c"},
				{"Between equal ends", q.Between("b", "b"), "b"},
				{"Between low above high", q.Between("c", "a"), ""},
				{"StartsWith", q.StartsWith("b"), "b b% b_ ba bb"},
				{"StartsWith a percent sign", q.StartsWith("b%"), "b%"},
				{"StartsWith an underscore", q.StartsWith("b_"), "b_"},
				{"StartsWith another case", q.StartsWith("B"), ""},
			}
		})
	}},
	{"R3/EmptyBounds", func(e *env) {
		e.wantRanges([]string{"\x01", "a", "b"}, func(q stringRanges) []rangeRow {
			return []rangeRow{
				{"Eq", q.Eq(""), ""},
				{"Lt", q.Lt(""), ""},
				{"Le", q.Le(""), ""},
				{"Gt", q.Gt(""), "\x01 a b"},
				{"Ge", q.Ge(""), "\x01 a b"},
				{"Between from it", q.Between("", "a"), "\x01 a"},
				{"Between it and itself", q.Between("", ""), ""},
				{"StartsWith", q.StartsWith(""), "\x01 a b"},
			}
		})
	}},
	{"R3/LongBounds", func(e *env) {
		longest, long := strings.Repeat("m", 1024), strings.Repeat("m", 3000)
		splitsARune := longest[:1023] + "é"
		e.wantRanges([]string{"a", longest, "z"}, func(q stringRanges) []rangeRow {
			return []rangeRow{
				{"Eq", q.Eq(long), ""},
				{"Lt", q.Lt(long), "a " + longest},
				{"Le", q.Le(long), "a " + longest},
				{"Gt", q.Gt(long), "z"},
				{"Ge", q.Ge(long), "z"},
				{"Between from it", q.Between(long, "z"), "z"},
				{"Between up to it", q.Between("b", long), longest},
				{"Between it and itself", q.Between(long, long), ""},
				{"StartsWith", q.StartsWith(long), ""},
				{"Lt with a character across the limit", q.Lt(splitsARune), "a " + longest},
				{"Gt with a character across the limit", q.Gt(splitsARune), "z"},
			}
		})
	}},
	{"R3/PrefixEndsInTheLastCharacter", func(e *env) {
		e.wantRanges([]string{"a", "a\ud7ff", "a\ue000", "a\U0010ffff", "a\U0010ffffz", "b", "\U0010ffff"}, func(q stringRanges) []rangeRow {
			return []rangeRow{
				{"followed by it", q.StartsWith("a"), "a a\ud7ff a\ue000 a\U0010ffff a\U0010ffffz"},
				{"below the surrogates", q.StartsWith("a\ud7ff"), "a\ud7ff"},
				{"of Unicode", q.StartsWith("a\U0010ffff"), "a\U0010ffff a\U0010ffffz"},
				{"alone", q.StartsWith("\U0010ffff"), "\U0010ffff"},
			}
		})
	}},
	{"R3/NumberRanges", func(e *env) {
		e.provision("readings")
		for _, at := range []float64{-2, -0.5, 0, 2, 10} {
			e.ok(errOf(e.db.Readings.PutItem(e.ctx, fixture.Reading{Sensor: 1, At: at})))
		}
		q := e.db.Readings.Query(1)
		equal(e, "Eq", times(e, q.Eq(-0.5)), []float64{-0.5})
		equal(e, "Lt", times(e, q.Lt(0)), []float64{-2, -0.5})
		equal(e, "Le", times(e, q.Le(0).Descending()), []float64{0, -0.5, -2})
		equal(e, "Gt", times(e, q.Gt(2)), []float64{10})
		equal(e, "Ge", times(e, q.Ge(2)), []float64{2, 10})
		equal(e, "Between", times(e, q.Between(-0.5, 2)), []float64{-0.5, 0, 2})
		equal(e, "Between low above high", times(e, q.Between(10, 2)), nil)
	}},

	{"R5/ProjectionGivesListedFieldsAndKeys", func(e *env) {
		e.put(fullItem("k"))
		e.wantIndexed(e.items.QueryByRank("g"), "k")
		for _, row := range []struct {
			name string
			list listing[item]
			want item
		}{
			{"query", e.all().Project(f.Text, f.Words), item{Text: some("x"), Words: fullItem("").Words}},
			{"scan", e.items.Scan().Project(f.Title), item{Title: "t"}},
			{"index", e.items.QueryByRank("g").Project(f.Flag), item{Flag: some(true), Group: some("g"), Rank: some(2.5)}},
			{"key and repeats", e.all().Project(f.SK, f.Text, f.Text), item{Text: some("x")}},
			{"absent field", e.all().Project(f.ExpiresAt), item{}},
			{"filter on another field", e.all().Project(f.Text).Filter(f.Count.Lt(0)), item{Text: some("x")}},
			{"nested field", e.all().Project(f.Profile.Home.Zip),
				item{Profile: some(fixture.ItemProfile{Home: some(fixture.ItemProfileHome{Zip: some("Y1")})})}},
			{"absent nested field", e.all().Project(f.Profile.Visits), item{Profile: some(fixture.ItemProfile{})}},
			{"object and its field", e.all().Project(f.Profile.Bio, f.Profile), item{Profile: fullItem("").Profile}},
			{"key of a map", e.all().Project(f.Labels.At("a")), item{Labels: fullItem("").Labels}},
		} {
			e.run(row.name, func(e *env) {
				got, err := row.list.First(e.ctx)
				e.ok(err)
				row.want.PK, row.want.SK = partition, "k"
				equal(e, "the declared fields", e.asJSON(got.Item), e.asJSON(row.want))
			})
		}
	}},
	{"R5/ProjectionLeavesOutUndeclaredAndMisfitFields", func(e *env) {
		e.plant("k", `{"title": "t", "undeclared": 1, "count": "misfit", "profile": {"bio": "b", "visits": "misfit"}}`)
		got, err := e.all().Project(f.Title, f.Profile.Bio).First(e.ctx)
		e.ok(err)
		for name := range got.Item.Extra.All() {
			e.Errorf("the projection shows %q", name)
		}
	}},
	{"R5/ProjectedItemCannotBePut", func(e *env) {
		e.put(fullItem("k"))
		record, err := e.all().Project(f.Profile.Bio).First(e.ctx)
		e.ok(err)
		it := record.Item
		part, _ := it.Profile.Get()
		e.wantErr(errOf(e.items.PutItem(e.ctx, it)), datastore.ErrInvalidArgument)
		e.wantErr(errOf(e.items.BatchWriteItems(e.ctx, fixture.ItemBatch{Puts: []item{it}})), datastore.ErrInvalidArgument, datastore.ErrUnprocessed)
		e.wantErr(e.items.AtomicWrite(e.ctx, partition, e.items.PutOp(it)), datastore.ErrInvalidArgument)
		e.wantErr(e.update("k", f.Profile.Set(part)), datastore.ErrInvalidArgument)
		e.wantErr(errOf(e.items.PutItem(e.ctx, itemWith("k", func(it *item) { it.Profile = some(part) }))), datastore.ErrInvalidArgument)
		e.wantStored("k", fullJSON)

		record, err = e.all().Project(f.Profile).First(e.ctx)
		e.ok(err)
		entire, _ := record.Item.Profile.Get()
		e.ok(e.update("k", f.Profile.Set(entire), datastore.IfUnchanged(record.Revision)))
		e.wantStored("k", fullJSON)
	}},

	{"R8/AnyNumberOfKeys", func(e *env) {
		var items []item
		var keys []fixture.ItemKey
		var want []string
		for i, sk := range numbered(230) {
			it := item{PK: fmt.Sprint("p", i%7), SK: sk}
			if keys = append(keys, it.Key()); i%4 == 0 {
				items, want = append(items, it), append(want, sk)
			}
		}
		e.putAll(items...)
		equal(e, "the items found", e.batchGet(keys...), want)
		equal(e, "the items of no keys", e.batchGet(), nil)
	}},
	{"R8/DuplicatesCountOnce", func(e *env) {
		e.putKeys("a", "b")
		keys := append(slices.Repeat([]fixture.ItemKey{key("a"), key("missing")}, 70), key("b"))
		equal(e, "the items found", e.batchGet(keys...), []string{"a", "b"})
	}},
	{"R8/KeysAreMatchedAsPairs", func(e *env) {
		e.putAll(item{PK: "1", SK: "a"}, item{PK: "1", SK: "b"}, item{PK: "2", SK: "a"}, item{PK: "2", SK: "b"})
		equal(e, "the items found", e.batchGet(fixture.ItemKey{PK: "1", SK: "a"}, fixture.ItemKey{PK: "2", SK: "b"}), []string{"a", "b"})
	}},
}

// A rangeRow is a query, and the sort keys that it finds, separated by spaces.
type rangeRow struct {
	name  string
	query datastore.Query[item]
	want  string
}

// wantRanges checks ranges over sorted texts, in both directions, on the table and on an index.
func (e *env) wantRanges(texts []string, rows func(stringRanges) []rangeRow) {
	for _, text := range texts {
		e.put(itemWith(text, func(it *item) { it.Group, it.Nick = some("g"), some(text) }))
	}
	e.wantIndexed(e.items.QueryByNick("g"), texts...)
	for name, q := range map[string]stringRanges{"table": e.items.Query(partition), "index": e.items.QueryByNick("g")} {
		for _, row := range rows(q) {
			e.run(name+" "+row.name, func(e *env) {
				want := slices.Collect(strings.FieldsSeq(row.want))
				e.wantKeys(row.query, want...)
				e.wantKeys(row.query.Descending().PageSize(2), reversed(want)...)
			})
		}
	}
}

// everyRead reads the table's only item, which is in the given group, in each way there is.
func (e *env) everyRead(sk, group string) map[string]datastore.Record[item] {
	e.Helper()
	it, rev := e.get(sk)
	found, _, err := e.items.BatchGetItems(e.ctx, []fixture.ItemKey{key(sk)})
	e.ok(err)
	equal(e, "the batch's size", len(found), 1)
	reads := map[string]datastore.Record[item]{"a get": {Item: it, Revision: rev}, "a batch get": found[0]}
	for name, l := range map[string]listing[item]{
		"a query":           e.all(),
		"a scan":            e.items.Scan(),
		"an index":          e.items.QueryByGroup(group),
		"a projected query": e.all().Project(f.Title),
		"a projected scan":  e.items.Scan().Project(f.Title),
		"a projected index": e.items.QueryByGroup(group).Project(f.Title),
	} {
		reads[name], err = l.First(e.ctx)
		e.ok(err)
	}
	return reads
}

// batchGet returns the sorted sort keys of the items found.
func (e *env) batchGet(keys ...fixture.ItemKey) []string {
	e.Helper()
	found, left, err := e.items.BatchGetItems(e.ctx, keys)
	e.ok(err)
	equal(e, "the keys left", len(left), 0)
	return sorted(sortKeys(found))
}
