package plan

import (
	"fmt"
	"slices"
	"strings"

	model "github.com/shardbook/shardbook/analyses/plan"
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
	if kinds := layerKinds(shape); kinds != "" {
		add("Layers", "%s", kinds)
	}
	if s.MTPLayers > 0 {
		add("Multi-token prediction", "%s, in the time and memory but not in the parameters", units.Count(s.MTPLayers, "more layer"))
	}
	if experts := shape.Experts; experts.Count > 0 {
		add("Experts", "%d of width %d, %d for each token; %s parameters active", experts.Count, experts.FFN, experts.PerToken, whole(shape.ActiveParameters()))
	}
	add("Batch", "%s tokens a step; %d × %d sequences on each replica", whole(int64(s.GlobalBatch)*int64(s.SeqLen)), a.Microbatches, s.Layout.MicroBatch)
	if s.Layout.PP > 1 {
		narrowed := s.Strategy == schedule.DualPipe && s.Precision != model.BF16 && slices.Contains(s.Layout.Modules.Names(), "moe_act")
		add("Schedule", "%s%s", s.Strategy, either(narrowed, ", which keeps the input of moe_act in FP8, as DeepSeek does", ""))
	}
	add("GPU", "%s in %s, %s at %s", units.Format(gpu.Peak(s.Precision), "TFLOP/s"), s.Precision, units.Format(gpu.MemoryGiB, "GiB"), units.Format(gpu.MemoryGBps, "GB/s"))
	add("Kernels", "%s: matrix products at %s of the 16-bit peak, flash attention at %s", kernelNames[a.asked.kernels],
		units.Format(gpu.MatmulEfficiency, units.Fraction), units.Format(gpu.AttentionEfficiency, units.Fraction))
	add("Links", "%s inside %s, %s per GPU beyond it; ranks ordered %s", units.Format(gpu.LinkGBps, "GB/s"),
		either(s.Cluster.LinkDomain == s.Cluster.GPUsPerNode, "a node", fmt.Sprintf("a link domain of %d GPUs, of which the run takes %d", s.Cluster.LinkDomain, min(a.LinkDomain, s.Cluster.GPUs()))),
		units.Format(s.Cluster.NetworkGbps, "Gb/s"), a.ranks.Order())
	add("Overlap", "%s", either(s.Overlap > 0, "up to "+units.Format(s.Overlap, units.Fraction)+" of traffic hidden", "none, except for ZeRO 2 and 3"))
	add("Precision", "matrix products in %s, %d-bit gradients, Adam with %d-bit moments", s.Precision, 8*s.GradientBytes, 8*s.MomentBytes)
	return table
}

var kernelNames = map[model.Kernels]string{
	model.PlainKernels: "plain PyTorch kernels", model.CompiledKernels: "compiled kernels", model.FusedKernels: "fused kernels",
}

// layerKinds counts the layers of each kind, for a model that has several.
func layerKinds(shape model.Shape) string {
	var kinds []string
	add := func(pattern, letter, name string) {
		if pattern == "" {
			return
		}
		if n := strings.Count(strings.Repeat(pattern, shape.Layers/len(pattern)+1)[:shape.Layers], letter); n > 0 {
			kinds = append(kinds, fmt.Sprint(n, " with ", name))
		}
	}
	mix := shape.Mix
	add(mix.Attention, "f", "full attention")
	add(mix.Attention, "s", fmt.Sprint("a sliding window of ", mix.Window))
	add(mix.Attention, "c", fmt.Sprint("attention in chunks of ", mix.Window))
	add(mix.Attention, "l", "linear attention")
	add(mix.Attention, "m", "Mamba")
	if shape.Experts.Count > 0 && shape.Experts.DenseLayers == 0 {
		add(mix.MLP, "d", "a dense MLP")
		add(mix.MLP, "e", "experts")
	}
	return strings.Join(kinds, ", ")
}

func (a *analysis) assumptionsBlocks() []report.Block {
	return []report.Block{{
		Title: "Assumptions", Table: a.assumptionsTable(), Folded: true,
		Caption: "This is an estimate. " + a.RangeBasis() + " MFU counts attention as if unmasked, and leaves recomputation out.",
	}}
}

func (a *analysis) megatronBlocks() []report.Block {
	environment, caveats := a.MegatronNotes()
	return []report.Block{{
		Title: "Megatron-LM flags", Folded: true,
		Text: strings.Join(append([]string{"These are for pretrain_gpt.py. Add your data, tokenizer and optimizer settings."}, caveats...), "\n\n"),
		Code: strings.Join(append(environment, "MEGATRON_ARGS=(\n  "+strings.Join(a.MegatronFlags(), "\n  ")+"\n)"), "\n"),
	}}
}
