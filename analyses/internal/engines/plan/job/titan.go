//go:build !wasip1

package job

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/shardbook/shardbook/analyses/diag"
	"github.com/shardbook/shardbook/analyses/param"
	model "github.com/shardbook/shardbook/analyses/plan"
	"github.com/shardbook/shardbook/analyses/schedule"
)

var titanSigns = []string{
	"model.flavor", "training.seq_len", "training.local_batch_size", "parallelism.tensor_parallel_degree", "parallelism.data_parallel_shard_degree",
}

func readTitan(name, text string) (part, error) {
	table, problems := param.ParseTOML(text, 1)
	if problems != nil {
		return part{}, diag.At(name, problems[0].Line, "%s", problems[0].Message)
	}
	all := settings{}
	if flatten(all, table, name, ""); !all.hasAny(titanSigns...) {
		return part{}, diag.At(name, 0, "is not a configuration of torchtitan, which has a flavor under [model]; name one, or %s", byHand)
	}
	if strings.Contains(text, fusedComment) {
		all[fusedComment] = setting{}
	}
	return part{settings: all}, nil
}

// parallelism gives the names of a setting in each section that has held it.
func parallelism(name string) []string {
	return []string{"parallelism." + name, "training." + name, "experimental." + name}
}

func (t *translator) titan() {
	t.titanModel()
	t.takeOr("seq_len", 2048, "training.seq_len")
	for _, degree := range [][2]string{{"tp", "tensor"}, {"pp", "pipeline"}, {"cp", "context"}, {"ep", "expert"}} {
		t.takeOr(degree[0], 1, parallelism(degree[1]+"_parallel_degree")...)
	}
	if t.size("ep") > 1 { // without it, tp splits the experts
		t.takeOr("etp", 1, parallelism("expert_tensor_parallel_degree")...)
	}
	t.titanBatch()
	t.titanSharding()
	if t.size("pp") > 1 {
		t.titanPipeline()
	}
	t.titanRecompute()
	t.titanPrecision()
	t.set("sequence_parallel", func() any { return t.size("tp") > 1 })
	t.set("order", func() any { return "torchtitan" })
	if !t.settings.hasAny(fusedComment) {
		t.set("kernels", func() any { return string(model.CompiledKernels) })
	}
	t.set("overlap", func() any { return true })
	t.leaveOut("Without enable_async_tensor_parallel, tensor-parallel traffic is not hidden, but overlap hides it: the job is slower than shown.", func() bool {
		return t.number(1, parallelism("tensor_parallel_degree")...) > 1 && !t.on(parallelism("enable_async_tensor_parallel")...)
	})
	t.leaveOutIfOn(offloading, "training.enable_cpu_offload")
	t.optimizer("optimizer.name")
	t.leaveOut("The job does not use torch.compile: it needs more memory and time than with compiled kernels.", func() bool {
		return !t.on("compile.enable", "training.compile") || t.settings.hasAny("compile.components") && !slices.Contains(t.list("compile.components"), "model")
	})
	t.tokensFromSteps("training.steps")
}

// attentionVariant ends the name of a flavor that differs only in its attention kernel.
var attentionVariant = regexp.MustCompile(`_(flex|varlen|flex_attn|varlen_attn)$`)

func (t *translator) titanModel() {
	var found flavor
	origin := t.trace(func() {
		size, name := attentionVariant.ReplaceAllString(t.text("model.flavor"), ""), cmp.Or(t.text("model.name"), "llama3")
		name = strings.TrimPrefix(name, "simple_fsdp.")
		if i := slices.IndexFunc(flavors, func(f flavor) bool { return f.name == name && strings.EqualFold(f.flavor, size) }); i >= 0 {
			found = flavors[i]
		}
	})
	switch {
	case origin.Basis == Default:
		t.put("model", nil, Unknown, "it names no flavor of a model")
	case origin.Basis == Unknown:
		t.put("model", nil, Unknown, origin.Source)
	case found.base == "":
		t.put("model", nil, Unknown, origin.Source+" is not a flavor whose shape is known")
	default:
		t.Details = found.shape()
		if found.alter == nil {
			t.put("model", found.base, Stated, origin.Source)
			return
		}
		for i, size := range []int{t.Details.Layers, t.Details.Hidden, t.Details.Heads} {
			t.put([]string{"layers", "hidden", "heads"}[i], size, Stated, origin.Source)
		}
	}
}

// titanBatch reads a batch that is stated for each rank, and that a pipeline cuts into micro-batches.
func (t *translator) titanBatch() {
	local := func() int { return t.number(8, "training.local_batch_size", "training.batch_size") }
	micro := func() int {
		switch {
		case t.size("pp") <= 1:
			return local()
		case t.settings.hasAny("training.batch_size") && !t.settings.hasAny(parallelism("pipeline_parallel_microbatch_size")...):
			return local() / max(1, t.number(t.size("pp"), parallelism("pipeline_parallel_microbatches")...))
		}
		return t.number(1, parallelism("pipeline_parallel_microbatch_size")...)
	}
	t.set("micro_batch", func() any { return micro() })
	t.set("global_batch", func() any {
		return either(t.number(-1, "training.global_batch_size") > 0, t.stated("training.global_batch_size"), nil)
	})
	if t.size("global_batch") == 0 {
		t.set(accumulation, func() any { return max(1, local()/max(1, micro())) })
	}
}

func (t *translator) titanSharding() {
	shards := func() int {
		return t.number(-1, append(parallelism("data_parallel_shard_degree"), "training.data_parallel_degree")...)
	}
	replicas := func() int { return t.number(1, parallelism("data_parallel_replicate_degree")...) }
	policy := parallelism("fsdp_reshard_after_forward")
	t.set("zero", func() any {
		switch {
		case shards() == 1 && t.size("cp") == 1 || t.text("training.data_parallel_type") == "ddp":
			return 0
		case t.text(policy...) == "always":
			return 3
		}
		// By default, a pipeline keeps the gathered weights for all its micro-batches.
		return either(t.text(policy...) == "never" || t.number(1, parallelism("pipeline_parallel_degree")...) > 1, 2, 3)
	})
	t.leaveOut(hybridShards, func() bool { return replicas() > 1 && t.size("zero") > 0 })
	t.firstKnown(totalGPUs, func(...string) any {
		gpus := float64(shards()) * float64(replicas()) * float64(t.size("tp")) * float64(t.size("pp")) * float64(t.size("cp"))
		return int(max(0, min(gpus, 1<<40)))
	}, "")
}

func (t *translator) titanPipeline() {
	kind := parallelism("pipeline_parallel_schedule")
	t.set("strategy", func() any {
		meanings := map[string]any{"": string(schedule.OneFOneB), "interleavedzerobubble": string(schedule.Interleaved), "loopedbfs": string(schedule.Interleaved)}
		for strategy, name := range titanSchedules {
			meanings[strings.ToLower(name)] = string(strategy)
		}
		meanings["interleaved_1f1b"], meanings["flexibleinterleaved1f1b"] = meanings["loopedbfs"], meanings["loopedbfs"]
		return t.choice(meanings, kind...)
	})
	t.leaveOut("This schedule is counted as interleaved 1F1B.", func() bool {
		return slices.Contains([]string{"interleavedzerobubble", "loopedbfs"}, t.text(kind...))
	})
	if t.Keys.Get("strategy") != string(schedule.Interleaved) {
		return
	}
	splits, parts := parallelism("pipeline_parallel_split_points"), parallelism("module_fqns_per_model_part")
	switch perStage := parallelism("pipeline_parallel_layers_per_stage"); {
	case len(t.list(splits...)) > 0:
		t.set("virtual_stages", func() any { return (len(t.list(splits...)) + 1) / t.size("pp") })
	case t.settings.hasAny(parts...):
		t.set("virtual_stages", func() any {
			stages, _ := t.find(parts...)
			return len(stages.values) / t.size("pp")
		})
	case t.settings.hasAny(perStage...):
		t.take(layersPerStage, perStage...)
		t.set(extraLayers, func() any {
			return t.number(1, parallelism("pipeline_parallel_first_stage_less_layers")...) + t.number(1, parallelism("pipeline_parallel_last_stage_less_layers")...)
		})
	default:
		t.takeOr("virtual_stages", 2)
	}
}

func (t *translator) titanRecompute() {
	const mode, option = "activation_checkpoint.mode", "activation_checkpoint.selective_ac_option"
	t.set("recompute", func() any {
		kind := t.choice(map[string]any{"": "selective", "none": "none", "selective": "selective", "full": "full"}, mode)
		return either(kind == "selective" && t.text(option) == "1", "full", kind)
	})
	if t.Keys.Get("recompute") == "selective" {
		t.set("recompute_modules", func() any {
			t.find(option, mode) // as the source
			return []any{"per_op"}
		})
		t.leaveOut("The job recomputes every few layers in full, which is counted as the per-op policy.", func() bool { return t.text(option) != "op" })
	}
}

func (t *translator) titanPrecision() {
	t.set("precision", func() any {
		for _, converter := range t.list("model.converters") {
			switch converter[strings.LastIndex(converter, ".")+1:] {
			case "float8":
				return "fp8"
			case "mx", "mxfp8":
				return "mxfp8"
			case "nvfp4":
				return "nvfp4"
			}
		}
		// Before there were converters.
		return either(t.on("float8.enable_float8_linear", "training.enable_float8_linear"), "fp8", "bf16")
	})
	t.leaveOut(fullFloats, func() bool { return t.text("training.mixed_precision_param") == "float32" })
	t.leaveOut("Weights and the optimizer's state have 16 bits, but are counted with 32: the job needs less memory than shown.", func() bool {
		return t.text("training.dtype") == "bfloat16"
	})
}
