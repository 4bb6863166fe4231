package formats

import (
	"strings"

	"github.com/shardbook/shardbook/analyses/units"
)

// Axes gives the columns that a tool's results are usually drawn by. A plain table has none.
func Axes(format string) (x, y string) {
	switch format {
	case NCCL:
		return "size", "busbw"
	case GBench:
		return "name", "real_time"
	case Pytest:
		return "name", "time"
	case GoTest:
		return "name", "ns/op"
	case Hyperfine:
		return "command", "time"
	}
	return "", ""
}

// IsTable reports whether a format is a plain table.
func IsTable(format string) bool {
	x, _ := Axes(format)
	return x == ""
}

// A Meaning is what is known of a column.
type Meaning struct {
	Title string // without the unit
	Unit  string // empty when unknown
}

// IsRate reports whether the unit is one in which more is better.
func (m Meaning) IsRate() bool {
	unit := strings.ToLower(m.Unit)
	return strings.HasSuffix(unit, "/s") || strings.HasSuffix(unit, "/sec") || strings.HasSuffix(unit, "flops") || strings.HasSuffix(unit, "bps")
}

var meanings = map[string]map[string]Meaning{
	NCCL: {
		"size": {"Message size", units.Bytes},
		"time": {"Time", "µs"}, "algbw": {"Algorithm bandwidth", "GB/s"}, "busbw": {"Bus bandwidth", "GB/s"},
		"inplace_time": {"Time, in place", "µs"}, "inplace_algbw": {"Algorithm bandwidth, in place", "GB/s"},
		"inplace_busbw": {"Bus bandwidth, in place", "GB/s"},
	},
	GBench: {
		"real_time": {"Time", "ns"}, "cpu_time": {"CPU time", "ns"},
		"bytes_per_second": {"Throughput", "B/s"}, "items_per_second": {"Throughput", "items/s"},
	},
	Pytest:    {"time": {"Time", "s"}},
	GoTest:    {"ns/op": {"Time", "ns/op"}, "B/op": {"Memory", "B/op"}, "allocs/op": {"Allocations", "allocs/op"}},
	Hyperfine: {"time": {"Time", "s"}, "user": {"User CPU time", "s"}, "system": {"System CPU time", "s"}},
}

// Explain tells what a column of a format means. In a plain table a unit may follow the name in
// brackets, as in "Triton (GB/s)".
func Explain(format, column string) Meaning {
	if meaning, ok := meanings[format][column]; ok {
		return meaning
	}
	if format == GoTest && strings.Contains(column, "/") {
		return Meaning{Title: "Value", Unit: column}
	}
	if title, rest, ok := strings.Cut(column, " ("); ok && strings.HasSuffix(rest, ")") {
		if meaning := (Meaning{Title: title, Unit: strings.TrimSuffix(rest, ")")}); meaning.IsRate() || strings.Contains(" s ms us µs ns B KB MB GB KiB MiB GiB % W J ", " "+meaning.Unit+" ") {
			return meaning
		}
	}
	return Meaning{Title: column}
}

// StandIn names the column that replaces "time" under an aggregate, in the rows for which a tool
// saved statistics and no samples. There, "time" itself is the median.
func StandIn(aggregate string) string { return "time_" + aggregate }
