// Package cosmosserver starts stand-ins for Azure Cosmos DB: the strict fake of package
// fake, and the community's server @vercel/cosmosdb-server, which is wrong about much but was
// written by others. Both keep their data in memory, and end with the process that started them.
package cosmosserver

import (
	"bufio"
	"bytes"
	"context"
	_ "embed"
	"encoding/base64"
	"fmt"
	"net/http/httptest"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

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
	module, err := install(ctx)
	if err != nil {
		return nil, fmt.Errorf("install cosmosdb-server: %w", err)
	}
	cmd := exec.Command("node", "-e", communityScript, module)
	var complaints bytes.Buffer
	cmd.Stderr = &complaints
	// The script leaves when this pipe closes, as it does however this process ends.
	if _, err := cmd.StdinPipe(); err != nil {
		return nil, err
	}
	stdout, err := cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := cmd.Start(); err != nil {
		return nil, fmt.Errorf("start cosmosdb-server: %w", err)
	}
	kill := func() { _ = cmd.Process.Kill() } // It may have ended by itself.
	stop := func() {
		kill()
		_ = cmd.Wait()
	}
	unwatch := context.AfterFunc(ctx, kill)
	port, err := bufio.NewReader(stdout).ReadString('\n')
	if !unwatch() {
		err = ctx.Err()
	}
	if err != nil {
		stop()
		return nil, fmt.Errorf("start cosmosdb-server: %w\n%s", err, &complaints)
	}
	addr := "127.0.0.1:" + strings.TrimSpace(port)
	return &Server{URL: URL(addr), Addr: addr, stop: stop}, nil
}

// install returns the directory of the npm package, which appears whole or not at all.
func install(ctx context.Context) (string, error) {
	dir, err := testserver.InstallDir("cosmosdb-server-" + communityVersion)
	module := filepath.Join(dir, "node_modules", "@vercel", "cosmosdb-server")
	installed := func() bool {
		_, err := os.Stat(module)
		return err == nil
	}
	if err != nil || installed() {
		return module, err
	}
	if err := os.MkdirAll(filepath.Dir(dir), 0o755); err != nil {
		return "", err
	}
	scratch, err := os.MkdirTemp(filepath.Dir(dir), "cosmosdb-server-")
	if err != nil {
		return "", err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	npm := exec.CommandContext(ctx, "npm", "install", "--prefix", scratch, "--ignore-scripts", "--no-audit", "--no-fund", "@vercel/cosmosdb-server@"+communityVersion)
	if out, err := npm.CombinedOutput(); err != nil {
		return "", fmt.Errorf("%w\n%s", err, out)
	}
	if err := os.Rename(scratch, dir); err != nil && !installed() {
		return "", err
	}
	return module, nil
}
