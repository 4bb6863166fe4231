package plan

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/shardbook/shardbook/analyses/internal/factor"
	"github.com/shardbook/shardbook/analyses/schedule"
	"github.com/shardbook/shardbook/analyses/topology"
)

// A RuleError says why a scenario cannot run.
type RuleError struct {
	Field  string // the one to change, as a directive spells it: "tp", "global_batch"
	Rule   string // what is wrong, in words that suit any scenario
	Reason string // what is wrong with this one, and the fix
}

func (e *RuleError) Error() string { return e.Reason }

func broken(field, rule, format string, args ...any) *RuleError {
	return &RuleError{Field: field, Rule: rule, Reason: fmt.Sprintf(format, args...)}
}

// Limits on a scenario, far above real use. They keep every count within 63 bits.
const (
	MaxLayers    = 1 << 10
	MaxHidden    = 1 << 17
	MaxHeads     = 1 << 12 // and the width of one
	MaxFFN       = 1 << 19
	MaxVocab     = 1 << 24
	MaxExperts   = 1 << 14
	MaxMTPLayers = 16
	MaxLength    = 1 << 24 // tokens of a sequence, and sequences of a batch
)

type bound struct {
	field            string
	value, low, high int
}

func checkBounds(bounds ...bound) error {
	for _, b := range bounds {
		if b.value < b.low || b.value > b.high {
			return broken(b.field, "a size is out of range", "%s must be from %d to %d, not %d", b.field, b.low, b.high, b.value)
		}
	}
	return nil
}

// Check reports, as a *RuleError, a size that no model can have.
func (s Shape) Check() error {
	const rule = "the model's sizes disagree"
	if s.Heads > 0 && s.HeadDim == 0 && s.Hidden%s.Heads != 0 {
		return broken("heads", rule, "%d heads do not divide hidden = %d; change one, or give head_dim", s.Heads, s.Hidden)
	}
	s = s.Filled()
	experts, mix := s.Experts, s.Mix
	windowed, recurrent := when(strings.ContainsAny(mix.Attention, "sc"), 1), when(strings.ContainsAny(mix.Attention, "lm"), 1)
	if err := checkBounds(
		bound{"layers", s.Layers, 1, MaxLayers}, bound{"hidden", s.Hidden, 1, MaxHidden},
		bound{"heads", s.Heads, 1, MaxHeads}, bound{"kv_heads", s.KVHeads, 1, s.Heads},
		bound{"head_dim", s.HeadDim, 1, MaxHeads}, bound{"ffn", s.FFN, 1, MaxFFN}, bound{"vocab", s.Vocab, 1, MaxVocab},
		bound{"experts", experts.Count, 0, MaxExperts},
		bound{"experts_per_token", experts.PerToken, min(1, experts.Count), experts.Count},
		bound{"expert_ffn", experts.FFN, 0, MaxFFN}, bound{"shared_expert_ffn", experts.SharedFFN, 0, MaxFFN},
		bound{"dense_layers", experts.DenseLayers, 0, MaxLayers}, bound{"positions", s.Extras.Positions, 0, MaxLength},
		bound{"kv_lora_rank", s.Latent.KVRank, 0, MaxHidden}, bound{"q_lora_rank", s.Latent.QueryRank, 0, MaxHidden},
		bound{"qk_rope_head_dim", s.Latent.RotaryDim, 0, MaxHeads}, bound{"v_head_dim", s.Latent.ValueDim, 0, MaxHeads},
		bound{"moe_latent_size", experts.Hidden, 0, MaxHidden}, bound{"sliding_window", mix.Window, windowed, math.MaxInt32},
		bound{"a window's kv_heads", mix.WindowKVHeads, 0, s.Heads}, bound{"a window's head_dim", mix.WindowHeadDim, 0, MaxHeads},
		bound{"the state's key heads", mix.KeyHeads, recurrent, MaxHeads}, bound{"the state's key size", mix.KeyDim, recurrent, MaxHeads},
		bound{"the state's value heads", mix.ValueHeads, recurrent, MaxHeads}, bound{"the state's value size", mix.ValueDim, recurrent, MaxHeads},
		bound{"the convolution's width", mix.ConvWidth, 0, MaxHeads},
	); err != nil {
		return err
	}
	if strings.Trim(mix.Attention, "fsclm-") != "" || strings.Trim(mix.MLP, "de-") != "" || s.census(0, s.Layers) == (census{}) {
		return broken("model", rule, "the kinds of layer, %.40q and %.40q, must be letters of fsclm- and of de-, and not all hyphens", mix.Attention, mix.MLP)
	}
	if s.Heads%s.KVHeads != 0 {
		return broken("kv_heads", rule, "kv_heads = %d does not divide the %d heads; %s", s.KVHeads, s.Heads, nearest(s.KVHeads, factor.Divisors(s.Heads)))
	}
	return nil
}

// checkSizes checks what a search does not vary, and that every size is a valid divisor.
func (s Scenario) checkSizes() error {
	if err := s.Model.Check(); err != nil {
		return err
	}
	if s.Strategy != "" && !slices.Contains(schedule.Strategies(), s.Strategy) {
		return broken("strategy", "unknown choice", "there is no strategy %q", s.Strategy)
	}
	l, gpu := s.Layout, s.Cluster.GPU
	if err := checkBounds(
		bound{"nodes", s.Cluster.Nodes, 1, topology.MaxGPUs}, bound{"gpus_per_node", s.Cluster.GPUsPerNode, 1, topology.MaxGPUs},
		bound{"seq_len", s.SeqLen, 1, MaxLength}, bound{"global_batch", s.GlobalBatch, 1, MaxLength},
		bound{"tp", l.TP, 0, MaxHeads}, bound{"pp", l.PP, 0, MaxLayers}, bound{"cp", l.CP, 0, topology.MaxGPUs},
		bound{"ep", l.EP, 0, MaxExperts}, bound{"virtual_stages", l.VirtualStages, 0, MaxLayers},
		bound{"micro_batch", l.MicroBatch, 0, MaxLength}, bound{"zero", l.ZeRO, 0, 3}, bound{"etp", l.ETP, 0, MaxHeads},
		bound{"mtp_layers", s.MTPLayers, 0, MaxMTPLayers}, bound{"link_domain", s.Cluster.LinkDomain, 0, topology.MaxGPUs},
	); err != nil {
		return err
	}
	switch {
	case !slices.Contains([]Recompute{"", RecomputeNone, RecomputeSelective, RecomputeFull}, l.Recompute):
		return broken("recompute", "unknown choice", "recompute must be none, selective or full, not %q", l.Recompute)
	case !slices.Contains([]int{0, 2, 4}, s.GradientBytes):
		return broken("gradient_bytes", "unknown choice", "gradient_bytes must be 2 or 4, not %d", s.GradientBytes)
	case !slices.Contains([]int{0, 2, 4}, s.MomentBytes):
		return broken("moment_bytes", "unknown choice", "moment_bytes must be 2 or 4, not %d", s.MomentBytes)
	case s.Precision.index() < 0:
		return broken("precision", "unknown choice", "precision must be bf16, fp8, mxfp8 or nvfp4, not %q", s.Precision)
	case !(s.Overlap >= 0 && s.Overlap <= 1):
		return broken("overlap_share", "a size is out of range", "the overlap must be from 0 to 1, not %g", s.Overlap)
	case !(min(gpu.TFLOPS, gpu.MemoryGiB, gpu.MemoryGBps, gpu.LinkGBps, gpu.MatmulEfficiency, gpu.AttentionEfficiency, s.Cluster.NetworkGbps) > 0):
		return broken("gpu", "a size is out of range", "every rate, size and efficiency of the GPU and the network must be above 0")
	case gpu.Peak(s.Precision) == 0:
		best := map[bool]Precision{true: FP8, false: BF16}[gpu.Peak(FP8) > 0]
		return broken("precision", "the GPU lacks the format", "%s has no %s arithmetic; set precision = %q, or choose a newer gpu", gpu.product.name, s.Precision, best)
	}
	s.Layout = Layout{}
	_, err := s.Ranks()
	return placementError(err)
}

// checkVirtualStages takes a layout as written, since filling it in drops them where there is no pipeline.
func (l Layout) checkVirtualStages() error {
	if l.VirtualStages > 1 && l.PP <= 1 {
		return broken("virtual_stages", "virtual stages need a pipeline",
			"virtual_stages = %d needs a pipeline; raise pp above 1, or set virtual_stages = 1", l.VirtualStages)
	}
	return nil
}

// checkSplit checks tp, pp, cp and ep against Megatron-LM's rules, and places the ranks.
func (s *Scenario) checkSplit() (*topology.Layout, error) {
	l, model, gpus := s.Layout, &s.Model, s.Cluster.GPUs()
	switch instance := l.TP * l.CP * l.PP; {
	case model.Heads%l.TP != 0:
		return nil, broken("tp", "tp does not divide the heads",
			"tp = %d does not divide the model's %d heads; %s", l.TP, model.Heads, nearest(l.TP, factor.Divisors(model.Heads)))
	case model.KVHeads%l.TP != 0 && l.TP%model.KVHeads != 0:
		return nil, broken("tp", "tp does not suit the key-value heads",
			"tp = %d is neither a divisor nor a multiple of the %d key-value heads; %s", l.TP, model.KVHeads, nearest(l.TP, factor.Divisors(model.KVHeads)))
	case l.PP > model.Layers:
		return nil, broken("pp", "more stages than layers", "pp = %d is more than the model's %d layers; lower it", l.PP, model.Layers)
	case l.CP > 1 && s.SeqLen%(2*l.CP) != 0:
		return nil, broken("cp", "2 × cp does not divide the sequence",
			"cp = %d needs a seq_len that is a multiple of %d, which %d is not", l.CP, 2*l.CP, s.SeqLen)
	case l.EP > 1 && model.Experts.Count == 0:
		return nil, broken("ep", "the model has no experts", "ep = %d needs a model with experts; set ep = 1, or give experts", l.EP)
	case model.Experts.Count%l.EP != 0:
		return nil, broken("ep", "ep does not divide the experts",
			"ep = %d does not divide the %d experts; %s", l.EP, model.Experts.Count, nearest(l.EP, factor.Divisors(model.Experts.Count)))
	case gpus%instance != 0:
		step := instance / factor.GCD(instance, s.Cluster.GPUsPerNode)
		return nil, broken("nodes", "tp × cp × pp does not divide the GPUs",
			"tp × cp × pp = %d does not divide the %d GPUs; change one of them, or try nodes = %d", instance, gpus, (s.Cluster.Nodes/step+1)*step)
	}
	ranks, err := s.Ranks()
	return ranks, placementError(err)
}

func placementError(err error) error {
	if placement, ok := errors.AsType[*topology.ConfigError](err); ok {
		return &RuleError{Field: placement.Field, Rule: "the ranks cannot be placed in this order", Reason: placement.Reason}
	}
	return err
}

// checkMegatron finds what Megatron-LM refuses and other frameworks may run, such as a tensor that
// cannot be cut evenly. Such a layout is estimated, but no search offers it.
func (s *Scenario) checkMegatron() error {
	l, model := &s.Layout, &s.Model
	switch sparse := model.Experts.Count > 0; {
	case l.CP > 1 && !s.FlashAttention:
		return broken("cp", "cp needs flash attention", "cp = %d needs flash_attention", l.CP)
	case sparse && l.TP > 1 && !s.SequenceParallel:
		return broken("tp", "with experts, tp needs sequence parallelism", "with experts, tp = %d needs sequence_parallel", l.TP)
	case sparse && l.expertTP() > 1 && model.Extras.MLPBias:
		return broken("etp", "experts with biases cannot be cut", "experts that have biases need etp = 1")
	}
	layers := model.census(0, s.depth())
	for _, c := range [...]struct {
		key, what  string
		size, gpus int
	}{
		{"tp", "the MLP's width", when(layers[plainMLP] > 0, model.FFN), l.TP},
		{"tp", "the shared experts' width", model.Experts.SharedFFN, l.TP},
		{"etp", "an expert's width", model.Experts.FFN, l.expertTP()},
		{"tp", "seq_len / cp", when(s.SequenceParallel, s.SeqLen/l.CP), l.TP},
		{"tp", "the state's key heads", model.Mix.KeyHeads, l.TP},
	} {
		if c.size%c.gpus != 0 {
			return broken(c.key, c.key+" does not divide "+c.what, "%s = %d does not divide %s, %d; %s", c.key, c.gpus, c.what, c.size, nearest(c.gpus, factor.Divisors(c.size)))
		}
	}
	return nil
}

// checkBatch checks the batch and the virtual stages against the rules, given a valid split.
func (s *Scenario) checkBatch() error {
	l := s.Layout
	if round := s.dp() * l.MicroBatch; s.GlobalBatch%round != 0 {
		return broken("global_batch", "dp × micro_batch does not divide the global batch",
			"global_batch = %d is not a multiple of dp × micro_batch = %d × %d; try %d", s.GlobalBatch, s.dp(), l.MicroBatch, (s.GlobalBatch/round+1)*round)
	}
	// The embedding and the loss may each take the place of a layer, as in Llama 3.
	if l.PP*l.VirtualStages > s.depth()+2 {
		return broken("virtual_stages", "more stages than layers",
			"%d × %d stages are more than the model's %d layers; lower pp or virtual_stages", l.PP, l.VirtualStages, s.Model.Layers)
	}
	if m := s.microbatches(); s.Strategy.Interleaves() && l.VirtualStages > 1 && m%l.PP != 0 {
		return broken("virtual_stages", "interleaving needs pp to divide the micro-batches",
			"interleaving needs a multiple of pp = %d micro-batches, and there are %d; set virtual_stages = 1, or try global_batch = %d",
			l.PP, m, (m/l.PP+1)*l.PP*s.dp()*l.MicroBatch)
	}
	return nil
}

// nearest suggests the choices on either side of a value. They are ascending, from 1.
func nearest(value int, choices []int) string {
	above, _ := slices.BinarySearch(choices, value)
	if above == len(choices) {
		return fmt.Sprintf("try %d", choices[above-1])
	}
	return fmt.Sprintf("try %d or %d", choices[above-1], choices[above])
}
