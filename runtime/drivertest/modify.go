package drivertest

import (
	"context"
	"errors"
	"time"

	"github.com/celerity-dsgen/dsgen/runtime/datastore"
	"github.com/celerity-dsgen/dsgen/runtime/driver"
)

func addHit(it *item) error {
	it.Hits = some(it.Hits.Or(0) + 1)
	return nil
}

// everyModify returns ModifyItem and UpsertItem of the item "k", by name.
func (e *env) everyModify() map[string]func(context.Context, func(*item) error) error {
	return map[string]func(context.Context, func(*item) error) error{
		"ModifyItem": func(ctx context.Context, change func(*item) error) error {
			return errOf3(e.items.ModifyItem(ctx, key("k"), change))
		},
		"UpsertItem": func(ctx context.Context, change func(*item) error) error {
			return errOf3(e.items.UpsertItem(ctx, key("k"), func(it *item, _ bool) error { return change(it) }))
		},
	}
}

var modifyCases = []testCase{
	{"W12/ModifyReturnsWhatItStored", func(e *env) {
		e.wantErr(errOf3(e.items.ModifyItem(e.ctx, key("k"), addHit)), datastore.ErrNotFound)
		e.plant("k", `{"undeclared": 1}`)
		got, rev, err := e.items.ModifyItem(e.ctx, key("k"), addHit)
		e.ok(err)
		e.wantStored("k", `{"undeclared": 1, "hits": 1}`)
		equal(e, "the item returned", got, e.item("k"))
		equal(e, "whether the revision is the stored one", rev == e.revision("k"), true)
	}},
	{"W12/UpsertStartsFromTheKeyAndTheDefaults", func(e *env) {
		var existed []bool
		for range 2 {
			e.ok(errOf3(e.items.UpsertItem(e.ctx, key("k"), func(it *item, exists bool) error {
				existed = append(existed, exists)
				return addHit(it)
			})))
		}
		equal(e, "whether the item existed", existed, []bool{false, true})
		e.wantStored("k", `{"title": "untitled", "hits": 2}`)
	}},
	{"W12/CallbacksErrorStopsIt", func(e *env) {
		e.put(newItem("k"))
		for _, modify := range e.everyModify() {
			// The runtime must not take the callback's error for its own lost race.
			for _, own := range []error{errors.New("out of stock"), datastore.ErrConditionFailed} {
				var calls int
				e.wantRefused("k", own, func() error {
					return modify(e.ctx, func(it *item) error {
						calls++
						return errors.Join(addHit(it), own)
					})
				})
				equal(e, "the number of calls", calls, 1)
			}
		}
	}},
	{"W12/ChangedKeyIsRefused", func(e *env) {
		e.put(newItem("k"))
		for _, modify := range e.everyModify() {
			e.wantErr(modify(e.ctx, func(it *item) error { it.SK = "other"; return nil }), datastore.ErrInvalidArgument)
			e.wantErr(modify(e.ctx, func(it *item) error { it.PK = "other"; return nil }), datastore.ErrInvalidArgument)
		}
		e.wantKeys(e.items.Scan(), "k")
	}},
	{"W12/LostRaceStartsFromAFreshRead", func(e *env) {
		for name, modify := range e.everyModify() {
			e.put(newItem("k"))
			var calls int
			e.ok(modify(e.ctx, func(it *item) error {
				if calls++; calls < 3 {
					it.Text = some("of a lost race")
					e.ok(e.update("k", f.Hits.Increment(10)))
				}
				return addHit(it)
			}))
			equal(e, "the calls by "+name, calls, 3)
			e.wantStored("k", `{"title": "t", "hits": 21}`)
		}
	}},
	{"W12/RivalCreatesOrDeletes", func(e *env) {
		e.ok(errOf3(e.items.UpsertItem(e.ctx, key("k"), func(it *item, exists bool) error {
			if !exists {
				e.plant("k", `{"hits": 10}`)
			}
			return addHit(it)
		})))
		e.wantStored("k", `{"hits": 11}`)
		e.wantErr(errOf3(e.items.ModifyItem(e.ctx, key("k"), func(*item) error { return e.items.DeleteItem(e.ctx, key("k")) })), datastore.ErrNotFound)
		e.wantMissing("k")
	}},
	{"W12/GivingUpIsNotAFailedCondition", func(e *env) {
		e.put(newItem("k"))
		for _, modify := range e.everyModify() {
			ctx, cancel := context.WithCancel(e.ctx)
			var calls int
			err := modify(ctx, func(it *item) error {
				if calls++; calls == 3 {
					cancel()
				}
				return errors.Join(e.update("k", f.Count.Increment(1)), addHit(it))
			})
			cancel()
			if !errors.Is(err, context.Canceled) || errors.Is(err, datastore.ErrConditionFailed) {
				e.Errorf("got the error %v, want the context's", err)
			}
		}
		e.wantHits("k", 0)
	}},

	{"W13/ItemIsKeptUntilItExpires", func(e *env) {
		later := time.Now().Add(time.Hour).Unix()
		it := itemWith("k", func(it *item) { it.ExpiresAt = some(later) })
		e.put(it)
		e.ok(e.update("k", f.ExpiresAt.Increment(60), datastore.If(f.ExpiresAt.Eq(later))))
		removed, err := e.db.RemoveExpired(e.ctx)
		e.ok(err)
		equal(e, "the number removed", removed, 0)
		it.ExpiresAt = some(later + 60)
		equal(e, "the item", e.item("k"), it)
	}},
	{"W13/RemoveExpired", func(e *env) {
		expirer, ok := e.raw.Table.(driver.Expirer)
		if !ok {
			e.Skip("the store removes expired items itself")
		}
		expiring := func(sk string, at int64) item {
			return itemWith(sk, func(it *item) { it.ExpiresAt, it.Group = some(at), some("g") })
		}
		now := time.Now()
		for _, sk := range numbered(7) {
			e.put(expiring(sk, now.Unix()-3600))
		}
		e.putAll(expiring("later", now.Unix()+3600), expiring("milliseconds", now.UnixMilli()), expiring("zero", 0), expiring("negative", -1), newItem("never"))
		e.plant("null", `{"expiresAt": null}`)
		e.plant("text", `{"expiresAt": "1"}`)
		e.ok(e.update("k000", f.ExpiresAt.Increment(7200)), e.update("k001", f.ExpiresAt.Remove()))
		e.get("k002")

		removed, err := expirer.RemoveExpired(e.ctx, 2)
		e.ok(err)
		equal(e, "the number removed by a bounded batch", removed, 2)
		removed, err = e.db.RemoveExpired(e.ctx)
		e.ok(err)
		equal(e, "the number removed after it", removed, 3)
		e.wantKeys(e.all().Project(f.SK), "k000", "k001", "later", "milliseconds", "negative", "never", "null", "text", "zero")
		e.wantIndexedSet(e.items.QueryByGroup("g"), "k000", "k001", "later", "milliseconds", "negative", "zero")
	}},
}
