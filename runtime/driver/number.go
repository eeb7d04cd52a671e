package driver

import (
	"cmp"
	"strconv"
	"strings"
)

// maxExponent covers every float64, and keeps a short text from becoming a huge one.
const maxExponent = 400

// IntValue returns a number.
func IntValue(n int64) Value { return Value{Number, strconv.FormatInt(n, 10)} }

// FloatValue returns the shortest decimal that reads back as f, or false if f is not finite.
func FloatValue(f float64) (Value, bool) {
	return ParseNumber(strconv.FormatFloat(f, 'f', -1, 64))
}

// ParseNumber reads a decimal of any precision, with an exponent of at most ±400.
func ParseNumber(text string) (Value, bool) {
	if whole, rest := cutDigits(text); rest == "" && whole != "" && whole[0] != '0' {
		return Value{Number, text}, true
	}
	return parseAnyNumber(text)
}

func parseAnyNumber(text string) (Value, bool) {
	unsigned, negative := strings.CutPrefix(text, "-")
	whole, rest := cutDigits(unsigned)
	if whole == "" {
		return Value{}, false
	}
	var fraction string
	if rest != "" && rest[0] == '.' {
		if fraction, rest = cutDigits(rest[1:]); fraction == "" {
			return Value{}, false
		}
	}
	var exponent int
	if rest != "" {
		var err error
		exponent, err = strconv.Atoi(rest[1:])
		if (rest[0] != 'e' && rest[0] != 'E') || err != nil || exponent < -maxExponent || exponent > maxExponent {
			return Value{}, false
		}
	} else if (whole[0] != '0' || whole == "0") && !strings.HasSuffix(fraction, "0") && text != "-0" {
		return Value{Number, text}, true
	}
	return Value{Number, plainDecimal(negative, whole+fraction, len(whole)+exponent)}, true
}

func cutDigits(s string) (digits, rest string) {
	i := 0
	for i < len(s) && s[i]-'0' <= 9 {
		i++
	}
	return s[:i], s[i:]
}

// plainDecimal spells the number whose decimal point comes after the first point digits.
func plainDecimal(negative bool, digits string, point int) string {
	trimmed := strings.TrimLeft(digits, "0")
	point -= len(digits) - len(trimmed)
	digits = strings.TrimRight(trimmed, "0")
	switch {
	case digits == "":
		return "0"
	case point <= 0:
		digits = "0." + strings.Repeat("0", -point) + digits
	case point >= len(digits):
		digits += strings.Repeat("0", point-len(digits))
	default:
		digits = digits[:point] + "." + digits[point:]
	}
	if negative {
		return "-" + digits
	}
	return digits
}

// numberSize is a byte for the exponent, one for a minus sign, and one for each pair of digits from
// the first significant one to the last. Pairs are counted from the point, so 15 has one and 1.5 has two.
func numberSize(decimal string) int {
	start, end := 0, len(decimal)
	for start < end && decimal[start] <= '0' { // The sign and the point sort below the digits.
		start++
	}
	if start == end {
		return 1
	}
	for decimal[end-1] == '0' {
		end--
	}
	point := strings.IndexByte(decimal, '.')
	if point < 0 {
		point = len(decimal)
	}
	pair := func(at int) int {
		if at < point {
			at++
		}
		return (point - at) >> 1
	}
	size := 2 + pair(start) - pair(end-1)
	if decimal[0] == '-' {
		size++
	}
	return size
}

func compareDecimals(a, b string) int {
	switch aNegative, bNegative := a[0] == '-', b[0] == '-'; {
	case aNegative && bNegative:
		a, b = b[1:], a[1:]
	case aNegative:
		return -1
	case bNegative:
		return 1
	}
	aWhole, _ := cutDigits(a)
	bWhole, _ := cutDigits(b)
	return cmp.Or(cmp.Compare(len(aWhole), len(bWhole)), strings.Compare(a, b))
}
