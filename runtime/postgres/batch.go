package postgres

import (
	"cmp"
	"context"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/celerity-dsgen/dsgen/internal/storage/pgddl"
	"github.com/celerity-dsgen/dsgen/runtime/driver"
)

// pipeline is statements that travel together, and that PostgreSQL runs as one transaction
// unless they are inside one already.
type pipeline struct {
	batch pgx.Batch
	err   error
}

func (p *pipeline) queue(s *statement) {
	p.err = cmp.Or(p.err, s.err)
	p.batch.Queue(s.sql, s.args...)
}

// lockOrder returns the places of writes in the order of their tables, if they have several, and
// of their keys. Every writer takes its rows in this order, so no two can wait for each other.
func lockOrder(tables []*table, writes []driver.Write) []int {
	order := make([]int, len(writes))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(i, j int) int {
		if tables != nil && tables[i].name != tables[j].name {
			return cmp.Compare(tables[i].name, tables[j].name)
		}
		a, b := writes[i].Key, writes[j].Key
		return cmp.Or(driver.Compare(a.Partition, b.Partition), driver.Compare(a.Sort, b.Sort))
	})
	return order
}

// BatchWrite applies all of the writes or none, so it leaves nothing over without an error.
func (t *table) BatchWrite(ctx context.Context, writes []driver.Write) ([]int, error) {
	var statements []*statement
	for order := lockOrder(nil, writes); len(order) > 0; {
		s := t.newStatement()
		n := 1
		for n < len(order) && writes[order[0]].Kind == driver.PutItem && writes[order[n]].Kind == driver.PutItem {
			n++
		}
		if n == 1 {
			s.sql = t.writeSQL(s, &writes[order[0]])
		} else {
			s.sql = t.putAllSQL(s, writes, order[:n])
		}
		if s.err != nil {
			return nil, s.err
		}
		statements, order = append(statements, s), order[n:]
	}
	if !slices.ContainsFunc(writes, func(w driver.Write) bool { return w.Kind == driver.PutItem }) {
		return nil, t.sendDeletes(ctx, statements...)
	}
	var p pipeline
	for _, s := range statements {
		p.queue(s)
	}
	return nil, t.session.run(ctx, atMostOnce, func(c conn) error { return c.SendBatch(ctx, &p.batch).Close() })
}

// putAllSQL returns one statement for the puts at the given places, in that order.
func (t *table) putAllSQL(s *statement, writes []driver.Write, places []int) string {
	items, stamps := []byte{'['}, make([]string, len(places))
	for i, place := range places {
		items = append(s.appendJSON(items, writes[place].Item), ',')
		stamps[i] = writes[place].Stamp
	}
	items[len(items)-1] = ']'

	rows := "SELECT "
	for _, f := range t.schema.Fields() {
		rows += "(item ->> " + pgddl.Literal(f.Name) + ")::" + pgddl.Type(f.Kind) + ", "
	}
	rows += "item, stamp FROM ROWS FROM (jsonb_array_elements(" + s.param(s.checkedJSON(items), "jsonb") + "), " +
		"unnest(" + s.param(stamps, "text[]") + ")) WITH ORDINALITY puts(item, stamp, place) ORDER BY place"
	return t.insertSQL(rows, replaceRow)
}
