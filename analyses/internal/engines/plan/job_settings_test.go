package plan

import (
	"testing"

	"github.com/shardbook/shardbook/analyses/engine"
	"github.com/shardbook/shardbook/analyses/internal/enginetest"
)

const (
	titanPipeline = titanJob + "[parallelism]\npipeline_parallel_degree = 2\n"
	nemoPipeline  = nemoJob + "  pipeline_model_parallel_size: 2\n  virtual_pipeline_model_parallel_size: 2\n" +
		"  activations_checkpoint_granularity: full\n  activations_checkpoint_method: uniform\n"
)

func titanWith(flags string) []string {
	return []string{"a.toml", titanJob, "a.sh", "./run.sh " + flags}
}

func nemoWith(overrides string) []string {
	return []string{"a.yaml", nemoPipeline, "a.sh", "python main.py " + overrides}
}

func trainerWith(flags string) []string {
	return []string{"a.json", `{"zero_optimization": {"stage": 2}}`, "a.sh", "deepspeed tune.py --deepspeed a.json " + flags}
}

func TestOverrides(t *testing.T) {
	checkJobs(t, []jobCase{
		{"any of torchtitan's", titanWith("--parallelism.context-parallel-degree 2 --activation_checkpoint.mode full"), "", "cp=2 recompute=full"},
		{"a converter", titanWith("--model.converters=float8"), "", "precision=fp8"},
		{"any of NeMo's", nemoWith("training.trainer.num_nodes=1 training.model.pipeline_model_parallel_size=1"), "", "nodes=1 pp=1"},
		{"under a condition", []string{"a.yaml", nemoJob, "a.sh", `[ "$F" = 1 ] && X=model.fp8=True; python main.py trainer.num_nodes=1 $X`}, "", "nodes=1 precision~bf16"},
		{"null", nemoWith("model.virtual_pipeline_model_parallel_size=null"), "", "pp=2 virtual_stages=1 recompute=full"},
		{"null in capitals", nemoWith("model.virtual_pipeline_model_parallel_size=NULL"), "", "virtual_stages=1"},
		{"null granularity", nemoWith("model.activations_checkpoint_granularity=null"), "", "virtual_stages=2 recompute=none"},
		{"null in only some runs", []string{"a.yaml", nemoPipeline, "a.sh", "for n in 2 null; do python main.py model.virtual_pipeline_model_parallel_size=$n; done"},
			"", "!differs between the runs"},
		{"null in a later file", []string{"a.yaml", nemoPipeline, "b.yaml", nemoJob + "  virtual_pipeline_model_parallel_size: null\n"}, "", "pp=2 virtual_stages=1 recompute=full"},
		{"null in an earlier file", []string{"a.yaml", nemoJob + "  virtual_pipeline_model_parallel_size: null\n", "b.yaml", nemoPipeline}, "", "virtual_stages=2"},
		{"null in a later file of Megatron's", []string{
			"a.yaml", "num_layers: 4\nhidden_size: 512\nnum_attention_heads: 8\nseq_length: 128\nmicro_batch_size: 1\nrecompute_granularity: full",
			"b.yaml", "args: {tensor_model_parallel_size: 2, recompute_granularity: ~}",
		}, "nodes = 1", "tp=2 recompute=none"},
		{"deletion", nemoWith("~training.model.num_query_groups"), "", "kv_heads=16"},
		{"deletion of a section", nemoWith("~model.optim"), "", "zero=0"},
		{"a section that is written again", nemoWith("~model.optim +model.optim.name=distributed_fused_adam"), "", "zero=1"},
		{"references follow", nemoWith("model.hidden_size=512 model.max_position_embeddings=256"), "", "ffn=1536 seq_len=256"},
		{"a reference in an override", nemoWith(`'model.ffn_hidden_size=${model.hidden_size}'`), "", "ffn=1024"},
		{"a reference to an unknown override", nemoWith("model.hidden_size=$(cat h)"), "hidden = 512", "!write ffn beside"},
		{"a reference out of the section", []string{"a.yaml", "size: 32\ntraining: {model: {mcore_gpt: true, global_batch_size: '${size}'}}"}, "model = 'gpt2'\nnodes = 1", "global_batch=32"},
		{"without their configuration", []string{"a.sh", "python main.py training=ours training.model.global_batch_size=64"}, "model = 'gpt2'", "global_batch=64 tp~1 pp~1"},
	})
}

func TestJobSettings(t *testing.T) {
	checkJobs(t, []jobCase{
		{"torchtitan's pipeline keeps its weights", []string{"a.toml", titanPipeline}, "", "zero=2 kernels=compiled"},
		{"unless it always reshards", []string{"a.toml", titanPipeline + "fsdp_reshard_after_forward = 'always'"}, "", "zero=3"},
		{"steps with a batch for each rank", []string{"a.toml", titanJob + "steps = 10"}, "nodes = 2", "global_batch=64 tokens=2621440"},
		{"tokens beside steps", []string{"a.toml", titanJob + "steps = 10"}, "tokens = 5000\nnodes = 2", "global_batch=64"},
		{"unknown steps", titanWith("--training.steps $(cat n)"), "", "tokens=1000000000000"},
		{"Megatron's steps with a batch for each rank", []string{"a.sh", "x.py " + smallShape + "--seq-length 100 --micro-batch-size 2 --train-iters 10"}, "nodes = 1", "tokens=16000"},
		{"multi-query attention", script("--attention-head-type multiquery"), "", "kv_heads=1"},
		{"multi-head attention", script("--attention-head-type multihead"), "", "kv_heads=16"},
	})
}

func TestMindSpeedsLatentAttentionIsMegatrons(t *testing.T) {
	count := func(flag string) float64 {
		body, files := jobCase{files: script(flag + " --kv-lora-rank 64")}.input()
		return numberOf(t, enginetest.Run(t, Engine, body, files), "parameters")
	}
	if got, want := count("--multi-head-latent-attention"), count("--multi-latent-attention"); got != want || got == count("") {
		t.Errorf("got %.0f parameters, want %.0f", got, want)
	}
}

func TestJobNotices(t *testing.T) {
	const (
		unused, missing, lora = "Nothing was taken", "configuration that is not in job", "Only adapters"
		recomputes            = "[activation_checkpoint]\nmode = 'full'\n"
		fused                 = "which torchtitan does not have"
		eager, packed, plain  = "does not use torch.compile", "packed document", "plain kernels are assumed"
		resets                = "model.data.reset_attention_mask=true"
	)
	for _, c := range []struct {
		files         []string
		beside, words string
		want          bool
	}{
		{titanWith("--verbose"), "", unused + " from a.sh", true},
		{[]string{"a.toml", titanJob, "a.yaml", nemoJob}, "", unused + " from a.toml", true},
		{titanWith("--model.converters float8"), "", unused, false},
		{append(script("--tensor-model-parallel-size ${TP:-1}"), "b.sh", "TP=2 bash a.sh"), "", unused, false},
		{append(script(""), "a.log", argumentDump("", 2)), "", unused, false},
		{[]string{"a.sh", "python main.py model.global_batch_size=64"}, "model = 'gpt2'", missing, true},
		{[]string{"a.sh", "./run.sh --training.seq_len 512"}, "model = 'gpt2'", missing, true},
		{nemoWith("model.global_batch_size=64"), "", missing, false},
		{trainerWith("--lora_r 4"), "", lora, true},
		{trainerWith("--use_lora"), "", lora, true},
		{trainerWith("--use_lora False --lora_r 4"), "", lora, false},
		{trainerWith("--finetuning_type full --lora_rank 4"), "", lora, false},
		{titanWith("--compile.enable"), "", eager, false},
		{titanWith("--training.compile"), "", eager, false},
		{titanWith("--compile.enable --compile.components loss"), "", eager, true},
		{[]string{"a.toml", titanJob + "[compile]\nenable = true", "a.sh", "./run.sh --compile.no-enable"}, "", eager, true},
		{[]string{"a.toml", titanPipeline + recomputes}, "", fused, false},
		{[]string{"a.toml", titanPipeline + recomputes + "# The plan assumed fused kernels, which are faster than torchtitan's."}, "", fused, true},
		{nemoWith(resets + " model.get_attention_mask_from_fusion=false"), "", packed, true},
		{nemoWith(resets), "", packed, false},
		{script("--transformer-impl transformer_engine"), "", plain, true},
		{script("--transformer-impl transformer_engine"), "kernels = 'plain'", plain, false},
		{script("--overlap-grad-reduce"), "", plain, false},
	} {
		body, files := jobCase{files: c.files, beside: c.beside}.input()
		if r := enginetest.Run(t, Engine, body, files); noticed(r, c.words) != c.want {
			t.Errorf("%q with %q: want %q to be %v in %v", c.files, c.beside, c.words, c.want, r.Notices)
		}
	}
}

func TestAModelThatTakesNoDefaultsListsNone(t *testing.T) {
	// The family's defaults for experts are read, and then dropped because no layer has any.
	const text = `{"model_type": "nemotron_h", "hybrid_override_pattern": "M*-", "num_hidden_layers": 3, "hidden_size": 256, "vocab_size": 1000,
		"num_attention_heads": 4, "num_key_value_heads": 2, "head_dim": 64, "intermediate_size": 512,
		"mamba_num_heads": 8, "mamba_head_dim": 64, "n_groups": 2, "ssm_state_size": 16, "conv_kernel": 4}`
	if r := enginetest.Run(t, Engine, "model = 'config.json'", engine.Memory{"config.json": []byte(text)}); noticed(r, "family's defaults") {
		t.Error(r.Notices)
	}
}
