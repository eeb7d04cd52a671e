package memory_test

import (
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/celerity-dsgen/dsgen/examples/shop/store"
	"github.com/celerity-dsgen/dsgen/runtime/datastore"
	"github.com/celerity-dsgen/dsgen/runtime/memory"
	fleet "github.com/celerity-dsgen/dsgen/testdata/golden/gen-code-types/store"
)

func check[V any](t *testing.T) func(V, error) V {
	return func(v V, err error) V {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return v
	}
}

func putOrder(t *testing.T, db *store.Client, id string, status store.OrderStatus) {
	t.Helper()
	check[datastore.Revision[store.Order]](t)(db.Orders.PutItem(t.Context(), store.Order{CustomerID: "c", OrderID: id, Status: status}))
}

func wantOrders(t *testing.T, q datastore.Query[store.Order], want ...string) {
	t.Helper()
	var got []string
	for record, err := range q.Items(t.Context()) {
		got = append(got, check[string](t)(record.Item.OrderID, err))
	}
	if !slices.Equal(got, want) {
		t.Fatalf("got %q, want %q", got, want)
	}
}

func TestHeldIndexesLagUntilReleased(t *testing.T) {
	d := memory.New()
	db := store.New(d)
	paid := db.Orders.QueryByStatus("paid").Filter()
	putOrder(t, db, "old", "paid")

	release := d.HoldIndexes()
	putOrder(t, db, "old", "shipped")
	putOrder(t, db, "new", "paid")
	wantOrders(t, paid, "old")
	wantOrders(t, db.Orders.Query("c").Filter(store.OrderFields.Status.Eq("paid")), "new")

	release()
	release()
	wantOrders(t, paid, "new")
	putOrder(t, db, "next", "paid")
	wantOrders(t, paid, "new", "next")
}

func TestShortPagesAlternateWithEmptyOnes(t *testing.T) {
	d := memory.New()
	db := store.New(d)
	for i := range 3 {
		putOrder(t, db, fmt.Sprint(i), "paid")
	}
	d.ServeShortPages(true)
	var sizes []int
	for page := (datastore.Page[store.Order]{}); sizes == nil || page.Next != ""; {
		page = check[datastore.Page[store.Order]](t)(db.Orders.Query("c").PageSize(10).Page(t.Context(), page.Next))
		sizes = append(sizes, len(page.Records))
	}
	if want := []int{1, 0, 1, 0, 1}; !slices.Equal(sizes, want) {
		t.Fatalf("got pages of %v, want %v", sizes, want)
	}
}

func TestFaultsAreForOneWriteEach(t *testing.T) {
	d, cause := memory.New(), errors.New("cause")
	db, key := store.New(d), store.OrderKey{CustomerID: "c", OrderID: "o"}
	putOrder(t, db, "o", "paid")
	d.FailNextWrite(cause)
	d.LoseNextReply(cause)

	if err := db.Orders.DeleteItem(t.Context(), key); !errors.Is(err, cause) || errors.Is(err, datastore.ErrOutcomeUnknown) {
		t.Fatalf("a failed request gave %v", err)
	}
	wantOrders(t, db.Orders.Query("c").Filter(), "o")
	// No read can show whose conditional delete removed an item.
	if err := db.Orders.DeleteItem(t.Context(), key, datastore.IfExists); !errors.Is(err, cause) || !errors.Is(err, datastore.ErrOutcomeUnknown) {
		t.Fatalf("a lost reply gave %v", err)
	}
	wantOrders(t, db.Orders.Query("c").Filter())
	putOrder(t, db, "o", "paid")
}

func TestTheClockExpiresItems(t *testing.T) {
	d, start := memory.New(), time.Date(2040, 1, 1, 0, 0, 0, 0, time.UTC)
	db := fleet.New(d)
	var batch fleet.DeviceBatch
	for i := range 2500 {
		at := start.Add(time.Duration(i) * time.Second)
		batch.Puts = append(batch.Puts, fleet.Device{Region: "eu", SeenAt: at, ExpiresAt: datastore.Some(at)})
	}
	batch.Puts = append(batch.Puts, fleet.Device{Region: "unset"}, fleet.Device{Region: "zero", ExpiresAt: datastore.Some(time.Unix(0, 0))})
	check[fleet.DeviceBatch](t)(db.Devices.BatchWriteItems(t.Context(), batch))

	for _, step := range []struct{ seconds, want int }{{-1, 0}, {0, 1}, {2200, 2200}, {1e6, 299}} {
		d.SetClock(start.Add(time.Duration(step.seconds) * time.Second))
		if got := check[int](t)(db.RemoveExpired(t.Context())); got != step.want {
			t.Fatalf("at %d seconds, removed %d, want %d", step.seconds, got, step.want)
		}
	}
}

func TestTheClockForgetsIdempotencyKeysAfterADay(t *testing.T) {
	d, start := memory.New(), time.Now()
	db, key := store.New(d), store.OrderKey{CustomerID: "c", OrderID: "o"}
	putOrder(t, db, "o", "paid")
	for _, step := range []struct {
		after time.Duration
		want  int64
	}{{0, 1}, {24 * time.Hour, 1}, {25 * time.Hour, 2}} {
		d.SetClock(start.Add(step.after))
		err := db.Orders.AtomicWriteOnce(t.Context(), "k", "c", db.Orders.UpdateOp(key, store.OrderFields.TotalCents.Increment(1)))
		if got, _, _ := db.Orders.GetItem(t.Context(), key); err != nil || got.TotalCents != step.want {
			t.Fatalf("after %v the total is %d, want %d (%v)", step.after, got.TotalCents, step.want, err)
		}
	}
}
