// Package snapshot saves what a program stored on a test server, and restores it on a new one.
// It uses no driver of ours, so a change to a driver cannot hide by changing both sides.
package snapshot

import (
	"context"

	"github.com/celerity-dsgen/dsgen/internal/testserver/cosmosserver"
	"github.com/celerity-dsgen/dsgen/internal/testserver/cosmosserver/fake"
	"github.com/celerity-dsgen/dsgen/internal/testserver/ddbserver"
	"github.com/celerity-dsgen/dsgen/internal/testserver/fsserver"
	"github.com/celerity-dsgen/dsgen/internal/testserver/pgserver"
)

// Store is one kind of store. File is the name of its snapshot.
type Store struct {
	Name, File string
	Start      func(context.Context) (*Server, error)
}

// Server is a running, empty store.
type Server struct {
	// URL is for datastore.Open.
	URL  string
	Stop func()
	// Take has fill write to the store at a URL, and returns the snapshot.
	Take    func(ctx context.Context, fill func(url string) error) ([]byte, error)
	Restore func(ctx context.Context, snapshot []byte) error
}

// Stores are all that keep data beyond a process.
var Stores = []Store{
	{"postgres", "postgres.sql", func(ctx context.Context) (*Server, error) {
		s, err := pgserver.Start(ctx)
		if err != nil {
			return nil, err
		}
		return &Server{s.URL, s.Stop, postgres(s.URL).take, postgres(s.URL).restore}, nil
	}},
	{"dynamodb", "dynamodb.jsonl", dynamo(ddbserver.StartMoto, ddbserver.DynamoDBURL)},
	{"alternator", "alternator.jsonl", dynamo(ddbserver.StartDynalite, ddbserver.AlternatorURL)},
	{"firestore", "firestore.jsonl", func(ctx context.Context) (*Server, error) {
		s, err := fsserver.Start(ctx)
		if err != nil {
			return nil, err
		}
		e := endpoint{addr: s.Addr, url: fsserver.URL, sign: signFirestore}
		return &Server{s.URL, s.Stop, e.listFirestore, e.replay}, nil
	}},
	{"cosmos", "cosmos.jsonl", func(context.Context) (*Server, error) {
		s := cosmosserver.StartFake(fake.Options{})
		e := endpoint{s.Addr, cosmosserver.URL, signCosmos, changesCosmos}
		return &Server{s.URL, s.Stop, e.record, e.replay}, nil
	}},
}

func dynamo(start func(context.Context) (*ddbserver.Server, error), url func(addr string) string) func(context.Context) (*Server, error) {
	return func(ctx context.Context) (*Server, error) {
		s, err := start(ctx)
		if err != nil {
			return nil, err
		}
		e := endpoint{s.Addr, url, signDynamoDB, changesDynamoDB}
		return &Server{s.URL, s.Stop, e.record, e.replay}, nil
	}
}
