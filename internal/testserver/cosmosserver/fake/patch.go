package fake

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/celerity-dsgen/dsgen/internal/testserver/cosmosserver/fake/internal/sql"
)

var (
	unescape = strings.NewReplacer("~1", "/", "~0", "~")
	// A path is refused with a stray tilde (dotnet#2921), or a name of 20 digits or more
	// (dotnet#5154). For an empty name that is assumed.
	badPath = regexp.MustCompile(`^[^/]|^$|~[^01]|~$|/\d{20,}(/|$)|//|/$`)
)

// patch follows partial-document-update.md, and its FAQ on the limit and on system properties.
func (c *container) patch(old, body object) (object, reply) {
	operations, _ := body["operations"].([]any)
	if len(operations) < 1 || len(operations) > 10 {
		return nil, badRequest("a patch has 1 to 10 operations")
	}
	if condition, ok := body["condition"].(string); ok {
		// It takes no parameters (dotnet#3869).
		q, err := sql.Parse("SELECT * "+condition, nil, c.account.options.UTF8Order)
		if err != nil {
			return nil, badRequest("%v, in %s", err, condition)
		}
		if !q.Matches(old) {
			return nil, preconditionFailed
		}
	}
	var document any = old
	for _, each := range operations {
		op, _ := each.(object)
		path, _ := op["path"].(string)
		if badPath.MatchString(path) || slices.Contains([]string{"id", "_ts", "_etag", "_rid", c.keyProperty}, path[1:]) {
			return nil, badRequest("the path %s cannot be patched", path)
		}
		var err error
		if document, err = patchAt(document, strings.Split(path[1:], "/"), op); err != nil {
			return nil, badRequest("%s: %v", path, err)
		}
	}
	return document.(object), reply{}
}

// patchAt returns a changed copy. It makes no parents (dotnet#4201), and a number leads into an array.
func patchAt(parent any, path []string, op object) (any, error) {
	change := func(old any, exists bool) (any, error) {
		if len(path) > 1 {
			return patchAt(old, path[1:], op)
		}
		return patchValue(old, exists, op)
	}
	removes := len(path) == 1 && op["op"] == "remove"
	switch parent := parent.(type) {
	case object:
		name := unescape.Replace(path[0])
		old, exists := parent[name]
		v, err := change(old, exists)
		parent = maps.Clone(parent)
		if parent[name] = v; removes {
			delete(parent, name)
		}
		return parent, err
	case []any:
		i, err := strconv.Atoi(path[0])
		if path[0] == "-" || err == nil && i == len(parent) {
			v, err := change(nil, false)
			return append(slices.Clone(parent), v), err
		}
		if err != nil || i < 0 || i > len(parent) {
			return nil, errors.New("the array has no such element")
		}
		parent = slices.Clone(parent)
		if parent[i], err = change(parent[i], true); removes {
			parent = slices.Delete(parent, i, i+1)
		}
		return parent, err
	default:
		return nil, errors.New("the parent is not an object or an array")
	}
}

func patchValue(old any, exists bool, op object) (any, error) {
	value, hasValue := op["value"]
	by, byNumber := value.(float64)
	number, isNumber := old.(float64)
	switch kind := op["op"]; {
	case kind == "set" && hasValue, kind == "replace" && hasValue && exists, kind == "remove" && exists:
		return value, nil
	case kind == "incr" && byNumber && (isNumber || !exists):
		return number + by, nil
	default:
		return nil, fmt.Errorf("cannot %v %v", kind, old)
	}
}
