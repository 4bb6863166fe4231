package logs

import (
	"bytes"
	"math"
	"strconv"
	"strings"

	"github.com/shardbook/shardbook/analyses/internal/engines/training/series"
)

func isDigit(c byte) bool  { return c-'0' < 10 }
func isLetter(c byte) bool { return (c|0x20)-'a' < 26 }

func skipSpaces(text []byte) []byte {
	for len(text) > 0 && text[0] == ' ' {
		text = text[1:]
	}
	return text
}

// number reads the number that text starts with, and gives its length, which is 0 for none.
// It is several times as quick as strconv, to which it leaves the numbers that need care.
func number(text []byte) (value float64, length int) {
	const exactDigits, exactPower = 15, 22
	at, digits, power, whole := 0, 0, 0, uint64(0)
	if len(text) > 0 && (text[0] == '-' || text[0] == '+') {
		at++
	}
	for ; at < len(text) && isDigit(text[at]); at++ {
		whole, digits = whole*10+uint64(text[at]-'0'), digits+1
	}
	if at < len(text) && text[at] == '.' {
		for at++; at < len(text) && isDigit(text[at]); at++ {
			whole, digits, power = whole*10+uint64(text[at]-'0'), digits+1, power-1
		}
	}
	if digits == 0 {
		return notANumber(text, at)
	}
	if at+1 < len(text) && text[at]|0x20 == 'e' {
		end, exponent := at+1, 0
		if text[end] == '-' || text[end] == '+' {
			end++
		}
		isNegative := text[end-1] == '-'
		for ; end < len(text) && isDigit(text[end]) && exponent < 1000; end++ {
			exponent, at = exponent*10+int(text[end]-'0'), end+1
		}
		if isNegative {
			exponent = -exponent
		}
		power += exponent
	}
	switch {
	case digits > exactDigits || power < -exactPower || power > exactPower:
		if value, _ = strconv.ParseFloat(string(text[:at]), 64); !series.IsFinite(value) { // it is well formed
			value = notFinite
		}
		return value, at
	case power < 0:
		value = float64(whole) / powersOfTen[-power]
	default:
		value = float64(whole) * powersOfTen[power]
	}
	if text[0] == '-' {
		value = -value
	}
	return value, at
}

var powersOfTen = func() (powers [23]float64) {
	for i := range powers {
		powers[i] = math.Pow10(i)
	}
	return powers
}()

func notANumber(text []byte, at int) (float64, int) {
	for _, word := range [...]string{"nan", "infinity", "inf"} {
		if end := at + len(word); end <= len(text) && bytes.EqualFold(text[at:end], []byte(word)) {
			return notFinite, end
		}
	}
	return math.NaN(), 0
}

// quantity reads a field's value: a number, perhaps in quotes, with a multiple or a unit after it. It gives what
// follows. A value that means "none" is NaN, and is still valid.
func quantity(text []byte) (value float64, rest []byte, sound bool) {
	if text = skipSpaces(text); len(text) > 0 && (text[0] == '\'' || text[0] == '"') {
		text = text[1:]
	}
	value, length := number(text)
	if length == 0 {
		for _, word := range [...]string{"N/A", "None", "null"} {
			if rest, ok := bytes.CutPrefix(text, []byte(word)); ok {
				return value, rest, true
			}
		}
		return value, text, false
	}
	if length == len(text) || text[length] == ' ' {
		return value, text[length:], true
	}
	end := length
	for end < len(text) && isLetter(text[end]) {
		end++
	}
	switch suffix := text[length:end]; string(suffix) {
	case "", "GiB", "MiB":
	case "K", "M", "G", "B", "T", "P":
		// As an exponent it gives 4.71K as 4710 exactly.
		var room [32]byte
		exponent := [...]string{"e3", "e6", "e9", "e9", "e12", "e15"}[strings.IndexByte("KMGBTP", suffix[0])]
		if scaled, n := number(append(append(room[:0], text[:length]...), exponent...)); n > length {
			value = scaled
		}
	default:
		return math.NaN(), text, false
	}
	if rest = text[end:]; len(rest) > 0 && (isDigit(rest[0]) || rest[0] == '.' || rest[0] == ':') {
		return math.NaN(), text, false
	}
	return value, rest, true
}

// numberAfter gives the number that follows a mark in a line, or NaN.
func numberAfter(line []byte, mark string) float64 {
	_, rest, found := bytes.Cut(line, []byte(mark))
	if !found {
		return math.NaN()
	}
	value, _ := number(bytes.TrimLeft(rest, ` .:="'`))
	return value
}
