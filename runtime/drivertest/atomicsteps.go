package drivertest

import (
	"slices"

	"github.com/celerity-dsgen/dsgen/runtime/datastore"
	"github.com/celerity-dsgen/dsgen/runtime/drivertest/internal/fixture"
	"github.com/celerity-dsgen/dsgen/runtime/transact"
)

// distinctKeys draws 1 to 3 keys: in the partition pk, or if they may be apart in any.
func (d drawer) distinctKeys(pk string, apart bool) []fixture.ItemKey {
	sks := slices.Clone(d.keys)
	return several(d, 1, 3, func() fixture.ItemKey {
		k := fixture.ItemKey{PK: pk, SK: pick(d, sks...)}
		if sks = slices.DeleteFunc(sks, func(sk string) bool { return sk == k.SK }); apart {
			k.PK = pick(d, d.partitions...)
		}
		return k
	})
}

// ops draws an operation for each key. Only in a transaction do its puts and deletes test fields.
func (d drawer) ops(keys []fixture.ItemKey, inTransaction bool) drawn[func(side) []op] {
	var all []drawn[func(side) op]
	for _, k := range keys {
		it, args := d.item(k), d.updateArgs(k)
		guards, text := d.guards(k, true, inTransaction)
		options := []drawn[func(side) op]{
			described(func(s side) op { return s.items.PutOp(it.value, s.preconditions(guards)...) }, "put %s %s", it, text),
			described(func(s side) op { return s.items.UpdateOp(k, args.value(s)...) }, "%s", args),
			described(func(s side) op { return s.items.DeleteOp(k, s.preconditions(guards)...) }, "delete %q %s", k, text),
		}
		if checked, text := d.guards(k, true, true); d.checks && checked != nil {
			options = append(options, described(func(s side) op { return s.items.CheckOp(k, s.preconditions(checked)...) }, "check %q %s", k, text))
		}
		all = append(all, pick(d, options...))
	}
	makers, text := undrawn(all)
	return described(func(s side) (ops []op) {
		for _, maker := range makers {
			ops = append(ops, maker(s))
		}
		return ops
	}, "%s", text)
}

// atomicWrite sends an AtomicWrite, or an AtomicWriteOnce and its resend.
func (d drawer) atomicWrite() drawn[step] {
	pk, once := pick(d, d.partitions...), pick(d, false, false, true)
	drawnOps := d.ops(d.distinctKeys(pk, false), false)
	return described(func(s side) []string {
		ops := drawnOps.value(s)
		if !once {
			return outcome(s.items.AtomicWrite(s.ctx, pk, ops...))
		}
		k := datastore.IdempotencyKey(randomHex(8))
		return slices.Concat(outcome(s.items.AtomicWriteOnce(s.ctx, k, pk, ops...)), outcome(s.items.AtomicWriteOnce(s.ctx, k, pk, ops...)))
	}, "atomically (once: %v): %s", once, drawnOps)
}

// transactWrite is like atomicWrite, and resends in the opposite order.
func (d drawer) transactWrite() drawn[step] {
	drawnOps, once := d.ops(d.distinctKeys(pick(d, d.partitions...), d.spans), true), pick(d, false, false, true)
	return described(func(s side) []string {
		var ops []transact.Op
		for _, o := range drawnOps.value(s) {
			ops = append(ops, o)
		}
		if !once {
			return outcome(transact.Write(s.ctx, ops...))
		}
		k := datastore.IdempotencyKey(randomHex(8))
		return slices.Concat(outcome(transact.WriteOnce(s.ctx, k, ops...)), outcome(transact.WriteOnce(s.ctx, k, reversed(ops)...)))
	}, "in a transaction (once: %v): %s", once, drawnOps)
}

func (d drawer) transactRead() drawn[step] {
	keys := d.distinctKeys(pick(d, d.partitions...), d.spans)
	return described(func(s side) []string {
		into, gets := make([]maybeItem, len(keys)), make([]transact.Get, len(keys))
		for i, k := range keys {
			gets[i] = s.items.GetOp(k, &into[i])
		}
		words := outcome(transact.Read(s.ctx, gets...))
		for _, filled := range into {
			if record, ok := filled.Get(); ok {
				words = append(words, s.saw(record))
			} else {
				words = append(words, "absent")
			}
		}
		return words
	}, "read %q in a transaction", keys)
}
