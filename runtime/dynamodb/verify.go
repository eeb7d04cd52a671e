package dynamodb

import (
	"context"
	"fmt"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"

	"github.com/celerity-dsgen/dsgen/runtime/driver"
	"github.com/celerity-dsgen/dsgen/runtime/internal/dynamodb/wire"
)

// Verify implements [driver.Table].
func (t *table) Verify(ctx context.Context) (differences []string, err error) {
	if err := t.checkKeyKinds(); err != nil {
		return nil, err
	}
	live, err := t.describe(ctx)
	if err != nil {
		return nil, err
	}
	if live == nil {
		return []string{fmt.Sprintf("the table %s does not exist", t.schema.Name)}, nil
	}
	add := func(difference string) {
		if difference != "" {
			differences = append(differences, difference)
		}
	}
	if status := live.TableStatus; status != types.TableStatusActive && status != types.TableStatusUpdating {
		add(fmt.Sprintf("the table is %s, not ACTIVE", status))
	}
	add(keyDifference("the table", live.KeySchema, t.schema.Keys))
	for _, field := range t.keyFields() {
		add(typeDifference(live, field))
	}
	for _, index := range t.schema.Indexes {
		subject, found := "the index "+index.Name, findIndex(live, index.Name)
		if found == nil {
			add(subject + " does not exist")
			continue
		}
		if !t.hasImpliedSort(found.KeySchema, index.Keys) {
			add(keyDifference(subject, found.KeySchema, index.Keys))
		}
		// Any projection serves. A local index has no status.
		if status := found.IndexStatus; status == types.IndexStatusCreating || status == types.IndexStatusDeleting {
			add(fmt.Sprintf("%s is %s, not ACTIVE", subject, status))
		}
	}
	isolation, err := t.isolationDifference(ctx, live)
	if err != nil {
		return nil, err
	}
	if add(isolation); t.schema.TimeToLive == "" {
		return differences, nil
	}
	switch field, err := t.timeToLive(ctx); {
	case err != nil:
		return nil, err
	case field == "":
		add(fmt.Sprintf("the time to live on %s is not enabled", t.schema.TimeToLive))
	case field != wire.StoredName(t.schema.TimeToLive):
		add(fmt.Sprintf("the time to live is on %s, not on %s", field, t.schema.TimeToLive))
	}
	return differences, nil
}

// describe returns nil if there is no such table.
func (t *table) describe(ctx context.Context) (*types.TableDescription, error) {
	out, err := t.client.DescribeTable(ctx, &dynamodb.DescribeTableInput{TableName: &t.schema.Name})
	switch {
	case errorCode(err) == "ResourceNotFoundException":
		return nil, nil
	case err != nil:
		return nil, t.classify(ctx, err, "")
	case out.Table == nil:
		return nil, errStrayReply
	default:
		return out.Table, nil
	}
}

// timeToLive returns the attribute by which items expire, or "" if they do not.
func (t *table) timeToLive(ctx context.Context) (string, error) {
	out, err := t.client.DescribeTimeToLive(ctx, &dynamodb.DescribeTimeToLiveInput{TableName: &t.schema.Name})
	if t.alternator && errorCode(err) == "UnknownOperationException" {
		return "", nil
	}
	if err != nil {
		return "", t.classify(ctx, err, "")
	}
	d := out.TimeToLiveDescription
	if d == nil || d.TimeToLiveStatus != types.TimeToLiveStatusEnabled && d.TimeToLiveStatus != types.TimeToLiveStatusEnabling {
		return "", nil
	}
	return aws.ToString(d.AttributeName), nil
}

// hasImpliedSort reports whether an index of one field differs only by the sort key that Alternator
// reports for one that was added after the table was made.
func (t *table) hasImpliedSort(live []types.KeySchemaElement, keys driver.Keys) bool {
	implied := driver.Keys{Partition: keys.Partition, Sort: t.impliedSort(keys)}
	return t.alternator && keys.Sort.Kind == driver.Absent && keyDifference("", live, implied) == ""
}

// findIndex describes a local index as it would a global one. They share their names.
func findIndex(live *types.TableDescription, name string) *types.GlobalSecondaryIndexDescription {
	for i, index := range live.GlobalSecondaryIndexes {
		if aws.ToString(index.IndexName) == name {
			return &live.GlobalSecondaryIndexes[i]
		}
	}
	for _, index := range live.LocalSecondaryIndexes {
		if aws.ToString(index.IndexName) == name {
			return &types.GlobalSecondaryIndexDescription{IndexName: index.IndexName, KeySchema: index.KeySchema, Projection: index.Projection}
		}
	}
	return nil
}

// attributeType returns "" for an attribute that is no key of the table or of an index.
func attributeType(live *types.TableDescription, name string) string {
	for _, definition := range live.AttributeDefinitions {
		if aws.ToString(definition.AttributeName) == name {
			return string(definition.AttributeType)
		}
	}
	return ""
}

func keyDifference(subject string, live []types.KeySchemaElement, keys driver.Keys) string {
	if got, want := describeKeys(live), describeKeys(keySchema(keys)); got != want {
		return fmt.Sprintf("%s has %s, where the blueprint has %s", subject, got, want)
	}
	return ""
}

func describeKeys(elements []types.KeySchemaElement) string {
	var parts []string
	for _, element := range elements {
		role := "the partition key "
		if element.KeyType == types.KeyTypeRange {
			role = "the sort key "
		}
		parts = append(parts, role+driver.Path{aws.ToString(element.AttributeName)}.String())
	}
	return strings.Join(parts, " and ")
}

func typeDifference(live *types.TableDescription, field driver.KeyField) string {
	got := attributeType(live, wire.StoredName(field.Name))
	if got == "" || got == string(keyType(field.Kind)) {
		return ""
	}
	difference := fmt.Sprintf("the key %s has the type %s, where the schema has a %s", driver.Path{field.Name}, got, field.Kind)
	if got == "S" {
		difference += ": " + numberKeyMend
	}
	return difference
}
