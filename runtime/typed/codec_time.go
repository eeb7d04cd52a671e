package typed

import (
	"errors"
	"time"

	"github.com/celerity-dsgen/dsgen/runtime/driver"
)

// The codecs of times, which are read in UTC. Text is written at a fixed width, so that
// it sorts. The numbers drop what is finer than their unit.
var (
	RFC3339Codec   = Codec[time.Time]{encode: encodeRFC3339, decode: decodeRFC3339}
	UnixCodec      = unixCodec(time.Time.Unix, func(n int64) time.Time { return time.Unix(n, 0) })
	UnixMilliCodec = unixCodec(time.Time.UnixMilli, time.UnixMilli)
)

const fixedWidth = "2006-01-02T15:04:05.000000000Z"

var errYear = errors.New("the time is outside the years 0 to 9999")

// inRange reports whether RFC 3339 can spell t, which its JSON needs in any stored form.
func inRange(t time.Time) bool {
	year := t.UTC().Year()
	return 0 <= year && year <= 9999
}

func encodeRFC3339(w *Writer, t time.Time) {
	if !inRange(t) {
		w.fail(errYear)
	}
	w.add(driver.StringValue(t.UTC().Format(fixedWidth)))
}

func decodeRFC3339(r *Reader) time.Time {
	text := decodeString(r)
	t, err := time.Parse(time.RFC3339Nano, text)
	switch t = t.UTC(); {
	case err != nil || !inRange(t):
		r.fail("the text is not an RFC 3339 time")
	case r.atKey() && t.Format(fixedWidth) != text:
		// Writing the item back would make a second one, under another key.
		r.fail("a time in a key must be spelled as " + fixedWidth)
	}
	return t
}

func unixCodec(toNumber func(time.Time) int64, toTime func(int64) time.Time) Codec[time.Time] {
	return Codec[time.Time]{
		encode: func(w *Writer, t time.Time) {
			if !inRange(t) {
				w.fail(errYear)
			}
			encodeInt64(w, toNumber(t))
		},
		decode: func(r *Reader) time.Time {
			t := toTime(decodeInt64(r)).UTC()
			if !inRange(t) {
				r.fail(errYear.Error())
			}
			return t
		},
	}
}
