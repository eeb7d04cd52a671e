package drivertest

import (
	"errors"
	"time"

	"github.com/celerity-dsgen/dsgen/runtime/datastore"
	"github.com/celerity-dsgen/dsgen/runtime/drivertest/internal/fixture"
)

var (
	noon        = time.Date(2030, 1, 2, 12, 0, 0, 0, time.UTC)
	eventFields = fixture.EventFields
)

// offsets returns how long after noon each event is.
func offsets(e *env, l listing[fixture.Event]) []time.Duration {
	e.Helper()
	return pluck(records(e, l), func(event fixture.Event) time.Duration { return event.At.Sub(noon) })
}

var tagCases = []testCase{
	{"Tags/TimeKeysSortInAnyZone", func(e *env) {
		e.provision("events")
		events := e.db.Events
		want := []time.Duration{-time.Hour, 0, time.Nanosecond, 100 * time.Millisecond, 120 * time.Millisecond, time.Second, time.Hour}
		for i, offset := range want {
			event := fixture.Event{Topic: fixture.EventTopicLogin, At: noon.Add(offset).In(time.FixedZone("", (3-i)*7200))}
			e.ok(errOf(events.PutItem(e.ctx, event)))
			got, _, err := events.GetItem(e.ctx, fixture.EventKey{Topic: event.Topic, At: event.At.In(time.FixedZone("", 1800))})
			e.ok(err)
			equal(e, "whether the keys are equal", got.Key() == event.Key(), true)
		}
		q := events.Query(fixture.EventTopicLogin)
		equal(e, "the order", offsets(e, q.PageSize(2)), want)
		equal(e, "a range", offsets(e, q.Between(noon.In(time.FixedZone("", -3600)), noon.Add(100*time.Millisecond))), want[1:4])
		equal(e, "another topic", offsets(e, events.Query(fixture.EventTopicBilling)), nil)
	}},
	{"Tags/TimeKeyInAnotherSpellingIsADecodeError", func(e *env) {
		e.plantIn(e.provision("events"), `{"topic": "login", "at": "2030-01-02T13:00:00+01:00"}`)
		e.wantDecodeError(errOf(e.db.Events.Query(fixture.EventTopicLogin).Take(e.ctx, "", 1)), "login", "at")
	}},
	{"Tags/TimesAndEnumsInIndexesAndConditions", func(e *env) {
		e.provision("events")
		events := e.db.Events
		var keys []fixture.EventKey
		for i := range time.Duration(3) {
			event := fixture.Event{
				Topic: fixture.EventTopicBilling, At: noon.Add(i), State: some(fixture.EventStateOpen),
				Seen: some(noon.Add(-i * time.Millisecond)), Due: some(noon.Add(i * time.Second)), Noted: some(noon.Add(i * time.Minute)),
			}
			e.ok(errOf(events.PutItem(e.ctx, event)))
			got, _, err := events.GetItem(e.ctx, event.Key())
			e.ok(err)
			equal(e, "the event", got, event)
			keys = append(keys, event.Key())
		}
		wantIndexed := func(l listing[fixture.Event], want ...time.Duration) {
			e.Helper()
			eventually(e, func() []time.Duration { return offsets(e, l) }, want)
		}
		wantIndexed(events.QueryByState(fixture.EventStateOpen).Lt(noon).PageSize(1), 2, 1)
		wantIndexed(events.QueryByDue(noon.Add(time.Second)), 1)
		e.ok(errOf(events.UpdateItem(e.ctx, keys[1], eventFields.State.Set(fixture.EventStateClosed), eventFields.Seen.Set(noon.Add(time.Hour)),
			datastore.If(eventFields.State.In(fixture.EventStateOpen), eventFields.Due.Gt(noon)))))
		wantIndexed(events.QueryByState(fixture.EventStateClosed).Gt(noon), 1)
		filter := datastore.And(eventFields.Noted.Ge(noon.Add(time.Minute)), eventFields.State.Ne(fixture.EventStateClosed))
		equal(e, "the filtered events", offsets(e, events.Query(fixture.EventTopicBilling).Filter(filter)), []time.Duration{2})
	}},
	{"Tags/StoredFormsOfTimes", func(e *env) {
		e.plantIn(e.provision("events"), `{"topic": "login", "at": "2030-01-02T12:00:00.000000000Z",
			"due": 1893585600, "seen": 1893585600001, "noted": "2030-01-02T13:00:00+01:00"}`)
		got, _, err := e.db.Events.GetItem(e.ctx, fixture.EventKey{Topic: fixture.EventTopicLogin, At: noon})
		e.ok(err)
		var none time.Time
		equal(e, "the times", []time.Time{got.Due.Or(none), got.Seen.Or(none), got.Noted.Or(none)}, []time.Time{noon, noon.Add(time.Millisecond), noon})
	}},
	{"Tags/OtherEnumValueIsKeptAndFailsValidate", func(e *env) {
		e.provision("events")
		event := fixture.Event{Topic: fixture.EventTopicLogin, At: noon, State: some[fixture.EventState](secret)}
		e.ok(errOf(e.db.Events.PutItem(e.ctx, event)))
		got, _, err := e.db.Events.GetItem(e.ctx, event.Key())
		e.ok(err)
		equal(e, "the event", got, event)
		if invalid, ok := errors.AsType[*datastore.ValidationError](got.Validate()); !ok || invalid.Field != "state" {
			e.Fatalf("Validate returned %v", got.Validate())
		}
		e.wantDiscreet(got.Validate())
	}},
	{"Tags/MapsOfEachType", func(e *env) {
		e.put(fullItem("k"))
		e.ok(e.update("k", f.Labels.At("a").Remove(), f.Tallies.At("new").Increment(2), f.Weights.At("a").Increment(0.25), f.Options.At("b").Set(true),
			datastore.If(f.Labels.At("a").StartsWith("1"), f.Tallies.At("a").Ge(1), f.Weights.At("a").Lt(1), f.Options.At("a").Eq(false))))
		want := fullItem("k")
		want.Labels, want.Tallies = some(map[string]string{"b": ""}), some(map[string]int64{"a": 1, "new": 2})
		want.Weights, want.Options = some(map[string]float64{"a": 0.75}), some(map[string]bool{"a": false, "b": true})
		equal(e, "the item", e.item("k"), want)
	}},
}
