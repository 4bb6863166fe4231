package results

import (
	"slices"

	model "github.com/shardbook/shardbook/analyses/leaderboard"
	"github.com/shardbook/shardbook/analyses/report"
)

// Unknown stands for a label that other runs have, and for any missing architecture.
const Unknown = "Unknown"

// A Label is a column of text that every leaderboard has.
type Label struct {
	report.Column
	Of func(*model.Run) *string
}

// Labels lists the text of a run in the order of the results.
var Labels = []Label{
	{report.Column{Name: "hardware", Label: "Hardware"}, func(r *model.Run) *string { return &r.Hardware }},
	{report.Column{Name: "model", Label: "Model"}, func(r *model.Run) *string { return &r.Model }},
	{report.Column{Name: "arch", Label: "Architecture"}, func(r *model.Run) *string { return &r.Arch }},
	{report.Column{Name: "backend", Label: "Backend"}, func(r *model.Run) *string { return &r.Backend }},
	{report.Column{Name: "dtype", Label: "Data type"}, func(r *model.Run) *string { return &r.DType }},
	{report.Column{Name: "optimization", Label: "Optimization"}, func(r *model.Run) *string { return &r.Optimization }},
	{report.Column{Name: "quantization", Label: "Quantization"}, func(r *model.Run) *string { return &r.Quantization }},
	{report.Column{Name: "workload", Label: "Workload"}, func(r *model.Run) *string { return &r.Workload }},
	{report.Column{Name: "setup", Label: "Setup"}, func(r *model.Run) *string { return &r.Setup }},
}

// A Measure is a column of numbers.
type Measure struct {
	report.Column
	ID   model.Measure
	Noun string // as a sentence or an axis names it
	// Core marks what the results always hold, even when no run has it.
	Core bool
}

const tokensPerSecond = "tokens/s"

// Measures lists every measure in the order of the results.
var Measures = []Measure{
	{ID: model.PrefillS, Core: true, Noun: "prefill latency", Column: report.Column{
		Name: "prefill_s", Label: "Prefill", Unit: "s", Help: "Time to the first token. On a server it includes queueing."}},
	{ID: model.PrefillTPS, Noun: "prefill throughput", Column: report.Column{
		Name: "prefill_tps", Label: "Prefill rate", Unit: tokensPerSecond, Help: "Prompt tokens read per second."}},
	{ID: model.DecodeTPS, Core: true, Noun: "decode throughput", Column: report.Column{
		Name: "decode_tps", Label: "Decode", Unit: tokensPerSecond, Help: "Tokens generated per second after the first, for one batch or one request to a server."}},
	{ID: model.TotalTPS, Noun: "server throughput", Column: report.Column{
		Name: "total_tps", Label: "Whole server", Unit: tokensPerSecond, Help: "Tokens generated per second over all concurrent requests."}},
	{ID: model.E2ES, Core: true, Noun: "end-to-end latency", Column: report.Column{
		Name: "e2e_s", Label: "End to end", Unit: "s", Help: "Time for prefill and decode together. It grows with the number of tokens generated."}},
	{ID: model.E2ETPS, Noun: "end-to-end throughput", Column: report.Column{
		Name: "e2e_tps", Label: "End-to-end rate", Unit: tokensPerSecond, Help: "Tokens per second over prefill and decode together."}},
	{ID: model.PerTokenS, Noun: "time per token", Column: report.Column{
		Name: "per_token_s", Label: "Per token", Unit: "s", Help: "Time per output token (TPOT), leaving out the first."}},
	{ID: model.PrefillP99S, Noun: "p99 prefill latency", Column: report.Column{
		Name: "prefill_p99_s", Label: "Prefill p99", Unit: "s", Help: "One request in a hundred waits longer for its first token."}},
	{ID: model.PerTokenP99S, Noun: "p99 time per token", Column: report.Column{
		Name: "per_token_p99_s", Label: "Per token p99", Unit: "s", Help: "One request in a hundred averages longer per output token."}},
	{ID: model.RequestsPerS, Noun: "request throughput", Column: report.Column{
		Name: "requests_per_s", Label: "Completed", Unit: "requests/s", Help: "Requests completed per second."}},
	{ID: model.MemoryMB, Core: true, Noun: "memory", Column: report.Column{
		Name: "memory_mb", Label: "Memory", Unit: "MB", Help: "Peak memory allocated. A megabyte is a million bytes."}},
	{ID: model.ReservedMB, Noun: "reserved memory", Column: report.Column{
		Name: "reserved_mb", Label: "Reserved", Unit: "MB", Help: "Peak memory held by the allocator."}},
	{ID: model.UsedMB, Noun: "used memory", Column: report.Column{
		Name: "used_mb", Label: "Used", Unit: "MB", Help: "Peak memory in use on the device."}},
	{ID: model.WeightsMB, Noun: "size of weights", Column: report.Column{
		Name: "weights_mb", Label: "Weights", Unit: "MB", Help: "Size of the weights, which is less than peak memory."}},
	{ID: model.TokensPerKWh, Core: true, Noun: "energy efficiency", Column: report.Column{
		Name: "tokens_per_kwh", Label: "Energy", Unit: "tokens/kWh", Help: "Tokens generated per kilowatt-hour. Higher is better."}},
	{ID: model.Cost, Noun: "cost", Column: report.Column{
		Name: "cost_per_mtok", Label: "Cost", Unit: "$/M tokens", Help: "Price of a million generated tokens, with the machine always busy."}},
	{ID: model.Score, Core: true, Noun: "score", Column: report.Column{
		Name: "score", Label: "Score", Help: "Quality of the model. Higher is better."}},
	{ID: model.Loss, Noun: "loss", Column: report.Column{
		Name: "loss", Label: "Loss", Help: "Quality of the model, such as perplexity or word error rate. Lower is better."}},
	{ID: model.ParamsB, Core: true, Noun: "parameters", Column: report.Column{
		Name: "params_b", Label: "Parameters", Unit: "billion"}},
}

// MeasureNames lists the names of Measures.
func MeasureNames() []string {
	names := make([]string, len(Measures))
	for i, m := range Measures {
		names[i] = m.Name
	}
	return names
}

// MeasureNamed gives the measure that has one of MeasureNames.
func MeasureNamed(name string) Measure {
	return Measures[slices.IndexFunc(Measures, func(m Measure) bool { return m.Name == name })]
}

// Describe gives the column of a measure.
func Describe(id model.Measure) Measure {
	return Measures[slices.IndexFunc(Measures, func(m Measure) bool { return m.ID == id })]
}
