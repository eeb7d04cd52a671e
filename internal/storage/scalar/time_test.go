package scalar_test

import (
	"testing"

	"github.com/celerity-dsgen/dsgen/internal/storage/scalar"
)

func TestSpellsAgreesWithFormat(t *testing.T) {
	texts := []string{"2030-01-02"}
	for _, clock := range []string{"01:02:03", "1:02:03"} {
		for _, fraction := range []string{"", ".5", ".500", ",500", ".5000", ".500000000", ",500000000", ".5000000000"} {
			for _, zone := range []string{"Z", "+00:00", "-01:00"} {
				texts = append(texts, "2030-01-02T"+clock+fraction+zone)
			}
		}
	}
	for _, form := range []*scalar.Time{scalar.RFC3339, scalar.RFC3339Milli, scalar.RFC3339Second, scalar.Date} {
		for _, text := range texts {
			if read, _, err := form.Parse(text); err == nil && form.Spells(text) != (form.Format(read) == text) {
				t.Errorf("%s: %s is written as %s", form.Name, text, form.Format(read))
			}
		}
	}
}
