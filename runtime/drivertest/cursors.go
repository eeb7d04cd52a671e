package drivertest

import (
	"context"
	"net/url"
	"slices"
	"strings"

	"github.com/celerity-dsgen/dsgen/runtime/datastore"
	"github.com/celerity-dsgen/dsgen/runtime/driver"
)

// forgingTable has the runtime make a well-formed cursor for any position, as someone who
// knows the format could.
type forgingTable struct {
	driver.Table
	position driver.Value
}

func (t forgingTable) Query(context.Context, *driver.Query, func(driver.Reader) error) (driver.Value, error) {
	return t.position, nil
}

var cursorCases = []testCase{
	{"R7/CursorIsURLSafeAndPortable", func(e *env) {
		sks := []string{"/?&=+ %", "ÿÿÿ>>>???", "😀"}
		e.putKeys(sks...)
		for n := 1; n < len(sks); n++ {
			cursor := string(e.take(e.all(), n).Next)
			equal(e, "the escaped cursor", url.QueryEscape(cursor), cursor)
			other := e.client(e.driver).Items.Query(partition).PageSize(1).Project(f.Title)
			equal(e, "the rest through another client", e.followPages(other, datastore.Cursor(cursor), 1), sks[n:])
		}
	}},
	{"R7/CursorIsBoundToItsQuery", func(e *env) {
		e.putAll(item{PK: "g", SK: "a", Group: some("g"), Nick: some("a")}, item{PK: "g", SK: "b", Group: some("g"), Nick: some("b")})
		e.wantIndexed(e.items.QueryByNick("g"), "a", "b")
		q, filter := e.items.Query("g"), f.Title.Ne("x")
		cursor := e.take(q.Ge("a").Filter(filter), 1).Next
		for name, other := range map[string]listing[item]{
			"partition":          e.items.Query("h").Ge("a").Filter(filter),
			"index":              e.items.QueryByNick("g").Ge("a").Filter(filter),
			"bound":              q.Ge("A").Filter(filter),
			"kind of range":      q.Le("a").Filter(filter),
			"no range":           q.Filter(filter),
			"operand":            q.Ge("a").Filter(f.Title.Ne("y")),
			"operator":           q.Ge("a").Filter(f.Title.Lt("x")),
			"field":              q.Ge("a").Filter(f.Text.Ne("x")),
			"no filter":          q.Ge("a"),
			"filter of no match": q.Ge("a").Filter(datastore.Or[item]()),
			"direction":          q.Ge("a").Filter(filter).Descending(),
			"scan":               e.items.Scan().Filter(filter),
		} {
			e.run(name, func(e *env) {
				e.wantErr(errOf(other.Page(e.ctx, cursor)), datastore.ErrInvalidCursor)
				e.wantErr(errOf(other.Take(e.ctx, cursor, 1)), datastore.ErrInvalidCursor)
			})
		}
		e.wantErr(errOf(e.items.QueryByGroup("g").Page(e.ctx, e.take(e.items.QueryByNick("g"), 1).Next)), datastore.ErrInvalidCursor)
		e.wantErr(errOf(e.db.Board.Query("g").Page(e.ctx, e.take(q, 1).Next)), datastore.ErrInvalidCursor)
	}},
	{"R7/DamagedCursorIsInvalid", func(e *env) {
		e.putKeys("a", "b")
		cursor := string(e.take(e.all(), 1).Next)
		damaged := []string{" ", "x", "{}", "\x00", "\xff", cursor + "A", cursor + "=", cursor + "\n", cursor + cursor, strings.Repeat("A", 1<<16)}
		for i := range len(cursor) {
			damaged = append(damaged, cursor[:i]+cursor[i+1:], cursor[:i]+"-"+cursor[i:], cursor[:max(i, 1)])
			for _, other := range "ABQg_9" {
				damaged = append(damaged, cursor[:i]+string(other)+cursor[i+1:])
			}
		}
		for _, text := range slices.DeleteFunc(damaged, func(text string) bool { return text == cursor }) {
			e.wantErr(errOf(e.all().Page(e.ctx, datastore.Cursor(text))), datastore.ErrInvalidCursor)
		}
	}},
	{"R7/ForgedCursorStaysInTheQuery", func(e *env) {
		for _, pk := range []string{"o", "p", "q"} {
			for _, sk := range []string{"a", "c", "d", "z"} {
				e.put(item{PK: pk, SK: sk, Title: pk + sk, Group: some(pk), Nick: some(sk)})
			}
		}
		var followed int
		for _, position := range []string{
			`{"pk": "p", "sk": "c", "group": "p", "nick": "c"}`,
			`{"pk": "q", "sk": "z", "group": "p", "nick": "c"}`,
			`{"pk": "o", "sk": "c", "group": "o", "nick": "c"}`,
			`{"pk": "q", "sk": "c", "group": "q", "nick": "c"}`,
			`{"pk": "p", "sk": "0", "group": "p", "nick": "0"}`,
			`{"pk": "p", "sk": "zz", "group": "p", "nick": "zz"}`,
			`{"pk": "p", "sk": "c' OR '1'='1", "group": "p", "nick": "c' OR '1'='1"}`,
			`{"pk": "", "sk": "", "group": "p", "nick": "c"}`,
			`{"pk": "p", "sk": 1, "group": "p", "nick": 1}`,
			`{"pk": "p", "sk": {"a": 1}, "group": "p", "nick": null}`,
			`{"pk": "p", "sk": "c` + strings.Repeat("x", 3000) + `", "group": "p", "nick": "c"}`,
			`{"pk": "p", "group": "p"}`,
		} {
			forger := e.through(func(t driver.Table) driver.Table { return forgingTable{t, toValue(e.parse(position))} }).Items
			for _, pair := range [][2]stringRanges{{forger.Query("p"), e.items.Query("p")}, {forger.QueryByNick("p"), e.items.QueryByNick("p")}} {
				forged, genuine := pair[0].Between("b", "e"), pair[1].Between("b", "e")
				followed += e.followForged(forged, genuine) + e.followForged(forged.Descending(), genuine.Descending())
			}
		}
		if followed == 0 {
			e.Error("no forged cursor was accepted, not even that of a real position")
		}
	}},
	{"R7/CursorOfAnImpossibleKeyIsFollowedOrInvalid", func(e *env) {
		e.put(item{PK: "p", SK: "c", Title: "pc", Group: some("g"), Rank: some(1.0)})
		for name, position := range map[string]string{
			"empty partition":  `{"pk": "", "sk": "c", "rank": 1}`,
			"empty sort key":   `{"pk": "p", "sk": "", "rank": 1}`,
			"long partition":   `{"pk": "` + strings.Repeat("x", 3000) + `", "sk": "c", "rank": 1}`,
			"long sort key":    `{"pk": "p", "sk": "` + strings.Repeat("x", 3000) + `", "rank": 1}`,
			"NUL":              `{"pk": "p", "sk": "\u0000", "rank": 1}`,
			"too many digits":  `{"pk": "p", "sk": "c", "rank": 0.` + strings.Repeat("1", 50) + `}`,
			"too large":        `{"pk": "p", "sk": "c", "rank": 1e300}`,
			"too near to zero": `{"pk": "p", "sk": "c", "rank": 1e-400}`,
		} {
			e.run(name, func(e *env) {
				forger := e.through(func(t driver.Table) driver.Table { return forgingTable{t, toValue(e.parse(position))} }).Items
				e.followForged(forger.Scan(), e.items.Scan())
				e.followForged(forger.Query("p"), e.items.Query("p"))
				e.followForged(forger.QueryByRank("g"), e.items.QueryByRank("g"))
			})
		}
	}},
}

// followForged gives a forged cursor to a query that only the items "pc" and "pd" match.
// It returns 1 if the cursor was accepted.
func (e *env) followForged(forger, q listing[item]) int {
	e.Helper()
	forged, _ := forger.Page(e.ctx, "")
	if forged.Next == "" {
		return 0 // The position has no spelling as a cursor.
	}
	page, err := q.Take(e.ctx, forged.Next, 100)
	if err != nil {
		e.wantErr(err, datastore.ErrInvalidCursor)
		return 0
	}
	for _, record := range page.Records {
		if title := record.Item.Title; title != "pc" && title != "pd" {
			e.Errorf("a forged cursor reached the item %s", title)
		}
	}
	return 1
}
