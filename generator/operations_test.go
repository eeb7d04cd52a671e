package generator_test

import (
	"errors"
	"testing"

	"github.com/celerity-dsgen/dsgen/runtime/datastore"
	"github.com/celerity-dsgen/dsgen/runtime/memory"
	"github.com/celerity-dsgen/dsgen/testdata/golden/gen-code-operations/store"
)

func TestNamesOfOperationsGiveWay(t *testing.T) {
	ctx, db, f := t.Context(), store.New(memory.New()).Transact, store.TransactCheckOpFields
	options := store.TransactCheckOpOptions{Append: datastore.Some("a")}
	got, _, err := db.CheckOp.UpdateOrCreate(ctx, store.TransactCheckOp{ID: "1"}, f.Options.SetIfAbsent_(options), datastore.Append(f.Steps, store.TransactCheckOpStep{}))
	if err == nil {
		err = db.AtomicWrite(ctx, "1", db.CheckOp_(got.Key(), datastore.IfExists))
	}
	n, countErr := db.CheckOp.Scan().Filter(f.Options.Append.Eq("a"), f.Options.SetIfAbsent.NotExists()).Count(ctx)
	others, othersErr := db.Count.Scan().Count(ctx)
	if err = errors.Join(err, countErr, othersErr); err != nil || n != 1 || others != 0 {
		t.Errorf("counted %d and %d, %v", n, others, err)
	}
}

func TestStrictValidationIsForItsOwnDatastore(t *testing.T) {
	db := store.New(memory.New())
	_, strict := db.Transact.PutItem(t.Context(), store.TransactCount{ID: "1", Append: "xl"})
	_, lenient := db.Lenient.PutItem(t.Context(), store.LenientItem{ID: "1", Size: datastore.Some[store.LenientSize]("xl")})
	if _, ok := errors.AsType[*datastore.ValidationError](strict); !ok || lenient != nil {
		t.Errorf("got %v and %v, want a ValidationError from the first alone", strict, lenient)
	}
}
