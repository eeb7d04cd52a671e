// Billing is a multi-tenant billing service on one table. The pages of docs/how-to explain its parts.
// It takes the tenant from the path, and leaves authentication to a gateway in front of it.
//
//	go run ./examples/billing
//	go run ./examples/billing -store postgres://localhost/billing
package main

import (
	"context"
	"crypto/rand"
	"encoding/hex"
	"errors"
	"flag"
	"fmt"
	"log"
	"net/http"
	"os"
	"os/signal"
	"time"

	"github.com/celerity-dsgen/dsgen/examples/billing/store"
	"github.com/celerity-dsgen/dsgen/runtime/datastore"
	_ "github.com/celerity-dsgen/dsgen/runtime/memory"
	_ "github.com/celerity-dsgen/dsgen/runtime/postgres"
)

func main() {
	url := flag.String("store", "memory:", "the store's `URL`")
	address := flag.String("listen", "127.0.0.1:8080", "the `address` to serve on")
	backfill := flag.Bool("backfill", false, "give older customers the schema's defaults and exit, instead of serving")
	flag.Parse()
	if err := run(*url, *address, *backfill); err != nil {
		log.Fatal(err)
	}
}

func run(url, address string, backfill bool) (err error) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	cursorKey, err := readCursorKey()
	if err != nil {
		return err
	}
	driver, err := datastore.Open(ctx, url)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, driver.Close()) }()

	db := store.New(driver, datastore.WithCursorKeys(cursorKey), datastore.WithValidation())
	if err := db.Provision(ctx); err != nil {
		return err
	}
	if backfill {
		counts, err := backfillLanguage(ctx, db.Billing.Customer)
		log.Printf("%d customers were backfilled", counts.Written)
		return err
	}
	return listen(ctx, address, db.Billing)
}

// readCursorKey makes a key if none is set. Its cursors then work only in this process.
func readCursorKey() ([]byte, error) {
	key, err := hex.DecodeString(os.Getenv("CURSOR_KEY"))
	if err != nil {
		return nil, errors.New("CURSOR_KEY must be 64 hex digits")
	}
	if len(key) == 0 {
		key = make([]byte, 32)
		_, err = rand.Read(key)
	}
	return key, err
}

// listen serves, and empties the outbox every few seconds, until the context ends.
func listen(ctx context.Context, address string, billing *store.BillingRepository) error {
	server := &http.Server{Addr: address, Handler: routes(billing), ReadHeaderTimeout: 5 * time.Second}
	served := make(chan error, 1)
	go func() { served <- server.ListenAndServe() }()
	log.Printf("serving on http://%s", address)
	for tick := time.Tick(5 * time.Second); ; {
		select {
		case <-tick:
			if err := sweepOutbox(ctx, billing, printReceipt); err != nil {
				log.Print(err)
			}
		case err := <-served:
			return err
		case <-ctx.Done():
			return server.Shutdown(context.WithoutCancel(ctx))
		}
	}
}

// printReceipt stands where a real service would call its mail provider.
func printReceipt(_ context.Context, r store.BillingReceipt) error {
	_, err := fmt.Printf("to %q of %q: invoice %d is paid, %d cents\n", r.CustomerID, r.TenantID, r.Invoice, r.Amount)
	return err
}
