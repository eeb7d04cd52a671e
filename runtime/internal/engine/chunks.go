package engine

import (
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/celerity-dsgen/dsgen/runtime/driver"
)

// maxChunkSize keeps a request under every store's limit, the lowest being Firestore's 10 MB.
const maxChunkSize = 8 << 20

var errLeftOver = driver.Transient(errors.New("the store left work unprocessed"))

// split divides the places 0 to n-1 into chunks of at most maxLength, unless that is 0.
func split(n, maxLength int, sizeOf func(int) int) (chunks [][]int) {
	places, start, total := sequence(n), 0, 0
	for i := range places {
		size := sizeOf(i)
		if i > start && (i-start == maxLength || total+size > maxChunkSize) {
			chunks, start, total = append(chunks, places[start:i:i]), i, 0
		}
		total += size
	}
	if start < n {
		chunks = append(chunks, places[start:])
	}
	return chunks
}

// runChunks runs a few chunks at a time, and starts no more once one leaves work undone.
// It returns the places left, in order, and the errors of the chunks that left them.
func runChunks(chunks [][]int, concurrency int, run func(chunk int) (left []int, err error)) ([]int, error) {
	left, errs := slices.Clone(chunks), make([]error, len(chunks))
	var next atomic.Int64
	var failed atomic.Bool
	work := func() {
		for !failed.Load() {
			i := int(next.Add(1)) - 1
			if i >= len(chunks) {
				return
			}
			var err error
			if left[i], err = run(i); len(left[i]) > 0 {
				errs[i] = err
				failed.Store(true)
			}
		}
	}
	var wg sync.WaitGroup
	for range min(concurrency, len(chunks)) - 1 {
		wg.Go(work)
	}
	work()
	wg.Wait()
	all := slices.Concat(left...)
	slices.Sort(all)
	return all, errors.Join(errs...)
}

// drain sends places until none is left. Like a driver's BatchWrite, send answers with
// places in its own argument. Progress earns fresh attempts.
func drain(ctx context.Context, places []int, send func([]int) (left []int, err error)) ([]int, error) {
	var b backoff
	for {
		if err := ctx.Err(); err != nil {
			return places, err
		}
		left, err := send(places)
		if err == nil && len(left) == 0 {
			return nil, nil
		}
		if len(left) > 0 && len(left) < len(places) {
			places, b = pick(places, left), backoff{}
			slices.Sort(places)
		}
		if err == nil {
			err = errLeftOver
		}
		if err = b.wait(ctx, err); err != nil {
			return places, err
		}
	}
}

func sequence(n int) []int {
	places := make([]int, n)
	for i := range places {
		places[i] = i
	}
	return places
}

// pick returns the elements at the given places, or nil for none.
func pick[E any](elements []E, places []int) []E {
	picked := slices.Grow([]E(nil), len(places))
	for _, place := range places {
		picked = append(picked, elements[place])
	}
	return picked
}

// view is like pick for places that ascend, and copies nothing if they have no gap, as on a first attempt.
func view[E any](elements []E, places []int) []E {
	if first, end := places[0], places[len(places)-1]+1; end-first == len(places) {
		return elements[first:end:end]
	}
	return pick(elements, places)
}
