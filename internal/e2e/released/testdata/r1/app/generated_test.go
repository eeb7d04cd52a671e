package app

import (
	"encoding/json"
	"errors"
	"testing"

	"github.com/celerity-dsgen/dsgen/runtime/datastore"

	"github.com/celerity-dsgen/dsgen/internal/e2e/released/testdata/r1/names"
	"github.com/celerity-dsgen/dsgen/internal/e2e/released/testdata/r1/shop"
)

func TestEveryKindOfFieldSurvivesJSONAndTheStore(t *testing.T) {
	const text = `{"customerId":"c","orderId":"j","status":"paid","placedAt":"2026-03-01T12:00:00.000000001Z","title":"名前",` +
		`"totalCents":9007199254740993,"gift":false,"coupon":"x","note":null,"weight":-0.5,"paidAt":"2026-03-01T12:00:00.123Z",` +
		`"expiresAt":"2100-01-01T00:00:00Z","labels":[],"counters":{"a.b":1},"raw":[1,"two",{"three":[true,null]}],"a.b/c":"","id":"i",` +
		`"lines":[{"sku":"s","sizes":[1.5,null]}],"address":{"city":"Oslo"}}`
	ctx, db, order := t.Context(), open(t), shop.NewOrder()
	same(t, order.Gift && order.Status == shop.OrderStatusPending, true)
	check(t, json.Unmarshal([]byte(text), &order))
	check(t, order.Validate())
	order.Extra.Set("undeclared", []int{1})
	record, err := create(ctx, db.Orders, order)
	check(t, err)
	got, err := json.Marshal(record.Item)
	check(t, err)
	same(t, string(got), text)
	same(t, record.Item.Extra.String(), "map[undeclared:[1]]")
}

func TestWritesAndTheirErrors(t *testing.T) {
	ctx, db := t.Context(), open(t)
	order, _, err := db.Orders.UpsertItem(ctx, shop.OrderKey{CustomerID: "c", OrderID: "u"}, func(o *shop.Order, exists bool) error {
		same(t, exists, false)
		o.ExpiresAt = datastore.Some(noon.AddDate(-10, 0, 0))
		return nil
	})
	check(t, err)
	same(t, order.Gift, true)
	removed, err := db.RemoveExpired(ctx)
	check(t, err)
	same(t, removed, 1)

	order, _, err = db.Orders.ModifyItem(ctx, first, func(o *shop.Order) error { o.Status = "lost"; return nil })
	check(t, err)
	invalid, _ := errors.AsType[*datastore.ValidationError](order.Validate())
	same(t, invalid.Field, "status")

	err = db.Orders.AtomicWrite(ctx, "c", db.Orders.PutOp(newOrder(9)), db.Orders.PutOp(newOrder(1), datastore.IfNotExists))
	is(t, err, datastore.ErrConditionFailed)
	refused, _ := errors.AsType[*datastore.OpError](err)
	same(t, refused.Index, 1)
	_, err = db.Orders.UpdateItem(ctx, first, f.Address.Zip.Set("1"))
	is(t, err, datastore.ErrCannotUpdate)
	records, left, err := db.Orders.BatchGetItems(ctx, []shop.OrderKey{first, newOrder(9).Key()})
	check(t, err)
	same(t, [2]int{len(records), len(left)}, [2]int{1, 0})
}

func TestEntities(t *testing.T) {
	ctx, db, task := t.Context(), open(t), shop.NewBoardTask()
	task.ID, task.Owner = "t", datastore.Some("ann")
	_, err := db.Board.BatchWriteItems(ctx, shop.BoardBatch{Puts: []shop.BoardItem{&task, shop.BoardMemo{ID: "m", Owner: task.Owner}}})
	check(t, err)
	same(t, count(ctx, db.Board.QueryByOwner("ann")), 2)
	same(t, count(ctx, db.Board.Memo.QueryByOwner("ann")), 1)
	_, _, err = db.Board.Memo.GetItem(ctx, task.Key())
	is(t, err, datastore.ErrNotFound)

	record, err := db.Board.Query("t").First(ctx)
	check(t, err)
	same(t, record.Item.(shop.BoardTask).Title, "untitled")
	narrowed, ok := db.Board.Task.From(record)
	same(t, ok, true)
	check(t, db.Board.Task.DeleteItem(ctx, task.Key(), asRead(narrowed)))
}

func TestAMissingRequiredFieldStaysMissing(t *testing.T) {
	ctx, d := t.Context(), openDriver(t)
	other, db := names.New(d, datastore.WithTable("views", "board")), shop.New(d)
	unknown := names.ViewUnknown{ID: "t", Kind: "task"}
	_, err := other.Views.PutItem(ctx, unknown)
	check(t, err)
	task, _, err := db.Board.Task.ModifyItem(ctx, shop.BoardKey{ID: "t"}, func(*shop.BoardTask) error { return nil })
	check(t, err)
	same(t, task.Title == "" && task.Validate() != nil, true)
	same(t, count(ctx, db.Board.Task.Scan().Filter(shop.BoardTaskFields.Title.NotExists())), 1)
}

func TestUsersNamesKeepTheirMeaning(t *testing.T) {
	ctx, db, p, text := t.Context(), names.New(openDriver(t)), names.ThingFields, datastore.Some("x")
	thing := names.Thing{Partition: "p", TableKey: "k", Append: text, FillDefaults: text, Key_: text}
	thing.Nested.Ensure().SetIfAbsent = text
	_, err := create(ctx, db.Transact, thing)
	check(t, err)
	same(t, count(ctx, db.Transact.QueryInMonth("x").Filter(p.FillDefaults.Eq("x"), p.Nested.SetIfAbsent.Eq("x"), p.Nested.Add.NotExists())), 1)
	_, err = create(ctx, db.Close, names.ParseThing{Type: "t"})
	check(t, err)
	check(t, db.Views.AtomicWrite(ctx, "1", db.Views.Count.PutOp(names.ViewCount{ID: "1", TableKey: text})))
	_, err = db.Views.CheckOp.PutItem(ctx, names.ViewCheckOp{ID: "2", FillDefaults: text})
	check(t, err)
	same(t, [2]int{count(ctx, db.Views.Scan()), count(ctx, db.Views.Scan_.Scan())}, [2]int{2, 0})
}
