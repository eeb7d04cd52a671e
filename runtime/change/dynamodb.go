package change

import (
	"encoding/json"

	"github.com/celerity-dsgen/dsgen/runtime/driver"
	"github.com/celerity-dsgen/dsgen/runtime/internal/dynamodb/wire"
	"github.com/celerity-dsgen/dsgen/runtime/internal/engine"
)

// FromDynamoDB decodes one record of a DynamoDB stream, of any view type. The record is its JSON,
// as a []byte, a json.RawMessage or a string, or a value that marshals to that, such as
// aws-lambda-go's events.DynamoDBEventRecord.
//
// A malformed record, or one with another table's keys, is ErrInvalidArgument. If an item does
// not fit its Go type, the rest of the event comes back beside a *datastore.DecodeError.
func FromDynamoDB[T, K any](r Repository[T, K], record any) (Event[T, K], error) {
	u, err := parseDynamoDB(record)
	return decode(r, "change.FromDynamoDB", u, err)
}

var dynamoDBKinds = map[string]Kind{"INSERT": Inserted, "MODIFY": Modified, "REMOVE": Removed}

func parseDynamoDB(record any) (u untyped, err error) {
	var text []byte
	switch record := record.(type) {
	case []byte:
		text = record
	case string:
		text = []byte(record)
	default:
		text, err = json.Marshal(record)
	}
	var envelope struct {
		EventName    string
		UserIdentity struct{ Type, PrincipalID string }
		DynamoDB     struct{ Keys, OldImage, NewImage json.RawMessage }
		Records      json.RawMessage
	}
	// The error of encoding/json may quote a value.
	if err != nil || json.Unmarshal(text, &envelope) != nil {
		return u, engine.Invalid("the record is not the JSON of a stream's record")
	}
	if envelope.Records != nil {
		return u, engine.Invalid("this is a whole event: pass each of its Records")
	}
	if u.kind = dynamoDBKinds[envelope.EventName]; u.kind == "" {
		return u, engine.Invalid("the eventName %.40q is not INSERT, MODIFY or REMOVE", envelope.EventName)
	}
	if by := envelope.UserIdentity; u.kind == Removed && by.Type == "Service" && by.PrincipalID == "dynamodb.amazonaws.com" {
		u.kind = Expired
	}
	var reader wire.Reader
	images := envelope.DynamoDB
	for item, image := range map[*driver.Item][]byte{&u.keys: images.Keys, &u.old: images.OldImage, &u.new: images.NewImage} {
		if reader.Reset(image); image == nil || reader.Null() {
			continue
		}
		if *item = reader.Item(); reader.End() != nil {
			return u, engine.Invalid("an item in the record is not in DynamoDB's JSON: %w", reader.Err())
		}
	}
	return u, nil
}
