package dynamodb_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/celerity-dsgen/dsgen/runtime/driver"
	"github.com/celerity-dsgen/dsgen/runtime/driver/eval"
)

func padding(n int) string { return `"` + strings.Repeat("x", n) + `"` }

func TestTheStoreTakesAnItemOfNumbersUpToOurLimitAndNoFurther(t *testing.T) {
	table := provision(t, open(t, strict.get(t).URL), freshSchema())
	var numbers []string
	for _, digits := range []string{"0", "1", "15", "-15", "105", "-1005", strings.Repeat("9", 38)} {
		for exponent := -6; exponent < 4; exponent++ {
			numbers = append(numbers, fmt.Sprint(digits, "e", exponent))
		}
	}
	for name, list := range map[string][]string{"of every shape": numbers, "split by the point": {"1.5"}, "negative": {"-1"}} {
		t.Run(name, func(t *testing.T) {
			members := `"list":[` + strings.Join(list, ",") + `],"pad":`
			room := eval.MaxItemSize - eval.ItemSize(put("k", members+`""`).Item)
			write(t, table, put("k", members+padding(room)))
			wantText(t, fmt.Sprint(single(put("k", members+padding(room+1)))(t.Context(), table)), "Item size has exceeded")
		})
	}
}

func TestOperandsOverTwoMegabytesAreEvaluatedHere(t *testing.T) {
	table := provision(t, open(t, strict.get(t).URL), freshSchema())
	write(t, table, put("k", `"v":"abc"`))
	write(t, table, put("other", ""))
	never := either()
	var large []driver.Update
	for i := range 6 {
		never.Terms = append(never.Terms, compare(driver.Eq, padding(390<<10+i), "v"))
		large = append(large, set(padding(390<<10+i), fmt.Sprint("f", i)))
	}
	holds := either(append(never.Terms, compare(driver.Eq, `"abc"`, "v"))...)
	if got := sortKeys(queryAll(t, table, driver.Query{Filter: holds})); !slices.Equal(got, []string{"k"}) {
		t.Errorf("the filter gave %q", got)
	}
	w := update("k", increment("1", "n"))
	w.Guard.If = holds
	wantClass(t, single(w)(t.Context(), table), "done")
	w.Guard.If = never
	wantClass(t, single(w)(t.Context(), table), "refused")
	wantClass(t, single(update("k", large...))(t.Context(), table), "cannot update")

	if err := script(t).table().AtomicWrite(t.Context(), []driver.Write{w}, &driver.Receipt{Key: "key"}); !errors.Is(err, driver.ErrNotSupported) {
		t.Errorf("with a receipt: got %v", err)
	}
}
