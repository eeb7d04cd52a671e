package drivertest

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync/atomic"
	"time"

	"github.com/anishathalye/porcupine"

	"github.com/celerity-dsgen/dsgen/runtime/datastore"
	"github.com/celerity-dsgen/dsgen/runtime/driver"
	"github.com/celerity-dsgen/dsgen/runtime/drivertest/internal/fixture"
)

const manyWriters = 64

var concurrencyCases = []testCase{
	{"W6/SixtyFourWritersIncrement", func(e *env) {
		e.put(newItem("k"))
		e.ok(together(manyWriters, func(int) error { return e.update("k", f.Hits.Increment(1), f.Amount.Increment(0.5)) })...)
		e.wantStored("k", fmt.Sprintf(`{"title": "t", "hits": %d, "amount": %d}`, manyWriters, manyWriters/2))
	}},
	{"W12/SixtyFourWritersModify", func(e *env) {
		e.put(newItem("k"))
		e.ok(together(manyWriters, func(int) error {
			// On one driver they would take turns. Behind a wrapper each, they race as processes do.
			own := e.through(func(t driver.Table) driver.Table { return struct{ driver.Table }{t} })
			return errOf3(own.Items.ModifyItem(e.ctx, key("k"), addHit))
		})...)
		e.wantHits("k", manyWriters)
	}},
	{"W11/OppositeKeyOrders", func(e *env) {
		e.needAtomicWrites()
		const writers, rounds = 4, 5
		e.putKeys("a", "b", "c")
		e.ok(together(writers, func(i int) error {
			var errs []error
			for round := range rounds {
				// A key that holds no item yet cannot be locked like the others.
				ops := []op{e.hit("a"), e.items.PutOp(newItem(fmt.Sprint("new", round))), e.hit("b"), e.items.DeleteOp(key("gone")), e.hit("c")}
				if i%2 == 1 {
					slices.Reverse(ops)
				}
				errs = append(errs, e.atomic(ops...))
			}
			return errors.Join(errs...)
		})...)
		for _, sk := range []string{"a", "b", "c"} {
			e.wantHits(sk, writers*rounds)
		}
	}},
	{"W9/OppositeKeyOrders", func(e *env) {
		sks := numbered(12)
		up, _ := putsOf(sks)
		e.ok(together(4, func(i int) error {
			var errs []error
			for range 4 {
				errs = append(errs, errOf(e.items.BatchWriteItems(e.ctx, []fixture.ItemBatch{up, {Puts: reversed(up.Puts)}}[i%2])))
			}
			return errors.Join(errs...)
		})...)
		e.wantKeys(e.all(), sks...)
	}},
	{"R2/HistoriesAreLinearizableByKey", func(e *env) {
		const clients, calls = 6, 30
		var clock atomic.Int64
		histories := make([][]porcupine.Operation, clients)
		kinds := e.registerCalls()
		e.ok(together(clients, func(client int) error {
			random := rand.New(rand.NewPCG(1, uint64(client)))
			for i := range calls {
				// Values are far apart, so that a read shows which write it saw.
				in := registerInput{kinds[random.IntN(len(kinds))], fmt.Sprint("k", random.IntN(2)), int64(1+client*calls+i) * 1000}
				start := clock.Add(1)
				seen, err := in.call.send(in.sk, in.value)
				refused := errors.Is(err, datastore.ErrConditionFailed) || errors.Is(err, datastore.ErrNotFound)
				if err != nil && !refused {
					return err
				}
				histories[client] = append(histories[client], porcupine.Operation{
					ClientId: client, Input: in, Call: start, Output: registerOutput{refused, seen}, Return: clock.Add(1),
				})
			}
			return nil
		})...)
		history := slices.Concat(histories...)
		if result := porcupine.CheckOperationsTimeout(registerModel, history, time.Minute); result != porcupine.Ok {
			for _, o := range history {
				in := o.Input.(registerInput)
				e.Logf("%d-%d: %s of %s with %d gave %+v", o.Call, o.Return, in.call.name, in.sk, in.value, o.Output)
			}
			e.Fatalf("the check of linearizability says: %s", result)
		}
	}},
}

// A registerCall treats an item's hits as a register, which holds 0 while there is no item.
type registerCall struct {
	name string
	send func(sk string, value int64) (seen int64, err error)
	// model returns what the register holds afterwards, and what the caller must be told.
	model func(held, value int64) (int64, registerOutput)
}

type registerInput struct {
	call  registerCall
	sk    string
	value int64
}

type registerOutput struct {
	Refused bool
	Seen    int64
}

var registerModel = porcupine.Model{
	Partition: func(history []porcupine.Operation) (parts [][]porcupine.Operation) {
		byKey := map[string][]porcupine.Operation{}
		for _, o := range history {
			sk := o.Input.(registerInput).sk
			byKey[sk] = append(byKey[sk], o)
		}
		for _, part := range byKey {
			parts = append(parts, part)
		}
		return parts
	},
	Init: func() any { return int64(0) },
	Step: func(held, input, output any) (bool, any) {
		in := input.(registerInput)
		next, want := in.call.model(held.(int64), in.value)
		return output == want, next
	},
}

func (e *env) registerCalls() []registerCall {
	holding := func(sk string, value int64) item { return itemWith(sk, func(it *item) { it.Hits = some(value) }) }
	when := func(holds bool, held, next int64) (int64, registerOutput) {
		if holds {
			return next, registerOutput{}
		}
		return held, registerOutput{Refused: true}
	}
	read := func(held, _ int64) (int64, registerOutput) { return held, registerOutput{held == 0, held} }
	increment := func(held, _ int64) (int64, registerOutput) { return when(held != 0, held, held+1) }
	calls := []registerCall{
		{"get", func(sk string, _ int64) (int64, error) {
			it, _, err := e.items.GetItem(e.ctx, key(sk))
			return it.Hits.Or(0), err
		}, read},
		{"query", func(sk string, _ int64) (int64, error) {
			record, err := e.items.Query(partition).Eq(sk).First(e.ctx)
			return record.Item.Hits.Or(0), err
		}, read},
		{"put", func(sk string, v int64) (int64, error) { return 0, errOf(e.items.PutItem(e.ctx, holding(sk, v))) },
			func(held, v int64) (int64, registerOutput) { return when(true, held, v) }},
		{"create", func(sk string, v int64) (int64, error) {
			return 0, errOf(e.items.PutItem(e.ctx, holding(sk, v), datastore.IfNotExists))
		}, func(held, v int64) (int64, registerOutput) { return when(held == 0, held, v) }},
		{"raise", func(sk string, v int64) (int64, error) {
			return 0, e.update(sk, f.Hits.Set(v), datastore.If(f.Hits.Lt(v)))
		},
			func(held, v int64) (int64, registerOutput) { return when(held != 0 && held < v, held, v) }},
		{"increment", func(sk string, _ int64) (int64, error) { return 0, e.update(sk, f.Hits.Increment(1)) }, increment},
		{"modify", func(sk string, _ int64) (int64, error) {
			it, _, err := e.items.ModifyItem(e.ctx, key(sk), addHit)
			return it.Hits.Or(0), err
		}, func(held, _ int64) (int64, registerOutput) {
			next, out := increment(held, 0)
			return next, registerOutput{out.Refused, next}
		}},
		{"delete", func(sk string, _ int64) (int64, error) {
			return 0, e.items.DeleteItem(e.ctx, key(sk), datastore.IfExists)
		},
			func(held, _ int64) (int64, registerOutput) { return when(held != 0, held, 0) }},
	}
	if e.h.NoAtomicWrites {
		return calls
	}
	return append(calls, registerCall{"atomic increment", func(sk string, _ int64) (int64, error) { return 0, e.atomic(e.hit(sk)) }, increment})
}
