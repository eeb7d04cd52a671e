package introspect

import (
	"errors"
	"flag"
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/celerity-dsgen/dsgen/internal/cli/itemfile"
	"github.com/celerity-dsgen/dsgen/runtime/driver"
)

func textKeys(partition, sort string) (keys driver.Keys) {
	if keys.Partition = (driver.KeyField{Name: partition, Kind: driver.String}); sort != "" {
		keys.Sort = driver.KeyField{Name: sort, Kind: driver.String}
	}
	return keys
}

type failer interface{ Fatal(...any) }

// tableOf reads each line of JSON six times, with § as 1 to 6.
func tableOf(t failer, keys driver.Keys, lines ...string) (table Table) {
	table.Name, table.Keys = "app", keys
	for _, line := range lines {
		for i := 1; i <= 6; i++ {
			for e, err := range itemfile.Read(strings.NewReader(strings.ReplaceAll(line, "§", fmt.Sprint(i))), keys.Partition.Name) {
				if err != nil || e.Err != nil {
					t.Fatal(line, err, e.Err)
				}
				table.Items = append(table.Items, e.Item)
			}
		}
	}
	return table
}

// propose fails unless every item fits, and no value with "secret" in it is shown.
func propose(t failer, tables ...Table) string {
	p, err := Propose(tables, "")
	if err != nil || p.Unfit != nil || strings.Contains(strings.ToLower(p.Blueprint), "secret") {
		t.Fatal(err, p.Unfit, "\n", p.Blueprint)
	}
	return p.Blueprint
}

// wantAll takes a text that starts with ! for one that must be absent.
func wantAll(t *testing.T, got string, wants ...string) {
	t.Helper()
	for _, want := range wants {
		if text, absent := strings.CutPrefix(want, "!"); strings.Contains(got, text) == absent {
			t.Errorf("want %s", want)
		}
	}
	if t.Failed() || testing.Verbose() {
		t.Log("\n" + got)
	}
}

func TestAFieldGetsTheNarrowestType(t *testing.T) {
	for name, c := range map[string]struct{ values, want string }{
		"an integer past 2^53":     {`{"N":"9007199254740993"}`, `{type: number, tags: ["go:int64"]} # guess`},
		"a short fraction":         {`{"N":"19.99"} {"N":"2"}`, `{type: number} # guess: a float64`},
		"a long fraction":          {`{"N":"0.12345678901234567890"}`, `Decimal"]}`},
		"an integer past int64":    {`{"N":"9223372036854775809"}`, `Decimal"]}`},
		"a null":                   {`{"S":"secret"} {"NULL":true}`, `{type: string, nullable: true}`},
		"JavaScript's time":        {`{"S":"2026-01-0§T00:00:00.000Z"}`, `{type: string, tags: ["go:time=rfc3339ms"]}`},
		"a date":                   {`{"S":"2026-01-0§"}`, `{type: string, tags: ["go:time=date"]}`},
		"times in two spellings":   {`{"S":"2026-01-01T00:00:00Z"} {"S":"2026-01-01T00:00:00.1Z"}`, `{type: string} # times, but`},
		"seconds":                  {`{"N":"176000000§"}`, `{type: number, tags: ["go:time=unix"]}`},
		"milliseconds":             {`{"N":"176000000000§"}`, `{type: number, tags: ["go:time=unixms"]}`},
		"binary":                   {`{"B":"AA=="}`, `{type: string, tags: ["go:bytes"]}`},
		"a set":                    {`{"SS":["secret"]}`, `{type: array, items: {type: string}, tags: ["go:set"]}`},
		"a set of integers":        {`{"NS":["1","§0"]}`, `{type: array, items: {type: number, tags: ["go:int64"]}, tags: ["go:set"]}`},
		"a set of binary":          {`{"BS":["AA=="]}`, `# seenAt is left to Extra: stored as binary set`},
		"a set or a list":          {`{"SS":["secret"]} {"L":[]}`, `left to Extra: stored as array and as string set`},
		"two types":                {`{"S":"secret"} {"N":"1"}`, `left to Extra: stored as number and as string`},
		"only null":                {`{"NULL":true}`, `left to Extra: always null`},
		"a mixed list":             {`{"L":[{"S":"secret"},{"BOOL":true}]}`, `{type: array} # its elements`},
		"a list of sets":           {`{"L":[{"SS":["secret"]}]}`, `{type: array} # its elements`},
		"an object":                {`{"M":{"a":{"BOOL":true}}} {"M":{"a":{"BOOL":true},"b":{"S":"secret"}}}`, `required: [a]`},
		"a list of objects":        {`{"L":[{"M":{"sku":{"S":"secret"}}}]}`, `sku: {type: string}`},
		"a map by addresses":       {`{"M":{"secret@example.com":{"N":"1"}}}`, `{type: object, tags: ["go:map=int64"]}`},
		"a map by names that vary": {`{"M":{"secret§":{"M":{}}}}`, `{type: object} # guess: a map`},
	} {
		t.Run(name, func(t *testing.T) {
			var lines []string
			for value := range strings.FieldsSeq(c.values) {
				lines = append(lines, `{"id":{"S":"secret§"},"seenAt":`+value+`}`)
			}
			wantAll(t, propose(t, tableOf(t, textKeys("id", ""), lines...)), c.want)
		})
	}
}

func TestKindsAndTemplates(t *testing.T) {
	for name, c := range map[string]struct{ items, want []string }{
		"a discriminator, and parts as fields": {[]string{
			`{"pk":"TENANT#secret","sk":"USER#secret§","type":"User","tenantId":"secret","userId":"secret§","email":"Secret§@x","gsi1pk":"EMAIL#secret§@x","gsi1sk":"PROFILE"}`,
			`{"pk":"TENANT#secret","sk":"INVOICE#2026-0§#00000§","type":"Invoice","tenantId":"secret","month":"2026-0§","number":§,"status":"SECRET",` +
				`"dueAt":"2026-01-0§","gsi1pk":"DUE#secret#SECRET","gsi1sk":"2026-01-0§"}`,
		}, []string{
			"discriminator: type", "User: #", "=TENANT#{tenantId}", "=USER#{userId}", "=EMAIL#{email:lower}", "=PROFILE",
			"=INVOICE#{month}#{number:6}", "=DUE#{tenantId}#{status}", "={dueAt}",
		}},
		"prefixes alone": {[]string{
			`{"pk":"USER#secret§","sk":"#PROFILE","name":"secret"}`,
			`{"pk":"USER#secret§","sk":"ORDER#§secret","total":1,"gsi1pk":"OPEN#secret","gsi1sk":"secret"}`,
			`{"pk":"USER#secret§","sk":"ORDER#§secret#LINE#00§","sku":"secret"}`,
			`{"pk":"USER#secret§","sk":"ORDER#§secret#NOTE#2026-01-0§","text":"secret"}`,
			`{"pk":"secret§","sk":"secret"}`,
		}, []string{
			"discriminator: kind", "user: #", "order: #", "line: #", "other: #", "=USER#{userId}", "=#PROFILE",
			"=ORDER#{orderId}#LINE#{lineNumber:3}", "=ORDER#{orderId}#NOTE#{noteAt}", "gsi1pk: {type: string}",
		}},
		"one kind": {
			[]string{`{"pk":"TENANT#SECRET","sk":"DAY#2026-01-0§#SECRETS"}`},
			[]string{"!entities", "=TENANT#{tenantId}", "=DAY#{dayAt}#{dayId}"},
		},
		"ElectroDB": {[]string{
			`{"pk":"$shop#userid_secret§","sk":"$user_1","userId":"Secret§","name":"secret","__edb_e__":"user","__edb_v__":"1"}`,
			`{"pk":"$shop#userid_secret§","sk":"$order_1#orderid_secret§","userId":"Secret§","orderId":"secret§","__edb_e__":"order","__edb_v__":"1"}`,
		}, []string{"discriminator: __edb_e__", "=$shop#userid_{userId:lower}", "=$user_1", "=$order_1#orderid_{orderId:lower}"}},
		"small prefixes with another separator": {
			[]string{`{"pk":"user:secret§","sk":"metadata","name":"secret"}`, `{"pk":"user:secret§","sk":"post:secret:§","title":"secret"}`},
			[]string{"=user:{userId}", "=post:{postId}", "=metadata"},
		},
		"tenants' names are no kinds": {
			[]string{`{"pk":"secreta#§","sk":"secret","n":1}`, `{"pk":"secretb#§","sk":"secret","n":2}`}, []string{"!entities", "!go:key"},
		},
		"an enum is no discriminator": {
			[]string{`{"pk":"a§","sk":"a","type":"secreta","n":1}`, `{"pk":"b§","sk":"a","type":"secretb","n":2}`}, []string{"!entities"},
		},
		"some lack the discriminator": {
			[]string{`{"pk":"A#§","sk":"1","kind":"a","x":1}`, `{"pk":"A#0§x","sk":"1","x":1}`, `{"pk":"B#§","sk":"1","kind":"b"}`},
			[]string{"a: # 12 sampled items", "=A#{aId}"},
		},
		"two kinds with one shape of key": {
			[]string{`{"pk":"PET#§","sk":"1","kind":"cat","lives":9}`, `{"pk":"PET#1§","sk":"1","kind":"dog","tricks":7}`},
			[]string{"cat: #", "dog: #"},
		},
		"a stale index field stays plain": {
			[]string{`{"pk":"a§","sk":"a","email":"secret§","gsi1pk":"EMAIL#secret§"}`, `{"pk":"b§","sk":"a","email":"secret§"}`},
			[]string{"gsi1pk: {type: string}"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			table := tableOf(t, textKeys("pk", "sk"), c.items...)
			table.Indexes = []driver.Index{{Name: "gsi1", Keys: textKeys("gsi1pk", "gsi1sk")}, {Name: "inverted", Keys: textKeys("sk", "pk")}}
			wantAll(t, propose(t, table), c.want...)
		})
	}
}

func TestNamesThatClashOrHoldData(t *testing.T) {
	orders := tableOf(t, textKeys("id", ""), `{"id":"§","user_id":1,"userId":2,"user-id":3,"item":{"a":1},"no":1,"a\n#: b":1,"x: \u202e":1,"${x}":1,"":1,"secret@x":1}`)
	order, items := tableOf(t, textKeys("id", "")), tableOf(t, textKeys("2fa", ""))
	orders.Name, order.Name, items.Name = "orders", "ORDER", "order_items"
	orders.Indexes = []driver.Index{{Name: "by-x", Keys: textKeys("x", "")}, {Name: "by_x", Keys: textKeys("y", "")}}
	wantAll(t, propose(t, orders, order, items), "go:name=UserId", `"no": {`, `"x: \u202e": {`, "4 fields left to Extra", "by_x is left out", "name: ORDER", "# in no sampled item")
}

func TestTheTimeToLive(t *testing.T) {
	for value, want := range map[string]string{`1`: "go:time=unix\"", `1760000000000`: "look like milliseconds", `"secret"`: "!timeToLive:", `null`: "nullable: true"} {
		table := tableOf(t, textKeys("id", ""), `{"id":"§","expiresAt":`+value+`}`)
		table.TimeToLive = "expiresAt"
		wantAll(t, propose(t, table), want)
	}
}

func TestItemsThatNoBlueprintFitsAreReported(t *testing.T) {
	p, err := Propose([]Table{tableOf(t, driver.Keys{Partition: driver.KeyField{Name: "id", Kind: driver.Number}}, `{"id":1234567890123456789012§}`)}, "")
	if err != nil || len(p.Unfit) != 1 || p.Unfit[0].Broken != 6 {
		t.Errorf("got %+v, %v", p, err)
	}
}

func TestEveryProposalGeneratesAndFitsItsSample(t *testing.T) {
	if err := errors.Join(flag.Set("rapid.seed", "1"), flag.Set("rapid.nofailfile", "true")); err != nil {
		t.Fatal(err)
	}
	pick := func(t *rapid.T, choices string) string {
		return rapid.SampledFrom(strings.Split(choices, " ")).Draw(t, "")
	}
	key := func(t *rapid.T) string {
		segment := rapid.Custom(func(t *rapid.T) string {
			return pick(t, "USER ORDER LINE user PROFILE § 00§ x§ X§ 2026-01-0§ {§} ")
		})
		return pick(t, "USER ORDER user #META §") + strings.Join(append([]string{""}, rapid.SliceOfN(segment, 0, 3).Draw(t, "")...), pick(t, "# # # | :"))
	}
	var value func(t *rapid.T, depth int) string
	members := func(t *rapid.T, depth int) (text []string) {
		name := rapid.Custom(func(t *rapid.T) string {
			return pick(t, "type kind userId user_id user order orders key extra PK fields a:b ttl")
		})
		for _, name := range rapid.SliceOfNDistinct(name, 0, 4, rapid.ID).Draw(t, "") {
			text = append(text, fmt.Sprintf("%q:%s", name, value(t, depth+1)))
		}
		return text
	}
	value = func(t *rapid.T, depth int) string {
		switch choice := pick(t, `"user" "order" "User" "§" "x§" "X§" § 0.§ 1e30 "2026-01-0§" null true "" {} []`); {
		case choice == "{}" && depth < 3:
			return "{" + strings.Join(members(t, depth), ",") + "}"
		case choice == "[]" && depth < 3:
			return "[" + value(t, depth+1) + "]"
		default:
			return choice
		}
	}
	rapid.Check(t, func(t *rapid.T) {
		var lines []string
		for range rapid.IntRange(0, 4).Draw(t, "") {
			fields := append(members(t, 0), fmt.Sprintf(`"pk":%q,"sk":%q`, key(t), key(t)))
			if rapid.Bool().Draw(t, "") {
				fields = append(fields, fmt.Sprintf(`"gsi1pk":%q`, key(t)))
			}
			lines = append(lines, "{"+strings.Join(fields, ",")+"}")
		}
		t.Log(strings.Join(lines, "\n"))
		table := tableOf(t, textKeys("pk", "sk"), lines...)
		table.Indexes, table.TimeToLive = []driver.Index{{Name: "gsi1", Keys: textKeys("gsi1pk", "sk")}}, "ttl"
		propose(t, table)
	})
}

func TestAWideAndDeepTableStaysWithinTheGeneratorsLimits(t *testing.T) {
	var fields []string
	for i := range 2 * maxFields / 20 {
		fields = append(fields, fmt.Sprintf(`"f%c%c":%s1%s`, 'a'+i/26, 'a'+i%26, strings.Repeat(`{"a":[1],"inner":`, 15), strings.Repeat("}", 15)))
	}
	got := propose(t, tableOf(t, textKeys("id", ""), `{"id":"§",`+strings.Join(fields, ",")+`}`))
	if !strings.Contains(got, "since it is so deep") || !strings.Contains(got, "fields left to Extra") {
		t.Errorf("got %.2000s", got)
	}
}
