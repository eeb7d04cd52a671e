package main

import (
	"context"
	"errors"
	"testing"

	"github.com/celerity-dsgen/dsgen/examples/billing/store"
	"github.com/celerity-dsgen/dsgen/runtime/bulk"
	"github.com/celerity-dsgen/dsgen/runtime/memory"
	"github.com/celerity-dsgen/dsgen/runtime/storedjson"
)

func TestARepeatedRecordSendsAndBooksOnce(t *testing.T) {
	driver := memory.New()
	s, sent := open(t, driver), 0
	feed := driver.Watch("billing")
	s.play(issue, payFirst)

	send := mailer(func(context.Context, store.BillingReceipt) error { sent++; return nil })
	s.must(feed.Deliver(memory.Twice, func(c memory.Change) error {
		return onChange(t.Context(), s.billing, send, c.DynamoDB)
	}))
	s.play(step{"GET", acme, "", 200, `"revenue":30`})
	if sent != 1 {
		t.Errorf("sent %d receipts", sent)
	}
}

func TestAReceiptWaitsUntilItIsSentAndRivalsBookItOnce(t *testing.T) {
	s, down := open(t, memory.New()), errors.New("the provider is down")
	s.play(issue, payFirst)
	if err := sweepOutbox(t.Context(), s.billing, func(context.Context, store.BillingReceipt) error { return down }); !errors.Is(err, down) {
		t.Fatalf("got %v", err)
	}
	s.play(step{"GET", acme, "", 200, `"revenue":0`})

	s.must(sweepOutbox(t.Context(), s.billing, func(ctx context.Context, _ store.BillingReceipt) error {
		return sweepOutbox(ctx, s.billing, func(context.Context, store.BillingReceipt) error { return nil })
	}))
	s.play(step{"GET", acme, "", 200, `"revenue":30`})
}

func TestTheBackfillFillsOnlyOlderCustomers(t *testing.T) {
	driver := memory.New()
	s := open(t, driver)
	s.play(step{"PATCH", acme + "/customers/a", `{"version":0,"language":"de"}`, 200, ""})
	old, err := storedjson.Unmarshal(s.billing.Customer,
		[]byte(`{"pk":"TENANT#acme","sk":"CUSTOMER#old","kind":"customer","email":"old@example.com","name":"Old","credit":5,"version":0}`))
	s.must(err)
	_, err = store.New(driver).Billing.PutItem(t.Context(), old) // This client does not validate.
	s.must(err)

	for _, want := range []bulk.Counts{{Written: 1}, {}} {
		if got, err := backfillLanguage(t.Context(), s.billing.Customer); err != nil || got != want {
			t.Fatalf("got %+v and %v, want %+v", got, err, want)
		}
	}
	s.play(step{"GET", acme + "/customers/a", "", 200, `"de"`}, step{"GET", acme + "/customers/old", "", 200, `"language":"en","credit":5`})
}
