package job

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/shardbook/shardbook/analyses/param"
	model "github.com/shardbook/shardbook/analyses/plan"
	"github.com/shardbook/shardbook/analyses/schedule"
)

var titanSchedules = map[schedule.Strategy]string{
	schedule.GPipe: "GPipe", schedule.OneFOneB: "1F1B", schedule.Interleaved: "Interleaved1F1B",
	schedule.ZBV: "ZBVZeroBubble", schedule.DualPipeV: "DualPipeV",
}

// fusedComment lets an export be read as the plan that it came from. Any other configuration has compiled kernels.
const fusedComment = "# The plan assumed fused kernels, which are faster than torchtitan's."

// Torchtitan writes an estimate's scenario as a configuration of torchtitan 0.2, and lists the parts of it that no
// configuration can express. The caller adds data and tokenizer settings.
func Torchtitan(e *model.Estimate, kernels model.Kernels) (text string, caveats []string) {
	w := &titanWriter{Estimate: e}
	w.model()
	w.training()
	w.parallelism()
	w.recompute()
	s := e.Scenario
	if s.Overlap > 0 || s.Precision != model.BF16 {
		w.section("compile")
		if kernels == model.FusedKernels {
			w.text.WriteString(fusedComment + "\n")
		}
		w.add("enable", true)
	}
	w.caveat(s.Overlap == 0, "torchtitan always overlaps its traffic, as overlap = true does.")
	w.caveat(s.Layout.TP > 1 && !s.SequenceParallel, "torchtitan always uses sequence parallelism with tp.")
	w.caveat(!s.FlashAttention, "torchtitan always uses a fused attention kernel.")
	w.caveat(s.GradientBytes == 2 || s.MomentBytes == 2, "torchtitan keeps gradients and Adam's moments in 32 bits.")
	w.caveat(s.MTPLayers > 0, "torchtitan has no multi-token prediction.")
	return strings.TrimPrefix(w.text.String(), "\n"), w.caveats
}

type titanWriter struct {
	*model.Estimate
	text    strings.Builder
	caveats []string
}

func (w *titanWriter) section(name string) { fmt.Fprintf(&w.text, "\n[%s]\n", name) }

func (w *titanWriter) add(key string, value any) {
	fmt.Fprintf(&w.text, "%s = %s\n", key, param.Format(value))
}

func (w *titanWriter) caveat(applies bool, text string) {
	if applies {
		w.caveats = append(w.caveats, text)
	}
}

func (w *titanWriter) model() {
	s := w.Scenario
	w.section("model")
	i := slices.IndexFunc(flavors, func(f flavor) bool { return essence(f.shape()) == essence(s.Model) })
	found := flavor{name: "your_model", flavor: "your_flavor"}
	if i >= 0 {
		found = flavors[i]
	}
	w.caveat(i < 0 || found.name == "llama2", "torchtitan has no flavor with this shape; register one, and write its name and flavor.")
	w.add("name", found.name)
	w.add("flavor", found.flavor)
	if format, ok := map[model.Precision]string{model.FP8: "float8", model.MXFP8: "mx"}[s.Precision]; ok {
		converters := []any{"quantize.linear." + format}
		if s.Model.Experts.Count > 0 {
			converters = append(converters, "quantize.grouped_mm."+format)
		}
		w.add("converters", converters)
		w.section("quantize.linear." + format)
		w.add("filter_fqns", []any{"output", "router.gate"})
		if s.Model.Experts.Count > 0 {
			w.section("quantize.grouped_mm." + format)
			w.add("fqns", []any{"experts"})
		}
	}
	w.caveat(s.Precision == model.NVFP4, "torchtitan 0.2 has no converter for NVFP4, so this runs in bf16.")
}

func (w *titanWriter) training() {
	s := w.Scenario
	local := s.Layout.MicroBatch
	if s.Layout.PP > 1 {
		local *= w.Microbatches
	}
	w.section("training")
	w.add("seq_len", s.SeqLen)
	w.add("local_batch_size", local)
	w.add("global_batch_size", s.GlobalBatch)
}

func (w *titanWriter) parallelism() {
	s, l := w.Scenario, w.Scenario.Layout
	replicas, shards := 1, w.DP
	if l.ZeRO == 0 {
		replicas, shards = w.DP, 1
	} else if w.DP*l.CP == 1 {
		shards = -1 // 1 would turn FSDP, and with it mixed precision, off
	}
	w.section("parallelism")
	w.add("data_parallel_replicate_degree", replicas)
	w.add("data_parallel_shard_degree", shards)
	if l.ZeRO > 0 {
		w.add("fsdp_reshard_after_forward", [...]string{1: "never", 2: "never", 3: "always"}[l.ZeRO])
	}
	w.caveat(l.ZeRO == 1, "torchtitan has no ZeRO 1, so this shards the gradients too, as zero = 2 does.")
	w.caveat(l.ZeRO == 0 && l.TP*l.CP*l.PP*l.EP > 1, "torchtitan runs zero = 0 only without other kinds of parallelism.")
	w.add("tensor_parallel_degree", l.TP)
	if l.TP > 1 && s.Overlap > 0 {
		w.add("enable_async_tensor_parallel", true)
	}
	w.add("context_parallel_degree", l.CP)
	etp := cmp.Or(l.ETP, l.TP)
	if l.EP > 1 {
		w.add("expert_parallel_degree", l.EP)
		w.add("expert_tensor_parallel_degree", etp)
	}
	w.caveat(s.Model.Experts.Count > 0 && etp != l.TP && (etp != 1 || l.EP == 1), "In torchtitan, etp is tp or, with ep, 1.")
	w.add("pipeline_parallel_degree", l.PP)
	if l.PP > 1 {
		w.pipeline()
	}
}

func (w *titanWriter) pipeline() {
	s, l := w.Scenario, w.Scenario.Layout
	name, known := titanSchedules[s.Strategy]
	if !known {
		name = titanSchedules[schedule.OneFOneB]
		if s.Strategy.Interleaves() {
			name = titanSchedules[schedule.Interleaved]
		}
	}
	w.caveat(!known, fmt.Sprintf("This runs %s, not %s.", name, s.Strategy))
	w.add("pipeline_parallel_schedule", name)
	w.add("pipeline_parallel_microbatch_size", l.MicroBatch)
	if stages := l.PP * l.VirtualStages; s.Strategy.Interleaves() && l.VirtualStages != 2 {
		// torchtitan rounds the count of stages up, and may count the embedding and the loss as layers.
		for extra := range 3 {
			layers := s.Model.Layers + extra
			if each := (layers + stages - 1) / stages; (layers+each-1)/each == stages {
				w.add("pipeline_parallel_layers_per_stage", each)
				w.add("pipeline_parallel_first_stage_less_layers", extra/2)
				w.add("pipeline_parallel_last_stage_less_layers", min(1, extra))
				return
			}
		}
		w.caveat(true, fmt.Sprintf("No count of layers for each stage gives %d stages; list them in module_fqns_per_model_part.", stages))
	}
}

func (w *titanWriter) recompute() {
	l := w.Scenario.Layout
	w.section("activation_checkpoint")
	w.add("mode", string(l.Recompute))
	if l.Recompute == model.RecomputeSelective {
		w.add("selective_ac_option", "op")
		w.caveat(!slices.Equal(l.Modules.Names(), []string{"per_op"}), `torchtitan's selective recomputation is recompute_modules = ["per_op"].`)
	}
}
