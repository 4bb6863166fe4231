package profile

import (
	"encoding/json"
	"fmt"
	"math"
	"testing"

	"github.com/shardbook/shardbook/analyses/engine"
	"github.com/shardbook/shardbook/analyses/internal/enginetest"
)

func TestRealTracesAgreeWithTheReference(t *testing.T) {
	var reference map[string]map[string]any
	if err := json.Unmarshal(enginetest.Read(t, "../../../../testdata/profile/reference.json"), &reference); err != nil {
		t.Fatal(err)
	}
	for name, expected := range reference {
		t.Run(name, func(t *testing.T) {
			r := enginetest.Run(t, Engine, everyOne, engine.Memory{"t": enginetest.Corpus(t, "data/"+name)})
			for key, want := range expected {
				if number, ok := want.(float64); ok && math.Abs(numberOf(t, r, key)-number) > 1e-5 || !ok && value(r, key) != want {
					t.Errorf("%s = %v, want %v", key, value(r, key), want)
				}
			}
		})
	}
}

func TestRealRanks(t *testing.T) {
	files := engine.Memory{}
	for rank := range 8 {
		files[fmt.Sprint(7-rank)] = enginetest.Corpus(t, fmt.Sprintf("data/profile/dlrm/rank%d.json.gz", rank))
	}
	// Rank 7 starts five of the eight collectives last, on the one clock of their host.
	r := enginetest.Run(t, Engine, everyOne, files)
	expect(t, r, map[string]any{"ranks": 8, "straggler": 7, "comm_ms": (5.798 + 11.336 + 3.492 + 9.774 + 6.587 + 6.251 + 3.558 + 1.746) / 8})

	// The GPU is two steps behind. The trace's own marks of the steps on the GPU are 18.95 and 19.05 ms apart.
	r = enginetest.Run(t, Engine, everyOne, engine.Memory{"t": enginetest.Corpus(t, "data/network/kineto_rccl_8ranks.json.gz")})
	expect(t, r, map[string]any{"step_ms": 15.950958})
	for _, row := range enginetest.Rows(t, r, "steps") {
		if span := row["span_ms"].(float64); math.Abs(span-19) > 0.5 {
			t.Errorf("step %v spans %v ms", row["step"], span)
		}
	}
}
