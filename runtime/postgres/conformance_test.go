package postgres

import (
	"encoding/json"
	"flag"
	"net"
	"net/url"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/celerity-dsgen/dsgen/internal/storage/pgddl"
	"github.com/celerity-dsgen/dsgen/internal/testserver"
	"github.com/celerity-dsgen/dsgen/internal/testserver/pgserver"
	"github.com/celerity-dsgen/dsgen/runtime/datastore"
	"github.com/celerity-dsgen/dsgen/runtime/driver"
	"github.com/celerity-dsgen/dsgen/runtime/drivertest"
)

var (
	conformanceModes = flag.String("modes", "cache_statement,simple_protocol", "the query modes of pgx in which to run the conformance suite")
	poolerMode       = flag.String("pooler-mode", "exec", "the query mode in which to run it through PgBouncer")
)

func TestConformance(t *testing.T) {
	inModes(t, strings.Split(*conformanceModes, ","), func(t *testing.T, mode string) { conform(t, serverURL(t), mode) })
	t.Run("pgbouncer", func(t *testing.T) {
		serverURL(t)
		conform(t, startPooler(t, server), "default_query_exec_mode="+*poolerMode)
	})
}

// startPooler returns the URL of a PgBouncer in transaction mode.
func startPooler(t *testing.T, s *pgserver.Server) string {
	pooler, err := s.StartPooler(t.Context())
	if err != nil {
		testserver.Unavailable(t, "PgBouncer", err)
	}
	t.Cleanup(pooler.Stop)
	return pooler.URL
}

func conform(t *testing.T, at, mode string) {
	pool := poolOf(t, configAt(t, at, mode, "pool_max_conns=16"))
	address, err := url.Parse(at)
	must(t, err)
	drivertest.Run(t, drivertest.Harness{
		Open:      func(*testing.T) datastore.Driver { return New(pool) },
		MayRefuse: drivertest.NUL,
		PutUnrevisioned: func(t *testing.T, table string, item map[string]string) {
			text, err := json.Marshal(item)
			must(t, err)
			name := pgddl.Quote(pgddl.TableName(driver.Schema{Name: table}))
			_, err = pool.Exec(t.Context(), "DELETE FROM "+name+" WHERE (partition_key, sort_key) = ($1, $2)", item["pk"], item["sk"])
			must(t, err)
			_, err = pool.Exec(t.Context(), "INSERT INTO "+name+" VALUES ($1, $2, $3)", item["pk"], item["sk"], string(text))
			must(t, err)
		},
		Addr: address.Host,
		OpenAt: func(t *testing.T, addr string) datastore.Driver {
			host, port, err := net.SplitHostPort(addr)
			must(t, err)
			return New(newPool(t, mode, "host="+host, "port="+port))
		},
		Throttle: outOfMemory,
		Crash:    func(t *testing.T) { must(t, server.Restart(t.Context())) },
	})
}

// outOfMemory answers a request that starts with a Query, a Parse or a Bind message.
func outOfMemory(request []byte) []byte {
	if len(request) == 0 || (request[0] != 'Q' && request[0] != 'P' && request[0] != 'B') {
		return nil
	}
	reply, _ := (&pgproto3.ErrorResponse{Severity: "ERROR", SeverityUnlocalized: "ERROR", Code: "53200", Message: "out of memory"}).Encode(nil)
	reply, _ = (&pgproto3.ReadyForQuery{TxStatus: 'I'}).Encode(reply)
	return reply
}
