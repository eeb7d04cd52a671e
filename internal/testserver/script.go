package testserver

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// StartScript runs a server that prints its port, and leaves when its standard input closes,
// as that does however this process ends.
func StartScript(ctx context.Context, cmd *exec.Cmd) (addr string, stop func(), err error) {
	var complaints bytes.Buffer
	cmd.Stderr = &complaints
	cmd.Env = append(os.Environ(), "AWS_EC2_METADATA_DISABLED=true")
	if _, err := cmd.StdinPipe(); err != nil {
		return "", nil, err
	}
	stdout, err := cmd.StdoutPipe()
	if err != nil {
		return "", nil, err
	}
	if err := cmd.Start(); err != nil {
		return "", nil, err
	}
	kill := func() { _ = cmd.Process.Kill() } // It may have ended by itself.
	stop = func() {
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
		return "", nil, fmt.Errorf("%w\n%s", err, &complaints)
	}
	return "127.0.0.1:" + strings.TrimSpace(port), stop, nil
}

// NodeModule returns the directory of one version of an npm package, and first installs it if need be.
func NodeModule(ctx context.Context, name, version string) (string, error) {
	dir, err := Installed(filepath.Base(name)+"-"+version, func(dir string) *exec.Cmd {
		return exec.CommandContext(ctx, "npm", "install", "--prefix", dir, "--ignore-scripts", "--no-audit", "--no-fund", name+"@"+version)
	})
	return filepath.Join(dir, "node_modules", name), err
}

// Installed returns a program's directory, and first installs it if need be. The directory
// appears whole or not at all, so the tests of several packages may get here at once.
func Installed(name string, install func(dir string) *exec.Cmd) (string, error) {
	dir, err := InstallDir(name)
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
