package cli

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"os/signal"
	"syscall"
	"time"

	"github.com/spf13/cobra"
)

// stopped is why a context ended: a signal asked the program to stop.
type stopped struct{ signal syscall.Signal }

func (s stopped) Error() string { return s.signal.String() }

// signalStatus is how shells report a program that a signal ended.
func signalStatus(s syscall.Signal) exitStatus { return exitStatus(128 + int(s)) }

// deferSignals runs work with a context that a signal ends, instead of the process. So work can
// finish or undo what it began, and the command then ends with that signal's status.
func deferSignals(cmd *cobra.Command, work func(context.Context) error) error {
	ctx, cancel := context.WithCancelCause(cmd.Context())
	defer cancel(nil)
	signals, done := make(chan os.Signal, 1), make(chan struct{})
	for _, s := range []os.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP} {
		if !signal.Ignored(s) { // As under nohup.
			signal.Notify(signals, s)
		}
	}
	go func() {
		defer close(done)
		if s, received := (<-signals).(syscall.Signal); received {
			cancel(stopped{s})
		}
	}()
	err := work(ctx)
	signal.Stop(signals)
	close(signals)
	<-done
	if s, ok := errors.AsType[stopped](context.Cause(ctx)); ok {
		return signalStatus(s.signal)
	}
	return err
}

// childProcess returns a program that is passed the signal that ends ctx, and killed if it ignores it.
func childProcess(ctx context.Context, path string, args ...string) *exec.Cmd {
	child := exec.CommandContext(ctx, path, args...)
	child.WaitDelay = 10 * time.Second
	child.Cancel = func() error {
		if s, ok := errors.AsType[stopped](context.Cause(ctx)); ok && child.Process.Signal(s.signal) == nil {
			return nil
		}
		return child.Process.Kill() // Windows can send nothing else.
	}
	return child
}
