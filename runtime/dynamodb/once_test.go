package dynamodb_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/celerity-dsgen/dsgen/runtime/driver"
)

// AWS does not say whether a cancelled transaction keeps its token.
func TestAKeyAfterARefusalUnderEitherReading(t *testing.T) {
	keeping := moto.get(t).KeepingCancelledTokens()
	defer keeping.Stop()
	ifStocked := update("k", increment("1", "n"), remove("o", "x"))
	ifStocked.Guard.If = compare(driver.Exists, "", "stock")
	other := update("k", increment("1", "n"))
	for name, c := range map[string]struct {
		stored       string // after the refusal
		retry        driver.Write
		key          string
		digit        string
		reusedIfKept bool
	}{
		"the same write":                         {`"stock":1,"o":{}`, ifStocked, "key", "0", false},
		"another write under a new key":          {`"o":{}`, other, "new", "1", false},
		"another write under the same key":       {`"o":{}`, other, "key", "1", true},
		"the same write, once a parent has gone": {`"stock":1`, ifStocked, "key", "0", true},
	} {
		for reading, url := range map[string]string{"freed": moto.get(t).URL, "kept": keeping.URL} {
			t.Run(name+"/"+reading, func(t *testing.T) {
				table := provision(t, open(t, url), freshSchema())
				send := func(w driver.Write, key, digit string) error {
					return table.AtomicWrite(t.Context(), []driver.Write{w}, &driver.Receipt{Key: key, Digest: strings.Repeat(digit, 64)})
				}
				write(t, table, put("k", `"o":{}`))
				wantClass(t, send(ifStocked, "key", "0"), "0 refused")
				write(t, table, put("k", c.stored))

				wantErr, want := error(nil), "1"
				if c.reusedIfKept && reading == "kept" {
					wantErr, want = driver.ErrKeyReused, ""
				}
				for range 2 {
					err := send(c.retry, c.key, c.digit)
					if got := get(t, table, "k").Fields.Field("n").Text(); !errors.Is(err, wantErr) || got != want {
						t.Fatalf("got %v and n = %q, want %v and %q", err, got, wantErr, want)
					}
				}
			})
		}
	}
}
