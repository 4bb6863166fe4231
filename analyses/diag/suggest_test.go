package diag_test

import (
	"testing"

	"github.com/shardbook/shardbook/analyses/diag"
)

func TestNearest(t *testing.T) {
	known := []string{"tp", "nodes_per_row", "nodes", "h200", "h100-sxm", "microbatches"}
	for typed, want := range map[string]string{
		"tpp": "tp", "ndoes": "nodes", "Nodes": "nodes", "H100": "h100-sxm", "micro_batchs": "microbatches", "x": "", "latency": "",
	} {
		if got := diag.Nearest(typed, known); got != want {
			t.Errorf("%s: got %q, want %q", typed, got, want)
		}
	}
}
