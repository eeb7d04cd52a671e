// Package diag holds the problems found in a user's files, and prints them
// with the source line and a caret.
package diag

import "fmt"

// Pos is a place in a file. Line and Column count from 1, Column in characters.
type Pos struct {
	File         string
	Line, Column int
}

// String returns file:line:col, less whatever is not known.
func (p Pos) String() string {
	if p.Line == 0 {
		return p.File
	}
	return fmt.Sprintf("%s:%d:%d", p.File, p.Line, max(p.Column, 1))
}

// Diagnostic is one problem, in the user's words.
type Diagnostic struct {
	Pos     Pos
	Message string
	// Warning is set when the run can go on.
	Warning bool
	// Notes point at other places that take part, such as the first of two names that clash.
	Notes []Note
}

// Note is a second place that a Diagnostic points at.
type Note struct {
	Pos     Pos
	Message string
}
