package cli

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/celerity-dsgen/dsgen/internal/cli/checked"
	"github.com/celerity-dsgen/dsgen/internal/cli/gittree"
)

// oldSide reads the OLD of diff: a path if there is one, and otherwise a git revision of the blueprint at current.
func (in *input) oldSide(cmd *cobra.Command, old, current string) (b checked.Blueprint, err error) {
	if old == "" || exists(old) {
		return in.checked(cmd, []string{old})
	}
	revision, path, hasPath := strings.Cut(old, ":")
	tree, err := gittree.Find(cmd.Context(), filepath.Dir(current), revision)
	if err != nil {
		b, err = in.checked(cmd, []string{old}) // It reports the missing file, with a suggestion.
		cmd.PrintErrln("note: OLD is no git revision either; a shallow clone may have to fetch it")
		return b, err
	}
	err = deferSignals(cmd, func(ctx context.Context) error {
		dir, err := os.MkdirTemp("", program)
		if err != nil {
			return err
		}
		defer func() { _ = os.RemoveAll(dir) }()
		if err := tree.CopyTo(ctx, dir); err != nil {
			return err
		}
		if !hasPath {
			path = filepath.Join(tree.Prefix, filepath.Base(current))
		}
		found := filepath.Join(dir, path)
		if !exists(found) && !hasPath { // It may have had another of the usual names.
			found, _ = findBlueprint(".", []string{filepath.Dir(found)})
		}
		if !exists(found) {
			return fmt.Errorf("%s has no %s; name its blueprint as %[1]s:PATH, from the repository's root", revision, filepath.ToSlash(path))
		}
		b, err = in.checkedAs(cmd, found, strings.NewReplacer(dir+string(filepath.Separator), revision+":"))
		return err
	})
	return b, err
}

// checkedAs is checked for a copy, whose diagnostics name the original.
func (in *input) checkedAs(cmd *cobra.Command, path string, paths *strings.Replacer) (checked.Blueprint, error) {
	var diagnostics bytes.Buffer
	quiet := &cobra.Command{}
	quiet.SetErr(&diagnostics)
	b, err := in.checked(quiet, []string{path})
	cmd.PrintErr(paths.Replace(diagnostics.String()))
	return b, err
}
