package drivertest

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/celerity-dsgen/dsgen/runtime/datastore"
	"github.com/celerity-dsgen/dsgen/runtime/driver"
	"github.com/celerity-dsgen/dsgen/runtime/drivertest/internal/fixture"
)

// forgetfulTable loses the reply to its first write, after applying it or without.
type forgetfulTable struct {
	driver.Table
	applies, lost bool
}

func (t *forgetfulTable) Write(ctx context.Context, w *driver.Write) (string, error) {
	if t.lost {
		return t.Table.Write(ctx, w)
	}
	if t.lost = true; t.applies {
		if _, err := t.Table.Write(ctx, w); err != nil {
			return "", err
		}
	}
	return "", driver.ErrOutcomeUnknown
}

// wantEachNumberOnce checks that writers who each draw from a counter get 1, 2 and so on.
func (e *env) wantEachNumberOnce(draw func() (item, datastore.Revision[item], error)) {
	e.Helper()
	got, want := make([]int64, fewWriters), make([]int64, fewWriters)
	e.ok(together(fewWriters, func(i int) error {
		it, _, err := draw()
		got[i], want[i] = it.Hits.Or(0), int64(i+1)
		return err
	})...)
	slices.Sort(got)
	equal(e, "the numbers drawn", got, want)
}

var returningCases = []testCase{
	{"O5/TheItemIsAsTheWriteLeftIt", bothWays(func(e *env) {
		full := fullItem("k")
		full.Hits = some[int64](6)
		e.put(full)
		got, rev, err := e.items.UpdateAndGet(e.ctx, key("k"), f.Hits.Increment(1), f.Amount.Increment(0.5), f.Text.Remove(), f.Tags.Add("b", "a"),
			datastore.If(f.Hits.Exists()))
		e.ok(err)
		stored, storedRev := e.get("k")
		equal(e, "the item", got, stored)
		equal(e, "its hits and tags", []any{got.Hits.Or(0), got.Tags}, []any{int64(7), []string{"a", "b"}})
		equal(e, "whether the revision is the item's", rev == storedRev, true)
		e.put(got, datastore.IfUnchanged(rev))

		update := func(sk string, args ...updateArg) func() error {
			return func() error { return errOf3(e.items.UpdateAndGet(e.ctx, key(sk), args...)) }
		}
		e.wantRefused("missing", datastore.ErrNotFound, update("missing", f.Hits.Increment(1)))
		e.wantRefused("k", datastore.ErrConditionFailed, update("k", f.Hits.Increment(1), datastore.IfUnchanged(rev)))
		e.wantRefused("k", datastore.ErrInvalidArgument, update("k"))
		e.put(newItem("k"))
		e.wantRefused("k", datastore.ErrCannotUpdate, update("k", f.Profile.Bio.Set("b")), "profile.bio")
	})},
	{"O5/NoTwoCallersSeeOneNumber", bothWays(func(e *env) {
		e.put(newItem("k"))
		e.wantEachNumberOnce(func() (item, datastore.Revision[item], error) {
			return e.items.UpdateAndGet(e.ctx, key("k"), f.Hits.Increment(1))
		})
	})},
	{"O5/AnItemThatDoesNotDecodeWasStillWritten", bothWays(func(e *env) {
		e.plant("k", `{"flag": "yes"}`)
		for _, err := range []error{
			errOf3(e.items.UpdateAndGet(e.ctx, key("k"), f.Hits.Increment(1))), errOf3(e.items.UpdateOrCreate(e.ctx, newItem("k"), f.Hits.Increment(1))),
		} {
			e.wantDecodeError(err, "k", "flag")
			e.wantMention(err, "the write landed")
		}
		e.wantStored("k", `{"flag": "yes", "hits": 2}`)
	})},

	{"O6/TheRemovedItemIsReturned", func(e *env) {
		remove := func(preconditions ...precondition) func() error {
			return func() error { return errOf(e.items.DeleteAndGet(e.ctx, key("k"), preconditions...)) }
		}
		stale := e.put(newItem("k"))
		e.put(fullItem("k"))
		want := e.item("k")
		e.wantRefused("k", datastore.ErrConditionFailed, remove(datastore.IfUnchanged(stale)))
		e.wantRefused("k", datastore.ErrConditionFailed, remove(datastore.If(f.Hits.NotExists())))
		got, err := e.items.DeleteAndGet(e.ctx, key("k"), datastore.If(f.Hits.Exists()))
		e.ok(err)
		equal(e, "the item", got, want)
		e.wantRefused("k", datastore.ErrNotFound, remove())
		e.wantRefused("k", datastore.ErrConditionFailed, remove(datastore.IfExists))

		e.plant("k", `{"flag": "yes"}`)
		e.wantDecodeError(remove()(), "k", "flag")
		e.wantStored("k", `{"flag": "yes"}`)
	}},
	{"O6/OneOfManyRivalsGetsIt", func(e *env) {
		e.put(newItem("k"))
		errs := together(fewWriters, func(int) error { return errOf(e.items.DeleteAndGet(e.ctx, key("k"))) })
		equal(e, "what the rivals were told", slices.DeleteFunc(errs, func(err error) bool { return errors.Is(err, datastore.ErrNotFound) }), []error{nil})
	}},
	{"O6/ARivalsWriteIsNotLost", func(e *env) {
		e.put(newItem("k"))
		gets := 0
		got, err := e.through(func(t driver.Table) driver.Table {
			return countingTable{t, &gets, func() {
				if gets == 1 {
					e.ok(e.update("k", f.Hits.Set(7)))
				}
			}}
		}).Items.DeleteAndGet(e.ctx, key("k"))
		e.ok(err)
		equal(e, "the hits of the removed item", got.Hits, some[int64](7))
	}},
	{"O6/AbsenceDoesNotSettleALostReply", func(e *env) {
		for _, applies := range []bool{false, true} {
			e.put(newItem("k"))
			got, err := e.through(func(t driver.Table) driver.Table { return &forgetfulTable{Table: t, applies: applies} }).Items.DeleteAndGet(e.ctx, key("k"))
			if e.wantMissing("k"); applies {
				e.wantErr(err, datastore.ErrOutcomeUnknown)
			} else {
				e.ok(err)
				equal(e, "the item, after a resend", got, newItem("k"))
			}
		}
	}},

	{"O7/UpdatesOrCreates", bothWays(func(e *env) {
		for i, title := range []string{"first", "second"} {
			initial := itemWith("k", func(it *item) {
				it.Title, it.Hits, it.Text, it.Group = title, some[int64](10), some("x"), datastore.Null[string]()
			})
			got, rev, err := e.items.UpdateOrCreate(e.ctx, initial, f.Hits.Increment(1), f.Words.Append(title), f.Text.Remove(), f.Nick.SetIfAbsent(title))
			e.ok(err)
			stored, storedRev := e.get("k")
			equal(e, "the item", got, stored)
			equal(e, "its hits, and whether the revision is its own", []any{got.Hits.Or(0), rev == storedRev}, []any{int64(11 + i), true})
		}
		e.wantStored("k", `{"title": "first", "hits": 12, "words": ["first", "second"], "nick": "first"}`)
		e.wantRefused("new", datastore.ErrCannotUpdate, func() error {
			return errOf3(e.items.UpdateOrCreate(e.ctx, newItem("new"), f.Hits.Increment(1), f.Profile.Bio.Set("b")))
		}, "profile.bio")
		e.wantRefused("new", datastore.ErrInvalidArgument, func() error { return errOf3(e.items.UpdateOrCreate(e.ctx, newItem("new"))) })
		e.wantRefused("k", datastore.ErrInvalidArgument, func() error {
			return errOf3(e.items.UpdateOrCreate(e.ctx, itemWith("k", func(it *item) { it.Title = "\xff" }), f.Hits.Increment(1)))
		})
	})},
	{"O7/OneOfManyRivalsCreates", bothWays(func(e *env) {
		e.wantEachNumberOnce(func() (item, datastore.Revision[item], error) {
			return e.items.UpdateOrCreate(e.ctx, newItem("k"), f.Hits.Increment(1))
		})
		e.wantStored("k", fmt.Sprintf(`{"title": "t", "hits": %d}`, fewWriters))
	})},

	{"Entities/ReturningCallsKeepToTheirOwn", bothWays(func(e *env) {
		table, tasks, point := e.putBoard(), e.db.Board.Task, taskFields.Points.Increment(1)
		e.wantErr(errOf3(tasks.UpdateAndGet(e.ctx, task2.Key(), point)), datastore.ErrNotFound)
		e.wantErr(errOf(tasks.DeleteAndGet(e.ctx, task2.Key())), datastore.ErrNotFound)
		e.wantErr(errOf3(tasks.UpdateOrCreate(e.ctx, fixture.BoardTask{PK: partition, SK: task2.SK}, point)), datastore.ErrConditionFailed)
		e.wantStoredIn(table, task2JSON)
		e.ok(errOf3(tasks.UpdateOrCreate(e.ctx, fixture.BoardTask{PK: partition, SK: "new"}, point)))
		e.wantCount(tasks.Query(partition), 2)
		e.wantCount(e.db.Board.Scan(), 4)
		removed, err := e.db.Board.DeleteAndGet(e.ctx, task2.Key())
		e.ok(err)
		equal[fixture.BoardItem](e, "the union's item", removed, task2)
	})},
}
