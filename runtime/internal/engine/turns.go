package engine

import (
	"cmp"
	"container/list"
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/celerity-dsgen/dsgen/runtime/driver"
)

// Calls of one process that read, change and write the same item take turns, since all but one
// would lose a race. A turn is no lock: the guard on the revision is what keeps writes safe. So a
// turn that lasts too long passes to the next call, and a callback that waits for that call, or makes it, cannot deadlock.
const (
	// A turn may last four times as long as the one before it, within these bounds.
	minTurn = 100 * time.Millisecond
	maxTurn = 5 * time.Second
)

type itemID struct {
	store any
	table string
	key   driver.Key
}

// queues holds those of the items that some call has the turn on.
var queues = struct {
	sync.Mutex
	of map[itemID]*queue
}{of: map[itemID]*queue{}}

type queue struct {
	id      itemID
	holder  *turn
	waiting list.List // of *turn
	limit   time.Duration
	timer   *time.Timer // ends the holder's turn, if a call is waiting
}

type turn struct {
	queue   *queue
	granted chan struct{}
	since   time.Time
}

// ContendInTurn is like Contend, for tries that each read and write one item.
func (t *Table) ContendInTurn(ctx context.Context, method string, key driver.Key, try func() (lost bool, err error)) error {
	if t.err != nil {
		return t.Wrap(method, t.err)
	}
	id, again := itemID{cmp.Or[any](t.store().Identity, t.store()), t.Schema.Name, key}, false
	return t.Contend(ctx, method, func() (bool, error) {
		mine, err := await(ctx, id, again)
		if err != nil {
			return false, t.Wrap(method, err)
		}
		defer mine.end()
		again = true
		return try()
	})
}

// await waits for a turn. A call that has had one, and lost to another process, goes first.
func await(ctx context.Context, id itemID, first bool) (*turn, error) {
	queues.Lock()
	q := queues.of[id]
	if q == nil {
		defer queues.Unlock()
		q = &queue{id: id, limit: minTurn}
		queues.of[id], q.holder = q, &turn{queue: q, since: time.Now()}
		return q.holder, nil
	}
	mine, join := &turn{queue: q, granted: make(chan struct{})}, q.waiting.PushBack
	if first {
		join = q.waiting.PushFront
	}
	place := join(mine)
	q.watch()
	queues.Unlock()

	giveUp := time.NewTimer(raceTime)
	defer giveUp.Stop()
	var err error
	select {
	case <-mine.granted:
		return mine, nil
	case <-giveUp.C:
		err = fmt.Errorf("gave up after %v: %w", raceTime, driver.ErrContended)
	case <-ctx.Done():
		err = fmt.Errorf("%w, after: %w", ctx.Err(), driver.ErrContended)
	}
	queues.Lock()
	defer queues.Unlock()
	if q.waiting.Remove(place); q.holder == mine {
		q.pass()
	}
	return nil, err
}

func (mine *turn) end() {
	queues.Lock()
	defer queues.Unlock()
	q := mine.queue
	if q.limit = min(max(4*time.Since(mine.since), minTurn), maxTurn); q.holder == mine {
		q.pass()
	}
}

// pass gives the turn to the next call. The caller holds the lock, as for watch.
func (q *queue) pass() {
	if q.timer != nil {
		q.timer.Stop()
	}
	if q.holder, q.timer = nil, nil; q.waiting.Len() == 0 {
		delete(queues.of, q.id)
		return
	}
	q.holder = q.waiting.Remove(q.waiting.Front()).(*turn)
	q.holder.since = time.Now()
	close(q.holder.granted)
	q.watch()
}

// watch bounds the holder's turn, once a call is waiting for it.
func (q *queue) watch() {
	if q.timer != nil || q.waiting.Len() == 0 {
		return
	}
	holder := q.holder
	q.timer = time.AfterFunc(q.limit-time.Since(holder.since), func() {
		queues.Lock()
		defer queues.Unlock()
		if q.holder == holder {
			q.pass()
		}
	})
}
