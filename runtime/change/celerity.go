package change

import (
	"github.com/celerity-dsgen/dsgen/runtime/driver"
	"github.com/celerity-dsgen/dsgen/runtime/internal/dynamodb/wire"
	"github.com/celerity-dsgen/dsgen/runtime/internal/engine"
	"github.com/celerity-dsgen/dsgen/runtime/internal/jsonwire"
)

// FromCelerity decodes a record that Celerity hands to the consumer of a datastore, given
// its EventType and its Body. Errors are as for [FromDynamoDB].
//
// The body is plain JSON, in which DynamoDB's sets have become arrays and its binary data
// text. So putting an item from it changes the type of any such field that is undeclared.
func FromCelerity[T, K any](r Repository[T, K], eventType string, body []byte) (Event[T, K], error) {
	u, err := parseCelerity(Kind(eventType), string(body))
	return decode(r, "change.FromCelerity", u, err)
}

func parseCelerity(kind Kind, body string) (untyped, error) {
	u := untyped{kind: kind}
	if kind != Inserted && kind != Modified && kind != Removed {
		return u, engine.Invalid("the event type %.40q is not inserted, modified or removed", kind)
	}
	record, err := jsonwire.Parse(body)
	if err != nil {
		return u, engine.Invalid("the body: %w", err)
	}
	for name, item := range map[string]*driver.Item{"keys": &u.keys, "oldItem": &u.old, "newItem": &u.new} {
		if fields := record.Field(name); fields.Kind() == driver.Object {
			item.Fields = fields
			if mark := fields.Field(driver.RevisionField); mark.Kind() == driver.String && wire.IsRevision(mark.Text()) {
				item.Revision = mark.Text()
			}
		} else if fields.Kind() != driver.Absent && fields.Kind() != driver.Null {
			return u, engine.Invalid("the body's %s is not an object", name)
		}
	}
	return u, nil
}
