//go:build !wasip1

package job

import (
	"slices"
	"strings"
)

var nemoSigns = []string{"model.encoder_seq_length", "model.tensor_model_parallel_size", "model.global_batch_size", "model.micro_batch_size"}

// asNeMo gives the settings of a NeMo 1 configuration, or nil for any other. The launcher nests it
// under "training", and the file in a checkpoint holds only the model's section.
func asNeMo(entries settings) settings {
	for _, nesting := range []struct{ drop, add string }{{"", ""}, {"training.", ""}, {"cfg.", "model."}, {"", "model."}} {
		all := settings{}
		for path, s := range entries {
			if rest, ok := strings.CutPrefix(path, nesting.drop); ok {
				s.written = path
				all[nesting.add+rest] = s
			}
		}
		isOwn := all.hasAny("model.megatron_amp_O2", "model.mcore_gpt", "model.optim.name", "trainer.devices", "trainer.num_nodes")
		if all.hasAny(nemoSigns...) && (isOwn || nesting.add == "" && all.hasAny("model.encoder_seq_length")) {
			return all
		}
	}
	return nil
}

// nemoNames gives Megatron-LM's name for the settings that NeMo calls something else.
var nemoNames = [][2]string{
	{"model.data.seq_length", "seq_length"}, {"model.encoder_seq_length", "seq_length"}, {"model.data.train_ds.max_seq_length", "seq_length"},
	{"model.override_vocab_size", "vocab_size"}, {"model.tokenizer.type", "tokenizer_model"},
	{"model.bias", "add_bias_linear"}, {"model.qkv_bias", "add_qkv_bias"},
	{"model.activations_checkpoint_granularity", "recompute_granularity"}, {"model.activations_checkpoint_method", "recompute_method"},
	{"model.activations_checkpoint_num_layers", "recompute_num_layers"},
	{"model.ub_tp_comm_overlap", "tp_comm_overlap"}, {"model.optim.overlap_grad_sync", "overlap_grad_reduce"},
	{"model.optim.name", "optimizer"}, {"model.optim.grad_sync_dtype", "main_grads_dtype"},
	{"model.use_flash_attention", "use_flash_attn"}, {"trainer.max_steps", "train_iters"},
}

// nemo renames NeMo's settings to those of Megatron-LM, on which it is built, and goes on from there.
func (t *translator) nemo() {
	own := t.settings
	t.settings = settings{}
	for path, s := range own {
		t.settings[strings.TrimPrefix(path, "model.")] = s
	}
	for _, names := range nemoNames {
		if s, ok := own[names[0]]; ok {
			t.settings[names[1]] = s
		}
	}
	// turn sets a switch of Megatron-LM from a value of NeMo, keeping its place and any doubt.
	turn := func(name, from string, holds func(value string) bool) {
		if s, ok := own[from]; ok {
			if t.trace(func() { t.text(from, strings.TrimPrefix(from, "model.")) }).Basis == Unknown {
				s.doubt = setAtRunTime
			}
			s.values = []string{either(holds(strings.ToLower(s.first())), "true", "false")}
			t.settings[name] = s
		}
	}
	has := func(parts ...string) func(string) bool {
		return func(value string) bool {
			return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(value, part) })
		}
	}
	turn("swiglu", "model.activation", has("glu"))
	turn("use_distributed_optimizer", "model.optim.name", has("distributed"))
	for _, from := range []string{"model.precision", "trainer.precision"} {
		turn("bf16", from, has("bf16", "transformer-engine"))
		turn("fp16", from, func(value string) bool { return strings.HasPrefix(value, "16") })
	}
	// These only choose the format, and fp8 turns it on.
	delete(t.settings, "fp8_hybrid")
	delete(t.settings, "fp8_e4m3")
	if t.on("mcore_gpt") { // where only the granularity turns recomputation on
		delete(t.settings, "activations_checkpoint_method")
	}
	if s, ok := own["model.data.reset_attention_mask"]; ok && t.off("get_attention_mask_from_fusion") { // by default, the mask is not used
		t.settings["reset_attention_mask"] = s
	}
	t.megatron()

	if t.on("fsdp") {
		t.set("zero", func() any {
			return t.choice(map[string]any{"": 3, "full": 3, "hybrid": 3, "grad": 2}, "fsdp_sharding_strategy")
		})
		t.leaveOut(hybridShards, func() bool { return t.text("fsdp_sharding_strategy") == "hybrid" })
	}
	if t.settings.hasAny("encoder.num_layers", "bert_binary_head", "vision.num_layers", "mm_cfg.llm.freeze") {
		t.put("model", nil, Unknown, "the job's model is not a decoder")
	}
	t.leaveOut(adapters, func() bool { return !slices.Contains([]string{"", "none"}, t.text("peft.peft_scheme")) })
	t.leaveOutIfOn(partialRecompute, "num_micro_batches_with_partial_activation_checkpoints")
}
