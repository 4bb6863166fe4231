// Package units writes numbers for people, the same way in every figure, table and
// sentence. It is not for outside use.
//
// A unit is the text that follows a number ("ms", "GB/s"), or one of the constants below.
package units

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
)

// Units that are more than a suffix.
const (
	Bytes    = "B"        // scaled by 1024: 4 B, 3.50 MiB
	Percent  = "%"        // already multiplied by 100
	Fraction = "fraction" // 0 to 1, shown as a percentage
	Ratio    = "×"
	Compact  = "compact" // a large count: 8.03B, 15T
	Index    = "index"   // a rank or year, whose digits are not grouped
	Time     = "time"    // seconds since 1970, written as an ISO date in UTC
)

// Missing stands in for a value that does not exist.
const Missing = "–"

// Auto chooses the number of decimals from the size of the number.
const Auto = -1

// Format writes a number with its unit and sensible digits.
func Format(value float64, unit string) string { return Fixed(value, unit, Auto) }

// Count writes a whole number with its noun: "1 GPU", "16,384 GPUs". The plural adds an s.
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return Format(float64(n), "") + " " + noun
}

// Fixed writes a number with its unit and the given number of decimals.
func Fixed(value float64, unit string, decimals int) string {
	number, suffix := Split(value, unit, decimals)
	if suffix == "" || suffix == Percent || suffix == Ratio {
		return number + suffix
	}
	return number + " " + suffix
}

// Split is Fixed with the number and the unit apart.
func Split(value float64, unit string, decimals int) (number, suffix string) {
	if math.IsNaN(value) || math.IsInf(value, 0) {
		return Missing, ""
	}
	switch unit {
	case Time:
		return date(value), ""
	case Index:
		return strconv.FormatFloat(value, 'f', decimals, 64), ""
	case Fraction:
		return digits(100*value, decimals), Percent
	case Compact:
		scaled, prefix := scale(value, 1000, "", "K", "M", "B", "T", "P")
		return digits(scaled, decimals) + prefix, ""
	case Bytes:
		scaled, prefix := scale(value, 1024, "", "Ki", "Mi", "Gi", "Ti", "Pi")
		if decimals == Auto && prefix != "" {
			decimals = 2
		}
		return digits(scaled, decimals), prefix + Bytes
	}
	return digits(value, decimals), unit
}

// Label gives the unit as an axis or column heading names it; "" where each number carries its own.
func Label(unit string) string {
	switch unit {
	case Fraction:
		return Percent
	case Bytes, Compact, Index, Time:
		return ""
	}
	return unit
}

// Any writes a report's value or cell: nil, a boolean, a number, text or a list of those.
func Any(value any, unit string, decimals int) string {
	switch value := value.(type) {
	case nil:
		return Missing
	case bool:
		if value {
			return "yes"
		}
		return "no"
	case []any:
		return list(value, unit, decimals)
	case []int:
		return list(value, unit, decimals)
	case []float64:
		return list(value, unit, decimals)
	case []string:
		return list(value, unit, decimals)
	}
	if number, ok := Number(value); ok {
		return Fixed(number, unit, decimals)
	}
	return fmt.Sprint(value)
}

// Number gives a value of any of the numeric types that reports hold as a float64.
func Number(value any) (float64, bool) {
	switch value := value.(type) {
	case int:
		return float64(value), true
	case int64:
		return float64(value), true
	case float64:
		return value, true
	}
	return 0, false
}

func list[T any](items []T, unit string, decimals int) string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = Any(item, unit, decimals)
	}
	return strings.Join(texts, ", ")
}

// date leaves out the parts of the time of day that are zero, from the milliseconds up.
// A number outside the years 0 to 9999 is no date, and is written as it is.
func date(seconds float64) string {
	const yearZero, yearTenThousand = -62167219200e3, 253402300800e3
	milliseconds := math.Floor(seconds*1000 + 0.5)
	if milliseconds < yearZero || milliseconds >= yearTenThousand {
		return digits(seconds, Auto)
	}
	text := time.UnixMilli(int64(milliseconds)).UTC().Format("2006-01-02 15:04:05.000")
	if text, whole := strings.CutSuffix(text, ".000"); whole {
		return strings.TrimSuffix(strings.TrimSuffix(text, ":00"), " 00:00")
	}
	return text
}

func scale(value, step float64, prefixes ...string) (float64, string) {
	i := 0
	for ; math.Abs(value) >= step && i < len(prefixes)-1; i++ {
		value /= step
	}
	return value, prefixes[i]
}

// digits keeps three significant digits below 10 and four from there on, and every whole digit.
func digits(value float64, decimals int) string {
	size, trim := math.Abs(value), decimals == Auto
	if trim {
		switch {
		case size != 0 && (size < 1e-6 || size >= 1e15):
			return strconv.FormatFloat(value, 'g', 3, 64)
		case size == 0 || size >= 1000:
			decimals = 0
		case size >= 100:
			decimals = 1
		default:
			decimals = max(2, 2-int(math.Floor(math.Log10(size))))
		}
	}
	whole, fraction, _ := strings.Cut(strconv.FormatFloat(size, 'f', decimals, 64), ".")
	isZero := strings.Trim(whole+fraction, "0") == ""
	for i := len(whole) - 3; i > 0; i -= 3 {
		whole = whole[:i] + "," + whole[i:]
	}
	if trim {
		fraction = strings.TrimRight(fraction, "0")
	}
	if fraction != "" {
		whole += "." + fraction
	}
	if value < 0 && !isZero {
		return "-" + whole
	}
	return whole
}
