//go:build unix

package cli

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
)

// runProgram runs the plain program, which hands over to those of the stores.
func runProgram(t *testing.T, wantCode int, stdin string, args ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Stdin = strings.NewReader(stdin)
	output, _ := cmd.CombinedOutput()
	if code := cmd.ProcessState.ExitCode(); code != wantCode {
		t.Fatalf("%s: exit status %d, want %d\n%.2000s", args[0], code, wantCode, output)
	}
	return string(output)
}

func TestCopyGoesFromAnyStoreToAnother(t *testing.T) {
	install(t)
	const items = `{"":{"a.b":[[],{}]},"id":"-é/😀","n":-0.125,"nothing":null,"text":"a\n\u202e"}` + "\n" +
		`{"hash":"AP8=","id":"b","sizes":[2,10],"yes":true}` + "\n"
	const schema = "schema: {id: string, hash: {type: string, tags: [go:bytes]}, sizes: {type: array, items: number, tags: [go:set]}}"
	enter(t, files{"app.bp.yaml": blueprintOf("orders", "name: ${variables.table}\n      unknown: 1\n      "+schema) + "variables: {table: {type: string}}\n"})
	flags := []string{"--var", "table=round"}
	from := ""
	for i, name := range []string{"postgres", "dynamodb", "firestore", "cosmos", "postgres", "postgres"} {
		to, table := stores[name](t), fmt.Sprint("round", i)
		on := func(code int, stdin string, args ...string) string {
			t.Helper()
			return runProgram(t, code, stdin, append(append(args, "--blueprint", "app.bp.yaml"), flags...)...)
		}
		runOn(t, to, 0, "provision app.bp.yaml --var table="+table)
		if from == "" {
			on(0, items, "load", "orders", "-", "--store", to, "--table", "orders="+table)
		} else {
			t.Setenv(fromVariable, from)
			output := on(0, "", "copy", "orders", "--to", to, "--from-table", fmt.Sprint("round", i-1), "--to-table", table)
			if wantText(t, output, "2 written"); strings.Count(output, "warning:") != 1 {
				t.Errorf("to %s it printed:\n%s", name, output)
			}
		}
		if got, _ := runOn(t, to, 0, "scan orders --blueprint app.bp.yaml --var table="+table); sortedLines(got) != items {
			t.Fatalf("%s holds:\n%s", name, got)
		}
		from = to
	}
}

func TestCopyFailsIfTheSourceDoes(t *testing.T) {
	install(t)
	enter(t, files{"app.blueprint.yaml": blueprintOf("orders", "name: copy_absent")})
	url := onPostgres(t).URL
	wantText(t, runProgram(t, exitFailure, "", "copy", "orders", "--from", url, "--to", "memory:"), "not every item could be read")
	wantText(t, runProgram(t, exitUsage, "", "copy", "orders", "--from", url, "--to", url), "the same table")
	wantText(t, runProgram(t, exitUsage, "", "copy", "orders", "--from", url), "--to, or in $DSGEN_TO")
}

// The rival changes items that were written, and creates some that are still to come.
func TestAKilledTransferIsRepeatedAndLosesNothing(t *testing.T) {
	install(t)
	const total = 400
	enter(t, files{"app.blueprint.yaml": orders, "items.jsonl": numberedItems(total)})
	url, source := onPostgres(t).URL, onCosmos(t)
	runOn(t, source, 0, "provision")
	runOn(t, source, 0, "load orders items.jsonl")
	rival, err := pgx.Connect(t.Context(), url)
	must(t, err)
	defer func() { must(t, rival.Close(t.Context())) }()

	for name, args := range map[string][]string{
		"load": {"load", "orders", "items.jsonl", "--store", url, "--table", "orders=killed_load"},
		"copy": {"copy", "orders", "--from", source, "--to", url, "--to-table", "killed_copy"},
	} {
		t.Run(name, func(t *testing.T) {
			table, writes := "killed_"+name, 0
			runOn(t, url, 0, "provision --table orders="+table)
			ask := func(what string) (n int) {
				must(t, rival.QueryRow(t.Context(), "SELECT "+what+" FROM "+table).Scan(&n))
				return n
			}
			write := func() {
				id := fmt.Sprintf("%04d", writes%40*10)
				_, err := rival.Exec(t.Context(), "INSERT INTO "+table+" AS t VALUES ($1, jsonb_build_object('id', $1::text, 'n', 1)) "+
					"ON CONFLICT (partition_key) DO UPDATE SET item = jsonb_set(t.item, '{n}', to_jsonb((t.item ->> 'n')::int + 1))", id)
				must(t, err)
				writes++
			}

			first := exec.CommandContext(t.Context(), program+"-postgres", append(args, "--rate", "50")...)
			must(t, first.Start())
			for ask("count(*)") == 0 {
				time.Sleep(5 * time.Millisecond)
			}
			write()
			must(t, first.Process.Kill())
			if statusOf(first); ask("count(*)") >= total {
				t.Fatal("it was not killed midway")
			}
			for range 20 {
				write()
			}

			second := exec.CommandContext(t.Context(), program+"-postgres", append(args, "--rate", "2000")...)
			must(t, second.Start())
			ended := make(chan int, 1)
			go func() { ended <- statusOf(second) }()
			for len(ended) == 0 {
				write()
			}
			if status, items, sum := <-ended, ask("count(*)"), ask("sum((item ->> 'n')::int)"); status != exitFailure || items != total || sum != writes {
				t.Errorf("status %d; %d items of %d, with %d of the rival's %d writes", status, items, total, sum, writes)
			}
		})
	}
}
