package drivertest

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/celerity-dsgen/dsgen/runtime/datastore"
)

// A conditionRow is a condition, and the items that it holds for, separated by spaces.
// After a leading "not", they are the ones that it does not hold for.
type conditionRow struct {
	name string
	cond condition
	want string
}

// wantConditions stores the named items, and checks each row against them.
func (e *env) wantConditions(items map[string]string, rows []conditionRow) {
	for sk, fields := range items {
		e.plant(sk, fields)
	}
	sks := slices.Sorted(maps.Keys(items))
	for _, row := range rows {
		e.run(row.name, func(e *env) {
			want := strings.Fields(row.want)
			if others, ok := strings.CutPrefix(row.want, "not"); ok {
				want = slices.DeleteFunc(slices.Clone(sks), func(sk string) bool { return slices.Contains(strings.Fields(others), sk) })
			}
			e.wantHolds(sks, row.cond, want...)
		})
	}
}

// wantHolds checks that a condition picks the same of all the items as a filter and as a precondition.
func (e *env) wantHolds(all []string, c condition, want ...string) {
	e.Helper()
	want = sorted(want)
	// The projection keeps fields of the wrong type from being decoded.
	equal(e, "the items that a query's filter passes", sortKeys(records(e, e.all().Filter(c).Project(f.SK))), want)
	equal(e, "the items that a scan's filter passes", sorted(sortKeys(records(e, e.items.Scan().Filter(c).Project(f.SK)))), want)
	var passed []string
	for _, sk := range all {
		if err := e.update(sk, f.Hits.Set(1), datastore.If(c)); !errors.Is(err, datastore.ErrConditionFailed) {
			e.ok(err)
			passed = append(passed, sk)
		}
	}
	equal(e, "the items that pass the precondition", sorted(passed), want)
}

// oneOfEachKind returns items that have each kind of value in one place, given as a format,
// and two more values of the kind that is declared there.
func oneOfEachKind(format, low, high string) map[string]string {
	items := map[string]string{"absent": `{}`}
	for name, value := range map[string]string{
		"null": `null`, "boolean": `true`, "number": `2`, "string": `"2"`, "array": `["2", 2, true]`, "object": `{"2": 2}`, "low": low, "high": high,
	} {
		items[name] = fmt.Sprintf(format, value)
	}
	return items
}

// texts returns an item for each named value of the field text.
func texts(values map[string]string) map[string]string {
	items := map[string]string{}
	for name, text := range values {
		items[name] = fmt.Sprintf(`{"text": %q}`, text)
	}
	return items
}

var conditionCases = []testCase{
	{"C1/Strings", func(e *env) {
		e.wantConditions(oneOfEachKind(`{"text": %s}`, `"12"`, `"true"`), []conditionRow{
			{"Eq", f.Text.Eq("2"), "string"},
			{"Ne", f.Text.Ne("2"), "not string"},
			{"In", f.Text.In("true", "2", "null"), "string high"},
			{"Lt", f.Text.Lt("2"), "low"},
			{"Le", f.Text.Le("2"), "low string"},
			{"Gt", f.Text.Gt("2"), "high"},
			{"Ge", f.Text.Ge("2"), "string high"},
			{"Between", f.Text.Between("12", "2"), "low string"},
			{"StartsWith", f.Text.StartsWith("2"), "string"},
			{"Contains", f.Text.Contains("2"), "low string"},
		})
	}},
	{"C1/Numbers", func(e *env) {
		e.wantConditions(oneOfEachKind(`{"amount": %s}`, `-2.5`, `10`), []conditionRow{
			{"Eq", f.Amount.Eq(2), "number"},
			{"Eq one", f.Amount.Eq(1), ""},
			{"Ne", f.Amount.Ne(2), "not number"},
			{"In", f.Amount.In(-2.5, 0, 10), "low high"},
			{"Lt", f.Amount.Lt(2), "low"},
			{"Le", f.Amount.Le(2), "low number"},
			{"Gt", f.Amount.Gt(2), "high"},
			{"Ge", f.Amount.Ge(2), "number high"},
			{"Between", f.Amount.Between(-2.5, 2), "low number"},
		})
	}},
	{"C1/Booleans", func(e *env) {
		e.wantConditions(oneOfEachKind(`{"flag": %s}`, `false`, `"true"`), []conditionRow{
			{"Eq true", f.Flag.Eq(true), "boolean"},
			{"Eq false", f.Flag.Eq(false), "low"},
			{"Ne", f.Flag.Ne(false), "not low"},
			{"In", f.Flag.In(true, false), "boolean low"},
		})
	}},
	{"C1/Arrays", func(e *env) {
		e.wantConditions(oneOfEachKind(`{"words": %[1]s, "scores": %[1]s, "switches": %[1]s}`, `[]`, `["22", 3, "true", {"2": "2"}]`), []conditionRow{
			{"string", f.Words.Contains("2"), "array"},
			{"number", f.Scores.Contains(2), "array"},
			{"number that is there as a string", f.Scores.Contains(22), ""},
			{"boolean", f.Switches.Contains(true), "array"},
			{"empty string", f.Words.Contains(""), ""},
		})
	}},
	{"C1/BooleanElementIsNotANumber", func(e *env) {
		e.wantConditions(map[string]string{"numbers": `{"scores": [0, 1], "switches": [0, 1]}`, "booleans": `{"scores": [false, true], "switches": [false, true]}`}, []conditionRow{
			{"true", f.Switches.Contains(true), "booleans"},
			{"zero", f.Scores.Contains(0), "numbers"},
		})
	}},
	{"C1/EmptyTextAndFalseAreValues", func(e *env) {
		e.wantConditions(map[string]string{
			"empty": `{"text": "", "flag": false, "words": [""], "switches": [false]}`,
			"full":  `{"text": "a", "flag": true, "words": ["a"], "switches": [true]}`,
			"none":  `{}`,
		}, []conditionRow{
			{"In", f.Text.In("", "b"), "empty"},
			{"In of booleans", f.Flag.In(false, true), "empty full"},
			{"string element", f.Words.Contains(""), "empty"},
			{"boolean element", f.Switches.Contains(false), "empty"},
		})
	}},
	{"C1/NullExists", func(e *env) {
		e.wantConditions(oneOfEachKind(`{"text": %s}`, `""`, `"null"`), []conditionRow{
			{"Exists", f.Text.Exists(), "not absent"},
			{"NotExists", f.Text.NotExists(), "absent"},
			{"IsNull", f.Text.IsNull(), "null"},
			{"Eq empty", f.Text.Eq(""), "low"},
			{"Ne empty", f.Text.Ne(""), "not low"},
		})
	}},
	{"C1/BelowAParentOfAnyKind", func(e *env) {
		e.wantConditions(oneOfEachKind(`{"labels": %s}`, `{"0": "2"}`, `[{"0": "2"}]`), []conditionRow{
			{"Eq", f.Labels.At("0").Eq("2"), "low"},
			{"Ne", f.Labels.At("0").Ne("2"), "not low"},
			{"Ge", f.Labels.At("0").Ge("2"), "low"},
			{"Contains", f.Labels.At("0").Contains("2"), "low"},
			{"Exists", f.Labels.At("0").Exists(), "low"},
			{"NotExists", f.Labels.At("2").NotExists(), "not object"},
		})
	}},
	{"C1/AndAndOrNest", func(e *env) {
		a, b, c := f.Text.Eq("a"), f.Count.Gt(0), f.Profile.Home.City.Eq("c")
		const city = `"profile": {"home": {"city": "c"}}`
		e.wantConditions(map[string]string{
			"none": `{}`, "a": `{"text": "a"}`, "b": `{"count": 1}`, "ab": `{"text": "a", "count": 1}`, "c": `{` + city + `}`, "bc": `{"count": 1, ` + city + `}`,
		}, []conditionRow{
			{"And", datastore.And(a, b), "ab"},
			{"Or", datastore.Or(a, c), "a ab c bc"},
			{"Or in And", datastore.And(datastore.Or(a, c), b), "ab bc"},
			{"And in Or", datastore.Or(a, datastore.And(c, b)), "a ab bc"},
			{"three deep", datastore.And(f.Text.Ne("a"), datastore.Or(datastore.And(b, c), f.Count.NotExists())), "none c bc"},
			{"single terms", datastore.And(datastore.Or(datastore.And(a))), "a ab"},
			{"one term twice", datastore.Or(a, a), "a ab"},
		})
	}},

	{"C2/EmptyAndOrAndIn", func(e *env) {
		always, never, a := datastore.And[item](), datastore.Or[item](), f.Text.Eq("a")
		e.wantConditions(texts(map[string]string{"a": "a", "b": "b"}), []conditionRow{
			{"And", always, "a b"},
			{"Or", never, ""},
			{"In", f.Text.In(), ""},
			{"And in Or", datastore.Or(a, always), "a b"},
			{"Or in Or", datastore.Or(never, a), "a"},
			{"Or in And", datastore.And(a, never), ""},
			{"And in And", datastore.And(always, a), "a"},
		})
	}},
	{"C2/EmptyTextMatchesEveryString", func(e *env) {
		e.wantConditions(oneOfEachKind(`{"text": %s}`, `""`, `"z"`), []conditionRow{
			{"StartsWith", f.Text.StartsWith(""), "low string high"},
			{"Contains", f.Text.Contains(""), "low string high"},
			{"Ge", f.Text.Ge(""), "low string high"},
			{"Gt", f.Text.Gt(""), "string high"},
			{"Le", f.Text.Le(""), "low"},
			{"Between", f.Text.Between("", "2"), "low string"},
		})
	}},
	{"C2/BetweenLowAboveHigh", func(e *env) {
		e.wantConditions(map[string]string{"k": `{"text": "b", "amount": 5}`}, []conditionRow{
			{"strings", f.Text.Between("c", "a"), ""},
			{"numbers", f.Amount.Between(10, 2), ""},
			{"numbers that descend as text", f.Amount.Between(2, 10), "k"},
			{"in an Or", datastore.Or(f.Text.Between("c", "a"), f.Amount.Eq(5)), "k"},
		})
	}},
	{"C2/TextIsPlainAndCaseSensitive", func(e *env) {
		e.wantConditions(texts(map[string]string{
			"lower": "abc", "upper": "ABC", "percent": "a%c", "underscore": "a_c", "quotes": `a'"c`, "backslash": `a\c`, "accent": "ábc", "space": "abc ",
		}), []conditionRow{
			{"Eq", f.Text.Eq("abc"), "lower"},
			{"StartsWith a capital", f.Text.StartsWith("A"), "upper"},
			{"Contains a capital", f.Text.Contains("B"), "upper"},
			{"StartsWith a percent sign", f.Text.StartsWith("a%"), "percent"},
			{"Contains an underscore", f.Text.Contains("_"), "underscore"},
			{"Contains quotes", f.Text.Contains(`'"`), "quotes"},
			{"Contains a backslash", f.Text.Contains(`\`), "backslash"},
			{"Contains a pattern", f.Text.Contains(".*"), ""},
			{"capitals come first", f.Text.Lt("a"), "upper"},
			{"accents come last", f.Text.Gt("z"), "accent"},
		})
	}},
	{"C2/TextBeyondTheBasicPlane", func(e *env) {
		e.wantConditions(texts(map[string]string{"tilde": "\uff5e", "emoji": "😀"}), []conditionRow{
			{"Gt", f.Text.Gt("\uff5e"), "emoji"},
			{"Lt", f.Text.Lt("😀"), "tilde"},
			{"Between", f.Text.Between("\uff5e", "😀"), "tilde emoji"},
		})
	}},
	{"C2/LongTextComparesWhole", func(e *env) {
		long := strings.Repeat("x", 2000)
		e.wantConditions(texts(map[string]string{"a": long + "a", "b": long + "b"}), []conditionRow{
			{"Eq", f.Text.Eq(long + "a"), "a"},
			{"Gt", f.Text.Gt(long + "a"), "b"},
			{"StartsWith", f.Text.StartsWith(long + "b"), "b"},
		})
	}},

	{"C3/FilterNamesKeys", func(e *env) {
		e.wantConditions(map[string]string{"a": `{}`, "b": `{"flag": true}`, "c": `{}`}, []conditionRow{
			{"sort key", f.SK.Ne("b"), "a c"},
			{"sort key and nothing", f.SK.Gt(""), "a b c"},
			{"partition key", f.PK.Eq(partition), "a b c"},
			{"another partition", f.PK.Eq("other"), ""},
			{"key or field", datastore.Or(f.SK.Contains("c"), f.Flag.Eq(true)), "b c"},
			{"key and field", datastore.And(f.SK.Le("b"), f.Flag.NotExists()), "a"},
		})
		e.wantKeys(e.items.Query(partition).Ge("b").Filter(f.SK.Lt("c")), "b")
	}},
	{"C3/FilterNamesTheIndexFields", func(e *env) {
		e.putAll(ranked("a", "g", 1), ranked("b", "g", 2), itemWith("c", func(it *item) { it.Group, it.Rank, it.Flag = some("g"), some(3.0), some(true) }))
		q := e.items.QueryByRank("g")
		e.wantIndexed(q.Ge(2).Filter(f.Rank.Ne(3), f.Group.StartsWith("g")), "b")
		e.wantIndexed(q.Filter(datastore.Or(f.Rank.Eq(1), f.Flag.Exists())).Project(f.Title).PageSize(1), "a", "c")
		e.wantIndexed(q.Filter(f.SK.Eq("b"), f.PK.Eq(partition)), "b")
	}},
	{"C3/FiltersAddUp", func(e *env) {
		e.putKeys("a", "b", "c", "d", "e")
		base := e.all().Filter(f.SK.Ne("a")).Filter(f.Title.Eq("t")).Filter(f.SK.Ne("b"))
		left, right := base.Filter(f.SK.Ne("c")), base.Filter(f.SK.Ne("d"))
		e.wantKeys(left, "d", "e")
		e.wantKeys(right, "c", "e")
		e.wantKeys(base, "c", "d", "e")
		e.wantKeys(e.items.Scan().Filter(f.SK.Gt("a")).Filter(f.SK.Lt("c")), "b")
	}},
}
