package formats

import (
	"regexp"

	"github.com/shardbook/shardbook/analyses/diag"
)

// A refusal is a kind of file that looks like a table, but would give wrong numbers if read as one.
type refusal struct {
	mark *regexp.Regexp
	why  string
}

// foreignFiles are refused whatever they hold.
var foreignFiles = []refusal{
	{regexp.MustCompile(`(?i)\A\s*(<!--(?s:.*?)-->\s*)*<(!doctype|html|head|body|table|div|\?xml)`),
		"is a web page or XML, not a benchmark file or a table; if you saved it from GitHub, download the raw file"},
	{regexp.MustCompile(`\A%PDF-`), "is a PDF, not a benchmark file or a table; save the table in it as CSV"},
	{regexp.MustCompile(`\A\s*\{(?s:.*)"traceEvents"\s*:`), "is a profiler's trace, not a table; give it to profile or network"},
	{regexp.MustCompile(`(?m)^,sec/op,CI|│ +sec/op +(vs base +)?│`), "is benchstat's summary; give the outputs of go test -bench that it was made from"},
}

// consoleOutputs are refused unless the text holds a tool's log that can be read.
var consoleOutputs = []refusal{
	{regexp.MustCompile(`(?m)^Benchmark +Time +CPU +Iterations`),
		"is what Google Benchmark prints for people, with rounded numbers; run it with --benchmark_out=results.json"},
	{regexp.MustCompile(`(?m)^ +Time \(mean ± σ\):`), "is what hyperfine prints for people; run it with --export-json results.json"},
	{regexp.MustCompile(`(?m)^Name \(time in \S+\) +Min`), "is what pytest-benchmark prints for people; run it with --benchmark-json results.json"},
	{regexp.MustCompile(`=== Serving Benchmark Result ===`),
		"is what vLLM or SGLang prints for people; run vllm bench serve with --save-result, or SGLang with --output-file"},
}

func (r *reading) refuse(refusals []refusal) error {
	const markBytes = 16 << 10
	for _, each := range refusals {
		if each.mark.Match(r.Content[:min(len(r.Content), markBytes)]) {
			return diag.At(r.Path, 0, "%s", each.why)
		}
	}
	return nil
}
