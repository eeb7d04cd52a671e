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
	"slices"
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
	// Set is a list that is stored as a set. Part is a field that an index field is composed of.
	Set, Part bool
	// Objects says that it may be an array of objects.
	Objects bool
	// Variants are the prefixes that it comes with, if not all.
	Variants []string
}

// Methods lists the type's methods, which go doc does not show for an alias.
func (t pathType) Methods() string {
	names := "Exists NotExists"
	for _, group := range []struct {
		offered bool
		names   string
	}{
		{t.Equatable, "Eq Ne In"}, {t.Ordered, "Lt Le Gt Ge Between"}, {t.Text, "StartsWith"}, {t.Text || t.List, "Contains"},
		{t.Map, "At"}, {!t.Fixed, "Set"}, {t.Optional && !t.Part, "SetIfAbsent"}, {t.List && !t.Set || t.Objects, "Append"}, {t.Set, "Add Delete"},
		{t.Number, "Increment"}, {t.Nullable, "IsNull SetNull"}, {t.Optional || t.Set, "Remove"},
	} {
		if group.offered {
			names += " " + group.names
		}
	}
	return strings.ReplaceAll(names, " ", ", ")
}

var (
	required = []string{"", "Nullable"}
	optional = []string{"Optional", "OptionalNullable"}
)

var kinds = []pathType{
	{Name: "ScalarKey", Of: "an enum, or a type with MarshalText", Params: ", V any", Args: ", V", Value: "V", Equatable: true, Fixed: true, Variants: required},
	{Name: "OrderedKey", Of: "a number or a time", Params: ", V any", Args: ", V", Value: "V", Equatable: true, Ordered: true, Fixed: true, Variants: required},
	{Name: "TextKey", Of: "a string of the type V", Params: ", V any", Args: ", V", Value: "V", Equatable: true, Ordered: true, Text: true, Fixed: true, Variants: required},
	{Name: "StringKey", Of: "a string", Value: "string", Equatable: true, Ordered: true, Text: true, Fixed: true, Variants: []string{""}},
	{Name: "ScalarPart", Of: "an enum, or a type with MarshalText", Params: ", V any", Args: ", V", Value: "V", Equatable: true, Part: true, Variants: optional},
	{Name: "OrderedPart", Of: "an integer or a time", Params: ", V any", Args: ", V", Value: "V", Equatable: true, Ordered: true, Part: true, Variants: optional},
	{Name: "TextPart", Of: "a string of the type V", Params: ", V any", Args: ", V", Value: "V", Equatable: true, Ordered: true, Text: true, Part: true, Variants: optional},
	{Name: "Text", Of: "a string of the type V", Params: ", V any", Args: ", V", Value: "V", Equatable: true, Ordered: true, Text: true},
	{Name: "Ordered", Of: "a time of the type V, or an integer that is part of an index field", Params: ", V any", Args: ", V", Value: "V", Equatable: true, Ordered: true},
	{Name: "Set", Of: "a set V of the scalars E, which is absent while it is empty", Params: ", V, E any", Args: ", V, E", Value: "V", List: true, Set: true, Variants: []string{""}},
	{Name: "Value", Of: "an object, or an array of anything but scalars", Params: ", V any", Args: ", V", Value: "V", Objects: true},
	{Name: "Scalar", Of: "a boolean, an enum, bytes, or a type with MarshalText", Params: ", V any", Args: ", V", Value: "V", Equatable: true},
	{Name: "String", Of: "a string", Value: "string", Equatable: true, Ordered: true, Text: true},
	{Name: "Time", Of: "a time", Value: "time.Time", Equatable: true, Ordered: true},
	{Name: "Number", Of: "a number", Params: ", N any", Args: ", N", Value: "N", Equatable: true, Ordered: true, Number: true},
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
		if kind.Variants == nil {
			kind.Variants = slices.Concat(required, optional)
		}
		for _, prefix := range kind.Variants {
			variant := kind
			variant.Name, variant.Optional, variant.Nullable = prefix+kind.Name, strings.Contains(prefix, "Optional"), strings.Contains(prefix, "Nullable")
			types = append(types, variant)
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
