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

	stop func()
}

// StartMoto starts moto, behind a front that honours ClientRequestToken.
func StartMoto(ctx context.Context) (*Server, error) {
	python, err := findMoto(ctx)
	if err != nil {
		return nil, fmt.Errorf("install moto: %w", err)
	}
	s, err := start(ctx, exec.Command(python, "-B", "-I", "-c", motoScript), withTokens)
	if err != nil {
		return nil, fmt.Errorf("start moto: %w", err)
	}
	s.URL = DynamoDBURL(s.Addr)
	return s, nil
}

// StartDynalite starts dynalite, behind a front that remembers each table's time-to-live setting.
func StartDynalite(ctx context.Context) (*Server, error) {
	module, err := testserver.NodeModule(ctx, "dynalite", dynaliteVersion)
	if err != nil {
		return nil, fmt.Errorf("install dynalite: %w", err)
	}
	s, err := start(ctx, exec.Command("node", "-e", dynaliteScript, module), withTimeToLive)
	if err != nil {
		return nil, fmt.Errorf("start dynalite: %w", err)
	}
	s.URL = AlternatorURL(s.Addr)
	return s, nil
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

// start runs a script that prints its port, and puts a front before it.
func start(ctx context.Context, cmd *exec.Cmd, wrap func(handler) handler) (*Server, error) {
	addr, stop, err := testserver.StartScript(ctx, cmd)
	if err != nil {
		return nil, err
	}
	front := httptest.NewServer(wrap(forwardTo(addr)))
	return &Server{Addr: front.Listener.Addr().String(), stop: func() {
		stop()
		front.Close()
	}}, nil
}
