package diag

import (
	"errors"
	"slices"
	"strings"
	"testing"
)

func TestFormat(t *testing.T) {
	long := strings.Repeat("a", 200) + "X" + strings.Repeat("b", 200)
	tests := []struct {
		name, line string
		column     int
		want       string
	}{
		{"the caret stands under the column", "a: bad", 4, "    a: bad\n       ^\n"},
		{"a tab has one width on both lines", "\tbad", 2, "        bad\n        ^\n"},
		{"a wide character takes two cells", "名: bad", 4, "    名: bad\n        ^\n"},
		{"a combining mark takes none", "e\u0301 bad", 4, "    e\u0301 bad\n      ^\n"},
		{"a control character is spelled out", "\x1b\u202ebad", 3, "    \\x1b\\u202ebad\n              ^\n"},
		{"a column past the end stays at the end", "ab", 9, "    ab\n      ^\n"},
		{"a long line is cut around the caret", long, 201, "    …" + long[120:280] + "…\n" + strings.Repeat(" ", 85) + "^\n"},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			d := Diagnostic{Pos: Pos{File: "f", Line: 2, Column: tt.column}, Message: "m"}
			got := Format([]Diagnostic{d}, func(string) (string, error) { return "first\n" + tt.line + "\n", nil })
			if want := d.Pos.String() + ": m\n" + tt.want; got != want {
				t.Errorf("got\n%swant\n%s", got, want)
			}
		})
	}
}

func TestAMessageAndAFileNameStayOnOneLine(t *testing.T) {
	d := Diagnostic{Pos: Pos{File: "a\nb", Line: 1}, Message: "c\r\x1b[2J'", Warning: true}
	got := Format([]Diagnostic{d}, func(string) (string, error) { return "", errors.New("gone") })
	if want := `a\nb:1:1: warning: c\r\x1b[2J'` + "\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestClosest(t *testing.T) {
	candidates := []string{"type", "tags", "id", "partitionKey", "field2", "field1"}
	tests := []struct{ name, word, want string }{
		{"a missing letter", "partitonKey", "partitionKey"},
		{"another case", "ID", "id"},
		{"two letters exchanged", "tpye", "type"},
		{"another convention", "partition_key", "partitionKey"},
		{"a tie goes to the first by name", "field3", "field1"},
		{"a short word is not stretched", "at", ""},
		{"another word", "billing", ""},
		{"the word itself", "type", ""},
		{"nothing", "", ""},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			if got := Closest(tt.word, slices.Values(candidates)); got != tt.want {
				t.Errorf("got %q, want %q", got, tt.want)
			}
		})
	}
}

func TestListSortsAndDropsRepeats(t *testing.T) {
	var l List
	l.Warnf(Pos{File: "a"}, "whole file")
	l.Warnf(Pos{File: "a", Line: 10}, "later")
	l.Warnf(Pos{File: "a", Line: 9}, "earlier")
	l.Warnf(Pos{File: "a", Line: 10}, "later")
	var got []string
	for _, d := range l.All() {
		got = append(got, d.Message)
	}
	if want := []string{"earlier", "later", "whole file"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestMergeSortsAndDropsRepeats(t *testing.T) {
	early, late := Diagnostic{Pos: Pos{Line: 1}, Message: "early"}, Diagnostic{Pos: Pos{Line: 2}, Message: "late"}
	if got := Merge([]Diagnostic{late}, []Diagnostic{early, early}); len(got) != 2 || got[0].Message != "early" {
		t.Errorf("got %v", got)
	}
}

func TestWarningsDoNotCrowdOutAnError(t *testing.T) {
	var l List
	for line := range 2 * maxKept {
		l.Warnf(Pos{Line: line}, "warning")
	}
	l.Errorf(Pos{}, "%s", strings.Repeat("é", 1<<20))
	all := l.All()
	i := slices.IndexFunc(all, func(d Diagnostic) bool { return !d.Warning })
	if len(all) != maxKept+2 || i < 0 || len(all[i].Message) > 2*maxQuoted {
		t.Errorf("got %d diagnostics, with the error at %d", len(all), i)
	}
}
