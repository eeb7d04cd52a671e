// Package introspect proposes a blueprint for tables that exist, from their keys and a sample of
// their items. Of the stored values, only the kinds of item and the keys' prefixes reach its output.
//
// It guesses boldly, and then tries the guesses on the generator and on drift. Each guess that they
// refuse is withdrawn, so the rules of a sound blueprint are not repeated here.
package introspect

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/celerity-dsgen/dsgen/blueprint"
	"github.com/celerity-dsgen/dsgen/generator"
	"github.com/celerity-dsgen/dsgen/internal/cli/checked"
	"github.com/celerity-dsgen/dsgen/internal/cli/drift"
	"github.com/celerity-dsgen/dsgen/internal/diag"
	"github.com/celerity-dsgen/dsgen/internal/storage/upkeep"
	"github.com/celerity-dsgen/dsgen/runtime/driver"
	"github.com/celerity-dsgen/dsgen/schema"
)

// Table is a live table, and the items that were read from it.
type Table struct {
	upkeep.Description
	Items []driver.Value
	// HasMore says that some items were not read.
	HasMore bool
}

// Proposal is a blueprint in YAML.
type Proposal struct {
	Blueprint string
	// Schemas holds the schema files that it names, by their paths.
	Schemas map[string]string
	// Unfit holds a report for each table with sampled items that no blueprint would fit.
	Unfit []drift.Report
}

// Propose puts the schemas in files in the folder schemaDir, or inline if that is "". It writes none of them.
func Propose(tables []Table, schemaDir string) (Proposal, error) {
	scratch, err := os.MkdirTemp("", "dsgen-introspect-")
	if err != nil {
		return Proposal{}, err
	}
	defer func() { _ = os.RemoveAll(scratch) }()

	drafts, resources := make([]*draft, len(tables)), names{}
	for i, table := range tables {
		drafts[i] = newDraft(table, resources)
	}
	for {
		for _, d := range drafts {
			d.declare()
		}
		inline, _ := write(drafts, "")
		datastores, diagnostics, err := inline.check(scratch)
		if err != nil {
			return Proposal{}, err
		}
		if diag.HasErrors(diagnostics) {
			if err := inline.withdrawRefused(diagnostics); err != nil {
				return Proposal{}, err
			}
			continue
		}
		if unfit, changed := tryOnItems(drafts, checked.New(datastores)); !changed {
			final, schemas := write(drafts, schemaDir)
			return Proposal{final.String(), schemas, unfit}, nil
		}
	}
}

// check reads the document as gen would.
func (doc *document) check(scratch string) ([]*schema.Datastore, []schema.Diagnostic, error) {
	path := filepath.Join(scratch, "app.blueprint.yaml")
	if err := os.WriteFile(path, []byte(doc.String()), 0o600); err != nil {
		return nil, nil, err
	}
	datastores, diagnostics := blueprint.Load(path, blueprint.Options{})
	if !diag.HasErrors(diagnostics) {
		_, diagnostics = generator.Generate(datastores, generator.Options{Package: "store"})
	}
	return datastores, diagnostics, nil
}

// withdrawRefused makes the smallest retreat that each error allows, and fails if none allows any.
func (doc *document) withdrawRefused(diagnostics []schema.Diagnostic) error {
	var stuck error
	withdrew, done := false, map[int]bool{}
	for _, d := range diagnostics {
		if d.Warning {
			continue
		}
		lines := []int{d.Pos.Line}
		for _, note := range d.Notes {
			lines = append(lines, note.Pos.Line)
		}
		slices.SortStableFunc(lines, func(a, b int) int { return doc.retreats[a].cost - doc.retreats[b].cost })
		isClash := strings.Contains(d.Message, "both need the Go name")
		if slices.ContainsFunc(lines, func(line int) bool {
			r := doc.retreats[line]
			done[line] = done[line] || r.do != nil && r.do(isClash)
			return done[line]
		}) {
			withdrew = true
		} else if stuck == nil {
			stuck = fmt.Errorf("no blueprint can describe this: %s", d.Message)
		}
	}
	if withdrew {
		return nil
	}
	return stuck
}

// tryOnItems runs drift on the samples, and reports whether that changed any guess.
func tryOnItems(drafts []*draft, b checked.Blueprint) (unfit []drift.Report, changed bool) {
	for _, ds := range b.Datastores {
		d := drafts[slices.IndexFunc(drafts, func(d *draft) bool { return d.resource == ds.Resource.Value })]
		counter := drift.NewCounter(b, ds)
		for _, item := range d.Items {
			counter.Add(item)
		}
		report := counter.Report()
		if changed = d.heed(report) || changed; report.Broken > 0 {
			unfit = append(unfit, report)
		}
	}
	return unfit, changed
}
