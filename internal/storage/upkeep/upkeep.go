// Package upkeep holds what the command line asks of a [driver.Table] beyond the contract. The
// tables of our own drivers implement these where they can, and applications never see them.
package upkeep

import (
	"context"

	"github.com/celerity-dsgen/dsgen/runtime/driver"
)

// Planner can say what Provision would do.
type Planner interface {
	// Plan changes nothing, and returns the steps in order.
	Plan(ctx context.Context) ([]Step, error)
}

// Step is one change to a store.
type Step struct {
	// Action says what is done, as in "create the table".
	Action string
	// SQL is the statement, where the store takes one.
	SQL string
}

// Describer can read a table's keys from the store. The table's own schema needs only a name.
type Describer interface {
	Describe(ctx context.Context) (Description, error)
}

// Description is a live table.
type Description struct {
	driver.Schema
	// Notes are sentences on what the schema cannot say, such as an index that is left out.
	Notes []string
}

// Holder is a table of a store that cannot hold every item.
type Holder interface {
	// Holds returns the error with which Write would refuse a put. It does no I/O.
	Holds(put *driver.Write) error
}

// Inserter can create many items in one request.
type Inserter interface {
	// InsertMissing applies those puts, of distinct keys, that meet no item, and returns the
	// places of the others. It never changes an item, so it is safe to repeat after any error.
	InsertMissing(ctx context.Context, puts []driver.Write) (present []int, err error)
}
