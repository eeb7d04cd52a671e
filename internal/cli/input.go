package cli

import (
	"fmt"
	"os"
	"path/filepath"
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
		if !ok || name == "" || !utf8.ValidString(assignment) {
			return loaded{}, usagef("--var takes NAME=VALUE, as in --var environment=prod")
		}
		variables[name] = value
	}
	path, err := findBlueprint(args)
	if err != nil {
		return loaded{}, err
	}
	datastores, diagnostics := blueprint.Load(path, blueprint.Options{Variables: variables})
	return loaded{path, datastores, diagnostics}, nil
}

// checked returns a blueprint in which neither the reader nor the generator finds an error.
func (in *input) checked(cmd *cobra.Command, args []string) (checked.Blueprint, error) {
	source, err := in.load(args)
	if err == nil {
		_, err = generate(cmd, source, defaultPackage)
	}
	if err != nil {
		return checked.Blueprint{}, err
	}
	return checked.New(source.datastores), nil
}

// report prints the diagnostics, and fails if any is an error.
func report(cmd *cobra.Command, diagnostics []schema.Diagnostic) error {
	cmd.PrintErr(diag.Format(diagnostics, textfile.Read))
	if diag.HasErrors(diagnostics) {
		return errReported
	}
	return nil
}

func findBlueprint(args []string) (string, error) {
	folders, where := foldersInModule(), "this folder"
	if len(args) > 0 {
		if args[0] == "" {
			return "", usagef("the blueprint's path is empty")
		}
		if info, err := os.Stat(args[0]); err != nil || !info.IsDir() {
			return args[0], nil //nolint:nilerr // Reading the file reports the error, with a suggestion.
		}
		folders, where = args, args[0]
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

// foldersInModule returns the current folder and, inside a Go module, those above it up to the module's root.
func foldersInModule() []string {
	var folders []string
	absolute, err := os.Getwd()
	for relative := "."; err == nil; relative, absolute = filepath.Join(relative, ".."), filepath.Dir(absolute) {
		if folders = append(folders, relative); exists(filepath.Join(relative, "go.mod")) {
			return folders
		}
		if absolute == filepath.Dir(absolute) {
			break
		}
	}
	return []string{"."}
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
