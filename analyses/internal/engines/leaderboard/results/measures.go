package results

import (
	"math"
	"slices"
	"strings"
	"unicode"

	"github.com/shardbook/shardbook/analyses/diag"
	"github.com/shardbook/shardbook/analyses/internal/dataset"
	"github.com/shardbook/shardbook/analyses/internal/tabular"
	"github.com/shardbook/shardbook/analyses/internal/vocabulary"
	model "github.com/shardbook/shardbook/analyses/leaderboard"
)

// A source lists the headers under which some tool writes a measure.
type source struct {
	measure model.Measure
	headers []string
	convert func(float64) float64 // nil when the unit is ours
	// forward marks a measure of the forward pass, which is used only if nothing was generated.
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
	{measure: model.E2ES, headers: []string{"median_e2el_ms", "median_e2e_latency_ms"}, convert: per(1000)},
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

// isFact distinguishes a property of the model from a measurement of a run.
func isFact(m model.Measure) bool { return IsQuality(m) || m == model.ParamsB }

// IsQuality reports whether a measure says how good a model's answers are.
func IsQuality(m model.Measure) bool { return m == model.Score || m == model.Loss }

// A feed is a column of the sheet that holds a measure.
type feed struct {
	source
	column *tabular.Column
	fault  error // why the column cannot be this measure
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
			if renamed = append(renamed, m.ID); m.ID == model.Score {
				m = s.scoreOrLoss(columns[0], dataset.FromDirective)
			}
			feeds = append(feeds, s.converting(columns[0], m))
		} else if column := s.column(m.Name); column != nil {
			if s.use(column, m.Name, dataset.FromHeading); m.ID == model.Score {
				m = s.scoreOrLoss(column, dataset.FromHeading)
			}
			feeds = append(feeds, feed{source: source{measure: m.ID}, column: column})
		}
	}
	for _, from := range slices.Concat(sources, more) {
		for _, header := range from.headers {
			if column := s.column(header); column != nil && !slices.Contains(renamed, from.measure) {
				s.use(column, Describe(from.measure).Name, dataset.FromFormat)
				feeds = append(feeds, feed{source: from, column: column})
			}
		}
	}
	if s.isPlain() {
		feeds = append(feeds, s.ownFeeds(feeds)...)
	}
	return feeds
}

func (s *sheet) readCell(id int, from *feed) float64 {
	value, err := from.column.Float(s.row(id))
	if from.fault != nil {
		s.faults[id] = from.fault
	} else if err != nil {
		text, ok := from.column.Text(s.row(id)), false
		if value, ok = quantity(from.column, s.row(id), Describe(from.measure)); !ok {
			s.unreadable(id, text, err)
		}
		s.Starred[id] = s.Starred[id] || from.measure == model.Score && strings.HasSuffix(text, "*")
	}
	if !IsQuality(from.measure) || math.Abs(value) > largest { // a score may be 0 or negative
		value = s.plausible(id, value)
	}
	if from.convert != nil && (err == nil || !hasUnit(from.column, s.row(id))) { // a cell's own unit wins over its header's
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
func quantity(column *tabular.Column, row int, m Measure) (value float64, ok bool) {
	if strings.EqualFold(column.Text(row), "nan*") { // LLM-Perf's quantized model without a score
		return math.NaN(), true
	}
	value, unit, err := column.Quantity(row)
	convert, converts := conversionTo(m, unit)
	switch {
	case err != nil:
	case unit == "" || IsQuality(m.ID) && strings.Trim(unit, "%*") == "":
		return value, true
	case m.ID == model.ParamsB && billions[strings.ToLower(unit)] > 0:
		return value / billions[strings.ToLower(unit)], true
	case converts:
		return convert(value), true
	}
	return math.NaN(), false
}

// billions gives how many of a suffix make a billion.
var billions = map[string]float64{"b": 1, "billion": 1, "m": 1e3}

func hasUnit(column *tabular.Column, row int) bool {
	_, unit, _ := column.Quantity(row)
	return unit != ""
}

// unreadable accepts a word such as OOM as missing. It rejects text with digits, which may be a number that would be
// misread.
func (s *sheet) unreadable(id int, text string, err error) {
	if !strings.ContainsFunc(text, unicode.IsDigit) {
		s.remarks[id] = "a word in place of a number, which counts as missing"
	} else if s.faults[id] == nil {
		s.faults[id] = err
	}
}

// conversionTo returns the conversion from a unit to a measure's own unit. A time per token counts as a time.
func conversionTo(m Measure, unit string) (func(float64) float64, bool) {
	if time, _, isPer := strings.Cut(unit, "/"); isPer && m.Unit == "s" && vocabulary.IsDuration(unit) {
		unit = time
	}
	return vocabulary.Conversion(unit, m.Unit)
}

// converting feeds a measure from a column in any unit: its heading's, as in "TTFT (ms)", or that of a row of units.
func (s *sheet) converting(column *tabular.Column, m Measure) feed {
	from := feed{source: source{measure: m.ID}, column: column}
	described := s.describe(column)
	unit := described.Unit
	convert, converts := conversionTo(m, unit)
	perToken, isTime := conversionTo(Describe(model.PerTokenS), unit)
	switch {
	case unit == "" || described.From == dataset.FromCellUnits || isFact(m.ID) || m.ID == model.Cost:
	case converts && convert(1) != 1:
		from.convert = convert
		s.said.Info("The column %q was converted to %s for %s.", column.Name, m.Unit, m.Name)
	case converts || m.Unit == tokensPerSecond && vocabulary.IsRate(unit):
	case m.ID == model.DecodeTPS && isTime:
		from.convert = func(value float64) float64 { return 1 / perToken(value) }
		s.said.Info("The column %q is a time for each token, and was inverted for %s.", column.Name, m.Name)
	default:
		from.fault = diag.Entry("rename", m.Name, "rename: %q is in %s, which does not convert to the %s of %s; choose another column", column.Name, unit, m.Unit, m.Name)
	}
	return from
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
