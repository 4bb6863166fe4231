package tabular

import (
	"bytes"
	"math"
	"slices"
	"strings"
	"time"
)

// A Clock is how a column writes its times.
type Clock string

// The clocks. The empty one says that a column holds no times.
const (
	YearFirst    Clock = "year first" // and any date that names its month
	DayFirst     Clock = "day first"
	MonthFirst   Clock = "month first"
	EitherOrder  Clock = "either order" // as 01/02/2025 alone is; such a column cannot be read
	CompactDate  Clock = "YYYYMMDD"
	EpochSeconds Clock = "seconds since 1970"
	EpochMillis  Clock = "ms since 1970"
	EpochMicros  Clock = "µs since 1970"
	EpochNanos   Clock = "ns since 1970"
)

var ticksPerSecond = map[Clock]float64{EpochSeconds: 1, EpochMillis: 1e3, EpochMicros: 1e6, EpochNanos: 1e9}

// Clock finds the time format that all cells have. Numbers count only if named is set, which means that the heading
// names a time.
func (c *Column) Clock(named bool) Clock {
	candidates := []Clock{YearFirst, DayFirst, MonthFirst}
	if named {
		candidates = append(candidates, CompactDate, EpochSeconds, EpochMillis, EpochMicros, EpochNanos)
	}
	found := false
	for row := 0; row < len(c.ends) && len(candidates) > 0; row++ {
		if cell := c.cell(row); !isMissing(cell) {
			found = true
			candidates = slices.DeleteFunc(candidates, func(clock Clock) bool { return math.IsNaN(clock.read(cell)) })
		}
	}
	switch {
	case !found || len(candidates) == 0:
		return ""
	case len(candidates) > 1 && candidates[0] == DayFirst:
		return EitherOrder
	}
	return candidates[0]
}

// Time gives a cell in seconds since 1970, or NaN. A time without a zone is taken as UTC.
func (c *Column) Time(row int, clock Clock) float64 { return clock.read(c.cell(row)) }

// ParseTime reads a date that starts with its year or names its month, as Time does.
func ParseTime(text string) float64 { return YearFirst.read([]byte(text)) }

func (clock Clock) read(cell []byte) float64 {
	if ticks := ticksPerSecond[clock]; ticks > 0 {
		const from2001, until2100 = 1e9, 4.1e9
		if value, _ := parseFloat(cell, point); value/ticks >= from2001 && value/ticks < until2100 {
			return value / ticks
		}
		return math.NaN()
	}
	year, month, day, rest := clock.date(cell)
	if year < 1900 || year > 2200 || month < 1 || month > 12 || day < 1 {
		return math.NaN()
	}
	date := time.Date(year, time.Month(month), day, 0, 0, 0, 0, time.UTC)
	if day > 28 && date.Day() != day {
		return math.NaN()
	}
	return float64(date.Unix()) + timeOfDay(rest)
}

// date reads the date that a cell starts with. It gives the year 0 if there is none.
func (clock Clock) date(cell []byte) (year, month, day int, rest []byte) {
	if clock == CompactDate {
		if digits(cell) != len("20250301") {
			return 0, 0, 0, nil
		}
		return whole(cell[:4]), whole(cell[4:6]), whole(cell[6:8]), cell[8:]
	}
	first := digits(cell)
	if first == 0 || first == len(cell) || !strings.ContainsRune("-/.", rune(cell[first])) || digits(cell[first+1:]) == 0 {
		if clock != YearFirst {
			return 0, 0, 0, nil
		}
		return namedDate(cell)
	}
	separator, rest := cell[first], cell[first+1:]
	a, second := whole(cell[:first]), digits(rest)
	b, rest := whole(rest[:second]), rest[second:]
	if len(rest) == 0 && clock == YearFirst && first == 4 && second == 2 && separator == '-' {
		return a, b, 1, nil
	}
	if len(rest) == 0 || rest[0] != separator {
		return 0, 0, 0, nil
	}
	third := digits(rest[1:])
	c, rest := whole(rest[1:1+third]), rest[1+third:]
	if third == 2 && first <= 2 && separator == '/' { // with dots, 2.10.12 is a version
		c += 2000
	}
	switch {
	case clock == YearFirst && (separator != '.' || second == 2 && third == 2):
		return a, b, c, rest
	case clock == DayFirst:
		return c, b, a, rest
	case clock == MonthFirst && separator != '.':
		return c, a, b, rest
	}
	return 0, 0, 0, nil
}

func whole(text []byte) int {
	value, _ := plainInteger(text)
	return int(min(value, math.MaxInt32))
}

// namedDate reads "Mar 1, 2025", "1 March 2025", "01-Mar-2025" and "Mar 2025".
func namedDate(cell []byte) (year, month, day int, rest []byte) {
	var numbers []int
	for rest = cell; len(numbers) < 2 || month == 0; {
		if len(rest) == 0 && month != 0 && len(numbers) == 1 {
			return numbers[0], month, 1, nil
		}
		rest = bytes.TrimLeft(rest, " ,.-/")
		n := digits(rest)
		if n > 0 && len(numbers) < 2 {
			numbers, rest = append(numbers, whole(rest[:n])), rest[n:]
			continue
		}
		for n < len(rest) && rest[n]|0x20-'a' < 26 {
			n++
		}
		if month != 0 || n < 3 {
			return 0, 0, 0, nil
		}
		for named := time.January; named <= time.December; named++ {
			if name := named.String(); n <= len(name) && strings.EqualFold(name[:n], string(rest[:n])) {
				month = int(named)
			}
		}
		if rest = rest[n:]; month == 0 {
			return 0, 0, 0, nil
		}
	}
	return max(numbers[0], numbers[1]), month, min(numbers[0], numbers[1]), rest
}

// timeOfDay reads what follows a date, such as "T10:02:05.5+01:00" or " 2:30 PM", as seconds.
func timeOfDay(text []byte) float64 {
	if text = bytes.TrimLeft(text, "T ,_"); len(text) == 0 {
		return 0
	}
	hour, seconds, text, ok := clockTime(text)
	if !ok || hour > 24 {
		return math.NaN()
	}
	text = bytes.TrimSpace(text)
	if len(text) >= 2 && text[1]|0x20 == 'm' && (text[0]|0x20 == 'a' || text[0]|0x20 == 'p') {
		if hour %= 12; text[0]|0x20 == 'p' {
			hour += 12
		}
		text = bytes.TrimSpace(text[2:])
	}
	return float64(hour)*3600 + seconds - zoneOffset(text)
}

// clockTime reads hours, minutes and perhaps seconds with a fraction.
func clockTime(text []byte) (hour int, seconds float64, rest []byte, ok bool) {
	n := digits(text)
	if n == 0 || n > 2 || len(text) < n+3 || text[n] != ':' || digits(text[n+1:]) != 2 {
		return 0, 0, nil, false
	}
	hour, seconds, rest = whole(text[:n]), 60*float64(whole(text[n+1:n+3])), text[n+3:]
	if len(rest) >= 3 && rest[0] == ':' && digits(rest[1:]) == 2 {
		seconds, rest = seconds+float64(whole(rest[1:3])), rest[3:]
		if len(rest) > 1 && (rest[0] == '.' || rest[0] == ',') {
			n = digits(rest[1:])
			kept := min(n, 9)
			seconds, rest = seconds+float64(whole(rest[1:1+kept]))/math.Pow10(kept), rest[1+n:]
		}
	}
	return hour, seconds, rest, true
}

func zoneOffset(zone []byte) float64 {
	for _, name := range []string{"UTC", "GMT", "Z"} {
		zone = bytes.TrimSpace(bytes.TrimSuffix(bytes.TrimPrefix(zone, []byte(name)), []byte(name)))
	}
	if len(zone) == 0 {
		return 0
	}
	number := bytes.Replace(zone[1:], []byte(":"), nil, 1)
	if zone[0] != '+' && zone[0] != '-' || digits(number) != len(number) || len(number) != 2 && len(number) != 4 {
		return math.NaN()
	}
	offset := float64(3600*whole(number[:2]) + 60*whole(number[2:]))
	if zone[0] == '-' {
		return -offset
	}
	return offset
}
