// Package cosmosserver starts stand-ins for Azure Cosmos DB: the strict fake of package
// fake, and the community's server @vercel/cosmosdb-server, which is wrong about much but was
// written by others. Both keep their data in memory, and end with the process that started them.
package cosmosserver

import (
	"context"
	_ "embed"
	"encoding/base64"
	"fmt"
	"net/http/httptest"
	"net/url"
	"os/exec"

	"github.com/celerity-dsgen/dsgen/internal/testserver"
	"github.com/celerity-dsgen/dsgen/internal/testserver/cosmosserver/fake"
)

// Database is the one that URLs name, and Token the Entra token that the fake accepts.
const (
	Database = "tests"
	Token    = "local.dummy.token"
)

// The version is pinned, because its defects are known.
const communityVersion = "1.0.1"

var (
	key = []byte("a dummy key for local servers")
	// Key is the account key, in the form that Azure shows.
	Key = base64.StdEncoding.EncodeToString(key)

	//go:embed community.js
	communityScript string
)

// Server is a running stand-in.
type Server struct {
	// URL is for datastore.Open.
	URL string
	// Addr is the host and port.
	Addr string
	// Account controls the fake. It is nil for the community's server.
	Account *fake.Account

	stop func()
}

// Stop ends the server.
func (s *Server) Stop() { s.stop() }

// URL returns the URL of a local server, with the dummy key.
func URL(addr string) string {
	return "cosmos://:" + url.QueryEscape(Key) + "@local/" + Database + "?consistency=session&endpoint=" + url.QueryEscape("http://"+addr)
}

// StartFake serves a new account, which accepts [Key] and [Token].
func StartFake(options fake.Options) *Server {
	options.Key, options.Token = key, Token
	account := fake.New(options)
	server := httptest.NewServer(account)
	addr := server.Listener.Addr().String()
	return &Server{URL: URL(addr), Addr: addr, Account: account, stop: server.Close}
}

// StartCommunity starts the community's server, and installs it if it is missing.
func StartCommunity(ctx context.Context) (*Server, error) {
	module, err := testserver.NodeModule(ctx, "@vercel/cosmosdb-server", communityVersion)
	if err != nil {
		return nil, fmt.Errorf("install cosmosdb-server: %w", err)
	}
	addr, stop, err := testserver.StartScript(ctx, exec.Command("node", "-e", communityScript, module))
	if err != nil {
		return nil, fmt.Errorf("start cosmosdb-server: %w", err)
	}
	return &Server{URL: URL(addr), Addr: addr, stop: stop}, nil
}
