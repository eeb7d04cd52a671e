package itemfile

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/celerity-dsgen/dsgen/runtime/driver"
)

// maxDepth bounds the recursion. DynamoDB's JSON doubles the 32 levels that DynamoDB allows.
const maxDepth = 100

// parser reads JSON straight into a flat value. It refuses what encoding/json would change in
// silence: a name given twice, bytes that are not UTF-8, and half of a surrogate pair.
type parser struct {
	text    string
	at      int
	builder driver.Builder
	// names holds those of the open objects.
	names []string
}

// parse reads an object. No error quotes a value.
func (p *parser) parse(text string) (driver.Value, error) {
	p.text, p.at, p.names = text, 1, p.names[:0]
	switch {
	case !utf8.ValidString(text):
		return driver.Value{}, errors.New("it is not UTF-8 text; save the file with the encoding UTF-8")
	case text[0] != '{':
		return driver.Value{}, errNoObject
	}
	if err := p.members('}', 0); err != nil {
		p.builder = driver.Builder{}
		return driver.Value{}, err
	}
	return p.builder.Finish(driver.Object), nil
}

var errNoObject = errors.New("it is not a JSON object")

func (p *parser) expected(what string) error {
	if strings.HasPrefix(p.text[p.at:], "//") || strings.HasPrefix(p.text[p.at:], "/*") {
		return errors.New("it is not JSON: a comment can stand only between items")
	}
	return fmt.Errorf("it is not JSON: %s belongs at its character %d", what, utf8.RuneCountInString(p.text[:p.at])+1)
}

// accept passes over white space, and then over c if that is next.
func (p *parser) accept(c byte) bool {
	for p.at < len(p.text) && isSpace(p.text[p.at]) {
		p.at++
	}
	if p.at < len(p.text) && p.text[p.at] == c {
		p.at++
		return true
	}
	return false
}

func isSpace(c byte) bool { return c == ' ' || c == '\n' || c == '\t' || c == '\r' }

func (p *parser) members(closer byte, depth int) (err error) {
	if depth == maxDepth {
		return fmt.Errorf("it nests more than %d deep", maxDepth)
	}
	own := len(p.names)
	for first := true; !p.accept(closer); first = false {
		if !first && !p.accept(',') {
			return p.expected("a comma or " + string(closer))
		}
		var name string
		if closer == '}' {
			if name, err = p.name(); err != nil {
				return err
			}
			p.names = append(p.names, name)
		}
		if err := p.value(name, depth); err != nil {
			return err
		}
	}
	names := p.names[own:]
	p.names = p.names[:own]
	slices.Sort(names)
	for i := 1; i < len(names); i++ {
		if names[i] == names[i-1] {
			return fmt.Errorf("the field %q is given twice", names[i])
		}
	}
	return nil
}

func (p *parser) name() (string, error) {
	if !p.accept('"') {
		return "", p.expected("a name in double quotes")
	}
	name, err := p.restOfString()
	if err == nil && !p.accept(':') {
		return "", p.expected("a colon")
	}
	return name, err
}

func (p *parser) value(name string, depth int) (err error) {
	switch {
	case p.accept('"'):
		text, err := p.restOfString()
		p.builder.Add(name, driver.StringValue(text))
		return err
	case p.accept('{'):
		p.builder.Open(name, driver.Object)
		err = p.members('}', depth+1)
	case p.accept('['):
		p.builder.Open(name, driver.Array)
		err = p.members(']', depth+1)
	default:
		return p.word(name)
	}
	if err == nil {
		p.builder.Close()
	}
	return err
}

func (p *parser) word(name string) error {
	end := p.at
	for end < len(p.text) && !isSpace(p.text[end]) && p.text[end] != ',' && p.text[end] != '}' && p.text[end] != ']' {
		end++
	}
	var v driver.Value
	switch word := p.text[p.at:end]; word {
	case "null":
		v = driver.NullValue()
	case "true", "false":
		v = driver.BoolValue(word == "true")
	default:
		// A leading zero may belong to a code that lost its quotes.
		digits, isNumber := strings.TrimPrefix(word, "-"), false
		if v, isNumber = driver.ParseNumber(word); !isNumber || len(digits) > 1 && digits[0] == '0' && digits[1]-'0' <= 9 {
			return p.expected("a string, a number within range or another value")
		}
	}
	p.at = end
	p.builder.Add(name, v)
	return nil
}

// escapes matches each escape of a string. Its group is a surrogate that has no partner.
var escapes = regexp.MustCompile(`(?i)\\ud[89ab]..\\ud[c-f]..|(\\ud[89a-f]..)|\\.`)

func (p *parser) restOfString() (string, error) {
	start, end, escaped := p.at, p.at, false
	for ; end < len(p.text) && p.text[end] != '"' && p.text[end] >= ' '; end++ {
		if p.text[end] == '\\' {
			end, escaped = end+1, true
		}
	}
	if p.at = min(end, len(p.text)); p.at == len(p.text) || p.text[end] != '"' {
		return "", p.expected("a closing quote or an escape")
	}
	if p.at++; !escaped {
		return p.text[start:end], nil
	}
	var text string
	if json.Unmarshal([]byte(p.text[start-1:p.at]), &text) != nil {
		return "", errors.New("it is not JSON: a string has a backslash that starts no escape")
	}
	if strings.ContainsRune(text, utf8.RuneError) &&
		slices.ContainsFunc(escapes.FindAllStringSubmatch(p.text[start:end], -1), func(match []string) bool { return match[1] != "" }) {
		return "", errors.New("a string has half of a surrogate pair, which is no text")
	}
	return text, nil
}
