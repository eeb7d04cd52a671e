package dynamodb_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/celerity-dsgen/dsgen/internal/testserver/ddbserver"
	"github.com/celerity-dsgen/dsgen/runtime/driver"
	"github.com/celerity-dsgen/dsgen/runtime/driver/eval"
	"github.com/celerity-dsgen/dsgen/runtime/dynamodb"
)

func TestAlternatorIsSentOnlyTheDefinitionsOfANewIndex(t *testing.T) {
	s := script(t, described("ACTIVE", "", `,"AttributeDefinitions":[{"AttributeName":"pk","AttributeType":"S"},{"AttributeName":"sk","AttributeType":"S"}]`),
		ok("{}"), described("ACTIVE", "ACTIVE", ""), expiry("ENABLED", "expires"))
	provision(t, s.alternator(), fullSchema)
	wantText(t, s.sent()[1], `"AttributeDefinitions":[{"AttributeName":"pk","AttributeType":"S"},{"AttributeName":"rank","AttributeType":"N"}]`)
}

func oneField(name string) driver.Index {
	return driver.Index{Name: "oneField", Keys: driver.Keys{Partition: driver.KeyField{Name: name, Kind: driver.String}}}
}

func TestAlternatorFiltersOnTheTablesKeysThroughAnIndexOfOneField(t *testing.T) {
	for _, field := range []string{"group", "pk"} {
		t.Run(field, func(t *testing.T) {
			index := oneField(field)
			table := provision(t, open(t, dynalite.get(t).URL), indexed(index))
			ranked(t, table, 3, "")
			filter := all(compare(driver.Eq, `"p"`, "pk"), compare(driver.Eq, `"002"`, "sk"))
			if got := sortKeys(queryAll(t, table, driver.Query{Index: &index, Partition: driver.StringValue("p"), Filter: filter})); !slices.Equal(got, []string{"002"}) {
				t.Errorf("got %q", got)
			}
		})
	}
}

func TestVerifyKnowsTheSortKeyThatAlternatorInvents(t *testing.T) {
	for name, c := range map[string]struct {
		partition, reported string
		alternator, differs bool
	}{
		"the table's partition key":            {"group", "pk", true, false},
		"the table's sort key, if that's left": {"pk", "sk", true, false},
		"any other field":                      {"group", "sk", true, true},
		"on DynamoDB, which invents none":      {"group", "pk", false, true},
	} {
		t.Run(name, func(t *testing.T) {
			s := script(t, described("ACTIVE", "", fmt.Sprintf(`,"GlobalSecondaryIndexes":[{"IndexName":"oneField","KeySchema":`+
				`[{"AttributeName":%q,"KeyType":"HASH"},{"AttributeName":%q,"KeyType":"RANGE"}]}]`, c.partition, c.reported)))
			d := s.driver()
			if c.alternator {
				d = s.alternator()
			}
			if differences, err := d.Table(indexed(oneField(c.partition))).Verify(t.Context()); err != nil || (differences != nil) != c.differs {
				t.Errorf("got %q and %v", differences, err)
			}
		})
	}
}

func TestAlternatorsWriteIsolation(t *testing.T) {
	const always = `"Tags":[{"Key":"system:write_isolation","Value":"always"}]`
	live, untagged := described("ACTIVE", "", `,"TableArn":"arn:items"`), ok(`{"Tags":[{"Key":"team","Value":"orders"}]}`)
	tagged := func(value string) answer { return ok(`{"Tags":[{"Key":"system:write_isolation","Value":%q}]}`, value) }
	t.Run("a new table is made with the tag", func(t *testing.T) {
		s := script(t, refused("ResourceNotFoundException", ""), ok("{}"), live, tagged("always"))
		provision(t, s.alternator(), scriptedSchema)
		wantText(t, s.sent()[1], always)
	})
	t.Run("an older table gains it", func(t *testing.T) {
		s := script(t, live, untagged, ok("{}"), live, tagged("always"))
		provision(t, s.alternator(), scriptedSchema)
		wantText(t, s.sent()[2], always, "arn:items")
	})
	t.Run("a chosen value is kept", func(t *testing.T) { provision(t, script(t, live, tagged("unsafe")).alternator(), scriptedSchema) })
	for name, c := range map[string]struct {
		tags answer
		want string
	}{
		"no tag":           {untagged, "[]"},
		"another spelling": {tagged("always_use_lwt"), "[]"},
		"a weaker value":   {tagged("only_rmw_uses_lwt"), "--resource-arn arn:items --tags Key=system:write_isolation,Value=always"},
	} {
		t.Run("Verify, with "+name, func(t *testing.T) {
			differences, err := script(t, live, c.tags).alternator().Table(scriptedSchema).Verify(t.Context())
			must(t, err)
			wantText(t, fmt.Sprint(differences), c.want)
		})
	}
}

func TestAlternatorIsHeldToTheItemSize(t *testing.T) {
	schema := freshSchema()
	table := provision(t, open(t, dynalite.get(t).URL), schema)
	filled := func(spare int) driver.Write {
		const members = `"n":1,"text":"ab","pad":`
		return put("k", members+padding(eval.MaxItemSize-spare-eval.ItemSize(put("k", members+`""`).Item)))
	}
	for name, c := range map[string]struct {
		spare, spareAfterRival int
		update                 driver.Update
		want, requests         string
	}{
		"a set that fills it":                   {1, 1, set(`"abc"`, "text"), "done", "GetItem UpdateItem"},
		"a set that outgrows it":                {0, 0, set(`"abc"`, "text"), "cannot update", "GetItem"},
		"a set whose room a rival takes":        {1, 0, set(`"abc"`, "text"), "cannot update", "GetItem UpdateItem GetItem"},
		"a set that a rival leaves room for":    {2, 1, set(`"abc"`, "text"), "done", "GetItem UpdateItem GetItem UpdateItem"},
		"a set within an item that's too large": {-9, -9, set(`"cd"`, "text"), "done", "GetItem UpdateItem"},
		"an increment of a new field":           {0, 0, increment("1", "new"), "cannot update", "UpdateItem GetItem"},
		"an increment of a counter":             {0, 0, increment("1", "n"), "done", "UpdateItem"},
		"a removal":                             {0, 0, remove("text"), "done", "UpdateItem"},
	} {
		t.Run(name, func(t *testing.T) {
			var sent []string
			write(t, table, filled(c.spare))
			d := dynamodb.New(ddbserver.Client(dynalite.get(t).Addr, intercept(t, func(operation string, _ []byte) {
				if sent = append(sent, operation); len(sent) == 2 && c.spareAfterRival != c.spare {
					write(t, table, filled(c.spareAfterRival))
				}
			})), dynamodb.WithAlternator())
			wantClass(t, single(update("k", c.update))(t.Context(), d.Table(schema)), c.want)
			if got := strings.Join(sent, " "); got != c.requests {
				t.Errorf("sent %s, want %s", got, c.requests)
			}
		})
	}
}

func TestAlternatorsRefusalsOfANumberQuoteNoValue(t *testing.T) {
	for _, fault := range []string{"Number too precise", "Number overflow", "Number underflow"} {
		refusal := refused("ValidationException", fault+": 1.23456789. Attempting to store a number that is not supported.")
		err := untokened["update"](t.Context(), script(t, refusal, ok(`{"Item":%s}`, wireItem("k"))).alternator().Table(scriptedSchema))
		wantClass(t, err, "cannot update")
		errOfPut := untokened["put"](t.Context(), script(t, refusal).alternator().Table(scriptedSchema))
		wantText(t, fmt.Sprint(err, errOfPut), fault, "!23456789")
	}
}
