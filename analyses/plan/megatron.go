package plan

import (
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/shardbook/shardbook/analyses/topology"
)

// MegatronFlags gives the arguments of Megatron-LM's pretrain_gpt.py for the shape, layout and batch, each flag with
// its value. Data, tokenizer and optimizer settings are the caller's to add, and [Estimate.MegatronNotes] lists what
// no flag can express.
func (e *Estimate) MegatronFlags() []string {
	ranks, err := e.Scenario.Ranks()
	if err != nil {
		return nil // only an Estimate made by hand has no placement
	}
	var f flags
	f.model(e.Scenario)
	f.attention(e.Scenario.Model)
	f.experts(e.Scenario.Model)
	f.layout(e, ranks)
	f.precision(e.Scenario)
	f.tuning(e)
	return f
}

type flags []string

func (f *flags) add(name string, value any) { *f = append(*f, fmt.Sprintf("--%s %v", name, value)) }

func (f *flags) addIf(condition bool, name string, value any) {
	if condition {
		f.add(name, value)
	}
}

func (f *flags) set(condition bool, names ...string) {
	for _, name := range names {
		if condition {
			*f = append(*f, "--"+name)
		}
	}
}

func (f *flags) model(s Scenario) {
	model, extras, latent := s.Model, s.Model.Extras, s.Model.Latent
	f.add("num-layers", model.Layers)
	f.add("hidden-size", model.Hidden)
	f.add("ffn-hidden-size", model.FFN)
	f.add("num-attention-heads", model.Heads)
	f.set(model.KVHeads != model.Heads, "group-query-attention")
	f.addIf(model.KVHeads != model.Heads, "num-query-groups", model.KVHeads)
	f.addIf(model.HeadDim*model.Heads != model.Hidden, "kv-channels", model.HeadDim)
	if latent.KVRank > 0 {
		f.set(true, "multi-latent-attention")
		f.addIf(latent.QueryRank > 0, "q-lora-rank", latent.QueryRank)
		f.add("kv-lora-rank", latent.KVRank)
		f.add("qk-head-dim", model.HeadDim)
		f.add("qk-pos-emb-head-dim", latent.RotaryDim)
		f.add("v-head-dim", latent.ValueDim)
	}
	f.set(extras.HeadNorms || latent.KVRank > 0, "qk-layernorm")
	f.set(model.GatedMLP && extras.Activation == "", "swiglu")
	f.set(model.GatedMLP && strings.HasSuffix(extras.Activation, "gelu"), "quick-geglu")
	f.set(extras.Activation == "relu2", "squared-relu")
	f.addIf(!extras.NormBias, "normalization", "RMSNorm")
	f.addIf(extras.Positions == 0, "position-embedding-type", "rope")
	f.set(!extras.MLPBias, "disable-bias-linear")
	f.set(!extras.MLPBias && extras.QKVBias, "add-qkv-bias")
	f.set(!model.TiedEmbeddings, "untie-embeddings-and-output-weights")
	f.add("vocab-size", model.Vocab)
	f.add("seq-length", s.SeqLen)
	f.add("max-position-embeddings", max(s.SeqLen, extras.Positions))
	// The estimate keeps no dropout masks, and Megatron-LM's default is 0.1.
	f.add("attention-dropout", 0)
	f.add("hidden-dropout", 0)
	f.addIf(s.MTPLayers > 0, "mtp-num-layers", s.MTPLayers)
}

func (f *flags) attention(model Shape) {
	if layers := model.census(0, model.Layers); layers[windowedAttention] > 0 && !strings.Contains(model.Mix.Attention, "c") {
		f.add("window-size", fmt.Sprintf("%d,0", model.Mix.Window-1))
		f.addIf(layers[fullAttention] > 0, "window-attn-skip-freq", layerList(model, windowedAttention))
	}
	f.set(model.Mix.OutputGate, "attention-output-gate")
	f.addIf(model.Extras.PerFull == model.Heads, "softmax-type", "learnable") // a sink for each head
}

// layerList writes a Python list that has a 1 for each layer with that part, and else a 0.
func layerList(model Shape, p part) string {
	marks := make([]string, model.Layers)
	for layer := range marks {
		marks[layer] = fmt.Sprint(model.census(layer, layer+1)[p])
	}
	for length := 2; length <= len(marks)/2; length++ {
		if rest := len(marks) % length; slices.Equal(marks[length:], marks[:len(marks)-length]) {
			return `"(` + strings.TrimSuffix(fmt.Sprintf("[%s]*%d+[%s]", strings.Join(marks[:length], ","), len(marks)/length, strings.Join(marks[:rest], ",")), "+[]") + `)"`
		}
	}
	var terms []string
	for mark, count := range runsOf(marks) {
		terms = append(terms, fmt.Sprintf("[%s]*%d", mark, count))
	}
	return `"(` + strings.Join(terms, "+") + `)"`
}

// runsOf yields each run of equal items, with its length.
func runsOf(items []string) iter.Seq2[string, int] {
	return func(yield func(string, int) bool) {
		for start, end := 0, 1; start < len(items); end++ {
			if end == len(items) || items[end] != items[start] {
				if !yield(items[start], end-start) {
					return
				}
				start = end
			}
		}
	}
}

func (f *flags) experts(model Shape) {
	experts, sparse := model.Experts, int(model.census(0, model.Layers)[sparseMLP])
	if sparse == 0 {
		return
	}
	f.add("num-experts", experts.Count)
	f.add("moe-router-topk", experts.PerToken)
	f.add("moe-ffn-hidden-size", experts.FFN)
	f.addIf(experts.SharedFFN > 0, "moe-shared-expert-intermediate-size", experts.SharedFFN)
	f.addIf(sparse < model.Layers, "moe-layer-freq", layerList(model, sparseMLP))
	f.addIf(experts.Hidden > 0, "moe-latent-size", experts.Hidden)
	f.set(experts.PerToken == 1, "moe-router-pre-softmax") // a softmax over one expert has no gradient
	f.add("moe-token-dispatcher-type", "alltoall")
	f.set(true, "moe-grouped-gemm")
}

func (f *flags) layout(e *Estimate, ranks *topology.Layout) {
	s, l := e.Scenario, e.Scenario.Layout
	f.add("tensor-model-parallel-size", l.TP)
	f.add("pipeline-model-parallel-size", l.PP)
	if stages := l.PP * l.VirtualStages; !e.EvenStages() || stages > 1 && s.MTPLayers > 0 {
		f.add("pipeline-model-parallel-layout", stageLayout(s.Model.Layers, s.MTPLayers, stages))
	} else {
		f.addIf(l.VirtualStages > 1, "num-layers-per-virtual-pipeline-stage", s.Model.Layers/stages)
	}
	f.addIf(l.CP > 1, "context-parallel-size", l.CP)
	f.addIf(l.EP > 1, "expert-model-parallel-size", l.EP)
	f.addIf(l.ETP > 0, "expert-tensor-parallel-size", l.ETP)
	f.set(s.SequenceParallel, "sequence-parallel")
	if l.PP > 1 && e.DP > 1 {
		f.set(strings.Index(ranks.Order(), "pp") < strings.Index(ranks.Order(), "dp"), "use-tp-pp-dp-mapping")
	}
	f.add("micro-batch-size", l.MicroBatch)
	f.add("global-batch-size", s.GlobalBatch)
}

// stageLayout writes Megatron-LM's layout string: E is the embedding, t a layer, m a layer
// that predicts a further token, and L the loss.
func stageLayout(layers, mtp, stages int) string {
	written, left := make([]string, stages), layers
	for stage := range written {
		depth := min(left, stageDepth(stage, stages, layers+mtp))
		written[stage], left = strings.Repeat("t", depth), left-depth
	}
	written[0] = "E" + written[0]
	written[stages-1] += strings.Repeat("m", mtp) + "L"
	var layout strings.Builder
	for stage, count := range runsOf(written[:stages-1]) {
		if count > 1 {
			fmt.Fprintf(&layout, "(%s|)*%d,", stage, count)
		} else {
			layout.WriteString(stage + "|")
		}
	}
	return `"` + layout.String() + written[stages-1] + `"`
}

func (f *flags) precision(s Scenario) {
	f.set(true, "bf16")
	sharded := s.Layout.ZeRO > 0
	switch s.Precision {
	case FP8:
		*f = append(*f, "--fp8-format hybrid", "--fp8-recipe tensorwise")
		f.set(sharded, "fp8-param-gather")
	case MXFP8:
		*f = append(*f, "--fp8-format e4m3", "--fp8-recipe mxfp8")
		f.set(sharded, "fp8-param-gather")
		f.set(s.Layout.ZeRO == 1, "reuse-grad-buf-for-mxfp8-param-ag")
	case NVFP4:
		*f = append(*f, "--fp4-format e2m1", "--fp4-recipe nvfp4")
	}
	f.set(s.GradientBytes == 2, "grad-reduce-in-bf16")
	if s.MomentBytes == 2 && sharded {
		*f = append(*f, "--use-precision-aware-optimizer", "--exp-avg-dtype bf16", "--exp-avg-sq-dtype bf16")
	}
}

func (f *flags) tuning(e *Estimate) {
	s := &e.Scenario
	l, overlap := s.Layout, s.Overlap > 0
	f.addIf(!s.FlashAttention && l.CP == 1, "attention-backend", "unfused")
	f.addIf(l.Recompute != RecomputeNone, "recompute-granularity", l.Recompute)
	f.addIf(l.Modules&^(coreAttention|perOp) != 0, "recompute-modules", strings.Join((l.Modules&^perOp).Names(), " "))
	f.addIf(l.Recompute == RecomputeFull, "recompute-method", "uniform")
	f.addIf(l.Recompute == RecomputeFull, "recompute-num-layers", 1)
	f.set(l.ZeRO > 0, "use-distributed-optimizer")
	if l.ZeRO > 1 {
		f.set(true, "use-megatron-fsdp", "no-gradient-accumulation-fusion")
		f.add("data-parallel-sharding-strategy", [...]string{2: "optim_grads", 3: "optim_grads_params"}[l.ZeRO])
		f.add("ckpt-format", "fsdp_dtensor")
	}
	f.set(overlap, "overlap-grad-reduce")
	f.set(overlap && l.ZeRO > 0, "overlap-param-gather")
	f.set(overlap && slices.ContainsFunc(e.Traffic, func(t Traffic) bool { return t.Axis == topology.TP && !t.UsesNetwork }) && s.SequenceParallel, "tp-comm-overlap")
	f.set(s.overlapsExperts(), "overlap-moe-expert-parallel-comm")
}
