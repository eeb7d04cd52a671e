package cli

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/celerity-dsgen/dsgen/generator"
	"github.com/celerity-dsgen/dsgen/internal/cli/outdir"
	"github.com/celerity-dsgen/dsgen/internal/cli/render"
	"github.com/celerity-dsgen/dsgen/internal/diag"
)

const (
	starterName   = "app.blueprint.yaml"
	directiveName = "generate.go"
)

func initCommand() *cobra.Command {
	var in input
	var out output
	cmd := &cobra.Command{
		Use:   "init [FILE]",
		Short: "Set an application up: add the go:generate file, and generate",
		Long: `Set an application up: add a file with the //go:generate line, and generate the package.
If there is no blueprint, write a small ` + starterName + ` first. Nothing is overwritten.

` + fileHelp,
		Example: "  go tool celerity-dsgen init\n  go tool celerity-dsgen init deploy/app.bp --out internal/store",
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			if err := out.complete(cmd); err != nil {
				return err
			}
			if _, missing := findBlueprint(args); missing != nil && len(args) == 0 {
				if err := create(starterName, "starter.yaml.tmpl"); err != nil {
					return err
				}
				defer func() {
					if err == nil {
						cmd.Println("wrote", starterName)
					} else {
						_ = os.Remove(starterName) // A run that fails changes nothing.
					}
				}()
			}
			source, err := in.load(args)
			if err != nil {
				return err
			}
			return initPackage(cmd, source, in, out)
		},
	}
	in.register(cmd)
	out.register(cmd)
	return cmd
}

func initPackage(cmd *cobra.Command, source loaded, in input, out output) error {
	files, err := generate(cmd, source, out.name)
	if err != nil {
		return err
	}
	changes, err := outdir.Plan(out.dir, files, generator.IsGenerated)
	if err != nil {
		return err
	}
	if slices.ContainsFunc(changes, func(c outdir.Change) bool { return c.Old != nil }) {
		return fmt.Errorf("%s already holds other generated code; run go generate to renew it, or choose another folder with --out", out.dir)
	}
	if !hasDirective(out.dir) {
		if path := filepath.Join(out.dir, directiveName); exists(path) {
			return fmt.Errorf("%s is in the way; add the //go:generate line to it, or choose another folder with --out", path)
		}
		directive, err := directiveFile(source.path, in.assignments, out)
		if err != nil {
			return err
		}
		changes = append(changes, outdir.Change{Name: directiveName, New: directive})
	}
	if err := apply(cmd, out.dir, changes); err != nil {
		return err
	}
	if len(changes) == 0 {
		cmd.Println(diag.Printable(out.dir), "is set up already")
	}
	folders := foldersInModule()
	if goMod, _ := os.ReadFile(filepath.Join(folders[len(folders)-1], "go.mod")); !bytes.Contains(goMod, []byte(module+"/cmd/"+program)) {
		cmd.PrintErrf("note: go generate needs the tool in go.mod; run: go get -tool %s/cmd/%s\n", module, program)
	}
	return nil
}

var directive = regexp.MustCompile(`(?m)^//go:generate .*` + program + `\S* gen\b`)

func hasDirective(dir string) bool {
	names, _ := fs.Glob(os.DirFS(dir), "*.go") // The pattern is well-formed.
	return slices.ContainsFunc(names, func(name string) bool {
		content, _ := os.ReadFile(filepath.Join(dir, name))
		return directive.Match(content)
	})
}

func directiveFile(blueprint string, assignments []string, out output) ([]byte, error) {
	from, errFrom := filepath.Abs(out.dir)
	to, errTo := filepath.Abs(blueprint)
	relative, err := filepath.Rel(from, to)
	if err := errors.Join(errFrom, errTo, err); err != nil {
		return nil, err
	}
	if strings.HasPrefix(relative, "-") {
		relative = "./" + relative
	}
	arguments := []string{directiveWord(filepath.ToSlash(relative))}
	for _, assignment := range assignments {
		arguments = append(arguments, "--var", directiveWord(assignment))
	}
	var content bytes.Buffer
	err = render.Template(&content, "generate.go.tmpl", struct {
		Package   string
		Arguments []string
	}{out.name, arguments})
	return content.Bytes(), err
}

// directiveWord spells text as one argument of go generate, which splits at spaces and expands $.
func directiveWord(text string) string {
	text = strings.ReplaceAll(text, "$", "${DOLLAR}")
	if quoted := strconv.Quote(text); strings.Contains(text, " ") || quoted != `"`+text+`"` {
		return quoted
	}
	return text
}

// create writes a template to a file that must not exist.
func create(path, template string) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	return errors.Join(render.Template(file, template, struct{}{}), file.Close())
}
