package postgres

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/celerity-dsgen/dsgen/runtime/driver"
	"github.com/celerity-dsgen/dsgen/runtime/driver/eval"
	"github.com/celerity-dsgen/dsgen/runtime/internal/pgddl"
)

// An UPDATE that changes no row does not say why, and a second look at the row could find
// another version of it. Raising an error would abort the caller's transaction. So the WHERE
// clause, which PostgreSQL runs again on the newest version after waiting for a lock, notes
// the obstacle in a setting that lasts for the transaction: the write's stamp, a letter for
// the obstacle, and the operation's place.
const (
	noteSetting = "'celerity.obstacle'"

	badParent  = 'p'
	notANumber = 'n'
	outOfRange = 'r'
	tooLarge   = 'l'
)

// update translates the operations of one write. No path leads through another, so each
// can be checked against the stored item, whatever the others do.
type update struct {
	*statement
	stamp  string   // as a parameter
	item   string   // the new item, which may be computed only once the checks have passed
	patch  []string // names and values of top-level fields, which one copy of the item sets together
	checks string   // WHEN clauses that are true of an obstacle, and then yield false
	growth int      // the most that the item can gain by DynamoDB's measure
}

// updateSQL returns an UPDATE of the row that has the key, if the guard admits it and eval.Apply would succeed.
func (t *table) updateSQL(s *statement, w *driver.Write) string {
	u := update{statement: s, stamp: s.text(w.Stamp), item: "t.item"}
	for i, op := range w.Updates {
		if op.Kind != driver.Remove {
			u.growth += len(op.Path[len(op.Path)-1]) + 1 + op.Value.Size()
		}
		switch field := s.path(op.Path); op.Kind {
		case driver.Remove:
			u.remove(field)
		case driver.Increment:
			u.increment(i, field, op)
		default:
			u.set(i, field, s.json(op.Value))
		}
	}
	if u.patch != nil {
		u.item = "(" + u.item + " || jsonb_build_object(" + strings.Join(u.patch, ", ") + "))"
	}

	admitted := s.guard(w.Guard)
	if u.growth > 0 {
		// Most items are so far from the limit that their stored size settles it.
		u.checks += " WHEN pg_column_compression(t.item) IS NULL AND pg_column_size(t.item) <= " +
			s.integer(pgddl.MaxFieldsSize-u.growth) + " THEN true"
		u.check(0, tooLarge, "celerity_outgrows("+u.item+", t.item)")
		admitted = "CASE WHEN (" + admitted + ") IS NOT TRUE THEN false" + u.checks + " ELSE true END"
	}
	return "UPDATE " + t.name + " t SET item = " + u.item + ", revision = " + u.stamp +
		" WHERE " + t.hasKey(s.key(w.Key)) + " AND " + admitted
}

func (u *update) check(i int, obstacle rune, found string) {
	u.checks += " WHEN " + found + " THEN set_config(" + noteSetting + ", " +
		u.stamp + " || '" + string(obstacle) + strconv.Itoa(i) + "', true) IS NULL"
}

func (u *update) remove(field path) {
	if len(field) == 1 {
		u.item = "(" + u.item + " - " + field[0] + ")"
		return
	}
	// Below an array, #- would remove an element or fail. The empty path removes nothing.
	u.item = "(" + u.item + " #- CASE WHEN " + field.parent().is(driver.Object) + " THEN " + field.array() + " ELSE '{}' END)"
}

func (u *update) set(i int, field path, value string) {
	if len(field) == 1 {
		u.patch = append(u.patch, field[0], value)
		return
	}
	u.check(i, badParent, "("+field.parent().is(driver.Object)+") IS NOT TRUE")
	u.item = "jsonb_set(" + u.item + ", " + field.array() + ", " + value + ")"
}

func (u *update) increment(i int, field path, op driver.Update) {
	sum := "coalesce((" + field.value() + ")::numeric, 0) + " + u.scalar(op.Value)
	u.set(i, field, "to_jsonb(trim_scale("+sum+"))")
	u.check(i, notANumber, "NOT "+field.is(driver.Number))
	low, high := eval.SumRange(op)
	u.check(i, outOfRange, sum+" NOT BETWEEN "+strconv.FormatInt(low, 10)+" AND "+strconv.FormatInt(high, 10))
	// A sum in range has at most 19 digits before the point, and gains no more after it than the operand has.
	u.growth += 19 + len(op.Value.Text())
}

func (p path) array() string { return "ARRAY[" + strings.Join(p, ", ") + "]" }

// refusal returns the error for a write that changed no row, given the last note of its transaction.
func refusal(w *driver.Write, note string) error {
	note, own := strings.CutPrefix(note, w.Stamp)
	if w.Kind != driver.UpdateItem || !own || len(note) < 2 {
		return driver.ErrConditionFailed
	}
	var reason string
	switch note[0] {
	case badParent:
		reason = "its parent is absent, null or not an object"
	case notANumber:
		reason = "it is not a number"
	case outOfRange:
		reason = "the sum is out of range"
	default:
		return eval.TooLarge(w.Updates)
	}
	i, _ := strconv.Atoi(note[1:]) // check wrote it.
	return fmt.Errorf("%w %s: %s", driver.ErrCannotUpdate, w.Updates[i].Path, reason)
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
