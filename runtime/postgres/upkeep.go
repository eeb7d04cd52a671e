package postgres

import (
	"context"
	"slices"

	"github.com/celerity-dsgen/dsgen/internal/storage/pgddl"
	"github.com/celerity-dsgen/dsgen/internal/storage/upkeep"
	"github.com/celerity-dsgen/dsgen/runtime/driver"
)

// Plan implements [upkeep.Planner].
func (t *table) Plan(ctx context.Context) ([]upkeep.Step, error) {
	if t.err != nil {
		return nil, t.err
	}
	var w work
	err := t.session.run(ctx, repeatable, func(c conn) (err error) {
		w, err = t.plan(ctx, c)
		return err
	})
	return slices.Concat(w.atOnce, w.concurrent), err
}

// Holds implements [upkeep.Holder].
func (t *table) Holds(put *driver.Write) error {
	s := t.newStatement()
	s.jsonText(put.Item)
	return s.err
}

// InsertMissing implements [upkeep.Inserter].
func (t *table) InsertMissing(ctx context.Context, puts []driver.Write) (int, error) {
	s := t.newStatement()
	columns := make([][]string, 4)
	var text []byte
	for _, place := range lockOrder(nil, puts) {
		put := &puts[place]
		text = s.appendJSON(text[:0], put.Item)
		for i, value := range [...]string{s.checkedJSON(text), put.Stamp, put.Key.Partition.Text(), put.Key.Sort.Text()} {
			columns[i] = append(columns[i], value)
		}
	}
	arrays, names, keys := s.param(columns[0], "text[]")+", "+s.param(columns[1], "text[]"), "item, stamp", ""
	for i, f := range t.schema.Fields() {
		name := []string{"p", "s"}[i]
		arrays, names, keys = arrays+", "+s.param(columns[2+i], "text[]"), names+", "+name, keys+name+"::"+pgddl.Type(f.Kind)+", "
	}
	s.sql = t.insertSQL("SELECT "+keys+"item::jsonb, stamp FROM unnest("+arrays+") puts("+names+")", "DO NOTHING")
	return t.exec(ctx, s)
}
