//go:build !wasip1

package job

import (
	"cmp"
	"strings"

	"github.com/shardbook/shardbook/analyses/internal/engines/plan/job/shell"
)

const ds = "deepspeed:"

var deepSpeedSigns = []string{
	ds + "zero_optimization.stage", ds + "train_batch_size", ds + "train_micro_batch_size_per_gpu", ds + "bf16.enabled", ds + "fp16.enabled",
}

// asDeepSpeed gives the settings of a DeepSpeed configuration, or nil for any other.
func asDeepSpeed(entries settings) settings {
	all := settings{}
	for path, s := range entries {
		s.written = path
		all[ds+path] = s
	}
	if !all.hasAny(deepSpeedSigns...) || entries.hasAny("num_layers") {
		return nil
	}
	return all
}

// embeddedDeepSpeed reads a configuration that a script writes, or gives nil.
func embeddedDeepSpeed(document shell.Text) settings {
	entries, _, err := readYAML(document.Place, document.Words[0], true)
	if err != nil {
		return nil // any other text
	}
	return asDeepSpeed(entries)
}

// deepSpeed adds a DeepSpeed configuration to what the flags say. Its "auto" states nothing, and
// leaves the value to the flags of Megatron-DeepSpeed or of the Hugging Face Trainer.
func (t *translator) deepSpeed() {
	isAlone := t.Framework == ""
	t.Framework = cmp.Or(t.Framework, DeepSpeed)
	hasStage := t.settings.hasAny(ds + "zero_optimization.stage")
	for name, s := range t.settings {
		if strings.HasPrefix(name, ds) && (s.first() == "auto" || !isAlone && strings.Contains(s.first(), shell.Unknown)) {
			delete(t.settings, name)
		}
	}
	t.take("zero", ds+"zero_optimization.stage")
	t.take("micro_batch", ds+"train_micro_batch_size_per_gpu", "per_device_train_batch_size")
	t.take("global_batch", ds+"train_batch_size")
	if t.Keys.Get("global_batch") == nil {
		t.take(accumulation, ds+"gradient_accumulation_steps", "gradient_accumulation_steps")
	}
	t.leaveOut(offloading, func() bool {
		device := func(name string) bool {
			return cmp.Or(t.text(ds+"zero_optimization."+name+".device"), "none") != "none"
		}
		return device("offload_optimizer") || device("offload_param") || t.on(ds+"zero_optimization.cpu_offload", ds+"activation_checkpointing.cpu_checkpointing")
	})
	t.leaveOut(hybridShards, func() bool { return t.number(0, ds+"zero_optimization.mics_shard_size") > 0 })
	t.leaveOut("ZeRO++ is counted as plain ZeRO: the job has less traffic than shown.", func() bool {
		return t.number(1, ds+"zero_optimization.zero_hpz_partition_size") > 1 || t.on(ds+"zero_optimization.zero_quantized_weights", ds+"zero_optimization.zero_quantized_gradients")
	})
	t.optimizer(ds + "optimizer.type")
	t.leaveOut("DeepSpeed's bf16 optimizer shards its state even at stage 0; zero = 1 counts that.", func() bool {
		return t.Keys.Get("zero") == 0 && t.size("pp") > 1 && t.on("bf16", ds+"bf16.enabled")
	})
	if isAlone {
		t.deepSpeedAlone(hasStage)
	}
}

func (t *translator) deepSpeedAlone(hasStage bool) {
	if !hasStage {
		t.takeOr("zero", 0)
	} else if _, said := t.Origins["zero"]; !said {
		t.put("zero", nil, Unknown, `zero_optimization.stage is "auto"`)
	}
	t.set("precision", func() any {
		if t.on(ds+"bf16.enabled", ds+"bfloat16.enabled", ds+"fp16.enabled") {
			return "bf16"
		}
		return nil
	})
	t.leaveOutIfOn(halfFloats, ds+"fp16.enabled")
	t.lora()
	t.take("tp", ds+"tensor_parallel.autotp_size")
	t.take("seq_len", "model_max_length", "max_seq_length", "max_seq_len", "cutoff_len")
	if t.settings.hasAny("gradient_checkpointing") {
		t.set("recompute", func() any { return either(t.on("gradient_checkpointing"), "full", "none") })
	} else {
		t.put("recompute", "none", Assumed, "the job does not say")
	}
	if t.size("micro_batch") > 0 && t.size("global_batch") == 0 && t.size(accumulation) == 0 {
		t.put(accumulation, 1, Assumed, "one micro-batch")
	}
}

func either[T any](condition bool, yes, no T) T {
	if condition {
		return yes
	}
	return no
}
