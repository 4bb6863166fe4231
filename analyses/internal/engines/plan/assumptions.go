package plan

import (
	"fmt"
	"strings"

	"github.com/shardbook/shardbook/analyses/report"
	"github.com/shardbook/shardbook/analyses/schedule"
	"github.com/shardbook/shardbook/analyses/units"
)

func (a *analysis) assumptionsTable() *report.Table {
	s, shape, gpu := a.Scenario, a.Scenario.Model, a.Scenario.Cluster.GPU
	whole := func(n int64) string { return units.Format(float64(n), "") }
	either := func(condition bool, yes, no string) string {
		if condition {
			return yes
		}
		return no
	}
	table := &report.Table{Columns: []report.Column{{Name: "item", Label: "Item"}, {Name: "value", Label: "Taken as"}}}
	add := func(item, format string, args ...any) { table.Add(item, fmt.Sprintf(format, args...)) }

	add("Parameters", "%s", whole(shape.Parameters()))
	add("Shape", "%d layers, hidden %d, %d heads (%s), %s MLP of %d, vocabulary %d (%s)", shape.Layers, shape.Hidden, shape.Heads,
		either(shape.Latent.KVRank > 0, "latent attention", fmt.Sprintf("%d key-value", shape.KVHeads)),
		either(shape.GatedMLP, "gated", "plain"), shape.FFN, shape.Vocab, either(shape.TiedEmbeddings, "tied", "untied"))
	if experts := shape.Experts; experts.Count > 0 {
		add("Experts", "%d of width %d, %d for each token; %s parameters active", experts.Count, experts.FFN, experts.PerToken, whole(shape.ActiveParameters()))
	}
	add("Batch", "%s tokens a step; %d × %d sequences on each replica", whole(int64(s.GlobalBatch)*int64(s.SeqLen)), a.Microbatches, s.Layout.MicroBatch)
	if s.Layout.PP > 1 {
		add("Schedule", "%s", s.Strategy)
	}
	add("GPU", "%s, %s at %s", units.Format(gpu.TFLOPS, "TFLOP/s"), units.Format(gpu.MemoryGiB, "GiB"), units.Format(gpu.MemoryGBps, "GB/s"))
	add("Kernels", "matrix products at %s of peak, flash attention at %s",
		units.Format(gpu.MatmulEfficiency, units.Fraction), units.Format(gpu.AttentionEfficiency, units.Fraction))
	add("Links", "%s inside a node, %s per GPU between nodes; ranks ordered %s",
		units.Format(gpu.LinkGBps, "GB/s"), units.Format(s.Cluster.NetworkGbps, "Gb/s"), a.ranks.Order())
	add("Overlap", "%s", either(s.Overlap > 0, "up to "+units.Format(s.Overlap, units.Fraction)+" of traffic hidden", "none, but for ZeRO 2 and 3"))
	add("Precision", "16-bit weights and activations, Adam with 32-bit state")
	return table
}

func (a *analysis) assumptionsBlocks() []report.Block {
	return []report.Block{{
		Title: "Assumptions", Table: a.assumptionsTable(), Folded: true,
		Caption: "This is an estimate. Nine in ten published runs of dense models fell in the likely range, each estimated without its own source. " +
			"MFU counts attention as if unmasked, and leaves recomputation out.",
	}}
}

func (a *analysis) megatronBlocks() []report.Block {
	caption := []string{"For pretrain_gpt.py. Add your data, tokenizer and optimizer settings."}
	caveat := func(applies bool, text string) {
		if applies {
			caption = append(caption, text)
		}
	}
	s := a.Scenario
	caveat(s.Strategy != schedule.OneFOneB && s.Strategy != schedule.Interleaved, fmt.Sprintf("These flags run 1F1B, not %s.", s.Strategy))
	caveat(s.Layout.ZeRO > 1 && s.Layout.PP > 1, "Check that your version runs FSDP in a pipeline.")
	caveat(s.Model.Experts.Count > 0 && s.Layout.TP > 1 && !s.SequenceParallel, "With experts and tp, Megatron-LM wants sequence_parallel.")
	caveat(!a.ranks.MegatronAccepts(), `Megatron-LM refuses this order of ranks; set order = "megatron".`)
	return []report.Block{{Title: "Megatron-LM flags", Code: strings.Join(a.MegatronFlags(), " \\\n"), Caption: strings.Join(caption, " "), Folded: true}}
}
