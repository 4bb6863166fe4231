package results

import (
	"regexp"
	"slices"
	"strings"

	"github.com/shardbook/shardbook/analyses/internal/dataset"
	model "github.com/shardbook/shardbook/analyses/leaderboard"
)

var (
	// llamaTestColumn matches what differs between the tests of one configuration.
	llamaTestColumn = regexp.MustCompile(`^(n_prompt|n_gen|test_time|test|(avg|stddev|samples)_(ns|ts))$`)
	// llamaReadColumn matches what becomes one of our columns.
	llamaReadColumn = regexp.MustCompile(`^(model_(type|size|n_params)|backends|flash_attn|n_depth)$`)
	// ggufType matches how llama.cpp ends a model's description: "F16", "Q4_K - Medium".
	ggufType = regexp.MustCompile(` (?:(B?F\d+)|((?:[IT]?Q\d\w*|[A-Z]+FP4)(?: - [A-Z]\w+)?))\b`)
)

// noTest is the row of a test that was not run.
const noTest = -1

// A llamaRun is the rows of the tests that make up one run.
type llamaRun struct{ prefill, decode, both int }

// readLlamaBench merges each prefill test with the decode test of the same settings.
func (s *sheet) readLlamaBench() {
	prompts, generated := s.settingCells(s.column("n_prompt")), s.settingCells(s.column("n_gen"))
	runs := s.pairLlamaTests(prompts, generated)
	s.Set, s.rows, s.namesRuns = s.into.next(len(runs)), make([]int, len(runs)), true
	prompt, output := make(cells, len(runs)), make(cells, len(runs))
	for id, tests := range runs {
		s.rows[id] = max(tests.prefill, tests.decode, tests.both)
		if row := max(tests.prefill, tests.both); row != noTest {
			prompt[id] = prompts[row]
		}
		if row := max(tests.decode, tests.both); row != noTest {
			output[id] = generated[row]
		}
	}
	s.readLabels()
	s.addWorkload("n_prompt", "prompt *", prompt)
	s.addWorkload("n_gen", "output *", output)
	s.addWorkload("n_depth", "depth *", s.settingCells(s.column("n_depth")))
	s.addOtherSettings(func(name string) bool { return llamaTestColumn.MatchString(name) || llamaReadColumn.MatchString(name) })
	s.readMeasures([]source{
		{measure: model.WeightsMB, headers: []string{"model_size"}, convert: per(1e6)},
		{measure: model.ParamsB, headers: []string{"model_n_params"}, convert: per(1e9)},
	})

	nanoseconds, rate, flash := s.column("avg_ns"), s.column("avg_ts"), s.texts("flash_attn")
	s.use(nanoseconds, "prefill_s, e2e_s", dataset.FromFormat)
	s.use(rate, "prefill_tps, decode_tps", dataset.FromFormat)
	s.use(s.column("flash_attn"), "optimization", dataset.FromFormat)
	for id, tests := range runs {
		run := &s.Runs[id]
		if tests.prefill != noTest {
			run.Set(model.PrefillS, s.positive(id, nanoseconds, tests.prefill)/1e9)
			run.Set(model.PrefillTPS, s.positive(id, rate, tests.prefill))
		}
		if tests.decode != noTest {
			run.Set(model.DecodeTPS, s.positive(id, rate, tests.decode))
		}
		if tests.both != noTest {
			run.Set(model.E2ES, s.positive(id, nanoseconds, tests.both)/1e9)
			run.Set(model.E2ETPS, s.positive(id, rate, tests.both))
		}
		switch setting := flash.at(id); {
		case isTrue(setting) || setting == "enabled":
			run.Optimization = "FlashAttention"
		case setting == "-1" || setting == "auto": // it may have been on, so this is not a baseline
			run.Optimization = "FlashAttention (auto)"
		}
		if match := ggufType.FindStringSubmatch(run.Model); match != nil && match[1] != "" {
			run.DType = match[1]
		} else if match != nil {
			run.Quantization = match[2]
		}
	}
}

// pairLlamaTests pairs the tests of each configuration in order. A lone test of one kind goes
// with every test of the other, as when one decode length was run beside several prompt lengths.
func (s *sheet) pairLlamaTests(prompts, generated cells) []llamaRun {
	var settings []cells
	for _, header := range s.table.Names() {
		if name := columnName(header); !llamaTestColumn.MatchString(name) && !isRowNumbers(name) {
			settings = append(settings, s.settingCells(s.table.Column(header)))
		}
	}
	type configuration struct{ prefill, decode, both []int }
	var configurations []*configuration
	byKey := map[string]*configuration{}
	for row := range s.table.Len() {
		var key strings.Builder
		for _, values := range settings {
			key.WriteString(values[row])
			key.WriteByte(0)
		}
		c := byKey[key.String()]
		if c == nil {
			c = &configuration{}
			byKey[key.String()], configurations = c, append(configurations, c)
		}
		switch {
		case generated[row] == "0":
			c.prefill = append(c.prefill, row)
		case prompts[row] == "0":
			c.decode = append(c.decode, row)
		default:
			c.both = append(c.both, row)
		}
	}

	nth := func(rows []int, i int) int {
		switch {
		case len(rows) == 1:
			return rows[0]
		case i < len(rows):
			return rows[i]
		}
		return noTest
	}
	var runs []llamaRun
	for _, c := range configurations {
		for i := range max(len(c.prefill), len(c.decode)) {
			runs = append(runs, llamaRun{nth(c.prefill, i), nth(c.decode, i), noTest})
		}
		for _, row := range c.both {
			runs = append(runs, llamaRun{noTest, noTest, row})
		}
	}
	return runs
}

// isRowNumbers knows the first column that pandas and R add when they save a table.
func isRowNumbers(name string) bool {
	return slices.Contains([]string{"column_1", "unnamed_0", "index"}, name)
}
