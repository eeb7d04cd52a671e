package app

import (
	"context"
	"testing"
	"time"

	"github.com/celerity-dsgen/dsgen/runtime/datastore"
	"github.com/celerity-dsgen/dsgen/runtime/typed"

	"github.com/celerity-dsgen/dsgen/internal/e2e/released/testdata/r1/shop"
)

func TestHelpersOverQueries(t *testing.T) {
	ctx, db := t.Context(), open(t)
	same(t, ids(t, under(db.Orders.Query("c"), "o")), "o1 o2 o3")
	same(t, ids(t, since(db.Orders.Query("c").RangeQuery, "o2")), "o2 o3")
	same(t, ids(t, since(db.Orders.QueryByStatus(shop.OrderStatusPending), noon.Add(3*time.Hour))), "o3")
	rebuilt := datastore.PrefixQuery[shop.Order]{RangeQuery: db.Orders.Query("c").RangeQuery}
	same(t, ids(t, rebuilt.Descending()), "o3 o2 o1")

	same(t, count(ctx, db.Orders.Query("c")), 3)
	same(t, count(ctx, db.Orders.QueryByStatus(shop.OrderStatusPaid)), 0)
	same(t, count(ctx, filtered(db.Orders.Scan(), f.TotalCents.Gt(100))), 2)
	same(t, count(ctx, filtered(db.Orders.Query("c").Filter(), f.TotalCents.Gt(200))), 1)

	record, err := only(db.Orders.Scan(), f.TotalCents, f.Address, f.Address.City, f.Counters.At("x")).First(ctx)
	check(t, err)
	same(t, record.Item.Title, "")
	same(t, record.Item.TotalCents > 0, true)
	fields := []datastore.Field[shop.Order]{f.Title, f.OrderID}
	same(t, ids(t, db.Orders.Query("c").Project(fields...)), "o1 o2 o3")

	own := orderQuery(db.Orders.Query("c").Lt("o3"))
	same(t, ids(t, datastore.Query[shop.Order](own).Filter(datastore.Condition[shop.Order](orderFilter(f.TotalCents.Ne(100))))), "o2")
	same(t, count(ctx, datastore.Query[shop.Order](db.Orders.Scan())), 3)
}

func TestHelpersOverPaths(t *testing.T) {
	ctx, db := t.Context(), open(t)
	order, revision, err := db.Orders.GetItem(ctx, first)
	check(t, err)
	args := guarded(revision, bump(f.TotalCents), setOrClear(f.Note, datastore.Null[string]()), entry(f.Counters, "views").Increment(2))
	args = patch(args, f.Title, new("blue mug"))
	args = patch(args, f.Status, new(shop.OrderStatusPaid))
	args = patch(args, f.Labels, &[]string{"rush"})
	args = patch(args, f.Address, &shop.OrderAddress{City: "Oslo"})
	args = patch(args, f.Coupon, nil)
	_, err = db.Orders.UpdateItem(ctx, order.Key(), args...)
	check(t, err)

	conditions := where[shop.Order]{
		search(f.Title, "mug"), search(f.Address.City, "Os"), keyIs(f.OrderID, "o1"), oneOf(f.Status, "paid", shop.OrderStatusShipped),
		tagged(f.Labels, "rush"), f.Note.IsNull(), f.TotalCents.Eq(101), f.Counters.At("views").Eq(2), f.Address.Exists(),
	}
	for _, condition := range conditions {
		same(t, ids(t, db.Orders.Query("c").Filter(condition)), "o1")
	}
	sortable := map[string]interface {
		Gt(string) datastore.Condition[shop.Order]
	}{"id": f.OrderID, "title": f.Title, "coupon": f.Coupon}
	same(t, ids(t, db.Orders.Query("c").Filter(sortable["id"].Gt("o2"))), "o3")
}

func TestRepositoriesBehindInterfaces(t *testing.T) {
	ctx, db := t.Context(), open(t)
	orders := &audited{OrdersRepository: db.Orders}
	record, err := create(ctx, orders, newOrder(4))
	check(t, err)
	same(t, orders.puts, 1)
	same(t, ids(t, orders.Query("c").Gt("o3")), "o4")
	check(t, orders.AtomicWrite(ctx, "c", join(orders.DeleteOp(record.Item.Key(), both(asRead(record), datastore.IfExists)), orders.DeleteOp(first))...))
	same(t, count(ctx, orders.Scan()), 2)

	_, err = create(ctx, db.Readings, shop.Reading{Sensor: 1.5, At: 7})
	check(t, err)
	_, err = create(ctx, db.Board.Task, shop.BoardTask{ID: "t"})
	check(t, err)
	_, err = create(ctx, db.Board, shop.BoardItem(shop.BoardMemo{ID: "m"}))
	check(t, err)
	same(t, count(ctx, db.Board.Scan()), 2)

	copied := *db.Orders
	same(t, count(ctx, copied.Scan()), 2)
	// Generated repositories are sources for the runtime's own query functions.
	same(t, ids(t, typed.QueryTable(db.Orders, typed.StringCodec.Key("c"))), "o2 o3")
}

func TestMethodValuesAndExpressions(t *testing.T) {
	ctx, db := t.Context(), open(t)
	var get func(context.Context, shop.OrderKey) (shop.Order, datastore.Revision[shop.Order], error) = db.Orders.GetItem
	_, revision, err := get(ctx, first)
	check(t, err)
	update, set := (*shop.OrdersRepository).UpdateItem, typed.String[shop.Order].Set
	_, err = update(db.Orders, ctx, first, set(f.Title, "new"), datastore.IfUnchanged[shop.Order](revision))
	check(t, err)

	var combine func(...datastore.Condition[shop.Order]) datastore.Condition[shop.Order] = datastore.And
	var exists datastore.Precondition[shop.Order] = datastore.IfExists
	equals, filter, above := f.Title.Eq, datastore.Query[shop.Order].Filter, datastore.PrefixQuery[shop.Order].Gt
	same(t, ids(t, filter(above(db.Orders.Query("c"), ""), combine(equals("new")))), "o1")
	_, err = db.Orders.UpdateItem(ctx, shop.OrderKey{CustomerID: "c", OrderID: "none"}, exists, f.Gift.Set(false))
	is(t, err, datastore.ErrConditionFailed)
}

func TestEmbeddedTypesKeepTheirNames(t *testing.T) {
	ctx, db := t.Context(), open(t)
	r := rule[shop.Order]{Condition: f.TotalCents.Ge(200), reason: "large"}
	r.Condition = datastore.And(r.Condition, column{String: f.Title}.Ne("order 3"))
	l := listing{Query: db.Orders.Query("c").Filter(r.Condition), Update: column{f.Title, "Title"}.String.Set("seen")}
	record, err := l.First(ctx)
	check(t, err)
	l.Revision = record.Revision
	l.Op = db.Orders.UpdateOp(record.Item.Key(), l.Update, datastore.IfUnchanged(l.Revision))
	check(t, db.Orders.AtomicWrite(ctx, "c", l.Op))
	same(t, ids(t, l.Query.Filter(f.Title.Eq("seen"))), "o2")
	same(t, l.IsUnrevisioned(), false)
	same(t, ids(t, db.Orders.Query("c").Project(column{String: f.Title})), "o1 o2 o3")
}

func TestTypesStayDistinct(t *testing.T) {
	db := open(t)
	for want, value := range map[string]any{
		"update": f.Title.Set(""), "precondition": datastore.If(f.Gift.Eq(true)), "condition": f.Title.Eq(""),
		"query": db.Orders.QueryByCoupon("x"), "scan": db.Orders.Scan(), "prefix query": db.Orders.Query("c"),
		"range query": db.Orders.Query("c").RangeQuery, "string": f.Title, "optional string": f.Coupon,
		"other": shop.BoardTaskFields.Title.Eq(""),
	} {
		same(t, describe[shop.Order](value), want)
	}
}

func TestRevisionsCompare(t *testing.T) {
	ctx, db := t.Context(), open(t)
	_, before, err := db.Orders.GetItem(ctx, first)
	check(t, err)
	written, err := db.Orders.UpdateItem(ctx, first, f.Gift.Set(false))
	check(t, err)
	record, err := db.Orders.Query("c").First(ctx)
	check(t, err)
	same(t, written == record.Revision && written.Equal(record.Revision), true)
	same(t, before != written && before != datastore.Revision[shop.Order]{} && before != datastore.Unrevisioned[shop.Order](), true)
	same(t, map[datastore.Revision[shop.Order]]string{before: "old", written: "new"}[record.Revision], "new")
	same(t, map[shop.OrderKey]bool{first: true}[record.Item.Key()], true)
	same(t, record.Item.Coupon == datastore.Opt[string]{}, true)
}

func TestZeroValuesAreRefused(t *testing.T) {
	ctx, db := t.Context(), open(t)
	var (
		path      typed.String[shop.Order]
		condition datastore.Condition[shop.Order]
		ranged    datastore.PrefixQuery[shop.Order]
	)
	_, err := db.Orders.Query("c").Filter(condition).First(ctx)
	is(t, err, datastore.ErrInvalidArgument)
	_, err = db.Orders.Query("c").Filter(path.Eq("x")).First(ctx)
	is(t, err, datastore.ErrInvalidArgument)
	_, err = db.Orders.UpdateItem(ctx, first, path.Set("x"))
	is(t, err, datastore.ErrInvalidArgument)
	_, err = db.Orders.UpdateItem(ctx, first, datastore.Update[shop.Order]{})
	is(t, err, datastore.ErrInvalidArgument)
	_, err = ranged.StartsWith("x").First(ctx)
	is(t, err, datastore.ErrInvalidArgument)
	is(t, db.Orders.AtomicWrite(ctx, "c", datastore.Op[shop.OrderKey]{}), datastore.ErrInvalidArgument)
	is(t, db.Orders.DeleteItem(ctx, first, datastore.IfUnchanged(datastore.Revision[shop.Order]{})), datastore.ErrInvalidArgument)
}
