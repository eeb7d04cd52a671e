// Package fsserver starts Google's Firestore emulator for tests. It keeps its data in
// memory, and ends when the process that started it does.
package fsserver

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"time"

	"github.com/celerity-dsgen/dsgen/internal/testserver"
)

// Project is the project in [Server.URL]. Google's tools take the prefix to mean that no real one is behind it.
const Project = "demo-dsgen"

// Server is a running emulator.
type Server struct {
	// URL is for datastore.Open. It names the emulator, so that no credentials are looked for.
	URL string
	// Addr is the host and port.
	Addr string

	lifeline io.Closer
	ended    chan struct{}
}

// URL returns the URL of the emulator at addr.
func URL(addr string) string { return "firestore://" + Project + "/(default)?emulator=" + addr }

// supervisor runs a command until its own input closes, as that does however this process ends.
const supervisor = `exec 3<&0; "$@" & server=$!; (read -r _ <&3; kill -9 $server) >/dev/null 2>&1 & wait $server`

// Start starts the emulator, and waits until it takes connections.
func Start(ctx context.Context) (*Server, error) {
	jar, err := findJar()
	if err != nil {
		return nil, err
	}
	port, err := testserver.FreePort()
	if err != nil {
		return nil, err
	}
	// A short run gains less from the optimising compiler than that costs.
	cmd := exec.Command("sh", "-c", supervisor, "sh", "java", "-XX:-UsePerfData", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Duser.language=en",
		"-cp", jar, "com.google.cloud.datastore.emulator.firestore.CloudFirestore", "--host", "127.0.0.1", "--port", strconv.Itoa(port))
	var complaints firstBytes
	cmd.Stderr = &complaints
	addr := net.JoinHostPort("127.0.0.1", strconv.Itoa(port))
	s := &Server{URL: URL(addr), Addr: addr, ended: make(chan struct{})}
	if s.lifeline, err = cmd.StdinPipe(); err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return nil, fmt.Errorf("start the Firestore emulator: %w", err)
	}
	go func() {
		_ = cmd.Wait() // It is killed, so it always fails.
		close(s.ended)
	}()
	if err := s.await(ctx); err != nil {
		s.Stop()
		return nil, fmt.Errorf("start the Firestore emulator: %w\n%s", err, &complaints.kept)
	}
	return s, nil
}

// Stop ends the server.
func (s *Server) Stop() {
	_ = s.lifeline.Close() // It is closed already if the server ended by itself.
	<-s.ended
}

func (s *Server) await(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, 2*time.Minute)
	defer cancel()
	for {
		if conn, err := new(net.Dialer).DialContext(ctx, "tcp", s.Addr); err == nil {
			return conn.Close()
		}
		select {
		case <-s.ended:
			return errors.New("it ended at once")
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(25 * time.Millisecond):
		}
	}
}

// findJar looks where Google's tools install the emulator. Neither Debian nor conda-forge has it.
func findJar() (string, error) {
	const inSDK = "platform/cloud-firestore-emulator/cloud-firestore-emulator.jar"
	patterns := []string{"/usr/lib/google-cloud-sdk/" + inSDK}
	if gcloud, err := exec.LookPath("gcloud"); err == nil {
		if gcloud, err = filepath.EvalSymlinks(gcloud); err == nil {
			patterns = append(patterns, filepath.Join(gcloud, "..", "..", inSDK))
		}
	}
	if home, err := os.UserHomeDir(); err == nil {
		patterns = append(patterns, filepath.Join(home, ".cache", "firebase", "emulators", "cloud-firestore-emulator-*.jar"))
	}
	for _, pattern := range patterns {
		if jars, _ := filepath.Glob(pattern); len(jars) > 0 {
			return jars[len(jars)-1], nil
		}
	}
	return "", errors.New("no Firestore emulator: install Java, and Google's package google-cloud-cli-firestore-emulator or the gcloud component cloud-firestore-emulator")
}

// firstBytes keeps the start of a log, which has a stack trace for each broken connection.
type firstBytes struct{ kept bytes.Buffer }

func (f *firstBytes) Write(p []byte) (int, error) {
	if f.kept.Len() < 8<<10 {
		f.kept.Write(p)
	}
	return len(p), nil
}
