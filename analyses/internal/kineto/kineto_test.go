package kineto

import (
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/shardbook/shardbook/analyses/diag"
)

// read checks that the result does not depend on where the buffer happens to end.
func read(t *testing.T, content string) (*Trace, error) {
	t.Helper()
	profile, err := Read(strings.NewReader(content), Everything)
	trickled, trickleErr := Read(iotest.OneByteReader(strings.NewReader(content)), Everything)
	if fmt.Sprint(err) != fmt.Sprint(trickleErr) || err == nil && !reflect.DeepEqual(profile, trickled) {
		t.Fatalf("reading a byte at a time differs: %v, %v", err, trickleErr)
	}
	return profile, err
}

func document(events ...string) string {
	return `{"traceEvents": [` + strings.Join(events, ",\n") + `], "distributedInfo": {"rank": 3}, "baseTimeNanoseconds": 1700000000000000000}`
}

func kernel(name, args string) string {
	return `{"ph": "X", "cat": "kernel", "name": "` + name + `", "ts": 4458677009853.422, "dur": 2.5, "args": {` + args + `}}`
}

func TestOtherEventsAreNotTransfers(t *testing.T) {
	profile, err := read(t, document(
		`{"ph": "X", "cat": "cpu_op", "name": "record_param_comms", "ts": 1, "dur": 1, "args": {"Collective name": "allreduce"}}`,
		`{"ph": "X", "cat": "gpu_user_annotation", "name": "nccl:all_reduce", "ts": 1, "dur": 1}`,
		`{"ph": "i", "cat": "kernel", "name": "nccl", "ts": 1}`, kernel("gemm", ""), `{}`, `null`,
		`{"ph": "X", "cat": "kernel", "name": "nccl", "ts": 1}`,
		`{"ph": "X", "cat": "kernel", "name": "nccl", "ts": 1, "dur": -4}`))
	if err != nil || len(profile.Collectives) != 0 || profile.SkippedCollectives != 2 || !slices.Equal(profile.Categories, []string{"cpu_op", "gpu_user_annotation", "kernel"}) {
		t.Errorf("got %+v, %v", profile, err)
	}
	if _, err := read(t, `{"model_type": "llama"}`); !errors.Is(err, ErrNoEvents) {
		t.Errorf("a config gives %v", err)
	}
}

func TestInvalidJSON(t *testing.T) {
	for event, want := range map[string]string{
		`{"cat": "python_function", "name": "<string>(1): "f" of x"}`: "at byte 71, the JSON is invalid",
		`{"cat": "python_function", "name": "C:\Users\x.py"}`:         "with_stack=True",
		`{"cat": "cpu_op", "args": {"a": [1, 2}}`:                     "invalid",
		`{"cat": "cpu_op", "ts": 1.2.3}`:                              "invalid",
		"{\"cat\": \"cpu_op\", \"name\": \"a\x00\x00\"}":              "invalid",
		`{}]} {"traceEvents": [`:                                      "more follows",
		strings.Repeat("[", 1000):                                     "nested more than 200",
		strings.Repeat("1", 2000):                                     "1024 digits",
	} {
		_, err := read(t, document("{}", event))
		if d, ok := errors.AsType[diag.Diagnostic](err); !ok || d.Line != 2 || !strings.Contains(d.Message, want) {
			t.Errorf("%.60s: got %#v, want line 2 and %q", event, err, want)
		}
	}
}

func TestEveryTruncationIsAnError(t *testing.T) {
	whole := document(kernel(`nccl\"\u00e9`, `"grid": [1, 2e3], "on": true`))
	for n := range len(whole) {
		if _, err := read(t, whole[:n]); err == nil || !strings.Contains(err.Error(), "at byte") {
			t.Fatalf("the first %d bytes give %v", n, err)
		}
	}
}

func TestStringLargerThanTheBuffer(t *testing.T) {
	profile, err := Read(strings.NewReader(document(kernel("nccl"+strings.Repeat(`ab\\`, bufferSize), ""))), GPUOnly)
	if err != nil || len(profile.Collectives) != 1 {
		t.Errorf("got %v", err)
	}
}

func TestParseDecimal(t *testing.T) {
	for text, want := range map[string]int64{
		"1716423322423385.774": 1716423322423385774, "68.0": 68000, "7": 7000, "-1.5": -1500, "1.5e3": 1500000, "2E-3": 2,
		"0.0005": 0, "0.0015": 2, "0.00050001": 1, "0.0004999": 0, "1e-9": 0,
	} {
		if got, ok := parseDecimal([]byte(text), 3); !ok || got != want {
			t.Errorf("%s gives %d, %v; want %d", text, got, ok, want)
		}
	}
	for _, text := range []string{"", "x", "1.", "NaN", "1e99", "9223372036854775.808"} {
		if got, ok := parseDecimal([]byte(text), 3); ok {
			t.Errorf("%q gives %d", text, got)
		}
	}
}

var tolerated = regexp.MustCompile(`[:,[]\s*-?(NaN|nan|Inf|inf|0[0-9])`)

// checkValidity holds the scanner to the standard library's idea of valid JSON.
func checkValidity(t *testing.T, content string, err error) {
	t.Helper()
	malformed := err != nil && strings.Contains(err.Error(), "the JSON") && !strings.Contains(err.Error(), "nested")
	if valid := json.Valid([]byte(content)); valid && malformed || !valid && err == nil && !tolerated.MatchString(content) {
		t.Fatalf("valid is %v, but got %v for %s", valid, err, content)
	}
}

var richEvent = kernel("nccl", `"Collective name": "a\tb", "In msg nelems": 1e3, "dtype": "Int", "x": [true, null, {}]`)

// The scanner takes short cuts through an event that is like the ones before it.
func TestDamageInARepeatedEventIsFound(t *testing.T) {
	for at := range len(richEvent) {
		for _, with := range []string{"", `"`, ",", "}", "{", ":", " ", "1", "."} {
			content := document(richEvent, richEvent[:at]+with+richEvent[at+1:], richEvent)
			_, err := Read(strings.NewReader(content), Everything)
			checkValidity(t, content, err)
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add(document(richEvent, richEvent))
	f.Fuzz(func(t *testing.T, content string) {
		_, err := read(t, content)
		checkValidity(t, content, err)
	})
}

func TestClasses(t *testing.T) {
	for name, want := range map[string]Class{
		"void deep_ep::internode_ll::dispatch<true, false, 6144>(void*)": Communicates, "dpsk::ep::intranode::combine<8>": Communicates,
		"deep_ep::elastic::hybrid_combine_impl<1>": Communicates, "void (anonymous namespace)::multimem_all_reduce_kernel<c10::BFloat16, 16>": Communicates,
		"void vllm::cross_device_reduce_1stage<half, 2>": Communicates, "userbuffers_fp16_sum_inplace_gpu_rr_rs": Communicates,
		"void deep_ep::layout::get_dispatch_layout<256>": Computes, "moe::dispatch": Computes, "combine": Computes, "at::native::reduce_kernel": Computes,
		"__amd_rocclr_copyBuffer.kd": Copies, "__amd_rocclr_fillBufferAligned": Computes,
	} {
		if got := newKernel(name, gpuKernel).Class; got != want {
			t.Errorf("%s is of class %d, want %d", name, got, want)
		}
	}
}

func TestLaunchGivesStepAndOperation(t *testing.T) {
	trace, err := read(t, document(
		timed("gpu_user_annotation", "ProfilerStep#7", 150, 1, 0), timed("user_annotation", "ProfilerStep#7", 0, 100, 0),
		timed("user_annotation", "ProfilerStep#8", 100, 100, 0), timed("user_annotation", "nccl:broadcast", 10, 20, 0),
		timed("cuda_runtime", "cudaLaunchKernel", 20, 1, 5), timed("kernel", "ncclDevKernel_Generic", 150, 9, 5), timed("kernel", "gemm", 160, 9, 6)))
	if err != nil {
		t.Fatal(err)
	}
	if c := trace.Collectives[0]; c.Step != 0 || c.Op != "unknown" || c.LikelyOp != "broadcast" || trace.Meetings() != nil ||
		trace.Events[1].Step != Unknown || trace.Steps[0] != (Step{7, 0, 100_000}) {
		t.Errorf("got %+v", trace)
	}
}

func timed(category, name string, ts, dur, correlation int) string {
	return fmt.Sprintf(`{"ph": "X", "cat": %q, "name": %q, "ts": %d, "dur": %d, "args": {"correlation": %d}}`, category, name, ts, dur, correlation)
}

func TestPipelineSendsAreNotMeetings(t *testing.T) {
	for _, c := range []struct {
		annotation, kernel string
		meetings           int
	}{
		{"nccl:coalesced", "ncclDevKernel_SendRecv", 0}, {"nccl:coalesced", "ncclDevKernel_Generic", 0}, {"forward", "ncclDevKernel_SendRecv", 0},
		{"nccl:all_to_all", "ncclDevKernel_SendRecv", 1}, {"forward", "ncclDevKernel_Generic", 1},
	} {
		trace, err := read(t, document(
			timed("user_annotation", c.annotation, 10, 20, 0), timed("cuda_runtime", "cudaLaunchKernel", 20, 1, 5), timed("kernel", c.kernel, 30, 9, 5)))
		if err != nil || len(trace.Meetings()) != c.meetings {
			t.Errorf("%+v: got %+v, %v", c, trace, err)
		}
	}
}
