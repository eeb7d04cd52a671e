package drivertest

import (
	"strings"

	"github.com/celerity-dsgen/dsgen/runtime/datastore"
	"github.com/celerity-dsgen/dsgen/runtime/driver"
	"github.com/celerity-dsgen/dsgen/runtime/drivertest/internal/fixture"
)

// renamed returns the schema of the items, for a table that does not exist yet.
func (e *env) renamed(name string) driver.Schema {
	s := e.raw.schema
	s.Name = e.prefix + name
	return s
}

// itemsIn returns a repository of items in a named table.
func (e *env) itemsIn(table string) *fixture.ItemsRepository {
	return fixture.New(e.driver, datastore.WithTable("items", table)).Items
}

// needTables skips a case on a store that takes writes to a table that was not provisioned.
func (e *env) needTables() {
	if name := e.prefix + "probe"; errOf(e.itemsIn(name).PutItem(e.ctx, newItem("k"))) == nil {
		e.dropLater(name)
		e.Skip("the store needs no tables")
	}
}

// wantDifferences checks that Verify names each of the words, or nothing if there are none.
func (e *env) wantDifferences(s driver.Schema, words ...string) {
	e.Helper()
	differences, err := e.driver.Table(s).Verify(e.ctx)
	e.ok(err)
	if len(words) == 0 && len(differences) > 0 {
		e.Fatalf("Verify found %q", differences)
	}
	for _, word := range words {
		if !strings.Contains(strings.Join(differences, "\n"), word) {
			e.Errorf("Verify found %q, want it to name %s", differences, word)
		}
	}
}

// indexLater stores numbered items in a table without indexes, adds those, and returns a query of one.
func (e *env) indexLater(items ...string) listing[item] {
	s := e.renamed("grown")
	older := s
	older.Indexes, older.TimeToLive = nil, ""
	table := e.create(older)
	for i, sk := range numbered(len(items)) {
		e.ok(e.tryPlant(table, e.keyed(sk, items[i])))
	}
	e.ok(e.provisionSchema(s))
	e.wantDifferences(s)
	return e.itemsIn(s.Name).QueryByRank("g").Project(f.SK)
}

var tableCases = []testCase{
	{"Provision/RepeatKeepsTheItems", func(e *env) {
		e.put(fullItem("k"))
		for resource, s := range e.schemas() {
			if resource != "items" {
				e.dropLater(s.Name)
			}
		}
		for range 2 {
			e.ok(e.db.Provision(e.ctx), e.db.Verify(e.ctx))
		}
		e.wantStored("k", fullJSON)
		e.wantIndexed(e.items.QueryByRank("g"), "k")
	}},
	{"Provision/Race", func(e *env) {
		s := e.renamed("raced")
		e.dropLater(s.Name)
		items, sks := e.itemsIn(s.Name), numbered(6)
		e.ok(together(len(sks), func(i int) error {
			if err := e.provisionSchema(s); err != nil {
				return err
			}
			return errOf(items.PutItem(e.ctx, ranked(sks[i], "g", float64(i))))
		})...)
		e.wantDifferences(s)
		e.wantIndexed(items.QueryByRank("g"), sks...)
	}},
	{"Provision/NewIndexHoldsOlderItems", func(e *env) {
		e.wantIndexed(e.indexLater(`{"group": "g", "rank": 2}`, `{"group": "g", "rank": 1}`, `{"group": "g"}`), "k001", "k000")
	}},
	{"Provision/NewIndexLeavesOutAnotherType", func(e *env) {
		e.wantIndexed(e.indexLater(`{"group": "g", "rank": "2"}`, `{"group": "g", "rank": 1}`, `{"group": "g", "rank": null}`), "k001")
	}},
	{"Provision/NothingIsDropped", func(e *env) {
		e.put(fullItem("k"))
		older := e.raw.schema
		older.Indexes, older.TimeToLive = nil, ""
		e.ok(e.provisionSchema(older))
		e.wantDifferences(e.raw.schema)
		e.wantIndexed(e.items.QueryByRank("g"), "k")
	}},
	{"Provision/LongNamesStayApart", func(e *env) {
		long := strings.Repeat("Long-name.", 8)
		a, b := e.renamed(long+"a"), e.renamed(long+"b")
		e.plantIn(e.create(a), `{"pk": "p", "sk": "a", "group": "g"}`)
		e.plantIn(e.create(b), `{"pk": "p", "sk": "b", "group": "g"}`)
		e.wantDifferences(b)
		e.wantKeys(e.itemsIn(a.Name).Scan(), "a")
		e.wantIndexed(e.itemsIn(b.Name).QueryByGroup("g"), "b")
	}},

	{"Verify/NamesEachMissingTable", func(e *env) {
		e.needTables()
		e.wantMention(e.db.Verify(e.ctx), "readings", "users", "board")
	}},
	{"Verify/NamesEachMissingIndex", func(e *env) {
		e.needTables()
		s := e.renamed("older")
		older := s
		older.Indexes = nil
		e.create(older)
		e.wantDifferences(s, "byRank", "byNick", "byGroup")
	}},
	{"Verify/NamesAKeyOfAnotherType", func(e *env) {
		e.needTables()
		s := e.raw.schema
		s.Sort.Kind = driver.Number
		e.wantDifferences(s, "sk")
	}},
}
