package kineto

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/shardbook/shardbook/analyses/diag"
	model "github.com/shardbook/shardbook/analyses/network"
)

// read checks that the result does not depend on where the buffer happens to end.
func read(t *testing.T, content string) (*Profile, error) {
	t.Helper()
	profile, err := Read(strings.NewReader(content))
	trickled, trickleErr := Read(iotest.OneByteReader(strings.NewReader(content)))
	if fmt.Sprint(err) != fmt.Sprint(trickleErr) || err == nil && !slices.Equal(slices.Collect(profile.Kernels.All()), slices.Collect(trickled.Kernels.All())) {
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

func TestKernels(t *testing.T) {
	const unknown = model.UnknownSize
	for event, want := range map[string]model.Transfer{
		kernel("ncclDevKernel_Generic", ""):   {Bytes: unknown, Src: "3", Dst: "pg:?", Op: "unknown"},
		kernel("void RCCL_main_kernel()", ""): {Bytes: unknown, Src: "3", Dst: "pg:?", Op: "unknown"},
		kernel("custom", `"Collective name": "_allgather_base", "In msg nelems": 2, "Out msg nelems": 16, "dtype": "BFloat16", "Group size": 8, "Process Group Name": "t\u0070"`): {
			Bytes: 32, Src: "3", Dst: "pg:tp", Op: "allgather", GroupSize: 8,
		},
		kernel("ncclKernel_SendRecv_Sum_int8_t", `"Collective name": "all_to_allv", "In msg nelems": 5, "dtype": "Float8_e4m3fn", "Process Group Name": 12`): {
			Bytes: 5, Src: "3", Dst: "pg:12", Op: "alltoall",
		},
		kernel("nccl", `"Collective name": "reduce_scatter", "In msg nelems": 5, "dtype": "QInt4"`): {Bytes: unknown, Src: "3", Dst: "pg:?", Op: "reducescatter"},
		kernel("nccl", `"Collective name": "send", "Dst Rank": 0`):                                  {Bytes: unknown, Src: "3", Dst: "0", Op: "send"},
		kernel("nccl", `"Collective name": "recv", "Src Rank": 7, "blocks per SM": inf`):            {Bytes: unknown, Src: "7", Dst: "3", Op: "recv"},
		`{"args" : {"Collective name": "barrier"}, "dur": 25e-1, "ts": "4458677009853.422", "cat": "Kernel", "ph": "X"}`: {
			Bytes: unknown, Src: "3", Dst: "pg:?", Op: "barrier",
		},
	} {
		want.Start, want.Latency = 1700000000000000000+4458677009853422, 2500
		profile, err := read(t, document(event))
		if err != nil {
			t.Fatal(err)
		}
		if got := slices.Collect(profile.Kernels.All()); !slices.Equal(got, []model.Transfer{want}) {
			t.Errorf("%s\n got %v\nwant %v", event, got, want)
		}
	}
}

func TestOtherEventsAreNotTransfers(t *testing.T) {
	profile, err := read(t, document(
		`{"ph": "X", "cat": "cpu_op", "name": "record_param_comms", "ts": 1, "dur": 1, "args": {"Collective name": "allreduce"}}`,
		`{"ph": "X", "cat": "gpu_user_annotation", "name": "nccl:all_reduce", "ts": 1, "dur": 1}`,
		`{"ph": "i", "cat": "kernel", "name": "nccl", "ts": 1}`, kernel("gemm", ""), `{}`, `null`,
		`{"ph": "X", "cat": "kernel", "name": "nccl", "ts": 1}`,
		`{"ph": "X", "cat": "kernel", "name": "nccl", "ts": 1, "dur": -4}`))
	if err != nil || profile.Kernels.Len() != 0 || profile.Skipped != 2 || !slices.Equal(profile.Categories, []string{"cpu_op", "gpu_user_annotation", "kernel"}) {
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
	profile, err := Read(strings.NewReader(document(kernel("nccl"+strings.Repeat(`ab\\`, bufferSize), ""))))
	if err != nil || profile.Kernels.Len() != 1 {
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

// FuzzRead holds the scanner to the standard library's idea of valid JSON.
func FuzzRead(f *testing.F) {
	f.Add(document(kernel("nccl", `"Collective name": "a\tb", "In msg nelems": 1e3, "dtype": "Int", "x": [true, null, {}]`)))
	tolerated := regexp.MustCompile(`[:,[]\s*-?(NaN|nan|Inf|inf|0[0-9])`)
	f.Fuzz(func(t *testing.T, content string) {
		_, err := read(t, content)
		malformed := err != nil && strings.Contains(err.Error(), "the JSON") && !strings.Contains(err.Error(), "nested")
		if valid := json.Valid([]byte(content)); valid && malformed || !valid && err == nil && !tolerated.MatchString(content) {
			t.Errorf("valid is %v, but got %v", valid, err)
		}
	})
}
