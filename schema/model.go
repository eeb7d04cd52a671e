// Package schema is the checked model of a blueprint's datastores: their keys,
// indexes, entities and fields. It knows nothing of Go or of any store.
package schema

import "github.com/celerity-dsgen/dsgen/internal/diag"

// Pos is a place in a blueprint or schema file.
type Pos = diag.Pos

// Diagnostic is one problem found in a blueprint or schema file.
type Diagnostic = diag.Diagnostic

// Note is a second place that a Diagnostic points at.
type Note = diag.Note

// Text is a piece of the user's text and where it stands.
type Text struct {
	Value string
	Pos   Pos
}

// Datastore is one resource of type celerity/datastore.
type Datastore struct {
	// Resource is the resource's name in the blueprint.
	Resource Text
	// Table is the table's name, or "" when it is known only at deploy time.
	Table string
	// Annotations are the resource's annotations whose names start with "dsgen.".
	Annotations map[string]Text
	// Validates says that Celerity's annotation celerity.datastore.validationMode is strict.
	Validates bool

	Description string
	Owner       string
	Tags        []Text

	// Fields are the top-level fields in the order declared, followed by the key,
	// index and time-to-live fields that only the spec names. With entities, they are
	// the shared fields, required only where every entity requires them.
	Fields []*Field
	// PartitionKey and SortKey are elements of Fields. SortKey may be nil.
	PartitionKey, SortKey *Field
	Indexes               []Index
	// TimeToLive is nil unless a time to live is enabled.
	TimeToLive *Field

	// Discriminator is the element of Fields that selects an entity, or nil without entities.
	Discriminator *Field
	Entities      []*Entity
}

// Index is a secondary index. Its fields are top-level strings or numbers. A field that
// only entities declare is the first such declaration; the others have the same type.
type Index struct {
	Name Text
	// Sort may be nil.
	Partition, Sort *Field
}

// Entity is one kind of item in a table that holds several.
type Entity struct {
	// Name is the discriminator's value.
	Name        Text
	Description string
	// Fields are copies of the shared fields, required as this entity says, followed by its own.
	// Where it declares a shared field again, the copy has those tags after the shared ones.
	Fields []*Field
}

// Type is the type of a field.
type Type string

// The types that a schema can declare.
const (
	String  Type = "string"
	Number  Type = "number"
	Boolean Type = "boolean"
	Object  Type = "object"
	Array   Type = "array"
)

// Field is a member of an item or an object, or the element of an array.
type Field struct {
	// Name is empty for an array's element, but still has a position.
	Name           Text
	Type           Type
	Description    string
	Classification string
	Tags           []Text
	Required       bool
	Nullable       bool
	// Default is nil without one. It fits Type.
	Default *Value
	// Fields are an object's members, in the order declared.
	Fields []*Field
	// Items is an array's element, or nil if the schema does not say.
	Items *Field
}

// Value is a field's default, or a part of one.
type Value struct {
	Pos Pos
	// Type is empty for null.
	Type Type
	// Text is a string's content, a number in JSON's syntax, or "true" or "false".
	Text     string
	Elements []Value
	Members  []Member
}

// Member is one field of an object's default.
type Member struct {
	Name  string
	Value Value
}
