package dynamodb

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"

	"github.com/celerity-dsgen/dsgen/runtime/driver"
	"github.com/celerity-dsgen/dsgen/runtime/internal/dynamodb/wire"
)

// A table takes seconds to create, and an index on a full one may take hours.
const (
	firstPoll = 20 * time.Millisecond
	lastPoll  = 5 * time.Second
)

// task is the next thing that a table lacks. The zero task says that it lacks nothing.
type task struct {
	name string
	run  func(context.Context) error // nil to wait for DynamoDB
}

// Provision implements [driver.Table]. DynamoDB makes one change to a table at a time, and refuses
// a rival's in several ways. So a task has failed only if it is still to be done afterwards.
func (t *table) Provision(ctx context.Context) error {
	if err := t.checkKeyKinds(); err != nil {
		return err
	}
	var last task
	var failure error
	for pause := firstPoll; ; pause = min(2*pause, lastPoll) {
		next, err := t.nextTask(ctx)
		switch {
		case err != nil || next.name == "":
			return err
		case next.name == last.name && failure != nil:
			return fmt.Errorf("%s: %w", next.name, t.classify(ctx, failure, ""))
		}
		again := next.name == last.name
		if last, failure = next, nil; next.run != nil {
			if failure = next.run(ctx); errorCode(failure) == "ResourceInUseException" {
				failure = nil
			} else if failure == nil && !again {
				continue
			}
		}
		select {
		case <-ctx.Done():
			return fmt.Errorf("%s: %w", next.name, ctx.Err())
		case <-time.After(pause):
		}
	}
}

func (t *table) nextTask(ctx context.Context) (task, error) {
	live, err := t.describe(ctx)
	switch {
	case err != nil:
		return task{}, err
	case live == nil:
		return task{"create the table", t.create}, nil
	case isBusy(live):
		return task{name: "wait for the table and its indexes"}, nil
	}
	for _, index := range t.schema.Indexes {
		if findIndex(live, index.Name) == nil {
			return task{"create the index " + index.Name, func(ctx context.Context) error { return t.addIndex(ctx, live, index) }}, nil
		}
	}
	if t.schema.TimeToLive != "" {
		// Moving the time to live off another field would drop something, so that is left to Verify.
		if field, err := t.timeToLive(ctx); err != nil {
			return task{}, err
		} else if field == "" {
			return task{"enable the time to live", t.enableTimeToLive}, nil
		}
	}
	return t.isolationTask(ctx, live)
}

// isBusy reports whether DynamoDB is changing the table or an index.
func isBusy(live *types.TableDescription) bool {
	changing := []string{"CREATING", "UPDATING", "DELETING"}
	return slices.Contains(changing, string(live.TableStatus)) ||
		slices.ContainsFunc(live.GlobalSecondaryIndexes, func(index types.GlobalSecondaryIndexDescription) bool {
			return slices.Contains(changing, string(index.IndexStatus))
		})
}

func (t *table) create(ctx context.Context) error {
	input := &dynamodb.CreateTableInput{
		TableName:            &t.schema.Name,
		BillingMode:          types.BillingModePayPerRequest,
		KeySchema:            keySchema(t.schema.Keys),
		AttributeDefinitions: definitions(t.keyFields()),
	}
	for _, index := range t.schema.Indexes {
		input.GlobalSecondaryIndexes = append(input.GlobalSecondaryIndexes, types.GlobalSecondaryIndex{
			IndexName:  &index.Name,
			KeySchema:  keySchema(index.Keys),
			Projection: &types.Projection{ProjectionType: types.ProjectionTypeAll},
		})
	}
	if t.alternator {
		input.Tags = isolationTags()
	}
	_, err := t.client.CreateTable(ctx, input)
	return err
}

func (t *table) addIndex(ctx context.Context, live *types.TableDescription, index driver.Index) error {
	for _, field := range index.Fields() {
		if difference := typeDifference(live, field); difference != "" {
			return fmt.Errorf("the table is in the way: %s", difference)
		}
	}
	create := &types.CreateGlobalSecondaryIndexAction{
		IndexName:  &index.Name,
		KeySchema:  keySchema(index.Keys),
		Projection: &types.Projection{ProjectionType: types.ProjectionTypeAll},
	}
	// An index of a table with provisioned capacity needs its own. One billed by request shows none.
	if capacity := live.ProvisionedThroughput; capacity != nil && aws.ToInt64(capacity.ReadCapacityUnits) > 0 {
		create.ProvisionedThroughput = &types.ProvisionedThroughput{
			ReadCapacityUnits:  capacity.ReadCapacityUnits,
			WriteCapacityUnits: capacity.WriteCapacityUnits,
		}
	}
	// Alternator refuses a definition that the new index does not use. DynamoDB ignores it, and moto forgets any that is left out.
	var attributes []types.AttributeDefinition
	if !t.alternator {
		attributes = slices.Clone(live.AttributeDefinitions)
	}
	for _, definition := range definitions(index.Fields()) {
		if t.alternator || attributeType(live, *definition.AttributeName) == "" {
			attributes = append(attributes, definition)
		}
	}
	out, err := t.client.UpdateTable(ctx, &dynamodb.UpdateTableInput{
		TableName:                   &t.schema.Name,
		AttributeDefinitions:        attributes,
		GlobalSecondaryIndexUpdates: []types.GlobalSecondaryIndexUpdate{{Create: create}},
	})
	if t.alternator && (mentions(errorMessage(err), "not supported", "not yet supported") ||
		err == nil && out.TableDescription != nil && findIndex(out.TableDescription, index.Name) == nil) {
		return fmt.Errorf("%w: this Alternator cannot add an index to a table that exists", driver.ErrNotSupported)
	}
	return err
}

func (t *table) enableTimeToLive(ctx context.Context) error {
	_, err := t.client.UpdateTimeToLive(ctx, &dynamodb.UpdateTimeToLiveInput{
		TableName: &t.schema.Name,
		TimeToLiveSpecification: &types.TimeToLiveSpecification{
			AttributeName: aws.String(wire.StoredName(t.schema.TimeToLive)),
			Enabled:       aws.Bool(true),
		},
	})
	if t.alternator && errorCode(err) == "UnknownOperationException" {
		return fmt.Errorf("%w: this Alternator has no time to live: %w", driver.ErrNotSupported, err)
	}
	return err
}

// keyFields returns the distinct key fields of the table and its indexes.
func (t *table) keyFields() []driver.KeyField {
	fields := t.schema.Fields()
	for _, index := range t.schema.Indexes {
		for _, field := range index.Fields() {
			place(&fields, field)
		}
	}
	return fields
}

// keyType returns "" for a kind that is no key's.
func keyType(kind driver.Kind) types.ScalarAttributeType {
	switch kind {
	case driver.String:
		return types.ScalarAttributeTypeS
	case driver.Number:
		return types.ScalarAttributeTypeN
	case driver.Absent, driver.Null, driver.Bool, driver.Array, driver.Object, driver.Opaque:
		fallthrough
	default:
		return ""
	}
}

func (t *table) checkKeyKinds() error {
	for _, field := range t.keyFields() {
		if keyType(field.Kind) == "" {
			return unknown("kind of key", field.Kind)
		}
	}
	return nil
}

func keySchema(keys driver.Keys) (elements []types.KeySchemaElement) {
	roles := [...]types.KeyType{types.KeyTypeHash, types.KeyTypeRange}
	for i, field := range keys.Fields() {
		elements = append(elements, types.KeySchemaElement{AttributeName: aws.String(wire.StoredName(field.Name)), KeyType: roles[i]})
	}
	return elements
}

func definitions(fields []driver.KeyField) (attributes []types.AttributeDefinition) {
	for _, field := range fields {
		attributes = append(attributes, types.AttributeDefinition{
			AttributeName: aws.String(wire.StoredName(field.Name)),
			AttributeType: keyType(field.Kind),
		})
	}
	return attributes
}
