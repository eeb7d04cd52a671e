package dynamodb_test

import (
	"context"
	"errors"
	"net/http"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/feature/dynamodb/attributevalue"
	sdk "github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/google/go-cmp/cmp"

	"github.com/celerity-dsgen/dsgen/internal/testserver/ddbserver"
	"github.com/celerity-dsgen/dsgen/runtime/driver"
	"github.com/celerity-dsgen/dsgen/runtime/dynamodb"
)

var byRank = driver.Index{Name: "byRank", Keys: driver.Keys{Partition: stringKeys.Partition, Sort: driver.KeyField{Name: "rank", Kind: driver.Number}}}

var fullSchema = driver.Schema{Name: "items", Keys: stringKeys, Indexes: []driver.Index{byRank}, TimeToLive: "expires"}

// described is the reply about a table of fullSchema. It has no index if that status is "".
func described(status, indexStatus, more string) answer {
	keys := `"KeySchema":[{"AttributeName":"pk","KeyType":"HASH"},{"AttributeName":"sk","KeyType":"RANGE"}]`
	if indexStatus != "" {
		more += `,"GlobalSecondaryIndexes":[{"IndexName":"byRank","IndexStatus":"` + indexStatus + `",` + strings.Replace(keys, "sk", "rank", 1) + `}]`
	}
	return ok(`{"Table":{"TableStatus":%q,%s%s}}`, status, keys, more)
}

func expiry(status, field string) answer {
	return ok(`{"TimeToLiveDescription":{"TimeToLiveStatus":%q,"AttributeName":%q}}`, status, field)
}

func TestProvisionWaitsAndSurvivesRivals(t *testing.T) {
	missing, done := refused("ResourceNotFoundException", ""), ok("{}")
	ready, bare, enabled := described("ACTIVE", "ACTIVE", ""), described("ACTIVE", "", ""), expiry("ENABLING", "expires")
	for name, c := range map[string]struct {
		answers []answer
		want    string // in the error
	}{
		"a new table": {answers: []answer{missing, done, described("CREATING", "CREATING", ""), described("ACTIVE", "CREATING", ""),
			ready, expiry("DISABLED", ""), done, ready, enabled}},
		"a table that does not show at once": {answers: []answer{missing, done, missing, refused("ResourceInUseException", ""), ready, enabled}},
		"a rival's index":                    {answers: []answer{bare, refused("LimitExceededException", ""), described("UPDATING", "CREATING", ""), ready, enabled}},
		"a rival's time to live":             {answers: []answer{ready, expiry("DISABLED", ""), refused("ValidationException", "TimeToLive is already enabled"), ready, enabled}},
		"a time to live on another field":    {answers: []answer{ready, expiry("ENABLED", "other")}},
		"no permission":                      {[]answer{missing, refused("AccessDeniedException", ""), missing}, "create the table"},
		"an index that is refused":           {[]answer{bare, refused("ValidationException", ""), bare}, "create the index byRank"},
	} {
		t.Run(name, func(t *testing.T) {
			err := script(t, c.answers...).driver().Table(fullSchema).Provision(t.Context())
			if (err == nil) != (c.want == "") || err != nil && !strings.Contains(err.Error(), c.want) {
				t.Errorf("got %v, want %q", err, c.want)
			}
		})
	}
}

func TestANewIndexGetsTheCapacityOfItsTable(t *testing.T) {
	s := script(t, described("ACTIVE", "", `,"ProvisionedThroughput":{"ReadCapacityUnits":7,"WriteCapacityUnits":3}`), ok("{}"),
		described("ACTIVE", "ACTIVE", ""), expiry("ENABLED", "expires"))
	must(t, s.driver().Table(fullSchema).Provision(t.Context()))
	wantText(t, s.sent()[1], `"ReadCapacityUnits":7`, `"WriteCapacityUnits":3`, `"ProjectionType":"ALL"`)
}

// DynamoDB leaves out of a new index each item whose key attribute has another type than the
// defined one. The driver's part is to define that type, and to read through the index.
func TestANewIndexAdmitsOnlyTheDeclaredType(t *testing.T) {
	const tableKeys = `{"AttributeName":"pk","AttributeType":"S"},{"AttributeName":"sk","AttributeType":"S"}`
	for kind, want := range map[driver.Kind]string{driver.Number: "N", driver.String: "S"} {
		t.Run(kind.String(), func(t *testing.T) {
			index := byRank
			index.Sort.Kind = kind
			s := script(t, described("ACTIVE", "", `,"AttributeDefinitions":[`+tableKeys+`]`), ok("{}"),
				described("ACTIVE", "CREATING", ""), described("ACTIVE", "ACTIVE", ""), ok(`{"Items":[]}`))
			table := provision(t, s.driver(), driver.Schema{Name: "items", Keys: stringKeys, Indexes: []driver.Index{index}})
			queryAll(t, table, driver.Query{Index: &index, Partition: driver.StringValue("p")})
			wantText(t, s.sent()[1], `"AttributeDefinitions":[`+tableKeys+`,{"AttributeName":"rank","AttributeType":"`+want+`"}]`,
				`{"AttributeName":"rank","KeyType":"RANGE"}`)
			wantText(t, s.sent()[4], `"IndexName":"byRank"`, `"KeyConditionExpression"`)
		})
	}
}

func TestProvisionStopsWaitingWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	table := script(t, described("CREATING", "", "")).driver(func(o *sdk.Options) {
		o.HTTPClient = cancelAfter{o.HTTPClient, cancel}
	}).Table(fullSchema)
	if err := table.Provision(ctx); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

// cancelAfter cancels a context once a reply has arrived.
type cancelAfter struct {
	sdk.HTTPClient
	cancel func()
}

func (c cancelAfter) Do(r *http.Request) (*http.Response, error) {
	defer c.cancel()
	return c.HTTPClient.Do(r)
}

func TestWhatAnOlderAlternatorLacksIsNotSupported(t *testing.T) {
	ready, bare, unknown := described("ACTIVE", "ACTIVE", ""), described("ACTIVE", "", ""), refused("UnknownOperationException", "")
	for name, answers := range map[string][]answer{
		"a time to live":          {ready, unknown, unknown, ready, unknown},
		"an index, refused":       {bare, refused("ValidationException", "GlobalSecondaryIndexUpdates not supported"), bare},
		"an index, left unheeded": {bare, ok(`{"TableDescription":{}}`), bare},
	} {
		t.Run(name, func(t *testing.T) {
			d := dynamodb.New(ddbserver.Client(script(t, answers...).addr), dynamodb.WithAlternator())
			if err := d.Table(fullSchema).Provision(t.Context()); !errors.Is(err, driver.ErrNotSupported) {
				t.Errorf("got %v", err)
			}
		})
	}
}

func TestVerifyNamesEachDifference(t *testing.T) {
	live := `{"Table":{"TableStatus":"DELETING","KeySchema":[{"AttributeName":"id","KeyType":"HASH"}],"GlobalSecondaryIndexes":[{"IndexName":"byRank",
		"IndexStatus":"CREATING","Projection":{"ProjectionType":"KEYS_ONLY"},"KeySchema":[{"AttributeName":"rank","KeyType":"HASH"}]}]}}`
	got, err := script(t, answer{body: live}, expiry("ENABLED", "other")).driver().Table(fullSchema).Verify(t.Context())
	must(t, err)
	if diff := cmp.Diff([]string{
		"the table is DELETING, not ACTIVE",
		"the table has the partition key id, where the blueprint has the partition key pk and the sort key sk",
		"the index byRank has the partition key rank, where the blueprint has the partition key pk and the sort key rank",
		"the index byRank is CREATING, not ACTIVE",
		"the time to live is on other, not on expires",
	}, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestANumberKeyDeployedAsAStringIsNamedWithTheMend(t *testing.T) {
	for _, e := range emulators {
		t.Run(e.name, func(t *testing.T) {
			d, schema := open(t, e.get(t).URL), freshSchema()
			provision(t, d, schema)
			schema.Sort.Kind = driver.Number
			table, k := d.Table(schema), driver.Key{Partition: driver.StringValue("p"), Sort: driver.IntValue(1)}
			differences, err := table.Verify(t.Context())
			must(t, err)
			w := driver.Write{Kind: driver.PutItem, Key: k, Item: value(`{"pk":"p","sk":1}`), Stamp: stamp()}
			errs := []error{errors.New(strings.Join(differences, "\n")), single(w)(t.Context(), table)}
			if e == moto {
				errs = append(errs, table.AtomicWrite(t.Context(), []driver.Write{w}, nil))
			} else { // moto finds nothing for such a key, where DynamoDB refuses it.
				_, err := table.Query(t.Context(), &driver.Query{Partition: k.Partition, Range: compare(driver.Gt, "1", "sk")}, nil)
				errs = append(errs, err, table.Get(t.Context(), k, nil))
			}
			for _, err := range errs {
				if err == nil {
					t.Fatal("a call succeeded")
				}
				wantText(t, err.Error(), "key sk", "Celerity deploys every key as a string", "declare the field as a string")
			}
		})
	}
}

// Celerity's Go SDK stores an item through attributevalue, beside a random revision that it guards its writes by.
func TestItemsAndRevisionsAreSharedWithThePlainSDK(t *testing.T) {
	schema, client := freshSchema(), ddbserver.Client(moto.get(t).Addr)
	table := provision(t, dynamodb.New(client), schema)
	const members = `"n":1.5,"empty":"","null":null,"list":[true,{"a.b":"é"}],"object":{}`
	plain := map[string]any{
		"pk": "p", "sk": "k", "n": 1.5, "empty": "", "null": nil, "list": []any{true, map[string]any{"a.b": "é"}}, "object": map[string]any{},
		driver.RevisionField: stamp(),
	}
	item, err := attributevalue.MarshalMap(plain)
	must(t, err)
	_, err = client.PutItem(t.Context(), &sdk.PutItemInput{TableName: &schema.Name, Item: item})
	must(t, err)

	w := put("k", members)
	read := get(t, table, "k")
	if read.Revision != plain[driver.RevisionField] || !sameValue(read.Fields, w.Item) {
		t.Fatalf("read %v", read)
	}
	w.Guard = driver.Guard{Exists: true, Unchanged: true, Revision: read.Revision}
	write(t, table, w)

	out, err := client.Scan(t.Context(), &sdk.ScanInput{TableName: &schema.Name})
	must(t, err)
	var got []map[string]any
	must(t, attributevalue.UnmarshalListOfMaps(out.Items, &got))
	plain[driver.RevisionField] = w.Stamp
	if diff := cmp.Diff([]map[string]any{plain}, got); diff != "" {
		t.Errorf("the SDK read (-want +got):\n%s", diff)
	}

	_, err = client.PutItem(t.Context(), &sdk.PutItemInput{TableName: &schema.Name, Item: item})
	must(t, err)
	w.Guard.Revision = w.Stamp
	wantClass(t, single(w)(t.Context(), table), "refused")
}
