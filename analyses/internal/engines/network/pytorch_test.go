package network

import (
	"slices"
	"strings"
	"testing"

	"github.com/shardbook/shardbook/analyses/engine"
	"github.com/shardbook/shardbook/analyses/internal/enginetest"
	model "github.com/shardbook/shardbook/analyses/network"
)

func document(events ...string) string {
	return `{"traceEvents": [` + strings.Join(events, ",\n") + `], "distributedInfo": {"rank": 3}, "baseTimeNanoseconds": 1700000000000000000}`
}

func kernel(name, args string) string {
	return `{"ph": "X", "cat": "kernel", "name": "` + name + `", "ts": 4458677009853.422, "dur": 2.5, "args": {` + args + `}}`
}

func TestKernels(t *testing.T) {
	const unknown = model.UnknownSize
	for event, want := range map[string]model.Transfer{
		kernel("ncclDevKernel_Generic", ""):                  {Bytes: unknown, Src: "3", Dst: "pg:?", Op: "unknown"},
		kernel("void deep_ep::intranode::dispatch<8>()", ""): {Bytes: unknown, Src: "3", Dst: "pg:?", Op: "unknown"},
		kernel("void RCCL_main_kernel()", ""):                {Bytes: unknown, Src: "3", Dst: "pg:?", Op: "unknown"},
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
		profile, err := readKineto(strings.NewReader(document(event)), "t")
		if err != nil {
			t.Fatal(err)
		}
		if got := slices.Collect(profile.exact.All()); !slices.Equal(got, []model.Transfer{want}) {
			t.Errorf("%s\n got %v\nwant %v", event, got, want)
		}
	}
}

func TestTheBandwidthOfAReceiveComesWithACaveat(t *testing.T) {
	for op, want := range map[string]bool{"recv": true, "allreduce": false} {
		content := document(kernel("nccl", `"Collective name": "`+op+`", "In msg nelems": 4, "Out msg nelems": 4, "dtype": "Byte", "Group size": 2, "Src Rank": 1`))
		summary := enginetest.Run(t, Engine, `data = "t"`, engine.Memory{"t": []byte(content)}).Summary
		if !strings.Contains(summary, "bus bandwidth") || strings.Contains(summary, "includes waiting") != want {
			t.Errorf("%s: %s", op, summary)
		}
	}
}
