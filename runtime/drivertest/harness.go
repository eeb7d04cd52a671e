// Package drivertest checks a driver against the contract. A driver's test describes its
// store in a [Harness] and calls [Run]:
//
//	func TestConformance(t *testing.T) {
//		drivertest.Run(t, drivertest.Harness{
//			Open: func(*testing.T) datastore.Driver { return mystore.New(client) },
//		})
//	}
//
// Each case is a subtest named after its rule, such as "W7/MissingParent", and works on
// small tables of its own. The differential case runs a few hundred random operations, or
// as many as the environment variable DSGEN_DIFFERENTIAL_OPS says.
package drivertest

import (
	"testing"

	"github.com/celerity-dsgen/dsgen/runtime/datastore"
	"github.com/celerity-dsgen/dsgen/runtime/driver"
)

// Harness describes the store under test. Only Open is required. A case that needs a hook
// which is nil is skipped, and says so.
type Harness struct {
	// Open returns a driver. It may reach the same server each time, because every case
	// has its own table prefix. The suite does not close it: use t.Cleanup.
	Open func(t *testing.T) datastore.Driver

	// DropTable removes a table that a case has finished with. It runs among the case's
	// cleanups, when t.Context() is already cancelled. Without it the tables stay.
	DropTable func(t *testing.T, table string)

	// PutUnrevisioned stores an item of string fields as another program would, without a
	// revision. The table's keys are the fields "pk" and "sk". Leave it nil if the store
	// revises every item itself.
	PutUnrevisioned func(t *testing.T, table string, item map[string]string)

	// NativeValues are samples, made with [driver.OpaqueValue], of what only this store has.
	NativeValues []driver.Value

	// MayRefuse lists the values that this store answers with ErrNotSupported, where it
	// cannot keep them without loss. All others must be read back as written.
	MayRefuse Values

	// NoAtomicWrites says that every atomic write must be ErrNotSupported.
	NoAtomicWrites bool

	// LocalTransactions says that a transaction must stay in one partition of one table, and
	// that there is no room among 100 operations to check that an item is missing.
	LocalTransactions bool

	// IndexesLag makes the suite poll an index until it shows the expected items.
	IndexesLag bool

	// LargeItems says that an update may grow an item past 400 KB.
	LargeItems bool

	// Skip maps a case's name to the defect of the test server that keeps it from passing.
	// A name that is no case's, or an empty reason, fails the run.
	Skip map[string]string

	// Addr is the server's host and port, and OpenAt is like Open for a driver that connects
	// to addr instead, without TLS. The fault cases put a TCP proxy there, and break each
	// exchange of a write in turn. Leave the client's own retries as users have them.
	// Several cases call OpenAt at once.
	Addr   string
	OpenAt func(t *testing.T, addr string) datastore.Driver

	// Throttle returns the bytes with which the store refuses a request when it is
	// overloaded, or nil if it would not refuse this one. The proxy sends them in place of
	// the server, and then closes the connection.
	Throttle func(request []byte) (reply []byte)

	// FailNextWrite stands in for the proxy where there is no network. It makes the next
	// write of a driver from Open lose its reply, after it was applied or before.
	FailNextWrite func(d datastore.Driver, applied bool)

	// Crash kills the server without warning, starts it again on the same data and address,
	// and returns once it accepts connections. No other case runs meanwhile.
	Crash func(t *testing.T)
}

// Values is a set of the kinds of value that some store cannot hold.
type Values uint8

// The kinds of value for [Harness.MayRefuse].
const (
	NUL          Values = 1 << iota // U+0000 in any text
	NestedArrays                    // an array directly in an array
	LongNumbers                     // a number that a float64 would change
)

// Run checks the store against every rule of the contract. Do not run it in parallel with
// other tests: one case looks for goroutines that were left behind.
func Run(t *testing.T, h Harness) {
	if err := h.check(); err != nil {
		t.Fatal(err)
	}
	for _, c := range allCases() {
		t.Run(c.name, func(t *testing.T) {
			if defect, ok := h.Skip[c.name]; ok {
				t.Skip(defect)
			}
			c.run(newEnv(t, h))
		})
	}
}
