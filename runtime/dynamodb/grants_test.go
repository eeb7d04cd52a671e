package dynamodb_test

import (
	"context"
	"errors"
	"slices"
	"testing"

	"github.com/celerity-dsgen/dsgen/internal/testserver/ddbserver"
	"github.com/celerity-dsgen/dsgen/runtime/driver"
)

// Each call works with just the grants that the manual lists for it. Under one of Celerity's roles, its error names what that lacks.
func TestTheGrantsOfEachCall(t *testing.T) {
	schema := indexed(byGroup)
	ranked(t, provision(t, open(t, moto.get(t).URL), schema), 1, "")
	var items []driver.Item
	query := func(q driver.Query) call {
		return func(ctx context.Context, table driver.Table) error {
			_, err := table.Query(ctx, &q, collect(&items))
			return err
		}
	}
	type grants = []ddbserver.Grant
	arn := " on arn:aws:dynamodb:*:*:table/" + schema.Name
	readWrite := slices.Concat(ddbserver.CelerityRead, ddbserver.CelerityWrite)
	for name, c := range map[string]struct {
		call
		needs, denied grants
		want          string
	}{
		"a get": {func(ctx context.Context, table driver.Table) error {
			return table.Get(ctx, key("001"), collect(&items))
		},
			grants{"GetItem"}, ddbserver.CelerityWrite, "dynamodb:GetItem" + arn + "; the role that Celerity deploys grants it with the accessLevel read or"},
		"a scan":  {query(driver.Query{}), grants{"Scan"}, ddbserver.CelerityWrite, "dynamodb:Scan" + arn},
		"a query": {query(driver.Query{Partition: driver.StringValue("p")}), grants{"Query"}, ddbserver.CelerityWrite, "dynamodb:Query" + arn + ";"},
		"a query of an index": {query(driver.Query{Index: &byGroup, Partition: driver.StringValue("p")}),
			grants{ddbserver.QueryIndexes}, readWrite, "dynamodb:Query" + arn + "/index/byGroup; the role that Celerity deploys grants nothing on an index"},
		"a put":     {untokened["put"], grants{"PutItem"}, ddbserver.CelerityRead, "dynamodb:PutItem" + arn},
		"an update": {single(update("001", increment("1", "n"))), grants{"UpdateItem"}, ddbserver.CelerityRead, "dynamodb:UpdateItem" + arn},
		"a delete":  {untokened["delete"], grants{"DeleteItem"}, ddbserver.CelerityRead, "dynamodb:DeleteItem" + arn},
		"a batch":   {untokened["batch"], grants{"BatchWriteItem"}, ddbserver.CelerityRead, "dynamodb:BatchWriteItem" + arn},
		"an atomic write": {func(ctx context.Context, table driver.Table) error {
			return table.AtomicWrite(ctx, []driver.Write{put("a", ""), update("001", set("1", "n"))}, nil)
		}, grants{"PutItem", "UpdateItem"}, ddbserver.CelerityRead, "dynamodb:PutItem, dynamodb:UpdateItem, dynamodb:DeleteItem or dynamodb:ConditionCheckItem"},
		"Verify": {func(ctx context.Context, table driver.Table) error {
			_, err := table.Verify(ctx)
			return err
		}, grants{"DescribeTable"}, readWrite, "dynamodb:DescribeTable" + arn + "; the role that Celerity deploys does not grant it"},
		"Provision": {func(ctx context.Context, table driver.Table) error { return table.Provision(ctx) },
			grants{"DescribeTable"}, readWrite, "dynamodb:DescribeTable" + arn},
	} {
		t.Run(name, func(t *testing.T) {
			must(t, c.call(t.Context(), open(t, withRole(t, moto, c.needs...).URL).Table(schema)))
			err := c.call(t.Context(), open(t, withRole(t, moto, c.denied...).URL).Table(schema))
			if wantClass(t, err, ""); err != nil {
				wantText(t, err.Error(), c.want)
			}
		})
	}
}

func TestADeniedReadBackIsNamedBesideTheUnknownOutcome(t *testing.T) {
	for name, call := range writesOfAnOrder {
		t.Run(name, func(t *testing.T) {
			s := script(t, lost, refused("AccessDeniedException", ""))
			err := call(t.Context(), orders(ddbserver.Client(s.addr, noRetries)))
			if !errors.Is(err, driver.ErrOutcomeUnknown) {
				t.Fatalf("got %v", err)
			}
			wantText(t, err.Error(), "reading it back failed", "dynamodb:BatchGetItem on", "accessLevel read or readwrite")
		})
	}
}

func TestADenialByTheEncryptionKeyBlamesNoGrantOfDynamoDBs(t *testing.T) {
	err := untokened["put"](t.Context(), script(t, refused("AccessDeniedException", "KMS key access denied error")).table())
	wantText(t, err.Error(), "KMS key", "!this needs")
}
