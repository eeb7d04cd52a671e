package postgres

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/celerity-dsgen/dsgen/runtime/driver"
	"github.com/celerity-dsgen/dsgen/runtime/driver/eval"
	"github.com/celerity-dsgen/dsgen/runtime/internal/jsonwire"
	"github.com/celerity-dsgen/dsgen/runtime/internal/pgddl"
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

// update translates the operations of one write. No path leads through another, so each
// can be checked against the stored item, whatever the others do.
//
// The server sets up every part of an expression for each call, used or not, so a short one pays.
type update struct {
	*statement
	checks []string // what must hold before item can be computed
	item   string   // the new item, apart from patch
	patch  []string // names and values of top-level fields, which one copy of the item sets together
	growth int      // the most that the item can gain by DynamoDB's measure
}

// updateSQL returns an UPDATE of the row that has the key, if eval.Apply would succeed on it.
func (t *table) updateSQL(s *statement, w *driver.Write) string {
	u := update{statement: s, item: "t.item"}
	for _, op := range w.Updates {
		switch field := s.path(op.Path); op.Kind {
		case driver.Remove:
			u.remove(field)
			continue
		case driver.Increment:
			u.increment(field, op)
		default:
			u.set(field, s.json(op.Value))
		}
		u.growth += len(op.Path[len(op.Path)-1]) + 1 + op.Value.Size()
	}
	if u.patch != nil {
		u.item += " || jsonb_build_object(" + strings.Join(u.patch, ", ") + ")"
	}

	stamp, admitted := s.text(w.Stamp), s.guard(w.Guard)
	if u.growth > 0 {
		// Most items are so far from the limit that their stored size settles it.
		feasible := "pg_column_compression(t.item) IS NULL AND pg_column_size(t.item) <= " +
			s.integer(pgddl.MaxFieldsSize-u.growth) + " OR NOT celerity_outgrows(" + u.item + ", t.item)"
		if u.checks != nil {
			feasible = "CASE WHEN " + strings.Join(u.checks, " AND ") + " THEN " + feasible + " END"
		}
		admitted = "CASE WHEN (" + admitted + ") IS NOT TRUE THEN false WHEN " + feasible + " THEN true " +
			"ELSE set_config(" + noteSetting + ", concat(" + stamp + ", t.item), true) IS NULL END"
	}
	return "UPDATE " + t.name + " t SET item = " + u.item + ", revision = " + stamp +
		" WHERE " + t.hasKey(s.key(w.Key)) + " AND " + admitted
}

func (u *update) remove(field path) {
	if len(field) == 1 {
		u.item = "(" + u.item + " - " + field[0] + ")"
		return
	}
	// Below an array, #- would remove an element or fail. The empty path removes nothing.
	u.item = "(" + u.item + " #- CASE WHEN " + field.parent().is(driver.Object) + " THEN " + field.array() + " ELSE '{}' END)"
}

func (u *update) set(field path, value string) {
	if len(field) == 1 {
		u.patch = append(u.patch, field[0], value)
		return
	}
	u.checks = append(u.checks, field.parent().is(driver.Object))
	u.item = "jsonb_set(" + u.item + ", " + field.array() + ", " + value + ")"
}

func (u *update) increment(field path, op driver.Update) {
	old := "coalesce(" + field.value() + ", '0')"
	sum := old + "::numeric + " + u.scalar(op.Value)
	low, high := eval.SumRange(op)
	u.checks = append(u.checks, "CASE WHEN jsonb_typeof("+old+") = 'number' THEN "+
		sum+" <@ '["+strconv.FormatInt(low, 10)+","+strconv.FormatInt(high, 10)+"]'::numrange END")
	if !op.Integer { // Otherwise 0.5 and 0.5 would be stored as 1.0.
		sum = "trim_scale(" + sum + ")"
	}
	if len(field) > 1 {
		sum = "to_jsonb(" + sum + ")"
	}
	u.set(field, sum)
	// A sum in range has at most 19 digits before the point, and gains no more after it than the operand has.
	u.growth += 19 + len(op.Value.Text())
}

func (p path) array() string { return "ARRAY[" + strings.Join(p, ", ") + "]" }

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
