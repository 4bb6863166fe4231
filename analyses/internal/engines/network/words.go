package network

import (
	"encoding/json"
	"time"

	"github.com/shardbook/shardbook/analyses/internal/prose"
	"github.com/shardbook/shardbook/analyses/units"
)

const (
	micros = "µs"
	gbps   = "Gbps"
	// longestName is how much of an endpoint's name a chart shows. Tables show all of it.
	longestName = 28
)

func pairName(src, dst string) string { return src + " → " + dst }

func shortPairName(src, dst string) string {
	return pairName(prose.Shorten(src, longestName), prose.Shorten(dst, longestName))
}

// scaleTime gives microseconds in the unit that suits them.
func scaleTime(us float64) (value float64, unit string) {
	switch {
	case us >= 1e6:
		return us / 1e6, "s"
	case us >= 1e3:
		return us / 1e3, "ms"
	}
	return us, micros
}

func formatTime(us float64) string { return units.Format(scaleTime(us)) }

func formatDuration(d time.Duration) string {
	const day = 24 * time.Hour
	if d >= 2*day {
		return units.Count(int(d/day), "day")
	}
	return formatTime(float64(d) / float64(time.Microsecond))
}

func milliseconds(d time.Duration) float64 { return float64(d) / float64(time.Millisecond) }

func formatCount[N int | int64](n N) string { return units.Format(float64(n), "") }

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

// weight is how many bytes text takes in a page, where some characters are escaped.
func weight(text string) int {
	encoded, _ := json.Marshal(text) // any string can be encoded
	return len(encoded)
}
