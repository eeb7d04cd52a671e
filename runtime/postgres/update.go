package postgres

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/celerity-dsgen/dsgen/internal/storage/pgddl"
	"github.com/celerity-dsgen/dsgen/runtime/driver"
	"github.com/celerity-dsgen/dsgen/runtime/driver/eval"
	"github.com/celerity-dsgen/dsgen/runtime/internal/growth"
	"github.com/celerity-dsgen/dsgen/runtime/internal/jsonwire"
)

// An UPDATE that changes no row does not say why, and a second look at the row could find
// another version of it. Raising an error would abort the caller's transaction. So the WHERE
// clause, which PostgreSQL runs again on the newest version after waiting for a lock, leaves
// a note if it admits an item but cannot update it: the write's stamp and that item, in a
// setting that ends with the transaction.
const (
	noteSetting = "'celerity.note'"
	lastNote    = "coalesce(current_setting(" + noteSetting + ", true), '')"
)

// bindUpdates gives a statement that has no parameters yet those of some operations.
func (s *statement) bindUpdates(updates []driver.Update) expressions {
	shape := make([]byte, 0, 32)
	for _, op := range updates {
		shape = appendShape(shape, op)
		for _, name := range op.Path {
			s.bind(s.checked(name))
		}
		switch op.Kind {
		case driver.Remove:
		case driver.Set, driver.SetIfAbsent, driver.Append, driver.AddMembers, driver.DeleteMembers:
			s.bind(s.jsonText(op.Value))
		case driver.Increment:
			s.bind(op.Value.Text())
		default:
			s.fail(unknown("the kind of update", uint8(op.Kind)))
			return expressions{}
		}
	}
	e := expressionsOf(shape, updates)
	s.fail(e.err)
	return e
}

// plainUpdateSQL returns an UPDATE that costs the server much less than that of updateSQL. It does
// not say why it changed no row, and also leaves alone an item that is near a limit.
func (t *table) plainUpdateSQL(s *statement, w *driver.Write) string {
	e := s.bindUpdates(w.Updates)
	stamp, key := s.text(w.Stamp), s.key(w.Key)
	return "UPDATE " + t.name + " t SET item = " + e.item + ", revision = " + stamp +
		" WHERE " + t.hasKey(key) + " AND " + s.guard(w.Guard) + " AND " + cmp.Or(e.plainly, "true")
}

// updateSQL returns an UPDATE of the row that has the key, if eval.Apply would succeed on it.
func (t *table) updateSQL(s *statement, w *driver.Write) string {
	e := s.bindUpdates(w.Updates)
	if e.feasible != "" {
		s.bind(strconv.Itoa(pgddl.MaxFieldsSize - growth.Max(w.Updates)))
	}

	stamp, key, guard := s.text(w.Stamp), t.hasKey(s.key(w.Key)), s.guard(w.Guard)
	if e.feasible != "" {
		guard = "CASE WHEN (" + guard + ") IS NOT TRUE THEN false WHEN " + e.feasible + " THEN true " +
			"ELSE set_config(" + noteSetting + ", concat(" + stamp + ", t.item), true) IS NULL END"
	}
	return "UPDATE " + t.name + " t SET item = " + e.item + ", revision = " + stamp + " WHERE " + key + " AND " + guard
}

// refusal returns the error for a write that changed no row, given the last note of its transaction.
func refusal(w *driver.Write, note string) error {
	item, own := strings.CutPrefix(note, w.Stamp)
	if w.Kind != driver.UpdateItem || !own {
		return driver.ErrConditionFailed
	}
	fields, err := jsonwire.Parse(item)
	if err == nil {
		_, err = eval.Apply(&driver.Write{Kind: w.Kind, Updates: w.Updates}, driver.Item{Fields: fields})
	}
	return cmp.Or(err, driver.ErrCannotUpdate)
}

// indexedPaths returns the paths by which a write may outgrow an index row. The runtime
// checks a put, but cannot know the fields that an update leaves alone.
func (t *table) indexedPaths(w *driver.Write) (paths []string) {
	for _, op := range w.Updates {
		for _, index := range t.schema.Indexes {
			if name := op.Path[0]; op.Kind != driver.Remove && (name == index.Partition.Name || name == index.Sort.Name) {
				paths = append(paths, op.Path.String())
				break
			}
		}
	}
	return paths
}

// indexOverflow returns the refusal that err stands for, or nil if it is no such thing.
func (t *table) indexOverflow(w *driver.Write, err error) error {
	if serverError(err).Code != programLimitExceeded {
		return nil
	}
	paths := t.indexedPaths(w)
	if paths == nil {
		return nil
	}
	return fmt.Errorf("%w %s: the keys and an index's fields together would grow too large",
		driver.ErrCannotUpdate, strings.Join(paths, ", "))
}
