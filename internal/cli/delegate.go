package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"

	"github.com/spf13/cobra"
)

// The generator links no store's SDK, so that adding it to an application is cheap. Each
// store has a program of its own instead: this same command line, with that driver linked.
var driverOf = map[string]string{
	"postgres": "postgres", "postgresql": "postgres", "dynamodb": "dynamodb", "alternator": "dynamodb",
	"firestore": "firestore", "cosmos": "cosmos",
}

// process is the program that is running.
type process struct {
	args []string
	// linked names the driver that it has, or is "".
	linked string
}

// exitStatus ends a command as the program that ran it did.
type exitStatus int

func (e exitStatus) Error() string { return fmt.Sprint("exit status ", int(e)) }

func (p process) reaches(store location) bool { return store.driver == "" || store.driver == p.linked }

func (p process) delegate(cmd *cobra.Command, driver string) error {
	return deferSignals(cmd, func(ctx context.Context) error {
		path, err := findProgram(ctx, cmd, driver)
		if err != nil {
			return err
		}
		other := childProcess(ctx, path, p.args...)
		other.Stdin, other.Stdout, other.Stderr = cmd.InOrStdin(), cmd.OutOrStdout(), cmd.ErrOrStderr()
		err = other.Run()
		if exit, ok := errors.AsType[*exec.ExitError](err); ok {
			return exitStatus(max(exit.ExitCode(), exitFailure))
		}
		return err
	})
}

// findProgram returns the path of the program that has a driver.
func findProgram(ctx context.Context, cmd *cobra.Command, driver string) (string, error) {
	name := program + "-" + driver
	path, err := exec.LookPath(name)
	if err != nil {
		if path, err = buildProgram(ctx, cmd, name); err != nil {
			return "", fmt.Errorf("this store needs the program %s: %w\nInstall it with: go install %s/cmd/%[1]s@%[4]s", name, err, module, installable())
		}
	}
	return path, nil
}

// buildProgram builds from the source that this program came from, usually in the module
// cache. So the versions agree, and the application's go.mod has no say and gains nothing.
func buildProgram(ctx context.Context, cmd *cobra.Command, name string) (string, error) {
	_, thisFile, _, _ := runtime.Caller(0)
	root := filepath.Join(thisFile, "..", "..", "..")
	if !filepath.IsAbs(root) || !exists(filepath.Join(root, "cmd", name)) {
		return "", errors.New("it is not on PATH, and the source to build it from is not here")
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	dir := filepath.Join(cache, program, "bin", version())
	if _, err := exec.LookPath(filepath.Join(dir, name)); err != nil {
		cmd.PrintErrf("note: building %s, which takes a while the first time\n", name)
	}
	compile := childProcess(ctx, "go", "build", "-mod=readonly", "-buildvcs=false", "-o", dir+string(filepath.Separator), "./cmd/"+name)
	compile.Dir, compile.Env = root, append(os.Environ(), "GOWORK=off", "GOOS="+runtime.GOOS, "GOARCH="+runtime.GOARCH)
	if output, err := compile.CombinedOutput(); err != nil {
		return "", fmt.Errorf("building it failed: %w\n%s", err, output)
	}
	return exec.LookPath(filepath.Join(dir, name))
}

func installable() string {
	if v := version(); v != "(devel)" {
		return v
	}
	return "latest"
}
