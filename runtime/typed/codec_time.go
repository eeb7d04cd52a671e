package typed

import (
	"time"

	"github.com/celerity-dsgen/dsgen/internal/storage/scalar"
	"github.com/celerity-dsgen/dsgen/runtime/driver"
	"github.com/celerity-dsgen/dsgen/runtime/internal/schemaless"
)

// The formats of times, which are read in UTC. Text is written at a fixed width, so that it sorts.
// A value loses what is finer than the stored unit, unless it was stored so and has not changed.
var (
	RFC3339Codec        = Codec[time.Time](timeFormat(scalar.RFC3339))
	UnixCodec           = Codec[time.Time](timeFormat(scalar.Unix))
	UnixMilliCodec      = Codec[time.Time](timeFormat(scalar.UnixMilli))
	RFC3339MilliFormat  = timeFormat(scalar.RFC3339Milli)
	RFC3339SecondFormat = timeFormat(scalar.RFC3339Second)
	DateFormat          = timeFormat(scalar.Date)
)

func timeFormat(form *scalar.Time) Format[time.Time] {
	return Format[time.Time]{
		encode: func(w *Writer, t time.Time) { encodeTime(w, form, t) },
		decode: func(r *Reader) time.Time { return decodeTime(r, form) },
	}
}

func encodeTime(w *Writer, form *scalar.Time, t time.Time) {
	if err := form.Check(t); err != nil {
		w.fail(err)
	}
	switch stored := w.finer(t); {
	case stored.Kind() != driver.Absent:
		w.add(stored)
	case form.Layout == "":
		encodeInt64(w, form.Count(t))
	default:
		w.add(driver.StringValue(form.Format(t)))
	}
}

// finer returns what a time was read from, if that had digits below its unit.
func (w *Writer) finer(t time.Time) (stored driver.Value) {
	for i := len(w.open) - 1; i >= 0 && stored.Kind() == driver.Absent; i-- {
		if object := &w.open[i]; object.extra != nil && object.extra.Finer != nil {
			stored = object.extra.Finer[schemaless.ReadTime{Field: object.name, Time: t.UTC()}]
		}
	}
	return stored
}

func decodeTime(r *Reader, form *scalar.Time) time.Time {
	if r.parsing && (form != scalar.Date || len(r.value.Text()) != len(time.DateOnly)) {
		return parseTime(r)
	}
	kind := driver.String
	if form.Layout == "" {
		kind = driver.Number
	}
	if !r.is(kind) {
		return time.Time{}
	}
	t, finer, err := form.Parse(r.value.Text())
	switch {
	case err != nil:
		r.check(err)
	case (finer || form.Layout != "" && !form.Spells(r.value.Text())) && r.atOrderedField() && !r.keepsPlace():
		// Writing the item back would make a second one, under another key.
		r.fail("a time in a key must be spelled as " + form.Format(time.Date(2006, time.January, 2, 15, 4, 5, 0, time.UTC)))
	case finer:
		r.noteFiner(t)
	}
	return t
}

// parseTime reads JSON, which spells every time in RFC 3339. It keeps the offset, which decides a date.
func parseTime(r *Reader) (t time.Time) {
	if r.is(driver.String) && t.UnmarshalText([]byte(r.value.Text())) != nil {
		r.check(scalar.ErrNotRFC3339)
	}
	return t
}
