// Package fake is a strict, in-memory imitation of Azure Cosmos DB's REST API for NoSQL.
//
// It refuses what the service refuses, and whatever it does not implement. Where Microsoft
// promises nothing, it takes the choice that is hardest on a client. Each behaviour names
// its source, or says that it is assumed. A source is one of:
//
//   - a file below articles/cosmos-db in github.com/MicrosoftDocs/azure-databases-docs;
//   - "REST: title", a page of learn.microsoft.com/rest/api/cosmos-db;
//   - "JS: file", in the npm package @azure/cosmos 4.9.3;
//   - "Go: file", in sdk/data/azcosmos of github.com/Azure/azure-sdk-for-go;
//   - "Java: StatusCodes.md", in sdk/cosmos/azure-cosmos/docs of github.com/Azure/azure-sdk-for-java;
//   - ".NET: file", in github.com/Azure/azure-cosmos-dotnet-v3 or its branch msdata/direct;
//   - "dotnet#N", a report there.
package fake

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"time"
)

// Options describe an account.
type Options struct {
	// Key is the account key, and Token the one Entra token that is accepted.
	Key   []byte
	Token string
	// ReadOnlyToken gives that token the role Data Reader, and not Data Contributor.
	ReadOnlyToken bool
	// Consistency is the account's default level: Session if empty.
	Consistency string
	// ManyWriteRegions is only reported.
	ManyWriteRegions bool
	// Lag is how far behind the replica is that serves reads below bounded staleness.
	Lag time.Duration
	// Ranges is the number of partition key ranges in a new container: 1 if zero.
	Ranges int
	// ShortPages serves feeds in pages of at most three, with empty ones between.
	ShortPages bool
	// UTF8Order orders strings by their UTF-8 bytes, and not by their UTF-16 code units.
	// Microsoft does not say which the service does.
	UTF8Order bool
}

// Account is an [http.Handler] that serves one account.
type Account struct {
	options Options

	mu        sync.Mutex
	databases map[string]map[string]*container
	examined  int
	serial    int // makes each ETag new
	ahead     time.Duration
	intercept func(*http.Request) *Fault
}

// New returns an account without databases.
func New(options Options) *Account {
	options.Consistency = cmp.Or(options.Consistency, "Session")
	return &Account{options: options, databases: map[string]map[string]*container{}}
}

// Fault is an answer in place of the usual one.
type Fault struct {
	Status, Substatus int
	// Message starts the reply's own.
	Message string
	// Applied says that the request takes effect all the same, as it may after a timeout
	// (nosql/conceptual-resilient-sdk-applications.md).
	Applied bool
}

// Intercept shows each later request to f, which returns nil to have it served as usual.
// It may be called concurrently, and may use the account.
func (a *Account) Intercept(f func(*http.Request) *Fault) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.intercept = f
}

// Advance moves the clock by which items expire and the replica catches up.
func (a *Account) Advance(d time.Duration) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.ahead += d
}

// Split divides each partition key range of a container in two.
func (a *Account) Split(database, name string) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.databases[database][name].split()
}

// Merge joins the partition key ranges of a container in pairs (merge.md).
func (a *Account) Merge(database, name string) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.databases[database][name].merge()
}

// FailOver loses a container's last writes, as a forced change of the write region may. Session
// tokens get a higher version (.NET: VectorSessionToken.cs).
func (a *Account) FailOver(database, name string, lost int) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.databases[database][name].failOver(lost)
}

// Examined returns how many documents queries have read since it was last called: those in their
// results, and those that a WHERE refused though no index had ruled them out.
func (a *Account) Examined() (count int) {
	a.mu.Lock()
	defer a.mu.Unlock()
	count, a.examined = a.examined, 0
	return count
}

func (a *Account) now() time.Time { return time.Now().Add(a.ahead) }

func (a *Account) newETag() string {
	a.serial++
	return fmt.Sprintf(`"%08x-0000-0000-0000-000000000000"`, a.serial)
}

type (
	object = map[string]any

	request struct {
		*http.Request
		path []string
		body []byte
		// out holds the headers of the reply.
		out http.Header
	}

	reply struct {
		status, substatus int
		body              any
		etag              string
	}
)

func (r *request) flag(name string) bool { return strings.EqualFold(r.Header.Get(name), "true") }

func (r reply) failed() bool { return r.status >= http.StatusBadRequest }

func refuse(status, substatus int, format string, args ...any) reply {
	code := strings.ReplaceAll(http.StatusText(status), " ", "")
	return reply{status: status, substatus: substatus, body: object{"code": code, "message": fmt.Sprintf(format, args...)}}
}

func badRequest(format string, args ...any) reply {
	return refuse(http.StatusBadRequest, 0, format, args...)
}

// maxSize bounds a request and an item alike (concepts-limits.md).
const maxSize = 2 << 20

// maxHeaders is assumed. That long tokens pass some limit is in nosql/troubleshoot-request-header-too-large.md.
const maxHeaders = 8 << 10

func (a *Account) ServeHTTP(w http.ResponseWriter, raw *http.Request) {
	body, err := io.ReadAll(raw.Body)
	if err != nil {
		return
	}
	r := &request{Request: raw, body: body, out: http.Header{}}
	if path := strings.Trim(raw.URL.Path, "/"); path != "" {
		r.path = strings.Split(path, "/")
	}
	answer := a.answer(r)
	maps.Copy(w.Header(), r.out)
	if answer.substatus != 0 {
		w.Header().Set("X-Ms-Substatus", strconv.Itoa(answer.substatus))
	}
	if answer.etag != "" {
		w.Header().Set("Etag", answer.etag)
	}
	var text []byte
	if answer.body != nil {
		text = appendJSON(nil, answer.body)
		w.Header().Set("Content-Type", "application/json")
		w.Header().Set("Content-Length", strconv.Itoa(len(text)))
	}
	w.WriteHeader(answer.status)
	_, _ = w.Write(text) // The client may have left.
}

func (a *Account) answer(r *request) reply {
	a.mu.Lock()
	intercept := a.intercept
	a.mu.Unlock()
	var fault *Fault
	if intercept != nil {
		fault = intercept(r.Request)
	}
	if fault == nil {
		return a.serve(r)
	}
	if fault.Applied {
		a.serve(r)
		clear(r.out)
	}
	if fault.Status == http.StatusTooManyRequests {
		// It says how long to wait (nosql/conceptual-resilient-sdk-applications.md).
		r.out.Set("X-Ms-Retry-After-Ms", "5")
	}
	return refuse(fault.Status, fault.Substatus, "%s (a fault that the test asked for, on %s %s)", fault.Message, r.URL.Path, r.body)
}

func (a *Account) serve(r *request) reply {
	if refusal := a.authorize(r); refusal.failed() {
		return refusal
	}
	// Every account here has merging turned on, so it refuses older clients (merge.md; .NET: SDKSupportedCapabilities.cs).
	if capabilities, _ := strconv.Atoi(r.Header.Get("X-Ms-Cosmos-Sdk-Supportedcapabilities")); capabilities&1 == 0 {
		return badRequest("the client does not support partition merge")
	}
	if len(r.Header.Get("X-Ms-Continuation"))+len(r.Header.Get("X-Ms-Session-Token")) > maxHeaders {
		return badRequest("the size of the request headers is too long")
	}
	if len(r.body) > maxSize {
		return refuse(http.StatusRequestEntityTooLarge, 0, "the request is over 2 MB")
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	if len(r.path) < 5 {
		return a.serveMetadata(r)
	}
	c := a.databases[r.path[1]][r.path[3]]
	if c == nil {
		// Java: StatusCodes.md, 404/1003.
		return refuse(http.StatusNotFound, 1003, "the owner resource does not exist")
	}
	answer := c.serve(r)
	if !answer.failed() {
		// Clients keep session tokens by this id, and cannot count on it in a refusal (.NET: RenameCollectionAwareClientRetryPolicy.cs).
		r.out.Set("X-Ms-Content-Path", c.rid)
	}
	return answer
}

func (c *container) serve(r *request) reply {
	switch route := r.route(); {
	case route == "GET dbs/*/colls/*/pkranges":
		return c.listRanges(r)
	case route == "POST dbs/*/colls/*/docs" && r.flag("X-Ms-Documentdb-Isquery"):
		return c.query(r)
	case route == "POST dbs/*/colls/*/docs", strings.HasSuffix(route, " dbs/*/colls/*/docs/*"):
		return c.serveItems(r)
	default:
		return badRequest("the fake does not serve %s", route)
	}
}

// route returns the method and the path, with a star for each name.
func (r *request) route() string {
	parts := make([]string, len(r.path))
	for i, part := range r.path {
		if parts[i] = part; i%2 == 1 {
			parts[i] = "*"
		}
	}
	return r.Method + " " + strings.Join(parts, "/")
}
