package drivertest

import (
	"context"

	"github.com/celerity-dsgen/dsgen/internal/faultproxy"
	"github.com/celerity-dsgen/dsgen/runtime/driver"
	"github.com/celerity-dsgen/dsgen/runtime/drivertest/internal/fixture"
)

// A saboteur breaks the requests of its client: on the wire, or for a store without one
// through [Harness.FailNextWrite].
type saboteur struct {
	*env
	client *fixture.Client
	proxy  *faultproxy.Proxy // nil without a network
	// afterFailure runs when a write without a network has failed.
	afterFailure func()
}

func (e *env) needProxy() {
	if e.h.OpenAt == nil {
		e.Skip("the harness has no OpenAt")
	}
}

// needFault skips the case if the harness cannot bring about the fault.
func (e *env) needFault(kind faultproxy.Kind) {
	if e.h.FailNextWrite == nil || (kind != faultproxy.DropRequest && kind != faultproxy.DropReply) {
		e.needProxy()
	}
	if kind == faultproxy.Throttle && e.h.Throttle == nil {
		e.Skip("the harness has no Throttle")
	}
}

func (e *env) newSaboteur(kind faultproxy.Kind) *saboteur {
	e.needFault(kind)
	s := &saboteur{env: e}
	if e.h.OpenAt == nil {
		s.client = e.through(func(t driver.Table) driver.Table { return watchedTable{t, s} })
		return s
	}
	s.proxy = e.startProxy()
	s.client = e.client(e.h.OpenAt(e.T, s.proxy.Addr()))
	return s
}

func (e *env) startProxy() *faultproxy.Proxy {
	e.Helper()
	proxy, err := faultproxy.Start(e.h.Addr)
	e.ok(err)
	e.Cleanup(proxy.Close)
	return proxy
}

// points makes a call, and returns at how many points it could have been broken.
func (s *saboteur) points(call func() error) int {
	s.Helper()
	if s.proxy == nil {
		s.ok(call())
		return 1
	}
	before := s.proxy.Exchanges()
	s.ok(call())
	return s.proxy.Exchanges() - before
}

// strike makes a call under a fault. It returns, once the store has done all that it will,
// whether the fault came about and what the caller was told.
func (s *saboteur) strike(fault faultproxy.Fault, call func() error) (struck bool, told error) {
	if s.proxy != nil {
		fault.Refusal = s.h.Throttle
		trap := s.proxy.Arm(fault)
		told = call()
		return trap.Finish(), told
	}
	s.h.FailNextWrite(s.driver, fault.Kind == faultproxy.DropReply)
	s.afterFailure = func() {
		if !struck && fault.Meanwhile != nil {
			fault.Meanwhile()
		}
		struck = true
	}
	told = call()
	s.afterFailure = nil
	return struck, told
}

// watchedTable lets a saboteur act between a write's failure and what the runtime does about it.
type watchedTable struct {
	driver.Table
	saboteur *saboteur
}

func (t watchedTable) Write(ctx context.Context, w *driver.Write) (string, error) {
	revision, err := t.Table.Write(ctx, w)
	return revision, t.watch(err)
}

func (t watchedTable) BatchWrite(ctx context.Context, writes []driver.Write) ([]int, error) {
	left, err := t.Table.BatchWrite(ctx, writes)
	return left, t.watch(err)
}

func (t watchedTable) AtomicWrite(ctx context.Context, writes []driver.Write, receipt *driver.Receipt) error {
	return t.watch(t.Table.AtomicWrite(ctx, writes, receipt))
}

// Declare passes on all but Counts, so the methods below are called only where the table has them.
func (t watchedTable) Declare() (d driver.Declaration) {
	if capable, ok := t.Table.(driver.Capable); ok {
		d = capable.Declare()
	}
	d.Abilities &^= driver.Counts
	return d
}

func (t watchedTable) UpdateAndGet(ctx context.Context, w *driver.Write) (driver.Item, error) {
	written, err := t.Table.(driver.Returner).UpdateAndGet(ctx, w)
	return written, t.watch(err)
}

func (t watchedTable) CheckSpan(tables []driver.Schema, keys []driver.Key) error {
	return t.Table.(driver.Transactor).CheckSpan(tables, keys)
}

func (t watchedTable) TransactWrite(ctx context.Context, tables []driver.Schema, writes []driver.Write, receipt *driver.Receipt) error {
	return t.watch(t.Table.(driver.Transactor).TransactWrite(ctx, tables, writes, receipt))
}

func (t watchedTable) TransactRead(ctx context.Context, tables []driver.Schema, keys []driver.Key) ([]driver.Item, error) {
	return t.Table.(driver.Transactor).TransactRead(ctx, tables, keys)
}

func (t watchedTable) watch(err error) error {
	if err != nil && t.saboteur.afterFailure != nil {
		t.saboteur.afterFailure()
	}
	return err
}
