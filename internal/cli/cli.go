// Package cli is the celerity-dsgen command: its subcommands, flags and exit codes.
package cli

import (
	"errors"
	"fmt"
	"io"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"

	"github.com/celerity-dsgen/dsgen/internal/diag"
)

const (
	program = "celerity-dsgen"
	module  = "github.com/celerity-dsgen/dsgen"

	exitFailure = 1
	exitUsage   = 2
)

// errReported ends a command whose diagnostics have said it all.
var errReported error = exitStatus(exitFailure)

// finding ends a command that has printed its results.
func finding(found bool, err error) error {
	if err == nil && found {
		return errReported
	}
	return err
}

func jsonFlag(cmd *cobra.Command, asJSON *bool) {
	cmd.Flags().BoolVar(asJSON, "json", false, "print the result as JSON")
}

// usageError is a mistake in the command line that only a running command can see.
type usageError struct{ error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// Run runs the command line, without the program's name, and returns the exit code.
func Run(args []string, stdout, stderr io.Writer) int { return RunWith("", args, stdout, stderr) }

// RunWith is Run in a program that links the named driver.
func RunWith(driver string, args []string, stdout, stderr io.Writer) int {
	started, p := false, process{args, driver}
	root := &cobra.Command{
		Use:   program,
		Short: "Generate a typed Go package from the datastores of a Celerity blueprint",
		Example: `  celerity-dsgen gen app.bp --out ./store
  celerity-dsgen validate`,
		Version:           version(),
		SilenceErrors:     true,
		SilenceUsage:      true,
		CompletionOptions: cobra.CompletionOptions{HiddenDefaultCmd: true},
		// Whatever fails before this hook is cobra refusing the command line.
		PersistentPreRunE: func(cmd *cobra.Command, args []string) error {
			started = true
			return refuseStrayURL(cmd, args)
		},
	}
	root.SetVersionTemplate(program + " {{.Version}}\n")
	root.AddCommand(initCommand(), genCommand(), validateCommand(), diffCommand(), vetCommand(), exportCommand(), versionCommand(),
		provisionCommand(p), verifyCommand(p), getCommand(p), queryCommand(p), scanCommand(p), driftCommand(p),
		introspectCommand(p), loadCommand(p), copyCommand(p))
	root.SetHelpCommand(helpCommand())
	root.SetOut(stdout)
	root.SetErr(stderr)
	if len(args) == 0 {
		root.InitDefaultHelpCmd()
		_, _ = io.WriteString(stderr, root.UsageString())
		return exitUsage
	}
	root.SetArgs(args)

	cmd, err := root.ExecuteC()
	if err == nil {
		return 0
	}
	if status, ok := errors.AsType[exitStatus](err); ok {
		return int(status)
	}
	for line := range strings.SplitSeq(program+": "+withoutSecrets(strings.TrimSpace(err.Error()), args), "\n") {
		root.PrintErrln(diag.Printable(strings.ReplaceAll(line, "\t", "  ")))
	}
	if _, isUsage := errors.AsType[usageError](err); started && !isUsage {
		return exitFailure
	}
	root.PrintErrf("Run '%s --help' for usage.\n", cmd.CommandPath())
	return exitUsage
}

// helpCommand replaces cobra's, which exits with 0 for a command that does not exist.
func helpCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "help [COMMAND]",
		Short:   "Show a command's help",
		Example: "  celerity-dsgen help gen",
		RunE: func(cmd *cobra.Command, args []string) error {
			topic, _, err := cmd.Root().Find(args)
			if err != nil {
				return usageError{err}
			}
			topic.InitDefaultHelpFlag()
			return topic.Help()
		},
	}
}

func versionCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "version",
		Short:   "Print the version",
		Example: "  celerity-dsgen version",
		Args:    cobra.NoArgs,
		Run:     func(cmd *cobra.Command, _ []string) { cmd.Println(program, version()) },
	}
}

func version() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, m := range append(info.Deps, &info.Main) {
			if m.Path == module && m.Version != "" {
				return m.Version
			}
		}
	}
	return "(devel)"
}
