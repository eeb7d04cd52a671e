package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/celerity-dsgen/dsgen/examples/billing/store"
	"github.com/celerity-dsgen/dsgen/internal/testserver"
	"github.com/celerity-dsgen/dsgen/internal/testserver/pgserver"
	"github.com/celerity-dsgen/dsgen/runtime/datastore"
	"github.com/celerity-dsgen/dsgen/runtime/memory"
)

const (
	acme      = "/tenants/acme"
	anInvoice = `{"customerId":"a","amount":30,"dueOn":"2020-01-31T00:00:00Z"}`
	aTransfer = `{"id":"t1","from":"a","to":"b","amount":60}`
)

type service struct {
	*testing.T
	billing *store.BillingRepository
}

// open returns a service with one tenant, whose customer a has 100 cents and b none.
func open(t *testing.T, driver datastore.Driver, options ...datastore.Option) service {
	t.Helper()
	db := store.New(driver, append(options, datastore.WithCursorKeys(bytes.Repeat([]byte{1}, 32)), datastore.WithValidation())...)
	s := service{t, db.Billing}
	s.must(db.Provision(t.Context()))
	s.play(
		step{"PUT", acme, `{"name":"Acme"}`, 201, `"active":true`},
		step{"POST", acme + "/customers", `{"id":"a","email":"a@example.com","name":"A","phone":"1","credit":100}`, 201, `"language":"en"`},
		step{"POST", acme + "/customers", `{"id":"b","email":"b@example.com","name":"B"}`, 201, `"credit":0`})
	return s
}

func (s service) must(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

type step struct {
	method, path, body string
	status             int
	reply              string // a part of it
}

func (s service) send(method, path, body string) *httptest.ResponseRecorder {
	reply := httptest.NewRecorder()
	routes(s.billing).ServeHTTP(reply, httptest.NewRequest(method, path, strings.NewReader(body)))
	return reply
}

func (s service) play(steps ...step) {
	s.Helper()
	for _, step := range steps {
		if got := s.send(step.method, step.path, step.body); got.Code != step.status || !strings.Contains(got.Body.String(), step.reply) {
			s.Fatalf("%s %s: got %d %s, want %d with %s", step.method, step.path, got.Code, got.Body, step.status, step.reply)
		}
	}
}

func credit(customer string, cents int) step {
	return step{"GET", acme + "/customers/" + customer, "", 200, fmt.Sprintf(`"credit":%d,`, cents)}
}

var (
	issue    = step{"POST", acme + "/invoices", anInvoice, 201, `"number":1,`}
	payFirst = step{"POST", acme + "/invoices/1/payment", "", 200, ""}
	move     = step{"POST", acme + "/transfers", aTransfer, 200, `"amount":60`}
)

var stories = map[string][]step{
	"an address is taken whatever its case, in any tenant": {
		{"PUT", "/tenants/other", `{"name":"Other"}`, 201, ""},
		{"POST", "/tenants/other/customers", `{"id":"c","email":"A@Example.com","name":"C"}`, 409, "this address"},
		{"GET", "/tenants/other/customers/c", "", 404, ""},
	},
	"a changed address frees the old one": {
		{"PUT", acme + "/customers/b/email", `{"email":"a@example.com"}`, 409, "this address"},
		{"PUT", acme + "/customers/a/email", `{"email":"A@example.com"}`, 200, ""},
		{"PUT", acme + "/customers/b/email", `{"email":"a@example.com"}`, 409, "this address"},
		{"PUT", acme + "/customers/a/email", `{"email":"new@example.com"}`, 200, ""},
		{"PUT", acme + "/customers/b/email", `{"email":"a@example.com"}`, 200, ""},
	},
	"a bad body is refused by name": {
		{"POST", acme + "/customers", `{"id":"c","name":"C"}`, 400, "email"},
		{"POST", acme + "/customers", `{"id":"c","email":"c@example.com","name":"C","tenantId":"other"}`, 400, "tenantId"},
		{"POST", acme + "/customers", `{"id":`, 400, ""},
		{"PATCH", acme + "/customers/a", `{"version":0,"language":"xx"}`, 400, "language"},
		{"PATCH", acme + "/customers/a", `{"version":0,"name":null}`, 400, "only the phone"},
	},
	"a patch sets, removes and leaves alone": {
		{"PATCH", acme + "/customers/a", `{"version":0,"language":"de"}`, 200, `"name":"A","phone":"1","language":"de"`},
		{"PATCH", acme + "/customers/a", `{"version":1,"name":"Z","phone":null}`, 200, `"name":"Z","language":"de"`},
	},
	"a stale patch is 409, and one of nobody 404": {
		{"PATCH", acme + "/customers/a", `{"version":7,"name":"Z"}`, 409, "has changed"},
		{"PATCH", acme + "/customers/nobody", `{"version":0,"name":"Z"}`, 404, ""},
	},
	"an invoice is paid once, and leaves the overdue ones": {
		issue, {"GET", acme, "", 200, `"credit":100,"owed":30,"overdue":1`},
		payFirst, {"POST", payFirst.path, "", 409, "paid already"},
		{"GET", acme, "", 200, `"credit":70,"owed":0,"overdue":0`},
	},
	"an invoice stays open without the credit": {
		issue, move, {"POST", acme + "/transfers", `{"id":"t2","from":"a","to":"b","amount":40}`, 200, ""},
		{"POST", payFirst.path, "", 402, "too low"}, {"GET", acme, "", 200, `"owed":30`},
	},
	"a repeated transfer moves credit once": {
		move, move, {"POST", move.path, `{"id":"t1","from":"a","to":"b","amount":1}`, 409, ""}, credit("a", 40), credit("b", 60),
	},
	"a refused transfer stays refused": {
		{"POST", move.path, `{"id":"back","from":"b","to":"a","amount":10}`, 402, ""}, move,
		{"POST", move.path, `{"id":"back","from":"b","to":"a","amount":10}`, 402, ""}, credit("b", 60),
	},
	"credit cannot go to nobody": {{"POST", move.path, `{"id":"t","from":"a","to":"nobody","amount":10}`, 402, ""}, credit("a", 100)},
	"a closed tenant can do nothing": {
		{"DELETE", acme, "", 200, ""}, {"POST", move.path, aTransfer, 402, ""}, {"POST", issue.path, anInvoice, 409, ""},
		{"POST", acme + "/customers", `{"id":"c","email":"c@example.com","name":"C"}`, 409, ""},
	},
	"tenants do not see each other": {issue, {"GET", "/tenants/acm/invoices", "", 200, `"items":[]`}, {"GET", "/tenants/acm/customers/a", "", 404, ""}},
	"the shards add up": append(slices.Repeat([]step{{"POST", acme + "/usage/2026-01", "", 200, ""}}, 20),
		step{"GET", acme + "/usage/2026-01", "", 200, `"calls":20`}, step{"GET", acme + "/usage/2026-02", "", 200, `"calls":0`}),
}

func TestStoriesInMemory(t *testing.T) {
	for name, steps := range stories {
		t.Run(name, func(t *testing.T) { open(t, memory.New()).play(steps...) })
	}
}

func TestStoriesOnPostgreSQL(t *testing.T) {
	server, err := pgserver.Start(t.Context())
	if err != nil {
		testserver.Unavailable(t, "PostgreSQL", err)
	}
	t.Cleanup(server.Stop)
	driver, err := datastore.Open(t.Context(), server.URL)
	s := service{T: t}
	s.must(err)
	t.Cleanup(func() { s.must(driver.Close()) })
	for name, steps := range stories {
		t.Run(name, func(t *testing.T) { open(t, driver, datastore.WithTablePrefix(name)).play(steps...) })
	}
}

func TestPagingBothWays(t *testing.T) {
	driver := memory.New()
	s := open(t, driver)
	s.play(slices.Repeat([]step{{"POST", issue.path, anInvoice, 201, ""}}, 60)...)
	driver.ServeShortPages(true)
	var p page[store.BillingInvoice]
	turn := func(query, want string) {
		t.Helper()
		p = page[store.BillingInvoice]{}
		reply := s.send(http.MethodGet, acme+"/invoices?"+query, "")
		if err := json.Unmarshal(reply.Body.Bytes(), &p); err != nil || len(p.Items) == 0 {
			t.Fatalf("got %s, %v", reply.Body, err)
		}
		if got := fmt.Sprint(p.Previous != "", p.Items[0].Number, p.Items[len(p.Items)-1].Number, p.Next != ""); got != want {
			t.Fatalf("got %s, want %s", got, want)
		}
	}
	turn("", "false 1 20 true")
	turn("after="+string(p.Next), "true 21 40 true")
	turn("after="+string(p.Next), "true 41 60 false")
	turn("before="+string(p.Previous), "true 21 40 true")
	turn("before="+string(p.Previous), "false 1 20 true")
	s.play(step{"GET", "/tenants/other/invoices?after=" + string(p.Next), "", 400, "cursor"})
}

func TestATransferWhoseReplyIsLostMovesCreditOnce(t *testing.T) {
	driver := memory.New()
	s := open(t, driver)
	driver.LoseNextReply(errors.New("connection reset"))
	s.play(move, move, credit("a", 40), credit("b", 60))
}

func TestATransferIsAnsweredAlikeAfterItsKeyIsForgotten(t *testing.T) {
	driver := memory.New()
	s := open(t, driver)
	s.play(move)
	driver.SetClock(time.Now().Add(48 * time.Hour))
	s.play(move, step{"POST", move.path, `{"id":"t1","from":"a","to":"b","amount":1}`, 409, ""}, credit("a", 40))
}

func TestAnOutageIs503(t *testing.T) {
	driver := memory.New()
	s := open(t, driver)
	driver.Intercept(func(_ context.Context, r memory.Request) error {
		if r.Writes {
			return errors.New("out of service")
		}
		return nil
	})
	s.play(step{"POST", move.path, aTransfer, 503, ""}, credit("a", 100))
}
