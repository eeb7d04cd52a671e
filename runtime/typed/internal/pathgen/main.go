// Pathgen writes the field-path types: one for each kind of field and
// each way in which it may be absent or null, with just the methods that are legal for it.
package main

import (
	"bytes"
	_ "embed"
	"errors"
	"go/format"
	"log"
	"os"
	"strings"
	"text/template"
)

// pathType is one type, and what it offers.
type pathType struct {
	Name, Of string
	// Params declares the type parameters after T, and Args repeats them.
	Params, Args string
	// Value is the Go type of the field.
	Value string

	Equatable, Ordered, Text, Number, List, Map bool
	Fixed, Optional, Nullable                   bool
}

// Methods lists the type's methods, which go doc does not show for an alias.
func (t pathType) Methods() string {
	names := "Exists NotExists"
	for _, group := range []struct {
		offered bool
		names   string
	}{
		{t.Equatable, "Eq Ne In"}, {t.Ordered, "Lt Le Gt Ge Between"}, {t.Text, "StartsWith"}, {t.Text || t.List, "Contains"},
		{t.Map, "At"}, {!t.Fixed, "Set"}, {t.Number, "Increment"}, {t.Nullable, "IsNull SetNull"}, {t.Optional, "Remove"},
	} {
		if group.offered {
			names += " " + group.names
		}
	}
	return strings.ReplaceAll(names, " ", ", ")
}

var kinds = []pathType{
	{Name: "ScalarKey", Of: "an enum", Params: ", V any", Args: ", V", Value: "V", Equatable: true, Fixed: true},
	{Name: "OrderedKey", Of: "a number or a time", Params: ", V any", Args: ", V", Value: "V", Equatable: true, Ordered: true, Fixed: true},
	{Name: "StringKey", Of: "a string", Value: "string", Equatable: true, Ordered: true, Text: true, Fixed: true},
	{Name: "Value", Of: "an object, or an array of anything but scalars", Params: ", V any", Args: ", V", Value: "V"},
	{Name: "Scalar", Of: "a boolean or an enum", Params: ", V any", Args: ", V", Value: "V", Equatable: true},
	{Name: "String", Of: "a string", Value: "string", Equatable: true, Ordered: true, Text: true},
	{Name: "Time", Of: "a time", Value: "time.Time", Equatable: true, Ordered: true},
	{Name: "Number", Of: "a number", Params: ", N int64 | float64", Args: ", N", Value: "N", Equatable: true, Ordered: true, Number: true},
	{Name: "List", Of: "a slice V whose elements are the scalars E, or null", Params: ", V, E any", Args: ", V, E", Value: "V", List: true},
	{Name: "Map", Of: "a map of values V, whose entries have paths of the type Entry", Params: ", V, Entry any", Args: ", V, Entry", Value: "map[string]V", Map: true},
}

// The methods are declared in package expr, whose code all item types share.
var (
	//go:embed paths.go.tmpl
	paths string
	//go:embed aliases.go.tmpl
	aliases string
)

func main() {
	var types []pathType
	for _, kind := range kinds {
		types = append(types, kind)
		if kind.Fixed {
			continue
		}
		nullable := kind
		nullable.Name, nullable.Nullable = "Nullable"+kind.Name, true
		types = append(types, nullable)
		for _, optional := range []pathType{kind, nullable} {
			optional.Name, optional.Optional = "Optional"+optional.Name, true
			types = append(types, optional)
		}
	}
	if err := errors.Join(write("../internal/expr/paths.gen.go", paths, types), write("path_types.gen.go", aliases, types)); err != nil {
		log.Fatal(err)
	}
}

func write(file, source string, types []pathType) error {
	var code bytes.Buffer
	if err := template.Must(template.New(file).Parse(source)).Execute(&code, types); err != nil {
		return err
	}
	formatted, err := format.Source(code.Bytes())
	if err != nil {
		return err
	}
	return os.WriteFile(file, formatted, 0o666)
}
