package logs

import (
	"bytes"
	"math"
	"regexp"
	"strconv"
	"time"

	"github.com/shardbook/shardbook/analyses/internal/tabular"
)

const day = 24 * 60 * 60

// A clock reads the time that loggers and launchers put before a line.
type clock struct {
	date     []byte // the text before the last time of day
	dateSize int    // how much of that was the date
	midnight float64
	period   float64 // the period after which a time without its year or day repeats; 0 if it never does
	offset   float64
	previous float64
	undated  bool // some time lacked its year
}

// The ways to write a date, at the end of the text before a time of day.
var (
	yearFirst = regexp.MustCompile(`(20\d\d)[-/]?(\d\d)[-/]?(\d\d)[ T_,-]+$`)
	yearLast  = regexp.MustCompile(`(\d\d)/(\d\d)/(20\d\d)[ -]+$`)
	noYear    = regexp.MustCompile(`(?:\b[IWEF](\d\d)(\d\d)|\b(\d\d)[-/](\d\d)) $`)
	monthName = regexp.MustCompile(`[A-Z][a-z]{2} +\d\d? $`)
)

// read gives the first time in the start of a line, in seconds, or NaN. It also gives the text before it.
func (c *clock) read(prefix []byte) (seconds float64, before []byte) {
	at := timeOfDay(prefix)
	if at < 0 {
		return math.NaN(), prefix
	}
	const longestDate = 14
	if date := prefix[max(0, at-longestDate):at]; c.date == nil || !bytes.Equal(date, c.date) {
		c.date = append(make([]byte, 0, longestDate), date...)
		c.readDate()
	}
	two := func(i int) int { return int(prefix[at+i]-'0')*10 + int(prefix[at+i+1]-'0') }
	millis := 1000 * (two(0)*3600 + two(3)*60 + two(6))
	if fraction := prefix[at+8:]; len(fraction) > 0 && (fraction[0] == '.' || fraction[0] == ',') {
		for i, worth := 1, 100; i < len(fraction) && worth > 0 && isDigit(fraction[i]); i, worth = i+1, worth/10 {
			millis += worth * int(fraction[i]-'0')
		}
	}
	if c.period > 0 && c.previous-(c.midnight+c.offset+float64(millis)/1000) > c.period/2 {
		c.offset += c.period
	}
	c.previous = (1000*(c.midnight+c.offset) + float64(millis)) / 1000
	return c.previous, prefix[:at-c.dateSize]
}

// timeOfDay finds HH:MM:SS.
func timeOfDay(text []byte) int {
	for at := 2; at+5 < len(text); at++ {
		if text[at] == ':' && text[at+3] == ':' && isDigit(text[at-2]) && isDigit(text[at-1]) &&
			isDigit(text[at+1]) && isDigit(text[at+2]) && isDigit(text[at+4]) && isDigit(text[at+5]) {
			return at - 2
		}
	}
	return -1
}

func (c *clock) readDate() {
	const commonYear = "2001"
	on := func(whole []byte, year, month, date string) {
		y, _ := strconv.Atoi(year) // the patterns match only digits
		m, _ := strconv.Atoi(month)
		d, _ := strconv.Atoi(date)
		c.dateSize, c.midnight = len(whole), float64(time.Date(y, time.Month(m), d, 0, 0, 0, 0, time.UTC).Unix())
	}
	c.period = 0
	if m := yearFirst.FindSubmatch(c.date); m != nil {
		on(m[0], string(m[1]), string(m[2]), string(m[3]))
		return
	}
	if m := yearLast.FindSubmatch(c.date); m != nil {
		on(m[0], string(m[3]), string(m[1]), string(m[2]))
		return
	}
	c.undated, c.period = true, 365*day
	if m := noYear.FindSubmatch(c.date); m != nil {
		on(m[0], commonYear, string(m[1])+string(m[3]), string(m[2])+string(m[4]))
		return
	}
	named := monthName.Find(c.date)
	if c.dateSize, c.midnight = len(named), tabular.ParseTime(string(named)+commonYear); named == nil || math.IsNaN(c.midnight) {
		c.dateSize, c.midnight, c.period = 0, 0, day
	}
}

// toMillis rounds seconds, which then take less room in a series.
func toMillis(seconds float64) float64 { return math.Round(seconds*1000) / 1000 }
