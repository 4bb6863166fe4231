//go:build !wasip1

package job

import (
	"strings"

	model "github.com/shardbook/shardbook/analyses/plan"
)

var megatronSigns = []string{
	"tensor_model_parallel_size", "pipeline_model_parallel_size", "num_attention_heads", "ffn_hidden_size", "use_distributed_optimizer",
}

const partialRecompute = "Only some layers are recomputed, but all are counted as recomputed: the job needs more memory and less time than shown."

// megatron translates the arguments of Megatron-LM and Megatron-DeepSpeed.
func (t *translator) megatron() {
	t.megatronShape()
	t.take("seq_len", "seq_length", "encoder_seq_length")
	t.take("micro_batch", "micro_batch_size")
	if t.take("global_batch", "global_batch_size"); !t.settings.hasAny("global_batch_size") && t.settings.hasAny("micro_batch_size") {
		t.takeOr(accumulation, 1)
	}
	t.megatronLayout()
	t.megatronPrecision()
	t.megatronSharding()
	t.megatronRecompute()
	t.megatronTuning()
	t.megatronTokens()
}

func (t *translator) megatronLayout() {
	t.takeOr("tp", 1, "tensor_model_parallel_size", "model_parallel_size")
	t.takeOr("pp", 1, "pipeline_model_parallel_size")
	t.set("cp", func() any {
		return max(t.number(1, "context_parallel_size"), t.number(1, "ds_sequence_parallel_size"))
	})
	t.leaveOut("DeepSpeed-Ulysses is counted as context parallelism.", func() bool { return t.number(1, "ds_sequence_parallel_size") > 1 })
	t.set("ep", func() any {
		return max(t.number(1, "expert_model_parallel_size"), t.number(1, "moe_expert_parallel_size"))
	})
	if t.size("experts") > 0 || t.size("ep") > 1 {
		t.take("etp", "expert_tensor_parallel_size")
	}
	t.set("order", func() any { return either[any](t.on("use_tp_pp_dp_mapping"), "tp-cp-ep-pp-dp", nil) })
	if t.size("pp") == 1 {
		return
	}
	switch {
	case t.settings.hasAny("pipeline_model_parallel_layout"):
		t.set("virtual_stages", func() any {
			stages, pp := countStages(t.phrase("pipeline_model_parallel_layout")), max(1, t.size("pp"))
			if stages == 0 || stages%pp != 0 {
				t.doubtLast("is not a layout whose number of stages is a multiple of pp")
			}
			t.find("pipeline_model_parallel_size") // which may be unknown
			return stages / pp
		})
	case t.settings.hasAny("num_layers_per_virtual_pipeline_stage"):
		t.take(layersPerStage, "num_layers_per_virtual_pipeline_stage")
		t.set(extraLayers, func() any {
			return either(t.on("account_for_embedding_in_pipeline_split"), 1, 0) + either(t.on("account_for_loss_in_pipeline_split"), 1, 0)
		})
	default:
		t.takeOr("virtual_stages", 1, "num_virtual_stages_per_pipeline_rank", "virtual_pipeline_model_parallel_size")
	}
	t.leaveOutIfOn("The job places its layers on the stages itself; the estimate spreads them as evenly as it can.",
		"pipeline_model_parallel_layout", "decoder_first_pipeline_num_layers", "decoder_last_pipeline_num_layers", "standalone_embedding_stage")
}

func (t *translator) megatronPrecision() {
	t.set("precision", func() any {
		switch {
		case t.on("fp4_format", "fp4"):
			return "nvfp4"
		case t.on("fp8_format", "fp8", "fp8_hybrid", "fp8_e4m3"):
			return either(strings.HasSuffix(t.text("fp8_recipe"), "mxfp8"), "mxfp8", "fp8")
		}
		t.on("bf16", "fp16") // as the source
		return "bf16"
	})
	if origin := t.Origins["precision"]; origin.Basis == Default {
		t.put("precision", "bf16", Assumed, "the job does not say")
	}
	t.leaveOutIfOn(halfFloats, "fp16")
	t.leaveOut(fullFloats, func() bool { return t.off("bf16") && t.off("fp16") })
	t.set("gradient_bytes", func() any {
		isShort := t.on("grad_reduce_in_bf16") || strings.HasSuffix(t.text("main_grads_dtype"), "16") || t.off("grad_reduce_in_fp32") ||
			t.on("fp16") && !t.on("accumulate_allreduce_grads_in_fp32") && !t.settings.hasAny("main_grads_dtype")
		return either(isShort, 2, 4)
	})
	t.set("moment_bytes", func() any {
		return either[any](strings.HasSuffix(t.text("exp_avg_dtype"), "16") && strings.HasSuffix(t.text("exp_avg_sq_dtype"), "16"), 2, nil)
	})
	t.leaveOut("Some of the optimizer's state has fewer bits than counted: the job needs less memory than shown.", func() bool {
		isShort := func(name string) bool { return t.text(name) != "" && !strings.HasSuffix(t.text(name), "32") }
		return isShort("main_params_dtype") || t.size("moment_bytes") == 0 && (isShort("exp_avg_dtype") || isShort("exp_avg_sq_dtype"))
	})
}

func (t *translator) megatronSharding() {
	t.set("zero", func() any {
		switch {
		case t.on("use_torch_fsdp2"):
			return 3
		case t.on("use_megatron_fsdp", "use_custom_fsdp"):
			return t.choice(map[string]any{"no_shard": 0, "optim": 1, "optim_grads": 2, "optim_grads_params": 3}, "data_parallel_sharding_strategy")
		case t.on("use_distributed_optimizer"):
			return 1
		case t.settings.hasAny("zero_stage") && !t.off("deepspeed"):
			return t.number(0, "zero_stage")
		case t.on("deepspeed"):
			return nil
		}
		return 0
	})
	if _, said := t.Origins["zero"]; !said && t.on("deepspeed") {
		t.put("zero", 0, Assumed, "it is in DeepSpeed's configuration, which is not in job")
	} else if stage := t.settings["zero_stage"]; t.on("deepspeed") && stage.first() == "1.0" { // the default, as a log prints it
		t.put("zero", 1, Assumed, "it is in DeepSpeed's configuration, which is not in job")
	} else if !said {
		t.put("zero", 3, Assumed, "FSDP's default strategy depends on the version")
	}
	t.leaveOut(hybridShards, func() bool { return t.number(1, "num_distributed_optimizer_instances") > 1 })
	t.leaveOutIfOn(offloading, "optimizer_cpu_offload", "cpu_optimizer", "cpu_offloading", "checkpoint_in_cpu", "fine_grained_activation_offloading")
	t.optimizer("optimizer")
}

func (t *translator) megatronRecompute() {
	t.set("recompute", func() any {
		switch {
		case t.on("recompute_activations"):
			return "selective"
		case t.on("checkpoint_activations"):
			return "full"
		case !t.settings.hasAny("recompute_granularity") && t.size("experts") > 0 && t.on("moe_layer_recompute"):
			return "selective"
		case !t.settings.hasAny("recompute_granularity") && t.on("activations_checkpoint_method"):
			return "full"
		}
		return t.choice(map[string]any{"": "none", "none": "none", "selective": "selective", "full": "full"}, "recompute_granularity")
	})
	if t.Keys.Get("recompute") == "full" {
		t.leaveOut(partialRecompute, func() bool {
			chunk := t.size("layers") / max(1, t.size("pp")*max(1, t.size("virtual_stages")))
			if t.size(layersPerStage) > 0 {
				chunk = t.size(layersPerStage)
			}
			return t.number(chunk, "recompute_num_layers") < chunk && t.text("recompute_method") == "block"
		})
		return
	}
	names := func() []string {
		return append(t.list("recompute_modules"), either(t.on("moe_layer_recompute"), []string{"moe"}, nil)...)
	}
	t.set("recompute_modules", func() any {
		known, _ := modules(names(), model.ModuleNames())
		return either[any](len(known) > 0, known, nil)
	})
	t.leaveOut("A recomputed module is not one that the plan knows, and is counted as kept.", func() bool {
		_, all := modules(names(), model.ModuleNames())
		return !all
	})
}

func (t *translator) megatronTuning() {
	t.set("sequence_parallel", func() any { return t.on("sequence_parallel") })
	t.set("flash_attention", func() any {
		if backend := strings.TrimPrefix(t.text("attention_backend"), "attnbackend."); backend == "unfused" || backend == "local" {
			return false
		}
		if t.on("use_flash_attn", "use_flash_attn_v1", "use_flash_attn_v2", "use_flash_attn_triton") || t.settings.hasAny("attention_backend") {
			return true
		}
		if t.settings.hasAny("transformer_impl") {
			return t.text("transformer_impl") != "local"
		}
		// Transformer Engine chooses a fused kernel by itself. These settings indicate an older job that does not use it.
		return t.on("mcore_gpt", "transformer_engine") ||
			!t.off("mcore_gpt") && !t.on("deepspeed", "use_legacy_models", "data_impl", "checkpoint_activations", "DDP_impl")
	})
	t.set("overlap", func() any { return t.on("overlap_grad_reduce", "tp_comm_overlap", "overlap_moe_expert_parallel_comm") })
	t.leaveOut("The job does not overlap its tensor-parallel traffic, but the estimate does. So the job is slower than shown.", func() bool {
		return t.size("tp") > 1 && t.on("overlap_grad_reduce") && t.on("sequence_parallel") && !t.on("tp_comm_overlap")
	})
	t.take("mtp_layers", "mtp_num_layers", "num_nextn_predict_layers")
	t.leaveOutIfOn("The batch grows at the start of the run; the estimate is for its final size.", "rampup_batch_size")
	t.lora()
	t.leaveOutIfOn("Attention stays within each packed document, but is counted over the whole sequence.", "reset_attention_mask", "use_packed_seq_params")
	if t.size("experts") > 0 {
		t.leaveOutIfOn("An expert's capacity drops or pads tokens; the estimate assumes that routing is even.", "moe_expert_capacity_factor", "moe_train_capacity_factor")
	}
}

func (t *translator) megatronTokens() {
	switch {
	case t.settings.hasAny("train_tokens"):
		t.tokens("train_tokens", 1)
	case t.settings.hasAny("train_samples"):
		t.tokens("train_samples", float64(t.size("seq_len")))
	default:
		t.tokensFromSteps("train_iters")
	}
}
