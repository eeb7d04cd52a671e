package typed

import (
	"encoding/json"
	"fmt"

	"github.com/celerity-dsgen/dsgen/runtime/datastore"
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

// UnmarshalJSON is the reverse of [MarshalJSON]. tagged is a pointer too.
func UnmarshalJSON(text []byte, tagged any, untagged map[string]any) error {
	var members map[string]json.RawMessage
	if err := json.Unmarshal(text, &members); err != nil {
		return err
	}
	for name, field := range untagged {
		if member, ok := members[name]; ok {
			if err := json.Unmarshal(member, field); err != nil {
				return fmt.Errorf("field %q: %w", name, err)
			}
		}
	}
	return json.Unmarshal(text, tagged)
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
