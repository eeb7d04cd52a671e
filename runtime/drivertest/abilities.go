package drivertest

import (
	"errors"
	"strings"
	"time"

	"github.com/celerity-dsgen/dsgen/runtime/datastore"
	"github.com/celerity-dsgen/dsgen/runtime/driver"
	"github.com/celerity-dsgen/dsgen/runtime/internal/engine"
)

// undeclared is a wrapper written before tables declared anything. It gets every fallback.
type undeclared struct{ driver.Table }

// bothWays runs a case on the store itself, and again through a wrapper that hides its abilities.
func bothWays(check func(*env)) func(*env) {
	return func(e *env) {
		e.run("as declared", check)
		e.run("by the fallback", func(e *env) {
			e = newEnv(e.T, e.h)
			inner := e.driver
			e.driver = wrappedDriver{inner, func(s driver.Schema) driver.Table { return undeclared{inner.Table(s)} }}
			e.db = e.client(e.driver)
			e.items = e.db.Items
			check(e)
		})
	}
}

// declared returns the abilities of the table that the case's client is on.
func (e *env) declared() driver.Ability {
	if capable, ok := e.driver.Table(e.raw.schema).(driver.Capable); ok {
		return capable.Declare().Abilities
	}
	return 0
}

// untyped is the items table below the generated code, for values that the fixture does not declare.
type untyped struct {
	*env
	table *engine.Table
}

func (e *env) untyped() untyped {
	return untyped{e, engine.Bind(e.driver, nil, []engine.Datastore{{Resource: "items", Schema: e.raw.schema}})[0]}
}

func (u untyped) key(sk string) engine.Key {
	return engine.Key{Partition: engine.Operand{Value: driver.StringValue(partition)}, Sort: engine.Operand{Value: driver.StringValue(sk)}}
}

// store puts an item whose field v has a value.
func (u untyped) store(sk string, v any) {
	u.Helper()
	fields := toValue(map[string]any{"pk": partition, "sk": sk, "v": v})
	u.ok(errOf(u.table.Write(u.ctx, u.table.PutOp(engine.Operand{Value: fields}, new(engine.Guard)))))
}

func (u untyped) changeOp(sk string, change driver.Update, g *engine.Guard) engine.Op {
	change.Path = driver.Path{"v"}
	return u.table.UpdateOp(u.key(sk), []engine.Update{engine.NewUpdate(change, engine.Operand{Value: change.Value})}, g)
}

func (u untyped) change(sk string, kind driver.UpdateKind, v driver.Value) error {
	return errOf(u.table.Write(u.ctx, u.changeOp(sk, driver.Update{Kind: kind, Value: v, Decimal: kind == driver.Increment}, new(engine.Guard))))
}

// wantValue checks the field v, in whichever form the store has it.
func (u untyped) wantValue(sk string, want driver.Value) {
	u.Helper()
	got := u.stored(sk).Fields.Field("v")
	if members, ok := got.Set(); ok {
		got = members
	} else if data, ok := got.Binary(); ok {
		got = driver.BinaryValue(data).For(0)
	}
	equal(u.env, "the field", fromValue(got), fromValue(want.For(0)))
	equal(u.env, "its kind", got.Kind(), want.For(0).Kind())
}

// wantMatches checks which items satisfy a test of the field v, as a filter and as a precondition.
func (u untyped) wantMatches(op driver.Operator, operand driver.Value, want ...string) {
	u.Helper()
	test := engine.Compare(op, driver.Path{"v"}, engine.Operand{Value: operand})
	list := func(q *engine.Query) (sks []string) {
		found := engine.List[string]{Decode: func(r driver.Reader, _ engine.Projection) (string, error) {
			stored, err := driver.ReadItem(r)
			return stored.Fields.Field("sk").Text(), err
		}}
		u.ok(errOf(q.Project(nil).Take(u.ctx, "", 100, &found)))
		return append(sks, found.Records...)
	}
	all := u.table.Query("", engine.Operand{Value: driver.StringValue(partition)})
	equal(u.env, "the items that match", list(all.Filter(test)), want)
	var admitted []string
	for _, sk := range list(all) {
		var g engine.Guard
		g.If(test)
		// An empty append changes nothing.
		err := errOf(u.table.Write(u.ctx, u.changeOp(sk, driver.Update{Kind: driver.Append, Value: driver.EmptyArray()}, &g)))
		if !errors.Is(err, datastore.ErrConditionFailed) {
			u.ok(err)
			admitted = append(admitted, sk)
		}
	}
	equal(u.env, "the items that the precondition admits", admitted, want)
}

func setOf(members ...string) driver.Value {
	values := make([]driver.Value, len(members))
	for i, member := range members {
		values[i] = driver.StringValue(member)
	}
	return driver.SetValue(values...)
}

func decimal(text string) driver.Value {
	n, _ := driver.ParseNumber(text)
	return n
}

var abilityCases = []testCase{
	{"Abilities/SetsAndBinaryTakeTheStoresForm", bothWays(func(e *env) {
		u := e.untyped()
		for sk, c := range map[string]struct {
			value driver.Value
			needs driver.Ability
		}{
			"strings": {setOf("é", "a", "B", "a"), driver.HoldsSets},
			"numbers": {driver.SetValue(decimal("10"), decimal("-2.5"), decimal("9")), driver.HoldsSets},
			"binary":  {driver.BinaryValue("\x00\xff dsgen:"), driver.HoldsBinary},
			"empty":   {driver.BinaryValue(""), driver.HoldsBinary},
		} {
			u.store(sk, map[string]any{"in": c.value})
			nested := u.stored(sk).Fields.At(driver.Path{"v", "in"})
			equal(e, "whether "+sk+" is in the store's own form", nested.Kind() == driver.Opaque, e.declared().Has(c.needs))
			e.ok(u.change(sk, driver.Set, c.value))
			u.wantValue(sk, c.value)
		}
	})},
	{"Abilities/BinaryEqualsItsBase64", bothWays(func(e *env) {
		u, data := e.untyped(), driver.BinaryValue("\x00\xff")
		u.store("binary", data)
		u.store("other", driver.BinaryValue("\x00"))
		e.plant("text", `{"v": "AP8="}`)
		e.plant("without", `{}`)
		// A store that holds binary data may have it from before the wrapper was added.
		direct := *e
		direct.driver = wrappedDriver{e.driver, func(driver.Schema) driver.Table { return e.raw.Table }}
		direct.untyped().store("direct", data)
		u.wantMatches(driver.Eq, data, "binary", "direct", "text")
		u.wantMatches(driver.Ne, data, "other", "without")
	})},
	{"Abilities/SetHasMember", bothWays(func(e *env) {
		u := e.untyped()
		u.store("numbers", driver.SetValue(decimal("7"), decimal("2.5")))
		u.store("strings", setOf("a", "7"))
		e.plant("list", `{"v": ["b", "a"]}`)
		e.plant("text", `{"v": "a"}`)
		e.plant("without", `{}`)
		u.wantMatches(driver.HasMember, driver.StringValue("a"), "list", "strings")
		u.wantMatches(driver.HasMember, decimal("7"), "numbers")
	})},
	{"O2/AddAndDeleteMembers", bothWays(func(e *env) {
		u := e.untyped()
		e.plant("k", `{}`)
		for _, step := range []struct {
			kind        driver.UpdateKind
			given, want driver.Value
		}{
			{driver.DeleteMembers, setOf("a"), setOf()},
			{driver.AddMembers, setOf(), setOf()},
			{driver.AddMembers, setOf("b", "a"), setOf("a", "b")},
			{driver.AddMembers, setOf("a", "B", "é"), setOf("B", "a", "b", "é")},
			{driver.DeleteMembers, setOf("a", "never"), setOf("B", "b", "é")},
			{driver.DeleteMembers, setOf("B", "b", "é"), setOf()},
			{driver.AddMembers, driver.SetValue(decimal("10"), decimal("9")), driver.SetValue(decimal("9"), decimal("10"))},
			{driver.AddMembers, driver.SetValue(decimal("-0.5"), decimal("9")), driver.SetValue(decimal("-0.5"), decimal("9"), decimal("10"))},
			{driver.Set, setOf(), setOf()},
		} {
			before := e.stored("k").Revision
			e.ok(u.change("k", step.kind, step.given))
			u.wantValue("k", step.want)
			equal(e, "whether the revision is new", e.stored("k").Revision != before, true)
		}
	})},
	{"O2/StoredListIsConverted", bothWays(func(e *env) {
		u := e.untyped()
		for _, c := range []struct {
			kind        driver.UpdateKind
			given, want driver.Value
		}{
			{driver.AddMembers, setOf("c"), setOf("a", "b", "c")},
			{driver.DeleteMembers, setOf("a"), setOf("b")},
			{driver.DeleteMembers, setOf("a", "b"), setOf()},
		} {
			e.plant("k", `{"v": ["b", "a", "b"]}`)
			e.ok(u.change("k", c.kind, c.given))
			u.wantValue("k", c.want)
		}
		for _, misfit := range []string{`null`, `"a"`, `["a", 1]`, `{}`} {
			e.plant("k", `{"v": `+misfit+`}`)
			e.wantRefused("k", datastore.ErrCannotUpdate, func() error { return u.change("k", driver.AddMembers, setOf("a")) }, "v")
			e.wantRefused("k", datastore.ErrCannotUpdate, func() error { return u.change("k", driver.DeleteMembers, setOf("a")) }, "v")
		}
	})},
	{"Abilities/DecimalSumIsExactOrRefused", bothWays(func(e *env) {
		u := e.untyped()
		e.plant("k", `{}`)
		e.ok(u.change("k", driver.Increment, decimal("0.1")), u.change("k", driver.Increment, decimal("0.2")))
		u.wantValue("k", decimal("0.3"))
		if err := u.change("k", driver.Increment, decimal("12345678901234567890")); err == nil || e.h.MayRefuse&LongNumbers == 0 {
			e.ok(err)
			u.wantValue("k", decimal("12345678901234567890.3"))
		} else {
			u.wantValue("k", decimal("0.3"))
		}
	})},
	{"Abilities/DecimalSumOfTooManyDigits", bothWays(func(e *env) {
		e.plant("k", `{"v": 0.5}`)
		e.wantRefused("k", datastore.ErrCannotUpdate, func() error {
			return e.untyped().change("k", driver.Increment, decimal("1"+strings.Repeat("0", 37)))
		}, "v")
	})},
	{"Abilities/ReceiptAnswersBeforeARefusal", bothWays(func(e *env) {
		e.needAtomicWrites()
		u := e.untyped()
		e.plant("k", `{}`)
		send := func(key string) error {
			var g engine.Guard
			g.If(engine.Not(engine.Compare(driver.HasMember, driver.Path{"v"}, engine.Operand{Value: driver.StringValue("a")})))
			add := u.changeOp("k", driver.Update{Kind: driver.AddMembers, Value: setOf("a")}, &g)
			return u.table.AtomicWriteOnce(e.ctx, key, engine.Operand{Value: driver.StringValue(partition)}, []engine.Op{add})
		}
		err := send("first")
		if e.declared() == 0 && errors.Is(err, datastore.ErrNotSupported) { // The store needs a resend to be identical.
			u.wantValue("k", setOf())
			return
		}
		e.ok(err, send("first"))
		e.wantOp(send("second"), 0, datastore.ErrConditionFailed)
		u.wantValue("k", setOf("a"))
	})},
	{"W13/RemoveExpiredThroughAWrapper", func(e *env) {
		now := time.Now().Unix()
		for sk, at := range map[string]int64{"expired": now - 60, "expired too": 1, "later": now + 3600, "zero": 0} {
			e.put(itemWith(sk, func(it *item) { it.ExpiresAt = some(at) }))
		}
		e.plant("text", `{"expiresAt": "1"}`)
		removed, err := e.through(func(t driver.Table) driver.Table { return undeclared{t} }).RemoveExpired(e.ctx)
		e.ok(err)
		if !e.declared().Has(driver.ExpiresItems) { // Otherwise the store may have come first.
			equal(e, "the number removed", removed, 2)
		}
		e.wantKeys(e.all().Project(f.SK), "later", "text", "zero")
	}},
}
