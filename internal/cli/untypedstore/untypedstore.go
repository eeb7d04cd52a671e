// Package untypedstore reads a store through the runtime without generated code. Its item type
// declares no field, so each is undeclared, and whatever is stored can be read.
package untypedstore

import (
	"context"
	"encoding/json"
	"fmt"
	"iter"
	"maps"
	"slices"

	"github.com/celerity-dsgen/dsgen/internal/cli/checked"
	"github.com/celerity-dsgen/dsgen/internal/storage/upkeep"
	"github.com/celerity-dsgen/dsgen/runtime/datastore"
	"github.com/celerity-dsgen/dsgen/runtime/driver"
	"github.com/celerity-dsgen/dsgen/runtime/typed"
	"github.com/celerity-dsgen/dsgen/schema"
)

// Item is a stored item, in the values of [datastore.Extra].
type Item = map[string]any

// key holds strings and json.Numbers.
type key struct{ partition, sort any }

var itemCodec = typed.ObjectCodec(nil, func(r *typed.Reader) Item {
	for r.Next() {
		r.Keep()
	}
	return maps.Collect(r.Extra(nil).All())
})

// Table is one datastore on a driver.
type Table struct {
	*typed.Client
	schema     driver.Schema
	store      driver.Table
	repository typed.Repository[Item, key, any]
}

// Open does no I/O. The datastore's table must have a name.
func Open(d datastore.Driver, ds *schema.Datastore) *Table {
	table := &typed.Table{Resource: ds.Resource.Value, Schema: checked.Table(ds)}
	client := typed.NewClient(d, nil, table)
	return &Table{client, table.Schema, d.Table(table.Schema), typed.NewRepository(client, &typed.Mapping[Item, key, any]{
		Table: table, Item: itemCodec,
		Key: func(k key) (partition, sort typed.KeyPart) {
			if k.sort != nil {
				sort = typed.AnyCodec.Key(k.sort)
			}
			return typed.AnyCodec.Key(k.partition), sort
		},
	})}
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

// UsageError is a request that does not fit the datastore.
type UsageError struct{ error }

func usagef(format string, args ...any) error { return UsageError{fmt.Errorf(format, args...)} }

// parse reads the values of key fields as they are typed on a command line.
func parse(fields []driver.KeyField, texts []string) ([]any, error) {
	values := make([]any, 2)
	for i, text := range texts {
		if values[i] = text; fields[i].Kind == driver.Number {
			if _, ok := driver.ParseNumber(text); !ok {
				return nil, usagef("the field %q is a number, but %q is not", fields[i].Name, text)
			}
			values[i] = json.Number(text)
		}
	}
	return values, nil
}

// Get reads the item with the given partition and sort values.
func (t *Table) Get(ctx context.Context, texts []string) (Item, error) {
	if len(texts) != len(t.schema.Fields()) {
		return nil, usagef("give a value for each key: %s", t.schema.Describe())
	}
	values, err := parse(t.schema.Fields(), texts)
	if err != nil {
		return nil, err
	}
	item, _, err := t.repository.GetItem(ctx, key{values[0], values[1]})
	return item, err
}

// Records is a run of items.
type Records = iter.Seq2[datastore.Record[Item], error]

// Scan reads every item. pageSize is a hint that few are wanted, or 0.
func (t *Table) Scan(ctx context.Context, pageSize int) Records {
	return t.repository.Scan().PageSize(pageSize).Items(ctx)
}

// Sample visits n items, or all for 0, and reports whether the table has more.
func (t *Table) Sample(ctx context.Context, n int, visit func(Item)) (more bool, err error) {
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

// Query is a request for one partition.
type Query struct {
	Index, Partition string
	// Range is the name of a range method, in the spelling of its flag, or "".
	Range      string
	Bounds     []string
	Descending bool
	PageSize   int
}

// Query reads one partition.
func (t *Table) Query(ctx context.Context, q Query) (Records, error) {
	keys := t.schema.Keys
	if q.Index != "" {
		i := slices.IndexFunc(t.schema.Indexes, func(index driver.Index) bool { return index.Name == q.Index })
		if i < 0 {
			return nil, usagef("the datastore has no index %q", q.Index)
		}
		keys = t.schema.Indexes[i].Keys
	}
	partition, err := parse(keys.Fields(), []string{q.Partition})
	if err != nil {
		return nil, err
	}
	query, err := within(typed.QueryIndex(&t.repository, q.Index, typed.AnyCodec.Key(partition[0])), keys.Sort, q)
	if q.Descending {
		query = query.Descending()
	}
	return query.PageSize(q.PageSize).Items(ctx), err
}

func within(whole datastore.Query[Item], sort driver.KeyField, q Query) (datastore.Query[Item], error) {
	bounds, err := parse([]driver.KeyField{sort, sort}, q.Bounds)
	ranged := typed.WithRange(whole, typed.AnyCodec)
	switch {
	case q.Range == "" || err != nil:
		return whole, err
	case sort.Kind == driver.Absent:
		return whole, usagef("--%s needs a sort field, and there is none", q.Range)
	case q.Range == "starts-with" && sort.Kind != driver.String:
		return whole, usagef("--starts-with needs a string, but the field %q is a number", sort.Name)
	case q.Range == "starts-with":
		return typed.WithPrefix(whole).StartsWith(q.Bounds[0]), nil
	case q.Range == "between":
		return ranged.Between(bounds[0], bounds[1]), nil
	}
	methods := map[string]func(any) datastore.Query[Item]{"eq": ranged.Eq, "lt": ranged.Lt, "le": ranged.Le, "gt": ranged.Gt, "ge": ranged.Ge}
	return methods[q.Range](bounds[0]), nil
}

// Printable replaces each value that has no JSON form with a text that says so.
func Printable(v any) any {
	switch v := v.(type) {
	case datastore.Opaque:
		return v.String()
	case []any:
		for i := range v {
			v[i] = Printable(v[i])
		}
	case map[string]any:
		for name := range v {
			v[name] = Printable(v[name])
		}
	}
	return v
}
