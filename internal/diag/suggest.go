package diag

import (
	"fmt"
	"iter"
	"strings"

	"github.com/agnivade/levenshtein"
)

const (
	// maxCompared bounds a List's search for suggestions, which would otherwise
	// cost the number of mistakes times the number of names.
	maxCompared = 500_000
	// maxTypo is the length in bytes beyond which a word is not taken for a typing mistake.
	maxTypo = 64
)

// Closest returns the candidate that word is most likely a mistyping of, or "".
// The result does not depend on the order of the candidates.
func Closest(word string, candidates iter.Seq[string]) string {
	if len(word) > maxTypo {
		return ""
	}
	folded := strings.ToLower(word)
	best, bestDistance := "", 0
	for candidate := range candidates {
		if candidate == word || len(candidate) > maxTypo {
			continue
		}
		distance, near := typoDistance(folded, strings.ToLower(candidate))
		if near && (best == "" || distance < bestDistance || distance == bestDistance && candidate < best) {
			best, bestDistance = candidate, distance
		}
	}
	return best
}

func typoDistance(a, b string) (distance int, near bool) {
	x, y := []rune(a), []rune(b)
	if swapped(x, y) {
		return 1, true
	}
	distance = levenshtein.ComputeDistance(a, b)
	return distance, distance <= min(max(len(x), len(y))/3, 2)
}

// swapped reports whether a is b with two neighbours exchanged, which is one
// slip of the fingers but two edits.
func swapped(a, b []rune) bool {
	if len(a) != len(b) {
		return false
	}
	for i := range len(a) - 1 {
		if a[i] != b[i] {
			return a[i] == b[i+1] && a[i+1] == b[i] && string(a[i+2:]) == string(b[i+2:])
		}
	}
	return false
}

// Suggest returns `did you mean "x"?` for the closest candidate, or else the other mend.
func (l *List) Suggest(word string, candidates iter.Seq[string], otherwise string) string {
	exhausted := false
	closest := Closest(word, func(yield func(string) bool) {
		for candidate := range candidates {
			l.compared++
			if exhausted = l.compared > maxCompared; exhausted || !yield(candidate) {
				return
			}
		}
	})
	if closest == "" || exhausted {
		return otherwise
	}
	return fmt.Sprintf("did you mean %q?", closest)
}

// Join lists words as prose does: "a, b or c" for the conjunction "or".
func Join(words []string, conjunction string) string {
	if len(words) < 2 {
		return strings.Join(words, "")
	}
	last := len(words) - 1
	return strings.Join(words[:last], ", ") + " " + conjunction + " " + words[last]
}
