package snapshot

import (
	"context"
	"path/filepath"
	"regexp"

	"github.com/jackc/pgx/v5"

	"github.com/celerity-dsgen/dsgen/internal/e2e/released/internal/release"
)

// postgres is the URL of a server whose snapshot is what pg_dump prints.
type postgres string

var psqlCommand = regexp.MustCompile(`(?m)^\\(un)?restrict .*\n`)

// Receipts are cleared after a day, so a restored one starts its day anew.
const renewReceipts = `SELECT string_agg(format(E'UPDATE %I.%I SET created_at = now();\n', table_schema, table_name), '' ORDER BY table_name)
	FROM information_schema.columns WHERE table_schema = 'public' AND column_name = 'created_at'`

func (url postgres) take(ctx context.Context, fill func(string) error) ([]byte, error) {
	if err := fill(string(url)); err != nil {
		return nil, err
	}
	conn, err := pgx.Connect(ctx, string(url))
	if err != nil {
		return nil, err
	}
	defer func() { _ = conn.Close(ctx) }()
	var programs, renew string
	if err := conn.QueryRow(ctx, "SELECT setting, ("+renewReceipts+") FROM pg_config WHERE name = 'BINDIR'").Scan(&programs, &renew); err != nil {
		return nil, err
	}
	dump, err := release.Run(ctx, "", filepath.Join(programs, "pg_dump"), "--inserts", "--no-owner", "--no-privileges", string(url))
	return []byte(psqlCommand.ReplaceAllString(dump, "") + renew), err
}

func (url postgres) restore(ctx context.Context, dump []byte) error {
	conn, err := pgx.Connect(ctx, string(url))
	if err != nil {
		return err
	}
	defer func() { _ = conn.Close(ctx) }()
	_, err = conn.Exec(ctx, string(dump))
	return err
}
