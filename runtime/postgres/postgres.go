// Package postgres runs datastores on PostgreSQL 15 or later, through pgx.
//
// Each datastore is one table, with its keys in typed columns and the item as JSONB. Use
// [New] on a pool of your own, or [InTx] to commit together with your own SQL. Importing
// the package also registers the schemes postgres and postgresql with [datastore.Open].
//
// PostgreSQL cannot hold U+0000. A call with one in a key, a value, a field's name or a
// condition fails with [datastore.ErrNotSupported].
package postgres

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/celerity-dsgen/dsgen/internal/storage/pgddl"
	"github.com/celerity-dsgen/dsgen/runtime/datastore"
	"github.com/celerity-dsgen/dsgen/runtime/driver"
)

func init() {
	datastore.Register("postgres", open)
	datastore.Register("postgresql", open)
}

// New returns a driver on the caller's pool, in any of pgx's query modes. It does no I/O,
// and closing it leaves the pool open.
func New(pool *pgxpool.Pool) datastore.Driver {
	return store{&pooled{pool: pool}}
}

// InTx returns a driver whose calls all run in the caller's transaction, and take effect
// when the caller commits. It does no I/O: make one, and a client on it, for each transaction.
//
// A refused write leaves the transaction usable. Nothing is retried: after any other
// failure, such as a deadlock or a lost connection, roll back and run the transaction
// again. The driver's calls take turns, but the caller must not use tx during one.
func InTx(tx pgx.Tx) datastore.Driver {
	return store{&transaction{tx: tx, turn: make(chan struct{}, 1)}}
}

// errBadURL stands in for pgx's error, which quotes the URL and may fail to mask its password.
var errBadURL = fmt.Errorf("%w: the PostgreSQL URL is malformed, or names a setting or a file that cannot be used "+
	"(characters such as @, / and %% in a password must be percent-encoded)", driver.ErrInvalidArgument)

var errCauseWithheld = errors.New("cannot connect, and the cause could quote a password: percent-encode the @ in the URL's query to see it")

func open(ctx context.Context, url string) (datastore.Driver, error) {
	config, err := pgxpool.ParseConfig(url)
	if err != nil || splitsPassword(url) {
		return nil, errBadURL
	}
	pool, err := pgxpool.NewWithConfig(context.WithoutCancel(ctx), config)
	if err != nil {
		return nil, fmt.Errorf("open PostgreSQL: %w", err)
	}
	if err := pool.Ping(ctx); err != nil {
		pool.Close()
		if mayHidePassword(url) {
			err = cmp.Or(ctx.Err(), errCauseWithheld)
		}
		return nil, fmt.Errorf("open PostgreSQL: %w", err)
	}
	return store{&pooled{pool: pool, owned: true}}, nil
}

// splitsPassword reports whether a stray @ or / would turn part of a password into the name
// of a user, a host or a database, which errors quote. pgx ends the credentials at the first @
// before any /, even one that follows a ?.
func splitsPassword(url string) bool {
	_, rest, _ := strings.Cut(url, "://")
	authority, path, _ := strings.Cut(rest, "/")
	path, _, _ = strings.Cut(path, "?")
	credentials, host, found := strings.Cut(authority, "@")
	hostName, _, _ := strings.Cut(host, "?")
	return strings.Contains(host, "@") || strings.Contains(path, "@") || found && strings.Contains(credentials+hostName, "password=")
}

// mayHidePassword reports whether the URL has an @ after its host. user:12/ab?c=d@host may
// be meant as credentials, yet it is as well formed as host:5432/db?user=me@corp.
func mayHidePassword(url string) bool {
	_, rest, _ := strings.Cut(url, "://")
	_, afterHost, _ := strings.Cut(rest, "/")
	return strings.Contains(afterHost, "@")
}

type store struct{ session session }

func (s store) Table(schema driver.Schema) driver.Table { return newTable(s.session, schema) }

func newTable(s session, schema driver.Schema) *table {
	t := &table{session: s, schema: schema, name: pgddl.Quote(pgddl.TableName(schema))}
	if pgddl.HoldsNUL(schema) {
		t.err = errNUL
	} else if !pgddl.KeysHaveTypes(schema) {
		t.err = errKeyKind
	}
	return t
}

func (s store) Close() error {
	s.session.close()
	return nil
}

// table implements [driver.Table] and the optional interfaces.
type table struct {
	session session
	schema  driver.Schema
	name    string // quoted
	err     error  // why no statement can be written for this schema
}

// Limits asks for whole batches, since one round trip takes any number of keys.
func (*table) Limits() driver.Limits { return driver.Limits{} }

func (t *table) Declare() driver.Declaration {
	return driver.Declaration{
		Identity: t.session,
		Abilities: driver.AddsDecimals | driver.Negates | driver.FindsMembers | driver.Edits |
			driver.Checks | driver.Splits | driver.Returns | driver.Counts | driver.Transacts,
	}
}
