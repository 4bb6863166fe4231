package plan

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/shardbook/shardbook/analyses/diag"
	"github.com/shardbook/shardbook/analyses/internal/prose"
	"github.com/shardbook/shardbook/analyses/param"
	model "github.com/shardbook/shardbook/analyses/plan"
	"github.com/shardbook/shardbook/analyses/schedule"
	"github.com/shardbook/shardbook/analyses/topology"
)

// A subject is the scenario that the parameters describe, and what to call its parts.
type subject struct {
	model.Scenario
	modelName, gpuName string
	doubts, defaults   []string
	mtpLayers          int // that the model was published with
	kernels            model.Kernels
}

// An override is a parameter that, where given, replaces a part of a built-in model or GPU.
type override[T comparable] struct {
	name  string
	field *T
}

func sizesOf(s *model.Shape) []override[int] {
	return []override[int]{
		{"layers", &s.Layers}, {"hidden", &s.Hidden}, {"heads", &s.Heads}, {"kv_heads", &s.KVHeads}, {"head_dim", &s.HeadDim},
		{"ffn", &s.FFN}, {"vocab", &s.Vocab}, {"experts", &s.Experts.Count}, {"experts_per_token", &s.Experts.PerToken},
		{"expert_ffn", &s.Experts.FFN}, {"shared_expert_ffn", &s.Experts.SharedFFN}, {"dense_layers", &s.Experts.DenseLayers},
	}
}

func switchesOf(s *model.Shape) []override[bool] {
	return []override[bool]{{"gated_mlp", &s.GatedMLP}, {"tied_embeddings", &s.TiedEmbeddings}}
}

func datasheetOf(g *model.GPU) []override[float64] {
	return []override[float64]{
		{"gpu_tflops", &g.TFLOPS}, {"gpu_memory_gib", &g.MemoryGiB}, {"gpu_memory_gb_per_s", &g.MemoryGBps}, {"gpu_link_gb_per_s", &g.LinkGBps},
	}
}

func nodeOf(c *model.Cluster) []override[int] {
	return []override[int]{{"gpus_per_node", &c.GPUsPerNode}, {"link_domain", &c.LinkDomain}}
}

func networkOf(c *model.Cluster) []override[float64] {
	return []override[float64]{{"inter_node_gbps", &c.NetworkGbps}}
}

func efficienciesOf(g *model.GPU) []override[float64] {
	return []override[float64]{{"matmul_efficiency", &g.MatmulEfficiency}, {"attention_efficiency", &g.AttentionEfficiency}}
}

func apply[T comparable](p param.Set, overrides []override[T]) {
	for _, o := range overrides {
		if p.Has(o.name) {
			*o.field = p.Raw(o.name).(T)
		}
	}
}

func entries[T comparable](overrides []override[T]) (table param.Table) {
	for _, o := range overrides {
		table = append(table, param.Entry{Key: o.name, Value: *o.field})
	}
	return table
}

// workedOut gives the values of the parameters that were left to the model, the GPU or the layout.
func (a *analysis) workedOut(p param.Set) param.Table {
	s := a.Scenario
	shape, gpu := &s.Model, &s.Cluster.GPU
	all := slices.Concat(entries(sizesOf(shape)), entries(switchesOf(shape)), entries(datasheetOf(gpu)), entries(efficienciesOf(gpu)),
		entries(nodeOf(&s.Cluster)), entries(networkOf(&s.Cluster)), param.Table{{Key: "kernels", Value: string(a.asked.kernels)}})
	if shape.Experts.Count == 0 {
		all = all.Without("experts_per_token", "expert_ffn")
	}
	if !p.Has("hidden") {
		all = append(all, param.Entry{Key: "model", Value: defaultModel})
	}
	if !p.Bool("search") {
		all = append(all, param.Entry{Key: "strategy", Value: string(s.Strategy)})
		if shape.Experts.Count > 0 {
			all = append(all, param.Entry{Key: "etp", Value: a.ranks.Size(topology.ETP)})
		}
	}
	return slices.DeleteFunc(all, func(e param.Entry) bool { return p.Has(e.Key) })
}

func describe(p param.Set, file *config) (*subject, error) {
	modules, _ := model.ModulesNamed(p.Texts("recompute_modules")...) // all are among the choices
	s := &subject{Scenario: model.Scenario{
		Layout: model.Layout{
			TP: p.Int("tp"), PP: p.Int("pp"), CP: p.Int("cp"), EP: p.Int("ep"), ETP: p.Int("etp"), VirtualStages: p.Int("virtual_stages"),
			MicroBatch: p.Int("micro_batch"), Recompute: model.Recompute(p.Text("recompute")), Modules: modules, ZeRO: p.Int("zero"),
		},
		SeqLen: p.Int("seq_len"), GlobalBatch: p.Int("global_batch"), Strategy: schedule.Strategy(p.Text("strategy")),
		SequenceParallel: p.Bool("sequence_parallel"), FlashAttention: p.Bool("flash_attention"),
		GradientBytes: p.Int("gradient_bytes"), MomentBytes: p.Int("moment_bytes"),
		Precision: model.Precision(p.Text("precision")), MTPLayers: p.Int("mtp_layers"),
	}}
	if p.Bool("overlap") {
		s.Overlap = p.Float("overlap_share")
	}
	s.chooseCluster(p)
	return s, s.chooseModel(p, file)
}

func (s *subject) chooseCluster(p param.Set) {
	c := &s.Cluster
	*c, _ = model.ClusterOf(p.Text("gpu"), p.Int("nodes")) // one of the choices
	c.Order, s.gpuName = p.Text("order"), strings.ToUpper(p.Text("gpu"))
	apply(p, networkOf(c))
	apply(p, nodeOf(c))
	if !p.Has("link_domain") {
		c.LinkDomain = max(1, c.LinkDomain/c.GPUsPerNode) * c.GPUsPerNode
	}
	s.kernels = kernelsOf(p)
	c.GPU = c.GPU.WithKernels(s.kernels)
	builtIn := c.GPU
	if apply(p, datasheetOf(&c.GPU)); c.GPU != builtIn {
		s.gpuName = "custom"
	}
	apply(p, efficienciesOf(&c.GPU))
}

// kernelsOf infers the software from the other keys, unless it is given. A run that overlaps traffic or trains below
// 16 bits uses current software, and only torchtitan has per_op.
func kernelsOf(p param.Set) model.Kernels {
	switch {
	case p.Has("kernels"):
		return model.Kernels(p.Text("kernels"))
	case slices.Contains(p.Texts("recompute_modules"), "per_op"):
		return model.CompiledKernels
	case p.Bool("overlap") || p.Text("precision") != string(model.BF16):
		return model.FusedKernels
	}
	return model.PlainKernels
}

var publishedMTPLayers = map[string]int{"deepseek-v3": 1, "glm-4.5-air": 1}

func (s *subject) chooseModel(p param.Set, file *config) error {
	name := strings.ToLower(cmp.Or(p.Text("model"), defaultModel))
	base, builtIn := model.ModelNamed(name)
	switch {
	case !p.Has("model") && p.Has("hidden"):
		if !p.Has("layers") || !p.Has("heads") {
			return diag.Key("hidden", "a model described by its shape needs layers, hidden and heads; give all three, or name a model to start from")
		}
		if base = (model.Shape{Vocab: defaultVocab}); file != nil { // from a job
			base = file.Shape
		}
	case builtIn:
		s.modelName, s.mtpLayers = name, publishedMTPLayers[name]
	case file != nil:
		if missing := slices.DeleteFunc(slices.Clone(file.Needs), p.Has); len(missing) > 0 {
			return diag.Key("model", "%s %s; write %s beside model", path.Base(p.Text("model")), file.Gap, prose.List(missing, "and"))
		}
		base, s.doubts, s.defaults, s.mtpLayers = file.Shape, slices.Clone(file.Doubts), file.Defaults, file.MTPLayers
	default:
		return unknownModel(p.Text("model"))
	}
	s.Model = base
	apply(p, sizesOf(&s.Model))
	apply(p, switchesOf(&s.Model))
	experts := &s.Model.Experts
	experts.PerToken = cmp.Or(experts.PerToken, min(2, experts.Count))
	if s.modelName != "" && s.Model.Filled() != base.Filled() {
		s.modelName = "an altered " + s.modelName
	}
	return nil
}
