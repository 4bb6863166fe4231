package profile

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/shardbook/shardbook/analyses/engine"
	"github.com/shardbook/shardbook/analyses/internal/enginetest"
	"github.com/shardbook/shardbook/analyses/param"
	"github.com/shardbook/shardbook/analyses/report"
	"github.com/shardbook/shardbook/analyses/synthetic/ranks"
	"github.com/shardbook/shardbook/analyses/units"
)

const everyOne = "data = \"*\"\n"

func value(r *report.Report, name string) any {
	v, _ := r.Value(name)
	return v.Value
}

func numberOf(t *testing.T, r *report.Report, name string) float64 {
	t.Helper()
	number, ok := units.Number(value(r, name))
	if !ok {
		t.Fatalf("%s is %v", name, value(r, name))
	}
	return number
}

func expect(t *testing.T, r *report.Report, values map[string]any) {
	t.Helper()
	for name, want := range values {
		got, present := r.Value(name)
		if number, ok := want.(float64); !present || ok && math.Abs(numberOf(t, r, name)-number) > 1e-9 || !ok && got.Value != want {
			t.Errorf("%s = %v, want %v", name, got.Value, want)
		}
	}
}

// span is an event in milliseconds, near the largest times that traces have.
func span(category, name string, from, to float64, correlation int) string {
	return fmt.Sprintf(`{"ph": "X", "cat": %q, "name": %q, "pid": 0, "ts": %d.125, "dur": %v, "args": {"correlation": %d}}`,
		category, name, 1_700_000_000_000_000+int64(from*1000), (to-from)*1000, correlation)
}

func trace(events ...string) []byte {
	return []byte(`{"host_name": "gpu-node-17.corp.example", "traceName": "/home/someone/t.json", "traceEvents": [` + strings.Join(events, ",\n") + `]}`)
}

func written(t testing.TB, files engine.Memory, prefix string, options ranks.Options) engine.Memory {
	t.Helper()
	job := options.Simulate()
	for rank := range options.Ranks {
		var content bytes.Buffer
		if err := job.Writer(rank)(&content); err != nil {
			t.Fatal(err)
		}
		files[fmt.Sprintf("%srank%d.json", prefix, rank)] = content.Bytes()
	}
	return files
}

// twoSteps has a GPU that lags: the first step's all-reduce runs after the CPU has begun the second.
var twoSteps = trace(
	span("user_annotation", "ProfilerStep#4", 0, 8, 0), span("user_annotation", "ProfilerStep#5", 8, 30, 0),
	span("cuda_runtime", "cudaLaunchKernel", 1, 1.5, 1), span("cuda_runtime", "cudaLaunchKernel", 2, 2.5, 2), span("cuda_runtime", "cudaMemcpyAsync", 19, 19.5, 3),
	span("kernel", "ampere_sgemm", 2, 10, 1), span("kernel", "ncclDevKernel_AllReduce_Sum", 9, 13, 2), span("gpu_memcpy", "Memcpy HtoD", 20, 22, 3),
	span("gpu_memset", "Memset", 21, 23, 3), span("kernel", "void moe::dispatch<8>(int*)", 24, 29, 3),
	span("gpu_user_annotation", "nccl:all_reduce", 0, 29, 0), span("python_function", "/home/someone/train.py(9): main", 0, 30, 0),
	span("user_annotation", "load /data/secret/shard-1.tar on gpu-node-17", 9, 20, 0), span("cpu_op", "aten::stack", 14, 19, 0), span("cpu_op", "aten::empty", 14, 14.5, 0),
)

func TestBreakdownStepsAndGaps(t *testing.T) {
	files := engine.Memory{"t": twoSteps}
	r := enginetest.Run(t, Engine, everyOne+`kinds.experts = "MOE::*<8>"`, files)
	expect(t, r, map[string]any{
		"span_ms": 27.0, "compute_ms": 15.0, "comm_ms": 4.0, "exposed_comm_ms": 3.0, "exposed_memcpy_ms": 1.0, "idle_ms": 8.0, "overlap": 0.25,
		"kernels": 3, "top_kernel": "ampere_sgemm", "top_kernel_ms": 8.0, "steps": 2, "step_ms": 15.0, "ranks": 1, "straggler": nil, "stragglers": nil,
	})
	for table, want := range map[string][]string{
		"steps": {"idle_ms:0 label:profile overlap:0.25 rank:0 span_ms:11 step:4", "idle_ms:8 label:profile overlap:<nil> rank:0 span_ms:16 step:5"},
		"gaps":  {"cpu_op:aten::stack", "duration_ms:7 label:profile outer_op:load [path] on [host] rank:0 runtime_call:<nil> start_ms:11 step:5"},
		"kinds": {"kind:matrix products", "kind:experts", "kind:all-reduce", "kind:copies"},
	} {
		for _, part := range want {
			if got := fmt.Sprint(enginetest.Rows(t, r, table)); !strings.Contains(got, part) {
				t.Errorf("no %q in %s", part, got)
			}
		}
	}
	expect(t, enginetest.Run(t, Engine, everyOne+"steps = 5", files), map[string]any{"span_ms": 9.0, "comm_ms": 0.0, "overlap": nil, "steps": 1, "step_ms": 22.0})
}

func TestStepsThatAreLeftOutAreNotIdleTime(t *testing.T) {
	files := written(t, engine.Memory{}, "", ranks.Options{Ranks: 2, Steps: 3, Layers: 2})
	one := numberOf(t, enginetest.Run(t, Engine, everyOne+"steps = 10", files), "span_ms")
	if two := numberOf(t, enginetest.Run(t, Engine, everyOne+"steps = [10, 12]\nranks = '0-1'", files), "span_ms"); math.Abs(two/one-2) > 0.01 {
		t.Errorf("one step spans %v, and two %v", one, two)
	}
}

func TestCategoriesOf2021AndABareList(t *testing.T) {
	old := strings.NewReplacer(`"kernel"`, `"Kernel"`, "gpu_memcpy", "Memcpy", "gpu_memset", "Memset", `"user_annotation"`, `"Operator"`, "cuda_runtime", "Runtime").Replace(string(twoSteps))
	list := old[strings.Index(old, "[") : len(old)-1]
	expect(t, enginetest.Run(t, Engine, everyOne, engine.Memory{"t": []byte(list)}), map[string]any{"compute_ms": 15.0, "exposed_memcpy_ms": 1.0, "steps": 2})
}

func decoded(t testing.TB, body string) param.Set {
	t.Helper()
	raw, _ := param.ParseTOML(body, 1)
	p, problems := Engine.Params.Decode(Engine.Name, raw)
	if problems != nil {
		t.Fatal(problems)
	}
	return p
}

func packed(t testing.TB, files engine.Files) []byte {
	t.Helper()
	data, err := Engine.Read(decoded(t, everyOne), files)
	if err != nil {
		t.Fatal(err)
	}
	content, _, err := data.Pack(decoded(t, everyOne))
	if err != nil {
		t.Fatal(err)
	}
	return content
}

func TestNothingPrivateIsPublished(t *testing.T) {
	files := engine.Memory{"secret.json": twoSteps}
	view, err := json.Marshal(enginetest.Run(t, Engine, everyOne, files).View(Engine.BlockNames()))
	if err != nil {
		t.Fatal(err)
	}
	for _, private := range []string{"secret", "someone", "train.py", "gpu-node", "17000000"} {
		if bytes.Contains(view, []byte(private)) || bytes.Contains(packed(t, files), []byte(private)) {
			t.Errorf("%q is published", private)
		}
	}
}

func TestComparisonIsForOneStep(t *testing.T) {
	job := ranks.Options{Ranks: 2, Steps: 2, Layers: 4}
	files := written(t, engine.Memory{}, "old_", job)
	job.Steps, job.Attention = 5, 2
	r := enginetest.Run(t, Engine, `data = { new = "new*", old = "old*" }`+"\nbaseline = 'old'", written(t, files, "new_", job))
	const added = 4 * 2 * (0.15 + 0.38)
	rows := enginetest.Rows(t, r, "changes")
	if rows[0]["name"] != "attention" || math.Abs(rows[0]["change_ms"].(float64)-added) > 1e-3 || !strings.Contains(r.Summary, "more on the GPU in new than in old") {
		t.Errorf("%s\n%v", r.Summary, rows[0])
	}

	dropped, err := Engine.Analyse(decoded(t, everyOne), engine.Dropped{Memory: files})
	if err != nil {
		t.Fatal(err)
	}
	expect(t, dropped, map[string]any{"new.ranks": 2, "old.steps": 2, "old.change_ms": -numberOf(t, r, "change_ms")})
}

func TestPlanCausesAddUpToTheStep(t *testing.T) {
	r := enginetest.Run(t, Engine, everyOne+"planned_ms = { matmul = 4, communication = 5 }", engine.Memory{"t": twoSteps})
	got := fmt.Sprint(column(enginetest.Rows(t, r, "plan"), func(row map[string]any) any { return row["measured_ms"] }))
	if expect(t, r, map[string]any{"plan_ratio": 1.5}); got != "[4 0 3.5 0 1.5 4.5]" {
		t.Errorf("measured %s", got)
	}
}

func TestNoGPUEvents(t *testing.T) {
	cpuOnly := trace(span("cpu_op", "aten::mm", 0, 1, 0))
	r := enginetest.Run(t, Engine, everyOne, engine.Memory{"t": cpuOnly})
	if expect(t, r, map[string]any{"idle_ms": nil, "kernels": nil, "stragglers": nil}); !strings.Contains(r.Notices[0].Text, "no GPU events") {
		t.Error(r.Notices)
	}
	r = enginetest.Run(t, Engine, everyOne, engine.Memory{"rank0": twoSteps, "rank5": cpuOnly, "README": []byte("notes")})
	if expect(t, r, map[string]any{"idle_ms": 8.0, "ranks": 2}); !strings.Contains(r.Notices[0].Text, "rank 5 has no GPU events") {
		t.Error(r.Notices)
	}
}

func TestBadInput(t *testing.T) {
	for _, c := range []struct{ keys, content, want string }{
		{"", string(twoSteps[:900]), "cut short"},
		{"", "start_ns,latency_us\n", "t: is not a PyTorch trace"},
		{"", `{"model_type": "llama"}`, `no "traceEvents"`},
		{"", string(trace(span("kernel", "a", 0, 1, 0), span("kernel", "a", 1e10, 1e10+1, 0))), "more than 30 days"},
		{"steps = 1", string(twoSteps), "has no step 1; its steps are 4-5"},
		{"ranks = 'all'", string(twoSteps), "write numbers or ranges"},
		{"baseline = 'x'", string(twoSteps), `no label "x"`},
		{"kinds.a = 3", string(twoSteps), "needs a pattern"},
		{"planned_ms.matmull = 3", string(twoSteps), `did you mean "matmul"`},
	} {
		if _, err := enginetest.Try(Engine, everyOne+c.keys, engine.Memory{"t": []byte(c.content)}); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		}
	}
}

func TestTimelineIsLightAndLinesUpTheClocks(t *testing.T) {
	files := written(t, engine.Memory{}, "", ranks.Options{Ranks: 4, Steps: 20, Layers: 32, Terse: true, Noise: 0.05})
	r, err := enginetest.Try(Engine, everyOne, files)
	if err != nil {
		t.Fatal(err)
	}
	drawn := r.View([]string{"timeline"}).Blocks[0].Chart
	var detail timelineData
	if err := json.Unmarshal(drawn.Detail, &detail); err != nil {
		t.Fatal(err)
	}
	bars := 0
	for _, lane := range detail.Lanes {
		bars += len(lane.Bars) / 4
	}
	if kernels := int(numberOf(t, r, "kernels")); len(drawn.Data) > 300<<10 || bars != kernels+4*20 || milliseconds(detail.End) > 1.001*numberOf(t, r, "span_ms") {
		t.Errorf("%d KB in the page, %d bars for %d kernels, and an axis of %v ms", len(drawn.Data)>>10, bars, kernels, milliseconds(detail.End))
	}
}

func TestShortNamesAndKinds(t *testing.T) {
	for full, want := range map[string]string{
		"void at::native::elementwise_kernel<128, 4, at::native::gpu_kernel_impl<at::native::BinaryFunctor<float, at::native::MulFunctor<float> > >(int)>(int)": "elementwise_kernel: MulFunctor, normalisation and element-wise",
		"void at::native::(anonymous namespace)::multi_tensor_apply_kernel<at::native::TensorListMetadata<4>, FusedAdamMathFunctor<float> >(int)":               "multi_tensor_apply_kernel: FusedAdamMathFunctor, optimizer",
		"void cutlass::Kernel2<cutlass_80_tensorop_s1688gemm_64x64>(cutlass_80_tensorop_s1688gemm_64x64::Params)":                                               "cutlass_80_tensorop_s1688gemm_64x64, matrix products",
		"void cutlass::device_kernel<flash::enable_sm90<flash::FlashAttnFwdSm90<cutlass::gemm::Shape> > >(Params)":                                              "FlashAttnFwdSm90, attention",
		"std::enable_if<!(false), void>::type internal::gemvx::kernel<int>(int)":                                                                                "internal::gemvx::kernel, matrix products",
		"_ZN2ck12_GLOBAL__N_119kernel_batched_gemmINS_3FooEEEvv":                                                                                                "ck::kernel_batched_gemm, matrix products",
		"void fbgemm_gpu::permute_2D_data_kernel<false>(int)":                                                                                                   "fbgemm_gpu::permute_2D_data_kernel, other",
		"triton_poi_fused__scaled_dot_product_flash_attention_3":                                                                                                "triton_poi_fused__scaled_dot_product_flash_attention_3, normalisation and element-wise",
	} {
		var k kernel
		k.Name = full
		if got := shortName(full) + ", " + builtInKinds[builtInKind(k, shortName(full))].name; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

// FuzzEngine checks that whatever can be read can also be shown and packed.
func FuzzEngine(f *testing.F) {
	f.Add(twoSteps)
	f.Add(trace(span("kernel", "", 0, 0, 0), span("kernel", "nccl", 0, 0, 0), span("cpu_op", "ProfilerStep#1", 0, 0, 0)))
	f.Fuzz(func(t *testing.T, content []byte) {
		const body = "data = { a = '*', b = 'rank1' }\nplanned_ms.idle = 1"
		files := engine.Memory{"rank0": content, "rank1": content}
		if _, err := enginetest.Try(Engine, body, files); err == nil {
			enginetest.Run(t, Engine, body, files)
		}
	})
}

func FuzzUnpack(f *testing.F) {
	f.Add(packed(f, written(f, engine.Memory{}, "", ranks.Options{Ranks: 2, Steps: 1, Layers: 1})))
	p := decoded(f, everyOne)
	f.Fuzz(func(_ *testing.T, content []byte) {
		if data, err := Engine.Unpack(content); err == nil {
			if r, err := Engine.Run(p, data); err == nil {
				r.View(Engine.BlockNames())
			}
		}
	})
}

func BenchmarkAllViews(b *testing.B) {
	files := written(b, engine.Memory{}, "", ranks.Options{Ranks: 1, Steps: 40, Layers: 32, Frames: 6, Noise: 0.05})
	b.SetBytes(int64(len(files["rank0.json"])))
	for b.Loop() {
		r, err := enginetest.Try(Engine, everyOne, files)
		if err != nil {
			b.Fatal(err)
		}
		r.View(nil)
	}
}

func TestMarkAfterTheLastStepIsNotAStep(t *testing.T) {
	events := []string{
		span("user_annotation", "ProfilerStep#1", 0, 10, 0), span("user_annotation", "ProfilerStep#2", 10, 10.5, 0),
		span("cuda_runtime", "cudaLaunchKernel", 1, 2, 1), span("kernel", "gemm", 2, 11, 1),
	}
	expect(t, enginetest.Run(t, Engine, everyOne, engine.Memory{"t": trace(events...)}), map[string]any{"steps": 1, "step_ms": 10.0})
	events = append(events, span("cuda_runtime", "cudaGraphLaunch", 10, 10.25, 2), span("kernel", "gemm", 11, 20, 2))
	expect(t, enginetest.Run(t, Engine, everyOne, engine.Memory{"t": trace(events...)}), map[string]any{"steps": 2})
}

func TestKernelWithZerosForItsTimeIsLeftOut(t *testing.T) {
	r := enginetest.Run(t, Engine, everyOne, engine.Memory{"t": trace(span("kernel", "gemm", 2, 11, 1), `{"ph": "X", "cat": "kernel", "name": "gemm", "ts": 0, "dur": 0}`)})
	if expect(t, r, map[string]any{"span_ms": 9.0}); !strings.Contains(fmt.Sprint(r.Notices), "Left out 1 GPU event") {
		t.Error(r.Notices)
	}
}
