// Package dynamodb is the driver for Amazon DynamoDB and for ScyllaDB's Alternator.
//
// It sends every request through the caller's own client, so that client's credentials,
// endpoint, retryer and middleware apply. Items go straight between the generated
// codecs and the HTTP body, so middleware sees inputs that name only the table, and
// empty outputs.
//
// Importing the package registers two schemes with datastore.Open:
//
//	dynamodb://?region=eu-west-2
//	alternator://host:8000
package dynamodb

import (
	"net/http"
	"sync"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"

	"github.com/celerity-dsgen/dsgen/runtime/driver"
)

// Driver is a connection to DynamoDB or Alternator. It is safe for concurrent use.
type Driver struct {
	client     *dynamodb.Client
	eventual   bool
	alternator bool
	transport  *http.Transport // nil unless the driver made the client
	coverages  *sync.Map       // from indexID to coverage
}

// Option changes how a [Driver] works.
type Option func(*Driver)

// WithEventualQueries makes queries and scans of a table eventually consistent, at half the
// price. They may then miss a write that finished before them. Gets stay strongly consistent.
func WithEventualQueries() Option { return func(d *Driver) { d.eventual = true } }

// WithAlternator says that the client talks to ScyllaDB's Alternator, which has no atomic writes.
func WithAlternator() Option { return func(d *Driver) { d.alternator = true } }

// New returns a driver on the caller's client. It does no I/O. Whatever the client's retryer
// says, a write that may have landed is sent again only where a token makes that harmless.
func New(client *dynamodb.Client, options ...Option) *Driver {
	d := &Driver{client: client, coverages: new(sync.Map)}
	for _, option := range options {
		option(d)
	}
	return d
}

// Table implements [driver.Driver].
func (d *Driver) Table(schema driver.Schema) driver.Table { return &table{d, schema} }

// Close releases the connections of a driver from datastore.Open. It leaves a client given to [New] alone.
func (d *Driver) Close() error {
	if d.transport != nil {
		d.transport.CloseIdleConnections()
	}
	return nil
}

// table implements [driver.Table].
type table struct {
	*Driver
	schema driver.Schema
}

// Limits gives DynamoDB's own sizes. The concurrency stays within the 10 idle connections
// that the SDK's client keeps for a host.
func (*table) Limits() driver.Limits {
	return driver.Limits{BatchGet: 100, BatchWrite: 25, Concurrency: 8}
}

// Declare implements [driver.Capable].
func (t *table) Declare() driver.Declaration {
	abilities := driver.HoldsSets | driver.HoldsBinary | driver.ExpiresItems | driver.Negates | driver.FindsMembers | driver.Edits |
		driver.Checks | driver.Splits | driver.Returns | driver.Counts | driver.Transacts
	if !t.alternator { // Nothing says that Alternator refuses a sum of too many digits.
		abilities |= driver.AddsDecimals
	}
	return driver.Declaration{Identity: t.Driver, Abilities: abilities}
}
