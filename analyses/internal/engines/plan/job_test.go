package plan

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/shardbook/shardbook/analyses/engine"
	"github.com/shardbook/shardbook/analyses/internal/enginetest"
	"github.com/shardbook/shardbook/analyses/param"
	"github.com/shardbook/shardbook/analyses/report"
)

const (
	smallShape = "--num-layers 8 --hidden-size 1024 --num-attention-heads 16 --vocab-size 1000 "
	smallJob   = "pretrain_gpt.py " + smallShape + "--seq-length 512 --micro-batch-size 2 --global-batch-size 256 --bf16 "
	slurmJob   = `#!/bin/bash
#SBATCH -N 4
#SBATCH --gres=gpu:h200:4  # per node
export WANDB_API_KEY=hunter2
TP=${TP:-2}
FLAGS="--tensor-model-parallel-size $TP --pipeline-model-parallel-size=$((SLURM_NNODES / 2)) --data-path /secret/corpus"
FLAGS+=" --num-layers-per-virtual-pipeline-stage 2 --use-distributed-optimizer --optimizer-cpu-offload --train-iters 10"
echo --tensor-model-parallel-size 8
srun bash -c "torchrun --nproc-per-node $(nproc) ` + smallJob + `$FLAGS"
`
	titanJob = "[model]\nname = 'llama3'\nflavor = '8B'\n[training]\nlocal_batch_size = 4\nseq_len = 4096\n"
	nemoJob  = `trainer: {num_nodes: 2, devices: 4, precision: bf16-mixed}
shape: &shape {num_layers: 8, hidden_size: 1024, num_attention_heads: 16}
model:
  <<: *shape
  mcore_gpt: true
  ffn_hidden_size: ${multiply:3, ${training.model.hidden_size}}
  num_query_groups: 4
  activation: fast-swiglu
  max_position_embeddings: 2048
  encoder_seq_length: ${.max_position_embeddings}
  micro_batch_size: 1
  global_batch_size: 64
  tensor_model_parallel_size: 2
  fp8: false
  fp8_hybrid: true
  optim: {name: distributed_fused_adam}
`
)

func argumentDump(prefix string, tp int) string {
	text := prefix + "------------------------ arguments ------------------------\n"
	for pair := range strings.FieldsSeq("bf16=True decoder_num_layers=None fp8=None global_batch_size=96 group_query_attention=False hidden_size=1024 " +
		"micro_batch_size=1 moe_router_topk=2 num_attention_heads=16 num_experts=None num_layers=8 num_layers_at_end_in_bf16=1 num_query_groups=1 " +
		fmt.Sprintf("seq_length=512 tensor_model_parallel_size=%d world_size=24 zero_stage=1.0 deepspeed=False", tp)) {
		text += prefix + "  " + strings.Replace(pair, "=", " ........ ", 1) + "\r\n"
	}
	return text + prefix + "-------------------- end of arguments ---------------------\n" +
		prefix + " > padded vocab (size: 5000) with 120 dummy tokens\n" + prefix + "  world_size ........ 3\n"
}

func zipped(text string) string {
	var packed bytes.Buffer
	writer := gzip.NewWriter(&packed)
	_, _ = writer.Write([]byte(text)) // a buffer does not fail
	_ = writer.Close()
	return packed.String()
}

// A jobCase has its files as names and texts in turn. It wants keys as key=value, where ~ stands for
// = if the value is assumed, or else some words of an error after a "!", or of the job's table after a "?".
type jobCase struct {
	name         string
	files        []string
	beside, want string
}

func (c jobCase) input() (body string, files engine.Memory) {
	files = engine.Memory{}
	var names []any
	for pair := range slices.Chunk(c.files, 2) {
		names, files[pair[0]] = append(names, pair[0]), []byte(pair[1])
	}
	return "job = " + param.Format(names) + "\n" + c.beside, files
}

func script(flags string) []string { return []string{"a.sh", "torchrun " + smallJob + flags} }

var jobCases = []jobCase{
	{"slurm", []string{"a.slurm", slurmJob}, "", "nodes=4 gpus_per_node=4 gpu=h200 tp=2 pp=2 virtual_stages=2 zero=1 tokens=1310720 tied_embeddings=true"},
	{"not modelled", []string{"a.slurm", slurmJob}, "", "?--optimizer-cpu-offload (a.slurm:7): Offloading"},
	{"keys beside win, even with the default", []string{"a.slurm", slurmJob}, "pp = 1\nmodel = 'mistral-7b'", "tp=2 virtual_stages=1 layers=32 vocab=32000"},
	{"Megatron's defaults", script("--swiglu --num-query-groups 4"), "", "zero=0 sequence_parallel=false kv_heads=16 ffn=2688 nodes~8 gpu~h100-sxm"},
	{"batch for each replica", []string{"a.sh", "torchrun --nproc_per_node 4 x.py " + smallShape + "--micro-batch-size 3 --max-position-embeddings 99"}, "", "nodes=1 global_batch=12 seq_len~2048"},
	{"assumed nodes suit the batch", script("--global-batch-size 48"), "", "nodes~3"},
	{"a task for each GPU", []string{"a.sh", "#SBATCH --nodes=2 --ntasks-per-node=4\nsrun python " + smallJob}, "", "nodes=2 gpus_per_node=4"},
	{"one node is only a fallback", script("--nnodes ${SLURM_NNODES:-1} --tensor-model-parallel-size 8 --pipeline-model-parallel-size 4"), "", "nodes~8"},
	{"sizes that overflow", script("--tensor-model-parallel-size 4294967296 --context-parallel-size 4294967296"), "", "!tp must be at most"},
	{"layout", script(`--pipeline-model-parallel-size 2 --pipeline-model-parallel-layout "Et|(t|)*6,tL"`), "", "virtual_stages=4"},
	{"experts", script(`--num-experts 8 --moe-layer-freq "([0]*2+[1]*6)" --expert-model-parallel-size 4 --fp8-format e4m3 --fp8-recipe mxfp8 ` +
		`--recompute-granularity selective --recompute-modules moe_act layernorm`), "gpu = 'b200'", "experts=8 experts_per_token=2 dense_layers=2 ep=4 precision=mxfp8 recompute_modules=moe_act,layernorm"},
	{"tokenizer", []string{"a.sh", "x.py --num-layers 2 --hidden-size 64 --num-attention-heads 2 --tokenizer-model /m/Meta-Llama-3-8B"}, "", "vocab~128256"},
	{"environment", []string{"a.sh", `[ "$FP8" = 1 ] && F="--fp8-format hybrid"; torchrun ` + smallJob + "$F"}, "", "precision~bf16 seq_len=512"},
	{"unknown value", script("--tensor-model-parallel-size $(cat tp)"), "", "!--tensor-model-parallel-size (a.sh:1) is set only when the job runs; write tp beside job"},
	{"unknown value given", script("--tensor-model-parallel-size $(cat tp)"), "tp = 2", "micro_batch=2"},
	{"unknown flag", []string{"a.sh", "nvidia-smi | grep -q H100 && F='--fp8-format hybrid'\ntorchrun " + smallJob + "$F"}, "", "!write precision beside"},
	{"several runs", []string{"a.sh", "for n in 1 2; do torchrun " + smallJob + "--context-parallel-size $n; done"}, "", "!differs between the runs"},
	{"encoder", []string{"a.sh", strings.Replace(smallJob, "gpt", "bert", 1)}, "", "!not a decoder; write model beside"},
	{"shape in another file", []string{"a.sh", ". ./m.sh; torchrun x.py ${M[@]} --tensor-model-parallel-size 2"}, "", "!write model beside"},
	{"shape in a listed file", []string{"a.sh", ". ./m.sh; torchrun x.py ${M[@]} --tensor-model-parallel-size 2", "m.sh", "M=(" + smallShape + ")"}, "", "layers=8 tp=2"},
	{"layout that cannot start", script("--tensor-model-parallel-size 3"), "", "!(tp is from the job: --tensor-model-parallel-size (a.sh:1)"},
	{"no job", []string{"a.sh", "echo hello"}, "", "!write model (or layers, hidden and heads), nodes"},
	{"python", []string{"a.py", "import nemo"}, "", "!is Python"},
	{"model's file", []string{"config.json", `{"model_type": "llama", "hidden_size": 8}`}, "", "!name it with the key model"},

	{"flags in YAML", []string{"a.yaml", "MODEL_ARGS:\n  --num-layers: 8\n  --hidden-size: 1024\n  --num-attention-heads: 16\n  --swiglu: false\n  --sequence-parallel: true\n  --seq-length: ${SEQ:-256}"},
		"", "layers=8 gated_mlp=false sequence_parallel=true seq_len=256 vocab~32000"},
	{"escaped layout", []string{"a.yaml", "--pipeline-model-parallel-size: 4\n" + `--pipeline-model-parallel-layout: Et*2\\|\\(tt\\|\\)*5t\\|tmL`}, "model = 'mistral-7b'", "virtual_stages=2"},
	{"overrides of another file", []string{"a.yaml", "extends: [base.yaml]\nrun: {tensor_model_parallel_size: '${TP:2}'}"}, "model = 'mistral-7b'", "tp=2 zero~0"},
	{"log of Megatron-DeepSpeed", []string{"a.log", strings.Replace(argumentDump("", 2), "deepspeed ........ False", "deepspeed ........ True", 1) + "[INFO]   zero_optimization_stage ...... 2\n"}, "", "zero=2"},
	{"log", []string{"a.log.gz", zipped(argumentDump(" 0: ", 4) + strings.Repeat("iteration 1\n", 200_000) + argumentDump("[default0]:", 2))},
		"", "tp=2 layers=8 kv_heads=16 experts=0 vocab=5000 nodes=3 gpus_per_node~8 zero=0"},
	{"log and script", []string{"slurm-1.out", argumentDump("", 2), "a.sh", "#SBATCH --nodes=6\n" + smallJob + "--fp8-format hybrid"}, "", "nodes=6 gpus_per_node=4 precision=bf16"},
	{"cut log", []string{"a.log", argumentDump("", 2)[:400]}, "", "!ends in the middle of its arguments"},

	{"torchtitan", []string{"a.toml", titanJob + "tensor_parallel_degree = 2\n[float8]\nenable_fsdp_float8_all_gather = true"}, "nodes = 2", "model=llama-3.1-8b tp=2 micro_batch=4 global_batch=32 zero=3 precision=bf16"},
	{"torchtitan's pipeline", []string{"a.toml", titanJob + "[parallelism]\ndata_parallel_shard_degree = 8\npipeline_parallel_degree = 2\npipeline_parallel_schedule = 'Interleaved1F1B'"},
		"", "nodes=2 micro_batch=1 global_batch=32 virtual_stages=2"},
	{"torchtitan's overrides", []string{"a.sh", "torchrun --nnodes 2 -m torchtitan.train --job.config_file a.toml --model.converters=float8 --training.seq-len 1024", "a.toml", titanJob}, "", "nodes=2 seq_len=1024 precision=fp8"},
	{"flavor without a built-in model", []string{"a.toml", "[model]\nname = 'qwen3'\nflavor = '1.7B'"}, "", "layers=28 ffn=6144 head_dim=128 tied_embeddings=true vocab=151936"},
	{"unknown flavor", []string{"a.toml", "[model]\nflavor = 'ours'"}, "", "!model.flavor (a.toml:2) is not a flavor whose shape is known; write model beside"},

	{"NeMo", []string{"a.yaml", nemoJob}, "", "nodes=2 gpus_per_node=4 tp=2 kv_heads=4 ffn=3072 gated_mlp=true seq_len=2048 zero=1 precision=bf16"},
	{"NeMo's overrides", []string{"a.yaml", nemoJob, "a.sh", "python gpt.py ++model.fp8=True model.micro_batch_size=2"}, "", "precision=fp8 micro_batch=2"},

	{"DeepSpeed", []string{"a.json", "{\n\t\"train_micro_batch_size_per_gpu\":2, // each\n\t\"gradient_accumulation_steps\": 4, \"train_batch_size\": \"auto\", \"zero_optimization\": {\"stage\": 2},}"},
		"nodes = 1", "zero=2 global_batch=64 model~llama-3.1-8b"},
	{"DeepSpeed in a script", []string{"a.sh", "Z=2\ncat <<E > ds.json\n{\"zero_optimization\": {\"stage\": $Z}}\nE\ndeepspeed --num_nodes 2 " + smallJob + "--deepspeed"}, "", "zero=2 nodes=2 flash_attention=false"},
}

func settledText(r *report.Report, key string) string {
	value := r.Settled.Get(key)
	if number, ok := value.(float64); ok {
		value = int(number)
	}
	return strings.NewReplacer(`"`, "", "[", "", "]", "", " ", "").Replace(param.Format(value))
}

func TestJobs(t *testing.T) { checkJobs(t, jobCases) }

func checkJobs(t *testing.T, cases []jobCase) {
	t.Helper()
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			body, files := c.input()
			if words, isError := strings.CutPrefix(c.want, "!"); isError {
				if _, err := enginetest.Try(Engine, body, files); err == nil || !strings.Contains(err.Error(), words) {
					t.Errorf("got %v", err)
				}
				return
			}
			r := enginetest.Run(t, Engine, body, files)
			if words, inTable := strings.CutPrefix(c.want, "?"); inTable {
				if table := fmt.Sprint(r.Table("job").Rows); !strings.Contains(table, words) {
					t.Errorf("got %s", table)
				}
				return
			}
			for pair := range strings.FieldsSeq(c.want) {
				key, want, _ := strings.Cut(strings.Replace(pair, "~", "=", 1), "=")
				if got := settledText(r, key); got != want {
					t.Errorf("%s = %s, want %s", key, got, want)
				}
				isWarned := slices.ContainsFunc(r.Notices, func(n report.Notice) bool {
					return strings.HasPrefix(n.Text, "Assumed") && strings.Contains(n.Text, " "+key+" = ")
				})
				if isWarned != strings.Contains(pair, "~") {
					t.Errorf("want %s, but the notices are %v", pair, r.Notices)
				}
			}
		})
	}
}

func TestJobPublishesNoOtherText(t *testing.T) {
	p, _ := Engine.Params.Decode("plan", param.Table{{Key: "job", Value: "private/a.slurm"}})
	data, err := Engine.Read(p, engine.Memory{"private/a.slurm": []byte(slurmJob + "source /secret/env.sh\n")})
	if err != nil {
		t.Fatal(err)
	}
	packed, _, err := data.Pack(p)
	if err != nil || !bytes.Contains(packed, []byte("--num-layers")) {
		t.Fatalf("%s, %v", packed, err)
	}
	for _, secret := range []string{"hunter2", "WANDB", "secret", "private", "FLAGS"} {
		if bytes.Contains(packed, []byte(secret)) {
			t.Errorf("%q is in %s", secret, packed)
		}
	}
}

func TestOtherPeoplesJobs(t *testing.T) {
	var reference map[string]map[string]any
	if err := json.Unmarshal(enginetest.Corpus(t, "reference/jobs.json"), &reference); err != nil {
		t.Fatal(err)
	}
	for _, name := range slices.Sorted(maps.Keys(reference)) {
		r := enginetest.Run(t, Engine, "job = '"+name+"'", engine.Memory{name: enginetest.Corpus(t, "data/jobs/"+name)})
		for key, want := range reference[name] {
			if got := settledText(r, key); got != fmt.Sprint(want) {
				t.Errorf("%s: %s = %s, want %v", name, key, got, want)
			}
		}
	}
}

func TestReadingAnExportGivesTheSamePlan(t *testing.T) {
	const cluster = "gpu = 'b200'\nnodes = 16\n"
	for _, c := range []struct{ formats, keys string }{
		{"megatron", "model='gpt2' tp=2 pp=2 order='tp-cp-ep-pp-dp' zero=0 sequence_parallel=false flash_attention=false gradient_bytes=2 seq_len=1024"},
		{"megatron", "model='llama-3.1-405b' tp=8 pp=8 virtual_stages=4 cp=2 overlap=true precision='nvfp4' recompute='full'"},
		{"megatron", "model='deepseek-v3' layers=16 pp=4 virtual_stages=2 ep=16 mtp_layers=1 moment_bytes=2 precision='fp8' recompute='selective' recompute_modules=['mla_up_proj','moe_act']"},
		{"megatron", "model='gemma-3-27b' tp=4 zero=2 seq_len=8192"},
		{"megatron", "layers=12 hidden=1024 heads=8 experts=8 dense_layers=2 ep=2 pp=2"},
		{"megatron torchtitan", "model='llama-3.1-70b' tp=4 pp=4 virtual_stages=5 micro_batch=2 zero=3 overlap=true precision='mxfp8'"},
		{"megatron torchtitan", "model='qwen3-235b-a22b' tp=2 ep=32 etp=1 zero=3 overlap=true recompute='full' precision='fp8'"},
		{"megatron torchtitan", "model='gpt-oss-120b' ep=8 zero=3 overlap=true"},
		{"megatron torchtitan", "model='llama-4-maverick' tp=2 ep=16 zero=3 overlap=true seq_len=8192"},
		{"torchtitan", "model='llama-3.1-8b' cp=2 zero=2 overlap=true recompute='selective' recompute_modules='per_op'"},
		{"torchtitan", "model='deepseek-v3' pp=4 ep=16 strategy='dualpipe_v' zero=3 overlap=true"},
	} {
		first := enginetest.Run(t, Engine, cluster+strings.ReplaceAll(c.keys, " ", "\n"), nil)
		for format := range strings.FieldsSeq(c.formats) {
			export := first.View([]string{format}).Blocks[0].Code
			second := enginetest.Run(t, Engine, cluster+"job = 'export'", engine.Memory{"export": []byte(export)})
			for i, want := range first.Values {
				if got := second.Values[i]; got != want {
					t.Errorf("%s by way of %s: got %v, want %v\n%s", c.keys, format, got, want, export)
					break
				}
			}
		}
	}
}

func FuzzJob(f *testing.F) {
	names := []string{"a.sh", "a.toml", "a.yaml", "a.json", "a.log", "a"}
	for _, c := range jobCases {
		if kind := slices.Index(names, strings.Replace(c.files[0], ".slurm", ".sh", 1)); kind >= 0 {
			f.Add(uint8(kind), c.files[1])
		}
	}
	f.Add(uint8(4), argumentDump("", 1))
	f.Fuzz(func(t *testing.T, kind uint8, text string) {
		name := names[int(kind)%len(names)]
		body, files := "job = '"+name+"'", engine.Memory{name: []byte(text)}
		if r, err := enginetest.Try(Engine, body, files); err == nil && len(r.Table("job").Rows) == 0 {
			t.Error("a job was accepted, and nothing was read from it")
		}
	})
}
