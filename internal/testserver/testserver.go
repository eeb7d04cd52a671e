// Package testserver holds what the packages below it share. Each of those installs and
// starts one store for tests, on loopback and a free port.
package testserver

import (
	"fmt"
	"net"
	"os"
	"path/filepath"
	"testing"
)

// Unavailable ends a test whose store could not be set up. It names the store as
// skipped, and fails under CI, where no store may be left out.
func Unavailable(tb testing.TB, store string, cause error) {
	tb.Helper()
	if os.Getenv("CI") == "true" {
		tb.Fatalf("cannot set up %s: %v", store, cause)
	}
	tb.Skipf("SKIPPED STORE %s: %v", store, cause)
}

// FreePort returns a loopback port on which nothing listens just now.
func FreePort() (int, error) {
	l, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		return 0, fmt.Errorf("find a free port: %w", err)
	}
	return l.Addr().(*net.TCPAddr).Port, l.Close()
}

// InstallDir returns the directory in the user's cache where a server of this name is installed.
func InstallDir(name string) (string, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", fmt.Errorf("find a place to install %s: %w", name, err)
	}
	return filepath.Join(cache, "celerity-dsgen", name), nil
}
