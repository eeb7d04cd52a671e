package diag

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

const (
	// maxKept bounds the errors, and the warnings, that a List keeps, so that a
	// file of garbage costs little memory.
	maxKept = 1000
	// maxQuoted bounds each piece of the user's text in a message, in bytes.
	maxQuoted = 300
)

// List collects the problems of one run. The zero value is ready for use.
type List struct {
	items            []*Diagnostic
	seen             map[identity]bool
	errors, warnings int
	dropped          *Diagnostic
	compared         int
}

// identity recognises a problem that is met again, as in a schema that two datastores share.
type identity struct {
	pos     Pos
	message string
}

// Errorf records an error.
func (l *List) Errorf(pos Pos, format string, args ...any) *Diagnostic {
	return l.add(&l.errors, &Diagnostic{Pos: pos, Message: sprintf(format, args...)})
}

// Warnf records a warning.
func (l *List) Warnf(pos Pos, format string, args ...any) *Diagnostic {
	return l.add(&l.warnings, &Diagnostic{Pos: pos, Message: sprintf(format, args...), Warning: true})
}

// Notef points d at a second place.
func Notef(d *Diagnostic, pos Pos, format string, args ...any) {
	d.Notes = append(d.Notes, Note{Pos: pos, Message: sprintf(format, args...)})
}

func (l *List) add(count *int, d *Diagnostic) *Diagnostic {
	id := identity{d.Pos, d.Message}
	switch {
	case l.seen[id]:
	case *count == maxKept:
		if l.dropped == nil {
			l.dropped = &Diagnostic{
				Pos:     Pos{File: d.Pos.File},
				Message: fmt.Sprintf("there are more problems; only the first %d errors and %d warnings are shown", maxKept, maxKept),
				Warning: true,
			}
		}
	default:
		if l.seen == nil {
			l.seen = map[identity]bool{}
		}
		l.seen[id] = true
		*count++
		l.items = append(l.items, d)
	}
	return d
}

// Failed reports whether an error was recorded.
func (l *List) Failed() bool { return l.errors > 0 }

// Full reports whether further errors would be dropped.
func (l *List) Full() bool { return l.dropped != nil && l.errors == maxKept }

// All returns the problems by file and position. Those about a whole file follow the rest of it.
func (l *List) All() []Diagnostic {
	var all []Diagnostic
	for _, d := range l.items {
		all = append(all, *d)
	}
	sortByPosition(all)
	if l.dropped != nil {
		all = append(all, *l.dropped)
	}
	return all
}

// Merge joins the problems of two stages of a run in the order of List.All, without repeats.
func Merge(first, second []Diagnostic) []Diagnostic {
	seen := map[identity]bool{}
	all := slices.DeleteFunc(slices.Concat(first, second), func(d Diagnostic) bool {
		id := identity{d.Pos, d.Message}
		repeated := seen[id]
		seen[id] = true
		return repeated
	})
	sortByPosition(all)
	return all
}

func sortByPosition(diagnostics []Diagnostic) {
	slices.SortStableFunc(diagnostics, func(a, b Diagnostic) int {
		return cmp.Or(
			cmp.Compare(a.Pos.File, b.Pos.File),
			cmp.Compare(min(b.Pos.Line, 1), min(a.Pos.Line, 1)),
			cmp.Compare(a.Pos.Line, b.Pos.Line),
			cmp.Compare(a.Pos.Column, b.Pos.Column),
		)
	})
}

// HasErrors reports whether any of the diagnostics is more than a warning.
func HasErrors(diagnostics []Diagnostic) bool {
	return slices.ContainsFunc(diagnostics, func(d Diagnostic) bool { return !d.Warning })
}

func sprintf(format string, args ...any) string {
	for i, arg := range args {
		if s, ok := arg.(string); ok && len(s) > maxQuoted {
			args[i] = strings.ToValidUTF8(s[:maxQuoted], "") + "…"
		}
	}
	return fmt.Sprintf(format, args...)
}
