package cli

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

// stores are those that every transfer is tried on.
var stores = map[string]func(*testing.T) string{
	"postgres":  func(t *testing.T) string { return onPostgres(t).URL },
	"dynamodb":  func(t *testing.T) string { return onMoto(t).URL },
	"firestore": func(t *testing.T) string { return onFirestore(t).URL },
	"cosmos":    onCosmos,
}

func sortedLines(text string) string { return strings.Join(slices.Sorted(strings.Lines(text)), "") }

func TestLoadOverwritesOnlyWhenTold(t *testing.T) {
	const first = `{"email":"a@example.com","id":"a","o":{"x":1,"y":[1,2]}}` + "\n" + `{"id":"b","n":1}` + "\n"
	const second = `[{"o":{"y":[1,2.0],"x":1},"id":"a","email":"a@example.com"},` + "\n" + `{"id":"b","n":2},` + "\n" + `{"id":"c","email":null}]`
	for name, start := range stores {
		t.Run(name, func(t *testing.T) {
			url := start(t)
			enter(t, files{
				"app.blueprint.yaml": blueprintOf("orders", "name: load_once\n      indexes: [{name: byEmail, fields: [email]}]"),
				"first.jsonl":        first, "second.json": second, "twice.jsonl": `{"id":"d","n":1}` + "\n" + `{"id":"d","n":2}`,
			})
			runOn(t, url, 0, "provision")
			stored := first
			for _, step := range []struct {
				line        string
				code        int
				want, after string
			}{
				{"first.jsonl", 0, "orders: 2 written, 0 replaced, 0 unchanged, 0 refused\n", ""},
				{"first.jsonl", 0, "0 written, 0 replaced, 2 unchanged, 0 refused", ""},
				{"second.json --dry-run --overwrite", 0, "1 written, 1 replaced, 1 unchanged, 0 refused (a dry run", ""},
				{"second.json --dry-run", exitFailure, "1 written, 0 replaced, 1 unchanged, 1 refused", ""},
				{"second.json", exitFailure, `second.json:2: id="b": the store has a different item`, first + `{"id":"c"}` + "\n"},
				{"second.json --overwrite", 0, "0 written, 1 replaced, 2 unchanged", strings.Replace(first, `"n":1`, `"n":2`, 1) + `{"id":"c"}` + "\n"},
			} {
				stdout, stderr := runOn(t, url, step.code, "load orders "+step.line)
				if wantText(t, stdout+stderr, step.want); step.after != "" {
					stored = step.after
				}
				if got, _ := runOn(t, url, 0, "scan orders"); sortedLines(got) != stored {
					t.Fatalf("after %s the store holds:\n%s", step.line, got)
				}
			}
			for flag, want := range map[string]string{"": `"n":1`, "--overwrite": `"n":2`} {
				table := " --table orders=load_twice" + flag
				runOn(t, url, 0, "provision"+table)
				runOn(t, url, map[string]int{"": exitFailure}[flag], "load orders twice.jsonl "+flag+table)
				got, _ := runOn(t, url, 0, "get orders d"+table)
				wantText(t, got, want)
			}
		})
	}
}

func TestABadItemIsReportedAndTheOthersGoOn(t *testing.T) {
	const all = "postgres dynamodb firestore cosmos"
	bad := []struct{ item, cause, on string }{
		{`{"name":"secret"}`, "it lacks the key field id", all},
		{`{"id":7}`, "the key field id must be a string", all},
		{`{"id":""}`, `id="": key field id is empty`, all},
		{`{"id":"cut","text":"secret`, "it is not JSON", all},
		{`{"id":"big","text":"` + strings.Repeat("secret", 70_000) + `"}`, `id="big": item is over 400 KB`, all},
		{`{"id":"precise","o":{"n":[1.` + strings.Repeat("1", 38) + `]}}`, "field o.n[0]: number has more than 38", all},
		{`{"id":"deep","o":` + strings.Repeat("[", 21) + strings.Repeat("]", 21) + `}`, "nest more than 20", all},
		{`{"id":"nul","text":"secret\u0000"}`, "NUL", "postgres"},
		{`{"id":"long","n":9007199254740993}`, "doubles", "cosmos"},
		{`{"id":"exact","n":0.12345678901234567890123}`, "doubles", "cosmos"},
		{`{"id":{"S":"set"},"tags":{"SS":["secret"]}}`, "field tags: this store has no sets; declare", "postgres firestore cosmos"},
		{`{"id":{"S":"binary"},"o":{"M":{"b":{"B":"AA=="}}}}`, "field o.b: this store has no binary data", "postgres cosmos"},
		{`{"id":{"S":"binaries"},"bs":{"BS":["AA=="]}}`, "only DynamoDB has", "postgres firestore cosmos"},
	}
	var text string
	for i, b := range bad {
		text += fmt.Sprintf("{\"id\":\"good%d\"}\n%s\n", i, b.item)
	}
	for name, start := range stores {
		t.Run(name, func(t *testing.T) {
			url := start(t)
			enter(t, files{"app.blueprint.yaml": blueprintOf("orders", "name: load_bad"), "items.jsonl": text})
			runOn(t, url, 0, "provision")
			for run, flag := range []string{"--dry-run", "", ""} {
				stdout, stderr := runOn(t, url, exitFailure, "load orders items.jsonl --workers 2 "+flag)
				refused := 0
				for i, b := range bad {
					_, rest, found := strings.Cut(stderr, fmt.Sprintf("items.jsonl:%d: ", 2*i+2))
					if message, _, _ := strings.Cut(rest, "\n"); found != strings.Contains(b.on, name) || found && !strings.Contains(message, b.cause) {
						t.Errorf("run %d, %.40s: got %q", run, b.item, message)
					}
					refused += strings.Count(b.on, name)
				}
				good := 2*len(bad) - refused
				wantText(t, stdout, fmt.Sprintf("%d written, 0 replaced, %d unchanged, %d refused", good*(1-run/2), good*(run/2), refused))
				if got, _ := runOn(t, url, 0, "scan orders"); strings.Count(got, "\n") != good*min(run, 1) || strings.Contains(stderr, "secret") {
					t.Errorf("run %d printed:\n%s\nand left:\n%s", run, stderr, got)
				}
			}
		})
	}
}

func TestLoadStopsAtWhatIsNoItemsFault(t *testing.T) {
	url := onPostgres(t).URL
	enter(t, files{"app.blueprint.yaml": blueprintOf("orders", "name: load_stop"), "a.json": `[{"id":"a"}, {"id":`, "data/b.json": ""})
	_, stderr := runOn(t, url, exitFailure, "load orders a.json")
	wantText(t, stderr, "Provision creates what is missing")
	runOn(t, url, 0, "provision")
	for _, c := range [][2]string{{"a.json b.json", "b.json"}, {"a.json data", "is a folder"}, {"a.json", "orders: 1 written"}, {"a.json", "the run did not finish"}, {"a.json", "a.json: the array cannot be read"}} {
		stdout, stderr := runOn(t, url, exitFailure, "load orders "+c[0])
		wantText(t, stdout+stderr, c[1])
	}
	runOn(t, url, exitUsage, "load orders a.json --workers 0")
}

func numberedItems(n int) string {
	var text strings.Builder
	for i := range n {
		fmt.Fprintf(&text, "{\"id\":\"%04d\",\"n\":0}\n", i)
	}
	return text.String()
}

func TestARateHoldsAcrossWorkers(t *testing.T) {
	enter(t, files{"app.blueprint.yaml": orders, "items.jsonl": numberedItems(40)})
	started := time.Now()
	run(t, 0, "load", "orders", "items.jsonl", "--store", "memory:", "--rate", "100")
	if took := time.Since(started); took < 300*time.Millisecond { // The last batch, of up to 10, need not wait.
		t.Errorf("40 items at 100 a second took %v", took)
	}
}

// Each reads that an item is absent while the other is about to write it.
func TestOfTwoLoadsAtOnceOnlyOneWritesEachItem(t *testing.T) {
	const total = 40
	for name, start := range stores {
		t.Run(name, func(t *testing.T) {
			url, items := start(t), numberedItems(total)
			enter(t, files{"app.blueprint.yaml": blueprintOf("orders", "name: load_race"), "0": items, "1": strings.ReplaceAll(items, `"n":0`, `"n":1`)})
			runOn(t, url, 0, "provision")
			var counts [2]strings.Builder
			var loads sync.WaitGroup
			for n := range counts {
				loads.Go(func() {
					RunWith(name, []string{"load", "orders", fmt.Sprint(n), "--store", url}, &counts[n], io.Discard)
				})
			}
			loads.Wait()
			stored, _ := runOn(t, url, 0, "scan orders")
			for n := range counts {
				won := strings.Count(stored, fmt.Sprintf(`"n":%d`, n))
				wantText(t, counts[n].String(), fmt.Sprintf(": %d written, 0 replaced, 0 unchanged, %d refused\n", won, total-won))
			}
		})
	}
}
