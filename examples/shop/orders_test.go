package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/celerity-dsgen/dsgen/examples/shop/store"
	"github.com/celerity-dsgen/dsgen/runtime/memory"
)

const (
	order  = "/customers/c1/orders/o1"
	oneTea = `{"lines":[{"sku":"tea","quantity":1}]}`
)

func open(t *testing.T) (http.Handler, *memory.Driver) {
	t.Helper()
	driver := memory.New()
	db := store.New(driver)
	if err := setUp(t.Context(), db); err != nil {
		t.Fatal(err)
	}
	return newShop(db.Orders, db.Products, func() time.Time { return time.Date(2026, 3, 1, 9, 0, 0, 0, time.UTC) }), driver
}

type step struct {
	method, path, body string
	status             int
	reply              string // a part of it
}

func play(t *testing.T, shop http.Handler, steps ...step) {
	t.Helper()
	for _, s := range steps {
		if got := send(shop, s.method, s.path, s.body); got.Code != s.status || !strings.Contains(got.Body.String(), s.reply) {
			t.Fatalf("%s %s: got %d %s, want %d with %s", s.method, s.path, got.Code, got.Body, s.status, s.reply)
		}
	}
}

func TestOrders(t *testing.T) {
	place, pay := step{"PUT", order, oneTea, 201, `"pending"`}, step{"POST", order + "/payment", "", 200, "paid"}
	for name, steps := range map[string][]step{
		"prices come from the catalogue": {
			{"PUT", order, `{"lines":[{"sku":"tea","quantity":2,"priceCents":1},{"sku":"mug","quantity":1}]}`, 201, `"totalCents":2500`},
			{"GET", order, "", 200, `"placedAt":"2026-03-01T09:00:00Z","totalCents":2500`},
		},
		"an order is placed once":           {place, {"PUT", order, oneTea, 409, "already placed"}},
		"an unknown product is refused":     {{"PUT", order, `{"lines":[{"sku":"gin","quantity":1}]}`, 422, "gin"}, {"GET", order, "", 404, ""}},
		"a negative quantity is refused":    {{"PUT", order, `{"lines":[{"sku":"tea","quantity":-1}]}`, 422, "-1"}},
		"an empty basket is refused":        {{"PUT", order, `{}`, 422, "at least one"}},
		"a line without a sku is refused":   {{"PUT", order, `{"lines":[{"quantity":1}]}`, 400, "empty"}},
		"a broken body is refused":          {{"PUT", order, `{"lines":`, 400, "JSON"}},
		"a pending order can be cancelled":  {place, {"DELETE", order, "", 200, "cancelled"}, {"GET", order, "", 404, ""}},
		"a paid order cannot be cancelled":  {place, pay, {"DELETE", order, "", 409, "pending"}},
		"an unpaid order cannot be shipped": {place, {"POST", order + "/shipment", `{}`, 409, "the order is pending"}},
		"a cursor from elsewhere is bad":    {{"GET", "/to-ship?cursor=abc", "", 400, "cursor"}},
		"only paid orders wait for shipping": {
			place, {"GET", "/to-ship", "", 200, `"orders":[]`},
			pay, {"GET", "/to-ship", "", 200, `"orderId":"o1"`},
			{"POST", order + "/shipment", `{"trackingCode":"T1"}`, 200, `"trackingCode":"T1"`},
			{"GET", "/to-ship", "", 200, `"orders":[]`},
		},
	} {
		t.Run(name, func(t *testing.T) {
			shop, _ := open(t)
			play(t, shop, steps...)
		})
	}
}

func TestOnlyOneOfManyPaymentsSucceeds(t *testing.T) {
	shop, _ := open(t)
	play(t, shop, step{"PUT", order, oneTea, 201, ""})
	statuses := make([]int, 8)
	var wg sync.WaitGroup
	for i := range statuses {
		wg.Go(func() { statuses[i] = send(shop, "POST", order+"/payment", "").Code })
	}
	wg.Wait()
	if slices.Sort(statuses); !slices.Equal(statuses, []int{200, 409, 409, 409, 409, 409, 409, 409}) {
		t.Fatalf("got %v", statuses)
	}
}

func TestALostReplyIsNotAConflict(t *testing.T) {
	shop, driver := open(t)
	driver.LoseNextReply(errors.New("connection reset"))
	play(t, shop, step{"PUT", order, oneTea, 201, ""})
	driver.FailNextWrite(errors.New("out of service"))
	play(t, shop, step{"POST", order + "/payment", "", 503, ""}, step{"GET", order, "", 200, `"pending"`})
}

func TestListsAreFullEvenFromShortPages(t *testing.T) {
	shop, driver := open(t)
	for i := range 45 {
		play(t, shop, step{"PUT", fmt.Sprintf("/customers/c1/orders/%02d", i), oneTea, 201, ""})
	}
	driver.ServeShortPages(true)
	var got []string
	for list := (orderList{}); len(got) == 0 || list.Next != ""; {
		reply := send(shop, "GET", "/customers/c1/orders?cursor="+string(list.Next), "")
		list = orderList{}
		if err := json.Unmarshal(reply.Body.Bytes(), &list); err != nil || len(list.Orders) == 0 {
			t.Fatalf("got %s, %v", reply.Body, err)
		}
		got = append(got, fmt.Sprintf("%d from %s", len(list.Orders), list.Orders[0].OrderID))
	}
	if want := []string{"20 from 44", "20 from 24", "5 from 04"}; !slices.Equal(got, want) {
		t.Fatalf("got %q, want %q", got, want)
	}
}

func TestDemoRuns(t *testing.T) {
	shop, _ := open(t)
	if err := playDemo(io.Discard, shop); err != nil {
		t.Fatal(err)
	}
}

func TestLinksNoStoreSDKAndNothingOfTheGenerator(t *testing.T) {
	out, err := exec.CommandContext(t.Context(), "go", "list", "-deps", "-f", "{{if not .Standard}}{{.ImportPath}}{{end}}", ".").Output()
	if err != nil {
		t.Fatal(err)
	}
	const module = "github.com/celerity-dsgen/dsgen/"
	packages := strings.Fields(string(out))
	if !slices.Contains(packages, module+"runtime/memory") {
		t.Fatalf("the list lacks the memory driver: %q", packages)
	}
	for _, path := range packages {
		others := []string{"github.com/google/btree", module + "internal/storage/scalar", module + "internal/storage/keytemplate", module + "internal/storage/dynamoname"}
		if !strings.HasPrefix(path, module+"runtime/") && !strings.HasPrefix(path, module+"examples/") && !slices.Contains(others, path) {
			t.Errorf("the example links %s", path)
		}
	}
}
