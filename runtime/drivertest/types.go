package drivertest

import (
	"encoding/base64"
	"errors"
	"net/netip"
	"strings"
	"time"

	"github.com/celerity-dsgen/dsgen/runtime/datastore"
	"github.com/celerity-dsgen/dsgen/runtime/internal/modelled"
	"github.com/celerity-dsgen/dsgen/runtime/internal/modelled/own"
)

type ware = modelled.Ware

var (
	wareKey    = modelled.WareKey{Tenant: "t", Code: "c"}
	wareFields = modelled.WareFields
)

// wareEnv is an env with the table of wares, in which cases use one key.
type wareEnv struct {
	*env
	wares *modelled.WaresRepository
	table rawTable
}

func onWares(run func(wareEnv)) func(*env) {
	return func(e *env) {
		db, table := e.modelled("wares")
		run(wareEnv{e, db.Wares, table})
	}
}

func (e wareEnv) put(change func(*ware)) {
	e.Helper()
	e.ok(errOf3(e.wares.UpsertItem(e.ctx, wareKey, func(v *ware, _ bool) error {
		change(v)
		return nil
	})))
}

func (e wareEnv) get() ware {
	e.Helper()
	v, _, err := e.wares.GetItem(e.ctx, wareKey)
	e.ok(err)
	return v
}

func (e wareEnv) update(args ...datastore.UpdateArg[ware]) error {
	return errOf(e.wares.UpdateItem(e.ctx, wareKey, args...))
}

func (e wareEnv) plant(fields string) {
	e.Helper()
	e.plantIn(e.table, `{"tenant": "t", "code": "c", `+fields+`}`)
}

// wantStored checks the stored fields that the JSON names, and that others are absent.
func (e wareEnv) wantStored(fields string, absent ...string) {
	e.Helper()
	stored := e.storedFields(e.table, "t", "c")
	for name, want := range e.parse("{" + fields + "}") {
		got, found := stored[name]
		equal(e.env, "the stored "+name, []any{got, found}, []any{want, true})
	}
	for _, name := range absent {
		if _, found := stored[name]; found {
			e.Fatalf("%s is stored", name)
		}
	}
}

// wantMatch checks a condition both as a filter and as a precondition.
func (e wareEnv) wantMatch(want bool, c datastore.Condition[ware]) {
	e.Helper()
	equal(e.env, "whether the filter matches", len(records(e.env, e.wares.Query("t").StartsWith("c").Filter(c))) == 1, want)
	if err := e.update(wareFields.Archived.Set(false), datastore.If(c)); want {
		e.ok(err)
	} else {
		e.wantErr(err, datastore.ErrConditionFailed)
	}
}

var typeCases = []testCase{
	{"Types/OwnTypesAreStoredAsTheirValues", onWares(func(e wareEnv) {
		f, host := wareFields, netip.MustParseAddr("10.0.0.1")
		fine := time.Date(2030, 1, 2, 23, 0, 0, 123456789, time.FixedZone("", -2*3600))
		e.put(func(v *ware) {
			v.Serial, v.Origin, v.Rate, v.SeenAt = some[own.Serial](7), some(host), some(own.Decimal{Digits: "0.25"}), some(own.Moment(noon))
			v.MadeAt, v.SoldAt, v.BestBefore = some(fine), some(fine), some(fine)
			v.Prices = some(map[string]modelled.Money{"a.b": {Cents: 5, Currency: "EUR"}})
		})
		e.ok(e.update(f.Serial.Increment(1), f.ShelfLife.Increment(time.Second), f.Prices.At("a.b").Cents.Increment(2), f.Grade.Set(modelled.WareGradeBMinus)))
		e.wantStored(`"serial": 8, "shelfLife": 61000000000, "origin": "10.0.0.1", "rate": 0.25, "seenAt": 1893585600, "grade": "B-",
			"madeAt": "2030-01-03T01:00:00.123Z", "soldAt": "2030-01-03T01:00:00Z", "bestBefore": "2030-01-02", "prices": {"a.b": {"cents": 7, "currency": "EUR"}}`)
		v := e.get()
		equal(e.env, "what is read", []any{v.Origin.Or(netip.Addr{}).String(), v.Rate, v.SeenAt, v.BestBefore},
			[]any{host.String(), some(own.Decimal{Digits: "0.25"}), some(own.Moment(noon)), some(noon.Add(-12 * time.Hour))})
		e.wantMatch(true, datastore.And(f.Origin.In(host), f.Rate.Gt(own.Decimal{Digits: "0.2"}), f.MadeAt.Eq(fine), f.Prices.At("a.b").Cents.Eq(7), f.Tenant.Contains("t")))
		e.wantMatch(false, datastore.Or(f.Origin.Ne(host), f.SeenAt.Lt(own.Moment(noon))))

		found, err := e.wares.Query("t").Project(f.Prices.At("a.b").Cents).First(e.ctx)
		e.ok(err)
		equal(e.env, "the projected map", found.Item.Prices, v.Prices)
	})},
	{"Types/DecimalSumsAreExact", bothWays(onWares(func(e wareEnv) {
		e.put(func(*ware) {})
		for _, by := range []string{"0.1", "0.2"} {
			e.ok(e.update(wareFields.Rate.Increment(own.Decimal{Digits: by})))
		}
		e.wantStored(`"rate": 0.3`)
		err := e.update(wareFields.Rate.Increment(own.Decimal{Digits: "12345678901234567890"}))
		if errors.Is(err, datastore.ErrCannotUpdate) && e.h.MayRefuse&LongNumbers != 0 {
			e.wantStored(`"rate": 0.3`)
			return
		}
		e.ok(err)
		equal(e.env, "the sum", e.get().Rate, some(own.Decimal{Digits: "12345678901234567890.3"}))
	}))},
	{"Types/ADecimalIsNeverRounded", onWares(func(e wareEnv) {
		e.plant(`"rate": 1e-21`)
		e.wantDecodeError(errOf3(e.wares.GetItem(e.ctx, wareKey)), "c", "rate")
	})},
	{"Types/Bytes", bothWays(onWares(func(e wareEnv) {
		f, data := wareFields, []byte{0, 255, '"'}
		e.put(func(v *ware) { v.Secret, v.Photo = data, some[[]byte](nil) })
		v := e.get()
		equal(e.env, "the bytes", []any{v.Secret, v.Photo.Or(nil)}, []any{data, []byte{}})
		e.wantMatch(true, f.Secret.Eq(data))
		e.wantMatch(false, f.Secret.Ne(data))
		e.wantMatch(false, f.Secret.Eq(data[1:]))

		e.plant(`"secret": "` + base64.StdEncoding.EncodeToString(data) + `"`)
		equal(e.env, "stored base64", e.get().Secret, data)
		e.wantMatch(true, f.Secret.Eq(data))
		e.wantErr(e.update(f.Photo.Set(make([]byte, 310<<10))), datastore.ErrInvalidArgument)
		e.plant(`"secret": "not base64"`)
		e.wantDecodeError(errOf3(e.wares.GetItem(e.ctx, wareKey)), "c", "secret")
	}))},
	{"Types/Sets", bothWays(onWares(func(e wareEnv) {
		f := wareFields
		e.put(func(v *ware) { v.Labels, v.Sizes, v.Note = []string{"b", "", "a", "b"}, []int64{}, some("") })
		e.wantStored(`"name": "unnamed"`, "sizes")
		e.ok(e.get().Validate())
		e.ok(e.update(f.Sizes.Add(10, -1, 9, 10), f.Labels.Delete("", "z")))
		v := e.get()
		equal(e.env, "the sets", []any{v.Labels, v.Sizes}, []any{[]string{"a", "b"}, []int64{-1, 9, 10}})
		e.wantMatch(true, datastore.And(f.Labels.Contains("a"), f.Sizes.Contains(9)))
		e.wantMatch(false, datastore.Or(f.Labels.Contains("ab"), f.Sizes.Contains(1)))
		e.ok(e.update(f.Labels.Set(nil), f.Sizes.Delete(-1, 9, 10)))
		e.wantStored(`"name": "unnamed"`, "labels", "sizes")

		e.plant(`"labels": ["b", "a", "b"]`)
		equal(e.env, "a stored list", e.get().Labels, []string{"a", "b"})
		e.wantMatch(true, f.Labels.Contains("b"))
		e.ok(e.update(f.Labels.Add("c")))
		equal(e.env, "the converted list", e.get().Labels, []string{"a", "b", "c"})
	}))},
	{"Types/AFinerTimeIsPutBackUnchanged", onWares(func(e wareEnv) {
		const stored = `"seenAt": 4100000000.25, "checks": [1, 2.5], "soldAt": "2030-01-02T12:00:00.5Z"`
		e.plant(stored + `, "madeAt": "2030-01-02T13:00:00+01:00"`)
		equal(e.env, "the time", e.get().SeenAt, some(own.Moment(time.Unix(4100000000, 25e7))))
		e.put(func(v *ware) { v.Name = "changed" })
		e.wantStored(stored + `, "madeAt": "2030-01-02T12:00:00.000Z"`)
		e.put(func(v *ware) { v.SoldAt = some(noon.Add(time.Second / 4)) })
		e.wantStored(`"soldAt": "2030-01-02T12:00:00Z"`)
	})},
	{"Types/AnObjectWithoutFieldsHoldsItsJSON", onWares(func(e wareEnv) {
		v, err := modelled.ParseWare([]byte(`{"tenant": "t", "code": "c", "note": null, "counts": {}, "lines": [], "meta": {"ref": ["mail", 1.5]}}`))
		e.ok(err, errOf(e.wares.PutItem(e.ctx, v)))
		e.wantStored(`"meta": {"ref": ["mail", 1.5]}`)
		equal[any](e.env, "the JSON", e.asJSON(e.get())["meta"], e.parse(`{"ref": ["mail", 1.5]}`))
	})},

	{"V6/AStoredNullReadsAsZeroAndStaysNull", onWares(func(e wareEnv) {
		const stored = `"name": null, "lines": null, "cost": {"cents": null, "currency": "EUR"}`
		e.plant(stored)
		v := e.get()
		equal(e.env, "the name and the lines", []any{v.Name, len(v.Lines)}, []any{"", 0})
		e.wantMention(v.Validate(), "name: it is null", "lines: it is null", "cost.cents: it is null")
		e.put(func(*ware) {})
		e.wantStored(stored)
		e.put(func(v *ware) { v.Name, v.Lines = "n", []modelled.WareLine{} })
		e.wantStored(`"name": "n", "lines": []`)
	})},
	{"V6/AZeroDefaultIsStored", onWares(func(e wareEnv) {
		e.plant(`"note": "old"`)
		e.wantMention(e.get().Validate(), "archived")
		e.put(func(v *ware) { v.Archived = false })
		e.wantStored(`"archived": false`, "name", "counts")
	})},
	{"V6/FillDefaultsMakesRequiredFieldsPresent", onWares(func(e wareEnv) {
		e.plant(`"name": null, "lines": [{"price": {"cents": 3}}, {"count": 0}], "prices": {"a": {}}, "cost": {"currency": "USD"}, "more": 1`)
		found, err := e.wares.Query("t").Project(wareFields.Name).First(e.ctx)
		e.ok(err)
		found.Item.FillDefaults()
		equal(e.env, "the note, which was not read", found.Item.Note.IsZero(), true)
		e.wantErr(errOf(e.wares.PutItem(e.ctx, found.Item)), datastore.ErrInvalidArgument)

		e.put(func(v *ware) {
			v.Counts = map[string]int64{"kept": 1}
			v.FillDefaults()
		})
		e.wantStored(`"name": "unnamed", "archived": false, "note": null, "counts": {"kept": 1}, "more": 1,
			"lines": [{"price": {"cents": 3, "currency": "EUR"}, "count": 1}, {"price": {"cents": 0, "currency": "EUR"}, "count": 0}],
			"prices": {"a": {"cents": 0, "currency": "EUR"}}, "cost": {"cents": 0, "currency": "USD"}`, "grade")
		e.ok(e.get().Validate())
	})},
	{"R6/TheCursorOfATakeShowsOnlyItsLastRecord", func(e *env) {
		for _, sk := range []string{"a-shown", "b-hidden", "c-shown", "d-hidden", "e-hidden", "f-shown", "g-hidden"} {
			e.put(itemWith(sk, func(it *item) { it.Title = sk[2:] }))
		}
		for _, q := range []listing[item]{e.all().Filter(f.Title.Eq("shown")), e.items.Scan().Filter(f.Title.Eq("shown")).PageSize(3)} {
			var seen []string
			for cursor, more := datastore.Cursor(""), true; more; more = cursor != "" {
				page, err := q.Take(e.ctx, cursor, 2)
				e.ok(err)
				seen, cursor = append(seen, sortKeys(page.Records)...), page.Next
				spelled, err := base64.RawURLEncoding.DecodeString(string(cursor))
				if e.ok(err); cursor != "" && (strings.Contains(string(spelled), "hidden") || !strings.Contains(string(spelled), seen[len(seen)-1])) {
					e.Fatalf("after %q the cursor holds %q", seen, spelled)
				}
			}
			equal(e, "the records", sorted(seen), []string{"a-shown", "c-shown", "f-shown"})
		}
	}},
}
