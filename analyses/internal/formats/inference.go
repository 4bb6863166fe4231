package formats

import "github.com/shardbook/shardbook/analyses/internal/vocabulary"

// These tools write flat records already, so their tables stay as they are.

// servingColumns describes the columns of vLLM and SGLang whose headings are not enough.
var servingColumns = map[string]vocabulary.Meaning{
	"output_throughput": measure("Output throughput", "tokens/s"), "input_throughput": measure("Input throughput", "tokens/s"),
	"total_token_throughput": measure("Total throughput", "tokens/s"), "total_throughput": measure("Total throughput", "tokens/s"),
	"request_throughput": measure("Request throughput", "requests/s"), "duration": measure("Duration", "s"),
	"completed":           {Role: vocabulary.Measure, Title: "Completed requests", Better: vocabulary.Higher},
	"total_input_tokens":  {Role: vocabulary.Measure, Title: "Input tokens"},
	"total_output_tokens": {Role: vocabulary.Measure, Title: "Output tokens"},
	"concurrency":         {Role: vocabulary.Measure, Title: "Mean concurrency"},
}

var sglang = &Format{
	Name: SGLang, Title: "SGLang bench_serving", Y: "output_throughput", Columns: servingColumns,
	headers: [][]string{{"output_throughput", "random_input_len"}, {"output_throughput", "server_info.model_path"}, {"output_throughput", "total_output_tokens_retokenized"}},
}

var vllm = &Format{
	Name: VLLM, Title: "vllm bench serve", Y: "output_throughput", Columns: servingColumns,
	headers: [][]string{{"model_id", "output_throughput"}},
}

var optimum = &Format{
	Name: Optimum, Title: "optimum-benchmark",
	headers: [][]string{{"backend.name"}, {"config.backend.name"}},
}

var mlperf = &Format{
	Name: MLPerf, Title: "MLPerf results",
	Columns: map[string]vocabulary.Meaning{"Performance_Result": {Role: vocabulary.Measure, Title: "Result"}, "Result": {Role: vocabulary.Measure, Title: "Result"}},
	headers: [][]string{{"Scenario", "Performance_Result", "Performance_Units"}, {"Scenario", "Platform", "Result", "Units"}},
}
