package dynamodb_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	sdk "github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"
	smithyhttp "github.com/aws/smithy-go/transport/http"

	"github.com/celerity-dsgen/dsgen/internal/testserver"
	"github.com/celerity-dsgen/dsgen/internal/testserver/ddbserver"
	"github.com/celerity-dsgen/dsgen/runtime/driver"
	"github.com/celerity-dsgen/dsgen/runtime/dynamodb"
)

// class names all that an error tells the runtime.
func class(err error) string {
	if err == nil {
		return "done"
	}
	var names []string
	if failed, ok := errors.AsType[*driver.OpError](err); ok {
		names = append(names, fmt.Sprint(failed.Index))
	}
	for name, holds := range map[string]bool{
		"transient":     driver.IsTransient(err),
		"contended":     errors.Is(err, driver.ErrContended),
		"unknown":       errors.Is(err, driver.ErrOutcomeUnknown),
		"refused":       errors.Is(err, driver.ErrConditionFailed),
		"cannot update": errors.Is(err, driver.ErrCannotUpdate),
		"not found":     errors.Is(err, driver.ErrNotFound),
	} {
		if holds {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return strings.Join(names, " ")
}

func wantClass(t *testing.T, err error, want string) {
	t.Helper()
	if got := class(err); got != want {
		t.Errorf("got %q (%v), want %q", got, err, want)
	}
}

type call func(context.Context, driver.Table) error

func single(w driver.Write) call {
	return func(ctx context.Context, table driver.Table) error {
		_, err := table.Write(ctx, &w)
		return err
	}
}

var untokened = map[string]call{
	"put":    single(put("k", "")),
	"update": single(update("k", increment("1", "n"))),
	"delete": single(driver.Write{Kind: driver.DeleteItem, Key: key("k")}),
	"batch": func(ctx context.Context, table driver.Table) error {
		_, err := table.BatchWrite(ctx, []driver.Write{put("k", "")})
		return err
	},
}

type faultCase struct {
	answers []answer
	want    string
}

func TestAWriteThatMayHaveLandedIsNeverResent(t *testing.T) {
	for name, c := range map[string]faultCase{
		"a lost reply":             {[]answer{lost}, "unknown"},
		"a reply cut short":        {[]answer{{body: `{"Attributes":{}}`, cut: true}}, "unknown"},
		"a wrong checksum":         {[]answer{{body: "{}", badChecksum: true}}, "unknown"},
		"a server's error":         {[]answer{crashed}, "unknown"},
		"a gateway's timeout":      {[]answer{{status: http.StatusGatewayTimeout, body: "<html>"}}, "unknown"},
		"a proxy's page":           {[]answer{ok("<html>")}, "unknown"},
		"throttling, then a loss":  {[]answer{throttled, lost}, "unknown"},
		"throttling, then success": {[]answer{throttled, throttled, ok("{}")}, "done"},
		"throttling throughout":    {[]answer{throttled, throttled, throttled}, "transient"},
	} {
		for kind, send := range untokened {
			t.Run(name+"/"+kind, func(t *testing.T) {
				wantClass(t, send(t.Context(), script(t, c.answers...).table(eager)), c.want)
			})
		}
	}
}

func TestAWriteThatNeverLeftIsNotInDoubt(t *testing.T) {
	port, err := testserver.FreePort()
	must(t, err)
	nobody := dynamodb.New(ddbserver.Client(fmt.Sprint("127.0.0.1:", port), eager)).Table(scriptedSchema)
	unsigned := script(t).table(func(o *sdk.Options) {
		o.Credentials = aws.CredentialsProviderFunc(func(context.Context) (aws.Credentials, error) {
			return aws.Credentials{}, errors.New("no credentials")
		})
	})
	over, cancel := context.WithCancel(t.Context())
	cancel()
	for kind, send := range untokened {
		t.Run(kind, func(t *testing.T) {
			wantClass(t, send(t.Context(), nobody), "transient")
			wantClass(t, send(t.Context(), unsigned), "")
			wantClass(t, send(over, script(t).table()), "")
		})
	}
}

func TestAWriteCancelledOnItsWayIsInDoubt(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	err := untokened["put"](ctx, script(t).table(intercept(t, func(string, []byte) { cancel() })))
	if wantClass(t, err, "unknown"); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestRefusalsOfAnUpdate(t *testing.T) {
	failed := func(item string) answer {
		return answer{status: http.StatusBadRequest, body: `{"__type":"ConditionalCheckFailedException"` + item + `}`}
	}
	stored := ok(`{"Item":%s}`, wireItem("k"))
	for name, c := range map[string]faultCase{
		"a transaction has the item":  {[]answer{refused("TransactionConflictException", "")}, "contended"},
		"another region has the item": {[]answer{refused("ReplicatedWriteConflictException", "")}, "contended"},
		"no item, in one request":     {[]answer{failed("")}, "refused"},
		"no number, in one request":   {[]answer{failed(`,"Item":{"n":{"NULL":true}}`)}, "cannot update"},
		"too many digits":             {[]answer{refused("ValidationException", "DynamoDB only supports precision up to 38 digits"), stored}, "cannot update"},
		"too large, and no item":      {[]answer{refused("ValidationException", "Item size to update has exceeded the maximum allowed size"), ok("{}")}, "refused"},
		"rivals win every time":       {slices.Repeat([]answer{failed(`,"Item":` + wireItem("k"))}, 3), "contended"},
		"no table":                    {[]answer{refused("ResourceNotFoundException", "")}, ""},
	} {
		t.Run(name, func(t *testing.T) {
			wantClass(t, untokened["update"](t.Context(), script(t, c.answers...).table()), c.want)
		})
	}
}

func atomic(ctx context.Context, table driver.Table) error {
	return table.AtomicWrite(ctx, []driver.Write{update("a", set("1", "n")), update("b", set("1", "n"))}, nil)
}

func TestCancelledTransactions(t *testing.T) {
	for name, c := range map[string]faultCase{
		"a condition":              {[]answer{cancelled("None", "ConditionalCheckFailed")}, "1 refused"},
		"two conditions":           {[]answer{cancelled("ConditionalCheckFailed", "ConditionalCheckFailed")}, "0 refused"},
		"a conflict":               {[]answer{cancelled("None", "TransactionConflict")}, "contended"},
		"a conflict, then a guard": {[]answer{cancelled("TransactionConflict", "ConditionalCheckFailed")}, "contended"},
		"throttling":               {[]answer{cancelled("None", "ThrottlingError")}, "transient"},
		"no capacity":              {[]answer{cancelled("ProvisionedThroughputExceeded", "None")}, "transient"},
		"growth":                   {[]answer{cancelled("None", "ValidationError: Item size to update has exceeded the maximum allowed size"), ok(`{"Item":%s}`, wireItem("b"))}, "1 cannot update"},
		"another cause":            {[]answer{cancelled("None", "ItemCollectionSizeLimitExceeded")}, "1"},
		"no reasons":               {[]answer{cancelled()}, ""},
	} {
		t.Run(name, func(t *testing.T) { wantClass(t, atomic(t.Context(), script(t, c.answers...).table()), c.want) })
	}
}

func TestATransactionIsResentUnderItsToken(t *testing.T) {
	inProgress, refusal := refused("TransactionInProgressException", ""), cancelled("None", "ConditionalCheckFailed")
	for name, c := range map[string]faultCase{
		"success settles it":      {[]answer{lost, inProgress, ok("{}")}, "done"},
		"a refusal does not":      {[]answer{crashed, refusal, refusal}, "unknown"},
		"nor does throttling":     {[]answer{lost, throttled, throttled}, "unknown"},
		"an earlier send goes on": {[]answer{inProgress, inProgress, inProgress}, "unknown"},
	} {
		t.Run(name, func(t *testing.T) {
			s := script(t, c.answers...)
			wantClass(t, atomic(t.Context(), s.table(eager)), c.want)
			if sent := slices.Compact(s.sent()); len(sent) != 1 || !strings.Contains(sent[0], "ClientRequestToken") {
				t.Errorf("sent %q, want the same request with a token each time", sent)
			}
		})
	}
}

// A resend may come from a newer release, so a change to this request would turn it into ErrKeyReused.
func TestTheRequestForAReceiptIsFixed(t *testing.T) {
	const want = `{"ClientRequestToken":"0f8ad3cf1f787c5646389a0dbe9de922","TransactItems":[` +
		`{"Put":{"TableName":"items","Item":{"pk":{"S":"p"},"sk":{"S":"a"},"v":{"L":[{"BOOL":true}]},` +
		`"_celerity_rev":{"S":"309a168214d82d06adf2477473e54903"}}}},` +
		`{"Update":{"TableName":"items","Key":{"pk":{"S":"p"},"sk":{"S":"b"}},` +
		`"UpdateExpression":"SET #0 = :0, #1 = if_not_exists(#1,:1) + :2","ConditionExpression":` +
		`"attribute_exists(#2) AND (attribute_not_exists(#1) OR attribute_type(#1,:3) AND #1 >= :4 AND #1 <= :5)",` +
		`"ExpressionAttributeNames":{"#0":"_celerity_rev","#1":"n","#2":"pk"},` +
		`"ExpressionAttributeValues":{":0":{"S":"e16b88cf3162d050214f1e95ef1c1966"},":1":{"N":"0"},":2":{"N":"1"},":3":{"S":"N"},` +
		`":4":{"N":"-9007199254740993"},":5":{"N":"9007199254740991"}},"ReturnValuesOnConditionCheckFailure":"ALL_OLD"}},` +
		`{"Delete":{"TableName":"items","Key":{"pk":{"S":"p"},"sk":{"S":"c"}}}}]}`
	s := script(t, ok("{}"))
	writes := []driver.Write{put("a", `"v":[true]`), update("b", increment("1", "n")), {Kind: driver.DeleteItem, Key: key("c")}}
	must(t, s.table().AtomicWrite(t.Context(), writes, &driver.Receipt{Key: "key", Digest: strings.Repeat("0", 64)}))
	if got := s.sent()[0]; got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestBrokenRepliesToReads(t *testing.T) {
	var items []driver.Item
	reads := map[string]struct {
		reply string
		call
	}{
		"get": {`{"Item":` + wireItem("k") + `}`, func(ctx context.Context, table driver.Table) error {
			return table.Get(ctx, key("k"), collect(&items))
		}},
		"batch": {`{"Responses":{"items":[` + wireItem("k") + `]},"UnprocessedKeys":{}}`, func(ctx context.Context, table driver.Table) error {
			_, err := table.BatchGet(ctx, []driver.Key{key("k")}, collect(&items))
			return err
		}},
		"scan": {`{"Items":[` + wireItem("k") + `],"Count":1,"LastEvaluatedKey":` + wireItem("k") + `}`, func(ctx context.Context, table driver.Table) error {
			_, err := table.Query(ctx, &driver.Query{}, collect(&items))
			return err
		}},
	}
	for name, read := range reads {
		t.Run(name, func(t *testing.T) {
			broken := []answer{lost, crashed, throttled, {body: read.reply, cut: true}, {body: read.reply, badChecksum: true}, ok("%s}", read.reply)}
			for n := range len(read.reply) {
				broken = append(broken, answer{body: read.reply[:n]})
			}
			table := script(t, broken...).table()
			for range broken {
				wantClass(t, read.call(t.Context(), table), "transient")
			}
			wantClass(t, read.call(t.Context(), script(t, lost, crashed, answer{body: read.reply}).table(eager)), "done")
		})
	}
}

func TestErrorsKeepTheirTypeAndQuoteNoSecret(t *testing.T) {
	for code, message := range map[string]string{
		"InvalidSignatureException":    "The signature does not match.\n\nThe Canonical String should have been\n'POST\nx-amz-security-token:SECRET'",
		"IncompleteSignatureException": "Authorization header requires 'Signature' parameter. Authorization=SECRET",
		"ValidationException":          `Invalid value: {"S":"SECRET"}`,
	} {
		for _, send := range []call{untokened["put"], atomic} {
			err := send(t.Context(), script(t, refused(code, message)).table())
			wantText(t, err.Error(), code, "!SECRET")
		}
	}
	err := untokened["put"](t.Context(), script(t, throttled).table())
	if _, ok := errors.AsType[*types.ProvisionedThroughputExceededException](err); !ok {
		t.Errorf("got %v, want the SDK's type", err)
	}
}

func TestALateLookAtTheBodysEndIsNoError(t *testing.T) {
	var body io.Reader
	write(t, script(t, ok("{}")).table(func(o *sdk.Options) {
		client := o.HTTPClient
		o.HTTPClient = smithyhttp.ClientDoFunc(func(r *http.Request) (*http.Response, error) {
			body = r.Body
			return client.Do(r)
		})
	}), put("k", ""))
	// This is how net/http looks, and an error there makes it close the connection.
	if n, err := io.Copy(io.Discard, body); n != 0 || err != nil {
		t.Errorf("got %d bytes and %v", n, err)
	}
}

func TestOnlyAnImpossiblePositionIsBlamedForARefusedPage(t *testing.T) {
	long, invalid := strings.Repeat("k", 2048), refused("ValidationException", "One or more parameter values were invalid")
	for name, c := range map[string]struct {
		partition string
		answer    answer
		blamed    bool
	}{
		"an empty key":                  {"", invalid, true},
		"a key that is too long":        {long + "k", invalid, true},
		"a long key of another program": {long, ok(`{"Items":[]}`), false},
		"a long key, throttled":         {long, throttled, false},
		"an ordinary key":               {"p", invalid, false},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := script(t, c.answer).table().Query(t.Context(), &driver.Query{After: value(`{"pk":%q,"sk":"k"}`, c.partition)}, nil)
			if errors.Is(err, driver.ErrInvalidCursor) != c.blamed || (err == nil) != (c.answer.status == 0) {
				t.Errorf("got %v", err)
			}
		})
	}
}
