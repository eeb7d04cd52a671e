package drivertest

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/celerity-dsgen/dsgen/runtime/datastore"
	"github.com/celerity-dsgen/dsgen/runtime/drivertest/internal/fixture"
)

// A side is one of the two stores that get the same steps.
type side struct {
	*env
	revisions revisions
}

// revisions are the last that a side has seen of each item, which may be stale.
type revisions map[fixture.ItemKey]datastore.Revision[item]

// A step is one operation. It returns what came of it, in words that hold for any store.
type step = func(side) []string

// A guard makes a precondition from what a side knows.
type guard = func(side) precondition

func (d drawer) step() drawn[step] {
	kinds := []func() drawn[step]{
		d.put, d.put, d.put, d.updateItem, d.updateItem, d.updateItem, d.delete, d.get, d.query, d.query, d.scan, d.batchGet, d.batchWrite,
		d.updateAndGet, d.updateOrCreate, d.deleteAndGet,
	}
	if d.misfits {
		kinds = append(kinds, d.plant)
	}
	if d.indexes {
		kinds = append(kinds, d.queryIndex)
	}
	if d.atomic {
		kinds = append(kinds, d.atomicWrite, d.atomicWrite)
	}
	if d.transacts {
		kinds = append(kinds, d.transactWrite, d.transactWrite, d.transactRead)
	}
	return pick(d, kinds...)()
}

// outcome names an error's kinds. Any other error is spelled out, and so differs.
func outcome(err error) []string {
	var words []string
	for _, kind := range contractErrors {
		if errors.Is(err, kind) {
			words = append(words, kind.Error())
		}
	}
	if failed, ok := errors.AsType[*datastore.OpError](err); ok {
		words = append(words, fmt.Sprint("operation ", failed.Index))
	}
	if _, ok := errors.AsType[*datastore.DecodeError](err); ok {
		words = append(words, "an item does not decode")
	}
	if words == nil && err != nil {
		return []string{err.Error()}
	}
	return words
}

// saw notes a record's revision, and spells its item.
func (s side) saw(record datastore.Record[item]) string {
	s.revisions[record.Item.Key()] = record.Revision
	text, err := json.Marshal(record.Item)
	s.ok(err)
	return string(text)
}

func (s side) wrote(k fixture.ItemKey, rev datastore.Revision[item], err error) []string {
	if err == nil {
		s.revisions[k] = rev
	}
	return outcome(err)
}

func (s side) got(it item, rev datastore.Revision[item], err error) []string {
	if err != nil {
		return outcome(err)
	}
	return []string{s.saw(datastore.Record[item]{Item: it, Revision: rev})}
}

func (s side) counted(c countable) []string {
	n, err := c.Count(s.ctx)
	return append(outcome(err), fmt.Sprint(n, " counted"))
}

func (s side) list(l listing[item]) (words []string) {
	for record, err := range l.Items(s.ctx) {
		if err != nil {
			words = append(words, outcome(err)...)
		} else {
			words = append(words, s.saw(record))
		}
	}
	return words
}

func (s side) preconditions(guards []guard) (all []precondition) {
	for _, g := range guards {
		all = append(all, g(s))
	}
	return all
}

// guards draws preconditions, of the kinds that are asked for and on the revision.
func (d drawer) guards(k fixture.ItemKey, onExistence, onFields bool) ([]guard, string) {
	fixed := func(p precondition) guard { return func(side) precondition { return p } }
	return undrawn(several(d, 0, pick(d, 0, 1, 1, 2), func() drawn[guard] {
		options := []drawn[guard]{{func(s side) precondition {
			if rev, ok := s.revisions[k]; ok {
				return datastore.IfUnchanged(rev)
			}
			return datastore.IfUnchanged(datastore.Unrevisioned[item]())
		}, "if unchanged"}}
		if onExistence {
			options = append(options, described(fixed(datastore.IfExists), "if it exists"), described(fixed(datastore.IfNotExists), "if it is missing"))
		}
		if onFields {
			c := d.condition(2)
			options = append(options, slices.Repeat([]drawn[guard]{described(fixed(datastore.If(c.value)), "if %s", c)}, 3)...)
			if onExistence {
				options = append(options, slices.Repeat([]drawn[guard]{described(fixed(datastore.IfAbsentOr(c.value)), "if absent or %s", c)}, 2)...)
			}
		}
		return pick(d, options...)
	}))
}

// fill puts an item under every key, in place of whatever an earlier sequence left.
func (d drawer) fill() drawn[step] {
	var items []drawn[item]
	for _, pk := range d.partitions {
		for _, sk := range d.keys {
			items = append(items, d.item(fixture.ItemKey{PK: pk, SK: sk}))
		}
	}
	puts, text := undrawn(items)
	return described(func(s side) []string {
		return outcome(errOf(s.items.BatchWriteItems(s.ctx, fixture.ItemBatch{Puts: puts})))
	}, "batch put %s", text)
}

func (d drawer) put() drawn[step] {
	k := d.key()
	it := d.item(k)
	guards, text := d.guards(k, true, true)
	return described(func(s side) []string {
		rev, err := s.items.PutItem(s.ctx, it.value, s.preconditions(guards)...)
		return s.wrote(k, rev, err)
	}, "put %s %s", it, text)
}

func (d drawer) plant() drawn[step] {
	k := d.key()
	fields := map[string]any{"pk": k.PK, "sk": k.SK}
	for range 3 {
		fields[pick(d, "text", "count", "amount", "flag", "words", "profile", "labels")] = d.anything(2)
	}
	return described(func(s side) []string { return outcome(s.tryPlant(s.raw, fields)) }, "plant %#v", fields)
}

func (d drawer) updateArgs(k fixture.ItemKey) drawn[func(side) []updateArg] {
	updates, changes := undrawn(several(d, 1, pick(d, 1, 2, 4), d.update))
	guards, text := d.guards(k, false, true)
	return described(func(s side) []updateArg {
		args := withArgs(s.preconditions(guards))
		for _, u := range updates {
			args = append(args, u)
		}
		return args
	}, "update %q: %s %s", k, changes, text)
}

func (d drawer) updateItem() drawn[step] {
	k := d.key()
	args := d.updateArgs(k)
	return described(func(s side) []string {
		rev, err := s.items.UpdateItem(s.ctx, k, args.value(s)...)
		return s.wrote(k, rev, err)
	}, "%s", args)
}

func (d drawer) delete() drawn[step] {
	k := d.key()
	guards, text := d.guards(k, true, true)
	return described(func(s side) []string { return outcome(s.items.DeleteItem(s.ctx, k, s.preconditions(guards)...)) }, "delete %q %s", k, text)
}

func (d drawer) updateAndGet() drawn[step] {
	k := d.key()
	args := d.updateArgs(k)
	return described(func(s side) []string { return s.got(s.items.UpdateAndGet(s.ctx, k, args.value(s)...)) }, "%s, and get", args)
}

func (d drawer) updateOrCreate() drawn[step] {
	initial := d.item(d.key())
	updates, text := undrawn(several(d, 1, 2, d.update))
	return described(func(s side) []string { return s.got(s.items.UpdateOrCreate(s.ctx, initial.value, updates...)) }, "update or create %s: %s", initial, text)
}

func (d drawer) deleteAndGet() drawn[step] {
	k := d.key()
	guards, text := d.guards(k, true, true)
	return described(func(s side) []string {
		it, err := s.items.DeleteAndGet(s.ctx, k, s.preconditions(guards)...)
		return append(outcome(err), fmt.Sprint(s.asJSON(it)))
	}, "delete and get %q %s", k, text)
}

func (d drawer) get() drawn[step] {
	k := d.key()
	return described(func(s side) []string {
		return s.got(s.items.GetItem(s.ctx, k))
	}, "get %q", k)
}

// refine draws the range and the rest of a query.
func (d drawer) refine() drawn[func(stringRanges) datastore.Query[item]] {
	a, b, filter, size := d.text(), d.text(), pick(d, d.condition(2), described(datastore.And[item](), "true")), pick(d, 0, 0, 1, 2)
	method := pick(d, "Eq", "Lt", "Le", "Gt", "Ge", "Between", "StartsWith", "all", "all", "all")
	descending, projected := pick(d, false, true), pick(d, false, false, true)
	return described(func(r stringRanges) datastore.Query[item] {
		q := map[string]datastore.Query[item]{
			"Eq": r.Eq(a), "Lt": r.Lt(a), "Le": r.Le(a), "Gt": r.Gt(a), "Ge": r.Ge(a), "Between": r.Between(a, b), "StartsWith": r.StartsWith(a), "all": r.Ge(""),
		}[method].Filter(filter.value).PageSize(size)
		if descending {
			q = q.Descending()
		}
		if projected {
			q = q.Project(f.Text, f.Profile.Home)
		}
		return q
	}, "%s(%q, %q) where %s, pages of %d, descending %v, projected %v", method, a, b, filter, size, descending, projected)
}

func (d drawer) query() drawn[step] {
	from, refine := d.key(), d.refine()
	return described(func(s side) []string {
		q := refine.value(s.items.Query(from.PK))
		words := slices.Concat(s.list(q), s.counted(q))
		cursor, err := q.CursorAfter(itemAt(from))
		if err != nil {
			return append(words, outcome(err)...)
		}
		page, err := q.Take(s.ctx, cursor, 2)
		return slices.Concat(words, sortKeys(page.Records), outcome(err))
	}, "query and count %q %s, and after %q", from.PK, refine, from.SK)
}

// queryIndex compares the order of the sort field apart from the items, since ties come in any order.
func (d drawer) queryIndex() drawn[step] {
	group, refine, low := d.group(), d.refine(), d.float()
	return described(func(s side) []string {
		q := refine.value(s.items.QueryByNick(group))
		words := append(sorted(s.list(q)), s.counted(q)...)
		for record, err := range s.items.QueryByRank(group).Ge(low).Project(f.Rank).Items(s.ctx) {
			words = append(words, fmt.Sprint(record.Item.Rank.Or(0), outcome(err)))
		}
		return words
	}, "query the nicks of %q %s, and its ranks from %v", group, refine, low)
}

func (d drawer) scan() drawn[step] {
	filter, size, parts := d.condition(3), pick(d, 0, 0, 3), pick(d, 1, 1, 2)
	return described(func(s side) []string {
		scan := s.items.Scan().Filter(filter.value).Project(f.SK).PageSize(size)
		words := s.counted(scan)
		for i := range parts {
			words = append(words, s.list(scan.Segment(i, parts))...)
		}
		return sorted(words)
	}, "count, and scan in %d parts where %s, pages of %d", parts, filter, size)
}

func (d drawer) batchGet() drawn[step] {
	keys := several(d, 0, 6, d.key)
	return described(func(s side) []string {
		found, left, err := s.items.BatchGetItems(s.ctx, keys)
		words := append(outcome(err), fmt.Sprint(len(left), " left"))
		for _, record := range found {
			words = append(words, s.saw(record))
		}
		return sorted(words)
	}, "batch get %q", keys)
}

func (d drawer) batchWrite() drawn[step] {
	puts, text := undrawn(several(d, 0, 4, func() drawn[item] { return d.item(d.key()) }))
	deletes := several(d, 0, 1, d.key)
	return described(func(s side) []string {
		left, err := s.items.BatchWriteItems(s.ctx, fixture.ItemBatch{Puts: puts, Deletes: deletes})
		return append(outcome(err), fmt.Sprint(left.Len(), " left"))
	}, "batch put %s and delete %q", text, deletes)
}
