package dynamodb_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	sdk "github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"

	"github.com/celerity-dsgen/dsgen/internal/testserver/ddbserver"
	"github.com/celerity-dsgen/dsgen/runtime/driver"
	"github.com/celerity-dsgen/dsgen/runtime/driver/eval"
	"github.com/celerity-dsgen/dsgen/runtime/dynamodb"
)

// onEach runs a test on a fresh table of each emulator.
func onEach(t *testing.T, test func(t *testing.T, e *emulator, table driver.Table)) {
	for _, e := range emulators {
		t.Run(e.name, func(t *testing.T) { test(t, e, provision(t, open(t, e.get(t).URL), freshSchema())) })
	}
}

func compare(op driver.Operator, operand string, path ...string) driver.Condition {
	c := driver.Condition{Op: op, Path: path}
	if operand != "" {
		c.Value = value("%s", operand)
	}
	return c
}

func all(terms ...driver.Condition) driver.Condition {
	return driver.Condition{Op: driver.And, Terms: terms}
}

func either(terms ...driver.Condition) driver.Condition {
	return driver.Condition{Op: driver.Or, Terms: terms}
}

// tooLong is a condition over 4 KB that holds if v contains "abc".
func tooLong() driver.Condition {
	c := either(compare(driver.Contains, `"abc"`, "v"))
	for i := range 99 {
		c.Terms = append(c.Terms, compare(driver.Contains, fmt.Sprintf(`"%d"`, i), "w", "x"))
	}
	return c
}

func sortKeys(items []driver.Item) (keys []string) {
	for _, item := range items {
		keys = append(keys, item.Fields.Field("sk").Text())
	}
	return keys
}

func queryAll(t *testing.T, table driver.Table, q driver.Query) (items []driver.Item) {
	t.Helper()
	for {
		before := len(items)
		next, err := table.Query(t.Context(), &q, collect(&items))
		must(t, err)
		if q.Limit > 0 && len(items)-before > q.Limit {
			t.Fatalf("a page has %d items, over its limit of %d", len(items)-before, q.Limit)
		}
		if next.Kind() == driver.Absent {
			return items
		}
		var position driver.Builder
		position.Add("pk", next.Field("pk"))
		position.Add("sk", next.Field("sk"))
		if q.Index != nil {
			for _, field := range q.Index.Fields() {
				if field.Name != "pk" && field.Name != "sk" {
					position.Add(field.Name, next.Field(field.Name))
				}
			}
		}
		q.After = position.Finish(driver.Object)
	}
}

func TestFiltersAgreeWithEval(t *testing.T) {
	stored := []string{`null`, `true`, `false`, `0`, `1`, `-2.5`, `""`, `"1"`, `"abc"`, `"b"`, `[]`, `["b",2]`, `["abc"]`, `{}`, `{"v":1}`, `{"":"b"}`}
	filters := []driver.Condition{
		compare(driver.Exists, "", "v"), compare(driver.NotExists, "", "v"), compare(driver.IsNull, "", "v"),
		compare(driver.NotExists, "", "v", "v"), compare(driver.Eq, `"b"`, "v", ""), compare(driver.Ne, `2`, "v", "v"),
		compare(driver.HasElement, `"b"`, "v"), compare(driver.HasElement, `2`, "v"),
		{Op: driver.Between, Path: driver.Path{"v"}, Value: value("-3"), High: value("0")},
		{Op: driver.Between, Path: driver.Path{"v"}, Value: value(`""`), High: value(`"abc"`)},
		either(compare(driver.Eq, `"b"`, "v"), compare(driver.Eq, `-2.5`, "v")),
		either(compare(driver.Eq, `"03"`, "sk"), compare(driver.IsNull, "", "v")),
		all(compare(driver.Gt, `"04"`, "sk"), compare(driver.Ne, `"q"`, "pk"), either(compare(driver.Ne, "1", "v"), compare(driver.Lt, "0", "v"))),
		tooLong(),
	}
	for _, operand := range []string{`""`, `"b"`, `0`, `1`, `true`, `false`} {
		for op := driver.Eq; op <= driver.Contains; op++ {
			if op <= driver.Ne || !slices.Contains([]string{"true", "false"}, operand) && op < driver.Between || operand[0] == '"' && op > driver.Between {
				filters = append(filters, compare(op, operand, "v"))
			}
		}
	}
	onEach(t, func(t *testing.T, _ *emulator, table driver.Table) {
		writes := []driver.Write{put("!", "")}
		for i, v := range stored {
			writes = append(writes, put(fmt.Sprintf("%02d", i), `"v":`+v))
		}
		_, err := table.BatchWrite(t.Context(), writes)
		must(t, err)
		for i, filter := range filters {
			var want []string
			for _, w := range writes {
				if eval.Matches(filter, w.Item) {
					want = append(want, w.Key.Sort.Text())
				}
			}
			q := driver.Query{Partition: driver.StringValue("p"), Filter: filter, Fields: []string{"pk", "sk"}, Limit: i % 2 * 3}
			if got := sortKeys(queryAll(t, table, q)); !slices.Equal(got, want) {
				t.Errorf("%v: got %q, want %q", filter, got, want)
			}
		}
	})
}

// sameValue compares values whatever the order of their objects' members.
func sameValue(a, b driver.Value) bool {
	if a.Kind() != driver.Object || b.Kind() != driver.Object {
		return a == b
	}
	for name, member := range a.All() {
		if !sameValue(member, b.Field(name)) {
			return false
		}
	}
	return a.Size() == b.Size()
}

func TestUpdatesAgreeWithEval(t *testing.T) {
	exact := increment("1", "v")
	exact.Integer = true
	nearlyFull := `"pad":"` + strings.Repeat("x", 390<<10) + `"`
	grow := set(`"`+strings.Repeat("x", 20<<10)+`"`, "w")
	cases := map[string]struct {
		stored  string // "-" for no item
		updates []driver.Update
		when    driver.Condition
	}{
		"no item":                          {stored: "-", updates: []driver.Update{increment("1", "v"), remove("a", "b")}},
		"remove below each kind of parent": {stored: `"n":null,"s":"x","o":{"b":1,"c":2}`, updates: []driver.Update{remove("a", "b"), remove("n", "b"), remove("s", "b"), remove("o", "b"), increment("1", "v")}},
		"remove below an array":            {stored: `"a":[1]`, updates: []driver.Update{remove("a", "b", "c")}},
		"set below null":                   {stored: `"a":null`, updates: []driver.Update{set("1", "a", "b")}},
		"the empty name":                   {stored: `"":{"":1}`, updates: []driver.Update{increment("1", "", "")}, when: compare(driver.Eq, "1", "", "")},
		"increment null":                   {stored: `"v":null`, updates: []driver.Update{increment("1", "v")}},
		"increment a string":               {stored: `"v":"1"`, updates: []driver.Update{increment("1", "v")}},
		"the condition comes first":        {stored: `"v":"1"`, updates: []driver.Update{increment("1", "v")}, when: compare(driver.Exists, "", "w")},
		"up to 2^53":                       {stored: `"v":9007199254740991.5`, updates: []driver.Update{increment("0.5", "v")}},
		"past 2^53":                        {stored: `"v":9007199254740992`, updates: []driver.Update{increment("0.5", "v")}},
		"past -2^53":                       {stored: `"v":-9007199254740992`, updates: []driver.Update{increment("-1", "v")}},
		"up to the greatest int64":         {stored: `"v":9223372036854775806`, updates: []driver.Update{exact}},
		"past the greatest int64":          {stored: `"v":9223372036854775807`, updates: []driver.Update{exact}},
		"a huge addend to nothing":         {updates: []driver.Update{increment("1e60", "v")}},
		"a huge addend that cancels":       {stored: `"v":-1e60`, updates: []driver.Update{increment("1e60", "v")}},
		"a tiny addend":                    {updates: []driver.Update{increment("1e-30", "v")}},
		"a tiny addend at the limit":       {stored: `"v":9007199254740992`, updates: []driver.Update{increment("1e-30", "v")}},
		"growth past the limit":            {stored: nearlyFull, updates: []driver.Update{grow}},
		"a long condition that holds":      {stored: `"v":"abc"`, updates: []driver.Update{increment("1", "n"), remove("a", "b")}, when: tooLong()},
		"a long condition that fails":      {stored: `"v":"abd"`, updates: []driver.Update{increment("1", "n")}, when: tooLong()},
	}
	onEach(t, func(t *testing.T, e *emulator, table driver.Table) {
		ways := map[string]func(w driver.Write) error{
			"alone": func(w driver.Write) error {
				_, err := table.Write(t.Context(), &w)
				return err
			},
		}
		if e == moto {
			ways["atomic"] = func(w driver.Write) error {
				err := table.AtomicWrite(t.Context(), []driver.Write{put("other", ""), w}, nil)
				if failed, ok := errors.AsType[*driver.OpError](err); ok && failed.Index == 1 {
					return failed.Err
				}
				return errors.Join(err, err) // It equals no refusal.
			}
		}
		for name, c := range cases {
			for way, apply := range ways {
				t.Run(name+"/"+way, func(t *testing.T) {
					var before driver.Item
					if c.stored != "-" {
						write(t, table, put(name, c.stored))
						defer write(t, table, driver.Write{Kind: driver.DeleteItem, Key: key(name)})
						before = get(t, table, name)
					}
					w := update(name, c.updates...)
					w.Guard.If = c.when
					want, wantErr := eval.Apply(&w, before)
					if err := apply(w); fmt.Sprint(err) != fmt.Sprint(wantErr) {
						t.Fatalf("got %v, want %v", err, wantErr)
					}
					if wantErr != nil {
						want = before.Fields
					}
					if c.stored != "-" && !sameValue(get(t, table, name).Fields, want) {
						t.Errorf("stored %.200v, want %.200v", get(t, table, name).Fields, want)
					}
				})
			}
		}
	})
}

func TestUnrevisionedGuardAgreesWithTheReader(t *testing.T) {
	text := func(s string) types.AttributeValue { return &types.AttributeValueMemberS{Value: s} }
	cases := map[string]struct {
		mark       types.AttributeValue
		revisioned bool
	}{
		"a revision":        {mark: text(strings.Repeat("a0", 16)), revisioned: true},
		"the least one":     {mark: text(strings.Repeat("0", 32)), revisioned: true},
		"the greatest one":  {mark: text(strings.Repeat("f", 32)), revisioned: true},
		"nothing":           {},
		"a number":          {mark: &types.AttributeValueMemberN{Value: "7"}},
		"the empty string":  {mark: text("")},
		"a short string":    {mark: text("abc")},
		"upper-case digits": {mark: text(strings.Repeat("A0", 16))},
	}
	for _, e := range emulators {
		schema := freshSchema()
		table, client := provision(t, open(t, e.get(t).URL), schema), ddbserver.Client(e.get(t).Addr)
		for name, c := range cases {
			t.Run(e.name+"/"+name, func(t *testing.T) {
				item := map[string]types.AttributeValue{"pk": text("p"), "sk": text("k")}
				if c.mark != nil {
					item[driver.RevisionField] = c.mark
				}
				_, err := client.PutItem(t.Context(), &sdk.PutItemInput{TableName: &schema.Name, Item: item})
				must(t, err)
				if got := get(t, table, "k").Revision != ""; got != c.revisioned {
					t.Errorf("read as revisioned: %v", got)
				}
				w := put("k", "")
				w.Guard = driver.Guard{Exists: true, Unchanged: true}
				if _, err := table.Write(t.Context(), &w); errors.Is(err, driver.ErrConditionFailed) != c.revisioned || err != nil && !c.revisioned {
					t.Errorf("the guarded put: %v", err)
				}
			})
		}
	}
}

// withRival returns a driver that lets a rival in just before its first write.
func withRival(t *testing.T, addr string, rival func()) driver.Driver {
	return dynamodb.New(ddbserver.Client(addr, intercept(t, func(operation string, _ []byte) {
		if operation != "GetItem" && rival != nil {
			rival()
			rival = nil
		}
	})))
}

func TestARivalBetweenTheReadAndTheWriteIsNoticed(t *testing.T) {
	schema := freshSchema()
	table := provision(t, open(t, moto.get(t).URL), schema)
	for name, c := range map[string]struct {
		rival   string
		wantErr error
		want    string
	}{
		"the condition still holds":     {`"v":"abc","n":10`, nil, "11"},
		"the condition no longer holds": {`"v":"x","n":10`, driver.ErrConditionFailed, "10"},
	} {
		t.Run(name, func(t *testing.T) {
			write(t, table, put("k", `"v":"abc"`))
			w := update("k", increment("1", "n"))
			w.Guard.If = tooLong()
			_, err := withRival(t, moto.get(t).Addr, func() { write(t, table, put("k", c.rival)) }).Table(schema).Write(t.Context(), &w)
			if got := get(t, table, "k").Fields.Field("n").Text(); !errors.Is(err, c.wantErr) || got != c.want {
				t.Errorf("got %v and n = %s, want %v and %s", err, got, c.wantErr, c.want)
			}
		})
	}
}

func TestTheFirstRefusalOfAnAtomicWriteIsNamedWhoeverEvaluatesIt(t *testing.T) {
	table := provision(t, open(t, moto.get(t).URL), freshSchema())
	write(t, table, put("k", `"v":"x"`))
	long := update("k", set("1", "n"))
	long.Guard.If = tooLong()
	err := table.AtomicWrite(t.Context(), []driver.Write{put("a", ""), update("missing", set("1", "n")), long}, nil)
	if failed, ok := errors.AsType[*driver.OpError](err); !ok || failed.Index != 1 || !errors.Is(err, driver.ErrConditionFailed) {
		t.Errorf("got %v, want operation 1 refused", err)
	}
}

func TestAResendIsKnownWhateverBecameOfTheParentsOfItsRemovals(t *testing.T) {
	table := provision(t, open(t, moto.get(t).URL), freshSchema())
	receipt := &driver.Receipt{Key: "key", Digest: strings.Repeat("0", 64)}
	send := func(by string, r *driver.Receipt) error {
		w := update("k", increment(by, "n"), remove("a", "x"), remove("a", "y"), remove("b", "x"))
		return table.AtomicWrite(t.Context(), []driver.Write{w}, r)
	}
	write(t, table, put("k", `"a":{"x":1}`))
	must(t, send("1", receipt))
	if got := get(t, table, "k").Fields; !sameValue(got, put("k", `"a":{},"n":1`).Item) {
		t.Fatalf("stored %v", got)
	}
	for _, members := range []string{`"a":{"x":1}`, `"a":{},"b":{}`, `"b":{"x":1}`, `"a":null`} {
		w := put("k", members)
		write(t, table, w)
		must(t, send("1", receipt))
		if err := send("2", &driver.Receipt{Key: "key", Digest: strings.Repeat("1", 64)}); !errors.Is(err, driver.ErrKeyReused) {
			t.Errorf("other operations on %s: got %v", members, err)
		}
		if get(t, table, "k").Revision != w.Stamp {
			t.Errorf("a resend on %s wrote", members)
		}
	}
}

func TestAReceiptTakesNoConditionThatMustBeEvaluatedHere(t *testing.T) {
	w := update("k", set("1", "n"))
	w.Guard.If = tooLong()
	s := script(t)
	if err := s.table().AtomicWrite(t.Context(), []driver.Write{w}, &driver.Receipt{Key: "key"}); !errors.Is(err, driver.ErrNotSupported) {
		t.Errorf("got %v", err)
	}
}
