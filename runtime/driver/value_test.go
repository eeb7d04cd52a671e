package driver_test

import (
	"fmt"
	"math/big"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/celerity-dsgen/dsgen/runtime/driver"
)

func TestNumbersHaveOneSpelling(t *testing.T) {
	for text, want := range map[string]string{
		"1": "1", "1.0": "1", "-0": "0", "-0.00e5": "0", "007": "7", "1.50": "1.5", "100": "100",
		"1e3": "1000", "1E+3": "1000", "-12.5e-3": "-0.0125", "123e-1": "12.3", "0.001e3": "1",
		"12345678901234567890123456789012345678": "12345678901234567890123456789012345678",
	} {
		if v, ok := driver.ParseNumber(text); !ok || v.Text() != want {
			t.Errorf("ParseNumber(%q) = %q, %v; want %q", text, v.Text(), ok, want)
		}
	}
	for _, text := range []string{"", "-", "+1", ".5", "5.", "1e", "1x3", "1e1.5", "NaN", "+Inf", "1 ", "1e401", "1e-999999999999999999999"} {
		if v, ok := driver.ParseNumber(text); ok {
			t.Errorf("ParseNumber(%q) = %q", text, v.Text())
		}
	}
}

func TestNumbersCompareAsRationalsDo(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	draw := func() (driver.Value, *big.Rat) {
		text := fmt.Sprintf("%d.%de%d", random.IntN(41)-20, random.IntN(12), random.IntN(7)-3)
		v, _ := driver.ParseNumber(text)
		exact, _ := new(big.Rat).SetString(text)
		return v, exact
	}
	for range 20_000 {
		a, x := draw()
		b, y := draw()
		if want := x.Cmp(y); driver.Compare(a, b) != want || (a == b) != (want == 0) {
			t.Fatalf("%s against %s: got %d, want %d", a.Text(), b.Text(), driver.Compare(a, b), want)
		}
	}
}

func TestSizeIsDynamoDBsMeasure(t *testing.T) {
	number := func(text string) driver.Value { v, _ := driver.ParseNumber(text); return v }
	var b driver.Builder
	b.Add("ab", driver.StringValue("é"))
	b.Open("c", driver.Array)
	b.Add("", driver.NullValue())
	b.Close()
	for want, values := range map[int][]driver.Value{
		1:  {driver.NullValue(), driver.BoolValue(false), number("0")},
		2:  {number("15"), number("1500"), number("1e100"), number("0.5"), number("0.15"), number("0.0012")},
		3:  {driver.EmptyArray(), driver.EmptyObject(), number("101"), number("10.01"), number("1.5"), number("150"), number("0.00012"), number("-1")},
		4:  {number("-1.5"), number("100.1")},
		7:  {driver.OpaqueValue("store", "its own data", 7)},
		15: {b.Finish(driver.Object)},
		20: {number(strings.Repeat("9", 38))},
		22: {number("-9." + strings.Repeat("9", 37))},
	} {
		for _, v := range values {
			if v.Size() != want {
				t.Errorf("%v %q has size %d, want %d", v.Kind(), v.Text(), v.Size(), want)
			}
		}
	}
}

func TestAnItemSurvivesItsReaderAndARewind(t *testing.T) {
	var b driver.Builder
	b.Open("", driver.Object)
	b.Open("list", driver.Array)
	b.Add("", driver.EmptyObject())
	b.Add("", driver.OpaqueValue("store", "a b", 2))
	b.Close()
	b.Close()
	b.Add("absent", driver.Value{})
	b.Add("last", driver.IntValue(-1))
	item := driver.Item{Fields: b.Finish(driver.Object), Revision: "r", Stamp: "s"}

	var r driver.ItemReader
	r.Reset(item)
	r.Next()
	r.Next()
	r.Rewind()
	if got, err := driver.ReadItem(&r); err != nil || got != item {
		t.Fatalf("got %v, %v", got, err)
	}
	if _, v := r.Next(); v.Kind() != driver.Absent || item.Fields.Field("last") != driver.IntValue(-1) {
		t.Fatalf("read %v past the end of %v", v, item)
	}
}

func TestPathQuotesWhatWouldMislead(t *testing.T) {
	if got, want := (driver.Path{"a", "b.c", "", "d\n", "é_1"}).String(), `a."b.c".""."d\n".é_1`; got != want {
		t.Fatalf("got %s, want %s", got, want)
	}
}
