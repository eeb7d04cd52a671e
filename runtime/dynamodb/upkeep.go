package dynamodb

import (
	"context"
	"fmt"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"

	"github.com/celerity-dsgen/dsgen/internal/storage/dynamoname"
	"github.com/celerity-dsgen/dsgen/internal/storage/upkeep"
	"github.com/celerity-dsgen/dsgen/runtime/driver"
	"github.com/celerity-dsgen/dsgen/runtime/internal/dynamodb/wire"
)

// Plan implements [upkeep.Planner].
func (t *table) Plan(ctx context.Context) (steps []upkeep.Step, err error) {
	live, err := t.describe(ctx)
	if err != nil {
		return nil, err
	}
	add := func(format string, args ...any) {
		steps = append(steps, upkeep.Step{Action: fmt.Sprintf(format, args...)})
	}
	if live == nil {
		add("create the table %s, with the keys %s", t.schema.Name, t.schema.Describe())
	} else if isBusy(live) {
		add("wait for the table and its indexes")
	}
	for _, index := range t.schema.Indexes {
		if live == nil || findIndex(live, index.Name) == nil {
			add("create the index %s, on %s", index.Name, index.Describe())
		}
	}
	var expiry string
	if live != nil && t.schema.TimeToLive != "" {
		if expiry, err = t.timeToLive(ctx); err != nil {
			return nil, err
		}
	}
	if t.schema.TimeToLive != "" && expiry == "" {
		add("enable the time to live, on %q", t.schema.TimeToLive)
	}
	if live == nil {
		return steps, nil
	}
	tag, err := t.isolationTask(ctx, live)
	if tag.name != "" {
		add("%s", tag.name)
	}
	return steps, err
}

// Holds implements [upkeep.Holder].
func (*table) Holds(put *driver.Write) error {
	var b wire.Buffer
	b.Item(put.Item, "")
	return b.Err
}

// Describe implements [upkeep.Describer].
func (t *table) Describe(ctx context.Context) (d upkeep.Description, err error) {
	live, err := t.describe(ctx)
	if err != nil {
		return d, err
	}
	if live == nil {
		return d, fmt.Errorf("the table %s does not exist", t.schema.Name)
	}
	d.Name = aws.ToString(live.TableName)
	if d.Keys, err = keysOf(live, live.KeySchema); err != nil {
		return d, fmt.Errorf("the table %s %w", d.Name, err)
	}
	var names []string
	for _, index := range live.GlobalSecondaryIndexes {
		names = append(names, aws.ToString(index.IndexName))
	}
	for _, index := range live.LocalSecondaryIndexes {
		names = append(names, aws.ToString(index.IndexName))
		d.Notes = append(d.Notes, fmt.Sprintf("The index %s is local. In a new table it would be global.", names[len(names)-1]))
	}
	for _, name := range names {
		index := findIndex(live, name)
		keys, err := keysOf(live, index.KeySchema)
		if err != nil {
			d.Notes = append(d.Notes, fmt.Sprintf("The index %s is left out, since it %v.", name, err))
			continue
		}
		if p := index.Projection; p != nil && p.ProjectionType != types.ProjectionTypeAll {
			d.Notes = append(d.Notes, fmt.Sprintf("The index %s projects %s, so its queries also read the table. In a new table it would project ALL.", name, p.ProjectionType))
		}
		d.Indexes = append(d.Indexes, driver.Index{Name: name, Keys: keys})
	}
	if d.TimeToLive, err = t.timeToLive(ctx); d.TimeToLive != "" {
		d.TimeToLive = dynamoname.Field(d.TimeToLive)
	}
	return d, err
}

// keysOf's error goes on from the name of a table or an index.
func keysOf(live *types.TableDescription, elements []types.KeySchemaElement) (keys driver.Keys, err error) {
	for _, element := range elements {
		name, role := aws.ToString(element.AttributeName), &keys.Partition
		if element.KeyType == types.KeyTypeRange {
			role = &keys.Sort
		}
		if role.Kind != driver.Absent {
			return keys, fmt.Errorf("has several attributes in its %s key, which a blueprint cannot declare", element.KeyType)
		}
		switch attributeType(live, name) {
		case "S":
			*role = driver.KeyField{Name: dynamoname.Field(name), Kind: driver.String}
		case "N":
			*role = driver.KeyField{Name: dynamoname.Field(name), Kind: driver.Number}
		default:
			return keys, fmt.Errorf("has the binary key %q, where a blueprint's keys are strings or numbers", name)
		}
	}
	return keys, nil
}
