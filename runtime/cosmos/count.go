package cosmos

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	syncatomic "sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/celerity-dsgen/dsgen/runtime/cosmos/internal/rest"
	"github.com/celerity-dsgen/dsgen/runtime/driver"
)

// Count has each partition key range count, if the store is given the exact range and the whole filter.
func (t *table) Count(ctx context.Context, q *driver.Query) (n int, next driver.Value, err error) {
	p, err := t.checkedPlan(ctx, q)
	if p == nil {
		return 0, next, err
	}
	if p.rest.Op != 0 || p.widened {
		next, err = t.Query(ctx, q, func(driver.Reader) error {
			n++
			return nil
		})
		return n, next, err
	}
	targets := []rest.Target{{Partition: p.partition}}
	if p.partition == "" {
		ranges, err := t.container.Ranges(ctx)
		if err != nil {
			return 0, next, err
		}
		targets = nil
		for _, id := range ranges {
			targets = append(targets, rest.Target{Range: id})
		}
	}
	query := p.parameters.body("SELECT VALUE COUNT(1) FROM c WHERE " + strings.Join(slices.Concat(p.where, p.sieve), " AND "))
	var total syncatomic.Int64
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(concurrency)
	for _, target := range targets {
		group.Go(func() error { return t.countIn(ctx, target, query, &total) })
	}
	err = group.Wait()
	return int(total.Load()), next, err
}

var errNoCount = errors.New("a reply from Cosmos DB holds no count")

// countIn adds up a target's pages, since the store may stop part of the way and give the count so far.
func (t *table) countIn(ctx context.Context, target rest.Target, query []byte, total *syncatomic.Int64) error {
	for continuation, first := "", true; first || continuation != ""; first = false {
		text, next, err := t.container.Query(ctx, target, query, pageItems, continuation)
		if err != nil {
			return err
		}
		var page struct{ Documents []int64 }
		if json.Unmarshal(text, &page) != nil || page.Documents == nil {
			return errNoCount
		}
		for _, n := range page.Documents {
			total.Add(n)
		}
		continuation = next
	}
	return nil
}
