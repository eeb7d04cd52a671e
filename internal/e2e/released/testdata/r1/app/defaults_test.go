package app

import (
	"encoding/json"
	"testing"

	"github.com/celerity-dsgen/dsgen/internal/e2e/released/testdata/r1/shop"
)

func TestAnExplicitFalseSurvivesADefaultOfTrue(t *testing.T) {
	ctx, db := t.Context(), open(t)
	for _, body := range []struct {
		text string
		gift bool
	}{{`{}`, true}, {`{"gift":false}`, false}} {
		order := newOrder(1)
		check(t, json.Unmarshal([]byte(body.text), &order))
		_, err := db.Orders.PutItem(ctx, order)
		check(t, err)
		_, _, err = db.Orders.UpsertItem(ctx, first, func(*shop.Order, bool) error { return nil })
		check(t, err)
		// The filter shows that the value is stored, and not only read as the zero.
		record, err := db.Orders.Query("c").Eq("o1").Filter(f.Gift.Eq(body.gift)).First(ctx)
		check(t, err)
		same(t, record.Item.Gift, body.gift)
	}
}
