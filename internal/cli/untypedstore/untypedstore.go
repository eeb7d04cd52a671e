// Package untypedstore uses a store through the runtime without generated code. Its items are
// values as they are stored, so anything can be read and written.
package untypedstore

import (
	"context"
	"iter"
	"strconv"
	"strings"

	"github.com/celerity-dsgen/dsgen/internal/storage/upkeep"
	"github.com/celerity-dsgen/dsgen/runtime/datastore"
	"github.com/celerity-dsgen/dsgen/runtime/driver"
	"github.com/celerity-dsgen/dsgen/runtime/typed"
)

type operations = typed.Operations[driver.Value, driver.Key, driver.Value]

// Table is one datastore on a driver.
type Table struct {
	*typed.Client
	driver.Schema
	store driver.Table
	items operations
}

// Open does no I/O. The table must have a name.
func Open(d datastore.Driver, resource string, schema driver.Schema) *Table {
	table := &typed.Table{Resource: resource, Schema: schema}
	client := typed.NewClient(d, nil, table)
	t := &Table{Client: client, Schema: schema, store: d.Table(schema)}
	t.items = bind(client, table, "")
	return t
}

func bind(client *typed.Client, table *typed.Table, entity string) operations {
	return typed.Bind(client, &typed.Model[driver.Value, driver.Key, driver.Value]{
		Table: table, Entity: entity, Item: typed.StoredCodec,
		Key: func(k driver.Key) (partition, sort typed.KeyPart) { return keyPart(k.Partition), keyPart(k.Sort) },
	})
}

func keyPart(v driver.Value) typed.KeyPart { return typed.Key[driver.Value](typed.StoredCodec, v) }

// NameOf spells an item's key, for a message.
func (t *Table) NameOf(item driver.Value) string {
	var parts []string
	for _, field := range t.Fields() {
		v := item.Field(field.Name)
		text := v.Text()
		if v.Kind() != driver.Number {
			text = strconv.Quote(text)
		}
		parts = append(parts, driver.Path{field.Name}.String()+"="+text)
	}
	return strings.Join(parts, " ")
}

// Plan returns what Provision would do. A store that cannot say mends all that Verify finds.
func (t *Table) Plan(ctx context.Context) (steps []upkeep.Step, err error) {
	if planner, ok := t.store.(upkeep.Planner); ok {
		return planner.Plan(ctx)
	}
	differences, err := t.store.Verify(ctx)
	for _, difference := range differences {
		steps = append(steps, upkeep.Step{Action: "mend this: " + difference})
	}
	return steps, err
}

// Describe reads a table's keys, indexes and time to live from the store.
func Describe(ctx context.Context, d datastore.Driver, name string) (upkeep.Description, error) {
	describer, ok := d.Table(driver.Schema{Name: name}).(upkeep.Describer)
	if !ok {
		return upkeep.Description{}, usagef("this store cannot describe its tables")
	}
	return describer.Describe(ctx)
}

// Records is a run of items.
type Records = iter.Seq2[datastore.Record[driver.Value], error]

// Scan reads every item. pageSize is a hint that few are wanted, or 0.
func (t *Table) Scan(ctx context.Context, pageSize int) Records {
	return typed.Scan(&t.items).PageSize(pageSize).Items(ctx)
}

// Sample visits n items, or all for 0, and reports whether the table has more.
func (t *Table) Sample(ctx context.Context, n int, visit func(driver.Value)) (more bool, err error) {
	seen := 0
	for record, err := range t.Scan(ctx, 0) {
		if err != nil || seen == n && n > 0 {
			return err == nil, err
		}
		seen++
		visit(record.Item)
	}
	return false, nil
}
