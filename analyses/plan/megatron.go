package plan

import (
	"fmt"
	"strings"

	"github.com/shardbook/shardbook/analyses/topology"
)

// MegatronFlags gives the arguments of Megatron-LM's pretrain_gpt.py for the shape, layout and
// batch, each flag with its value. Data, tokenizer and optimizer settings are the caller's to add,
// and no flag chooses a strategy other than 1F1B, plain or interleaved.
func (e *Estimate) MegatronFlags() []string {
	ranks, err := e.Scenario.Ranks()
	if err != nil {
		return nil // only an Estimate made by hand has no placement
	}
	var f flags
	f.model(e.Scenario)
	f.experts(e.Scenario.Model)
	f.layout(e, ranks)
	f.tuning(e.Scenario, ranks)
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
	f.set(model.GatedMLP, "swiglu")
	f.addIf(!extras.NormBias, "normalization", "RMSNorm")
	f.addIf(extras.Positions == 0, "position-embedding-type", "rope")
	f.set(!extras.MLPBias, "disable-bias-linear")
	f.set(!extras.MLPBias && extras.QKVBias, "add-qkv-bias")
	f.set(!model.TiedEmbeddings, "untie-embeddings-and-output-weights")
	f.add("vocab-size", model.Vocab)
	f.add("seq-length", s.SeqLen)
	f.add("max-position-embeddings", max(s.SeqLen, extras.Positions))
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
	f.addIf(sparse < model.Layers, "moe-layer-freq", fmt.Sprintf(`"([0]*%d+[1]*%d)"`, model.Layers-sparse, sparse))
	f.add("moe-token-dispatcher-type", "alltoall")
	f.set(true, "moe-grouped-gemm")
}

func (f *flags) layout(e *Estimate, ranks *topology.Layout) {
	s, l := e.Scenario, e.Scenario.Layout
	f.add("tensor-model-parallel-size", l.TP)
	f.add("pipeline-model-parallel-size", l.PP)
	f.addIf(!e.EvenStages(), "pipeline-model-parallel-layout", unevenStages(s.Model.Layers, l.PP*l.VirtualStages))
	f.addIf(e.EvenStages() && l.VirtualStages > 1, "num-layers-per-virtual-pipeline-stage", s.Model.Layers/(l.PP*l.VirtualStages))
	f.addIf(l.CP > 1, "context-parallel-size", l.CP)
	f.addIf(l.EP > 1, "expert-model-parallel-size", l.EP)
	f.set(s.SequenceParallel, "sequence-parallel")
	if l.PP > 1 && e.DP > 1 {
		f.set(strings.Index(ranks.Order(), "pp") < strings.Index(ranks.Order(), "dp"), "use-tp-pp-dp-mapping")
	}
	f.add("micro-batch-size", l.MicroBatch)
	f.add("global-batch-size", s.GlobalBatch)
}

// unevenStages writes Megatron-LM's layout string: E is the embedding, t a layer and L the loss.
// The stages that get a layer less are the last ones and the first, which have other work.
func unevenStages(layers, stages int) string {
	most := (layers + stages - 1) / stages
	short := most*stages - layers
	firstShort := min(1, max(0, short-1))
	stage := func(layers int) string {
		if layers < 3 {
			return strings.Repeat("t", layers)
		}
		return fmt.Sprintf("t*%d", layers)
	}
	run := func(count, layers int) string {
		if count < 2 {
			return strings.Repeat(stage(layers)+"|", max(0, count))
		}
		return fmt.Sprintf("(%s|)*%d,", strings.Repeat("t", layers), count)
	}
	return `"E` + stage(most-firstShort) + "|" + run(stages-1-short+firstShort, most) +
		run(short-firstShort-1, most-1) + stage(most-1) + `L"`
}

func (f *flags) tuning(s Scenario, ranks *topology.Layout) {
	l, overlap := s.Layout, s.Overlap > 0
	f.set(true, "bf16")
	f.set(s.GradientBytes == 2, "grad-reduce-in-bf16")
	f.addIf(!s.FlashAttention, "attention-backend", "unfused")
	f.addIf(l.Recompute != RecomputeNone, "recompute-granularity", l.Recompute)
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
	f.set(overlap && s.SequenceParallel && !ranks.CrossesNodes(topology.TP), "tp-comm-overlap")
}
