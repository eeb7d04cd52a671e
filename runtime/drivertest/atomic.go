package drivertest

import (
	"fmt"
	"slices"

	"github.com/celerity-dsgen/dsgen/runtime/datastore"
	"github.com/celerity-dsgen/dsgen/runtime/drivertest/internal/fixture"
)

func (e *env) atomic(ops ...op) error { return e.items.AtomicWrite(e.ctx, partition, ops...) }

func (e *env) putOps(n int) []op {
	var ops []op
	for _, sk := range numbered(n) {
		ops = append(ops, e.items.PutOp(newItem(sk)))
	}
	return ops
}

var atomicCases = []testCase{
	{"W11/AllAreApplied", func(e *env) {
		e.needAtomicWrites()
		e.putKeys("replaced", "updated", "deleted", "unchanged", "there")
		e.ok(e.atomic(
			e.items.PutOp(fullItem("created"), datastore.IfNotExists),
			e.items.PutOp(ranked("replaced", "g", 1), datastore.IfUnchanged(e.revision("replaced"))),
			e.items.UpdateOp(key("updated"), f.Hits.Increment(1), datastore.If(f.Title.Eq("t"))),
			e.items.DeleteOp(key("deleted")),
			e.items.DeleteOp(key("unchanged"), datastore.IfUnchanged(e.revision("unchanged"))),
			e.items.DeleteOp(key("there"), datastore.IfExists),
			e.items.DeleteOp(key("never there")),
			e.items.DeleteOp(key("still not there"), datastore.IfNotExists)))
		e.wantKeys(e.all(), "created", "replaced", "updated")
		e.wantIndexed(e.items.QueryByRank("g"), "replaced", "created")
		e.wantStored("created", fullJSON)
		e.wantStored("updated", `{"title": "t", "hits": 1}`)
	}},
	{"W11/RefusalNamesItsOperationAndWritesNothing", func(e *env) {
		e.needAtomicWrites()
		stale := datastore.IfUnchanged(e.put(newItem("k")))
		e.putKeys("a", "k", "z")
		before := records(e, e.all())
		set := f.Text.Set("x")
		for i, row := range []struct {
			name string
			op   op
			want error
		}{
			{"put if missing", e.items.PutOp(newItem("k"), datastore.IfNotExists), datastore.ErrConditionFailed},
			{"put if there", e.items.PutOp(newItem("missing"), datastore.IfExists), datastore.ErrConditionFailed},
			{"put if unchanged", e.items.PutOp(newItem("k"), stale), datastore.ErrConditionFailed},
			{"delete if missing", e.items.DeleteOp(key("k"), datastore.IfNotExists), datastore.ErrConditionFailed},
			{"delete if there", e.items.DeleteOp(key("missing"), datastore.IfExists), datastore.ErrConditionFailed},
			{"delete if unchanged", e.items.DeleteOp(key("k"), stale), datastore.ErrConditionFailed},
			{"update if", e.items.UpdateOp(key("k"), set, datastore.If(f.Title.Eq("x"))), datastore.ErrConditionFailed},
			{"update of nothing", e.items.UpdateOp(key("missing"), set), datastore.ErrNotFound},
			{"update below nothing", e.items.UpdateOp(key("k"), f.Profile.Bio.Set("b")), datastore.ErrCannotUpdate},
		} {
			e.run(row.name, func(e *env) {
				ops := []op{e.items.DeleteOp(key("z")), e.items.PutOp(newItem("new")), e.items.UpdateOp(key("a"), f.Hits.Increment(1))}
				e.wantOp(e.atomic(slices.Insert(ops, i%4, row.op)...), i%4, row.want)
				after := records(e, e.all())
				equal(e, "the items", pluck(after, whole), pluck(before, whole))
				if !slices.EqualFunc(after, before, func(a, b datastore.Record[item]) bool { return a.Revision == b.Revision }) {
					e.Error("a revision changed")
				}
			})
		}
	}},
	{"W11/FirstRefusalIsNamed", func(e *env) {
		e.needAtomicWrites()
		e.putKeys("a", "z")
		fine := e.items.PutOp(newItem("m"))
		cannot, fails := e.items.UpdateOp(key("z"), f.Profile.Bio.Set("b")), e.items.PutOp(newItem("a"), datastore.IfNotExists)
		e.wantOp(e.atomic(fine, cannot, fails), 1, datastore.ErrCannotUpdate)
		e.wantOp(e.atomic(fine, fails, cannot), 1, datastore.ErrConditionFailed)
	}},
	{"W11/HundredOperations", func(e *env) {
		e.needAtomicWrites()
		e.wantErr(e.atomic(e.putOps(101)...), datastore.ErrInvalidArgument)
		e.ok(e.atomic())
		e.wantKeys(e.all())
		e.ok(e.atomic(e.putOps(100)...))
		e.wantKeys(e.all(), numbered(100)...)
	}},
	{"W11/BreachIsInvalid", func(e *env) {
		e.needAtomicWrites()
		cond := datastore.If(f.Title.Eq("t"))
		for name, breach := range map[string]op{
			"another partition": e.items.DeleteOp(fixture.ItemKey{PK: "other", SK: "b"}),
			"a key twice":       e.items.UpdateOp(key("a"), f.Hits.Increment(1)),
			"If on a put":       e.items.PutOp(newItem("b"), cond),
			"If on a delete":    e.items.DeleteOp(key("b"), cond),
			"an empty update":   e.items.UpdateOp(key("b")),
		} {
			e.run(name, func(e *env) {
				e.wantOp(e.atomic(e.items.PutOp(newItem("a")), breach), 1, datastore.ErrInvalidArgument)
				e.wantKeys(e.items.Scan())
			})
		}
	}},
	{"W11/OneOfManyRivalsWins", func(e *env) {
		e.needAtomicWrites()
		e.put(newItem("counter"))
		e.wantOneWinner(func() error {
			return e.atomic(e.items.UpdateOp(key("counter"), f.Hits.Increment(1)), e.items.PutOp(newItem("claim"), datastore.IfNotExists))
		})
		equal(e, "the counter", e.item("counter").Hits, some[int64](1))
	}},
	{"W11/RivalsCannotBothFindTheOtherMissing", func(e *env) {
		e.needAtomicWrites()
		for round := range 8 {
			sks := [2]string{fmt.Sprint(round, "a"), fmt.Sprint(round, "b")}
			e.wantOneOfTwo(func(i int) error {
				return e.atomic(e.items.DeleteOp(key(sks[1-i]), datastore.IfNotExists), e.items.PutOp(newItem(sks[i])))
			})
		}
	}},
	{"W11/NotSupported", func(e *env) {
		if !e.h.NoAtomicWrites {
			e.Skip("the store has atomic writes")
		}
		for _, err := range []error{e.atomic(e.putOps(1)...), e.atomic(e.putOps(2)...), e.once("key", e.putOps(2)...)} {
			e.wantErr(err, datastore.ErrNotSupported)
			e.wantMention(err, "atomic")
		}
		e.wantKeys(e.all())
	}},
}
