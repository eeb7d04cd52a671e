package scalar_test

import (
	"math/rand/v2"
	"strconv"
	"testing"

	"github.com/celerity-dsgen/dsgen/internal/storage/scalar"
)

func TestAFractionIsReadAsTheNearestFloat64(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 100_000 {
		digits := strconv.FormatUint(random.Uint64()|1<<63, 10)[1 : 3+random.IntN(16)]
		point := 1 + random.IntN(len(digits)-1)
		text := digits[:point] + "." + digits[point:]
		want, _ := strconv.ParseFloat(text, 64)
		if got, err := scalar.Float64(text); got != want || err != nil {
			t.Fatalf("%s was read as %v, %v", text, got, err)
		}
	}
}
