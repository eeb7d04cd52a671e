package drivertest

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/celerity-dsgen/dsgen/runtime/datastore"
	"github.com/celerity-dsgen/dsgen/runtime/driver"
	"github.com/celerity-dsgen/dsgen/runtime/memory"
)

const (
	operationsVariable = "DSGEN_DIFFERENTIAL_OPS"
	defaultOperations  = 400
	sequenceLength     = 50
)

var differentialCases = []testCase{
	{"Differential/SameResultsAsMemory", func(e *env) {
		operations := defaultOperations
		if text := os.Getenv(operationsVariable); text != "" {
			var err error
			if operations, err = strconv.Atoi(text); err != nil || operations < 1 {
				e.Fatalf("%s is %q, want a positive number", operationsVariable, text)
			}
		}
		reference := newEnv(e.T, Harness{Open: func(*testing.T) datastore.Driver { return memory.New() }})
		p := e.newPalette()
		steps := rapid.Custom(func(t *rapid.T) drawn[step] { return drawer{p, t}.step() })
		fill := rapid.Custom(func(t *rapid.T) drawn[step] { return drawer{p, t}.fill() })
		// Each step has its own seed, so a sequence can be run again alone, with go test -run.
		first := 0
		for failures := 0; first < operations && failures < 3; first += sequenceLength {
			sequence := []drawn[step]{fill.Example(first)}
			for seed := first + 1; seed < min(first+sequenceLength, operations); seed++ {
				sequence = append(sequence, steps.Example(seed))
			}
			if !e.run(fmt.Sprint("from ", first), func(e *env) { e.compare(*reference, sequence) }) {
				failures++
			}
		}
		e.Logf("%d operations compared", min(first, operations))
	}},
}

// compare runs the steps on both stores, and compares each result and what is left.
func (e *env) compare(reference env, sequence []drawn[step]) {
	reference.T = e.T
	store, model := side{e, revisions{}}, side{&reference, revisions{}}
	var log strings.Builder
	check := func(got, want any) {
		if diff := cmp.Diff(want, got); diff != "" {
			e.Fatalf("the last of these steps differs (-memory +store):\n%s\n%s", log.String(), diff)
		}
	}
	for _, step := range sequence {
		want := step.value(model)
		fmt.Fprintf(&log, "%s -> %.80q\n", step, want)
		check(step.value(store), want)
	}
	log.WriteString("read all that is stored\n")
	check(store.contents(), model.contents())
}

// contents returns each stored item by its key.
func (e *env) contents() map[string]any {
	items := map[string]any{}
	var query driver.Query
	for more := true; more; more = query.After.Kind() != driver.Absent {
		next, err := e.raw.Query(e.ctx, &query, func(r driver.Reader) error {
			stored, err := driver.ReadItem(r)
			k, _ := e.raw.schema.Of(stored.Fields)
			fields, _ := fieldsOf(stored).(map[string]any)
			if members, ok := stored.Fields.Field("tags").Set(); ok { // Some stores have sets of their own.
				fields["tags"] = fromValue(members)
			}
			items[k.Partition.Text()+" "+k.Sort.Text()] = fields
			return err
		})
		e.ok(err)
		query.After = next
	}
	return items
}
