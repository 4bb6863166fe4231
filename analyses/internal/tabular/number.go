package tabular

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/shardbook/shardbook/analyses/diag"
	"github.com/shardbook/shardbook/analyses/internal/decimal"
)

// A mark says how to read a number such as 1.234 or 1,234, which alone can be read two ways.
type mark uint8

const (
	unsure       mark = 0 // both are refused
	point        mark = 1
	comma        mark = 2
	mixed             = point | comma // as evidence only
	pointAssumed mark = 4             // 1.234 is about one; 1,234 is refused
)

// usualMark is the decimal mark that mostly goes with a delimiter.
func usualMark(delimiter byte) mark {
	return map[byte]mark{',': point, ';': comma}[delimiter]
}

// settle chooses a column's decimal mark. It uses the author's setting first, then the unambiguous numbers in the
// column, then those in the whole file. Another column cannot override the usual mark, because its "0,1" may be a list
// of devices and its 2.1 a version. That case is refused.
func settle(decimal string, column, file, usual mark) mark {
	switch {
	case decimal == "point":
		return point
	case decimal == "comma":
		return comma
	case column == point || column == comma:
		return column
	case column == mixed:
		return unsure
	case file == point && usual != comma, file == comma && usual != point:
		return file
	case file == point, usual == point && file != comma:
		return pointAssumed
	}
	return unsure
}

// A numeral is a number rewritten as strconv reads it.
type numeral struct {
	text []byte
	// shows is the decimal mark that the spelling proves, if any.
	shows mark
	// doubt is the separator of a number that can be read two ways; text has a point there.
	doubt mark
}

// numeralSpace fits any sensible number, so that rewriting one needs no allocation.
type numeralSpace [64]byte

var minusSign = []byte("−")

// readNumeral accepts an optional sign, digits in groups of three, a fraction and an exponent.
func readNumeral(cell []byte, space *numeralSpace) (n numeral, ok bool) {
	text := space[:0]
	if len(cell) > 0 && cell[0] == 0xef {
		cell = bytes.Map(narrow, cell)
	}
	switch {
	case len(cell) == 0:
		return n, false
	case cell[0] == '-' || cell[0] == '+':
		text, cell = append(text, cell[0]), cell[1:]
	case bytes.HasPrefix(cell, minusSign):
		text, cell = append(text, '-'), cell[len(minusSign):]
	}
	lead := digits(cell)
	groupable := lead >= 1 && lead <= 3 && cell[0] != '0'
	text, cell = append(text, cell[:lead]...), cell[lead:]

	if groupable && len(cell) == 4 && markOf(rune(cell[0])) != unsure && digits(cell[1:]) == 3 {
		return numeral{text: append(append(text, '.'), cell[1:]...), doubt: markOf(rune(cell[0]))}, true
	}
	if groupable && len(cell) > 3 {
		separator, size := utf8.DecodeRune(cell)
		grouped, rest := text, cell
		for strings.ContainsRune(groupSeparators, separator) && bytes.HasPrefix(rest, cell[:size]) && digits(rest[size:]) == 3 {
			grouped, rest = append(grouped, rest[size:size+3]...), rest[size+3:]
		}
		// In 1.234e5 the point is a decimal one after all.
		if len(rest) < len(cell) && (len(rest) == 0 || rest[0]|0x20 != 'e') {
			if len(rest) > 0 && rune(rest[0]) == separator {
				return n, false
			}
			text, cell = grouped, rest
			if used := markOf(separator); used != unsure {
				n.shows = mixed &^ used
			}
		}
	}
	fraction := 0
	if len(cell) > 0 && markOf(rune(cell[0])) != unsure {
		n.shows, fraction = markOf(rune(cell[0])), digits(cell[1:])
		if n.shows == comma && fraction == 0 {
			return n, false
		}
		text, cell = append(append(text, '.'), cell[1:1+fraction]...), cell[1+fraction:]
	}
	if lead+fraction == 0 || len(cell) > 0 && !isExponent(cell) {
		return n, false
	}
	n.text = append(text, cell...)
	return n, true
}

const groupSeparators = ".,' ’\u00a0\u202f\u2009"

// narrow gives the ASCII equivalent of a full-width character, as East Asian keyboards type them.
func narrow(r rune) rune {
	if '！' <= r && r <= '～' {
		return r - '！' + '!'
	}
	return r
}

func markOf(separator rune) mark {
	switch separator {
	case '.':
		return point
	case ',':
		return comma
	}
	return unsure
}

func digits(text []byte) int {
	for i, c := range text {
		if c-'0' > 9 {
			return i
		}
	}
	return len(text)
}

func isExponent(text []byte) bool {
	if len(text) < 2 || text[0]|0x20 != 'e' {
		return false
	}
	if text = text[1:]; text[0] == '-' || text[0] == '+' {
		text = text[1:]
	}
	return len(text) > 0 && digits(text) == len(text)
}

// under reads an ambiguous numeral with a mark. The result is false if it is still ambiguous.
func (n numeral) under(m mark) ([]byte, bool) {
	switch {
	case n.doubt == unsure || n.doubt == m || n.doubt == point && m == pointAssumed:
		return n.text, true
	case m == point || m == comma:
		at := len(n.text) - len(".234")
		return append(n.text[:at], n.text[at+1:]...), true
	}
	return nil, false
}

// evidence gives the decimal mark that a cell proves, if any.
func evidence(cell []byte) mark {
	var space numeralSpace
	n, ok := readNumeral(cell, &space)
	if !ok {
		number, _ := splitQuantity(cell)
		n, _ = readNumeral(number, &space)
	}
	return n.shows
}

// A verdict is the result of reading a number.
type verdict uint8

const (
	fine verdict = iota
	missing
	notNumber
	ambiguous
	notWhole
)

// explain returns the message for a failed verdict.
func (v verdict) explain(column string, cell []byte) string {
	subject := fmt.Sprintf("%s in column %s", quote(string(cell)), quote(column))
	switch v {
	case ambiguous:
		return subject + ` can be read two ways, as its separator may mark decimals or thousands; set decimal = "point" or decimal = "comma"`
	case notWhole:
		return subject + " is not a whole number of at most 19 digits"
	}
	return subject + " is not a number; correct it, or leave the cell empty"
}

// blame attaches an error to the key that fixes it, so that a page can offer that key's control.
func (v verdict) blame(problem diag.Diagnostic) error {
	if v == ambiguous {
		problem.Key = []string{DecimalParam.Name}
	}
	return problem
}

// IsAmbiguous reports whether an error is that of a number which can be read two ways.
func IsAmbiguous(err error) bool {
	problem, ok := errors.AsType[diag.Diagnostic](err)
	return ok && len(problem.Key) > 0 && problem.Key[0] == DecimalParam.Name
}

// quote shortens and quotes text from a file for a message.
func quote(text string) string {
	const longest = 60
	if utf8.RuneCountInString(text) > longest {
		text = fmt.Sprintf("%.*s…", longest, text)
	}
	return strconv.Quote(text)
}

func parseFloat(cell []byte, m mark) (float64, verdict) {
	if value, decimals, ok := plainNumber(cell); ok && (decimals != 3 || m == point || m == pointAssumed) {
		return value, fine
	}
	var space numeralSpace
	n, ok := readNumeral(cell, &space)
	if !ok {
		return parseWord(cell)
	}
	text, ok := n.under(m)
	if !ok {
		return math.NaN(), ambiguous
	}
	value, _ := strconv.ParseFloat(string(text), 64) // well formed; out of range gives infinity
	return value, fine
}

// parseInt reads a whole number in any spelling.
func parseInt(cell []byte, m mark) (int64, verdict) {
	value, outcome := parseFloat(cell, m)
	if outcome != fine {
		return 0, outcome
	}
	var space numeralSpace
	n, _ := readNumeral(cell, &space)
	text, _ := n.under(m)
	whole, fraction, _ := bytes.Cut(text, []byte("."))
	if len(whole) > 0 && len(bytes.Trim(fraction, "0")) == 0 {
		if exact, err := strconv.ParseInt(string(whole), 10, 64); err == nil {
			return exact, fine
		}
	}
	if bytes.ContainsAny(text, "eE") && value == math.Trunc(value) && math.Abs(value) < 1<<63 {
		return int64(value), fine
	}
	return 0, notWhole
}

// plainInteger is the fast path, for a cell of digits alone.
func plainInteger(cell []byte) (int64, bool) {
	if len(cell) == 0 || len(cell) > decimal.MostDigits {
		return 0, false
	}
	if cap(cell) < 8 { // reading goes eight bytes at a time, which may pass the end of a short cell
		cell = append(make([]byte, 0, 8), cell...)
	}
	lead := (len(cell)-1)%8 + 1
	value, ok := decimal.FirstDigits(binary.LittleEndian.Uint64(cell[:8]), lead)
	for cell = cell[lead:]; ok && len(cell) >= 8; cell = cell[8:] {
		var eight uint64
		eight, ok = decimal.EightDigits(binary.LittleEndian.Uint64(cell))
		value = value*1e8 + eight
	}
	if !ok || value > math.MaxInt64 {
		return 0, false
	}
	return int64(value), true
}

// plainNumber is the fast path for a number such as 12, -12.5 or 1.25e-07 of up to 19 digits, rounded as strconv would.
func plainNumber(cell []byte) (value float64, decimals int, ok bool) {
	sign := 1.0
	if len(cell) > 0 && cell[0] == '-' {
		sign, cell = -1, cell[1:]
	}
	var all uint64
	end := 0
	for ; end < len(cell) && cell[end]-'0' <= 9; end++ {
		all = all*10 + uint64(cell[end]-'0')
	}
	lead := end
	if end < len(cell) && cell[end] == '.' {
		for end++; end < len(cell) && cell[end]-'0' <= 9; end++ {
			all = all*10 + uint64(cell[end]-'0')
		}
		decimals = end - lead - 1
	}
	if count := lead + decimals; count == 0 || decimals > decimal.MostDigits || count > decimal.MostDigits && (lead > 1 || cell[0] != '0') {
		return 0, 0, false
	}
	power := -decimals
	if exponent := cell[end:]; len(exponent) > 0 {
		if len(exponent) > len("e-07") || !isExponent(exponent) {
			return 0, 0, false
		}
		written, _ := strconv.Atoi(string(exponent[1:]))
		power, decimals = power+written, 0
	}
	value, ok = decimal.Scaled(all, power)
	return sign * value, decimals, ok
}

func parseWord(cell []byte) (float64, verdict) {
	is := func(word string) bool { return len(cell) == len(word) && strings.EqualFold(string(cell), word) }
	switch {
	case isMissing(cell) || is("none"):
		return math.NaN(), missing
	case is("inf") || is("+inf") || is("infinity"):
		return math.Inf(1), fine
	case is("-inf") || is("-infinity"):
		return math.Inf(-1), fine
	}
	return math.NaN(), notNumber
}

// isMissing knows the spellings of "no value". "None" is not one: it is a common label.
func isMissing(cell []byte) bool {
	var lower [len("#value!")]byte
	if len(cell) > len(lower) {
		return false
	}
	for i, c := range cell {
		if 'A' <= c && c <= 'Z' {
			c += 'a' - 'A'
		}
		lower[i] = c
	}
	switch string(lower[:len(cell)]) {
	case "", "n/a", "na", "n.a.", "nan", "-nan", "null", "<na>", `\n`, "-", "--", "–", "—", "?",
		"#n/a", "#nv", "#div/0!", "#value!", "#num!", "#ref!":
		return true
	}
	return false
}
