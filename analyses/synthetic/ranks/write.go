package ranks

import (
	"bufio"
	"fmt"
	"io"
	"strings"
)

// firstStep is the number of the first ProfilerStep.
const firstStep = 10

// Writer gives the function that writes one rank's trace. Each rank has a clock of its own,
// seconds apart from the others.
func (j *Job) Writer(rank int) func(io.Writer) error {
	return func(w io.Writer) error {
		t := traceWriter{Job: j, out: bufio.NewWriter(w), clock: 4_000_000_000_000_000 + int64(rank*7919%64)*1_234_567_891}
		fmt.Fprint(t.out, "{\n  \"schemaVersion\": 1,\n  \"deviceProperties\": [{\"id\": 0, \"name\": \"Synthetic GPU\"}],\n")
		if !j.Unranked {
			fmt.Fprintf(t.out, "  \"distributedInfo\": {\"backend\": \"nccl\", \"rank\": %d, \"world_size\": %d},\n", rank, j.World)
		}
		fmt.Fprint(t.out, "  \"traceEvents\": [")
		for i, s := range j.steps[rank] {
			t.event("user_annotation", fmt.Sprint("ProfilerStep#", firstStep+i), s.start, s.end-s.start, "")
			t.event("user_annotation", "enumerate(DataLoader)#_MultiProcessingDataLoaderIter.__next__", s.start+1000, s.loaded-s.start-1000, "")
			for n, e := range s.events {
				t.gpuEvent(e, min(s.loaded+int64(n)*15_000, e.start-10_000))
			}
		}
		fmt.Fprint(t.out, "\n  {\"ph\": \"i\", \"name\": \"Record Window End\"}\n  ],\n  \"baseTimeNanoseconds\": 1750000000000000000\n}\n")
		return t.out.Flush() // which reports the first error
	}
}

type traceWriter struct {
	*Job
	out         *bufio.Writer
	clock       int64
	correlation int
}

func (t *traceWriter) event(category, name string, start, duration int64, args string) {
	process, thread := 4037, 4037
	if category == "kernel" || category == "gpu_memcpy" {
		process, thread = 0, 7+13*strings.Count(name, "ncclDevKernel_")
	}
	start += t.clock
	fmt.Fprintf(t.out, "\n  {\n    \"ph\": \"X\", \"cat\": %q, \"name\": %q, \"pid\": %d, \"tid\": %d,\n    \"ts\": %d.%03d, \"dur\": %d.%03d,\n    \"args\": {\n      %s\n    }\n  },",
		category, name, process, thread, start/1000, start%1000, duration/1000, duration%1000, args)
}

func (t *traceWriter) gpuEvent(e event, launch int64) {
	category, args := "kernel", []string{}
	if strings.HasPrefix(e.name, "Memcpy") {
		category = "gpu_memcpy"
	}
	if !t.Terse {
		t.correlation++
		ids := fmt.Sprintf(`"External id": %d, "correlation": %[1]d`, t.correlation)
		for i := range t.Frames {
			t.event("python_function", "/home/synthetic/model.py(212): forward", launch, 9000, fmt.Sprintf(`"Python parent id": %d, "Python id": %d`, i, i+1))
		}
		t.event("cpu_op", e.op, launch, 9000, fmt.Sprintf(`"External id": %d, "Input type": ["c10::BFloat16", "c10::BFloat16"], "Input Dims": [[8192, 4096], [4096, 4096]]`, t.correlation))
		t.event("cuda_runtime", "cudaLaunchKernel", launch+2000, 5000, ids+`, "cbid": 211`)
		args = append(args, ids, `"device": 0, "context": 1, "registers per thread": 168, "shared memory": 65536, "grid": [132, 1, 1], "block": [384, 1, 1]`)
	}
	if e.collective != "" {
		const elements = 1 << 26
		args = append(args, fmt.Sprintf(`"Collective name": %q, "In msg nelems": %d, "Out msg nelems": %[2]d, "Group size": %d, "dtype": "BFloat16", "Process Group Name": "%d"`,
			e.collective, elements, e.groupSize, e.group))
	}
	t.event(category, e.name, e.start, e.duration, strings.Join(args, ", "))
}
