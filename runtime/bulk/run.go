package bulk

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"

	"github.com/celerity-dsgen/dsgen/runtime/datastore"
	"github.com/celerity-dsgen/dsgen/runtime/internal/box"
	"github.com/celerity-dsgen/dsgen/runtime/internal/engine"
)

const defaultWorkers = 4

// writer makes one attempt at an item.
type writer[T any] func(ctx context.Context, item T, guard datastore.Precondition[T]) error

type job[T any] struct {
	tally
	name  string
	query datastore.Query[T]
	write writer[T]
	pace  *rate.Limiter
}

func run[T any](ctx context.Context, name string, selection Selection[T], keysOnly bool, options Options, write writer[T]) (Counts, error) {
	j := &job[T]{tally: tally{onError: options.OnError}, name: name, write: write, pace: rate.NewLimiter(cmp.Or(rate.Limit(options.Rate), rate.Inf), 1)}
	switch s := selection.(type) {
	case datastore.Scan[T]:
		j.query = datastore.Query[T](s)
	case interface {
		Filter(...datastore.Condition[T]) datastore.Query[T]
	}:
		j.query = s.Filter()
	default:
		return Counts{}, engine.Invalid("%s: a %T is no query or scan", name, selection)
	}
	if options.Workers < 0 || !(options.Rate >= 0) {
		return Counts{}, engine.Invalid("%s: Workers and Rate are 0 or more", name)
	}
	if keysOnly {
		j.query = j.query.Project()
	}
	for cursor := options.From; ; {
		var err error
		if cursor, err = j.page(ctx, cursor, cmp.Or(options.Workers, defaultWorkers)); err == nil && options.Checkpoint != nil {
			err = options.Checkpoint(cursor, j.counts)
		}
		if err != nil || cursor == "" {
			return j.counts, err
		}
	}
}

// page deals with each item of one page. After a failure it starts no more writes, but lets
// those under way finish, since cancelling one would leave its outcome unknown.
func (j *job[T]) page(ctx context.Context, cursor datastore.Cursor, workers int) (next datastore.Cursor, _ error) {
	if err := j.wait(ctx); err != nil {
		return "", err
	}
	page, err := j.query.Page(ctx, cursor)
	undecoded := decodeErrors(err)
	if err != nil && undecoded == nil {
		return "", err
	}
	for _, err := range undecoded {
		j.count(box.Open(j.query).Query.Table().Wrap(j.name, err))
	}
	var taken atomic.Int64
	var wg sync.WaitGroup
	for range min(workers, len(page.Records)) {
		wg.Go(func() {
			for i := int(taken.Add(1)) - 1; i < len(page.Records) && !j.hasFailed(); i = int(taken.Add(1)) - 1 {
				j.count(j.item(ctx, page.Records[i]))
			}
		})
	}
	wg.Wait()
	return page.Next, j.err
}

// item writes one item, and reads it again for as long as rivals get there first.
func (j *job[T]) item(ctx context.Context, record datastore.Record[T]) error {
	from := box.Open(j.query)
	table, key, stale := from.Query.Table(), box.Open(record.Revision).Key(), false
	// The revision alone would do, but for other programs that write without renewing it.
	matches := datastore.If(box.Seal[datastore.Condition[T]](new(from.Query.Selection())))
	err := table.Contend(ctx, j.name, func() (lost bool, err error) {
		if err := j.wait(ctx); err != nil {
			return false, err
		}
		if stale {
			if record, err = engine.Reread(ctx, from, key); errors.Is(err, datastore.ErrNotFound) {
				return false, changeError{ErrSkip}
			} else if err != nil {
				return false, table.Wrap(j.name, err)
			}
		}
		err = j.write(ctx, record.Item, func(g *datastore.Guard[T]) {
			datastore.IfUnchanged(record.Revision)(g)
			matches(g)
		})
		_, own := err.(changeError) //nolint:errorlint // Only Modify makes one, and returns it bare.
		stale = !own && errors.Is(err, datastore.ErrConditionFailed)
		return stale, err
	})
	if err != nil {
		return fmt.Errorf("the item with %s: %w", table.Describe(key), err)
	}
	return nil
}

// wait is like the limiter's own, whose error before a deadline would not be the context's.
func (j *job[T]) wait(ctx context.Context) error {
	if delay := j.pace.Reserve().Delay(); delay > 0 {
		select {
		case <-time.After(delay):
		case <-ctx.Done():
		}
	}
	return ctx.Err()
}
