package tree

import (
	"regexp"
	"sort"
	"strconv"
	"strings"

	"github.com/celerity-dsgen/dsgen/internal/diag"
)

// maxSearched is the size in bytes of the largest file that is parsed again to place an error.
const maxSearched = 256 << 10

// noBreakSpace comes with text that is pasted from a web page. YAML takes it for a letter.
const noBreakSpace = "\u00a0"

var (
	yamlError         = regexp.MustCompile(`(?s)^(?:yaml: )?(?:line (\d+): )?(.*)$`)
	structuralNoBreak = regexp.MustCompile(`(?m)(?:^ *-?|:)` + noBreakSpace)
)

func reportNoBreakSpace(problems *diag.List, pos diag.Pos) {
	problems.Errorf(pos, "this is a no-break space, which YAML takes for a letter; replace each with a plain space")
}

func reportYAML(file, text string, err error, problems *diag.List) {
	match := yamlError.FindStringSubmatch(err.Error())
	stated, _ := strconv.Atoi(match[1])
	cause := match[2]

	starts := lineStarts(text)
	lines := len(starts) - 1
	number := max(min(stated, lines), 1)
	if len(text) <= maxSearched {
		// The library names no line, or the one before the enclosing block. The line
		// at fault is the first that, with those above it, gives the same error.
		number = 1 + sort.Search(lines-1, func(i int) bool {
			_, prefixErr := decodeYAML(text[:starts[i+1]])
			return prefixErr != nil && prefixErr.Error() == err.Error()
		})
	}
	line := text[starts[number-1]:starts[number]]
	indent := line[:len(line)-len(strings.TrimLeft(line, " \t"))]
	pos := diag.Pos{File: file, Line: number, Column: len(indent) + 1}

	// A key that is not ended by a real space runs on, and fails on the next line.
	from := strings.LastIndexByte(strings.TrimRight(text[:starts[number-1]], " \n"), '\n') + 1
	pasted := structuralNoBreak.FindStringIndex(text[from:starts[number]])

	switch {
	case strings.HasPrefix(cause, "exceeded max depth"):
		ReportDepth(problems, pos)
	case strings.Contains(indent, "\t"):
		problems.Errorf(pos, "not valid YAML: this line is indented with a tab; use spaces")
	case strings.HasPrefix(line, "```"):
		problems.Errorf(pos, "not valid YAML: remove this Markdown fence")
	case pasted != nil:
		reportNoBreakSpace(problems, NewLocator(file, text).At(from+pasted[1]-len(noBreakSpace)))
	default:
		problems.Errorf(pos, "not valid YAML: %s", explainYAML(cause, line))
	}
}

func explainYAML(cause, line string) string {
	switch {
	case strings.HasPrefix(cause, "did not find expected ','") && strings.Contains(line, "${"):
		return "inside { } or [ ], put a value with ${..} in quotes"
	case strings.HasPrefix(cause, "did not find expected ','"):
		return "a comma or the closing " + strings.Trim(cause[strings.LastIndexByte(cause, ' ')+1:], "'") + " is missing, on this line or after it"
	case cause == "did not find expected key", cause == "did not find expected '-' indicator":
		return "this line does not fit the block above it; check its indentation and its quotes"
	case cause == "mapping values are not allowed in this context":
		return `a key cannot start here; check the indentation and the colon of the line above, and put text that holds ": " in quotes`
	case cause == "could not find expected ':'":
		return "a key needs a colon and a space after it"
	case cause == "found unexpected end of stream":
		return "a quote is not closed"
	case cause == "found character that cannot start any token":
		return "put text that starts with @, ` or % in quotes"
	case cause == "found unknown escape character":
		return `a backslash in double quotes starts an escape; write \\ or use single quotes`
	}
	return cause
}
