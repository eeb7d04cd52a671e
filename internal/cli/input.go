package cli

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/spf13/cobra"

	"github.com/celerity-dsgen/dsgen/blueprint"
	"github.com/celerity-dsgen/dsgen/internal/cli/checked"
	"github.com/celerity-dsgen/dsgen/internal/diag"
	"github.com/celerity-dsgen/dsgen/internal/textfile"
	"github.com/celerity-dsgen/dsgen/schema"
)

// blueprintNames are the names that Celerity gives a blueprint, in the order tried.
var blueprintNames = []string{"app.bp", "app.blueprint.yaml", "app.blueprint.yml", "app.blueprint.jsonc"}

const fileHelp = `FILE is a blueprint, or a folder that holds one. Without it, the first of app.bp,
app.blueprint.yaml, app.blueprint.yml and app.blueprint.jsonc is used, from the
current folder or the nearest one above it in the same Go module.`

// input is what every command that reads a blueprint takes: [FILE] and --var.
type input struct {
	assignments []string
	// from is the folder that FILE is relative to, or "" for the current one.
	from string
}

func (in *input) register(cmd *cobra.Command) {
	cmd.Args = cobra.MaximumNArgs(1)
	cmd.Flags().StringArrayVar(&in.assignments, "var", nil, "give a blueprint variable a value, as `NAME=VALUE`; may be repeated")
}

// loaded is a blueprint after reading. With errors among the diagnostics, the datastores are incomplete.
type loaded struct {
	path        string
	datastores  []*schema.Datastore
	diagnostics []schema.Diagnostic
}

func (in *input) load(args []string) (loaded, error) {
	variables := map[string]string{}
	for _, assignment := range in.assignments {
		name, value, ok := strings.Cut(assignment, "=")
		if !ok || name == "" || confidential.MatchString(name) || !utf8.ValidString(assignment) {
			return loaded{}, usagef("--var takes NAME=VALUE, as in --var environment=prod")
		}
		variables[name] = value
	}
	path, err := findBlueprint(cmp.Or(in.from, "."), args)
	if err != nil {
		return loaded{}, err
	}
	datastores, diagnostics := blueprint.Load(path, blueprint.Options{Variables: variables})
	return loaded{path, datastores, diagnostics}, nil
}

// only returns the datastores that --datastore names, or all. They keep the blueprint's
// order, so that the order of the flags does not change the code.
func (l loaded) only(resources []string) ([]*schema.Datastore, error) {
	// A faulty datastore is missing from the list, and its own errors say more.
	if _, err := choose(checked.Blueprint{Datastores: l.datastores}, resources); err != nil && !diag.HasErrors(l.diagnostics) {
		return nil, err
	}
	return slices.DeleteFunc(slices.Clone(l.datastores), func(ds *schema.Datastore) bool {
		return resources != nil && !slices.Contains(resources, ds.Resource.Value)
	}), nil
}

// checked returns a blueprint in which neither the reader nor the generator finds an error. If its
// datastores cannot share a package, they may be in those of the module's lines, or each in its own.
func (in *input) checked(cmd *cobra.Command, args []string) (checked.Blueprint, error) {
	source, err := in.load(args)
	if err != nil {
		return checked.Blueprint{}, err
	}
	packages := [][]*schema.Datastore{source.datastores}
	problems := problemsOf(source.datastores...)
	if diag.HasErrors(problems) && len(source.datastores) > 1 {
		for _, split := range [][][]string{splitByModule(source.path), nil} {
			apart := source.packages(split)
			if own := problemsIn(apart); !diag.HasErrors(own) {
				packages, problems = apart, own
				break
			}
		}
	}
	if err := report(cmd, diag.Merge(source.diagnostics, problems)); err != nil {
		return checked.Blueprint{}, err
	}
	return checked.InPackages(source.datastores, packages), nil
}

// packages returns the datastores of each list of resources, and then by itself each that is in none.
func (l loaded) packages(lists [][]string) (packages [][]*schema.Datastore) {
	placed := map[*schema.Datastore]bool{}
	for _, resources := range lists {
		inside, _ := l.only(resources) // A line's own mistake is for gen to report.
		packages = append(packages, inside)
		for _, ds := range inside {
			placed[ds] = true
		}
	}
	for _, ds := range l.datastores {
		if !placed[ds] {
			packages = append(packages, []*schema.Datastore{ds})
		}
	}
	return packages
}

func problemsIn(packages [][]*schema.Datastore) (problems []schema.Diagnostic) {
	for _, inside := range packages {
		problems = append(problems, problemsOf(inside...)...)
	}
	return problems
}

// report prints the diagnostics, and fails if any is an error.
func report(cmd *cobra.Command, diagnostics []schema.Diagnostic) error {
	cmd.PrintErr(diag.Format(diagnostics, textfile.Read))
	if diag.HasErrors(diagnostics) {
		return errReported
	}
	return nil
}

// under places a path that was given in the folder from.
func under(from, path string) string {
	if from == "." || filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(from, path)
}

func findBlueprint(from string, args []string) (string, error) {
	folders, where := foldersInModule(from), "this folder"
	if len(args) > 0 {
		if args[0] == "" {
			return "", usagef("the blueprint's path is empty")
		}
		where = under(from, args[0])
		if info, err := os.Stat(where); err != nil || !info.IsDir() {
			return where, nil //nolint:nilerr // Reading the file reports the error, with a suggestion.
		}
		folders = []string{where}
	} else if len(folders) > 1 {
		where += " or above it in the module"
	}
	for _, folder := range folders {
		for _, name := range blueprintNames {
			if path := filepath.Join(folder, name); exists(path) {
				return path, nil
			}
		}
	}
	return "", fmt.Errorf("there is no %s in %s; give the blueprint's path", diag.Join(blueprintNames, "or"), where)
}

// moduleRoot returns the folder of the go.mod around the current folder, or else that folder.
func moduleRoot() string {
	folders := foldersInModule(".")
	return folders[len(folders)-1]
}

// foldersInModule returns a folder and, inside a Go module, those above it up to the module's root.
func foldersInModule(from string) []string {
	var folders []string
	absolute, err := filepath.Abs(from)
	for relative := from; err == nil; relative, absolute = filepath.Join(relative, ".."), filepath.Dir(absolute) {
		if folders = append(folders, relative); exists(filepath.Join(relative, "go.mod")) {
			return folders
		}
		if absolute == filepath.Dir(absolute) {
			break
		}
	}
	return []string{from}
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
