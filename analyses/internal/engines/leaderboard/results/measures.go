package results

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode"

	"github.com/shardbook/shardbook/analyses/internal/tabular"
	model "github.com/shardbook/shardbook/analyses/leaderboard"
	"github.com/shardbook/shardbook/analyses/param"
)

// A source is headers under which some tool writes a measure.
type source struct {
	measure model.Measure
	headers []string
	convert func(float64) float64 // nil when the unit is ours
	// forward marks a measure of the forward pass, which stands in only if nothing was generated.
	forward bool
}

func per(divisor float64) func(float64) float64 {
	return func(value float64) float64 { return value / divisor }
}

func inverse(scale float64) func(float64) float64 {
	return func(value float64) float64 { return scale / value }
}

// sources is tried in order after our own names; a run takes the first value that it has.
var sources = []source{
	{measure: model.PrefillS, headers: []string{"Prefill Latency (s)", "prefill.latency.p50", "forward.latency(s)", "forward.latency.p50", "prefill.latency.mean", "forward.latency.mean"}},
	{measure: model.PrefillS, headers: []string{"median_ttft_ms"}, convert: per(1000)},
	{measure: model.PrefillTPS, headers: []string{"Prefill (tokens/s)", "prefill.throughput.value"}},
	{measure: model.DecodeTPS, headers: []string{"Decode (tokens/s)", "Decode Throughput (tokens/s)", "decode.throughput.value"}},
	{measure: model.DecodeTPS, headers: []string{"median_tpot_ms"}, convert: inverse(1000)},
	{measure: model.TotalTPS, headers: []string{"output_throughput"}},
	{measure: model.E2ES, headers: []string{"End-to-End (s)", "E2E Latency (s)", "generate.latency(s)"}},
	{measure: model.E2ES, headers: []string{"median_e2el_ms"}, convert: per(1000)},
	{measure: model.E2ETPS, headers: []string{"E2E Throughput (tokens/s)", "generate.throughput(tokens/s)"}},
	{measure: model.PerTokenS, headers: []string{"per_token.latency.p50"}},
	{measure: model.PerTokenS, headers: []string{"median_tpot_ms"}, convert: per(1000)},
	{measure: model.PrefillP99S, headers: []string{"p99_ttft_ms"}, convert: per(1000)},
	{measure: model.PerTokenP99S, headers: []string{"p99_tpot_ms"}, convert: per(1000)},
	{measure: model.RequestsPerS, headers: []string{"request_throughput"}},
	{measure: model.MemoryMB, headers: []string{"Allocated Memory (MB)", "generate.max_memory_allocated(MB)", "decode.memory.max_allocated"}},
	{measure: model.MemoryMB, headers: []string{"forward.max_memory_allocated(MB)", "forward.memory.max_allocated"}, forward: true},
	{measure: model.ReservedMB, headers: []string{"Reserved Memory (MB)", "generate.max_memory_reserved(MB)", "decode.memory.max_reserved"}},
	{measure: model.UsedMB, headers: []string{"Used Memory (MB)", "generate.max_memory_used(MB)", "decode.memory.max_global_vram"}},
	{measure: model.TokensPerKWh, headers: []string{"Energy (tokens/kWh)", "decode.efficiency.value"}},
	{measure: model.TokensPerKWh, headers: []string{"generate.energy_consumption(kWh/token)"}, convert: inverse(1)},
	{measure: model.Score, headers: []string{openLLMScore, "Score (%)"}},
}

const openLLMScore = "Open LLM Score (%)"

// factSources has headers too vague to trust outside a file of scores or of optimum-benchmark.
var factSources = []source{
	{measure: model.Score, headers: []string{"Average"}},
	{measure: model.ParamsB, headers: []string{"Size"}},
}

// isFact tells what is known of a model from what a run measures.
func isFact(m model.Measure) bool { return m == model.Score || m == model.ParamsB }

// A feed is a column of the sheet that holds a measure.
type feed struct {
	source
	column *tabular.Column
}

// readMeasures reports whether the sheet has any column of measurements.
func (s *sheet) readMeasures(more []source) bool {
	feeds, decode := s.feeds(more), s.column("decode.latency.p50")
	for id := range s.Runs {
		run := &s.Runs[id]
		for i := range feeds {
			if from := &feeds[i]; !run.Has(from.measure) && (!from.forward || !run.Has(model.DecodeTPS)) {
				run.Set(from.measure, s.readCell(id, from))
			}
		}
		if decode != nil && !run.Has(model.E2ES) {
			run.Set(model.E2ES, run.Get(model.PrefillS)+s.positive(id, decode, s.row(id)))
		}
	}
	return slices.ContainsFunc(feeds, func(from feed) bool { return !isFact(from.measure) })
}

// feeds lists the sheet's columns of measures, in the order in which a run should try them.
func (s *sheet) feeds(more []source) []feed {
	var feeds []feed
	var renamed []model.Measure
	for _, m := range Measures {
		if columns := s.renames.columns(m.Name, s); columns != nil {
			renamed = append(renamed, m.ID)
			feeds = append(feeds, feed{source{measure: m.ID, convert: s.conversion(columns[0].Name, m)}, columns[0]})
		} else if column := s.column(m.Name); column != nil {
			feeds = append(feeds, feed{source{measure: m.ID}, column})
		}
	}
	for _, from := range slices.Concat(sources, more) {
		for _, header := range from.headers {
			if column := s.column(header); column != nil && !slices.Contains(renamed, from.measure) {
				feeds = append(feeds, feed{from, column})
			}
		}
	}
	return feeds
}

func (s *sheet) readCell(id int, from *feed) float64 {
	value, err := from.column.Float(s.row(id))
	if err != nil {
		text, ok := from.column.Text(s.row(id)), false
		if value, ok = quantity(text, Describe(from.measure)); !ok {
			s.unreadable(id, text, err)
		}
		s.Starred[id] = s.Starred[id] || from.measure == model.Score && strings.HasSuffix(text, "*")
	}
	if from.measure != model.Score || math.Abs(value) > largest { // a score may be 0 or negative
		value = s.plausible(id, value)
	}
	if from.convert != nil && err == nil { // a cell's own unit wins over its header's
		value = from.convert(value)
	}
	return value
}

// positive reads one measurement for a run.
func (s *sheet) positive(id int, column *tabular.Column, row int) float64 {
	value, err := column.Float(row)
	if err != nil {
		s.unreadable(id, column.Text(row), err)
	}
	return s.plausible(id, value)
}

// largest is beyond any real number in a benchmark, and keeps ratios and spans finite.
const largest = 1e30

// plausible gives NaN for what cannot be a measurement. Tools write 0 for what they did not measure.
func (s *sheet) plausible(id int, value float64) float64 {
	switch {
	case value < 0 || value > largest:
		s.remarks[id] = "a negative or infinite number, which counts as missing"
	case value > 1/largest:
		return value
	}
	return math.NaN()
}

// quantity reads a number that carries its unit, as in "12 ms", "7B" or a score of "74.41*".
func quantity(text string, m Measure) (value float64, ok bool) {
	end := strings.LastIndexAny(text, "0123456789") + 1
	unit := strings.ToLower(strings.TrimSpace(text[end:]))
	if unit == "nan*" { // LLM-Perf's quantized model without a score
		return math.NaN(), true
	}
	divisor, known := foreignUnits[m.Unit][unit]
	if unit != "" && strings.EqualFold(unit, m.Unit) {
		divisor, known = 1, true
	}
	if value, ok = param.Number(text[:end]); !ok || !known {
		return math.NaN(), false
	}
	return value / divisor, true
}

// unreadable forgives a word such as OOM, but not digits, which may be a number that we would misread.
func (s *sheet) unreadable(id int, text string, err error) {
	if !strings.ContainsFunc(text, unicode.IsDigit) {
		s.remarks[id] = "a word in place of a number, which counts as missing"
	} else if s.faults[id] == nil {
		s.faults[id] = err
	}
}

// foreignUnits gives, for each of our units, how many of another make one of ours.
var foreignUnits = map[string]map[string]float64{
	"s":             {"ms": 1e3, "msec": 1e3, "milliseconds": 1e3, "us": 1e6, "µs": 1e6, "μs": 1e6, "ns": 1e9},
	"MB":            {"bytes": 1e6, "kb": 1e3, "kib": 1e6 / (1 << 10), "mib": 1e6 / (1 << 20), "gb": 1e-3, "gib": 1e6 / (1 << 30)},
	"billion":       {"b": 1, "m": 1e3},
	tokensPerSecond: {"tok/s": 1, "t/s": 1},
	"":              {"%": 1, "*": 1, "%*": 1}, // a score
}

// conversion heeds a unit in a renamed header, such as "TTFT (ms)" for prefill_s.
func (s *sheet) conversion(header string, m Measure) func(float64) float64 {
	for _, word := range slices.Backward(strings.FieldsFunc(columnName(header), func(r rune) bool { return r == '_' || r == '/' })) {
		if divisor, ok := foreignUnits[m.Unit][word]; ok && divisor != 1 {
			s.notes = append(s.notes, fmt.Sprintf("The column %q was converted to %s for %s.", header, m.Unit, m.Name))
			return per(divisor)
		}
	}
	return nil
}

// isMeasured reports whether a run has any measurement. One without has failed.
func (s *sheet) isMeasured(id int) bool {
	run := &s.Runs[id]
	if s.Results != nil {
		return s.IsSubmission(run)
	}
	return slices.ContainsFunc(measurements, run.Has)
}

var measurements = func() (list []model.Measure) {
	for _, m := range Measures {
		if !isFact(m.ID) && m.ID != model.WeightsMB {
			list = append(list, m.ID)
		}
	}
	return list
}()
