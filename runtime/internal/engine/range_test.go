package engine

import (
	"math/rand/v2"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/celerity-dsgen/dsgen/runtime/driver"
	"github.com/celerity-dsgen/dsgen/runtime/driver/eval"
	"github.com/celerity-dsgen/dsgen/runtime/internal/limit"
)

func testTable() *Table {
	keys := driver.Keys{Partition: driver.KeyField{Name: "pk", Kind: driver.String}, Sort: driver.KeyField{Name: "sk", Kind: driver.String}}
	return &Table{Datastore: Datastore{Resource: "things", Schema: driver.Schema{Name: "things", Keys: keys}}}
}

func text(s string) Operand { return Operand{Value: driver.StringValue(s)} }

func item(pk, sk string) driver.Value {
	var b driver.Builder
	b.Add("pk", driver.StringValue(pk))
	b.Add("sk", driver.StringValue(sk))
	return b.Finish(driver.Object)
}

func TestLegalBoundsSelectTheSameKeys(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	ends := []string{"", "\x00", "a", "\u007f", "é", "\u07ff", "名", "\uffff", "🙂"}
	draw := func() string { // Mostly within a few bytes of the limit, and cut inside a character.
		s := strings.Repeat("a", []int{0, 1020, 1021, 1022, 1023}[random.IntN(5)])
		for range random.IntN(4) {
			s += ends[random.IntN(len(ends))]
		}
		return s
	}
	operators := []driver.Operator{driver.Eq, driver.Lt, driver.Le, driver.Gt, driver.Ge, driver.Between, driver.StartsWith}
	for range 5000 {
		asked := driver.Condition{Op: operators[random.IntN(len(operators))], Path: driver.Path{"sk"}, Value: driver.StringValue(draw())}
		if asked.Op == driver.Between {
			asked.High = driver.StringValue(draw())
		}
		q := testTable().Query("", text("p")).Within(asked.Op, Operand{Value: asked.Value}, Operand{Value: asked.High})
		for _, bound := range []driver.Value{q.keyRange.Value, q.keyRange.High} {
			if bound == driver.StringValue("") || len(bound.Text()) > limit.KeySize || !utf8.ValidString(bound.Text()) {
				t.Fatalf("the bound %q is no legal key", bound.Text())
			}
		}
		for range 20 {
			key := draw()
			if key == "" || len(key) > limit.KeySize {
				continue
			}
			stored := item("p", key)
			if got := !q.filter.never && eval.Matches(q.keyRange, stored) && eval.Matches(q.filter.node, stored); got != eval.Matches(asked, stored) {
				t.Fatalf("operator %d of %q to %q on %q: got %v", asked.Op, asked.Value.Text(), asked.High.Text(), key, got)
			}
		}
	}
}
