package released

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// unaccepted holds apidiff's messages against the text of accepted.txt, and returns each fault of either.
func unaccepted(list string, messages []string) (faults []string) {
	left, hasReason := slices.Clone(messages), false
	for line := range strings.Lines(list) {
		line = strings.TrimSpace(line)
		entry, isEntry := strings.CutPrefix(line, "- ")
		if !isEntry {
			hasReason = line != "" && (hasReason || line[0] != '#')
			continue
		}
		pattern := regexp.MustCompile("^" + strings.ReplaceAll(regexp.QuoteMeta(entry), "%", ".*") + "$")
		if !hasReason {
			faults = append(faults, "accepted without a reason: "+entry)
		}
		if !slices.ContainsFunc(messages, pattern.MatchString) {
			faults = append(faults, "accepted, but matches nothing: "+entry)
		}
		left = slices.DeleteFunc(left, pattern.MatchString)
	}
	for _, message := range left {
		faults = append(faults, fmt.Sprint("- ", message))
	}
	return faults
}

func TestAcceptedList(t *testing.T) {
	messages := []string{"a.(*T).F: removed", "a.G: removed"}
	for name, c := range map[string]struct {
		list string
		want []string
	}{
		"one reason covers a group": {"Why.\n- a.(*T).F: removed\n- a.G: removed", nil},
		"a wildcard":                {"Why.\n- a.%: removed", nil},
		"an entry is no prefix":     {"Why.\n- a.(*T).F: removed\n- a.G", []string{"accepted, but matches nothing: a.G", "- a.G: removed"}},
		"a comment is no reason":    {"Why.\n\n# Note.\n- a.%", []string{"accepted without a reason: a.%"}},
	} {
		if got := unaccepted(c.list, messages); !slices.Equal(got, c.want) {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
