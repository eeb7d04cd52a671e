package typed

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/celerity-dsgen/dsgen/runtime/datastore"
	"github.com/celerity-dsgen/dsgen/runtime/internal/box"
	"github.com/celerity-dsgen/dsgen/runtime/internal/schemaless"
)

// MarshalJSON writes a struct by its tags, and then the fields whose names no tag can
// spell. Those are given as pointers, by name.
func MarshalJSON(tagged any, untagged map[string]any) ([]byte, error) {
	for name, field := range untagged {
		if opt, ok := field.(interface {
			IsNull() bool
			IsZero() bool
		}); ok && opt.IsZero() {
			delete(untagged, name)
		}
	}
	first, err := json.Marshal(tagged)
	if err != nil || len(untagged) == 0 {
		return first, err
	}
	rest, err := json.Marshal(untagged)
	if err != nil || string(first) == "{}" {
		return rest, err
	}
	first[len(first)-1] = ','
	return append(first, rest[1:]...), nil
}

// UnmarshalJSON is the reverse of [MarshalJSON]. tagged is a pointer too. It reads the fields
// that are given by name last, and keeps the numbers in a []any among them exact.
func UnmarshalJSON(text []byte, tagged any, untagged map[string]any) error {
	var members map[string]json.RawMessage
	if err := json.Unmarshal(text, &members); err != nil {
		return err
	}
	if err := json.Unmarshal(text, tagged); err != nil {
		return err
	}
	for name, field := range untagged {
		if member, ok := members[name]; ok {
			if err := schemaless.Unmarshal(member, field); err != nil {
				return fmt.Errorf("field %q: %w", name, err)
			}
		}
	}
	return nil
}

// MarshalExtra writes the content of an object that declares no fields. A set in it becomes an
// array, and binary data base64 text.
func MarshalExtra(extra datastore.Extra) ([]byte, error) {
	content := map[string]any{}
	for _, member := range box.Open(extra).All() {
		if member.Err != nil {
			return nil, fmt.Errorf("field %q: %w", member.Name, member.Err)
		}
		content[member.Name] = forJSON(schemaless.ToGo(member.Value))
	}
	return json.Marshal(content)
}

// forJSON changes containers in place.
func forJSON(v any) any {
	switch v := v.(type) {
	case datastore.Opaque:
		if data, ok := v.Bytes(); ok {
			return data
		} else if members, ok := v.Strings(); ok {
			return members
		} else if members, ok := v.Numbers(); ok {
			return members
		}
	case []any:
		for i := range v {
			v[i] = forJSON(v[i])
		}
	case map[string]any:
		for name := range v {
			v[name] = forJSON(v[name])
		}
	}
	return v
}

// UnmarshalExtra is the reverse of [MarshalExtra]. As in a map, members that the text leaves out stay.
func UnmarshalExtra(text []byte, extra *datastore.Extra) error {
	var content map[string]any
	if err := schemaless.DecodeExactly(text, &content); err != nil {
		return err
	}
	fields := box.Open(*extra).Copy()
	fields.Members = slices.DeleteFunc(slices.Clone(fields.Members), func(m schemaless.Member) bool {
		_, replaced := content[m.Name]
		return replaced
	})
	for _, name := range slices.Sorted(maps.Keys(content)) {
		v, err := schemaless.FromGo(content[name])
		if err != nil {
			return fmt.Errorf("field %q: %w", name, err)
		}
		fields.Members = append(fields.Members, schemaless.Member{Name: name, Value: v})
	}
	schemaless.SortMembers(fields.Members)
	*extra = box.Seal[datastore.Extra](fields.OrNil())
	return nil
}

// ExpectEntity is the UnmarshalText of an entity's discriminator.
func ExpectEntity(text []byte, entity string) error {
	if string(text) != entity {
		return fmt.Errorf("the discriminator must be %q", entity)
	}
	return nil
}

// NewExtra returns the undeclared fields of an object's default.
func NewExtra(fields map[string]any) (extra datastore.Extra) {
	for name, value := range fields {
		extra.Set(name, value)
	}
	return extra
}
