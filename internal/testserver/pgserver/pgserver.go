// Package pgserver starts a real PostgreSQL server for tests. Its database orders text by
// the rules of English, so a comparison that forgets to ask for byte order shows.
//
// The first initdb on PATH decides the version, which must be 15 or later.
package pgserver

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/celerity-dsgen/dsgen/internal/testserver"
)

// Server is a running PostgreSQL. Its methods are not safe for concurrent use.
type Server struct {
	// URL connects as a superuser. It has a query, so more settings follow an "&".
	URL string

	programs, dir string
	password      string
	port          int
	owner         *syscall.Credential // nil to run as the caller
	postmaster    *os.Process         // nil while the server is down
	exited        chan struct{}
	janitor       *exec.Cmd
	lifeline      io.Closer
}

// Start creates a database in a temporary directory, and returns once it takes connections.
func Start(ctx context.Context) (*Server, error) {
	return start(ctx, rand.Text(), (*Server).initialize)
}

// StartStandby starts a copy of the server that follows it and takes reads. The server's commits
// wait for it if synchronous_standby_names is "*".
func (s *Server) StartStandby(ctx context.Context) (*Server, error) {
	return start(ctx, s.password, func(standby *Server) error {
		return run(standby.command(filepath.Join(s.programs, "pg_basebackup"), "--dbname="+s.URL, "--pgdata=data",
			"--no-sync", "--checkpoint=fast", "--write-recovery-conf"))
	})
}

func start(ctx context.Context, password string, createData func(*Server) error) (_ *Server, err error) {
	s := &Server{password: password}
	if s.programs, err = programs(ctx); err != nil {
		return nil, err
	}
	if s.owner, err = unprivileged(); err != nil {
		return nil, err
	}
	if s.dir, err = os.MkdirTemp("", "dsgen-postgres-"); err != nil {
		return nil, err
	}
	if err := s.startJanitor(); err != nil {
		return nil, errors.Join(err, os.RemoveAll(s.dir))
	}
	if err = cmp.Or(createData(s), ctx.Err()); err == nil {
		s.port, err = testserver.FreePort()
	}
	if err == nil {
		s.URL = s.urlAt(s.port)
		err = s.launch(ctx)
	}
	if err != nil {
		s.Stop()
		return nil, fmt.Errorf("start PostgreSQL: %w", err)
	}
	return s, nil
}

func (s *Server) urlAt(port int) string {
	return fmt.Sprintf("postgres://postgres:%s@127.0.0.1:%d/postgres?sslmode=disable", s.password, port)
}

// Stop ends the server and removes its files.
func (s *Server) Stop() {
	if s.postmaster == nil && s.URL != "" {
		// Only a server can release the shared memory that a killed one left.
		_ = s.launch(context.Background())
	}
	_ = s.lifeline.Close()
	_ = s.janitor.Wait()
}

// Kill ends the server and each of its processes with SIGKILL, as a crash would.
func (s *Server) Kill() error {
	if s.postmaster == nil {
		return nil
	}
	// Stopped, it starts no more children. Each of them leads a process group of its own.
	if err := s.postmaster.Signal(syscall.SIGSTOP); err != nil {
		return err
	}
	// Where there is no /proc, the children leave when they see that their parent has.
	children, _ := os.ReadFile(fmt.Sprintf("/proc/%[1]d/task/%[1]d/children", s.postmaster.Pid))
	for child := range strings.FieldsSeq(string(children)) {
		if pid, err := strconv.Atoi(child); err == nil {
			_ = syscall.Kill(pid, syscall.SIGKILL) // It may have ended by itself.
		}
	}
	if err := s.postmaster.Kill(); err != nil {
		return err
	}
	<-s.exited
	s.postmaster = nil
	return os.Remove(filepath.Join(s.dir, "data", "postmaster.pid"))
}

// Restart kills the server if it is running, starts it at the same URL, and waits for its recovery.
func (s *Server) Restart(ctx context.Context) error {
	if err := s.Kill(); err != nil {
		return err
	}
	// A new server refuses to start while a process of the old one is still on its way out.
	var err error
	for range 20 {
		if err = s.launch(ctx); err == nil || s.postmaster != nil {
			break
		}
		time.Sleep(100 * time.Millisecond)
	}
	return err
}

// unprivileged returns the user to run as in place of root, which PostgreSQL refuses.
func unprivileged() (*syscall.Credential, error) {
	if os.Geteuid() != 0 {
		return nil, nil
	}
	nobody, err := user.Lookup("nobody")
	if err != nil {
		return nil, err
	}
	uid, uidErr := strconv.ParseInt(nobody.Uid, 10, 64)
	gid, gidErr := strconv.ParseInt(nobody.Gid, 10, 64)
	return &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}, errors.Join(uidErr, gidErr)
}

// janitorScript cleans up when its input closes, which happens however the test process ends.
const janitorScript = `read -r _; "$1/pg_ctl" stop --silent --mode=immediate --pgdata="$2/data"; rm -rf "$2"`

func (s *Server) startJanitor() (err error) {
	if err := s.own(s.dir); err != nil {
		return err
	}
	s.janitor = s.command("/bin/sh", "-c", janitorScript, "janitor", s.programs, s.dir)
	if s.lifeline, err = s.janitor.StdinPipe(); err != nil {
		return err
	}
	return s.janitor.Start()
}

func (s *Server) initialize() error {
	if err := s.writeFile("password", s.password); err != nil {
		return err
	}
	return run(s.command(filepath.Join(s.programs, "initdb"), "--pgdata=data", "--no-sync",
		"--username=postgres", "--pwfile=password", "--auth=scram-sha-256",
		"--encoding=UTF8", "--locale=C", "--locale-provider=icu", "--icu-locale=en-US"))
}

func (s *Server) launch(ctx context.Context) error {
	// Without fsync a commit still outlives the server's processes, though not the machine.
	cmd := s.command(filepath.Join(s.programs, "postgres"), "-D", "data", "-h", "127.0.0.1", "-p", strconv.Itoa(s.port),
		"--unix_socket_directories=", "--fsync=off", "--max_connections=200", "--dynamic_shared_memory_type=mmap")
	exited, err := serve(ctx, cmd, "log", s.URL)
	select {
	case <-exited:
	default:
		s.postmaster, s.exited = cmd.Process, exited
	}
	return err
}

// serve starts a command, and waits until the URL takes connections. The channel closes when the command ends.
func serve(ctx context.Context, cmd *exec.Cmd, logName, url string) (exited chan struct{}, err error) {
	log, err := os.Create(filepath.Join(cmd.Dir, logName))
	if err != nil {
		return nil, err
	}
	defer func() { _ = log.Close() }()
	cmd.Stdout, cmd.Stderr = log, log
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	exited = make(chan struct{})
	go func() {
		_ = cmd.Wait()
		close(exited)
	}()

	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	for {
		conn, err := pgconn.Connect(ctx, url)
		if err == nil {
			return exited, conn.Close(ctx)
		}
		select {
		case <-exited:
			text, _ := os.ReadFile(log.Name())
			return exited, fmt.Errorf("it ended:\n%s", text)
		case <-ctx.Done():
			return exited, err
		case <-time.After(20 * time.Millisecond):
		}
	}
}

// command runs in a process group of its own, so that an interrupt leaves the janitor to its work.
func (s *Server) command(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.Dir = s.dir
	cmd.Env = []string{"PATH=/usr/bin:/bin", "LC_ALL=C"}
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: s.owner, Setpgid: true}
	return cmd
}

func (s *Server) writeFile(name, text string) error {
	file := filepath.Join(s.dir, name)
	return errors.Join(os.WriteFile(file, []byte(text), 0o600), s.own(file))
}

func (s *Server) own(path string) error {
	if s.owner == nil {
		return nil
	}
	return os.Chown(path, int(s.owner.Uid), int(s.owner.Gid))
}
