package results

import (
	"regexp"
	"slices"
	"strings"

	"github.com/shardbook/shardbook/analyses/diag"
	"github.com/shardbook/shardbook/analyses/internal/dataset"
	"github.com/shardbook/shardbook/analyses/internal/formats"
	model "github.com/shardbook/shardbook/analyses/leaderboard"
)

// read turns the table into runs, by the format that its headers show.
func (s *sheet) read() error {
	if s.labelColumn("model", modelHeaders...) == nil && s.source.Format.Name != formats.SGLang {
		return s.lacks("no column of model names", `model = "…"`)
	}
	if s.has("avg_ns", "avg_ts", "n_prompt", "n_gen") {
		s.readLlamaBench()
		return nil
	}
	s.Set = s.into.next(s.table.Len())
	s.readLabels()
	if s.has("Scenario", "Performance_Result", "Performance_Units") || s.has("Scenario", "Platform", "Result", "Units") {
		s.readMLPerf()
		return nil
	}
	var more []source
	if s.isOptimum() {
		more = factSources
	}
	// A run of optimum-benchmark that failed leaves its configuration and nothing else.
	if !s.readMeasures(more) && !s.has("scenario.name", "backend.name") {
		if s.has("score") || s.has("Average") {
			return s.lacks("scores, which belong under the key scores, but no column of measurements", `decode_tps = "…"`)
		}
		return s.lacks("no column of measurements", `decode_tps = "…"`)
	}
	if s.has("model_id", "output_throughput") || s.source.Format.Name == formats.SGLang {
		s.readServing()
	} else if s.isPlain() {
		s.readOwnSettings()
	}
	return nil
}

func (s *sheet) isOptimum() bool { return s.has("backend.name") }

func (s *sheet) isOfLLMPerf() bool { return s.isOptimum() || s.has(openLLMScore) }

// lacks returns an error about `rename`, so that a page can offer that control for an uploaded file.
func (s *sheet) lacks(what, example string) error {
	problem := diag.At(s.file, 0, "has %s that the leaderboard knows; name one with rename = { %s }%s",
		what, example, diag.SuggestOrList("", s.table.Names()))
	problem.Key = []string{"rename"}
	return problem
}

// servingOutput matches the keys that vLLM and SGLang write, but not those that their user adds.
var servingOutput = regexp.MustCompile(`^(mean|median|std|p[\d_]+|total|spec_decode)_|(throughput|goodput)$|` +
	`^(date|duration|completed|failed|model_id|tokenizer_id|endpoint_type|max_output_tokens_per_s|max_concurrent_requests|rtfx|concurrency|accept_length|(random|sharegpt)_.*)$`)

// readServing keeps the extra keys of vllm bench serve, such as those of its --metadata.
func (s *sheet) readServing() {
	s.namesRuns = true
	s.addOtherSettings(servingOutput.MatchString)
	s.readLengths()
	if s.column(modelHeaders...) == nil && !s.renames.has("model") {
		s.said.Info("This version of SGLang does not record the model, so it is shown as %s.", Unknown)
		for id := range s.Runs {
			s.Runs[id].Model = Unknown
		}
	}
	completed, asked := s.column("completed"), s.column("num_prompts")
	for id := range s.Runs {
		done, _ := completed.Float(id) // NaN, when unreadable, makes no remark
		if total, _ := asked.Float(id); done < total {
			s.remarks[id] = "requests that did not complete, which its figures leave out"
		}
	}
}

// addOtherSettings adds the plain columns that are neither ours, nor private, nor the tool's output.
func (s *sheet) addOtherSettings(isOutput func(name string) bool) {
	own := ownColumns()
	for _, header := range s.table.Names() {
		name := columnName(header)
		if name == "" || isOutput(name) || isRowNumbers(name) || slices.Contains(own, name) || strings.Contains(header, ".") || privateName.MatchString(name) {
			continue
		}
		values := s.settingCells(s.table.Column(header))
		if !slices.ContainsFunc(values, isPrivateOrList) {
			for i, value := range values {
				values[i] = withoutFolders(value)
			}
			s.addSetting(name, values, true)
		}
	}
}

// mlperfSettings lists the columns kept from an MLPerf summary, each with its header.
var mlperfSettings = [][2]string{
	{"platform", "Platform"}, {"submitter", "Submitter"}, {"accelerator", "Accelerator"}, {"accelerators_per_node", "a#"},
	{"nodes", "Nodes"}, {"division", "Category"}, {"suite", "Suite"}, {"accuracy", "Accuracy"},
}

func (s *sheet) readMLPerf() {
	units := s.texts("Performance_Units", "Units")
	s.addWorkload("scenario", "*", s.texts("Scenario"))
	s.addWorkload("units", "*", units)
	for _, setting := range mlperfSettings {
		s.addSetting(setting[0], s.texts(setting[1]), false)
	}
	result, software, weights := s.column("Performance_Result", "Result"), s.label("backend", "Software"), s.label("dtype", "weight_data_types")
	s.use(result, "result", dataset.FromFormat)
	divisions := s.texts("Category")
	s.Results = make([]float64, len(s.Runs))
	for id := range s.Runs {
		run := &s.Runs[id]
		run.Backend, run.DType, run.Setup = software.at(id), weights.at(id), divisions.at(id)
		if s.Results[id] = s.positive(id, result, id); strings.EqualFold(units.at(id), "Tokens/s") {
			run.Set(model.TotalTPS, s.Results[id])
		}
	}
}
