// Package cosmos is the driver for Azure Cosmos DB's API for NoSQL. It speaks the REST API
// through an azcore pipeline, with an account key or a Microsoft Entra credential.
//
// It has not run on Azure: it is tested against a fake written from Microsoft's documentation.
//
// Importing the package registers a scheme with datastore.Open, which takes the account key
// from the URL or else from the environment variable AZURE_COSMOS_KEY:
//
//	cosmos://account/database
package cosmos

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strings"
	syncatomic "sync/atomic"
	"time"
	"unicode/utf8"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"

	"github.com/celerity-dsgen/dsgen/runtime/cosmos/internal/rest"
	"github.com/celerity-dsgen/dsgen/runtime/driver"
)

// Driver is a connection to one database. It is safe for concurrent use.
type Driver struct {
	client    *rest.Client
	database  string
	sessionOK bool
	transport *http.Transport // nil if the caller gave one
}

// Options are the settings of a [Driver]. A nil *Options means the defaults.
type Options struct {
	// ClientOptions configure the pipeline. Of Retry only TryTimeout counts, which is a minute
	// by default: the runtime does the retrying, and no policy can resend a write that may have
	// landed. A Transport must not resend requests or follow redirects by itself.
	azcore.ClientOptions

	// AcceptSessionConsistency keeps Verify from reporting an account at the Session level,
	// where a read may miss a write that another process has finished.
	AcceptSessionConsistency bool

	// TokenScope is the scope for which [New] asks its credential for tokens. By default it is
	// the account's, as in "https://account.documents.azure.com/.default". Behind another host
	// name, or where the tenant does not know that scope, use "https://cosmos.azure.com/.default".
	TokenScope string
}

// New returns a driver that authenticates with Microsoft Entra. It does no I/O. The endpoint
// is the account's, as in "https://account.documents.azure.com".
func New(endpoint, database string, credential azcore.TokenCredential, options *Options) (*Driver, error) {
	if credential == nil {
		return nil, invalid("the credential is nil")
	}
	o := cmp.Or(options, new(Options))
	return newDriver(endpoint, database, o, func(u *url.URL) []policy.Policy {
		return rest.WithToken(credential, cmp.Or(o.TokenScope, "https://"+u.Hostname()+"/.default"), o.InsecureAllowCredentialWithHTTP)
	})
}

// NewWithKey is like [New], with an account key in the base64 form that Azure shows.
func NewWithKey(endpoint, database, key string, options *Options) (*Driver, error) {
	decoded, err := base64.StdEncoding.DecodeString(key)
	if err != nil || len(decoded) == 0 {
		return nil, invalid("the account key is empty or not base64")
	}
	return newDriver(endpoint, database, options, func(*url.URL) []policy.Policy { return rest.WithKey(decoded) })
}

// newDriver quotes no argument in an error, since a misplaced one may be the key.
func newDriver(endpoint, database string, options *Options, authorize func(*url.URL) []policy.Policy) (*Driver, error) {
	u, err := url.Parse(endpoint)
	if err != nil || u.Scheme != "https" && u.Scheme != "http" || u.Host == "" || u.User != nil || strings.Trim(u.RequestURI(), "/") != "" {
		return nil, invalid("the endpoint is written https://host or https://host:port")
	}
	if err := checkName("database", database); err != nil {
		return nil, err
	}
	var o Options
	if options != nil {
		o = *options
	}
	d := &Driver{database: database, sessionOK: o.AcceptSessionConsistency}
	if o.Transport == nil {
		// azcore's own transport is shared, so Close could not release its connections.
		d.transport = &http.Transport{
			Proxy:               http.ProxyFromEnvironment,
			DialContext:         (&net.Dialer{Timeout: 10 * time.Second}).DialContext,
			TLSHandshakeTimeout: 10 * time.Second,
			MaxIdleConnsPerHost: 100,
			IdleConnTimeout:     90 * time.Second,
		}
		o.Transport = &http.Client{
			Transport:     d.transport,
			CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		}
	}
	d.client = rest.NewClient(u, authorize(u), o.ClientOptions)
	return d, nil
}

func invalid(reason string) error { return fmt.Errorf("%w: %s", driver.ErrInvalidArgument, reason) }

func checkName(kind, name string) error {
	if strings.Trim(name, ".") == "" || utf8.RuneCountInString(name) > 255 || strings.ContainsAny(name, `/\?#`) || strings.HasSuffix(name, " ") {
		return invalid("a Cosmos DB " + kind + `'s name is 1 to 255 characters, without /, \, ?, # or a space at the end`)
	}
	return nil
}

// Table implements [driver.Driver]. A table is a container.
func (d *Driver) Table(schema driver.Schema) driver.Table {
	if err := checkName("container", schema.Name); err != nil {
		return &table{Driver: d, err: err}
	}
	return &table{Driver: d, schema: schema, container: d.client.Container("dbs/" + d.database + "/colls/" + schema.Name)}
}

// Close releases the driver's connections. It leaves a transport given in [Options] alone.
func (d *Driver) Close() error {
	if d.transport != nil {
		d.transport.CloseIdleConnections()
	}
	return nil
}

// table implements [driver.Table].
type table struct {
	*Driver
	schema    driver.Schema
	container *rest.Container
	// policy is the container's properties when they were last read. Only a query's cost depends on it.
	policy syncatomic.Pointer[properties]
	// err is a fault in the table's name, which every call reports.
	err error
}

// concurrency is the most requests that one call has under way.
const concurrency = 16

// Limits makes each key of a batch a request of its own. The store's batches are atomic and
// stay in one partition, and point operations are the cheapest that it has.
func (*table) Limits() driver.Limits {
	return driver.Limits{BatchGet: 1, BatchWrite: 1, Concurrency: concurrency}
}

// Declare includes what the driver must read for. Its reads before a write see the latest item,
// and it can answer a receipt without a write.
func (t *table) Declare() driver.Declaration {
	return driver.Declaration{
		Identity: t.Driver,
		Abilities: driver.AddsDecimals | driver.ExpiresItems | driver.Negates | driver.FindsMembers | driver.Edits |
			driver.Checks | driver.Returns | driver.Counts | driver.Transacts,
	}
}
