package drivertest

import (
	"context"
	"errors"
	"time"

	"go.uber.org/goleak"

	"github.com/celerity-dsgen/dsgen/internal/faultproxy"
	"github.com/celerity-dsgen/dsgen/runtime/drivertest/internal/fixture"
)

// wantNoLeak runs calls on a driver of their own, and checks that they leave neither a
// goroutine behind nor more connections than a pool would keep. The proxy is nil without a network.
func (e *env) wantNoLeak(calls func(*env, *fixture.ItemsRepository, *faultproxy.Proxy)) {
	const pooled = 8
	before := goleak.IgnoreCurrent()
	e.run("calls", func(e *env) {
		if e.h.OpenAt == nil {
			calls(e, e.items, nil)
			return
		}
		proxy := e.startProxy()
		calls(e, e.client(e.h.OpenAt(e.T, proxy.Addr())).Items, proxy)
		for deadline := time.Now().Add(10 * time.Second); proxy.Connections() > pooled; time.Sleep(10 * time.Millisecond) {
			if time.Now().After(deadline) {
				e.Fatalf("%d connections are open after calls that came one at a time", proxy.Connections())
			}
		}
	})
	err := goleak.Find(before)
	for deadline := time.Now().Add(10 * time.Second); err != nil && time.Now().Before(deadline); {
		err = goleak.Find(before)
	}
	e.ok(err)
}

func (e *env) wantCancelled(c call, err error) {
	e.Helper()
	if !errors.Is(err, context.Canceled) {
		e.Errorf("%s returned %v, want the context's error", c.name, err)
	}
}

var cancelCases = []testCase{
	{"Cancel/BeforeACall", func(e *env) {
		rev := e.put(newItem("k"))
		ctx, cancel := context.WithCancel(e.ctx)
		cancel()
		for _, c := range e.everyCall() {
			e.wantCancelled(c, c.send(ctx, e.items))
		}
		equal(e, "whether the item is as it was", e.revision("k") == rev, true)
	}},
	{"Cancel/DuringACall", func(e *env) {
		e.needProxy()
		e.put(newItem("k"))
		e.wantNoLeak(func(e *env, items *fixture.ItemsRepository, proxy *faultproxy.Proxy) {
			for _, c := range e.everyCall() {
				// The stall may catch a late message of the call before, such as its request to cancel, and miss this one.
				var err error
				for tries := 0; err == nil && tries < 3; tries++ {
					// A connection that was not given back would be missed here, before long.
					e.ok(promptly(func() error { return c.send(e.ctx, items) }))
					ctx, cancel := context.WithCancel(e.ctx)
					trap := proxy.Arm(faultproxy.Fault{Kind: faultproxy.Stall, Meanwhile: cancel})
					err = promptly(func() error { return c.send(ctx, items) })
					trap.Finish()
					cancel()
				}
				e.wantCancelled(c, err)
				e.wantDiscreet(err)
			}
		})
	}},
	{"Cancel/LeavingAnIteratorEarly", func(e *env) {
		e.putKeys(numbered(6)...)
		e.wantNoLeak(func(e *env, items *fixture.ItemsRepository, _ *faultproxy.Proxy) {
			for round := range 24 {
				e.ok(promptly(func() error {
					for _, err := range items.Query(partition).PageSize(round % 3).Items(e.ctx) {
						return err
					}
					return errors.New("the query found nothing")
				}))
			}
		})
	}},
	{"Cancel/WhileIterating", func(e *env) {
		e.putKeys(numbered(6)...)
		e.wantNoLeak(func(e *env, items *fixture.ItemsRepository, _ *faultproxy.Proxy) {
			ctx, cancel := context.WithCancel(e.ctx)
			defer cancel()
			var errs []error
			for _, err := range items.Scan().PageSize(2).Items(ctx) {
				cancel()
				if errs = append(errs, err); len(errs) > 3 {
					e.Fatal("the items go on past their page")
				}
			}
			e.wantCancelled(call{name: "Items"}, errors.Join(errs...))
		})
	}},
}
