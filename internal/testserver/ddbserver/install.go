package ddbserver

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/celerity-dsgen/dsgen/internal/testserver"
)

const (
	motoVersion     = "5.1.22"
	dynaliteVersion = "4.0.0"
)

// findMoto returns a Python that has moto. The version is pinned, because its defects are known.
func findMoto(ctx context.Context) (string, error) {
	dir, err := installed("moto-"+motoVersion, func(dir string) *exec.Cmd {
		return exec.CommandContext(ctx, "micromamba", "create", "-y", "-q", "-p", dir, "--override-channels", "-c", "conda-forge", "moto="+motoVersion)
	})
	if err == nil {
		return filepath.Join(dir, "bin", "python"), nil
	}
	if exec.CommandContext(ctx, "python3", "-B", "-I", "-c", "import moto.server").Run() == nil {
		return "python3", nil
	}
	return "", fmt.Errorf("put micromamba on PATH, or a python3 that has moto[server]: %w", err)
}

// findDynalite returns the directory of the npm package.
func findDynalite(ctx context.Context) (string, error) {
	dir, err := installed("dynalite-"+dynaliteVersion, func(dir string) *exec.Cmd {
		return exec.CommandContext(ctx, "npm", "install", "--prefix", dir, "--ignore-scripts", "--no-audit", "--no-fund", "dynalite@"+dynaliteVersion)
	})
	return filepath.Join(dir, "node_modules", "dynalite"), err
}

// installed returns a program's directory, and first installs it if need be. The directory
// appears whole or not at all, so the tests of several packages may get here at once.
func installed(name string, install func(dir string) *exec.Cmd) (string, error) {
	dir, err := testserver.InstallDir(name)
	if err != nil || exists(dir) {
		return dir, err
	}
	if err := os.MkdirAll(filepath.Dir(dir), 0o755); err != nil {
		return "", err
	}
	scratch, err := os.MkdirTemp(filepath.Dir(dir), name+"-")
	if err != nil {
		return "", err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	fresh := filepath.Join(scratch, name)
	if out, err := install(fresh).CombinedOutput(); err != nil {
		return "", fmt.Errorf("%w\n%s", err, out)
	}
	if err := os.Rename(fresh, dir); err != nil && !exists(dir) {
		return "", err
	}
	return dir, nil
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
