package dynamodb_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	sdk "github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"

	"github.com/celerity-dsgen/dsgen/internal/testserver/ddbserver"
	"github.com/celerity-dsgen/dsgen/runtime/datastore"
	"github.com/celerity-dsgen/dsgen/runtime/driver"
	"github.com/celerity-dsgen/dsgen/runtime/driver/eval"
	"github.com/celerity-dsgen/dsgen/runtime/dynamodb"
	"github.com/celerity-dsgen/dsgen/runtime/internal/sample"
)

var (
	byGroup = driver.Index{Name: "byGroup", Keys: driver.Keys{Partition: driver.KeyField{Name: "group", Kind: driver.String}, Sort: byRank.Sort}}

	keysOnly = types.Projection{ProjectionType: types.ProjectionTypeKeysOnly}
	// The revision makes an entry look most like a whole item.
	included   = types.Projection{ProjectionType: types.ProjectionTypeInclude, NonKeyAttributes: []string{"shown", driver.RevisionField}}
	everything = types.Projection{ProjectionType: types.ProjectionTypeAll}
)

// createTable makes a table of one index as another tool would. An index in the table's partition is local.
func createTable(t *testing.T, addr string, schema driver.Schema, projection types.Projection) {
	input := &sdk.CreateTableInput{TableName: &schema.Name, BillingMode: types.BillingModePayPerRequest}
	defined := map[driver.KeyField]bool{}
	elements := func(keys driver.Keys) (list []types.KeySchemaElement) {
		for i, field := range keys.Fields() {
			list = append(list, types.KeySchemaElement{AttributeName: aws.String(field.Name), KeyType: []types.KeyType{"HASH", "RANGE"}[i]})
			if !defined[field] {
				kind := map[driver.Kind]types.ScalarAttributeType{driver.String: "S", driver.Number: "N"}[field.Kind]
				input.AttributeDefinitions = append(input.AttributeDefinitions, types.AttributeDefinition{AttributeName: aws.String(field.Name), AttributeType: kind})
			}
			defined[field] = true
		}
		return list
	}
	input.KeySchema = elements(schema.Keys)
	if index := schema.Indexes[0]; index.Partition == schema.Partition {
		input.LocalSecondaryIndexes = []types.LocalSecondaryIndex{{IndexName: &index.Name, KeySchema: elements(index.Keys), Projection: &projection}}
	} else {
		input.GlobalSecondaryIndexes = []types.GlobalSecondaryIndex{{IndexName: &index.Name, KeySchema: elements(index.Keys), Projection: &projection}}
	}
	_, err := ddbserver.Client(addr).CreateTable(t.Context(), input)
	must(t, err)
	provision(t, dynamodb.New(ddbserver.Client(addr)), schema) // It waits until the table is active.
}

func indexed(index driver.Index) driver.Schema {
	schema := freshSchema()
	schema.Indexes = []driver.Index{index}
	return schema
}

// ranked writes n items, which both byRank and byGroup hold in the reverse order of their keys. It returns them in the indexes' order.
func ranked(t *testing.T, table driver.Table, n int, more string) (writes []driver.Write) {
	for rank := range n {
		writes = append(writes, put(fmt.Sprintf("%03d", n-rank), fmt.Sprintf(`"group":"p","rank":%d,"shown":%d,"hidden":%d%s`, rank, rank%2, rank%3, more)))
	}
	for batch := range slices.Chunk(writes, 25) {
		_, err := table.BatchWrite(t.Context(), batch)
		must(t, err)
	}
	return writes
}

// queriesOnly is a role that may read items and indexes, but not describe a table.
var queriesOnly = append([]ddbserver.Grant{ddbserver.QueryIndexes}, ddbserver.CelerityRead...)

func withRole(t *testing.T, e *emulator, grants ...ddbserver.Grant) *ddbserver.Server {
	front := e.get(t).WithRole(grants...)
	t.Cleanup(front.Stop)
	return front
}

func TestAnIndexGivesWholeItemsWhateverItProjects(t *testing.T) {
	queries := map[string]driver.Query{
		"everything":                      {},
		"backwards in pages":              {Descending: true, Limit: 3},
		"a range":                         {Range: compare(driver.Ge, "5", "rank")},
		"a filter on a field it lacks":    {Filter: compare(driver.Eq, "2", "hidden"), Limit: 1},
		"a filter that absence satisfies": {Filter: either(compare(driver.NotExists, "", "hidden"), compare(driver.Ne, "2", "hidden"))},
		"a field that it lacks, by name":  {Fields: []string{"pk", "sk", "group", "rank", "hidden"}, Limit: 5},
	}
	servers := map[string]func(*testing.T) (admin, reader string){
		"moto without the right to describe": func(t *testing.T) (string, string) { return moto.get(t).Addr, withRole(t, moto, queriesOnly...).Addr },
		"moto without our front":             func(t *testing.T) (string, string) { return moto.get(t).Addr, moto.get(t).BareAddr },
		"dynalite":                           func(t *testing.T) (string, string) { return strict.get(t).Addr, strict.get(t).Addr },
	}
	for server, addrs := range servers {
		for _, index := range []driver.Index{byGroup, byRank} {
			for _, projection := range []types.Projection{keysOnly, included, everything} {
				t.Run(fmt.Sprint(server, "/", index.Name, "/", projection.ProjectionType), func(t *testing.T) {
					admin, reader := addrs(t)
					schema := indexed(index)
					createTable(t, admin, schema, projection)
					stored := ranked(t, dynamodb.New(ddbserver.Client(admin)).Table(schema), 7, "")
					for name, q := range queries {
						q.Index, q.Partition = &index, driver.StringValue("p")
						want := slices.DeleteFunc(slices.Clone(stored), func(w driver.Write) bool {
							return !eval.Matches(q.Range, w.Item) || !eval.Matches(q.Filter, w.Item)
						})
						if q.Descending {
							slices.Reverse(want)
						}
						// Each has a driver that has yet to learn what the index holds.
						got := queryAll(t, dynamodb.New(ddbserver.Client(reader)).Table(schema), q)
						if !slices.EqualFunc(got, want, func(item driver.Item, w driver.Write) bool {
							return item.Revision == w.Stamp && item.Fields.Field("hidden") == w.Item.Field("hidden") &&
								(q.Fields != nil || sameValue(item.Fields, w.Item))
						}) {
							t.Errorf("%s: got %v", name, got)
						}
					}
				})
			}
		}
	}
}

func TestARecordOfAPartialIndexIsPutBackWhole(t *testing.T) {
	text := func(name string) driver.KeyField { return driver.KeyField{Name: name, Kind: driver.String} }
	schema := indexed(driver.Index{Name: "byStatus", Keys: driver.Keys{Partition: text("status"), Sort: driver.KeyField{Name: "placedAt", Kind: driver.Number}}})
	schema.Keys = driver.Keys{Partition: text("customerId"), Sort: text("orderId")}
	createTable(t, moto.get(t).Addr, schema, included)
	repository, order := sample.New(open(t, moto.get(t).URL), datastore.WithTable("orders", schema.Name)).Orders, sample.Nth(1, 1)
	_, err := repository.PutItem(t.Context(), order)
	must(t, err)

	page, err := repository.QueryByStatus(order.Status).Page(t.Context(), "")
	must(t, err)
	_, err = repository.PutItem(t.Context(), page.Records[0].Item, datastore.IfUnchanged(page.Records[0].Revision))
	must(t, err)

	got, _, err := repository.GetItem(t.Context(), order.Key())
	must(t, err)
	if got, want := string(toJSON(t, got)), string(toJSON(t, order)); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestWhatAnIndexCostsInRequests(t *testing.T) {
	for name, c := range map[string]struct {
		projection  types.Projection
		first, then string
	}{
		"whole":   {everything, "Query", "Query"},
		"partial": {keysOnly, "Query Query BatchGetItem BatchGetItem", "Query BatchGetItem BatchGetItem"},
	} {
		t.Run(name, func(t *testing.T) {
			var sent []string
			schema, addr := indexed(byGroup), strict.get(t).Addr
			createTable(t, addr, schema, c.projection)
			d := dynamodb.New(ddbserver.Client(addr, intercept(t, func(operation string, _ []byte) { sent = append(sent, operation) })))
			ranked(t, d.Table(schema), 50, "")
			for _, want := range []string{c.first, c.then} {
				sent = nil
				items := queryAll(t, d.Table(schema), driver.Query{Index: &byGroup, Partition: driver.StringValue("p")})
				if got := strings.Join(sent, " "); got != want || len(items) != 50 {
					t.Errorf("got %d items by %s, want 50 by %s", len(items), got, want)
				}
			}
		})
	}
}

func TestAPageOfAPartialIndexIsBoundedByItsItemsBytes(t *testing.T) {
	schema := indexed(byGroup)
	createTable(t, strict.get(t).Addr, schema, keysOnly)
	table, q := open(t, strict.get(t).URL).Table(schema), driver.Query{Index: &byGroup, Partition: driver.StringValue("p")}
	ranked(t, table, 45, `,"pad":"`+strings.Repeat("x", 30<<10)+`"`)
	var page []driver.Item
	_, err := table.Query(t.Context(), &q, collect(&page))
	if all := queryAll(t, table, q); err != nil || len(page) != 40 || len(all) != 45 {
		t.Errorf("got %v, a page of %d and %d in all", err, len(page), len(all))
	}
}

var notProjected = refused("ValidationException", "One or more parameter values were invalid: Select type ALL_ATTRIBUTES "+
	"is not supported for global secondary index byGroup because its projection type is not ALL")

func wireEntry(sort string, rank int) string {
	return strings.Replace(wireItem(sort), "{", fmt.Sprintf(`{"group":{"S":"p"},"rank":{"N":"%d"},`, rank), 1)
}

func TestAnEntryThatLagsBehindItsItemIsLeftOut(t *testing.T) {
	s := script(t, notProjected,
		ok(`{"Items":[%s,%s,%s,%s,%s]}`, wireEntry("moved", 1), wireEntry("deleted", 2), wireEntry("late", 3), wireEntry("left", 4), wireEntry("moved", 5)),
		ok(`{"Responses":{"items":[%s,%s]},"UnprocessedKeys":{"items":{"Keys":[%s]}}}`, wireEntry("moved", 5), wireItem("left"), wireItem("late")),
		ok(`{"Responses":{"items":[%s]}}`, wireEntry("late", 3)))
	got := sortKeys(queryAll(t, s.table(), driver.Query{Index: &byGroup, Partition: driver.StringValue("p")}))
	if !slices.Equal(got, []string{"late", "moved"}) || strings.Count(s.sent()[2], "moved") != 1 {
		t.Errorf("got %q by %s", got, s.sent()[2])
	}
}

func TestAnIndexThatIsMadeAgainWithLessIsNoticed(t *testing.T) {
	s := script(t, ok(`{"Items":[]}`),
		refused("ValidationException", "One or more parameter values were invalid: Global secondary index byGroup does not project [hidden]"),
		ok(`{"Items":[%s]}`, wireEntry("k", 1)), ok(`{"Responses":{"items":[%s]}}`, wireEntry("k", 1)))
	table, q := s.table(), driver.Query{Index: &byGroup, Partition: driver.StringValue("p"), Fields: []string{"hidden"}}
	queryAll(t, table, q)
	if got := queryAll(t, table, q); len(got) != 1 {
		t.Errorf("got %v", got)
	}
	wantText(t, s.sent()[0], "ALL_ATTRIBUTES", "!ProjectionExpression")
	wantText(t, s.sent()[1], "!ALL_ATTRIBUTES", "ProjectionExpression")
}

func TestAnIndexOfAnotherToolsMakingPassesVerifyAndIsLeftAlone(t *testing.T) {
	for name, index := range map[string]driver.Index{"global": byGroup, "local": byRank} {
		t.Run(name, func(t *testing.T) {
			var sent []string
			schema := indexed(index)
			createTable(t, moto.get(t).Addr, schema, keysOnly)
			d := dynamodb.New(ddbserver.Client(moto.get(t).Addr, intercept(t, func(operation string, _ []byte) { sent = append(sent, operation) })))
			differences, err := provision(t, d, schema).Verify(t.Context())
			if err != nil || differences != nil || slices.Contains(sent, "UpdateTable") {
				t.Errorf("got %q and %v by %s", differences, err, sent)
			}
		})
	}
}
