package dynamodb

import (
	"context"

	"github.com/celerity-dsgen/dsgen/runtime/driver"
)

// Count implements [driver.Counter]. It reads the items only for a filter that DynamoDB cannot be trusted with.
func (t *table) Count(ctx context.Context, q *driver.Query) (n int, next driver.Value, err error) {
	unlimited := *q
	unlimited.Limit = 0
	p := page{table: t, Query: &unlimited, read: func(driver.Reader) error { return nil }}
	if q.Index != nil {
		p.coverage = t.coverageOf(q.Index)
	}
	// An index's filter sees only the fields that it projects.
	if p.counting = q.Index == nil || q.Filter.Op == 0 || p.coverage == whole; p.counting {
		next, err = p.request(ctx, q.After, 0)
	} else {
		next, err = p.fetch(ctx, q.After, 0)
	}
	return p.count, next, err
}

// selectsCount reports whether the request that was written asks for the count alone.
func (p *page) selectsCount() bool { return p.counting && p.local.Op == 0 }
