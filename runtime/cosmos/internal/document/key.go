package document

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"strings"

	"github.com/celerity-dsgen/dsgen/runtime/driver"
)

const upperHex = "0123456789ABCDEF"

// Name spells a key value as an id or a partition key, in at most 255 characters that are
// safe in a URL, a header and JSON. Other bytes become ~XX, and what is too long is cut and
// ends in ~~ and its hash. So no name has a tilde before a lower-case letter, except in a hash.
func Name(v driver.Value) string {
	const maxLength, kept = 255, 128
	text := v.Text()
	b := make([]byte, 0, 64)
	for i := range len(text) {
		c := text[i]
		letter := c|0x20 >= 'a' && c|0x20 <= 'z'
		// Servers and proxies give dots at the ends of a URL's segment a meaning.
		if letter || c >= '0' && c <= '9' || c == '-' || c == '_' || c == '.' && i > 0 && i < len(text)-1 {
			b = append(b, c)
		} else {
			b = append(b, '~', upperHex[c>>4], upperHex[c&15])
		}
	}
	if len(b) > maxLength {
		return string(b[:kept]) + "~~" + hash(text)
	}
	return string(b)
}

func hash(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:])
}

// ID returns the id of a key's document.
func ID(key driver.Key) string {
	if key.Sort.Kind() == driver.Absent {
		return Name(key.Partition)
	}
	return Name(key.Sort)
}

// Position returns printable ASCII that is unique to a key, and that orders the keys of a
// partition as [driver.Compare] does. Without a sort value it is at or below all of them.
func Position(key driver.Key) string {
	b := append([]byte(Name(key.Partition)), ' ')
	if key.Sort.Kind() == driver.Number {
		return string(appendOrderedNumber(b, key.Sort.Text()))
	}
	for _, c := range []byte(key.Sort.Text()) {
		switch {
		case c <= '!':
			b = append(b, '!', upperHex[c>>4], upperHex[c&15])
		case c >= '~':
			b = append(b, '~', upperHex[c>>4], upperHex[c&15])
		default:
			b = append(b, c)
		}
	}
	return string(b)
}

// PastPartition returns the least text above the positions of a partition, and below those of the next.
func PastPartition(partition driver.Value) string { return Name(partition) + "!" }

// appendOrderedNumber writes a sign, the exponent plus 500, and the significant digits. For a
// negative number the digits are inverted, and a last character above them makes a shorter run sort higher.
func appendOrderedNumber(b []byte, decimal string) []byte {
	const bias, maxExponent = 500, 999
	unsigned, negative := strings.CutPrefix(decimal, "-")
	whole, fraction, _ := strings.Cut(unsigned, ".")
	digits := strings.TrimLeft(whole+fraction, "0")
	exponent := min(max(bias+len(digits)-len(fraction), 0), maxExponent)
	switch digits = strings.TrimRight(digits, "0"); {
	case digits == "":
		return append(b, 'O')
	case !negative:
		return fmt.Appendf(b, "P%03d%s", exponent, digits)
	}
	b = fmt.Appendf(b, "N%03d", maxExponent-exponent)
	for _, c := range []byte(digits) {
		b = append(b, '0'+'9'-c)
	}
	return append(b, '_')
}
