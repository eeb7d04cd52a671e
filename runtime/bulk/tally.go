package bulk

import (
	"errors"
	"sync"

	"github.com/celerity-dsgen/dsgen/runtime/datastore"
)

// tally gathers the outcomes of a run's items.
type tally struct {
	onError func(error) error

	mu     sync.Mutex
	counts Counts
	// err ends the run. A write that was under way by then adds its own.
	err error
}

// changeError is the error of the caller's function, which says nothing about the store whatever it wraps.
type changeError struct{ error }

func (c changeError) Unwrap() error { return c.error }

func (t *tally) count(err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	switch {
	case err == nil:
		t.counts.Written++
		return
	case errors.Is(err, ErrSkip):
		t.counts.Skipped++
		return
	case t.onError != nil && t.err == nil && isItemsFault(err):
		if err = t.onError(err); err == nil {
			t.counts.Failed++
			return
		}
	}
	if t.err == nil {
		t.err = err
	} else if errors.Is(err, datastore.ErrOutcomeUnknown) {
		t.err = errors.Join(t.err, err)
	}
}

func (t *tally) hasFailed() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.err != nil
}

// isItemsFault reports whether an error says that this item was not written, and nothing about the next.
func isItemsFault(err error) bool {
	if _, ok := errors.AsType[changeError](err); ok {
		return true
	}
	return !errors.Is(err, datastore.ErrOutcomeUnknown) && (decodeErrors(err) != nil ||
		errors.Is(err, datastore.ErrCannotUpdate) || errors.Is(err, datastore.ErrInvalidArgument) || errors.Is(err, datastore.ErrNotSupported))
}

// decodeErrors returns the error of each item that a read could not decode.
func decodeErrors(err error) (all []error) {
	switch err := err.(type) { //nolint:errorlint // It walks the tree itself, to find every one.
	case *datastore.DecodeError:
		return []error{err}
	case interface{ Unwrap() error }:
		return decodeErrors(err.Unwrap())
	case interface{ Unwrap() []error }:
		for _, inner := range err.Unwrap() {
			all = append(all, decodeErrors(inner)...)
		}
	}
	return all
}
