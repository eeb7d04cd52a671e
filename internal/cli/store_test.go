package cli

import (
	"os"
	"strings"
	"testing"
	"time"

	"github.com/celerity-dsgen/dsgen/examples/shop/store"
	"github.com/celerity-dsgen/dsgen/runtime/datastore"
)

// Another version of the shop's blueprint, with an index and a type of its own.
const otherShop = `resources:
  orders:
    type: celerity/datastore
    spec:
      keys: {partitionKey: customerId, sortKey: orderId}
      indexes: [{name: byTotal, fields: [status, totalCents]}]
      schema: {customerId: string, orderId: string, status: string, totalCents: number}
`

func TestCommandsOnALiveStore(t *testing.T) {
	server := onPostgres(t)
	shop, err := os.ReadFile("../../examples/shop/app.blueprint.yaml")
	must(t, err)
	enter(t, files{"app.blueprint.yaml": string(shop), "loose.yaml": otherShop})
	t.Setenv(storeVariable, server.URL)
	command := func(wantCode int, line string) string {
		t.Helper()
		var stdout, stderr strings.Builder
		if code := RunWith("postgres", append(strings.Fields(line), "--table-prefix", "t_"), &stdout, &stderr); code != wantCode {
			t.Fatalf("%s: exit status %d, want %d\n%s%s", line, code, wantCode, &stdout, &stderr)
		}
		return stdout.String() + stderr.String()
	}

	wantText(t, command(exitFailure, "verify --json"), `"matches": false`)
	wantText(t, command(0, "provision"), "orders is ready")
	wantJSON(t, command(0, "verify --json"), `{"matches": true, "differences": []}`)
	wantText(t, command(exitFailure, "verify loose.yaml"), "byTotal")
	command(0, "provision loose.yaml")

	driver, err := datastore.Open(t.Context(), server.URL)
	must(t, err)
	defer func() { must(t, driver.Close()) }()
	db := store.New(driver, datastore.WithTablePrefix("t_"))
	for id, status := range map[string]store.OrderStatus{"o1": "paid", "o2": "lost", "o3": "paid", "p1": "lost"} {
		_, err := db.Orders.PutItem(t.Context(), store.Order{CustomerID: "c<1>", OrderID: id, Status: status, TotalCents: 9007199254740990 + int64(id[1]-'0')})
		must(t, err)
	}

	const o3 = `{"customerId":"c<1>","lines":[],"orderId":"o3","placedAt":"0001-01-01T00:00:00.000000000Z","status":"paid","totalCents":9007199254740993}` + "\n"
	for _, line := range []string{
		"get orders c<1> o3", "query orders c<1> --gt o2 --limit 1", "query orders c<1> --starts-with o --descending --limit 1",
		"query orders c<1> --ge o21 --le o9", "query orders paid --blueprint loose.yaml --index byTotal --eq 9007199254740993",
	} {
		if got := command(0, line); got != o3 {
			t.Errorf("%s printed %s", line, got)
		}
	}
	if got := command(0, "scan orders"); strings.Count(got, "\n") != 4 || !strings.Contains(got, o3) {
		t.Errorf("scan printed %s", got)
	}
	wantText(t, command(exitFailure, "get orders c<1> o9"), "not found")
	wantText(t, command(0, "drift products"), "products: 0 of 0 items")
	wantText(t, command(exitFailure, "drift"), "orders: 2 of 4 items break the schema\n         2  status: not one of the enum's values (50.0%)\n")
	wantJSON(t, command(exitFailure, "drift --json --blueprint loose.yaml"), `{"datastores": [{"datastore": "orders", "items": 4, "broken": 1,
		"faults": [{"field": "totalCents", "cause": "not exact in a float64", "items": 1, "share": 0.25}],
		"undeclared": [{"field": "lines", "items": 4, "share": 1}, {"field": "placedAt", "items": 4, "share": 1}]}]}`)
	wantText(t, command(0, "drift orders --sample 1"), "orders: 0 of 1 sampled items")
	wantText(t, command(exitFailure, "drift orders --sample 4"), "orders: 2 of 4 items")
	wantText(t, command(0, "drift orders --sample 1 --blueprint loose.yaml"), "1  lines: not declared, which breaks nothing (100.0%)")

	for line, message := range map[string]string{
		"get order c o":                        `did you mean "orders"`,
		"get orders c":                         "a value for each key",
		"query orders c --lt a --gt b":         "one range",
		"query orders c --index byName":        `no index "byName"`,
		"query products tea --eq a":            "needs a sort field",
		"scan orders --table orders":           "RESOURCE=NAME",
		"scan orders --store mysql://u:secret": "must start with",

		"query orders paid --blueprint loose.yaml --index byTotal --eq many":       "is a number",
		"query orders paid --blueprint loose.yaml --index byTotal --starts-with 1": "needs a string",
	} {
		if got := command(exitUsage, line); !strings.Contains(got, message) || strings.Contains(got, "secret") {
			t.Errorf("%s printed %s", line, got)
		}
	}

	t.Run("the plain command hands over to the driver's program", func(t *testing.T) {
		if stdout, _ := run(t, 0, "get", "orders", "c<1>", "o3", "--table", "orders=t_orders"); stdout != o3 {
			t.Errorf("got %s", stdout)
		}
		_, stderr := run(t, exitUsage, "get", "orders", "c<1>")
		wantText(t, stderr, "a value for each key")
	})
}

func TestALiveCommandNeedsAStoreAndTableNames(t *testing.T) {
	enter(t, files{"app.blueprint.yaml": blueprintOf("orders", "name: ${resources.config.spec.table}")})
	t.Setenv(storeVariable, "")
	_, stderr := run(t, exitUsage, "provision")
	wantText(t, stderr, "--store")
	_, stderr = run(t, exitFailure, "provision", "--store", "memory:")
	wantText(t, stderr, "--table orders=NAME")
	run(t, 0, "provision", "--store", "memory:", "--table", "orders=deployed")
}

func TestProgressIsDrawnOnlyOnATerminal(t *testing.T) {
	var screen strings.Builder
	bar := newProgress(&screen, "orders")
	bar.advance(1)
	bar.erase()
	if screen.Len() > 0 {
		t.Fatalf("a pipe got %q", screen.String())
	}
	bar.isTerminal, bar.started = true, time.Now().Add(time.Hour)
	bar.advance(1)
	bar.erase()
	if got, want := screen.String(), "\r[====                ] orders: 2 items\r\x1b[K"; got != want {
		t.Fatalf("got %q, want %q", got, want)
	}
	bar.started = time.Now().Add(-time.Hour)
	bar.advance(35_998)
	wantText(t, screen.String(), "36000 items, 10 a second")
}
