package fake_test

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/celerity-dsgen/dsgen/internal/testserver/cosmosserver/fake"
)

const (
	docs      = "/dbs/d/colls/c/docs"
	partition = `x-ms-documentdb-partitionkey: ["p"]`
	patchType = "content-type: application/json_patch+json"
	isBatch   = "x-ms-cosmos-is-batch-request: true\nx-ms-cosmos-batch-atomic: true\n" + partition
	isQuery   = "x-ms-documentdb-isquery: true\ncontent-type: application/query+json\n"
	across    = isQuery + "x-ms-documentdb-query-enablecrosspartition: true\n"
)

// send returns the status, the substatus and the body as one text. Headers are one a line.
func send(a *fake.Account, method, path, headers, body string) string {
	r := httptest.NewRequest(method, path, strings.NewReader(body))
	r.Header.Set("X-Ms-Version", "2020-07-15")
	r.Header.Set("X-Ms-Cosmos-Sdk-Supportedcapabilities", "1")
	r.Header.Set("X-Ms-Date", time.Now().UTC().Format(http.TimeFormat))
	r.Header.Set("Content-Type", "application/json")
	r.Header.Set("Authorization", url.QueryEscape("type=aad&ver=1.0&sig=token"))
	if !strings.Contains(path, "/docs") {
		r.Header.Set("Authorization", signed(method, path, r.Header.Get("X-Ms-Date")))
	}
	for line := range strings.Lines(headers) {
		name, value, _ := strings.Cut(line, ":")
		r.Header.Set(name, strings.TrimSpace(value))
	}
	w := httptest.NewRecorder()
	a.ServeHTTP(w, r)
	return fmt.Sprintf("%d/%s %s", w.Code, w.Header().Get("X-Ms-Substatus"), w.Body)
}

// signed signs the creation of a database or of a container in d.
func signed(method, path, date string) string {
	kind, link := "dbs", ""
	if path != "/dbs" {
		kind, link = "colls", "dbs/d"
	}
	mac := hmac.New(sha256.New, exampleKey)
	mac.Write([]byte(strings.ToLower(method) + "\n" + kind + "\n" + link + "\n" + strings.ToLower(date) + "\n\n"))
	return url.QueryEscape("type=master&ver=1.0&sig=" + base64.StdEncoding.EncodeToString(mac.Sum(nil)))
}

// The key of Microsoft's example, in "REST: Access control on Cosmos DB resources".
var exampleKey, _ = base64.StdEncoding.DecodeString("dsZQi3KtZmCv1ljt3VNWNm7sQUF1y5rJfC6kv5JiwvW0EndXdDku/dkKBp8/ufDToSxLzR4y+O/0H/t4bQtVNw==")

func want(t *testing.T, got string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(got, part) {
			t.Fatalf("got %.300s, want %s", got, part)
		}
	}
}

func newAccount(t *testing.T, options fake.Options) *fake.Account {
	options.Key, options.Token = exampleKey, "token"
	a := fake.New(options)
	want(t, send(a, "POST", "/dbs", "", `{"id":"d"}`), "201/")
	want(t, send(a, "POST", "/dbs/d/colls", "", `{"id":"c","partitionKey":{"paths":["/k"],"kind":"Hash"}}`), "201/")
	want(t, send(a, "POST", docs, partition, `{"id":"a","k":"p","n":9007199254740993,"s":"x"}`), "201/")
	return a
}

func TestAnswers(t *testing.T) {
	const (
		example = "x-ms-date: Thu, 27 Apr 2017 00:51:12 GMT\nauthorization: type%3dmaster%26ver%3d1.0%26sig%3dc09PEVJrgp2uQRkr934kFbTqhByc7TVr3OHyqlu%2bc%2bc%3d"
		setN    = `{"op":"set","path":"/n","value":1}`
		read    = `{"operationType":"Read","id":"a"}`
		patch   = patchType + "\n" + partition
	)
	for name, c := range map[string]struct{ method, path, headers, body, want string }{
		"Microsoft's signature is right, but old": {"GET", "/dbs/ToDoList", example, "", "403/"},
		"it suits no other resource":              {"GET", "/dbs/d", example, "", "401/"},
		"a client that knows no merge":            {"GET", docs + "/a", partition + "\nx-ms-cosmos-sdk-supportedcapabilities: 0", "", "400/"},
		"a header that is too long":               {"GET", docs + "/a", partition + "\nx-ms-session-token: 0:0#1" + strings.Repeat(",0:0#1", 2000), "", "400/"},
		"an id with a slash":                      {"POST", docs, partition, `{"id":"a/b","k":"p"}`, "400/"},
		"an id of 1,024 bytes":                    {"POST", docs, partition, `{"id":"` + strings.Repeat("x", 1024) + `","k":"p"}`, "400/"},
		"another partition in the body":           {"POST", docs, partition, `{"id":"b","k":"q"}`, "400/1001"},
		"a header that is not ASCII":              {"GET", docs + "/a", `x-ms-documentdb-partitionkey: ["é"]`, "", "400/"},
		"a ttl of zero":                           {"POST", docs, partition, `{"id":"b","k":"p","ttl":0}`, "400/"},
		"a second create":                         {"POST", docs, partition, `{"id":"a","k":"p"}`, "409/"},
		"a stale ETag":                            {"PUT", docs + "/a", partition + "\nif-match: old", `{"id":"a","k":"p"}`, "412/"},
		"a missing container":                     {"GET", "/dbs/d/colls/x/docs/a", partition, "", "404/1003"},
		"numbers are doubles":                     {"GET", docs + "/a", partition, "", `"n":9007199254740992`},
		"ten patch operations":                    {"PATCH", docs + "/a", patch, `{"operations":[` + strings.Repeat(setN+",", 9) + setN + `]}`, "200/"},
		"eleven":                                  {"PATCH", docs + "/a", patch, `{"operations":[` + strings.Repeat(setN+",", 10) + setN + `]}`, "400/"},
		"removing what is absent":                 {"PATCH", docs + "/a", patch, `{"operations":[{"op":"remove","path":"/x"}]}`, "400/"},
		"setting below what is absent":            {"PATCH", docs + "/a", patch, `{"operations":[{"op":"set","path":"/x/y","value":1}]}`, "400/"},
		"incrementing a string":                   {"PATCH", docs + "/a", patch, `{"operations":[{"op":"incr","path":"/s","value":1}]}`, "400/"},
		"!= across types is not true":             {"PATCH", docs + "/a", patch, `{"condition":"FROM c WHERE c.s != 1","operations":[` + setN + `]}`, "412/"},
		"a parameter in a condition":              {"PATCH", docs + "/a", patch, `{"condition":"FROM c WHERE c.s = @s","operations":[` + setN + `]}`, "400/"},
		"a batch of 101":                          {"POST", docs, isBatch, "[" + strings.Repeat(read+",", 100) + read + "]", "400/"},
		"ORDER BY across partitions":              {"POST", docs, across, `{"query":"SELECT * FROM c ORDER BY c.n"}`, "400/1004"},
		"ORDER BY without its composite index":    {"POST", docs, isQuery + partition, `{"query":"SELECT * FROM c ORDER BY c.n, c.s"}`, "400/"},
		"a session that is ahead":                 {"GET", docs + "/a", partition + "\nx-ms-session-token: 0:0#99", "", "404/1002"},
	} {
		t.Run(name, func(t *testing.T) {
			want(t, send(newAccount(t, fake.Options{}), c.method, c.path, c.headers, c.body), c.want)
		})
	}
}

func TestFailedBatchRollsBack(t *testing.T) {
	a := newAccount(t, fake.Options{})
	want(t, send(a, "POST", docs, isBatch, `[{"operationType":"Delete","id":"a"},{"operationType":"Delete","id":"b"}]`), `207/ [{"statusCode":424},{"statusCode":404`)
	want(t, send(a, "GET", docs+"/a", partition, ""), "200/")
}

func TestSplitOrMergedRangeIsGone(t *testing.T) {
	a := newAccount(t, fake.Options{})
	query := func() string {
		return send(a, "POST", docs, across+"x-ms-documentdb-partitionkeyrangeid: 0", `{"query":"SELECT * FROM c ORDER BY c.n"}`)
	}
	want(t, query(), "200/", `"id":"a"`)
	a.Split("d", "c")
	want(t, query(), "410/1002")
	a.Merge("d", "c")
	want(t, send(a, "POST", docs, across+"x-ms-documentdb-partitionkeyrangeid: 1", `{"query":"SELECT * FROM c"}`), "410/1002")
	want(t, send(a, "POST", docs, across+"x-ms-documentdb-partitionkeyrangeid: 3", `{"query":"SELECT * FROM c"}`), "200/", `"id":"a"`)
}

func TestReplicaLags(t *testing.T) {
	a := newAccount(t, fake.Options{Lag: time.Hour})
	want(t, send(a, "GET", docs+"/a", partition, ""), "404/ ")
	want(t, send(a, "GET", docs+"/a", partition+"\nx-ms-session-token: 7:0#1", ""), "404/ ")
	want(t, send(a, "GET", docs+"/a", partition+"\nx-ms-session-token: 0:0#1", ""), "200/")
	a.Advance(2 * time.Hour)
	want(t, send(a, "GET", docs+"/a", partition, ""), "200/")
}
