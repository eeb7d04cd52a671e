package dynamodb

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"

	"github.com/celerity-dsgen/dsgen/runtime/driver"
)

// CheckSpan implements [driver.Transactor].
func (t *table) CheckSpan([]driver.Schema, []driver.Key) error {
	if t.alternator {
		return fmt.Errorf("%w: Alternator has no transactions", driver.ErrNotSupported)
	}
	return nil
}

// TransactWrite implements [driver.Transactor].
func (t *table) TransactWrite(ctx context.Context, schemas []driver.Schema, writes []driver.Write, receipt *driver.Receipt) error {
	tx := t.newTransaction(writes)
	for i, schema := range schemas {
		tx.tables[i] = &table{t.Driver, schema}
	}
	// A resend must be the same request, in whichever order the caller gives the writes.
	slices.SortFunc(tx.order, func(i, j int) int {
		a, b := writes[i].Key, writes[j].Key
		return cmp.Or(strings.Compare(schemas[i].Name, schemas[j].Name), driver.Compare(a.Partition, b.Partition), driver.Compare(a.Sort, b.Sort))
	})
	return tx.run(ctx, "", receipt)
}

// TransactRead implements [driver.Transactor].
func (t *table) TransactRead(ctx context.Context, schemas []driver.Schema, keys []driver.Key) ([]driver.Item, error) {
	x := newExchange(transactGetItems)
	defer x.release()
	b := &x.request
	b.Raw(`"TransactItems":[`)
	for i, key := range keys {
		b.Next(`{"Get":{"TableName":`)
		b.String(schemas[i].Name)
		b.Next(`"Key":`)
		b.Key(schemas[i].Keys, key)
		b.Raw("}}")
	}
	b.Raw("]")
	if err := t.send(ctx, x); err != nil {
		return nil, classifyRead(err)
	}
	var items []driver.Item
	r := &x.reader
	for name := range r.Members() {
		if name != "Responses" {
			r.Skip()
			continue
		}
		for range r.Elements() {
			if r.Null() {
				items = append(items, driver.Item{})
			} else {
				items = append(items, t.readRefusedItem(r).Item) // It has the same form.
			}
		}
	}
	if err := r.End(); err != nil || len(items) != len(keys) {
		return nil, driver.Transient(cmp.Or(err, errStrayReply))
	}
	return items, nil
}

// classifyRead tells the runtime what it may do after a transaction of reads failed.
func classifyRead(err error) error {
	message := errorMessage(err)
	if cancelled, ok := errors.AsType[*types.TransactionCanceledException](err); ok {
		for _, reason := range cancelled.CancellationReasons {
			if passing := passingCause(reason, err); passing != nil {
				return passing
			}
			message += " " + aws.ToString(reason.Message)
		}
	}
	if mentions(message, "4 mb", "4mb", "payload size") {
		return fmt.Errorf("%w: DynamoDB reads at most 4 MB in a transaction: %w", driver.ErrNotSupported, err)
	}
	return err
}
