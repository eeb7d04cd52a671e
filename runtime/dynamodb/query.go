package dynamodb

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/celerity-dsgen/dsgen/runtime/driver"
	"github.com/celerity-dsgen/dsgen/runtime/driver/eval"
	"github.com/celerity-dsgen/dsgen/runtime/internal/dynamodb/wire"
	"github.com/celerity-dsgen/dsgen/runtime/internal/limit"
)

// DynamoDB's limit counts items before the filter. So a filtered page starts with a modest
// window, which costs little if most items match, and widens it while few do.
const (
	leastWindow = 16
	widening    = 8
)

// page is one call of Query, which may take several requests.
type page struct {
	*table
	*driver.Query
	read func(driver.Reader) error

	coverage coverage         // of the index
	local    driver.Condition // the part of the filter that DynamoDB is not given
	count    int              // the items handed over
	counting bool             // whether their number would do
}

// Query implements [driver.Table].
func (t *table) Query(ctx context.Context, q *driver.Query, read func(driver.Reader) error) (next driver.Value, err error) {
	p := page{table: t, Query: q, read: read}
	if q.Index != nil {
		p.coverage = t.coverageOf(q.Index)
	}
	if q.Filter.Op == 0 || q.Limit == 0 {
		return p.fetch(ctx, q.After, q.Limit)
	}
	next = q.After
	first := min(max(q.Limit, leastWindow), math.MaxInt32/widening)
	for _, window := range [...]int{first, first * widening, 0} {
		if next, err = p.fetch(ctx, next, window); next.Kind() == driver.Absent || 2*p.count >= q.Limit {
			break
		}
	}
	return next, err
}

// fetch has DynamoDB look at up to window items, or at 1 MB of them if that is 0.
func (p *page) fetch(ctx context.Context, after driver.Value, window int) (next driver.Value, err error) {
	if p.coverage != partial {
		if next, err = p.request(ctx, after, window); p.coverage != partial {
			return next, err
		}
	}
	return p.fetchThroughTable(ctx, after, window)
}

// request sends one query or scan. If that shows the index to be partial, it hands over nothing.
func (p *page) request(ctx context.Context, after driver.Value, window int) (next driver.Value, err error) {
	op := query
	if p.Partition.Kind() == driver.Absent {
		op = scan
	}
	x := newExchange(op)
	defer x.release()
	p.appendRequest(x, after, window)
	err = p.send(ctx, x)
	if p.Index != nil && p.coverage != partial && !p.counting {
		if p.learn(ctx, x, err); p.coverage == partial {
			return driver.Value{}, nil
		}
	}
	if err != nil {
		if after.Kind() != driver.Absent && errorCode(err) == validationException &&
			(isPastLimits(after) || mentions(errorMessage(err), "starting key")) {
			err = fmt.Errorf("%w: %w", driver.ErrInvalidCursor, err)
		}
		return driver.Value{}, err
	}
	var cut driver.Value
	r, answered := &x.reader, false
	for name := range r.Members() {
		switch {
		case name == "Count" && p.selectsCount():
			answered = true
			p.count += r.Int()
		case name == "Items" && !p.selectsCount():
			answered = true
			if cut, err = p.readItems(r); err != nil {
				return driver.Value{}, err
			}
		case name != "LastEvaluatedKey":
			r.Skip()
		case !r.Null():
			next = r.Item().Fields
		}
	}
	switch {
	case r.End() != nil:
		return driver.Value{}, driver.Transient(r.Err())
	case !answered:
		return driver.Value{}, driver.Transient(errStrayReply)
	case cut.Kind() != driver.Absent:
		return cut, nil
	case next == driver.EmptyObject():
		return driver.Value{}, nil
	default:
		return next, nil
	}
}

// isPastLimits reports whether a position has a value that no call could send as a key. Another
// program may have stored it, so this only explains a refusal, whose words vary with the value and the server.
func isPastLimits(position driver.Value) bool {
	for _, v := range position.All() {
		if v.Text() == "" || len(v.Text()) > limit.KeySize || v.Kind() == driver.Number && limit.Number(v) != nil {
			return true
		}
	}
	return false
}

// readItems hands over the matches up to the limit. If items are left, it returns the last one handed over.
func (p *page) readItems(r *wire.Reader) (cut driver.Value, err error) {
	var last driver.Value
	for range r.Elements() {
		if last.Kind() != driver.Absent {
			cut = last
			r.Skip()
			continue
		}
		if p.local.Op == 0 {
			err = readItem(r, p.read)
		} else if item := r.Item(); r.Err() == nil && eval.Matches(p.local, item.Fields) {
			var match driver.ItemReader
			match.Reset(item)
			err = p.read(&match)
		} else {
			continue
		}
		if err != nil {
			return driver.Value{}, err
		}
		if p.count++; p.count == p.Limit && p.Filter.Op != 0 { // Without a filter, DynamoDB keeps to the limit.
			r.Rewind()
			item, _ := driver.ReadItem(r) // The caller checks the reader's error.
			last = item.Fields
		}
	}
	return cut, nil
}

func (p *page) appendRequest(x *exchange, after driver.Value, window int) {
	b, e := &x.request, x.scratch.reset(p.alternator)
	p.appendName(b)
	keys := p.schema.Keys
	if p.Index != nil {
		keys, x.index = p.Index.Keys, p.Index.Name
		b.Next(`"IndexName":`)
		b.String(p.Index.Name)
	} else if !p.eventual {
		b.Next(`"ConsistentRead":true`)
	}
	if window > 0 {
		b.Next(`"Limit":`)
		b.Bytes = strconv.AppendInt(b.Bytes, int64(min(window, math.MaxInt32)), 10)
	}
	if after.Kind() != driver.Absent {
		b.Next(`"ExclusiveStartKey":`)
		b.Item(after, "")
	}
	if p.Segments > 0 {
		b.Next(`"Segment":` + strconv.Itoa(p.Segment) + `,"TotalSegments":` + strconv.Itoa(p.Segments))
	}
	var barred []driver.KeyField
	if p.Partition.Kind() != driver.Absent {
		barred = keys.Fields()
		if implied := p.impliedSort(keys); p.alternator && keys.Sort.Kind == driver.Absent && implied.Kind != driver.Absent {
			barred = append(barred, implied)
		}
		e.write("# = :", driver.Path{keys.Partition.Name}, p.Partition)
		if p.Range.Op != 0 {
			e.and(e.template(p.Range.Op), driver.Path{keys.Sort.Name}, p.Range.Value, p.Range.High)
		}
		e.flush(b, `"KeyConditionExpression":`)
		if p.Descending {
			b.Next(`"ScanIndexForward":false`)
		}
	}
	p.writeFilter(e, barred)
	e.flush(b, `"FilterExpression":`)
	if p.selectsCount() {
		b.Next(`"Select":"COUNT"`)
	} else if p.writeProjection(e); len(e.text) == 0 && p.Index != nil && p.coverage != partial {
		b.Next(`"Select":"ALL_ATTRIBUTES"`)
	}
	e.flush(b, `"ProjectionExpression":`)
	e.finish(b)
}

// impliedSort returns the key of the table by which Alternator sorts an index of one field, if there
// is one to spare. It takes that for the index's sort key.
func (t *table) impliedSort(index driver.Keys) driver.KeyField {
	if index.Partition != t.schema.Partition {
		return t.schema.Partition
	}
	return t.schema.Sort
}

// writeFilter gives DynamoDB the terms that it takes, and keeps the rest to evaluate here.
// It refuses a filter on the keys of what is queried.
func (p *page) writeFilter(e *expressions, barred []driver.KeyField) {
	if p.Filter.Op == 0 {
		return
	}
	terms := []driver.Condition{p.Filter}
	if p.Filter.Op == driver.And {
		terms = p.Filter.Terms
	}
	isBarred := func(term driver.Condition) bool {
		fields := appendFields(nil, term)
		return p.mayBeLocal() || slices.ContainsFunc(barred, func(key driver.KeyField) bool { return slices.Contains(fields, key.Name) })
	}
	p.local = driver.Condition{}
	for _, term := range terms {
		if isBarred(term) {
			p.local = driver.Condition{Op: driver.And, Terms: append(p.local.Terms, term)}
		}
	}
	e.check(p.local)
	for _, term := range terms {
		if p.local.Op == 0 || !isBarred(term) {
			e.join(" AND ")
			e.condition(term)
		}
	}
	if !e.fits() {
		e.discard()
		p.local = p.Filter
	}
}

// writeProjection asks for the caller's fields, the revision and what the filter needs here.
// If they are too many to name, whole items do as well.
func (p *page) writeProjection(e *expressions) {
	if p.Fields == nil || !p.mayNameFields() {
		return
	}
	for _, name := range appendFields(append(slices.Clip(p.Fields), driver.RevisionField), p.local) {
		e.join(",")
		e.write("#", driver.Path{name})
	}
	if e.operators = 0; !e.fits() {
		e.discard()
	}
}

// appendFields adds the top-level fields that a condition names, unless they are there.
func appendFields(fields []string, c driver.Condition) []string {
	if len(c.Path) > 0 {
		place(&fields, c.Path[0])
	}
	for _, term := range c.Terms {
		fields = appendFields(fields, term)
	}
	return fields
}
