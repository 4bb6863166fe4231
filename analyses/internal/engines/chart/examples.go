//go:build !wasip1

package chart

import (
	"fmt"
	"io"

	"github.com/shardbook/shardbook/analyses/engine"
)

const exampleCosts = `rows = """
month,training,inference,storage
2025-01,41,12,3
2025-02,58,14,4
2025-03,92,19,4
2025-04,64,27,6
2025-05,37,35,7
2025-06,45,44,7
"""`

// writeRequests makes up a log of requests, whose latency follows the length of the prompt.
func writeRequests(w io.Writer) error {
	text := []byte("model,gpu,prompt_tokens,latency_ms\n")
	for i := range 240 {
		size, gpu, tokens := i%3, i/3%2, 64+i*977%1984
		latency := (20 + float64(tokens*(1+2*size))/30) * (1 - 0.4*float64(gpu)) * (1 + float64(i*i%23)/60)
		text = fmt.Appendf(text, "%s,%s,%d,%.1f\n", []string{"small", "medium", "large"}[size], []string{"older", "newer"}[gpu], tokens, latency)
	}
	_, err := w.Write(text)
	return err
}

func init() {
	Engine.Examples = []engine.Example{{
		Directive: "id = \"cost\"\ntitle = \"Synthetic costs\"\n" + exampleCosts + "\ntype = \"area\"\nstack = true\ny_label = \"Cost\"\nunit = \"k$\"\nmarks = { Budget = 100 }",
		Change:    map[string]string{"type": "bar"},
		Page: &engine.StarterPage{
			Title: "Any table", Description: "A table of synthetic costs, as a chart.", Tag: "measurements",
			Before: "These costs are synthetic. Write your own in `rows`, or point `data` at a CSV, JSON or Parquet file.",
			After:  "Training cost {{ cost.training.sum }} in all, and {{ cost.training.max }} in its busiest month.",
		},
	}}
	for _, keys := range []string{
		"type = 'scatter'\nx = 'prompt_tokens'\ny = 'latency_ms'\nseries_by = 'model'\nfacet_by = 'gpu'",
		"type = 'histogram'\ny = 'latency_ms'\nseries_by = 'gpu'",
		"type = 'box'\nx = 'model'\ny = 'latency_ms'\nseries_by = 'gpu'",
		"type = 'heatmap'\nx = 'model'\ny = 'latency_ms'\nseries_by = 'gpu'\naggregate = 'mean'",
	} {
		Engine.Examples = append(Engine.Examples, engine.Example{
			Directive: "data = 'data/synthetic-requests.csv'\n" + keys,
			Files:     map[string]func(io.Writer) error{"data/synthetic-requests.csv": writeRequests},
			Change:    map[string]string{"y_scale": "log"},
		})
	}
}
