package untypedstore

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/celerity-dsgen/dsgen/generator"
	"github.com/celerity-dsgen/dsgen/internal/cli/checked"
	"github.com/celerity-dsgen/dsgen/internal/diag"
	"github.com/celerity-dsgen/dsgen/internal/storage/keytemplate"
	"github.com/celerity-dsgen/dsgen/internal/storage/scalar"
	"github.com/celerity-dsgen/dsgen/runtime/datastore"
	"github.com/celerity-dsgen/dsgen/runtime/driver"
	"github.com/celerity-dsgen/dsgen/runtime/typed"
	"github.com/celerity-dsgen/dsgen/schema"
)

// UsageError is a request that does not fit the datastore.
type UsageError struct{ error }

func usagef(format string, args ...any) error { return UsageError{fmt.Errorf(format, args...)} }

// View finds a datastore's items, or one entity's, by values as they are typed on a command line.
type View struct {
	blueprint checked.Blueprint
	table     driver.Schema
	kind      checked.Kind
	// fields are those that can be given. hint says how else the items can be found.
	fields  []*schema.Field
	hint    string
	queries []generator.Query
	items   operations
}

// NewView takes the parts of composed fields, as generated code does, unless it is told to take them as stored.
func NewView(d datastore.Driver, b checked.Blueprint, ds *schema.Datastore, entity string, asStored bool) (*View, error) {
	items := b.Items(ds)
	v := &View{blueprint: b, table: checked.Table(ds), kind: items.KindNamed(entity)}
	if v.kind.Entity != entity {
		var names []string
		for _, e := range ds.Entities {
			names = append(names, e.Name.Value)
		}
		return nil, usagef("the datastore has no entity %q; it has %.200q", entity, names)
	}
	v.fields = slices.Clone(v.kind.Fields)
	for _, index := range ds.Indexes {
		v.fields = append(v.fields, slices.DeleteFunc([]*schema.Field{index.Partition, index.Sort}, func(f *schema.Field) bool { return f == nil })...)
	}
	table := &typed.Table{Resource: ds.Resource.Value, Schema: v.table}
	switch {
	case asStored || entity == "" && v.kind.Templates == nil:
		if v.kind = (checked.Kind{}); items.Layout != nil && !asStored {
			v.hint = "; or give an entity's parts, with --entity"
		}
		for _, index := range slices.Concat([]driver.Index{{Keys: v.table.Keys}}, v.table.Indexes) {
			v.queries = append(v.queries, generator.Query{Index: index.Name, Given: []string{index.Partition.Name}, Ranged: index.Sort.Name})
		}
	default:
		if ds.Discriminator != nil {
			table.Discriminator = ds.Discriminator.Name.Value
		}
		*table = typed.Composed(*table, b.Go.Templates[ds])
		v.queries = slices.DeleteFunc(slices.Clone(b.Go.Queries[ds]), func(q generator.Query) bool { return q.Entity != entity })
	}
	v.items = bind(typed.NewClient(d, nil, table), table, v.kind.Entity)
	return v, nil
}

// parse reads a field's value. A time in a part may be given in RFC 3339, however it is stored.
func (v *View) parse(name, text string) (driver.Value, error) {
	f := checked.FieldNamed(v.fields, name)
	if form := scalar.TimeNamed(v.blueprint.Go.Fields[f].Time); form != nil && v.kind.Fields != nil {
		if t, err := time.Parse(time.RFC3339Nano, text); err == nil {
			text = form.Format(t)
		}
	}
	if f.Type != schema.Number {
		return driver.StringValue(text), nil
	}
	n, ok := driver.ParseNumber(text)
	if !ok {
		return n, usagef("the field %q is a number, but %q is not", name, text)
	}
	return n, nil
}

func (v *View) parseAll(names, texts []string) (values keytemplate.Values, err error) {
	values = make(keytemplate.Values, len(texts))
	for i := 0; i < len(texts) && err == nil; i++ {
		values[i], err = v.parse(names[i], texts[i])
	}
	return values, err
}

func spell(names []string) string {
	if names == nil {
		return "no value"
	}
	return strings.Trim(fmt.Sprintf("%q", names), "[]")
}

// Get reads the item with the given values of its key, or of the key's parts.
func (v *View) Get(ctx context.Context, texts []string) (driver.Value, error) {
	var fields []string
	for _, field := range v.table.Fields() {
		fields = append(fields, field.Name)
	}
	names := v.kind.Templates.PartsOf(fields...)
	if len(texts) != len(names) {
		return driver.Value{}, usagef("give a value for each key: %s%s", spell(names), v.hint)
	}
	values, err := v.parseAll(names, texts)
	var key driver.Key
	if e := v.kind.Templates; e == nil {
		values = append(values, driver.Value{})
		key = driver.Key{Partition: values[0], Sort: values[1]}
	} else if err == nil {
		if key, err = e.Key(values); err != nil {
			err = UsageError{err}
		}
	}
	if err != nil {
		return driver.Value{}, err
	}
	var item driver.Value
	_, err = typed.GetItem(ctx, &v.items, &item, key)
	return item, err
}

// Query is a request for one partition.
type Query struct {
	Index string
	// Given holds the partition's value or its parts, and then maybe the first parts of the sort field.
	Given []string
	// Range is the name of a range method, in the spelling of its flag, or "".
	Range      string
	Bounds     []string
	Descending bool
	PageSize   int
}

// Query reads one partition.
func (v *View) Query(ctx context.Context, q Query) (Records, error) {
	method, err := v.method(q)
	if err != nil {
		return nil, err
	}
	values, err := v.parseAll(method.Given, q.Given)
	if err != nil {
		return nil, err
	}
	var parts []typed.KeyPart
	for _, value := range values {
		parts = append(parts, keyPart(value))
	}
	query, err := v.within(typed.QueryParts(&v.items, q.Index, parts...), method.Ranged, q)
	if q.Descending {
		query = query.Descending()
	}
	return query.PageSize(q.PageSize).Items(ctx), err
}

// method returns the query method that takes so many values.
func (v *View) method(q Query) (generator.Query, error) {
	var choices []string
	for _, method := range v.queries {
		if method.Index == q.Index && len(method.Given) == len(q.Given) {
			return method, nil
		} else if method.Index == q.Index {
			choices = append(choices, spell(method.Given))
		}
	}
	switch {
	case choices != nil:
		return generator.Query{}, usagef("give the values of %s%s", diag.Join(choices, "or of"), v.hint)
	case slices.ContainsFunc(v.table.Indexes, func(index driver.Index) bool { return index.Name == q.Index }):
		return generator.Query{}, usagef("the entity %q lacks a field of the index %q, so it is never in it", v.kind.Entity, q.Index)
	default:
		return generator.Query{}, usagef("the datastore has no index %q", q.Index)
	}
}

type query = datastore.Query[driver.Value]

func (v *View) within(whole query, ranged string, q Query) (query, error) {
	field := checked.FieldNamed(v.fields, ranged)
	switch {
	case q.Range == "":
		return whole, nil
	case field == nil:
		return whole, usagef("--%s needs a sort field, or a part of one that is not given, and there is none", q.Range)
	case q.Range == "starts-with" && field.Type != schema.String:
		return whole, usagef("--starts-with needs a string, but the field %q is a number", ranged)
	case q.Range == "starts-with":
		return typed.WithPrefix(whole).StartsWith(q.Bounds[0]), nil
	}
	bounds, err := v.parseAll([]string{ranged, ranged}, q.Bounds)
	r := typed.Ranged[driver.Value, driver.Value](whole, typed.StoredCodec)
	if err != nil {
		return whole, err
	}
	if q.Range == "between" {
		return r.Between(bounds[0], bounds[1]), nil
	}
	return map[string]func(driver.Value) query{"eq": r.Eq, "lt": r.Lt, "le": r.Le, "gt": r.Gt, "ge": r.Ge}[q.Range](bounds[0]), nil
}
