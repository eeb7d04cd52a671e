package dynamodb_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	sdk "github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/smithy-go/middleware"

	"github.com/celerity-dsgen/dsgen/internal/testserver/ddbserver"
	"github.com/celerity-dsgen/dsgen/runtime/driver"
	"github.com/celerity-dsgen/dsgen/runtime/dynamodb"
)

func TestTheCallersClientStillSignsAndRunsItsMiddleware(t *testing.T) {
	var tables []string
	s := script(t, ok("{}"))
	write(t, s.table(func(o *sdk.Options) {
		o.APIOptions = append(o.APIOptions, func(stack *middleware.Stack) error {
			return stack.Initialize.Add(middleware.InitializeMiddlewareFunc("see", func(ctx context.Context, in middleware.InitializeInput,
				next middleware.InitializeHandler,
			) (middleware.InitializeOutput, middleware.Metadata, error) {
				tables = append(tables, *in.Parameters.(*sdk.PutItemInput).TableName)
				return next.HandleInitialize(ctx, in)
			}), middleware.After)
		})
	}), put("k", ""))
	wantText(t, fmt.Sprint(tables, s.sent(), s.headers), "[items]", "AWS4-HMAC-SHA256 Credential=local/", "DynamoDB_20120810.PutItem")
}

func TestConsistency(t *testing.T) {
	const strong, eventual = `"ConsistentRead":true`, "!ConsistentRead"
	partition := driver.StringValue("p")
	for name, c := range map[string]struct {
		settings string
		query    driver.Query
		want     string
	}{
		"a query":           {"", driver.Query{Partition: partition}, strong},
		"a scan":            {"", driver.Query{}, strong},
		"an index":          {"", driver.Query{Partition: partition, Index: &driver.Index{Name: "index", Keys: stringKeys}}, eventual},
		"an eventual query": {"&queries=eventual", driver.Query{Partition: partition}, eventual},
		"an eventual scan":  {"&queries=eventual", driver.Query{}, eventual},
	} {
		t.Run(name, func(t *testing.T) {
			s := script(t, ok(`{"Items":[]}`), ok("{}"), ok(`{"Responses":{}}`))
			table := open(t, ddbserver.DynamoDBURL(s.addr)+c.settings).Table(scriptedSchema)
			queryAll(t, table, c.query)
			wantClass(t, table.Get(t.Context(), key("k"), nil), "not found")
			_, err := table.BatchGet(t.Context(), []driver.Key{key("k")}, nil)
			must(t, err)
			for i, want := range []string{c.want, strong, strong} {
				wantText(t, s.sent()[i], want)
			}
		})
	}
}

func TestWithEventualQueriesLeavesGetsConsistent(t *testing.T) {
	s := script(t, ok(`{"Items":[]}`), ok("{}"))
	table := dynamodb.New(ddbserver.Client(s.addr), dynamodb.WithEventualQueries()).Table(scriptedSchema)
	queryAll(t, table, driver.Query{Partition: driver.StringValue("p")})
	wantClass(t, table.Get(t.Context(), key("k"), nil), "not found")
	wantText(t, s.sent()[0], "!ConsistentRead")
	wantText(t, s.sent()[1], `"ConsistentRead":true`)
}

func TestAPageEndsWhereDynamoDBEndsIt(t *testing.T) {
	big := func(sort string) string {
		return strings.Replace(wireItem(sort), "{", `{"pad":{"S":"`+strings.Repeat("x", 350<<10)+`"},`, 1)
	}
	s := script(t,
		ok(`{"Items":[%s,%s,%s],"LastEvaluatedKey":%s}`, big("a"), big("b"), big("c"), wireItem("c")),
		ok(`{"LastEvaluatedKey":%s,"Items":[]}`, wireItem("d")),
		ok(`{"Items":[%s],"LastEvaluatedKey":null}`, big("e")))
	items := queryAll(t, s.table(), driver.Query{Partition: driver.StringValue("p"), Limit: 100})
	if got := sortKeys(items); !slices.Equal(got, []string{"a", "b", "c", "e"}) || items[0].Fields.Field("pad").Size() != 350<<10 {
		t.Errorf("got %q", got)
	}
	wantText(t, s.sent()[1], `"ExclusiveStartKey":`+wireItem("c"))
	wantText(t, s.sent()[2], `"ExclusiveStartKey":`+wireItem("d"))
}

func TestASmallLimitWithAFilterCostsFewRequests(t *testing.T) {
	schema, requests := freshSchema(), 0
	table := provision(t, dynamodb.New(ddbserver.Client(dynalite.get(t).Addr, intercept(t, func(string, []byte) { requests++ }))), schema)
	for batch := range 12 {
		var writes []driver.Write
		for i := batch * 25; len(writes) < 25; i++ {
			writes = append(writes, put(fmt.Sprintf("%03d", i), fmt.Sprintf(`"n":%d`, i)))
		}
		_, err := table.BatchWrite(t.Context(), writes)
		must(t, err)
	}
	for name, c := range map[string]struct {
		filter   driver.Condition
		want     string
		requests int
	}{
		"the first item": {compare(driver.Ge, "0", "n"), "000", 1},
		"the last item":  {compare(driver.Eq, "299", "n"), "299", 3},
		"by its key":     {compare(driver.Eq, `"299"`, "sk"), "299", 3},
	} {
		t.Run(name, func(t *testing.T) {
			var items []driver.Item
			requests = 0
			_, err := table.Query(t.Context(), &driver.Query{Partition: driver.StringValue("p"), Filter: c.filter, Limit: 1}, collect(&items))
			if got := sortKeys(items); err != nil || !slices.Equal(got, []string{c.want}) || requests != c.requests {
				t.Errorf("got %q, %v in %d requests", got, err, requests)
			}
		})
	}
}

func TestUnprocessedKeysAreLeft(t *testing.T) {
	const arn = "arn:aws:dynamodb:us-east-1:123456789012:table/items"
	keys := []driver.Key{key("a"), key("b"), key("c")}
	reply := `{"Responses":{%q:[%s]},"UnprocessedKeys":{%[1]q:{"ConsistentRead":true,"Keys":[%[3]s]}}}`
	table := script(t, ok(reply, arn, wireItem("a"), wireItem("c")), ok(reply, arn, "", wireItem("stranger"))).table()
	var items []driver.Item
	left, err := table.BatchGet(t.Context(), keys, collect(&items))
	if err != nil || !slices.Equal(left, []int{2}) || !slices.Equal(sortKeys(items), []string{"a"}) {
		t.Errorf("got %q, with %v left and %v", sortKeys(items), left, err)
	}
	_, err = table.BatchGet(t.Context(), keys, collect(&items))
	wantClass(t, err, "transient")
}

func TestUnprocessedWritesAreLeft(t *testing.T) {
	writes := []driver.Write{put("a", ""), put("b", `"v":1`), {Kind: driver.DeleteItem, Key: key("c")}}
	reply := `{"UnprocessedItems":{"items":[{"DeleteRequest":{"Key":%s}},{"PutRequest":{"Item":%s}}]}}`
	table := script(t, ok(reply, wireItem("c"), wireItem("b")), ok(reply, wireItem("c"), wireItem("stranger"))).table()
	if left, err := table.BatchWrite(t.Context(), writes); err != nil || !slices.Equal(left, []int{2, 1}) {
		t.Errorf("got %v left and %v", left, err)
	}
	_, err := table.BatchWrite(t.Context(), writes)
	wantClass(t, err, "unknown")
}

func TestABatchStaysWithinTheSizeOfARequest(t *testing.T) {
	var writes []driver.Write
	for i := range 8 {
		var b driver.Builder
		b.Add("pad", driver.StringValue(strings.Repeat("\x01", 390<<10)))
		writes = append(writes, driver.Write{Kind: driver.PutItem, Key: key(fmt.Sprint(i)), Item: b.Finish(driver.Object)})
	}
	s := script(t, ok("{}"))
	left, err := s.table().BatchWrite(t.Context(), writes)
	if sent := s.sent()[0]; err != nil || len(sent) > 16<<20 || strings.Count(sent, "PutRequest") != 5 || !slices.Equal(left, []int{5, 6, 7}) {
		t.Errorf("sent %d bytes, with %v left and %v", len(sent), left, err)
	}
}

func TestAlternatorHasNoAtomicWrites(t *testing.T) {
	err := atomic(t.Context(), dynamodb.New(ddbserver.Client(script(t).addr), dynamodb.WithAlternator()).Table(scriptedSchema))
	if !errors.Is(err, driver.ErrNotSupported) {
		t.Errorf("got %v", err)
	}
}

func TestElementsKeepTheirType(t *testing.T) {
	for operand, want := range map[string]string{"true": `{"BOOL":true}`, "1": `{"N":"1"}`} {
		s := script(t, ok(`{"Items":[]}`))
		queryAll(t, s.table(), driver.Query{Filter: compare(driver.HasElement, operand, "v")})
		wantText(t, s.sent()[0], `"attribute_type(#0,:0) AND contains(#0,:1)"`, `{":0":{"S":"L"},":1":`+want+`}`)
	}
}
