package vocabulary

import (
	"slices"
	"strings"
)

// A Unit is what a number is counted in. Units of one Quantity convert by their Size.
type Unit struct {
	Name     string
	Quantity string
	Size     float64
	Better   Direction
}

// Quantities that engines ask about. A compound one is such as "tokens/time".
const (
	Duration = "time"
	Memory   = "bytes"
	Share    = "share"
	Factor   = "factor"

	energy = "energy"
	power  = "power"
	money  = "money"
)

// simpleUnits gives each unit under its spellings, in lower case.
var simpleUnits = bySpelling(map[string]Unit{
	"ns nsecond nsec nanos nanosecond nanoseconds":                {"ns", Duration, 1e-9, Lower},
	"us usecond µs μs usec usecs micros microsecond microseconds": {"µs", Duration, 1e-6, Lower},
	"ms msecond msec msecs millis millisecond milliseconds":       {"ms", Duration, 1e-3, Lower},
	"s sec secs second seconds":                                   {"s", Duration, 1, Lower},
	"min mins minute minutes":                                     {"min", Duration, 60, Lower},
	"h hr hrs hour hours":                                         {"h", Duration, 3600, Lower},

	"b byte bytes":              {"B", Memory, 1, 0},
	"kb kbyte kbytes kilobytes": {"KB", Memory, 1e3, Lower},
	"mb mbyte mbytes megabytes": {"MB", Memory, 1e6, Lower},
	"gb gbyte gbytes gigabytes": {"GB", Memory, 1e9, Lower},
	"tb terabytes":              {"TB", Memory, 1e12, Lower},
	"kib":                       {"KiB", Memory, 1 << 10, Lower},
	"mib":                       {"MiB", Memory, 1 << 20, Lower},
	"gib":                       {"GiB", Memory, 1 << 30, Lower},
	"tib":                       {"TiB", Memory, 1 << 40, Lower},
	"kbit":                      {"kb", Memory, 1e3 / 8, Lower},
	"mbit":                      {"Mb", Memory, 1e6 / 8, Lower},
	"gbit":                      {"Gb", Memory, 1e9 / 8, Lower},
	"tbit":                      {"Tb", Memory, 1e12 / 8, Lower},
	"flop":                      {"FLOP", "flop", 1, 0},
	"mflop":                     {"MFLOP", "flop", 1e6, 0},
	"gflop":                     {"GFLOP", "flop", 1e9, 0},
	"tflop":                     {"TFLOP", "flop", 1e12, 0},
	"pflop":                     {"PFLOP", "flop", 1e15, 0},
	"flops":                     {"FLOPS", "flop/time", 1, Higher},
	"mflops":                    {"MFLOPS", "flop/time", 1e6, Higher},
	"gflops":                    {"GFLOPS", "flop/time", 1e9, Higher},
	"tflops":                    {"TFLOPS", "flop/time", 1e12, Higher},
	"pflops":                    {"PFLOPS", "flop/time", 1e15, Higher},
	"tops":                      {"TOPS", "op/time", 1e12, Higher},
	"tps":                       {"tokens/s", "tokens/time", 1, Higher},
	"qps rps":                   {"requests/s", "requests/time", 1, Higher},
	"fps":                       {"frames/s", "frames/time", 1, Higher},
	"iops":                      {"IOPS", "op/time", 1, Higher},
	"w watt watts":              {"W", power, 1, Lower},
	"kw":                        {"kW", power, 1e3, Lower},
	"j joule joules":            {"J", energy, 1, Lower},
	"kj":                        {"kJ", energy, 1e3, Lower},
	"wh":                        {"Wh", energy, 3600, Lower},
	"kwh":                       {"kWh", energy, 3.6e6, Lower},

	"$ usd dollar dollars":     {"$", money + " $", 1, Lower},
	"€ eur":                    {"€", money + " €", 1, Lower},
	"% pct percent percentage": {"%", Share, 1, 0},
	"x ×":                      {"×", Factor, 1, 0},
})

// things gives what is counted, under its spellings. Any other word counts itself.
var things = bySpelling(map[string]string{
	"tokens token tok toks tkn t":             "tokens",
	"images image img imgs":                   "images",
	"requests request req reqs queries query": "requests",
	"iterations iteration iters iter it its":  "iterations",
	"samples sample":                          "samples",
	"frames frame":                            "frames",
	"op ops":                                  "op",
})

func bySpelling[T any](groups map[string]T) map[string]T {
	all := map[string]T{}
	for spellings, value := range groups {
		for spelling := range strings.FieldsSeq(spellings) {
			all[spelling] = value
		}
	}
	return all
}

// ParseUnit reads a unit as people write it: "ms", "(GB/s)", "tokens per second", "ns/op".
func ParseUnit(text string) (Unit, bool) {
	const longest = 48
	if len(text) > longest {
		return Unit{}, false
	}
	return unitOf(splitWords(text))
}

// unitOf reads words that are all one unit.
func unitOf(words []string) (Unit, bool) {
	words = joinScales(words)
	if len(words) == 1 {
		return simpleUnit(words[0])
	}
	if len(words) < 3 || len(words)%2 == 0 {
		return Unit{}, false
	}
	var divisors []string
	for pair := range slices.Chunk(words[1:], 2) {
		if !strings.EqualFold(pair[0], per) {
			return Unit{}, false
		}
		divisors = append(divisors, pair[1])
	}
	return compound(words[0], divisors)
}

// scales are the words that multiply a count, as in "M tokens/s" and "$/1k tokens".
var scales = bySpelling(map[string]float64{"k K 1k 1K thousand": 1e3, "M 1M million": 1e6, "G billion": 1e9})

// joinScales makes one word of a scale and the word after it.
func joinScales(words []string) []string {
	for i := 0; i+1 < len(words); i++ {
		if scales[words[i]] > 0 && !strings.EqualFold(words[i+1], per) {
			words = slices.Concat(words[:i], []string{words[i] + " " + words[i+1]}, words[i+2:])
		}
	}
	return words
}

func simpleUnit(word string) (Unit, bool) {
	// Gbps and gbps count bits, and GBps bytes.
	if prefix, isRate := strings.CutSuffix(strings.ToLower(word), "bps"); isRate && (len(prefix) == 1 || len(prefix) == 2) {
		if word[len(prefix)] == 'B' && word[len(prefix)+1] == 'p' || len(prefix) == 2 {
			return knownRate(prefix + "b")
		}
		return knownRate(prefix + "bit")
	}
	unit, ok := simpleUnits[strings.ToLower(word)]
	return unit, ok
}

func knownRate(amount string) (Unit, bool) {
	if _, ok := simpleUnits[amount]; !ok {
		return Unit{}, false
	}
	return compound(amount, []string{"s"})
}

// part reads one word of a compound unit.
func part(word string) Unit {
	lower := strings.ToLower(word)
	if thing, ok := things[lower]; ok {
		return Unit{Name: lower, Quantity: thing, Size: 1}
	}
	scale, counted, isScaled := strings.Cut(word, " ")
	if !isScaled && len(word) > 3 && things[lower[1:]] != "" { // Mtok
		scale, counted = word[:1], word[1:]
	}
	if scales[scale] > 0 && counted != "" {
		unit := part(counted)
		unit.Name, unit.Size = word, unit.Size*scales[scale]
		return unit
	}
	if slices.Contains([]string{"Kb", "Mb", "Gb", "Tb"}, word) {
		lower += "it"
	}
	if unit, ok := simpleUnit(lower); ok && unit.Quantity != Factor {
		return unit
	}
	if isResource(lower) { // "time" in time_per_token is no unit of time
		lower = "some " + lower
	}
	return Unit{Name: word, Quantity: lower, Size: 1}
}

// compound makes a unit such as tokens/s/GPU. A ratio that measures neither output nor cost, such as GPUs per node, is
// not a unit.
func compound(amount string, divisors []string) (Unit, bool) {
	unit := part(amount)
	if strings.HasSuffix(unit.Quantity, "/time") && part(divisors[0]).Quantity == Duration { // TFLOPs/s
		unit.Quantity = strings.TrimSuffix(unit.Quantity, "/time")
	}
	isRate, spent := strings.HasSuffix(unit.Quantity, "/time"), unit.Quantity
	forResource := false
	for _, word := range divisors {
		divisor := part(word)
		unit.Name, unit.Quantity, unit.Size = unit.Name+"/"+divisor.Name, unit.Quantity+"/"+divisor.Quantity, unit.Size/divisor.Size
		forResource = forResource || isResource(divisor.Quantity)
	}
	switch {
	case isResource(spent), mishaps[spent] && (forResource || senses[spent].role == Measure),
		(spent == Memory || spent == "allocs" || spent == "cycles") && !forResource:
		unit.Better = Lower
	case isRate || forResource:
		unit.Better = Higher
	default:
		return Unit{}, false
	}
	return unit, true
}

func isResource(quantity string) bool {
	return quantity == Duration || quantity == energy || quantity == power || strings.HasPrefix(quantity, money)
}

// QuantityOf gives what a unit measures. A unit that is not known is its own quantity.
func QuantityOf(unit string) string {
	if known, ok := ParseUnit(unit); ok {
		return known.Quantity
	}
	return unit
}

// IsRate reports whether a unit counts something per time.
func IsRate(unit string) bool {
	known, _ := ParseUnit(unit)
	return known.Better == Higher && strings.Contains(known.Quantity, "/"+Duration)
}

// IsDuration reports whether a unit is a time, or a time for each of something, such as ns/op.
func IsDuration(unit string) bool {
	known, _ := ParseUnit(unit)
	return known.Quantity == Duration || strings.HasPrefix(known.Quantity, Duration+"/")
}

// Conversion gives the function from one unit to another, or false if they measure different things.
func Conversion(from, to string) (func(float64) float64, bool) {
	source, knownSource := ParseUnit(from)
	target, knownTarget := ParseUnit(to)
	switch {
	case from == to:
		return func(value float64) float64 { return value }, true
	case !knownSource || !knownTarget || source.Quantity != target.Quantity:
		return nil, false
	case source.Size < target.Size: // dividing by 1000 is exact where multiplying by 0.001 is not
		divisor := withoutNoise(target.Size / source.Size)
		return func(value float64) float64 { return value / divisor }, true
	}
	factor := withoutNoise(source.Size / target.Size)
	return func(value float64) float64 { return value * factor }, true
}

// withoutNoise turns 999.9999999999999 into 1000.
func withoutNoise(ratio float64) float64 {
	if whole := float64(int64(ratio + 0.5)); max(whole-ratio, ratio-whole) < 1e-12*ratio {
		return whole
	}
	return ratio
}
