package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"
	"github.com/spf13/cobra"

	"github.com/celerity-dsgen/dsgen/generator"
	"github.com/celerity-dsgen/dsgen/internal/cli/directive"
	"github.com/celerity-dsgen/dsgen/internal/cli/outdir"
	"github.com/celerity-dsgen/dsgen/internal/diag"
)

// checkPackages is gen --check. It goes on after a stale package, so that one run shows them all.
func checkPackages(cmd *cobra.Command, given generation) error {
	packages, err := packagesToCheck(cmd, given)
	if err != nil {
		return err
	}
	var errs []error
	reported := false
	for _, p := range packages {
		switch err := p.checkFolder(cmd); {
		case errors.Is(err, errReported):
			reported = true
		case err != nil && p.line.File != "":
			errs = append(errs, p.fault(err))
		default:
			errs = append(errs, err)
		}
	}
	return finding(reported, errors.Join(errs...))
}

// declaredPackage is a generation, and the //go:generate line that it comes from, if any.
type declaredPackage struct {
	generation
	line directive.Line
}

// fault places an error at the line. It is not wrapped, since a mistake there is none in this command line.
func (p declaredPackage) fault(err error) error { return fmt.Errorf("%s: %s", p.line, err.Error()) }

// packagesToCheck returns the module's packages that agree with the command line, or else the one that gen would write.
func packagesToCheck(cmd *cobra.Command, given generation) ([]declaredPackage, error) {
	byHand := declaredPackage{generation: given}
	if os.Getenv("GOPACKAGE") != "" {
		return []declaredPackage{byHand}, nil
	}
	declared, err := declaredPackages(cmd.ErrOrStderr())
	if err != nil {
		return nil, err
	}
	flags := cmd.Flags()
	// A variable belongs to one blueprint, so giving one narrows the search as FILE does.
	anyBlueprint := len(given.args) == 0 && !flags.Changed("var")
	path, _ := findBlueprint(".", given.args)
	var packages []declaredPackage
	for _, p := range declared {
		if (anyBlueprint || p.reads(path)) &&
			(!flags.Changed("out") || isSameFile(p.out.dir, given.out.dir)) &&
			(!flags.Changed("package") || p.out.name == given.out.name) &&
			(given.only == nil || slices.Equal(sortedSet(p.only), sortedSet(given.only))) {
			p.in.assignments = append(p.in.assignments, given.in.assignments...)
			packages = append(packages, p)
		}
	}
	// Code that no line makes, as where a Makefile runs gen, is still checked.
	unclaimed := !slices.ContainsFunc(declared, func(p declaredPackage) bool { return isSameFile(p.out.dir, given.out.dir) })
	if present, _ := outdir.Plan(given.out.dir, nil, generator.IsGenerated); len(packages) == 0 || unclaimed && len(present) > 0 {
		packages = append(packages, byHand)
	}
	return packages, nil
}

func sortedSet(names []string) []string { return slices.Compact(slices.Sorted(slices.Values(names))) }

// declaredPackages reads the //go:generate lines that run gen in the module around the current folder.
func declaredPackages(warnings io.Writer) (packages []declaredPackage, err error) {
	root := moduleRoot()
	if !exists(filepath.Join(root, "go.mod")) {
		return nil, nil
	}
	lines, err := directive.Find(root, program, "gen")
	if err != nil {
		return nil, err
	}
	for _, line := range lines {
		if line.Wrapped {
			_, _ = fmt.Fprintln(warnings, diag.Printable(line.String())+": warning: this line is passed over, since another program runs gen; check its package with --out")
			continue
		}
		p, parser := declaredPackage{line: line}, &cobra.Command{}
		p.registerWithCheck(parser)
		p.in.from = filepath.Dir(line.File)
		err := parser.ParseFlags(line.Args)
		if p.args = parser.Flags().Args(); err == nil {
			err = errors.Join(parser.ValidateArgs(p.args), p.out.complete(parser, p.in.from, line.Package))
		}
		if err != nil {
			return nil, p.fault(err)
		}
		packages = append(packages, p)
	}
	return packages, nil
}

// reads reports whether the package is made from the blueprint at path.
func (p declaredPackage) reads(path string) bool {
	own, err := findBlueprint(p.in.from, p.args)
	return err == nil && isSameFile(own, path)
}

func (g *generation) checkFolder(cmd *cobra.Command) error {
	_, files, err := g.files(cmd)
	if err != nil {
		return err
	}
	var changes []outdir.Change
	err = outdir.Inspect(cmd.Context(), g.out.dir, noteWaiting(cmd, g.out.dir), func() (err error) {
		changes, err = outdir.Plan(g.out.dir, files, generator.IsGenerated)
		return err
	})
	if err != nil {
		return err
	}
	return showStale(cmd, g.out.dir, slices.DeleteFunc(changes, isTidying))
}

// showStale takes no offence at line endings, which a checkout may have converted.
func showStale(cmd *cobra.Command, dir string, changes []outdir.Change) error {
	stale := false
	for _, change := range changes {
		path := filepath.ToSlash(filepath.Join(dir, change.Name))
		if diff := udiff.Unified(path, path, strings.ReplaceAll(string(change.Old), "\r\n", "\n"), string(change.New)); diff != "" {
			stale = true
			cmd.Print(diff)
		}
	}
	if stale {
		return fmt.Errorf("the code in %s is stale; run go generate", dir)
	}
	return nil
}
