package main

import (
	"context"
	"fmt"
	"slices"

	"github.com/celerity-dsgen/dsgen/runtime/datastore"

	"github.com/celerity-dsgen/dsgen/internal/e2e/released/testdata/r1/shop"
)

// listing is a query or a scan, of any item type.
type listing struct {
	// take returns the keys of up to n items after a cursor.
	take func(n int, after datastore.Cursor) firstPage
	// want has all the keys, in order if the listing has one.
	want    []string
	ordered bool
}

type taker[T any] interface {
	Take(context.Context, datastore.Cursor, int) (datastore.Page[T], error)
}

func list[T interface{ Key() K }, K any](ctx context.Context, q taker[T], ordered bool, items []T, matches func(T) bool) listing {
	l := listing{ordered: ordered, take: func(n int, after datastore.Cursor) firstPage {
		page, err := q.Take(ctx, after, n)
		check(err)
		taken := firstPage{Next: page.Next}
		for _, record := range page.Records {
			taken.Keys = append(taken.Keys, fmt.Sprint(record.Item.Key()))
		}
		return taken
	}}
	for _, item := range items {
		if matches(item) {
			l.want = append(l.want, fmt.Sprint(item.Key()))
		}
	}
	return l
}

func every[T any](T) bool { return true }

func (a *app) listings() map[string]listing {
	ctx, db, all := a.ctx, a.db, a.orders()
	backwards := readings()
	slices.Reverse(backwards)
	emoji := []shop.Order{order("😀", " ", 0), order("😀", "\uffff", 0), order("😀", "😀", 0)}
	return map[string]listing{
		"scan":        list(ctx, db.Orders.Scan(), false, all, every),
		"text order":  list(ctx, db.Orders.Query("😀"), true, emoji, every),
		"index":       list(ctx, db.Orders.QueryByCoupon("spring"), false, all, func(o shop.Order) bool { return o.Coupon == some("spring") }),
		"number scan": list(ctx, db.Readings.Scan(), false, backwards, every),
		"entities":    list(ctx, db.Board.QueryByOwner("ann"), false, board(), every),
		"prefix and filter": list(ctx, db.Orders.Query("c").StartsWith("o").Filter(f.Title.In("t", "u"), f.OrderID.Ne("o1"), f.Note.NotExists()), true, all,
			func(o shop.Order) bool { return o.OrderID[0] == 'o' && o.OrderID != "o1" }),
		"index with ties": list(ctx, db.Orders.QueryByStatus(shop.OrderStatusPending).Between(order("", "", 20).PlacedAt, order("", "", 21).PlacedAt).Descending(), false, all,
			func(o shop.Order) bool { return o.OrderID[0] == 'o' }),
		"number order": list(ctx, db.Readings.Query(-1.5).Gt(-10).Descending(), true, backwards,
			func(r shop.Reading) bool { return r.Sensor == -1.5 && r.At > -10 }),
		"one entity": list(ctx, db.Board.Task.QueryByOwner("ann"), false,
			[]shop.BoardTask{{ID: "t0"}, {ID: "t1"}, {ID: "t2"}, {ID: "t3"}}, every),
	}
}
