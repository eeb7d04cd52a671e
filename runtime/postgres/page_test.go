package postgres

import (
	"fmt"
	"slices"
	"strconv"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/celerity-dsgen/dsgen/internal/storage/pgddl"
	"github.com/celerity-dsgen/dsgen/runtime/driver"
)

// listings returns each way to read the items that generate stores, in both directions.
func (f fixture) listings() map[string]driver.Query {
	p, open, index := driver.StringValue("p"), driver.StringValue("open"), &f.schema.Indexes[0]
	return map[string]driver.Query{
		"scan":             {},
		"table":            {Partition: p},
		"descending table": {Partition: p, Descending: true},
		"index":            {Index: index, Partition: open},
		"descending index": {Index: index, Partition: open, Descending: true},
	}
}

// generate stores items whose field "at" counts from 1, and whose field "text" is SQL in terms of that i.
func (f fixture) generate(count int, text string) {
	must(f.tb, f.sql(fmt.Sprintf(`INSERT INTO TABLE_NAME SELECT 'p', sk, jsonb_build_object('pk', 'p', 'sk', sk, 'status', 'open', 'at', i, 'text', %s)
		FROM generate_series(1, %d) i, to_char(i, 'FM00000') sk`, text, count)))
}

// follow reads a query to its end. It returns the items' "at" in ascending order, and the most bytes in a page.
func (f fixture) follow(q driver.Query) (found []int, largest int) {
	f.tb.Helper()
	for more := true; more; more = q.After.Kind() != driver.Absent {
		var items []driver.Item
		var err error
		q.After, err = f.Query(f.tb.Context(), &q, collect(&items))
		must(f.tb, err)
		size := 0
		for _, item := range items {
			at, _ := strconv.Atoi(item.Fields.Field("at").Text())
			found, size = append(found, at), size+item.Fields.Size()
		}
		if largest = max(largest, size); q.Limit > 0 && len(items) > q.Limit {
			f.tb.Fatalf("a page of %d holds %d items", q.Limit, len(items))
		}
	}
	if q.Descending {
		slices.Reverse(found)
	}
	return found, largest
}

// rowsLookedAt returns the work of a query's first page.
func (f fixture) rowsLookedAt(q driver.Query) int {
	step := f.explain(f.page(&q, pgddl.Order(f.schema, q.Index), defaultPage), "force_generic_plan")
	return int(step.Rows + step.Removed)
}

func anyOf(numbers ...int) driver.Condition {
	c := driver.Condition{Op: driver.Or}
	for _, n := range numbers {
		c.Terms = append(c.Terms, compare("at", driver.Eq, strconv.Itoa(n)))
	}
	return c
}

func TestPageLooksAtABoundedNumberOfRows(t *testing.T) {
	f := newFixture(t, "pool_max_conns=1", "default_query_exec_mode=exec")
	f.generate(12000, "''")
	for name, q := range f.listings() {
		// A page ends at a match, just before one, just after one, and at the table's last row.
		for _, want := range [][]int{{4000, 8001}, {4001, 8000}, {1, 3999, 8002, 12000}, {}} {
			for _, q.Limit = range []int{0, 1} {
				q.Filter = anyOf(append(want, -1, -2)...)
				if got, _ := f.follow(q); !slices.Equal(got, want) {
					t.Errorf("%s, in pages of %d: got %v, want %v", name, q.Limit, got, want)
				}
			}
		}
		if n := f.rowsLookedAt(q); n > 4002 {
			t.Errorf("%s: a page without matches looks at %d rows", name, n)
		}
	}
}

func TestPageHoldsABoundedNumberOfBytes(t *testing.T) {
	const count, bound = 30, 4<<20 + 400<<10
	every := make([]int, count)
	for i := range every {
		every[i] = i + 1
	}
	for name, c := range map[string]struct {
		text, mode string
		listings   []string
	}{
		"items that compress to a hundredth": {"repeat('x', 390000)", "cache_statement", []string{"scan", "index"}},
		"items that do not compress":         {"'" + noise(390000) + "'", "exec", []string{"descending table"}},
		"small items among large ones":       {"repeat('x', CASE WHEN i % 4 = 0 THEN 1 ELSE 390000 END)", "simple_protocol", []string{"table", "descending index"}},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, "pool_max_conns=1", "default_query_exec_mode="+c.mode)
			f.generate(count, c.text)
			for _, name := range c.listings {
				q := f.listings()[name]
				if got, largest := f.follow(q); !slices.Equal(got, every) || largest > bound || largest < bound/2 {
					t.Errorf("%s: got %v in pages of up to %d bytes", name, got, largest)
				}
				if n := f.rowsLookedAt(q); q.Index != nil && n > 16 {
					t.Errorf("%s: a page opens %d items", name, n)
				}
				want := []int{11, 12, 19, 30}
				q.Filter = anyOf(want...)
				if n := f.rowsLookedAt(q); n > 17 {
					t.Errorf("%s, filtered: a page opens %d items", name, n)
				}
				q.Fields = []string{"at", "pk", "sk", "status"}
				if got, _ := f.follow(q); !slices.Equal(got, want) {
					t.Errorf("%s, filtered: got %v, want %v", name, got, want)
				}
			}
			// In one transaction, a page does not inherit what the last one spent.
			inside, _ := f.begin(pgx.ReadCommitted)
			if got, _ := inside.follow(driver.Query{Fields: []string{"at", "pk", "sk"}}); !slices.Equal(got, every) {
				t.Errorf("in a transaction: got %v", got)
			}
		})
	}
}
