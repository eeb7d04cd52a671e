package pgserver

import (
	"errors"
	"io/fs"
	"os"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/celerity-dsgen/dsgen/internal/testserver"
)

func TestServerKeepsCommitsThroughAKillAndLeavesNothingBehind(t *testing.T) {
	ctx := t.Context()
	s, err := Start(ctx)
	if err != nil {
		testserver.Unavailable(t, "PostgreSQL", err)
	}
	defer s.Stop()
	connect := func() *pgx.Conn {
		conn, err := pgx.Connect(ctx, s.URL)
		if err != nil {
			t.Fatal(err)
		}
		return conn
	}

	before := connect()
	if _, err := before.Exec(ctx, `CREATE TABLE words AS VALUES ('B'), ('a')`); err != nil {
		t.Fatal(err)
	}
	if err := s.Restart(ctx); err != nil {
		t.Fatal(err)
	}
	if before.Ping(ctx) == nil {
		t.Error("a connection outlived the kill")
	}
	var least string
	if err := connect().QueryRow(ctx, `SELECT min(column1) FROM words`).Scan(&least); err != nil || least != "a" {
		t.Errorf("least word = %q, %v; want a, as in a dictionary", least, err)
	}

	s.Stop()
	<-s.exited
	if _, err := os.Stat(s.dir); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("the server's directory: %v, want it gone", err)
	}
}
