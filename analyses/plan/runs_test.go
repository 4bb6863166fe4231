package plan

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/shardbook/shardbook/analyses/internal/enginetest"
)

// A run is one published measurement.
type run struct {
	Source, Sweep, Quality string
	MemoryKind             string `json:"memory_kind"`
	// Score is nil in the older collection.
	Score   *bool
	Details struct {
		Note         string
		NewerRelease string `json:"newer_release"`
	}
	Measured struct {
		OOM       bool
		Seconds   float64 `json:"step_time_s"`
		MemoryGiB float64 `json:"peak_memory_gib"`
	}
	Params runParams

	stage *stage
}

type runParams struct {
	Layers, Hidden, Heads, FFN, Vocab, Experts, Nodes, TP, PP, CP, EP, ETP, Zero int

	Model, GPU       string
	Precision        Precision
	Recompute        Recompute
	Overlap          bool
	Modules          []string `json:"recompute_modules"`
	KVHeads          int      `json:"kv_heads"`
	PerToken         int      `json:"experts_per_token"`
	ExpertFFN        int      `json:"expert_ffn"`
	SharedFFN        int      `json:"shared_expert_ffn"`
	DenseLayers      int      `json:"dense_layers"`
	MTPLayers        int      `json:"mtp_layers"`
	Gated            bool     `json:"gated_mlp"`
	Tied             bool     `json:"tied_embeddings"`
	SeqLen           int      `json:"seq_len"`
	GPUsPerNode      int      `json:"gpus_per_node"`
	Gbps             float64  `json:"inter_node_gbps"`
	MemoryGiB        float64  `json:"gpu_memory_gib"`
	MemoryGBps       float64  `json:"gpu_memory_gb_per_s"`
	VirtualStages    int      `json:"virtual_stages"`
	MicroBatch       int      `json:"micro_batch"`
	GlobalBatch      int      `json:"global_batch"`
	GradientBytes    int      `json:"gradient_bytes"`
	SequenceParallel bool     `json:"sequence_parallel"`
	Flash            bool     `json:"flash_attention"`
}

func (p *runParams) scenario() Scenario {
	m, _ := ModelNamed(p.Model)
	for field, value := range map[*int]int{
		&m.Layers: p.Layers, &m.Hidden: p.Hidden, &m.Heads: p.Heads, &m.KVHeads: p.KVHeads, &m.FFN: p.FFN, &m.Vocab: p.Vocab,
		&m.Experts.Count: p.Experts, &m.Experts.PerToken: p.PerToken, &m.Experts.FFN: p.ExpertFFN,
		&m.Experts.SharedFFN: p.SharedFFN, &m.Experts.DenseLayers: p.DenseLayers,
	} {
		*field = cmp.Or(value, *field)
	}
	m.GatedMLP, m.TiedEmbeddings = m.GatedMLP || p.Gated, m.TiedEmbeddings || p.Tied
	c, _ := ClusterOf(p.GPU, p.Nodes)
	c.GPUsPerNode, c.NetworkGbps = p.GPUsPerNode, p.Gbps
	c.GPU.MemoryGiB, c.GPU.MemoryGBps = cmp.Or(p.MemoryGiB, c.GPU.MemoryGiB), cmp.Or(p.MemoryGBps, c.GPU.MemoryGBps)
	if slices.Contains(p.Modules, "per_op") {
		c.GPU = c.GPU.WithKernels(CompiledKernels)
	} else if p.Overlap || cmp.Or(p.Precision, BF16) != BF16 {
		c.GPU = c.GPU.WithKernels(FusedKernels)
	}
	modules, _ := ModulesNamed(p.Modules...)
	return Scenario{
		Model: m, Cluster: c, SeqLen: p.SeqLen, GlobalBatch: p.GlobalBatch, SequenceParallel: p.SequenceParallel, FlashAttention: p.Flash,
		Layout: Layout{
			TP: p.TP, PP: p.PP, CP: p.CP, EP: p.EP, ETP: p.ETP, VirtualStages: p.VirtualStages, MicroBatch: p.MicroBatch,
			Recompute: p.Recompute, Modules: modules, ZeRO: p.Zero,
		},
		Overlap: when(p.Overlap, UsualOverlap), GradientBytes: p.GradientBytes, Precision: p.Precision, MTPLayers: p.MTPLayers,
	}
}

func measuredRuns(t *testing.T) (all []*run) {
	t.Helper()
	for _, file := range []string{"reference/plan-runs.json", "reference/plan-runs-2.json"} {
		var runs []*run
		if err := json.Unmarshal(enginetest.Corpus(t, file), &runs); err != nil {
			t.Fatal(err)
		}
		all = append(all, runs...)
	}
	for _, r := range all {
		r.Params.Overlap = r.Params.Overlap || r.tuned()
		var err error
		if r.stage, err = r.Params.scenario().prepare(); err != nil {
			t.Fatalf("%s: %v", r.Sweep, err)
		}
	}
	return all
}

func (r *run) older() bool { return r.Score == nil }

// The older runs whose layouts are partly guessed are the tuned ones, and are estimated with overlap on.
func (r *run) tuned() bool     { return r.older() && r.Quality == "assumed" }
func (r *run) timed() bool     { return !r.Measured.OOM }
func (r *run) clean() bool     { return r.older() && r.Quality == "clean" && r.timed() }
func (r *run) scored() bool    { return !r.older() && *r.Score }
func (r *run) sound() bool     { return r.clean() || r.scored() }
func (r *run) allocated() bool { return r.MemoryKind == "allocated" }
func (r *run) sparse() bool    { return r.stage.Model.Experts.Count > 0 }
func (r *run) dense() bool     { return !r.sparse() }

func (r *run) source() string { return r.Source }
func (r *run) gpu() string    { return r.Params.GPU }

// model names a model by its width, so that it is the same with fewer layers.
func (r *run) model() string {
	m := &r.stage.Model
	return fmt.Sprint(m.Hidden, "/", m.FFN, "/", m.Experts.Count)
}

// under gives the run's stage with other constants.
func (r *run) under(c *constants) *stage {
	s, scenario := *r.stage, *r.stage.Scenario
	scenario.Cluster.GPU = c.withEfficiencies(scenario.Cluster.GPU)
	s.Scenario, s.constants = &scenario, c
	return &s
}

// asRun is under, with the kernels that the run is known to have had, which its keys do not say.
func (r *run) asRun(c *constants) *stage {
	s := r.under(c)
	if strings.Contains(r.Source, "torch") {
		s.Cluster.GPU = c.withEfficiencies(s.Cluster.GPU.WithKernels(CompiledKernels))
	}
	return s
}

func (r *run) estimate(c *constants) *Estimate { return r.under(c).estimate() }

func only(runs []*run, keep ...func(*run) bool) []*run {
	return slices.DeleteFunc(slices.Clone(runs), func(r *run) bool {
		return slices.ContainsFunc(keep, func(keep func(*run) bool) bool { return !keep(r) })
	})
}

func from(source string) func(*run) bool { return func(r *run) bool { return r.Source == source } }

func distinct(runs []*run, name func(*run) string) []string {
	var names []string
	for _, r := range runs {
		names = append(names, name(r))
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func quantile[T any](items []T, q float64, measure func(T) float64) float64 {
	if len(items) == 0 {
		return math.NaN()
	}
	values := make([]float64, len(items))
	for i, item := range items {
		values[i] = measure(item)
	}
	slices.Sort(values)
	at := q * float64(len(values)-1)
	below := values[int(at)]
	return below + (at-math.Floor(at))*(values[int(math.Ceil(at))]-below)
}
