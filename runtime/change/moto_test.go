package change_test

import (
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"testing"

	bank "github.com/celerity-dsgen/dsgen/examples/recipes/store"
	"github.com/celerity-dsgen/dsgen/internal/testserver"
	"github.com/celerity-dsgen/dsgen/internal/testserver/ddbserver"
	"github.com/celerity-dsgen/dsgen/runtime/change"
	"github.com/celerity-dsgen/dsgen/runtime/datastore"
	"github.com/celerity-dsgen/dsgen/runtime/dynamodb"
)

// reply has the members of each answer that the test needs.
type reply struct {
	TableDescription  struct{ LatestStreamArn string }
	StreamDescription struct{ Shards []struct{ ShardID string } }
	ShardIterator     string
	Records           []json.RawMessage
}

// call goes around the SDK, whose types would not keep a record's JSON.
func call(t *testing.T, addr, target, body string) (r reply) {
	request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, "http://"+addr, strings.NewReader(body))
	is(t, err, nil)
	request.Header.Set("X-Amz-Target", strings.Replace(target, ".", "_20120810.", 1))
	request.Header.Set("Content-Type", "application/x-amz-json-1.0")
	request.Header.Set("Authorization", "AWS4-HMAC-SHA256 Credential=local/20260101/us-east-1/dynamodb/aws4_request, SignedHeaders=host, Signature=0")
	response, err := http.DefaultClient.Do(request)
	is(t, err, nil)
	defer func() { _ = response.Body.Close() }()
	text, err := io.ReadAll(response.Body)
	if err != nil || response.StatusCode != http.StatusOK || json.Unmarshal(text, &r) != nil {
		t.Fatalf("%s: %s, %v", target, text, err)
	}
	return r
}

func TestEachViewTypeOfMotosStream(t *testing.T) {
	server, err := ddbserver.StartMoto(t.Context())
	if err != nil {
		testserver.Unavailable(t, "moto", err)
	}
	defer server.Stop()
	for view, want := range map[string]string{
		"KEYS_ONLY":          "inserted {a k} - -; modified {a k} - -; removed {a k} - -",
		"NEW_IMAGE":          "inserted {a k} - account:9007199254740993; modified {a k} - account:1; removed {a k} - -",
		"OLD_IMAGE":          "inserted {a k} - -; modified {a k} account:9007199254740993 -; removed {a k} account:1 -",
		"NEW_AND_OLD_IMAGES": "inserted {a k} - account:9007199254740993; modified {a k} account:9007199254740993 account:1; removed {a k} account:1 -",
	} {
		t.Run(view, func(t *testing.T) {
			ctx, db := t.Context(), bank.New(dynamodb.New(ddbserver.Client(server.Addr)), datastore.WithTablePrefix(view))
			is(t, db.Provision(ctx), nil)
			table := call(t, server.Addr, "DynamoDB.UpdateTable", `{"TableName":"`+view+`bank","StreamSpecification":{"StreamEnabled":true,"StreamViewType":"`+view+`"}}`)
			account := bank.BankAccount{AccountID: "a", SK: "k", BalanceCents: 9007199254740993}
			revision, err := db.Bank.PutItem(ctx, account)
			is(t, err, nil)
			_, err = db.Bank.Account.UpdateItem(ctx, account.Key(), bank.BankAccountFields.BalanceCents.Set(1))
			is(t, err, nil)
			is(t, db.Bank.DeleteItem(ctx, account.Key()), nil)

			stream := `{"StreamArn":"` + table.TableDescription.LatestStreamArn + `"`
			shard := call(t, server.Addr, "DynamoDBStreams.DescribeStream", stream+"}").StreamDescription.Shards[0].ShardID
			start := call(t, server.Addr, "DynamoDBStreams.GetShardIterator", stream+`,"ShardId":"`+shard+`","ShardIteratorType":"TRIM_HORIZON"}`)
			var got []string
			for _, record := range call(t, server.Addr, "DynamoDBStreams.GetRecords", `{"ShardIterator":"`+start.ShardIterator+`"}`).Records {
				event, err := change.FromDynamoDB(db.Bank, record)
				got = append(got, spell(event, err))
				if now, ok := event.New.Get(); ok && event.Kind == change.Inserted {
					same(t, now.Revision, revision)
				}
			}
			same(t, strings.Join(got, "; "), want)
		})
	}
}
