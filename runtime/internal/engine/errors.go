package engine

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/celerity-dsgen/dsgen/runtime/driver"
)

// ErrOtherEntity is what a view's decoder says of another entity's item.
var ErrOtherEntity = fmt.Errorf("%w: the key holds another entity", driver.ErrNotFound)

// Undecodable wraps the error of one item that does not fit its Go type, so that a read
// of several can tell it from a broken reply and go on.
type Undecodable struct{ Err error }

func (u Undecodable) Error() string { return u.Err.Error() }

// Unwrap returns the item's error.
func (u Undecodable) Unwrap() error { return u.Err }

// Invalid returns an ErrInvalidArgument with its reason.
func Invalid(format string, args ...any) error {
	return &invalid{fmt.Errorf(format, args...)}
}

type invalid struct{ reason error }

func (e *invalid) Error() string   { return driver.ErrInvalidArgument.Error() + ": " + e.reason.Error() }
func (e *invalid) Unwrap() []error { return []error{driver.ErrInvalidArgument, e.reason} }

// reasonOf undoes Invalid, so that another can say more.
func reasonOf(err error) error {
	if e, ok := errors.AsType[*invalid](err); ok {
		return e.reason
	}
	return err
}

// Wrap adds the datastore and the method to an error. It returns nil for nil.
func (t *Table) Wrap(method string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("datastore %s: %s: %w", t.Resource, method, err)
}

// Describe spells a key with its fields' names.
func (t *Table) Describe(key driver.Key) string {
	var parts []string
	values := [2]driver.Value{key.Partition, key.Sort}
	for i, field := range t.Schema.Fields() {
		text := values[i].Text()
		if values[i].Kind() != driver.Number {
			text = strconv.Quote(text)
		}
		parts = append(parts, driver.Path{field.Name}.String()+"="+text)
	}
	return strings.Join(parts, " ")
}

func outcomeUnknown(err error) bool { return errors.Is(err, driver.ErrOutcomeUnknown) }
