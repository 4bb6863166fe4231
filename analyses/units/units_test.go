package units_test

import (
	"math"
	"testing"

	"github.com/shardbook/shardbook/analyses/units"
)

func TestNamesReadAsWords(t *testing.T) {
	for name, want := range map[string]string{
		"step_time_s": "step time", "tokens_per_s": "tokens per s", "dualpipe_v.total_time": "dualpipe_v total time", "s": "s",
	} {
		if got := units.Words(name, "unit"); got != want {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
}

func TestNumbersReadWell(t *testing.T) {
	for _, c := range []struct {
		value    any
		unit     string
		decimals int
		want     string
	}{
		{51.0, "ms", units.Auto, "51 ms"},
		{51.0, "ms", 1, "51.0 ms"},
		{0.00012345, "s", units.Auto, "0.000123 s"},
		{999.96, "", units.Auto, "1,000"},
		{-1234567, "", units.Auto, "-1,234,567"},
		{-0.001, "", 1, "0.0"},
		{4, units.Bytes, units.Auto, "4 B"},
		{int64(3670016), units.Bytes, units.Auto, "3.50 MiB"},
		{0.1875, units.Fraction, units.Auto, "18.75%"},
		{8030261248, units.Compact, units.Auto, "8.03B"},
		{16384, units.Index, units.Auto, "16384"},
		{1.47, units.Ratio, units.Auto, "1.47×"},
		{math.NaN(), "ms", units.Auto, units.Missing},
		{nil, "ms", 2, units.Missing},
		{[]any{1, "a", true}, "", units.Auto, "1, a, yes"},
	} {
		if got := units.Any(c.value, c.unit, c.decimals); got != c.want {
			t.Errorf("%v %s: got %q, want %q", c.value, c.unit, got, c.want)
		}
	}
}

func TestTimesAreDates(t *testing.T) {
	for seconds, want := range map[float64]string{
		1709251200: "2024-03-01", 1709251200 + 14*3600: "2024-03-01 14:00", 1709251209: "2024-03-01 00:00:09",
		1709251200.25: "2024-03-01 00:00:00.250", -86400: "1969-12-31", 1e13: "10,000,000,000,000",
	} {
		if got := units.Format(seconds, units.Time); got != want {
			t.Errorf("%f is %q, want %q", seconds, got, want)
		}
	}
}
