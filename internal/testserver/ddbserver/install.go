package ddbserver

import (
	"context"
	"fmt"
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
	dir, err := testserver.Installed("moto-"+motoVersion, func(dir string) *exec.Cmd {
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
