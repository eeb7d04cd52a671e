package dynamodb

import (
	"math/big"
	"strconv"
	"strings"

	"github.com/celerity-dsgen/dsgen/runtime/driver"
	"github.com/celerity-dsgen/dsgen/runtime/driver/eval"
	"github.com/celerity-dsgen/dsgen/runtime/internal/limit"
)

// addendRange returns the least and the greatest stored number that an increment may be added to.
func addendRange(u driver.Update) (least, greatest driver.Value) {
	low, high := eval.SumRange(u)
	// A counter's step needs no big numbers.
	if n, err := strconv.ParseInt(u.Value.Text(), 10, 32); err == nil {
		return minusSmall(low, n), minusSmall(high, n)
	}
	minus := negate(u.Value)
	return roundUp(eval.Add(driver.IntValue(low), minus)), negate(roundUp(negate(eval.Add(driver.IntValue(high), minus))))
}

// minusSmall returns bound - n, where n is far nearer to zero. It may lie just outside int64.
func minusSmall(bound, n int64) driver.Value {
	text := strconv.FormatUint(uint64(bound-n), 10)
	if bound < 0 {
		text = "-" + strconv.FormatUint(uint64(n-bound), 10)
	}
	difference, _ := driver.ParseNumber(text)
	return difference
}

func negate(n driver.Value) driver.Value {
	text, negative := strings.CutPrefix(n.Text(), "-")
	if !negative {
		text = "-" + text
	}
	n, _ = driver.ParseNumber(text)
	return n
}

// roundUp returns the least number of DynamoDB's precision that is not below n. No stored number lies between the two.
func roundUp(n driver.Value) driver.Value {
	if len(n.Text()) <= limit.Digits {
		return n
	}
	whole, fraction, _ := strings.Cut(n.Text(), ".")
	excess := len(strings.TrimLeft(whole+fraction, "-0")) - limit.Digits
	if excess <= 0 {
		return n
	}
	var digits, unit, rest big.Int
	digits.SetString(whole+fraction, 10)
	digits.DivMod(&digits, unit.Exp(big.NewInt(10), big.NewInt(int64(excess)), nil), &rest)
	if rest.Sign() != 0 {
		digits.Add(&digits, big.NewInt(1))
	}
	n, _ = driver.ParseNumber(digits.String() + "e" + driver.IntValue(int64(excess-len(fraction))).Text())
	return n
}
