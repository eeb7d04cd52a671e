package engine

import (
	"strings"
	"testing"
)

// A store may hold keys that no call could send: another program's, or values older than their index.
func TestCursorResumesAfterAnyStoredKey(t *testing.T) {
	q := testTable().Scan()
	for name, key := range map[string]string{"empty": "", "as long as PostgreSQL holds": strings.Repeat("k", 2700), "with NUL": "a\x00b"} {
		t.Run(name, func(t *testing.T) {
			want := item(key, key)
			if got, err := q.position(q.cursor(want)); err != nil || got != want {
				t.Fatalf("got %v, and the same position is %v", err, got == want)
			}
		})
	}
}
