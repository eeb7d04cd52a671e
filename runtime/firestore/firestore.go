// Package firestore is the driver for Google's Firestore in Native mode. Importing it
// registers the scheme of URLs such as firestore://project/database with datastore.Open.
//
// A table is a collection, and an item is an ordinary document whose id is made of its
// keys. A revision is the document's update time.
package firestore

import (
	"context"
	"errors"
	"net/url"
	"slices"

	apiv1 "cloud.google.com/go/firestore/apiv1"
	"github.com/googleapis/gax-go/v2"
	"google.golang.org/grpc"
	"google.golang.org/grpc/metadata"

	"github.com/celerity-dsgen/dsgen/internal/storage/firestoreindex"
	"github.com/celerity-dsgen/dsgen/runtime/driver"
	"github.com/celerity-dsgen/dsgen/runtime/firestore/internal/document"
)

// Driver is a connection to one Firestore database.
type Driver struct {
	client *apiv1.Client
	// database is the resource name, and routing the same for the header that finds it.
	database, routing string
	// err fails every request of a client that cannot be used.
	err   error
	owned bool
}

// New returns a driver for a database, such as "(default)". The client must be one of gRPC,
// from apiv1.NewClient, and stays the caller's to close. Its retry settings are not used.
func New(client *apiv1.Client, project, database string) *Driver {
	name := "projects/" + project + "/databases/" + database
	d := &Driver{client: client, database: name, routing: "project_id=" + url.QueryEscape(project) + "&database_id=" + url.QueryEscape(database)}
	if d.err = checkNames(project, database); d.err == nil && d.connection() == nil {
		d.err = document.Unsupported("a REST client, which cannot tell whether a failed write was sent")
	}
	return d
}

func (d *Driver) connection() *grpc.ClientConn {
	return d.client.Connection() //nolint:staticcheck // It is deprecated for giving any connection of a pool, and any will do.
}

// Table implements [driver.Driver].
func (d *Driver) Table(s driver.Schema) driver.Table { return d.newTable(s) }

func (d *Driver) newTable(s driver.Schema) *table {
	t := &table{Driver: d, schema: s, root: d.database + "/documents", collection: firestoreindex.Collection(s.Name)}
	t.prefix = t.root + "/" + t.collection + "/"
	return t
}

// Close closes the client if datastore.Open made it.
func (d *Driver) Close() error {
	if !d.owned {
		return nil
	}
	if err := d.client.Close(); !errors.Is(err, grpc.ErrClientConnClosing) { //nolint:staticcheck // It is what a second Close returns.
		return err
	}
	return nil
}

type table struct {
	*Driver
	schema driver.Schema
	// root is the parent of every collection, and prefix starts the name of each document in this one.
	root, collection, prefix string
}

// Limits keeps to the 500 writes that one BatchWrite takes.
func (*table) Limits() driver.Limits {
	return driver.Limits{BatchGet: 300, BatchWrite: 500, Concurrency: 4}
}

func (t *table) Declare() driver.Declaration {
	return driver.Declaration{
		Identity: t.Driver,
		Abilities: driver.HoldsBinary | driver.AddsDecimals | driver.ExpiresItems | driver.Negates | driver.FindsMembers | driver.Edits |
			driver.Checks | driver.Counts | driver.Transacts,
	}
}

func (t *table) name(key driver.Key) string { return t.prefix + firestoreindex.DocumentID(key) }

// route adds the headers by which Google's own client leads a request to its database.
func (d *Driver) route(ctx context.Context) context.Context {
	return metadata.AppendToOutgoingContext(ctx, "google-cloud-resource-prefix", d.database, "x-goog-request-params", d.routing)
}

// once turns the client's retries off, and adds to its gRPC options. The runtime retries what is safe to.
// A retry policy in the connection's service config ignores the client's settings, but cannot
// repeat a request that it had no room to keep.
type once []grpc.CallOption

var noRoomForRetries = []grpc.CallOption{grpc.MaxRetryRPCBufferSize(0)}

func (o once) Resolve(s *gax.CallSettings) {
	s.Retry = nil
	s.GRPC = slices.Concat(s.GRPC, o, noRoomForRetries)
}
