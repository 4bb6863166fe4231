package schedule

import (
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/shardbook/shardbook/analyses/engine"
	"github.com/shardbook/shardbook/analyses/internal/enginetest"
)

// decode reads a chart's data as its comments describe, into rows like those of the ops table.
func decode(t *testing.T, encoded []byte) (ops [][]any) {
	t.Helper()
	var data ganttData
	if err := json.Unmarshal(encoded, &data); err != nil {
		t.Fatal(err)
	}
	var sequence []int32
	for i := 0; i < len(data.Sequence); i++ {
		if item := data.Sequence[i]; item >= 0 {
			sequence = append(sequence, item)
		} else {
			i++
			for range -item {
				sequence = append(sequence, sequence[len(sequence)-int(data.Sequence[i])])
			}
		}
	}
	for _, row := range data.Rows {
		last, end := map[[2]float64]int{}, 0.0
		for _, index := range sequence[:row.Slots] {
			step := data.Steps[index]
			start := end + step[0]
			end = start + step[1]
			for op := range slices.Chunk(step[3:], 3) {
				last[[2]float64(op)] += int(op[2])
				ops = append(ops, []any{row.Device, int(row.Stages[int(op[1])]), last[[2]float64(op)], string("FBIW"[int(op[0])]), start, end})
			}
		}
		sequence = sequence[row.Slots:]
	}
	return ops
}

func TestChartsHoldEveryOp(t *testing.T) {
	r := enginetest.Run(t, Engine, allStrategies+"devices = 6\nstages = 18\nmicrobatches = 30\np2p_latency = 0.07\nlast_stage_extra = 0.31\noverlapped = 2.3", nil)
	var drawn [][]any
	for _, block := range r.View([]string{"gantt"}).Blocks {
		drawn = append(drawn, decode(t, block.Chart.Data)...)
	}
	rows := r.Table("ops").Rows
	if len(drawn) != len(rows) {
		t.Fatalf("%d ops drawn of %d", len(drawn), len(rows))
	}
	near := func(a, b any) bool { return math.Abs(a.(float64)-b.(float64)) < 1e-5 }
	for i, op := range drawn {
		if row := rows[i][1:]; !slices.Equal(op[:4], row[:4]) || !near(op[4], row[4]) || !near(op[5], row[5]) {
			t.Fatalf("drew %v for %v", op, rows[i])
		}
	}
}

func TestPagesStayLight(t *testing.T) {
	// Microbatches in a random order leave nothing to fold.
	var shuffled strings.Builder
	for _, kind := range "FB" {
		for _, microbatch := range rand.New(rand.NewPCG(1, uint64(kind))).Perm(40_000) {
			fmt.Fprintf(&shuffled, "0%c%d,", kind, microbatch)
		}
	}
	for _, c := range []struct {
		body, omitted string
		bytes         int
	}{
		{"", "", 5_000},
		{"devices = 64\nstages = 256\nmicrobatches = 1024", "", 100_000},
		{"devices = 1000\nstrategies = 'zbv'", "Only 128 of the 1,000 devices", 200_000},
		{"data = 'shuffled.csv'", "Only each device's first", 800_000},
	} {
		r, err := enginetest.Try(Engine, c.body, engine.Memory{"shuffled.csv": []byte(shuffled.String())})
		if err != nil {
			t.Fatal(err)
		}
		view := r.View(nil)
		if encoded, err := json.Marshal(view); err != nil || len(encoded) > c.bytes {
			t.Errorf("%s: %d bytes, want at most %d; error %v", c.body, len(encoded), c.bytes, err)
		}
		if caption := view.Blocks[0].Caption; !strings.Contains(caption, c.omitted) || c.omitted == "" && strings.Contains(caption, "Only") {
			t.Errorf("%s: caption %q, want %q", c.body, caption, c.omitted)
		}
	}
}
