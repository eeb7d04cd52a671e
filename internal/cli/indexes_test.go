package cli

import (
	"strings"
	"testing"
)

func TestDiffOfANewIndex(t *testing.T) {
	const (
		fields = `schema: {id: string, email: string, city: string, age: number, nick: {type: string, nullable: true}, at: {type: string, tags: ["go:time=rfc3339"]}}`
		byCity = "{name: byCity, fields: [city]}"
	)
	for name, c := range map[string]struct {
		on, want string
		code     int
	}{
		"text that may be empty":     {"email", "backfill  orders index added: added; a stored item whose email is empty or over 1024 bytes can no longer be put back", 0},
		"text as the sort field":     {"age, email", "backfill  orders index added: added; a stored item whose email is empty", 0},
		"text that can fill the row": {"email, city", "keys and index fields are over 2600 bytes together", 0},
		"a field that may be null":   {"nick", "breaking  orders index added: the nullable field nick loses SetNull", exitFailure},
		"a field that was not there": {"other", "whose other is empty, over 1024 bytes or not a string", 0},
		"a number":                   {"age", "safe  ", 0},
		"a time":                     {"at", "safe  ", 0},
		"a key":                      {"age, id", "safe  ", 0},
		"text that an index has":     {"city, age", "safe  ", 0},
	} {
		t.Run(name, func(t *testing.T) {
			enter(t, files{
				"old.yaml": blueprintOf("orders", fields+"\n      indexes: ["+byCity+"]"),
				"new.yaml": blueprintOf("orders", fields+"\n      indexes: ["+byCity+", {name: added, fields: ["+c.on+"]}]"),
			})
			stdout, _ := run(t, c.code, "diff", "old.yaml", "new.yaml")
			if wantText(t, stdout, c.want); c.want == "safe  " && strings.Count(stdout, "\n") != 1 {
				t.Errorf("got %s", stdout)
			}
		})
	}
}
