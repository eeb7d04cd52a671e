package engine

import (
	"context"

	"github.com/celerity-dsgen/dsgen/runtime/driver"
)

// Count returns how many items match.
func (q *Query) Count(ctx context.Context) (total int, err error) {
	request, _, err := q.plan("")
	if err == nil {
		request.Fields = q.countedFields()
	}
	for more := true; more && err == nil; {
		var n int
		var next driver.Value
		err = q.table.call(ctx, func(s *store) (err error) {
			if !q.filter.never {
				n, next, err = q.countPage(ctx, s, request)
			}
			return err
		})
		total, more, request.After = total+n, next.Kind() != driver.Absent, q.trim(next)
	}
	if err != nil {
		return 0, q.wrap("Count", err)
	}
	return total, nil
}

// sifts reports whether the store returns items that only their keys show to be outside the query.
func (q *Query) sifts() bool {
	return q.parts != nil || len(q.implied) > 0 || q.table.Entity != "" && q.table.canImply(q.table.Discriminator)
}

// countedFields returns the least that must be read of an item, where the store cannot count.
func (q *Query) countedFields() (fields []string) {
	for _, field := range q.keyFields() {
		fields = append(fields, field.Name)
	}
	if q.sifts() && q.table.Discriminator != "" {
		fields = appendFields(fields, driver.Condition{Path: driver.Path{q.table.Discriminator}})
	}
	if len(q.implied) > 0 {
		fields = appendFields(fields, q.filter.node)
	}
	return fields
}

// countPage has the store count, if that can take the whole query.
func (q *Query) countPage(ctx context.Context, s *store, request *driver.Query) (n int, next driver.Value, err error) {
	sifts := q.sifts()
	if request.Filter = s.converted(request.Filter); s.counter != nil && s.evaluates(request.Filter) && s.splits(request) && !sifts {
		return s.counter.Count(ctx, request)
	}
	next, err = s.query(ctx, request, q.sift(func(r driver.Reader) error {
		item, err := driver.ReadItem(r)
		if err == nil && (!sifts || q.table.owns(item.Fields)) {
			n++
		}
		return err
	}))
	return n, next, err
}
