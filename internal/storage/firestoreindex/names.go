package firestoreindex

import (
	"crypto/sha256"
	"encoding/hex"
	"strings"
	"unicode/utf8"

	"github.com/celerity-dsgen/dsgen/runtime/driver"
)

// OwnPrefix starts the name of each field that the driver adds.
const OwnPrefix = "_celerity_"

// ExpiryField holds the timestamp after which Firestore may remove a document.
const ExpiryField = OwnPrefix + "expires"

// MaxName is the most bytes in an id, a field name or a field path.
const MaxName = 1500

// Collection returns the id of a table's collection.
func Collection(table string) string { return legalID(escapeTable(table)) }

// Receipts returns the id of the collection that holds a table's receipts.
func Receipts(table string) string { return legalID(escapeTable(table) + OwnPrefix + "receipts") }

// escapeTable leaves no table with the name of another's receipts.
func escapeTable(table string) string {
	return strings.ReplaceAll(escapeID(table, false), OwnPrefix, "%5F"+OwnPrefix[1:])
}

// DocumentID returns the id of an item's document: its keys, with a bar between them.
func DocumentID(key driver.Key) string {
	if key.Sort.Kind() == driver.Absent {
		return legalID(escapeID(key.Partition.Text(), false))
	}
	return legalID(escapeID(key.Partition.Text(), true) + "|" + escapeID(key.Sort.Text(), false))
}

// escapeID percent-encodes what an id cannot hold or the console cannot show.
func escapeID(text string, bars bool) string {
	const digits = "0123456789ABCDEF"
	var escaped []byte
	done := 0
	for i := range len(text) {
		if c := text[i]; c < ' ' || c == 0x7f || c == '%' || c == '/' || c == '|' && bars {
			escaped = append(append(escaped, text[done:i]...), '%', digits[c>>4], digits[c&15])
			done = i + 1
		}
	}
	if done == 0 {
		return text
	}
	return string(escaped) + text[done:]
}

// legalID mends an id that Firestore reserves or finds too long. No escape gives "%%", so
// a shortened id is never a whole one.
func legalID(id string) string {
	switch {
	case id == "." || id == "..":
		id = "%2E" + id[1:]
	case IsReserved(id):
		id = "%5F" + id[1:]
	}
	if len(id) <= MaxName {
		return id
	}
	kept := 200
	for !utf8.RuneStart(id[kept]) && kept > 0 {
		kept--
	}
	sum := sha256.Sum256([]byte(id))
	return id[:kept] + "%%" + hex.EncodeToString(sum[:])
}

// IsReserved reports whether Firestore keeps an id or a field name for itself.
func IsReserved(name string) bool {
	return len(name) >= 4 && strings.HasPrefix(name, "__") && strings.HasSuffix(name, "__")
}

// FieldName returns the stored name of a field. One that is empty, Firestore's or the
// driver's gains a tilde in front, and so does one that is such a name after its own tildes.
func FieldName(name string) string {
	if needsTilde(name) {
		return "~" + name
	}
	return name
}

// ItemName is the reverse of [FieldName].
func ItemName(stored string) string {
	if stored != "" && stored[0] == '~' && needsTilde(stored) {
		return stored[1:]
	}
	return stored
}

func needsTilde(name string) bool {
	name = strings.TrimLeft(name, "~")
	return name == "" || IsReserved(name) || strings.HasPrefix(name, OwnPrefix)
}

var pathQuoter = strings.NewReplacer(`\`, `\\`, "`", "\\`")

// FieldPath returns the path of a field, as masks, queries and indexes spell it.
func FieldPath(names ...string) string {
	segments := make([]string, len(names))
	for i, name := range names {
		if name = FieldName(name); name[0]-'0' <= 9 || strings.ContainsFunc(name, needsQuotes) {
			name = "`" + pathQuoter.Replace(name) + "`"
		}
		segments[i] = name
	}
	return strings.Join(segments, ".")
}

func needsQuotes(r rune) bool {
	return r != '_' && (r < '0' || r > '9') && (r < 'a' || r > 'z') && (r < 'A' || r > 'Z')
}
