package pgserver

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/celerity-dsgen/dsgen/internal/testserver"
)

// programs returns the directory of PostgreSQL's programs, and installs them if need be.
func programs(ctx context.Context) (string, error) {
	prefix, err := installPrefix()
	if err != nil {
		return "", err
	}
	return findOrInstall("PostgreSQL", prefix, func() string { return find(ctx, prefix) }, func() error { return install(ctx, prefix) })
}

// poolerProgram returns the path of PgBouncer, and installs it if need be. conda-forge lacks it.
func poolerProgram(ctx context.Context) (string, error) {
	prefix, err := installPrefix()
	if err != nil {
		return "", err
	}
	return findOrInstall("PgBouncer", prefix, func() string {
		onPath, _ := exec.LookPath("pgbouncer")
		debian, _ := exec.LookPath("/usr/sbin/pgbouncer")
		return cmp.Or(onPath, debian)
	}, func() error { return installFromDebian(ctx, "pgbouncer", "put pgbouncer on PATH") })
}

// findOrInstall holds a lock while it installs, since the tests of several packages may get here at once.
func findOrInstall(name, prefix string, find func() string, install func() error) (string, error) {
	if path := find(); path != "" {
		return path, nil
	}
	if err := os.MkdirAll(filepath.Dir(prefix), 0o755); err != nil {
		return "", err
	}
	lock, err := os.Create(prefix + ".lock")
	if err != nil {
		return "", err
	}
	defer func() { _ = lock.Close() }()
	if err := syscall.Flock(int(lock.Fd()), syscall.LOCK_EX); err != nil {
		return "", err
	}
	if path := find(); path != "" {
		return path, nil
	}
	if err := install(); err != nil {
		return "", fmt.Errorf("install %s: %w", name, err)
	}
	if path := find(); path != "" {
		return path, nil
	}
	return "", fmt.Errorf("installed %s, but did not find it", name)
}

func installPrefix() (string, error) {
	if os.Geteuid() == 0 { // The server runs as nobody, who cannot read root's cache.
		return "/var/cache/celerity-dsgen/postgresql", nil
	}
	return testserver.InstallDir("postgresql")
}

// installedMark is written last, so that an installation cut short is not taken for a whole one.
const installedMark = ".installed"

func find(ctx context.Context, prefix string) string {
	var dirs []string
	if initdb, err := exec.LookPath("initdb"); err == nil {
		initdb, _ = filepath.EvalSymlinks(initdb) // The other programs may have no links beside it.
		dirs = append(dirs, filepath.Dir(initdb))
	}
	if out, err := exec.CommandContext(ctx, "pg_config", "--bindir").Output(); err == nil {
		dirs = append(dirs, strings.TrimSpace(string(out)))
	}
	debian, _ := filepath.Glob("/usr/lib/postgresql/*/bin") // The pattern is well-formed.
	dirs = append(dirs, debian...)
	if exists(prefix, installedMark) {
		dirs = append(dirs, filepath.Join(prefix, "bin"))
	}
	for _, dir := range dirs {
		if exists(dir, "initdb") && exists(dir, "postgres") {
			return dir
		}
	}
	return ""
}

func exists(dir, name string) bool {
	_, err := os.Stat(filepath.Join(dir, name))
	return err == nil
}

func install(ctx context.Context, prefix string) error {
	if _, err := exec.LookPath("micromamba"); err == nil {
		if err := os.RemoveAll(prefix); err != nil {
			return err
		}
		if err := run(exec.CommandContext(ctx, "micromamba", "create", "-y", "-q", "-p", prefix, "-c", "conda-forge", "postgresql")); err != nil {
			return err
		}
		return os.WriteFile(filepath.Join(prefix, installedMark), nil, 0o644)
	}
	return installFromDebian(ctx, "postgresql", "put the initdb of version 15 or later on PATH, or micromamba to install it with")
}

// installFromDebian fails with the advice where it has no apt-get or no right to run it.
func installFromDebian(ctx context.Context, name, advice string) error {
	if _, err := exec.LookPath("apt-get"); err != nil || os.Geteuid() != 0 {
		return errors.New(advice)
	}
	if err := run(exec.CommandContext(ctx, "apt-get", "update")); err != nil {
		return err
	}
	cmd := exec.CommandContext(ctx, "apt-get", "install", "-y", "--no-install-recommends", name)
	cmd.Env = append(os.Environ(), "DEBIAN_FRONTEND=noninteractive")
	return run(cmd)
}

func run(cmd *exec.Cmd) error {
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", filepath.Base(cmd.Path), err, out)
	}
	return nil
}
