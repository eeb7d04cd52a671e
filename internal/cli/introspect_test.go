//go:build unix

package cli

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"
	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/celerity-dsgen/dsgen/internal/testserver/ddbserver"
	"github.com/celerity-dsgen/dsgen/runtime/driver"
)

type attributes = map[string]types.AttributeValue

func attributeS(format string, args ...any) types.AttributeValue {
	return &types.AttributeValueMemberS{Value: fmt.Sprintf(format, args...)}
}

func attributeN(digits string) types.AttributeValue {
	return &types.AttributeValueMemberN{Value: digits}
}

// createWithSDK makes a table of users and their orders as another program would, and returns its items by sort key.
func createWithSDK(t *testing.T, client *dynamodb.Client, table string) map[string]attributes {
	t.Helper()
	keys := func(partition, sort string) []types.KeySchemaElement {
		return []types.KeySchemaElement{{AttributeName: &partition, KeyType: types.KeyTypeHash}, {AttributeName: &sort, KeyType: types.KeyTypeRange}}
	}
	input := &dynamodb.CreateTableInput{
		TableName: &table, BillingMode: types.BillingModePayPerRequest, KeySchema: keys("PK", "SK"),
		GlobalSecondaryIndexes: []types.GlobalSecondaryIndex{
			{IndexName: aws.String("byStatus"), KeySchema: keys("status", "placedAt"), Projection: &types.Projection{ProjectionType: types.ProjectionTypeAll}},
		},
	}
	for _, name := range []string{"PK", "SK", "status", "placedAt"} {
		input.AttributeDefinitions = append(input.AttributeDefinitions, types.AttributeDefinition{AttributeName: &name, AttributeType: types.ScalarAttributeTypeS})
	}
	_, err := client.CreateTable(t.Context(), input)
	must(t, err)
	_, err = client.UpdateTimeToLive(t.Context(), &dynamodb.UpdateTimeToLiveInput{
		TableName: &table, TimeToLiveSpecification: &types.TimeToLiveSpecification{AttributeName: aws.String("until"), Enabled: aws.Bool(true)},
	})
	must(t, err)

	items, null := map[string]attributes{}, &types.AttributeValueMemberNULL{Value: true}
	for i := range 5 {
		user := attributes{
			"PK": attributeS("TENANT#secret"), "SK": attributeS("USER#secret%d", i), "name": attributeS("secret é\"%d", i),
			"hash": &types.AttributeValueMemberB{Value: []byte{0, 255, byte(i)}}, "roles": &types.AttributeValueMemberSS{Value: []string{"secret b", "secret a"}},
		}
		order := attributes{
			"PK": attributeS("TENANT#secret"), "SK": attributeS("ORDER#%04d", i), "number": attributeN(fmt.Sprint(i)), "status": attributeS("secret"),
			"placedAt": attributeS("2026-01-0%dT10:00:00.000Z", i+1), "ledgerId": attributeN(fmt.Sprint(1<<53 + 1 + 2*i)), "until": attributeN("4000000000"),
			"rate": attributeN("0.12345678901234567890123456789012345678"), "parcels": &types.AttributeValueMemberNS{Value: []string{"9007199254740993", "2"}},
			"lines": &types.AttributeValueMemberL{Value: []types.AttributeValue{&types.AttributeValueMemberM{Value: attributes{
				"label": &types.AttributeValueMemberB{Value: []byte("secret")}, "note": null, "tags": &types.AttributeValueMemberSS{Value: []string{"secret"}},
			}}}},
		}
		if i == 0 {
			user["name"] = null
			delete(user, "roles")
		}
		for _, item := range []attributes{user, order} {
			_, err := client.PutItem(t.Context(), &dynamodb.PutItemInput{TableName: &table, Item: item})
			must(t, err)
			items[item["SK"].(*types.AttributeValueMemberS).Value] = item
		}
	}
	return items
}

func TestAnotherProgramsTableComesBackTheSameThroughPostgres(t *testing.T) {
	install(t)
	for name, start := range map[string]func(testing.TB) *ddbserver.Server{"dynamodb": onMoto, "alternator": onDynalite} {
		t.Run(name, func(t *testing.T) {
			server, postgres, table := start(t), onPostgres(t).URL, "shop_"+name
			client, resource := ddbserver.Client(server.Addr), "shop"+strings.ToUpper(name[:1])+name[1:]
			want := createWithSDK(t, client, table)
			enter(t, nil)

			blueprint, _ := runOn(t, server.URL, 0, "introspect "+table+" --schema-dir schemas")
			files{"app.blueprint.yaml": blueprint}.write(t)
			schema, err := os.ReadFile("schemas/" + resource + ".yaml")
			must(t, err)
			for _, want := range []string{"fields: [status, placedAt]", "fieldName: until", "go:key=ORDER#{number:4}", "go:key=USER#{userId}"} {
				wantText(t, blueprint+string(schema), want)
			}
			if _, warnings := run(t, 0, "gen"); warnings != "" || strings.Contains(blueprint+string(schema), "secret") {
				t.Errorf("%s\n%s\n%s", warnings, blueprint, schema)
			}
			if got, _ := runOn(t, server.URL, 0, "drift"); !strings.Contains(got, "0 of 10 items") {
				t.Errorf("drift says:\n%s", got)
			}

			runOn(t, postgres, 0, "provision")
			wantText(t, runProgram(t, 0, "", "copy", resource, "--from", server.URL, "--to", postgres), "10 written")
			for _, format := range []string{"json", "dynamodb"} {
				scanned, _ := runOn(t, postgres, 0, "scan "+resource+" --format "+format)
				files{"items.jsonl": scanned}.write(t)
				flag := " --table " + resource + "=back_" + format
				runOn(t, server.URL, 0, "provision"+flag)
				runOn(t, server.URL, 0, "load "+resource+" items.jsonl --validate"+flag)

				reply, err := client.Scan(t.Context(), &dynamodb.ScanInput{TableName: aws.String("back_" + format)})
				must(t, err)
				got := map[string]attributes{}
				for _, item := range reply.Items {
					delete(item, driver.RevisionField)
					got[item["SK"].(*types.AttributeValueMemberS).Value] = item
				}
				onlyValues := cmp.FilterPath(func(p cmp.Path) bool { return p.Last().String() == ".noSmithyDocumentSerde" }, cmp.Ignore())
				if diff := cmp.Diff(want, got, onlyValues, cmpopts.SortSlices(strings.Compare)); diff != "" {
					t.Errorf("through %s:\n%s", format, diff)
				}
			}
		})
	}
}

func TestIntrospectSamplesAndOverwritesNothing(t *testing.T) {
	server := onMoto(t)
	createWithSDK(t, ddbserver.Client(server.Addr), "sampled")
	enter(t, files{"edited/sampled.yaml": "mine"})
	blueprint, _ := runOn(t, server.URL, 0, "introspect sampled --sample 3")
	wantText(t, blueprint, "# 3 sampled items")
	wantText(t, blueprint, "more items than were read")
	files{"app.blueprint.yaml": blueprint}.write(t)
	runOn(t, server.URL, 0, "verify")
	runOn(t, server.URL, 0, "drift --sample 3")

	for line, c := range map[string]struct {
		code int
		want string
	}{
		"sampled --schema-dir edited": {exitFailure, "edited/sampled.yaml exists, and differs"},
		"sampled absent":              {exitFailure, "the table absent does not exist"},
		"sampled sampled":             {exitUsage, "given twice"},
	} {
		stdout, stderr := runOn(t, server.URL, c.code, "introspect "+line)
		if wantText(t, stderr, c.want); stdout != "" || snapshot(t, "edited")["sampled.yaml"] != "mine" {
			t.Errorf("%s printed or wrote something", line)
		}
	}
	_, stderr := run(t, exitUsage, "introspect", "orders", "--store", "memory:")
	wantText(t, stderr, "DynamoDB or Alternator")
}
