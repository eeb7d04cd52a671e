package driver

import (
	"strconv"
	"strings"
	"unicode"
)

// Query asks for one page of a partition, or of a scan.
type Query struct {
	// Index is an element of the schema's Indexes, or nil for the table itself.
	Index *Index
	// Partition is the zero Value for a scan of the table. A scan may come in any order, as long as it is
	// the same from page to page. So may items with the same sort value in an index.
	Partition Value
	// Range is the zero Condition, or one of Eq, Lt, Le, Gt, Ge, Between and StartsWith on
	// the sort field. Its operands are legal keys: not empty, and at most 1,024 bytes.
	Range Condition
	// Filter may name key fields.
	Filter     Condition
	Descending bool
	// Fields, unless nil, are the distinct top-level fields that the caller needs, keys
	// included. The driver may return more, and always gives the revision.
	Fields []string
	// After is the zero Value, or the position that the page starts after. It holds the key
	// fields alone, lies in the partition and the range, and need not be that of any item.
	After Value
	// Limit is the most items to read, or 0 to leave it to the driver, which bounds a page
	// either way.
	Limit int
	// Segments is 0, or for a scan the number of disjoint parts, from 2 to 1,000,000, that together
	// are the table. Segment is the one to read, from 0.
	Segment, Segments int
}

// Condition is a test of an item. The zero Condition is always true.
//
// On a field that is absent, null or of another kind than the operand, Ne holds and no
// other comparison does. Strings order by their UTF-8 bytes, and numbers by value.
type Condition struct {
	Op   Operator
	Path Path
	// Value is the operand: a string or a number, or a boolean for Eq, Ne and HasElement.
	// Eq and Ne also take binary data, which equals its own base64 text too.
	Value Value
	// High is the upper end of Between, which is never below Value.
	High Value
	// Terms are those of And and Or: two or more, none of them zero or of the same operator.
	// Not has one, which tests a field by another operator than Eq, Ne, Exists and NotExists.
	Terms []Condition
}

// Operator says what a [Condition] tests.
type Operator uint8

// The operators.
const (
	And Operator = iota + 1
	Or
	Eq
	Ne
	Lt
	Le
	Gt
	Ge
	Between    // includes both ends
	StartsWith // a string; the prefix may be empty
	Contains   // a string; the substring may be empty
	HasElement // an array
	Exists     // holds for null too
	NotExists
	IsNull
	Not       // holds exactly when its term does not, so on an absent field too
	HasMember // a set, or an array
)

// Path leads from an item through objects, never arrays, to a field. Each name is any text.
type Path []string

// String joins the names with dots, and quotes those that are not plain words.
func (p Path) String() string {
	names := make([]string, len(p))
	for i, name := range p {
		if name == "" || strings.ContainsFunc(name, notInWord) {
			name = strconv.Quote(name)
		}
		names[i] = name
	}
	return strings.Join(names, ".")
}

func notInWord(r rune) bool {
	return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_' && r != '-'
}
