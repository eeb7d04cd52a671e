package drivertest

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/celerity-dsgen/dsgen/internal/faultproxy"
	"github.com/celerity-dsgen/dsgen/runtime/datastore"
	"github.com/celerity-dsgen/dsgen/runtime/transact"
)

var faultCases = []testCase{
	{"F1/DroppedRequest", func(e *env) { e.breakEveryWrite(faultproxy.DropRequest) }},
	{"F1/DroppedReply", func(e *env) { e.breakEveryWrite(faultproxy.DropReply) }},
	{"F1/ReplyCutShort", func(e *env) { e.breakEveryWrite(faultproxy.CutReply) }},
	{"F1/ConnectionReset", func(e *env) { e.breakEveryWrite(faultproxy.Reset) }},
	{"F1/RequestArrivesLate", func(e *env) { e.breakEveryWrite(faultproxy.Delay) }},
	{"F1/CallerGivesUpOnAStalledReply", func(e *env) { e.breakEveryWrite(faultproxy.Stall) }},
	{"F1/Throttled", func(e *env) { e.breakEveryWrite(faultproxy.Throttle) }},

	{"F1/FaultOnANewConnection", func(e *env) {
		e.needProxy()
		w := riskyWrite{name: "k", apply: afterHit}
		for point, struck := 0, true; struck; point++ {
			e.run(fmt.Sprint("exchange ", point), func(e *env) {
				struck = false
				s := e.newSaboteur(faultproxy.DropReply)
				_, start := e.reset(w, e.items)
				var told error
				struck, told = s.strike(faultproxy.Fault{Kind: faultproxy.DropReply, After: point}, func() error {
					return errOf(s.client.Items.UpdateItem(e.ctx, key("k"), f.Hits.Increment(1)))
				})
				e.wantTruth(w, told, e.wasApplied(w, start, nil), false)
			})
		}
	}},
	{"F1/ReadsAreRetried", func(e *env) {
		e.needProxy()
		s, sks := e.newSaboteur(faultproxy.DropReply), numbered(20)
		_, keys := putsOf(sks)
		e.putKeys(sks...)
		whole := func(found []datastore.Record[item], err error) error {
			if err == nil && len(found) != len(sks) {
				return fmt.Errorf("got %d of %d items", len(found), len(sks))
			}
			return err
		}
		reads := map[string]func() error{
			"count": func() error {
				n, err := s.client.Items.Query(partition).Count(e.ctx)
				return whole(make([]datastore.Record[item], n), err)
			},
			"get": func() error { return errOf3(s.client.Items.GetItem(e.ctx, keys[0])) },
			"query": func() error {
				page, err := s.client.Items.Query(partition).Take(e.ctx, "", 100)
				return whole(page.Records, err)
			},
			"batch get": func() error {
				found, _, err := s.client.Items.BatchGetItems(e.ctx, keys)
				return whole(found, err)
			},
		}
		if e.runs(riskyWrite{atomic: true, checks: true}) { // Checks alone change nothing, so they are as safe to repeat.
			reads["check"] = func() error {
				return s.client.Items.AtomicWrite(e.ctx, partition, e.items.CheckOp(keys[0], datastore.If(f.Title.Eq("t"))))
			}
		}
		if e.transacts() {
			reads["transaction"] = func() error {
				var first, last maybeItem
				err := transact.Read(e.ctx, s.client.Items.GetOp(keys[0], &first), s.client.Items.GetOp(keys[len(keys)-1], &last))
				if err == nil && (first.IsZero() || last.IsZero()) {
					return errors.New("an item is absent")
				}
				return err
			}
		}
		for name, read := range reads {
			for _, kind := range []faultproxy.Kind{faultproxy.DropRequest, faultproxy.DropReply, faultproxy.CutReply, faultproxy.Reset} {
				e.ok(read())
				if struck, err := s.strike(faultproxy.Fault{Kind: kind}, read); !struck || err != nil {
					e.Errorf("a %s under fault %d, which struck: %v, failed with %v", name, kind, struck, err)
				}
			}
		}
	}},
	{"F1/EveryThirdReplyLost", func(e *env) {
		const calls = 30
		s := e.newSaboteur(faultproxy.DropReply)
		e.put(newItem("counter"))
		sks := numbered(calls)
		for name, send := range map[string]func(i int) error{
			"increments": func(int) error { return errOf(s.client.Items.UpdateItem(e.ctx, key("counter"), f.Hits.Increment(1))) },
			"creates":    func(i int) error { return errOf(s.client.Items.PutItem(e.ctx, newItem(sks[i]), datastore.IfNotExists)) },
		} {
			var points, lost, failed int
			for i := range calls {
				call := func() error { return send(i) }
				if i%3 < 2 {
					points = s.points(call)
					continue
				}
				struck, told := s.strike(faultproxy.Fault{Kind: faultproxy.DropReply, After: points - 1}, call)
				if struck {
					lost++
				}
				if told != nil {
					failed++
				}
			}
			e.Logf("%d %s: %d replies lost, %d reported as failed", calls, name, lost, failed)
			if lost == 0 || failed > 0 {
				e.Error("want lost replies, and no failure")
			}
		}
		e.Logf("%d increments applied", e.item("counter").Hits.Or(0))
		e.wantHits("counter", calls)
		e.wantKeys(e.items.Query(partition).StartsWith("k"), sks...)
	}},
}

// breakEveryWrite breaks each kind of write at each of its points, alone and with a rival.
func (e *env) breakEveryWrite(kind faultproxy.Kind) {
	e.needFault(kind)
	var strikes atomic.Int64
	var group errgroup.Group
	if e.h.OpenAt == nil {
		group.SetLimit(1) // The store has one next write.
	} else {
		group.SetLimit(6) // Much of the time goes to clients that back off.
	}
	for _, w := range riskyWrites() {
		if !e.runs(w) {
			continue
		}
		group.Go(func() error {
			e.run(w.name, func(e *env) { strikes.Add(e.newSaboteur(kind).breakEverywhere(w, kind, false)) })
			e.run(w.name+" with a rival", func(e *env) { strikes.Add(e.newSaboteur(kind).breakEverywhere(w, kind, true)) })
			return nil
		})
	}
	e.ok(group.Wait())
	e.Logf("%d writes broken", strikes.Load())
}

// breakEverywhere tries a write once for each of its points, and returns how often the fault came about.
func (s *saboteur) breakEverywhere(w riskyWrite, kind faultproxy.Kind, withRival bool) (strikes int64) {
	// A fault costs a connection. Undisturbed calls make a new one, and prepare what the
	// driver keeps on it, so that the next call is like any other.
	rehearse := func() int {
		t, _ := s.reset(w, s.client.Items)
		return s.points(func() error { return w.send(t) })
	}
	for point, points := 0, 1; point < points; point++ {
		if points = rehearse(); points > 1 {
			points = rehearse()
		}
		if s.tryFault(w, faultproxy.Fault{Kind: kind, After: point}, withRival) {
			strikes++
		}
	}
	if strikes == 0 {
		s.Error("the fault never came about")
	}
	return strikes
}

// tryFault checks one write under one fault, and reports whether that came about.
func (s *saboteur) tryFault(w riskyWrite, fault faultproxy.Fault, withRival bool) bool {
	t, start := s.reset(w, s.client.Items)
	var cancel context.CancelFunc
	t.ctx, cancel = context.WithCancel(s.ctx)
	defer cancel()

	var r *rival
	rivalDone := make(chan struct{})
	fault.Meanwhile = func() {
		if withRival {
			r = new(rival)
			go func() {
				defer close(rivalDone)
				r.write(s.env, w)
			}()
			// It may be waiting for a lock that the broken write holds until the fault is over.
			select {
			case <-rivalDone:
			case <-time.After(300 * time.Millisecond):
			}
		}
		if fault.Kind == faultproxy.Stall {
			cancel()
		}
	}
	struck, told := s.strike(fault, func() error { return promptly(func() error { return w.send(t) }) })
	if r != nil {
		<-rivalDone
		s.ok(r.err)
	}

	applied := s.wasApplied(w, start, r)
	s.wantTruth(w, told, applied, r != nil && r.found == start)
	refused := errors.Is(told, datastore.ErrConditionFailed)
	switch lostReply := fault.Kind == faultproxy.DropReply || fault.Kind == faultproxy.CutReply; {
	case told == nil || refused:
	case fault.Kind == faultproxy.Stall:
		equal(s.env, "whether the error is the context's", errors.Is(told, context.Canceled), true)
	case fault.Kind == faultproxy.Throttle:
		s.Fatalf("a throttled write was not sent again: %v", told)
	case lostReply && applied && r == nil && !w.traceless:
		s.Fatalf("a write that landed was there to be found, but: %v", told)
	}
	if w.once {
		t.ctx = s.ctx
		s.ok(w.send(t))
		equal(s.env, "whether it is applied after a resend", s.wasApplied(w, start, r), true)
	}
	return struck
}

// wantTruth checks that what the caller was told agrees with what the store did.
func (e *env) wantTruth(w riskyWrite, told error, applied, rivalCameFirst bool) {
	e.Helper()
	switch {
	case told == nil && !applied:
		e.Fatal("a write that did not land was reported as a success")
	case told == nil:
		return
	case errors.Is(told, errMisreported), errors.Is(told, errHung):
		e.Fatal(told)
	case errors.Is(told, datastore.ErrConditionFailed) && !applied && w.guarded && rivalCameFirst:
	case errors.Is(told, datastore.ErrConditionFailed), errors.Is(told, datastore.ErrNotFound),
		errors.Is(told, datastore.ErrCannotUpdate), errors.Is(told, datastore.ErrKeyReused):
		e.Fatalf("a write was reported as refused without cause (applied: %v): %v", applied, told)
	case applied && !errors.Is(told, datastore.ErrOutcomeUnknown):
		e.Fatalf("a write that landed was reported as failed: %v", told)
	}
	e.wantDiscreet(told)
}

var errHung = errors.New("the call did not return")

// promptly keeps a call that hangs from hanging the whole run.
func promptly(call func() error) error {
	done := make(chan error, 1)
	go func() { done <- call() }()
	select {
	case err := <-done:
		return err
	case <-time.After(30 * time.Second):
		return errHung
	}
}
