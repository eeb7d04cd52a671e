package pgserver

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/celerity-dsgen/dsgen/internal/testserver"
)

// Pooler is a running PgBouncer, in transaction mode.
type Pooler struct {
	// URL is like that of the [Server] behind it.
	URL string

	lifeline io.Closer
	exited   chan struct{}
}

// The pool is smaller than the tests' own, so that their connections do change backends. After
// a crash of the server, it does not hold clients off for the default 15 seconds.
const poolerSettings = `[databases]
postgres = host=127.0.0.1 port=%d
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = %d
unix_socket_dir =
auth_type = scram-sha-256
auth_file = pooler-users
pool_mode = transaction
default_pool_size = 12
max_client_conn = 500
server_round_robin = 1
server_login_retry = 0
`

// poolerScript ends PgBouncer when its input closes, which happens however the test process ends.
const poolerScript = `exec 3<&0; (read -r _ <&3; kill $$) & exec "$1" pooler.ini`

// StartPooler starts a pooler in front of the server. A server has one at most.
func (s *Server) StartPooler(ctx context.Context) (*Pooler, error) {
	program, err := poolerProgram(ctx)
	if err != nil {
		return nil, err
	}
	port, err := testserver.FreePort()
	if err != nil {
		return nil, err
	}
	err = errors.Join(s.writeFile("pooler.ini", fmt.Sprintf(poolerSettings, s.port, port)),
		s.writeFile("pooler-users", fmt.Sprintf("%q %q\n", "postgres", s.password)))
	if err != nil {
		return nil, err
	}
	p, cmd := &Pooler{URL: s.urlAt(port)}, s.command("/bin/sh", "-c", poolerScript, "pooler", program)
	if p.lifeline, err = cmd.StdinPipe(); err != nil {
		return nil, err
	}
	if p.exited, err = serve(ctx, cmd, "pooler-log", p.URL); err != nil {
		_ = p.lifeline.Close()
		return nil, fmt.Errorf("start PgBouncer: %w", err)
	}
	return p, nil
}

// Stop ends the pooler.
func (p *Pooler) Stop() {
	_ = p.lifeline.Close()
	<-p.exited
}
