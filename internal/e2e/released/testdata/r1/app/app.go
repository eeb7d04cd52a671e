// Package app names the runtime's types as applications do: in generic helpers, in interfaces
// and in structs of its own. It is compiled against the frozen output and against today's.
package app

import (
	"context"
	"iter"

	"github.com/celerity-dsgen/dsgen/runtime/datastore"
	"github.com/celerity-dsgen/dsgen/runtime/typed"

	"github.com/celerity-dsgen/dsgen/internal/e2e/released/testdata/r1/shop"
)

// Every call of these helpers leaves the type parameters to be inferred.

func pages[T any](ctx context.Context, q datastore.Query[T], size int) (items []T, err error) {
	for cursor := datastore.Cursor(""); ; {
		var page datastore.Page[T]
		if page, err = q.PageSize(size).Page(ctx, cursor); err != nil {
			return nil, err
		}
		items = append(items, itemsOf(page.Records)...)
		if cursor = page.Next; cursor == "" {
			return items, nil
		}
	}
}

func itemsOf[T any](records []datastore.Record[T]) (items []T) {
	for _, record := range records {
		items = append(items, record.Item)
	}
	return items
}

type lister[T any] interface {
	Items(context.Context) iter.Seq2[datastore.Record[T], error]
}

func count[T any](ctx context.Context, l lister[T]) (n int) {
	for _, err := range l.Items(ctx) {
		if err == nil {
			n++
		}
	}
	return n
}

// filtered takes a Query or a Scan, and returns the same.
func filtered[T any, Q interface {
	datastore.Query[T] | datastore.Scan[T]
	Filter(...datastore.Condition[T]) Q
}](q Q, c datastore.Condition[T]) Q {
	return q.Filter(c)
}

func since[T, S any](q datastore.RangeQuery[T, S], from S) datastore.Query[T] { return q.Ge(from) }

func under[T any](q datastore.PrefixQuery[T], prefix string) datastore.Query[T] {
	return q.StartsWith(prefix)
}

func only[T any](s datastore.Scan[T], fields ...datastore.Field[T]) datastore.Scan[T] {
	return s.Project(fields...)
}

func either[T any](a, b datastore.Condition[T]) datastore.Condition[T] { return datastore.Or(a, b) }

func search[T any](field typed.String[T], text string) datastore.Condition[T] {
	return either(field.StartsWith(text), field.Contains(" "+text))
}

func keyIs[T any](field typed.StringKey[T], text string) datastore.Condition[T] {
	return field.Eq(text)
}

func oneOf[T any, E ~string](field typed.Scalar[T, E], values ...E) datastore.Condition[T] {
	return field.In(values...)
}

func bump[T any, N int64 | float64](field typed.Number[T, N]) datastore.Update[T] {
	return field.Increment(1)
}

func tagged[T, E any](field typed.OptionalList[T, []E, E], tag E) datastore.Condition[T] {
	return field.Contains(tag)
}

func entry[T, V, Entry any](field typed.OptionalMap[T, V, Entry], key string) Entry {
	return field.At(key)
}

func setOrClear[T any](field typed.OptionalNullableString[T], to datastore.Opt[string]) datastore.Update[T] {
	if text, ok := to.Get(); ok {
		return field.Set(text)
	} else if to.IsNull() {
		return field.SetNull()
	}
	return field.Remove()
}

type setter[T, V any] interface {
	Set(V) datastore.Update[T]
}

func patch[T, V any](args []datastore.UpdateArg[T], field setter[T, V], to *V) []datastore.UpdateArg[T] {
	if to == nil {
		return args
	}
	return append(args, field.Set(*to))
}

func guarded[T any](at datastore.Revision[T], updates ...datastore.Update[T]) []datastore.UpdateArg[T] {
	args := []datastore.UpdateArg[T]{datastore.IfUnchanged(at)}
	for _, update := range updates {
		args = append(args, update)
	}
	return args
}

func asRead[T any](record datastore.Record[T]) datastore.Precondition[T] {
	return datastore.IfUnchanged(record.Revision)
}

func both[T any](a, b datastore.Precondition[T]) datastore.Precondition[T] {
	return func(g *datastore.Guard[T]) { a(g); b(g) }
}

func join[K any](first datastore.Op[K], rest ...datastore.Op[K]) []datastore.Op[K] {
	return append([]datastore.Op[K]{first}, rest...)
}

// repository is what every generated repository offers, a union's too.
type repository[T, K, P any] interface {
	GetItem(context.Context, K) (T, datastore.Revision[T], error)
	PutItem(context.Context, T, ...datastore.Precondition[T]) (datastore.Revision[T], error)
	UpdateItem(context.Context, K, ...datastore.UpdateArg[T]) (datastore.Revision[T], error)
	DeleteItem(context.Context, K, ...datastore.Precondition[T]) error
	ModifyItem(context.Context, K, func(*T) error) (T, datastore.Revision[T], error)
	BatchGetItems(context.Context, []K) ([]datastore.Record[T], []K, error)
	BatchWriteItems(context.Context, datastore.Batch[T, K]) (datastore.Batch[T, K], error)
	PutOp(T, ...datastore.Precondition[T]) datastore.Op[K]
	UpdateOp(K, ...datastore.UpdateArg[T]) datastore.Op[K]
	DeleteOp(K, ...datastore.Precondition[T]) datastore.Op[K]
	AtomicWrite(context.Context, P, ...datastore.Op[K]) error
	AtomicWriteOnce(context.Context, datastore.IdempotencyKey, P, ...datastore.Op[K]) error
	Scan() datastore.Scan[T]
}

func create[T interface{ Key() K }, K, P any](ctx context.Context, r repository[T, K, P], item T) (datastore.Record[T], error) {
	if _, err := r.PutItem(ctx, item, datastore.IfNotExists); err != nil {
		return datastore.Record[T]{}, err
	}
	stored, revision, err := r.GetItem(ctx, item.Key())
	return datastore.Record[T]{Item: stored, Revision: revision}, err
}

// rule embeds a Condition, and so has a field of that name.
type rule[T any] struct {
	datastore.Condition[T]
	reason string
}

// listing embeds the other types that applications carry around.
type listing struct {
	datastore.Query[shop.Order]
	datastore.Update[shop.Order]
	datastore.Revision[shop.Order]
	datastore.Op[shop.OrderKey]
}

type column struct {
	typed.String[shop.Order]
	heading string
}

// orderQuery and orderFilter are types of the application's own, which convert to and fro.
type (
	orderQuery   datastore.Query[shop.Order]
	orderFilter  datastore.Condition[shop.Order]
	where[T any] = []datastore.Condition[T]
)

// audited embeds a repository, and overrides one of its methods.
type audited struct {
	*shop.OrdersRepository
	puts int
}

func (a *audited) PutItem(ctx context.Context, order shop.Order, preconditions ...datastore.Precondition[shop.Order]) (datastore.Revision[shop.Order], error) {
	a.puts++
	return a.OrdersRepository.PutItem(ctx, order, preconditions...)
}

func describe[T any](v any) string {
	switch v.(type) {
	case datastore.Update[T]:
		return "update"
	case datastore.Precondition[T]:
		return "precondition"
	case datastore.Condition[T]:
		return "condition"
	case datastore.Query[T]:
		return "query"
	case datastore.Scan[T]:
		return "scan"
	case datastore.PrefixQuery[T]:
		return "prefix query"
	case datastore.RangeQuery[T, string]:
		return "range query"
	case typed.String[T]:
		return "string"
	case typed.OptionalString[T]:
		return "optional string"
	default:
		return "other"
	}
}
