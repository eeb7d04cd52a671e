package drivertest

import (
	"errors"

	"github.com/celerity-dsgen/dsgen/runtime/datastore"
	"github.com/celerity-dsgen/dsgen/runtime/drivertest/internal/fixture"
)

// A guardedWrite is one kind of write that takes preconditions. It leaves the title
// "written", or no item.
type guardedWrite struct {
	name             string
	updates, deletes bool
	send             func(sk string, preconditions ...precondition) error
}

func (e *env) guardedWrites() []guardedWrite {
	written := func(sk string) item { return item{PK: partition, SK: sk, Title: "written"} }
	writes := []guardedWrite{
		{name: "put", send: func(sk string, ps ...precondition) error { return errOf(e.items.PutItem(e.ctx, written(sk), ps...)) }},
		{name: "delete", deletes: true, send: func(sk string, ps ...precondition) error { return e.items.DeleteItem(e.ctx, key(sk), ps...) }},
		{name: "update", updates: true, send: func(sk string, ps ...precondition) error {
			return e.update(sk, withArgs(ps, f.Title.Set("written"))...)
		}},
	}
	if e.h.NoAtomicWrites {
		return writes
	}
	return append(writes, guardedWrite{name: "atomic update", updates: true, send: func(sk string, ps ...precondition) error {
		return e.items.AtomicWrite(e.ctx, partition, e.items.UpdateOp(key(sk), withArgs(ps, f.Title.Set("written"))...))
	}})
}

func withArgs(preconditions []precondition, args ...updateArg) []updateArg {
	for _, p := range preconditions {
		args = append(args, p)
	}
	return args
}

// wantGuard checks that a write is applied if its preconditions hold, and refused otherwise.
func (e *env) wantGuard(w guardedWrite, sk string, holds bool, preconditions ...precondition) {
	e.Helper()
	if !holds {
		e.wantRefused(sk, datastore.ErrConditionFailed, func() error { return w.send(sk, preconditions...) })
		return
	}
	e.ok(w.send(sk, preconditions...))
	if w.deletes {
		e.wantMissing(sk)
	} else {
		equal(e, "the title", e.item(sk).Title, "written")
	}
}

func (e *env) wantMissing(sk string) {
	e.Helper()
	e.wantErr(errOf3(e.items.GetItem(e.ctx, key(sk))), datastore.ErrNotFound)
}

var writeCases = []testCase{
	{"W1/PutReplacesTheWholeItem", func(e *env) {
		for _, preconditions := range [][]precondition{nil, {datastore.IfExists[item]}, {datastore.If(f.Text.Exists())}} {
			e.plant("k", `{"text": "x", "undeclared": 1, "profile": {"bio": "b"}}`)
			e.put(itemWith("k", func(it *item) { it.Profile = some(fixture.ItemProfile{Visits: some[int64](1)}) }), preconditions...)
			e.wantStored("k", `{"title": "t", "profile": {"visits": 1}}`)
		}
	}},
	{"W1/DeleteOfNothingSucceeds", func(e *env) {
		e.putKeys("k", "other")
		e.ok(e.items.DeleteItem(e.ctx, key("k")), e.items.DeleteItem(e.ctx, key("k")), e.items.DeleteItem(e.ctx, key("never")))
		e.wantKeys(e.all(), "other")
	}},
	{"W1/WriteThatChangesNothingRenewsTheRevision", func(e *env) {
		it := itemWith("k", func(it *item) { it.Hits = some[int64](1) })
		seen := map[datastore.Revision[item]]bool{e.put(it): true}
		returning := func(rev datastore.Revision[item], err error) error {
			if err == nil && rev != e.revision("k") {
				return errors.New("the write returned another revision than a get does")
			}
			return err
		}
		writes := map[string]func() error{
			"put":       func() error { return returning(e.items.PutItem(e.ctx, it)) },
			"set":       func() error { return returning(e.items.UpdateItem(e.ctx, it.Key(), f.Title.Set("t"))) },
			"increment": func() error { return returning(e.items.UpdateItem(e.ctx, it.Key(), f.Hits.Increment(0))) },
			"remove":    func() error { return returning(e.items.UpdateItem(e.ctx, it.Key(), f.Profile.Bio.Remove())) },
			"modify":    func() error { return errOf3(e.items.ModifyItem(e.ctx, it.Key(), func(*item) error { return nil })) },
			"batch":     func() error { return errOf(e.items.BatchWriteItems(e.ctx, fixture.ItemBatch{Puts: []item{it}})) },
		}
		if !e.h.NoAtomicWrites {
			writes["atomic put"] = func() error { return e.items.AtomicWrite(e.ctx, partition, e.items.PutOp(it)) }
			writes["atomic update"] = func() error {
				return e.items.AtomicWrite(e.ctx, partition, e.items.UpdateOp(it.Key(), f.Title.Set("t")))
			}
		}
		for name, write := range writes {
			for range 2 {
				e.ok(write())
				got, rev := e.get("k")
				equal(e, "the item after a "+name, got, it)
				if seen[rev] {
					e.Errorf("a %s left a revision that the item had before", name)
				}
				seen[rev] = true
			}
		}
	}},

	{"W2/AllPreconditionsMustHold", func(e *env) {
		yes, no := datastore.If(f.Title.Eq("t")), datastore.If(f.Title.Eq("x"))
		for _, w := range e.guardedWrites() {
			e.run(w.name, func(e *env) {
				stale := datastore.IfUnchanged(e.put(newItem("k")))
				current := datastore.IfUnchanged(e.put(newItem("k")))
				for _, failing := range [][]precondition{
					{stale}, {no}, {yes, no}, {no, yes}, {current, no}, {stale, yes}, {current, stale}, {stale, current},
					{datastore.If(f.Title.Eq("t"), f.Text.Exists())},
				} {
					e.wantGuard(w, "k", false, failing...)
				}
				e.wantGuard(w, "k", true, current, yes, current)
				e.wantGuard(w, "k", true, datastore.IfUnchanged(e.put(newItem("k"))))
				e.put(newItem("k"))
				e.wantGuard(w, "k", true, yes)
			})
		}
	}},
	{"W2/IfExistsAndIfNotExists", func(e *env) {
		for _, w := range e.guardedWrites()[:2] {
			e.run(w.name, func(e *env) {
				e.put(newItem("there"))
				e.wantGuard(w, "there", false, datastore.IfNotExists)
				e.wantGuard(w, "there", false, datastore.IfExists, datastore.IfNotExists)
				e.wantGuard(w, "there", true, datastore.IfExists)
				e.wantGuard(w, w.name, false, datastore.IfExists)
				e.wantGuard(w, w.name, false, datastore.IfNotExists, datastore.IfExists)
				e.wantGuard(w, w.name, false, datastore.IfNotExists, datastore.If(f.Text.NotExists()))
				e.wantGuard(w, w.name, true, datastore.IfNotExists)
			})
		}
	}},
	{"W2/OneOfManyRivalsWins", func(e *env) {
		e.wantOneWinner(func() error { return errOf(e.items.PutItem(e.ctx, newItem("k"), datastore.IfNotExists)) })
		unchanged := datastore.IfUnchanged(e.revision("k"))
		e.wantOneWinner(func() error { return errOf(e.items.PutItem(e.ctx, newItem("k"), unchanged)) })
		e.wantOneWinner(func() error { return e.update("k", f.Flag.Set(true), datastore.If(f.Flag.NotExists())) })
		e.wantOneWinner(func() error { return e.items.DeleteItem(e.ctx, key("k"), datastore.IfExists) })
	}},

	{"W3/MissingItemFailsEveryCondition", func(e *env) {
		gone := e.put(newItem("k"))
		e.ok(e.items.DeleteItem(e.ctx, key("k")))
		for _, w := range e.guardedWrites() {
			e.run(w.name, func(e *env) {
				for _, p := range []precondition{
					datastore.If(f.Text.Ne("x")), datastore.If(f.Text.NotExists()), datastore.If(f.PK.NotExists()), datastore.If(datastore.And[item]()),
					datastore.If[item](), datastore.IfUnchanged(gone), datastore.IfUnchanged(datastore.Unrevisioned[item]()),
				} {
					e.wantGuard(w, "k", false, p)
				}
			})
		}
	}},

	{"W4/UnrevisionedPassesUntilAWrite", func(e *env) {
		if e.h.PutUnrevisioned == nil {
			e.Skip("the store revises every item itself")
		}
		for _, w := range e.guardedWrites() {
			e.run(w.name, func(e *env) {
				ours := e.put(newItem("k"))
				e.h.PutUnrevisioned(e.T, e.raw.schema.Name, map[string]string{"pk": partition, "sk": "k", "title": "t", "group": "g"})
				e.wantIndexed(e.items.QueryByGroup("g"), "k")
				for name, record := range e.everyRead("k", "g") {
					if !record.Revision.IsUnrevisioned() {
						e.Errorf("%s gives a revision", name)
					}
				}
				read := datastore.IfUnchanged(e.revision("k"))
				e.wantGuard(w, "k", false, datastore.IfUnchanged(ours))
				e.wantGuard(w, "k", true, read, datastore.IfUnchanged(datastore.Unrevisioned[item]()))
				e.wantGuard(w, "k", false, read)
			})
		}
	}},
	{"W4/UnrevisionedFailsOnARevisedItem", func(e *env) {
		equal(e, "whether a put's revision is none", e.put(newItem("k")).IsUnrevisioned(), false)
		for _, w := range e.guardedWrites() {
			e.wantGuard(w, "k", false, datastore.IfUnchanged(datastore.Unrevisioned[item]()))
		}
	}},
	{"W4/ZeroOrForeignRevisionIsInvalid", func(e *env) {
		e.put(newItem("k"))
		for _, rev := range []datastore.Revision[item]{{}, e.put(newItem("other")), e.put(item{PK: "other", SK: "k"})} {
			for _, w := range e.guardedWrites() {
				e.wantRefused("k", datastore.ErrInvalidArgument, func() error { return w.send("k", datastore.IfUnchanged(rev)) })
			}
		}
	}},
	{"W4/RevisionNeverComesBack", func(e *env) {
		var earlier []datastore.Revision[item]
		for range 4 {
			rev := e.put(newItem("k"), datastore.IfNotExists)
			for _, old := range earlier {
				e.wantErr(errOf(e.items.PutItem(e.ctx, newItem("k"), datastore.IfUnchanged(old))), datastore.ErrConditionFailed)
			}
			earlier = append(earlier, rev)
			e.ok(e.items.DeleteItem(e.ctx, key("k"), datastore.IfUnchanged(rev)))
		}
	}},
}

// wantOneWinner checks that of many calls at once, one succeeds and the others fail their condition.
func (e *env) wantOneWinner(call func() error) {
	e.Helper()
	var winners int
	for _, err := range together(8, func(int) error { return call() }) {
		if err == nil {
			winners++
		} else {
			e.wantErr(err, datastore.ErrConditionFailed)
		}
	}
	equal(e, "the number of winners", winners, 1)
}
