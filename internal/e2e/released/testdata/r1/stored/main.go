// Stored is an application that outlives an upgrade:
//
//	stored write URL NOTES   on the release: fills an empty store, and keeps its cursors in NOTES
//	stored check URL NOTES   on later code: finds everything again, and goes on working with it
package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"os"
	"strings"

	"github.com/google/go-cmp/cmp"

	_ "github.com/celerity-dsgen/dsgen/runtime/cosmos"
	"github.com/celerity-dsgen/dsgen/runtime/datastore"
	_ "github.com/celerity-dsgen/dsgen/runtime/dynamodb"
	_ "github.com/celerity-dsgen/dsgen/runtime/firestore"
	_ "github.com/celerity-dsgen/dsgen/runtime/postgres"

	"github.com/celerity-dsgen/dsgen/internal/e2e/released/testdata/r1/shop"
)

// notes are what the application kept outside the store.
type notes struct {
	// Unsupported names the orders that the store could not hold, and "atomic" if it has no atomic writes.
	Unsupported []string
	Pages       map[string]firstPage
}

// firstPage is the start of a listing that a client has yet to finish.
type firstPage struct {
	Keys []string
	Next datastore.Cursor
}

type app struct {
	ctx context.Context
	db  *shop.Client
	notes
}

// longName is more than PostgreSQL takes, so the names of its objects are shortened.
var longName = "Readings.of-" + strings.Repeat("sensors_", 8)

func main() {
	log.SetFlags(log.Lshortfile)
	if len(os.Args) != 4 {
		log.Fatal("usage: stored write|check URL NOTES")
	}
	d, err := datastore.Open(context.Background(), os.Args[2])
	check(err)
	a := &app{ctx: context.Background(), db: shop.New(d, datastore.WithTablePrefix("shop-"), datastore.WithTable("readings", longName))}
	if os.Args[1] == "write" {
		a.write()
		text, err := json.MarshalIndent(a.notes, "", " ")
		check(err)
		check(os.WriteFile(os.Args[3], append(text, '\n'), 0o666))
	} else {
		text, err := os.ReadFile(os.Args[3])
		check(err)
		check(json.Unmarshal(text, &a.notes))
		a.check()
	}
	check(d.Close())
}

func fail(message string) {
	_ = log.Output(3, message)
	os.Exit(1)
}

func check(err error) {
	if err != nil {
		fail(err.Error())
	}
}

func is(err, want error) {
	if !errors.Is(err, want) {
		fail(fmt.Sprintf("got the error %v, want %v", err, want))
	}
}

func same[V any](what string, got, want V) {
	if diff := cmp.Diff(want, got); diff != "" {
		fail(what + " (-want +got):\n" + diff)
	}
}
