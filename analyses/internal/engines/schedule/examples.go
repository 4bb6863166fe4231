//go:build !wasip1

package schedule

import (
	"io"

	"github.com/shardbook/shardbook/analyses/engine"
)

const exampleOrder = `0F0,0F1,0F2,0I0,0W0,0F3,0I1,0W1,0I2,0W2,0I3,0W3
1F0,1F1,1I0,1F2,1I1,1W0,1F3,1I2,1W1,1I3,1W2,1W3
2F0,2I0,2F1,2I1,2F2,2I2,2W0,2F3,2I3,2W1,2W2,2W3
`

func init() {
	Engine.Examples = []engine.Example{
		{
			Directive: `id = "bubbles"
devices = 4
stages = 4
microbatches = 8
strategies = ["1f1b", "zb1p", "dualpipe"]
sweep = { microbatches = [8, 16, 32, 64] }
sweep_values = ["1f1b.bubble_rate", "zb1p.bubble_rate", "dualpipe.bubble_rate"]
show = ["headline", "sweep", "gantt", "summary"]`,
			Change: map[string]string{"p2p_latency": "0.25", "microbatches": "10"},
			Page: &engine.StarterPage{
				Title: "Pipeline bubbles", Description: "How the idle share of a step falls as microbatches are added.", Tag: "training",
				Before: "`sweep` runs the analysis once for each value.",
			},
		},
		{
			Directive: "microbatches = 8\nstrategies = ['1f1b', 'zb1p', 'dualpipe']\noverlapped = 2.5",
			Change:    map[string]string{"strategies": "1f1b,zb1p", "stage_times": "1,2,1,1"},
		},
		{Directive: "strategies = 'dualpipe'\nsweep = { microbatches = [8, 16], devices = [2, 3, 4] }\nsweep_values = 'best_time'\nshow = 'sweep'"},
		{
			Directive: "data = 'data/synthetic-order.csv'",
			Files:     map[string]func(io.Writer) error{"data/synthetic-order.csv": engine.Text(exampleOrder)},
			Change:    map[string]string{"forward": "1.5"},
		},
	}
}
