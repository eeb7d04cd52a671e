package tree

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/tailscale/hujson"

	"github.com/celerity-dsgen/dsgen/internal/diag"
)

// ParseJSONC reads JSON with comments and trailing commas. It returns nil after reporting a problem.
func ParseJSONC(file, text string, problems *diag.List) *Node {
	locator := NewLocator(file, text)
	if strings.TrimSpace(text) == "" {
		return &Node{Pos: diag.Pos{File: file}}
	}
	// hujson recurses without a limit, so the depth is measured first.
	if offset := tooDeep(text); offset >= 0 {
		ReportDepth(problems, locator.At(offset))
		return nil
	}
	value, err := hujson.Parse([]byte(text))
	if err != nil {
		offset, cause := explainJSON(text, err)
		problems.Errorf(locator.At(offset), "not valid JSON: %s", cause)
		return nil
	}
	return fromJSON(value, locator)
}

func fromJSON(value hujson.Value, locator *Locator) *Node {
	n := &Node{Pos: locator.At(value.StartOffset)}
	switch v := value.Value.(type) {
	case *hujson.Object:
		n.Kind = Map
		for _, member := range v.Members {
			key := fromJSON(member.Name, locator)
			n.Entries = append(n.Entries, Entry{Key: key.Text, Pos: key.Pos, Value: fromJSON(member.Value, locator)})
		}
	case *hujson.Array:
		n.Kind = List
		for _, element := range v.Elements {
			n.Items = append(n.Items, fromJSON(element, locator))
		}
	case hujson.Literal:
		switch v.Kind() {
		case '"':
			n.Kind, n.Text, n.Embeds = String, v.String(), true
		case '0':
			n.Kind, n.Text = Number, string(v)
		case 't', 'f':
			n.Kind, n.Text = Bool, string(v)
		}
	}
	return n
}

// tooDeep returns the offset of the first bracket beyond MaxDepth, or -1.
func tooDeep(text string) int {
	depth := 0
	for i := 0; i < len(text); i++ {
		switch rest := text[i:]; {
		case rest[0] == '[' || rest[0] == '{':
			if depth++; depth > MaxDepth {
				return i
			}
		case rest[0] == ']' || rest[0] == '}':
			depth--
		case rest[0] == '"':
			for i++; i < len(text) && text[i] != '"'; i++ {
				if text[i] == '\\' {
					i++
				}
			}
		case strings.HasPrefix(rest, "//"):
			comment, _, _ := strings.Cut(rest, "\n")
			i += len(comment)
		case strings.HasPrefix(rest, "/*"):
			comment, _, _ := strings.Cut(rest[len("/*"):], "*/")
			i += len(comment) + len("/**/") - 1
		}
	}
	return -1
}

// explainJSON recovers the place of hujson's error, which it gives only in its
// message and in bytes, and words the cause.
func explainJSON(text string, err error) (offset int, cause string) {
	var line, column int
	if _, scanErr := fmt.Sscanf(err.Error(), "hujson: line %d, column %d:", &line, &column); scanErr != nil {
		return 0, err.Error()
	}
	offset = lineStarts(text)[line-1] + column - 1
	cause = errors.Unwrap(err).Error()
	switch literal, isLiteral := strings.CutPrefix(cause, "invalid literal: "); {
	case errors.Is(err, io.ErrUnexpectedEOF):
		return min(offset, len(strings.TrimRight(text, " \t\n"))), "the file ends too soon; close the open bracket, quote or comment"
	case isLiteral && strings.HasPrefix(literal, `"`):
		return offset, `this text is not closed on its line, or holds a tab or a wrong escape; write \n, \t and \\ for those`
	case isLiteral:
		return offset, literal + " is not a number, true, false or null; put text in double quotes"
	case strings.Contains(cause, "(expecting ','"):
		return offset, "a comma or a closing bracket is missing before this"
	case strings.HasPrefix(text[offset:], "'"):
		return offset, "put text in double quotes, not single ones"
	case strings.HasPrefix(text[offset:], "```"):
		return offset, "remove this Markdown fence"
	case strings.HasPrefix(text[offset:], "#"):
		return offset, "a comment starts with //"
	}
	return offset, cause
}
