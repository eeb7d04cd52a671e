package rest

import (
	"maps"
	"slices"
	"strconv"
	"strings"
)

// token is the progress of one range, which is spelled version#lsn#region=lsn#...
type token struct {
	version, lsn int64
	regions      map[string]int64
}

func parseToken(text string) (t token, ok bool) {
	parts := strings.Split(text, "#")
	if len(parts) < 2 {
		return t, false
	}
	ok = true
	number := func(digits string) int64 {
		n, err := strconv.ParseInt(digits, 10, 64)
		ok = ok && err == nil
		return n
	}
	t = token{version: number(parts[0]), lsn: number(parts[1]), regions: map[string]int64{}}
	for _, part := range parts[2:] {
		region, lsn, _ := strings.Cut(part, "=")
		t.regions[region] = number(lsn)
	}
	return t, ok
}

// merge returns the least token that is behind neither. The later version says which regions there
// are, and how far the log goes: a failover may have discarded the end of the earlier one's.
func (t token) merge(other token) token {
	if t.version < other.version {
		t, other = other, t
	}
	merged := token{t.version, t.lsn, maps.Clone(t.regions)}
	if t.version == other.version {
		merged.lsn = max(t.lsn, other.lsn)
	}
	for region, lsn := range other.regions {
		if own, ok := t.regions[region]; ok {
			merged.regions[region] = max(own, lsn)
		}
	}
	return merged
}

func (t token) String() string {
	text := strconv.FormatInt(t.version, 10) + "#" + strconv.FormatInt(t.lsn, 10)
	for _, region := range slices.Sorted(maps.Keys(t.regions)) {
		text += "#" + region + "=" + strconv.FormatInt(t.regions[region], 10)
	}
	return text
}
