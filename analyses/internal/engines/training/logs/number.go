package logs

import (
	"bytes"
	"encoding/binary"
	"math"
	"strconv"
	"strings"

	"github.com/shardbook/shardbook/analyses/internal/decimal"
	"github.com/shardbook/shardbook/analyses/internal/finite"
)

func isDigit(c byte) bool  { return c-'0' < 10 }
func isLetter(c byte) bool { return (c|0x20)-'a' < 26 }

func skipSpaces(text []byte) []byte { return text[afterSpaces(text, 0):] }

func afterSpaces(text []byte, at int) int {
	for at < len(text) && text[at] == ' ' {
		at++
	}
	return at
}

// number reads the number that text starts with, and gives its length, which is 0 for none.
// It is several times as quick as strconv, to which it leaves the numbers that need care.
func number(text []byte) (value float64, length int) {
	at, power, whole := 0, 0, uint64(0)
	if len(text) > 0 && (text[0] == '-' || text[0] == '+') {
		at++
	}
	start := at
	for ; at < len(text) && isDigit(text[at]); at++ {
		whole = whole*10 + uint64(text[at]-'0')
	}
	digits := at - start
	if at < len(text) && text[at] == '.' {
		first := at + 1
		for at = first; at+8 <= len(text); at += 8 {
			eight, ok := decimal.EightDigits(binary.LittleEndian.Uint64(text[at:]))
			if !ok {
				break
			}
			whole = whole*1e8 + eight
		}
		for ; at < len(text) && isDigit(text[at]); at++ {
			whole = whole*10 + uint64(text[at]-'0')
		}
		digits, power = digits+at-first, first-at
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
	for i := 0; digits > decimal.MostDigits && i < at && text[i] <= '0'; i++ { // a sign, zeros and the point
		if text[i] == '0' {
			digits--
		}
	}
	value, ok := decimal.Scaled(whole, power)
	if !ok || digits > decimal.MostDigits {
		if value, _ = strconv.ParseFloat(string(text[:at]), 64); !finite.Is(value) { // it is well formed
			value = notFinite
		}
	} else if text[0] == '-' {
		value = -value
	}
	return value, at
}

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
		for _, wrapper := range [...]string{"tensor(", "np.float32(", "np.float64("} {
			if startsWith(text, wrapper) {
				return quantity(text[len(wrapper):])
			}
		}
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
	case "TFLOPS": // as GPT-NeoX prints a rate, which is kept in TFLOP/s
	case "GFLOPS":
		value /= 1000
	case "PFLOPS":
		value *= 1000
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
