package dynamodb

import (
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/celerity-dsgen/dsgen/runtime/driver"
	"github.com/celerity-dsgen/dsgen/runtime/driver/eval"
	"github.com/celerity-dsgen/dsgen/runtime/dynamodb/internal/wire"
)

// step is a write and the form in which it is sent.
//
// Every form carries a condition under which DynamoDB does just what package eval would.
// So a success needs no second look, and only a refusal may: where the condition says more
// than the guard, eval judges the stored item, and names the cause or leads to another form.
type step struct {
	*driver.Write
	stamp string
	// omitted has a bit for each Remove that is left out because its parent is no object,
	// which DynamoDB would refuse.
	omitted uint16
	// pin, unless nil, is the item on which eval allowed the write. The condition is then
	// only that the item is still the same.
	pin *snapshot
}

// snapshot is a stored item, or the lack of one.
type snapshot struct {
	driver.Item
	mark driver.Value // see wire.Reader.Mark
}

func readSnapshot(r *wire.Reader) *snapshot {
	item := r.Item()
	return &snapshot{item, r.Mark()}
}

var revisionPath = driver.Path{driver.RevisionField}

// isPlain reports whether the condition is the guard, no more and no less.
func (s *step) isPlain() bool {
	unrevisioned := s.Guard.Unchanged && s.Guard.Revision == ""
	return s.pin == nil && !unrevisioned && !slices.ContainsFunc(s.Updates, func(u driver.Update) bool {
		return u.Kind == driver.Increment || len(u.Path) > 1
	})
}

func isNestedRemove(u driver.Update) bool { return u.Kind == driver.Remove && len(u.Path) > 1 }

func parent(u driver.Update) driver.Path { return u.Path[:len(u.Path)-1] }

// adapt omits the removals that an item has no parent for, and reports whether that changed the form.
func (s *step) adapt(item driver.Value) bool {
	before := s.omitted
	s.omitted = 0
	for i, u := range s.Updates {
		v := item
		for _, name := range parent(u) {
			v = v.Field(name)
		}
		if isNestedRemove(u) && v.Kind() != driver.Object {
			s.omitted |= 1 << i
		}
	}
	return s.omitted != before
}

// appendStep appends the members of a put, an update or a delete. If the condition is more
// than DynamoDB takes, it returns false, and the step needs a pin.
func (t *table) appendStep(x *exchange, s *step) bool {
	b, e := &x.request, x.scratch.reset(t.alternator)
	t.appendName(b)
	if s.Kind == driver.PutItem {
		b.Next(`"Item":`)
		b.Item(s.Item, s.stamp)
	} else {
		b.Next(`"Key":`)
		b.Key(t.schema.Keys, s.Key)
	}
	if s.Kind == driver.UpdateItem {
		e.update(s)
		e.flush(b, `"UpdateExpression":`)
	}
	if key := (driver.Path{t.schema.Partition.Name}); s.pin != nil {
		e.pin(key, s.pin)
	} else {
		e.guard(key, s.Guard)
		e.applicable(s)
	}
	if !e.fits() {
		return false
	}
	e.flush(b, `"ConditionExpression":`)
	e.finish(b)
	if !s.isPlain() {
		b.Next(`"ReturnValuesOnConditionCheckFailure":"ALL_OLD"`)
	}
	return true
}

func (e *expressions) update(s *step) {
	e.write("SET # = :", revisionPath, driver.StringValue(s.stamp))
	for _, u := range s.Updates {
		switch u.Kind {
		case driver.Set:
			e.write(", # = :", u.Path, u.Value)
		case driver.Increment:
			e.write(", # = if_not_exists(#,:) + :", u.Path, driver.IntValue(0), u.Value)
		}
	}
	template := " REMOVE #"
	for i, u := range s.Updates {
		if u.Kind == driver.Remove && s.omitted&(1<<i) == 0 {
			e.write(template, u.Path)
			template = ", #"
		}
	}
}

var (
	leastRevision    = driver.StringValue(strings.Repeat("0", 32))
	greatestRevision = driver.StringValue(strings.Repeat("f", 32))
)

func (e *expressions) guard(key driver.Path, g driver.Guard) {
	if g.Exists {
		e.and("attribute_exists(#)", key)
	}
	if g.NotExists {
		e.and("attribute_not_exists(#)", key)
	}
	switch {
	case !g.Unchanged:
	case g.Revision != "":
		e.and("# = :", revisionPath, driver.StringValue(g.Revision))
	default:
		// This lets no revision pass, but stops some other strings too. A pin gets past those.
		e.and("NOT (attribute_type(#,:) AND size(#) = : AND # >= : AND # <= :)", revisionPath,
			typeOf(driver.String), driver.IntValue(32), leastRevision, greatestRevision)
		e.operators += 2
	}
	switch {
	case g.If.Op == 0:
	case g.Exists:
		e.join(" AND ")
		e.condition(g.If)
	default:
		e.and("(attribute_not_exists(#) OR ", key)
		e.condition(g.If)
		e.write(")", nil)
	}
}

// applicable adds what each update needs of the stored item.
func (e *expressions) applicable(s *step) {
	for i, u := range s.Updates {
		if s.omitted&(1<<i) != 0 {
			e.and("NOT attribute_type(#,:)", parent(u), typeOf(driver.Object))
			e.operators++
		} else if len(u.Path) > 1 {
			e.and("attribute_type(#,:)", parent(u), typeOf(driver.Object))
		}
		if u.Kind != driver.Increment {
			continue
		}
		least, greatest := addendRange(u)
		template, zero := "attribute_type(#,:) AND # >= : AND # <= :", driver.IntValue(0)
		if driver.Compare(least, zero) <= 0 && driver.Compare(zero, greatest) <= 0 {
			template = "(attribute_not_exists(#) OR attribute_type(#,:) AND # >= : AND # <= :)"
		}
		e.and(template, u.Path, typeOf(driver.Number), least, greatest)
	}
}

func (e *expressions) pin(key driver.Path, stored *snapshot) {
	switch {
	case stored.Fields.Kind() == driver.Absent:
		e.write("attribute_not_exists(#)", key)
	case stored.mark.Kind() == driver.String:
		e.write("# = :", revisionPath, stored.mark)
	default:
		e.write("attribute_exists(#)", key)
		e.and("NOT attribute_type(#,:)", revisionPath, typeOf(driver.String))
	}
}

// addendRange returns the least and the greatest stored number that an increment may be added to.
func addendRange(u driver.Update) (least, greatest driver.Value) {
	low, high := eval.SumRange(u)
	// A counter's step needs no big numbers.
	if n, err := strconv.ParseInt(u.Value.Text(), 10, 32); err == nil {
		return minusSmall(low, n), minusSmall(high, n)
	}
	minus := negate(u.Value)
	return roundUp(eval.Add(driver.IntValue(low), minus)), negate(roundUp(negate(eval.Add(driver.IntValue(high), minus))))
}

// minusSmall returns bound - n, where n is far nearer to zero. It may lie just outside int64.
func minusSmall(bound, n int64) driver.Value {
	text := strconv.FormatUint(uint64(bound-n), 10)
	if bound < 0 {
		text = "-" + strconv.FormatUint(uint64(n-bound), 10)
	}
	difference, _ := driver.ParseNumber(text)
	return difference
}

func negate(n driver.Value) driver.Value {
	text, negative := strings.CutPrefix(n.Text(), "-")
	if !negative {
		text = "-" + text
	}
	n, _ = driver.ParseNumber(text)
	return n
}

// maxDigits is the precision of DynamoDB's numbers, in expressions too.
const maxDigits = 38

// roundUp returns the least number of maxDigits that is not below n. No stored number lies between the two.
func roundUp(n driver.Value) driver.Value {
	if len(n.Text()) <= maxDigits {
		return n
	}
	whole, fraction, _ := strings.Cut(n.Text(), ".")
	excess := len(strings.TrimLeft(whole+fraction, "-0")) - maxDigits
	if excess <= 0 {
		return n
	}
	var digits, unit, rest big.Int
	digits.SetString(whole+fraction, 10)
	digits.DivMod(&digits, unit.Exp(big.NewInt(10), big.NewInt(int64(excess)), nil), &rest)
	if rest.Sign() != 0 {
		digits.Add(&digits, big.NewInt(1))
	}
	n, _ = driver.ParseNumber(digits.String() + "e" + driver.IntValue(int64(excess-len(fraction))).Text())
	return n
}
