package logs

import (
	"bytes"
	"math"
	"regexp"
	"strconv"
	"time"
)

const day = 24 * 60 * 60

// A clock reads the time that loggers and launchers put before a line.
type clock struct {
	head   []byte // the text before the last time of day
	writer uint32 // of that text

	date     []byte     // its end
	dateSize int        // how much of that was the date
	readings [3]float64 // the midnights that a date such as 01/02/03 can mean; NaN for an impossible one
	midnight float64
	period   float64 // the period after which a time without its year or day repeats; 0 if it never does
	offset   float64
	previous float64
	undated  bool // some time lacked its year
	leapDay  bool // this year had one
}

// The ways to write a date, at the end of the text before a time of day.
var (
	yearFirst = regexp.MustCompile(`(20\d\d)[-/.]?(\d\d)[-/.]?(\d\d)[ T_,-]+$`)
	anyOrder  = regexp.MustCompile(`\b(\d\d)[-/.](\d\d)[-/.](?:20)?(\d\d)[ ,-]+$`)
	noYear    = regexp.MustCompile(`(?:\b[IWEF](\d\d)(\d\d)|\b(\d\d)[-/](\d\d)) $`)
	monthName = regexp.MustCompile(`([A-Z][a-z]{2}) +(\d\d?) $`)
)

// read gives the first time in the start of a line, in seconds, or NaN. The text before it tells who wrote the line.
func (c *clock) read(prefix []byte) (seconds float64, writer uint32) {
	at := len(c.head)
	if c.date == nil || !isTimeOfDay(prefix, at) || !bytes.Equal(prefix[:at], c.head) {
		if at = timeOfDay(prefix); at < 0 {
			return math.NaN(), writerOf(prefix)
		}
		c.readHead(prefix[:at])
	}
	two := func(i int) int { return int(prefix[at+i]-'0')*10 + int(prefix[at+i+1]-'0') }
	millis := 1000 * (two(0)*3600 + two(3)*60 + two(6))
	after := prefix[at+8:]
	if len(after) > 0 && (after[0] == '.' || after[0] == ',') {
		after = after[1:]
		for worth := 100; len(after) > 0 && isDigit(after[0]); after, worth = after[1:], worth/10 {
			millis += worth * int(after[0]-'0')
		}
	}
	if len(after) >= len(" AM") && after[2] == 'M' && (startsWith(after, " AM") || startsWith(after, " PM")) && (len(after) == 3 || !isLetter(after[3])) {
		const halfDay = 1000 * day / 2
		if millis %= halfDay; after[1] == 'P' {
			millis += halfDay
		}
	}
	if c.period > 0 {
		const latest = 600 // seconds by which one rank's line may follow a later one of another
		switch moved := c.midnight + c.offset + float64(millis)/1000 - c.previous; {
		case moved < -c.period/2:
			c.offset += c.period
		case moved > c.period-latest && c.offset > 0:
			c.offset -= c.period
		}
	}
	c.previous = (1000*(c.midnight+c.offset) + float64(millis)) / 1000
	return c.previous, c.writer
}

func (c *clock) readHead(head []byte) {
	const longestDate = 14
	if date := head[max(0, len(head)-longestDate):]; c.date == nil || !bytes.Equal(date, c.date) {
		c.date = append(make([]byte, 0, longestDate), date...)
		c.readDate()
	}
	c.head, c.writer = append(c.head[:0], head...), writerOf(head[:len(head)-c.dateSize])
}

// writerOf hashes the start of a line.
func writerOf(prefix []byte) (sum uint32) {
	const enough = 48
	if len(prefix) == 0 {
		return 0
	}
	for _, c := range bytes.TrimRight(beforeBar(prefix[:min(len(prefix), enough)]), " ") {
		sum = sum*31 + uint32(c)
	}
	return sum
}

// timeOfDay finds HH:MM:SS.
func timeOfDay(text []byte) int {
	for at := 0; at+2 < len(text); at++ {
		if text[at+2] == ':' && isTimeOfDay(text, at) {
			return at
		}
	}
	return -1
}

// isTimeOfDay refuses the times of a progress bar, as in "[10:18:54<113:52:06".
func isTimeOfDay(text []byte, at int) bool {
	if at+8 > len(text) {
		return false
	}
	t := text[at : at+8]
	if t[2] != ':' || t[5] != ':' || !isDigit(t[0]) || !isDigit(t[1]) || !isDigit(t[3]) || !isDigit(t[4]) || !isDigit(t[6]) || !isDigit(t[7]) {
		return false
	}
	before := at
	for before > 0 && isDigit(text[before-1]) {
		before--
	}
	isRemaining := before > 1 && text[before-1] == '<' && isDigit(text[before-2])
	isElapsed := at+9 < len(text) && text[at+8] == '<' && (isDigit(text[at+9]) || text[at+9] == '?')
	return !isRemaining && !isElapsed
}

func (c *clock) readDate() {
	whole := func(digits ...[]byte) int {
		value, _ := strconv.Atoi(string(bytes.Join(digits, nil))) // the patterns match only digits
		return value
	}
	c.period = 0
	if m := yearFirst.FindSubmatch(c.date); m != nil {
		if c.dateSize, c.midnight = len(m[0]), midnightOf(whole(m[1]), whole(m[2]), whole(m[3])); !math.IsNaN(c.midnight) {
			return
		}
	}
	if m := anyOrder.FindSubmatch(c.date); m != nil {
		x, y, z := whole(m[1]), whole(m[2]), whole(m[3])
		if c.dateSize = len(m[0]); c.choose([...]float64{midnightOf(2000+z, x, y), midnightOf(2000+z, y, x), midnightOf(2000+x, y, z)}) {
			return
		}
	}
	c.undated, c.period, c.midnight = true, 365*day, math.NaN()
	if m := noYear.FindSubmatch(c.date); m != nil {
		c.dateSize, c.midnight = len(m[0]), c.inSomeYear(whole(m[1], m[3]), whole(m[2], m[4]))
	} else if m := monthName.FindSubmatch(c.date); m != nil {
		if month, err := time.Parse("Jan", string(m[1])); err == nil {
			c.dateSize, c.midnight = len(m[0]), c.inSomeYear(int(month.Month()), whole(m[2]))
		}
	}
	if math.IsNaN(c.midnight) {
		c.dateSize, c.midnight, c.period = 0, 0, day
	}
}

// choose takes the reading of a date that moves the clock least, and reports whether there is any.
// At the start it takes the first that is possible.
func (c *clock) choose(readings [3]float64) bool {
	least, first := math.Inf(1), math.NaN()
	for i, midnight := range readings {
		if moved := midnight - c.readings[i]; c.readings[i] > 0 && math.Abs(moved) < math.Abs(least) {
			least = moved
		}
		if math.IsNaN(first) {
			first = midnight
		}
	}
	if c.readings, c.midnight = readings, c.midnight+least; math.IsInf(least, 0) {
		c.midnight = first
	}
	return !math.IsNaN(c.midnight)
}

// inSomeYear places a date in a year that has a leap day only if the log shows one.
func (c *clock) inSomeYear(month, date int) float64 {
	const commonYear = 2001
	if month == 2 && date == 29 {
		c.leapDay = true
		return midnightOf(commonYear, 3, 1)
	}
	if c.leapDay && month > 2 {
		return midnightOf(commonYear, month, date) + day
	}
	c.leapDay = c.leapDay && month == 2
	return midnightOf(commonYear, month, date)
}

// midnightOf gives the start of a day in seconds, or NaN if there is no such day.
func midnightOf(year, month, date int) float64 {
	t := time.Date(year, time.Month(month), date, 0, 0, 0, 0, time.UTC)
	if int(t.Month()) != month || t.Day() != date {
		return math.NaN()
	}
	return float64(t.Unix())
}

// toMillis rounds seconds, which then take less room in a series.
func toMillis(seconds float64) float64 { return math.Round(seconds*1000) / 1000 }
