package engine

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/celerity-dsgen/dsgen/runtime/driver"
)

const (
	// A call stops once this many of its requests have failed, as by throttling. Those that a store's
	// client repeats by itself count too, so only the client's last round can go past this.
	maxAttempts    = 8
	transientPause = 20 * time.Millisecond
	// A lost race is tried for a time instead, since each loss is another writer's progress.
	raceTime  = 30 * time.Second
	racePause = 2 * time.Millisecond
	maxPause  = time.Second
)

// backoff paces the attempts of one call. The zero value is ready for use.
type backoff struct {
	failures, races int
	firstRace       time.Time
}

// wait pauses and returns nil if the call that failed with err should be made again.
// Otherwise it returns the error to report.
func (b *backoff) wait(ctx context.Context, err error) error {
	switch {
	case outcomeUnknown(err):
		return lastOf{err, b.failures + attemptsBehind(err)}
	case errors.Is(err, driver.ErrContended):
		if b.races++; b.races == 1 {
			b.firstRace = time.Now()
		} else if time.Since(b.firstRace) >= raceTime {
			return fmt.Errorf("gave up after %v: %w", raceTime, err)
		}
		return pause(ctx, racePause, b.races, err)
	case driver.IsTransient(err):
		return b.afterFailure(ctx, err)
	default:
		return err
	}
}

func (b *backoff) afterFailure(ctx context.Context, err error) error {
	b.failures += attemptsBehind(err)
	if all := spent(ctx) + b.failures; all >= maxAttempts {
		return fmt.Errorf("gave up after %d attempts: %w", all, err)
	}
	return pause(ctx, transientPause, b.failures, err)
}

// retried is an error that stands for several failed requests. A driver returns one where its
// client has made attempts of its own.
type retried interface {
	error
	Attempts() int
}

func attemptsBehind(err error) int {
	if r, ok := errors.AsType[retried](err); ok {
		return max(r.Attempts(), 1)
	}
	return 1
}

// lastOf is the error of the last of several attempts.
type lastOf struct {
	error
	attempts int
}

func (l lastOf) Unwrap() error { return l.error }

func (l lastOf) Attempts() int { return l.attempts }

type spentKey struct{}

// afterLoss returns the context in which to settle a write whose reply was lost. Each request
// under it is still made, but is repeated only within the attempts that the write has left.
func afterLoss(ctx context.Context, lost error) context.Context {
	return context.WithValue(ctx, spentKey{}, spent(ctx)+attemptsBehind(lost))
}

func spent(ctx context.Context) int {
	attempts, _ := ctx.Value(spentKey{}).(int)
	return attempts
}

// unsettled adds to a lost reply why the item could not be read back, such as a missing right.
// It keeps only the text, since what became of the read says nothing about the write.
func unsettled(lost, readErr error) error {
	return fmt.Errorf("%w; reading it back failed: %s", lost, readErr.Error())
}

// pause sleeps for a random part of a span that doubles with each attempt.
func pause(ctx context.Context, first time.Duration, attempt int, cause error) error {
	timer := time.NewTimer(rand.N(min(first<<min(attempt-1, 16), maxPause)))
	defer timer.Stop()
	select {
	case <-timer.C:
		return nil
	case <-ctx.Done():
		return fmt.Errorf("%w, after: %w", ctx.Err(), cause)
	}
}

// ready returns the reason, if there is one, not to make a request.
func (t *Table) ready(ctx context.Context) error {
	if t.err != nil {
		return t.err
	}
	return ctx.Err()
}

// call makes a request until it succeeds, fails for good, or has used its attempts or its time.
func (t *Table) call(ctx context.Context, request func(*store) error) error {
	var b backoff
	for {
		if err := t.ready(ctx); err != nil {
			return err
		}
		err := request(t.store())
		if err == nil {
			return nil
		}
		if err = b.wait(ctx, err); err != nil {
			return err
		}
	}
}

// Contend calls try for as long as it loses a race, within the time for that. It returns
// try's own error untouched, whatever that wraps.
func (t *Table) Contend(ctx context.Context, method string, try func() (lost bool, err error)) error {
	var b backoff
	for {
		lost, err := try()
		if !lost {
			return err
		}
		if err := b.wait(ctx, driver.ErrContended); err != nil {
			return t.Wrap(method, err)
		}
	}
}
