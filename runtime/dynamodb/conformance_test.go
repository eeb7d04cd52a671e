package dynamodb_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"

	sdk "github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"

	"github.com/celerity-dsgen/dsgen/internal/testserver/ddbserver"
	"github.com/celerity-dsgen/dsgen/runtime/datastore"
	"github.com/celerity-dsgen/dsgen/runtime/driver"
	"github.com/celerity-dsgen/dsgen/runtime/drivertest"
	"github.com/celerity-dsgen/dsgen/runtime/dynamodb"
	"github.com/celerity-dsgen/dsgen/runtime/internal/dynamodb/wire"
)

// ownStoreVariable holds the URL of a store on which to run the suite instead of moto.
const ownStoreVariable = "DSGEN_DYNAMODB_URL"

// Each case that one emulator skips passes on the other, unless its reason names another test.
var (
	motoDefects = map[string]string{
		"V3/ReservedWordsAreProjected":           "moto takes [1] in a projected attribute's name for a list index",
		"C1/BooleanElementIsNotANumber":          "moto finds 1 in a list of booleans",
		"W7/GrowthPastTheItemSize":               "moto checks an updated item's size only for top-level attributes",
		"O4/AppendPastTheItemSize":               "moto keeps the other changes of an update that it refuses as too large",
		"Abilities/DecimalSumOfTooManyDigits":    "moto rounds a sum to 28 digits, where DynamoDB refuses one of over 38",
		"Limits/ItemOfExactly400KB":              "moto's limit is 405,000 bytes",
		"Provision/NewIndexLeavesOutAnotherType": "moto fails on sorting an index with a key of another type; see TestANewIndexAdmitsOnlyTheDeclaredType",
	}
	dynaliteDefects = map[string]string{
		"V2/RangesBeyondTheBasicPlane":           "dynalite orders text by UTF-16 in expressions",
		"C2/TextBeyondTheBasicPlane":             "dynalite orders text by UTF-16 in expressions",
		"Provision/NewIndexHoldsOlderItems":      "dynalite cannot add an index to a table",
		"Provision/NewIndexLeavesOutAnotherType": "dynalite cannot add an index to a table; see TestANewIndexAdmitsOnlyTheDeclaredType",
	}
)

func TestConformance(t *testing.T) {
	if url := os.Getenv(ownStoreVariable); url != "" {
		h := harness(t, url)
		h.IndexesLag = true
		drivertest.Run(t, h)
		return
	}
	t.Run("moto", func(t *testing.T) {
		h := localHarness(t, moto.get(t), ddbserver.DynamoDBURL)
		h.Skip = motoDefects
		drivertest.Run(t, h)
	})
	t.Run("dynalite", func(t *testing.T) {
		h := localHarness(t, dynalite.get(t), ddbserver.AlternatorURL)
		h.Skip = dynaliteDefects
		drivertest.Run(t, h)
	})
}

func harness(t *testing.T, url string) drivertest.Harness {
	client := dynamodb.ClientOf(open(t, url))
	return drivertest.Harness{
		Open:           func(t *testing.T) datastore.Driver { return open(t, url) },
		NoAtomicWrites: strings.HasPrefix(url, "alternator:"),
		NativeValues:   nativeValues(t),
		DropTable: func(t *testing.T, table string) {
			_, err := client.DeleteTable(context.WithoutCancel(t.Context()), &sdk.DeleteTableInput{TableName: &table})
			if _, gone := errors.AsType[*types.ResourceNotFoundException](err); !gone {
				must(t, err)
			}
		},
		PutUnrevisioned: func(t *testing.T, table string, fields map[string]string) {
			item := map[string]types.AttributeValue{}
			for name, text := range fields {
				item[name] = &types.AttributeValueMemberS{Value: text}
			}
			_, err := client.PutItem(t.Context(), &sdk.PutItemInput{TableName: &table, Item: item})
			must(t, err)
		},
	}
}

func localHarness(t *testing.T, server *ddbserver.Server, urlAt func(addr string) string) drivertest.Harness {
	h := harness(t, server.URL)
	h.Addr = server.Addr
	h.OpenAt = func(t *testing.T, addr string) datastore.Driver { return open(t, urlAt(addr)) }
	h.Throttle = func(request []byte) []byte {
		if !bytes.HasPrefix(request, []byte("POST ")) {
			return nil
		}
		body := errorBody("ThrottlingException", "Rate of requests exceeds the allowed throughput.")
		return fmt.Appendf(nil, "HTTP/1.1 400 Bad Request\r\nContent-Length: %d\r\nConnection: close\r\n\r\n%s", len(body), body)
	}
	return h
}

func errorBody(code, message string) string {
	return fmt.Sprintf(`{"__type":"com.amazonaws.dynamodb.v20120810#%s","message":%q}`, code, message)
}

func nativeValues(t *testing.T) (values []driver.Value) {
	var r wire.Reader
	r.Reset([]byte(`{"a":{"B":"AP8="},"b":{"SS":["é","a"]},"c":{"NS":["1.5","-2"]},"d":{"BS":["AQ==","AA=="]}}`))
	for _, v := range r.Item().Fields.All() {
		values = append(values, v)
	}
	must(t, r.End())
	return values
}
