// Package ddbserver starts emulators of DynamoDB for tests: moto, and dynalite, which is
// stricter on requests and, having no transactions, stands in for Alternator.
//
// Each is behind a front of ours that adds what the driver needs and the emulator lacks.
// Both keep their tables in memory, and end when the process that started them does.
package ddbserver

import (
	"context"
	_ "embed"
	"fmt"
	"net/http/httptest"
	"net/url"
	"os/exec"
	"strconv"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"

	"github.com/celerity-dsgen/dsgen/internal/testserver"
)

var (
	//go:embed moto.py
	motoScript string
	//go:embed dynalite.js
	dynaliteScript string
)

// Server is a running emulator.
type Server struct {
	// URL is for datastore.Open. It holds dummy credentials, so that no others are looked for.
	URL string
	// Addr is the host and port.
	Addr string
	// BareAddr is that of the emulator itself, without the front.
	BareAddr string

	front handler
	stop  func()
}

// StartMoto starts moto, behind a front that honours ClientRequestToken and Select.
func StartMoto(ctx context.Context) (*Server, error) {
	python, err := findMoto(ctx)
	if err != nil {
		return nil, fmt.Errorf("install moto: %w", err)
	}
	addr, stop, err := testserver.StartScript(ctx, exec.Command(python, "-B", "-I", "-c", motoScript))
	if err != nil {
		return nil, fmt.Errorf("start moto: %w", err)
	}
	return serve(addr, withTokens(withSelect(forwardTo(addr)), false), DynamoDBURL, stop), nil
}

// StartDynalite starts dynalite as Alternator: with no limit on an item but the 16 MB of a request,
// and behind a front that remembers each table's time-to-live setting and refuses Alternator's filters.
func StartDynalite(ctx context.Context) (*Server, error) {
	addr, stop, err := startDynalite(ctx, 16<<10)
	if err != nil {
		return nil, err
	}
	return serve(addr, withTimeToLive(withImpliedSortKeys(forwardTo(addr))), AlternatorURL, stop), nil
}

// StartStrictDynalite starts dynalite as DynamoDB, whose measure of an item it has to the byte,
// behind a front that caps placeholders.
func StartStrictDynalite(ctx context.Context) (*Server, error) {
	addr, stop, err := startDynalite(ctx, 400)
	if err != nil {
		return nil, err
	}
	return serve(addr, withPlaceholderCap(forwardTo(addr)), DynamoDBURL, stop), nil
}

func startDynalite(ctx context.Context, maxItemKB int) (addr string, stop func(), err error) {
	module, err := testserver.NodeModule(ctx, "dynalite", dynaliteVersion)
	if err != nil {
		return "", nil, fmt.Errorf("install dynalite: %w", err)
	}
	if addr, stop, err = testserver.StartScript(ctx, exec.Command("node", "-e", dynaliteScript, module, strconv.Itoa(maxItemKB))); err != nil {
		return "", nil, fmt.Errorf("start dynalite: %w", err)
	}
	return addr, stop, nil
}

// KeepingCancelledTokens starts another front of moto, where a cancelled transaction keeps its token.
// Stopping it leaves moto running.
func (s *Server) KeepingCancelledTokens() *Server {
	return serve(s.BareAddr, withTokens(withSelect(forwardTo(s.BareAddr)), true), DynamoDBURL, func() {})
}

// WithRole starts another front, which denies all that no grant allows. Stopping it leaves s running.
func (s *Server) WithRole(grants ...Grant) *Server {
	return serve(s.BareAddr, withRole(s.front, grants), DynamoDBURL, func() {})
}

// Stop ends the server.
func (s *Server) Stop() { s.stop() }

// DynamoDBURL returns the URL of a local server, with dummy credentials.
func DynamoDBURL(addr string) string {
	return "dynamodb://local:local@?region=us-east-1&endpoint=" + url.QueryEscape("http://"+addr)
}

// AlternatorURL is like [DynamoDBURL], for the driver's Alternator mode.
func AlternatorURL(addr string) string { return "alternator://local:local@" + addr }

// Client returns a plain SDK client of a local server, with dummy credentials.
func Client(addr string, options ...func(*dynamodb.Options)) *dynamodb.Client {
	return dynamodb.New(dynamodb.Options{
		Region:       "us-east-1",
		BaseEndpoint: aws.String("http://" + addr),
		Credentials:  credentials.NewStaticCredentialsProvider("local", "local", ""),
	}, options...)
}

// serve puts a front before an emulator.
func serve(bareAddr string, front handler, urlAt func(addr string) string, stopEmulator func()) *Server {
	server := httptest.NewServer(front)
	addr := server.Listener.Addr().String()
	return &Server{URL: urlAt(addr), Addr: addr, BareAddr: bareAddr, front: front, stop: func() {
		stopEmulator()
		server.Close()
	}}
}
