package memory

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/celerity-dsgen/dsgen/runtime/driver"
)

// controls are the settings with which a test makes the store misbehave.
type controls struct {
	holds      atomic.Int64
	shortPages atomic.Bool
	pages      atomic.Uint64
	clock      atomic.Pointer[time.Time]
	feeds      atomic.Pointer[Feed] // the newest, which leads to the others
	hook       atomic.Pointer[func(context.Context, Request) error]

	faultsMu sync.Mutex
	faults   []fault
}

// fault is what becomes of one write request. The zero fault lets it through.
type fault struct {
	err     error
	applied bool
}

// HoldIndexes makes index queries see the items as they are now, whatever is written,
// until release is called. Reads of the tables themselves are not affected.
func (d *Driver) HoldIndexes() (release func()) {
	d.controls.holds.Add(1)
	return sync.OnceFunc(func() {
		if d.controls.holds.Add(-1) > 0 {
			return
		}
		d.mu.Lock()
		tables := slices.Collect(maps.Values(d.tables))
		d.mu.Unlock()
		for _, t := range tables {
			t.releaseIndexes()
		}
	})
}

// ServeShortPages makes each page hold at most one record, and every other page none
// although it has a cursor, as a real store's pages may.
func (d *Driver) ServeShortPages(on bool) {
	d.controls.pages.Store(0)
	d.controls.shortPages.Store(on)
}

// FailNextWrite makes the next write request fail with err before it applies.
// Faults queue up: each call is for one more request.
func (d *Driver) FailNextWrite(err error) { d.controls.queue(fault{err: err}) }

// LoseNextReply makes the next write request apply, and then fail with err as if its reply
// were lost. The runtime treats that as it does on any store: the caller gets success if
// the write can be found, and otherwise ErrOutcomeUnknown wrapping err.
func (d *Driver) LoseNextReply(err error) {
	d.controls.queue(fault{fmt.Errorf("%w: %w", driver.ErrOutcomeUnknown, err), true})
}

// SetClock stops the store's clock at now, or with the zero time lets it run again. The
// clock decides which items RemoveExpired deletes, and when an idempotency key is forgotten.
func (d *Driver) SetClock(now time.Time) { d.controls.clock.Store(&now) }

func (c *controls) now() time.Time {
	if stopped := c.clock.Load(); stopped != nil && !stopped.IsZero() {
		return *stopped
	}
	return time.Now()
}

func (c *controls) queue(f fault) {
	c.faultsMu.Lock()
	defer c.faultsMu.Unlock()
	c.faults = append(c.faults, f)
}

// request runs one write request, under the next fault if there is one.
func (c *controls) request(apply func() error) error {
	var f fault
	c.faultsMu.Lock()
	if len(c.faults) > 0 {
		f, c.faults = c.faults[0], c.faults[1:]
	}
	c.faultsMu.Unlock()
	if f.err == nil {
		return apply()
	}
	if f.applied {
		_ = apply() // Its answer is what gets lost.
	}
	return f.err
}
