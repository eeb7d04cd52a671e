// Package tree is the one form, with positions, that every blueprint format is
// read into. It also holds the readers for YAML and JSON with comments.
package tree

import (
	"iter"
	"strconv"

	"github.com/celerity-dsgen/dsgen/internal/diag"
)

const (
	// MaxDepth is how deeply lists, maps and expressions may nest.
	MaxDepth = 100
	// MaxExpansion is how many nodes aliases, or references and includes, may add to what is written.
	MaxExpansion = 1_000_000
	// bytesPerNode makes long text count as many nodes, since repeating it costs as much.
	bytesPerNode = 64
)

// Kind says what a Node is.
type Kind uint8

// The kinds of data, then of expressions, then of what an expression can resolve to besides data.
const (
	Null Kind = iota
	String
	Number
	Bool
	List
	Map

	// Reference has its first name in Text and its accessors, strings and numbers, in Items.
	Reference
	// Call is a function or a chain of operators; Text is the name or the first operator.
	Call
	// Template is a string whose Items are text and expressions.
	Template
	// None is the value that removes the entry or element that holds it.
	None

	// Deferred is a value known only at deploy time; Text says why.
	Deferred
	// Invalid stands for something whose problem has been reported.
	Invalid
)

// Node is a value in a file. Nodes are shared, and never changed once read.
type Node struct {
	Kind Kind
	// Embeds marks a String in which ${..} has not been parsed.
	Embeds bool
	Pos    diag.Pos
	// Text is a string's content, a number as it is written, or "true" or "false".
	Text    string
	Items   []*Node
	Entries []Entry
}

// Entry is one key of a Map. A key that is written twice has two entries.
type Entry struct {
	Key   string
	Pos   diag.Pos
	Value *Node
}

// Is reports whether n exists and is of the kind.
func (n *Node) Is(kind Kind) bool { return n != nil && n.Kind == kind }

// Unknown reports whether n has no value to check.
func (n *Node) Unknown() bool { return n.Is(Deferred) || n.Is(Invalid) }

// Get returns the first value of a key, or nil. n may be nil.
func (n *Node) Get(key string) *Node {
	if n != nil {
		for _, e := range n.Entries {
			if e.Key == key {
				return e.Value
			}
		}
	}
	return nil
}

// Keys yields the keys of a Map. n may be nil.
func (n *Node) Keys() iter.Seq[string] {
	return func(yield func(string) bool) {
		if n != nil {
			for _, e := range n.Entries {
				if !yield(e.Key) {
					return
				}
			}
		}
	}
}

// Unique returns the entries of a Map, reporting and leaving out each repeated key. n may be nil.
func (n *Node) Unique(problems *diag.List) []Entry {
	if n == nil {
		return nil
	}
	unique := make([]Entry, 0, len(n.Entries))
	first := make(map[string]diag.Pos, len(n.Entries))
	for _, e := range n.Entries {
		if pos, ok := first[e.Key]; ok {
			ReportRepeat(problems, e, pos)
			continue
		}
		first[e.Key] = e.Pos
		unique = append(unique, e)
	}
	return unique
}

// ReportRepeat records that e repeats the key at first.
func ReportRepeat(problems *diag.List, e Entry, first diag.Pos) {
	diag.Notef(problems.Errorf(e.Pos, "%q is given twice; remove or rename one", e.Key), first, "it is first given here")
}

// ReportDepth records that a file passes MaxDepth at pos.
func ReportDepth(problems *diag.List, pos diag.Pos) {
	problems.Errorf(pos, "this is nested beyond the limit of %d levels", MaxDepth)
}

// Weight is what one copy of n, without its children, counts towards MaxExpansion.
func (n *Node) Weight() int {
	size := len(n.Text)
	for _, e := range n.Entries {
		size += len(e.Key)
	}
	return 1 + size/bytesPerNode
}

// Describe names n for a message that says what was found.
func (n *Node) Describe() string {
	switch n.Kind {
	case String:
		return "the text " + strconv.Quote(n.Text)
	case Number:
		return "the number " + n.Text
	case Bool:
		return n.Text
	case List:
		return "a list"
	case Map:
		return "a map"
	case Null, None:
		return "empty"
	default:
		return "an expression"
	}
}
