// Shop is a small order service over HTTP. It runs on the memory driver unless given a
// store's URL, for which it must be built with the other drivers:
//
//	go run ./examples/shop
//	go run -tags stores ./examples/shop -store postgres://localhost/shop
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"net/http"
	"os"
	"os/signal"
	"time"

	"github.com/celerity-dsgen/dsgen/examples/shop/store"
	"github.com/celerity-dsgen/dsgen/runtime/datastore"
	_ "github.com/celerity-dsgen/dsgen/runtime/memory"
)

func main() {
	url := flag.String("store", "memory:", "the store's `URL`; any but memory: needs the build tag \"stores\"")
	address := flag.String("listen", "127.0.0.1:8080", "the `address` to serve on")
	demo := flag.Bool("demo", false, "play one customer's visit and exit, instead of serving")
	flag.Parse()
	if err := run(*url, *address, *demo); err != nil {
		log.Fatal(err)
	}
}

func run(url, address string, demo bool) (err error) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()

	driver, err := datastore.Open(ctx, url)
	if errors.Is(err, datastore.ErrInvalidArgument) {
		return fmt.Errorf("%w\n(build with -tags stores to import every driver)", err)
	} else if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, driver.Close()) }()

	db := store.New(driver)
	if err := setUp(ctx, db); err != nil {
		return err
	}
	handler := newShop(db.Orders, db.Products, time.Now)
	if demo {
		return playDemo(os.Stdout, handler)
	}

	server := &http.Server{Addr: address, Handler: handler, ReadHeaderTimeout: 5 * time.Second}
	served := make(chan error, 1)
	go func() { served <- server.ListenAndServe() }()
	log.Printf("serving on http://%s", address)
	select {
	case err := <-served:
		return err
	case <-ctx.Done():
		return server.Shutdown(context.WithoutCancel(ctx))
	}
}

// setUp creates the tables and stocks the catalogue.
func setUp(ctx context.Context, db *store.Client) error {
	if err := db.Provision(ctx); err != nil {
		return err
	}
	left, err := db.Products.BatchWriteItems(ctx, store.ProductBatch{Puts: []store.Product{
		{SKU: "tea", Name: "Assam tea, 250 g", PriceCents: 650},
		{SKU: "mug", Name: "Stoneware mug", PriceCents: 1200},
	}})
	if err != nil {
		return fmt.Errorf("%d products are not stocked: %w", left.Len(), err)
	}
	return nil
}
