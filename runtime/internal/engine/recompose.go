package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/celerity-dsgen/dsgen/internal/storage/keytemplate"
	"github.com/celerity-dsgen/dsgen/runtime/driver"
	"github.com/celerity-dsgen/dsgen/runtime/driver/eval"
	"github.com/celerity-dsgen/dsgen/runtime/internal/limit"
)

// An update of a part rewrites each index field that is composed of it, in the same write.

// recomposition is what an update still owes to index fields, for want of parts that only the stored item has.
type recomposition struct {
	table     *Table
	templates []*keytemplate.Template
	// values holds the parts that the call gives, and unread the slots of the others.
	values keytemplate.Values
	unread []int
	// inKey holds the key's parts. Where the key folds one, the stored field has the last word.
	inKey keytemplate.Values
}

// recompose adds to an update the changes of index fields that follow from it.
func (op *Op) recompose(t *Table) error {
	e, w := t.Templates, &op.write
	if e == nil || len(e.Indexed) == 0 {
		return nil
	}
	changed := make([]bool, e.Parts)
	r := recomposition{table: t, values: make(keytemplate.Values, e.Parts)}
	for _, u := range w.Updates {
		if slot := slices.Index(e.Names[:e.Parts], u.Path[0]); slot >= 0 {
			r.values[slot], changed[slot] = u.Value, true
		}
	}
	if !slices.Contains(changed, true) {
		return nil
	}
	r.inKey = e.Fit(w.Key)
	for _, template := range e.Indexed {
		if !slices.ContainsFunc(template.Parts, func(p keytemplate.Part) bool { return changed[p.Slot] }) {
			continue
		}
		if unread := r.gather(template, changed); unread != nil {
			if err := template.Check(r.values); err != nil {
				return Invalid("%w", err)
			}
			r.templates, r.unread = append(r.templates, template), append(r.unread, unread...)
			continue
		}
		u, err := rewriting(template, r.values)
		if err != nil {
			return Invalid("%w", err)
		}
		w.Updates, op.size = append(w.Updates, u), op.size+u.Value.Size()
	}
	if n := len(w.Updates) + len(r.templates); n > limit.Updates {
		return Invalid("an update takes 1 to %d operations, not %d, counting the index fields that it rewrites", limit.Updates, n)
	}
	if r.templates != nil {
		slices.Sort(r.unread)
		r.unread, op.owed = slices.Compact(r.unread), &r
	}
	return nil
}

// gather takes a template's parts from the key where it can, and returns the slots that must be read.
func (r *recomposition) gather(template *keytemplate.Template, changed []bool) (unread []int) {
	e := r.table.Templates
	for _, p := range template.Parts {
		switch {
		case changed[p.Slot] && keytemplate.Lacks(r.values[p.Slot]):
			return nil // The field becomes absent, whatever the other parts are.
		case changed[p.Slot]:
		case p.Slot < e.KeyParts && r.inKey != nil && (p.Lower || !e.Folds(p.Slot)):
			r.values[p.Slot] = r.inKey[p.Slot]
		default:
			unread = append(unread, p.Slot)
		}
	}
	return unread
}

// rewriting returns the update that gives an index field what its parts compose.
func rewriting(template *keytemplate.Template, values keytemplate.Values) (u driver.Update, err error) {
	u = driver.Update{Kind: driver.Remove, Path: driver.Path{template.Field}}
	if template.Lacking(values) == nil {
		u.Kind = driver.Set
		u.Value, err = template.Compose(values)
	}
	return u, err
}

// refuseOwed is for a write that must be the same each time that it is sent.
func refuseOwed(ops []Op) error {
	for i := range ops {
		if r := ops[i].owed; r != nil {
			var names []string
			for _, slot := range r.unread {
				names = append(names, driver.Path{r.table.Templates.Names[slot]}.String())
			}
			return &driver.OpError{Index: i, Err: Invalid("under an idempotency key, an update must give every part of the index fields that it rewrites; also set %s", strings.Join(names, ", "))}
		}
	}
	return nil
}

func owesAny(ops []Op) bool {
	return slices.ContainsFunc(ops, func(op Op) bool { return op.owed != nil })
}

// withPartsRead calls write with ops that owe nothing, each guarded by the parts that were read for
// it. If a rival changed those, it starts again. write names a refused op in an OpError, unless there is only one.
func withPartsRead(ctx context.Context, ops []Op, write func([]Op) error) error {
	for b := new(backoff); ; {
		paid, passed, refusals := slices.Clone(ops), make([]bool, len(ops)), make([]error, len(ops))
		for i := range paid {
			op := &paid[i]
			if op.owed == nil {
				continue
			}
			stored, err := op.owed.table.current(ctx, op.write.Key)
			if err != nil {
				return err
			}
			passed[i], refusals[i] = op.pay(stored)
		}
		err := write(paid)
		refused := 0
		failed, named := errors.AsType[*driver.OpError](err)
		if named {
			refused = failed.Index
		}
		switch {
		case !guardFailed(err) && (!errors.Is(err, driver.ErrNotFound) || outcomeUnknown(err)), !passed[refused]:
			return err
		case refusals[refused] != nil && named:
			return &driver.OpError{Index: refused, Err: refusals[refused]}
		case refusals[refused] != nil:
			return refusals[refused]
		}
		if err := b.wait(ctx, driver.ErrContended); err != nil {
			return err
		}
	}
}

// pay completes an update from the stored item, and reports whether that passed the caller's own guard. If
// it did not, or no index field can be made of it, the op gets a guard that fails, so that the store
// reports any earlier op's refusal first.
func (op *Op) pay(stored driver.Item) (passed bool, refusal error) {
	r, w := op.owed, &op.write
	op.owed = nil
	_, guardErr := eval.Apply(&driver.Write{Kind: driver.DeleteItem, Guard: w.Guard}, stored)
	if passed = guardErr == nil; !passed {
		w.Guard.NotExists = true
		return false, nil
	}
	values, unchanged := slices.Clone(r.values), driver.Condition{Op: driver.And}
	if w.Guard.If.Op != 0 {
		unchanged.Terms = appendTerm(nil, driver.And, w.Guard.If)
	}
	for _, slot := range r.unread {
		test := driver.Condition{Op: driver.Eq, Path: driver.Path{r.table.Templates.Names[slot]}}
		switch values[slot] = stored.Fields.At(test.Path); {
		case values[slot].Kind() == driver.Null:
			test.Op = driver.IsNull
		case values[slot].Kind() != driver.Absent:
			test.Value = values[slot]
		case slot < r.table.Templates.KeyParts && r.inKey != nil:
			values[slot] = r.inKey[slot]
			fallthrough
		default:
			test.Op = driver.NotExists
		}
		unchanged.Terms = append(unchanged.Terms, test)
	}
	updates := slices.Clip(w.Updates)
	for _, template := range r.templates {
		u, err := rewriting(template, values)
		updates, refusal = append(updates, u), cmp.Or(refusal, err)
	}
	if refusal = cmp.Or(refusal, r.table.checkIndexedUpdates(w.Key, updates)); refusal != nil {
		w.Guard.NotExists = true
		return true, fmt.Errorf("%w: %w", driver.ErrCannotUpdate, reasonOf(refusal))
	}
	if w.Updates, w.Guard.If = updates, unchanged; len(unchanged.Terms) == 1 {
		w.Guard.If = unchanged.Terms[0]
	}
	return true, nil
}
