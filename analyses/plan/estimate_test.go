package plan

import (
	"errors"
	"math"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/shardbook/shardbook/analyses/schedule"
	"github.com/shardbook/shardbook/analyses/topology"
)

func scenarioOf(model string, nodes int, layout Layout) Scenario {
	shape, _ := ModelNamed(model)
	gpu, _ := GPUNamed("h100-sxm")
	return Scenario{
		Model: shape, Cluster: Cluster{GPU: gpu, Nodes: nodes, GPUsPerNode: 8, NetworkGbps: 400}, Layout: layout,
		SeqLen: 4096, GlobalBatch: 2048, SequenceParallel: true, FlashAttention: true,
	}
}

func mustEstimate(t testing.TB, s Scenario) *Estimate {
	t.Helper()
	e, err := s.Estimate()
	if err != nil {
		t.Fatal(err)
	}
	return e
}

func near(a, b, tolerance float64) bool {
	return math.Abs(a-b) <= tolerance*max(math.Abs(a), math.Abs(b), 1e-3)
}

func TestBuiltInModelsHaveTheirPublishedSizes(t *testing.T) {
	published := map[string]int64{
		"llama-2-7b": 6_738_415_616, "llama-2-13b": 13_015_864_320, "llama-2-70b": 68_976_648_192,
		"llama-3.1-8b": 8_030_261_248, "llama-3.1-70b": 70_553_706_496, "llama-3.1-405b": 405_853_388_800,
		"llama-3.2-1b": 1_235_814_400, "llama-3.2-3b": 3_212_749_824, "mistral-7b": 7_241_732_096,
		"mixtral-8x7b": 46_702_792_704, "mixtral-8x22b": 140_620_634_112,
		"qwen2.5-7b": 7_615_616_512, "qwen2.5-32b": 32_763_876_352, "qwen2.5-72b": 72_706_203_648,
		"qwen3-8b": 8_190_735_360, "qwen3-32b": 32_762_123_264, "qwen3-30b-a3b": 30_532_122_624, "qwen3-235b-a22b": 235_093_634_560,
		"deepseek-v3": 671_026_404_352, "gpt2": 124_439_808,
		"deepseek-v2-lite": 15_706_484_224, "kimi-k2": 1_026_408_209_408, "gpt-oss-20b": 20_914_757_184, "gpt-oss-120b": 116_829_156_672,
		"llama-4-scout": 107_769_861_120, "llama-4-maverick": 400_711_848_960, "gemma-3-27b": 27_009_346_304, "glm-4.5-air": 106_852_245_504,
	}
	active := map[string]int64{"mixtral-8x7b": 12_879_925_248, "deepseek-v3": 37_552_282_624, "gpt2": 124_439_808}
	for _, name := range ModelNames() {
		shape, _ := ModelNamed(name)
		if got := shape.Parameters(); got != published[name] {
			t.Errorf("%s has %d parameters, want %d", name, got, published[name])
		}
		if want, known := active[name]; known && shape.ActiveParameters() != want {
			t.Errorf("%s has %d active parameters, want %d", name, shape.ActiveParameters(), want)
		}
	}
}

func TestBytesPerParameter(t *testing.T) {
	const n = 64.0
	for gradientBytes, stages := range map[int][4]float64{
		4: {18, 6 + 12/n, 2 + 16/n, 16 / n}, // Megatron-LM's
		2: {16, 4 + 12/n, 2 + 14/n, 16 / n}, // the ZeRO paper's
	} {
		for zero, each := range stages {
			s := scenarioOf("llama-3.1-8b", n/8, Layout{ZeRO: zero})
			s.GradientBytes = gradientBytes
			m := mustEstimate(t, s).FirstStage
			const twoLayers = 2 * 2 * 218_103_808
			want := each*float64(s.Model.Parameters()) + when(zero == 3, float64(twoLayers))
			if got := m.Weights + m.Gradients + m.Optimizer; !near(got, want, 1e-4) {
				t.Errorf("ZeRO %d with %d-byte gradients holds %g bytes, want %g", zero, gradientBytes, got, want)
			}
		}
	}
}

func TestActivationsFollowKorthikanti(t *testing.T) {
	s := scenarioOf("gpt2", 1, Layout{TP: 4, MicroBatch: 2})
	s.FlashAttention = false
	// The paper's sbh(34 + 5as/h)/t for each layer, less 2sbh of dropout masks.
	want := 12 * 4096 * 2 * 768 * (32 + 5*12*4096/768.0) / 4
	if got := mustEstimate(t, s).FirstStage.Activations; !near(got, want, 1e-12) {
		t.Errorf("activations take %g bytes, want %g", got, want)
	}
}

func TestExpertsAreSpreadOverEP(t *testing.T) {
	const expert = 3 * 4096 * 14336
	whole := mustEstimate(t, scenarioOf("mixtral-8x7b", 8, Layout{ZeRO: 1})).FirstStage
	spread := mustEstimate(t, scenarioOf("mixtral-8x7b", 8, Layout{EP: 8, ZeRO: 1})).FirstStage
	if saved := whole.Weights - spread.Weights; saved != 2*32*7*expert {
		t.Errorf("ep = 8 saves %g bytes of weights, want those of 7 experts in each layer", saved)
	}
	if !near(whole.Optimizer, spread.Optimizer, 1e-12) {
		t.Errorf("the optimizer is spread over all GPUs either way, but takes %g and %g", whole.Optimizer, spread.Optimizer)
	}
}

func TestTrafficVolumesAndLinks(t *testing.T) {
	e := mustEstimate(t, scenarioOf("llama-3.1-70b", 32, Layout{TP: 4, CP: 2, PP: 4, ZeRO: 1}))
	const microbatches, layers, stream = 256, 20, 2 * 2048 * 8192
	const held = (layers*855_638_016 + 128256*8192) / 4
	want := []Traffic{
		{Axis: topology.TP, GroupSize: 4, Bytes: microbatches * layers * 8 * stream * 3 / 4},
		{Axis: topology.CP, GroupSize: 2, Bytes: microbatches * layers * 3 * (4 * 4096 * 1024 / 4) / 2},
		{Axis: topology.PP, GroupSize: 4, CrossesNodes: true, UsesNetwork: true, Bytes: microbatches * 2 * stream / 4},
		{Axis: topology.DP, GroupSize: 16, CrossesNodes: true, UsesNetwork: true, Bytes: 6 * held * 15 / 16},
	}
	for i := range e.Traffic {
		e.Traffic[i].Seconds, e.Traffic[i].Exposed = 0, 0
	}
	if !slices.Equal(e.Traffic, want) {
		t.Errorf("traffic is\n%v, want\n%v", e.Traffic, want)
	}
}

func TestShortcutsAgreeWithTheSimulator(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	closed := 0
	for range 1500 {
		strategy := schedule.Strategies()[random.IntN(len(schedule.Strategies()))]
		devices := 2 + random.IntN(7)
		p := pipelineShape{strategy, devices, 1, 1 + random.IntN(12*devices), random.IntN(2) == 0}
		p.chunks = strategy.Stages(schedule.Shape{Devices: devices, Stages: devices * (1 + random.IntN(4))}) / devices
		if strategy.Interleaves() && p.chunks > 1 {
			p.microbatches = devices * (1 + random.IntN(12))
		}
		want, err := p.simulateWhole()
		if err != nil {
			continue
		}
		same := func(got pipeline) bool {
			return near(got.bubble, want.bubble, 1e-9) && near(got.firstKept, want.firstKept, 1e-9) && near(got.lastKept, want.lastKept, 1e-9)
		}
		if got, err := p.simulate(); err != nil || !same(got) {
			t.Fatalf("%+v: extended to %+v (%v), but simulated in full %+v", p, got, err, want)
		}
		if got, ok := p.closedForm(); ok {
			if closed++; !same(got) {
				t.Fatalf("%+v: the closed form gives %+v, the simulator %+v", p, got, want)
			}
		}
	}
	if closed < 300 {
		t.Errorf("only %d closed forms were checked", closed)
	}
}

func randomScenario(random *rand.Rand) Scenario {
	power := func(most int) int { return 1 << random.IntN(most+1) }
	s := scenarioOf(ModelNames()[random.IntN(len(models))], power(7), Layout{
		TP: power(4), PP: power(3), CP: power(2), VirtualStages: power(1), MicroBatch: power(2), ZeRO: random.IntN(4),
		Recompute: []Recompute{RecomputeNone, RecomputeSelective, RecomputeFull}[random.IntN(3)],
	})
	if s.Model.Experts.Count > 0 {
		s.Layout.EP, s.Layout.ETP, s.MTPLayers = power(3), power(2), random.IntN(2)
	}
	s.Cluster.GPU, _ = GPUNamed(GPUNames()[random.IntN(len(products))])
	s.Cluster.GPU = s.Cluster.GPU.WithKernels([]Kernels{PlainKernels, CompiledKernels, FusedKernels}[random.IntN(kernelKinds)])
	if s.Layout.Modules = Modules(random.IntN(128)); s.Cluster.GPU.Peak(MXFP8) > 0 {
		s.Precision = []Precision{BF16, FP8, MXFP8, NVFP4}[random.IntN(formats)]
	}
	s.Cluster.Order = topology.Presets()[random.IntN(len(topology.Presets()))]
	s.Strategy = schedule.Strategies()[random.IntN(len(schedule.Strategies()))]
	s.SequenceParallel, s.FlashAttention, s.Overlap = random.IntN(2) == 0, random.IntN(2) == 0, random.Float64()
	return s
}

func TestBetterHardwareAndOverlapNeverHurt(t *testing.T) {
	improvements := map[string]func(*Scenario){
		"overlap":    func(s *Scenario) { s.Overlap = 1 },
		"network":    func(s *Scenario) { s.Cluster.NetworkGbps *= 2 },
		"link":       func(s *Scenario) { s.Cluster.GPU.LinkGBps *= 2 },
		"arithmetic": func(s *Scenario) { s.Cluster.GPU.TFLOPS *= 2 },
		"efficiency": func(s *Scenario) { s.Cluster.GPU.MatmulEfficiency = 1 },
	}
	random, valid := rand.New(rand.NewPCG(3, 4)), 0
	for range 1000 {
		s := randomScenario(random)
		e, err := s.Estimate()
		if err != nil {
			continue
		}
		valid++
		if mfu := e.MFU(); !(mfu > 0 && mfu < 1) || !(e.Required() > e.Allocated()) {
			t.Fatalf("%+v: MFU %g, %g bytes", s, mfu, e.Required())
		}
		for _, traffic := range e.Traffic {
			if !(traffic.Exposed >= 0 && traffic.Exposed <= traffic.Seconds*(1+1e-9)) {
				t.Fatalf("%+v: %+v", s, traffic)
			}
		}
		for name, improve := range improvements {
			better := s
			improve(&better)
			if after := mustEstimate(t, better).Time.Total(); after > e.Time.Total()*(1+1e-9) {
				t.Fatalf("%+v: better %s slows a step from %g s to %g s", s, name, e.Time.Total(), after)
			}
		}
	}
	if valid < 300 {
		t.Errorf("only %d scenarios were valid", valid)
	}
}

func TestBrokenRulesNameTheFieldToChange(t *testing.T) {
	for _, c := range []struct {
		field, cure string
		change      func(*Scenario)
	}{
		{"tp", "try 7 or 14", func(s *Scenario) { s.Model, _ = ModelNamed("qwen2.5-7b"); s.Layout.TP = 8 }},
		{"tp", "key-value", func(s *Scenario) { s.Model, _ = ModelNamed("qwen2.5-7b"); s.Layout.TP = 7 }},
		{"nodes", "nodes = 9", func(s *Scenario) { s.Layout.PP = 3 }},
		{"pp", "32 layers", func(s *Scenario) { s.Layout.PP = 64 }},
		{"cp", "multiple of 8", func(s *Scenario) { s.Layout.CP, s.SeqLen = 4, 4100 }},
		{"ep", "experts", func(s *Scenario) { s.Layout.EP = 2 }},
		{"global_batch", "try 128", func(s *Scenario) { s.GlobalBatch = 100 }},
		{"virtual_stages", "global_batch = 128", func(s *Scenario) { s.Layout.PP, s.Layout.VirtualStages, s.GlobalBatch = 4, 2, 96 }},
		{"virtual_stages", "raise pp", func(s *Scenario) { s.Layout.VirtualStages = 2 }},
		{"strategy", "dualpipe", func(s *Scenario) { s.Layout.PP, s.Strategy, s.GlobalBatch = 8, schedule.DualPipe, 16 }},
		{"heads", "head_dim", func(s *Scenario) { s.Model.Heads = 33 }},
		{"layers", "from 1", func(s *Scenario) { *s = Scenario{} }},
		{"gpu", "above 0", func(s *Scenario) { s.Cluster.GPU.TFLOPS = math.NaN() }},
		{"tp", "from 0", func(s *Scenario) { s.Layout.TP = -1 }},
		{"order", "xx", func(s *Scenario) { s.Cluster.Order = "xx-dp" }},
	} {
		s := scenarioOf("llama-3.1-8b", 8, Layout{})
		c.change(&s)
		_, err := s.Estimate()
		if refusal, ok := errors.AsType[*RuleError](err); !ok || refusal.Field != c.field || !strings.Contains(refusal.Reason, c.cure) {
			t.Errorf("got %#v, want a RuleError on %s that says %q", err, c.field, c.cure)
		}
	}
}

func TestMegatronFlags(t *testing.T) {
	s := scenarioOf("llama-3.1-70b", 32, Layout{TP: 4, PP: 4, CP: 2, VirtualStages: 5, ZeRO: 1, Recompute: RecomputeFull})
	s.Overlap = UsualOverlap
	want := "--num-layers 80 --hidden-size 8192 --ffn-hidden-size 28672 --num-attention-heads 64 --group-query-attention --num-query-groups 8 " +
		"--swiglu --normalization RMSNorm --position-embedding-type rope --disable-bias-linear --untie-embeddings-and-output-weights " +
		"--vocab-size 128256 --seq-length 4096 --max-position-embeddings 4096 --attention-dropout 0 --hidden-dropout 0 --tensor-model-parallel-size 4 --pipeline-model-parallel-size 4 " +
		"--num-layers-per-virtual-pipeline-stage 4 --context-parallel-size 2 --sequence-parallel --micro-batch-size 1 --global-batch-size 2048 " +
		"--bf16 --recompute-granularity full --recompute-method uniform --recompute-num-layers 1 --use-distributed-optimizer " +
		"--overlap-grad-reduce --overlap-param-gather --tp-comm-overlap"
	if got := strings.Join(mustEstimate(t, s).MegatronFlags(), " "); got != want {
		t.Errorf("flags are\n%s, want\n%s", got, want)
	}
}

func TestUnevenStagesHoldEveryLayerOnce(t *testing.T) {
	repeat := regexp.MustCompile(`(\([^)]*\)|t)\*(\d+)`)
	for layers := 2; layers <= 70; layers++ {
		for stages := 2; stages <= layers+2; stages++ {
			if layers%stages == 0 {
				continue
			}
			written := stageLayout(layers, 0, stages)
			spelt := repeat.ReplaceAllStringFunc(written, func(match string) string {
				parts := repeat.FindStringSubmatch(match)
				count, _ := strconv.Atoi(parts[2])
				return strings.Repeat(strings.Trim(parts[1], "()"), count)
			})
			if strings.Count(spelt, "t") != layers || strings.Count(spelt, "|") != stages-1 || strings.Contains(spelt, strings.Repeat("t", layers/stages+2)) {
				t.Fatalf("%d layers on %d stages: %s", layers, stages, written)
			}
		}
	}
}
