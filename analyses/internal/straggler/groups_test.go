package straggler

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func lateRanks(calls [][]Call) (ranks []int) {
	for _, late := range Judge(Match(calls), len(calls)).Late {
		ranks = append(ranks, late.Rank)
	}
	slices.Sort(ranks)
	return ranks
}

func TestReplicasAreJudgedSeparately(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for _, want := range [][]int{nil, {6}} {
		light := simulate(4, 100, func(int, int) float64 { return 20 * random.Float64() })
		heavy := simulate(4, 100, func(rank, _ int) float64 {
			if slices.Contains(want, 4+rank) {
				return 1300
			}
			return 1000 + 20*random.Float64()
		})
		for _, calls := range heavy {
			for n := range calls {
				calls[n].Duration += 300_000 // larger messages
			}
		}
		if got := lateRanks(append(light, heavy...)); !slices.Equal(got, want) {
			t.Errorf("ranks %v are late, want %v", got, want)
		}
	}
}

// Two hosts run collectives of their own, and meet only at the end of each step. Their clocks differ and drift.
func TestSlowHostIsFoundWithoutNamedGroups(t *testing.T) {
	const layers, stepTime = 20, 30_000_000
	calls := make([][]Call, 8)
	for rank := range calls {
		host := int64(rank / 4)
		add := func(step, start, end int64) {
			start, end = start+step*stepTime, end+step*stepTime
			calls[rank] = append(calls[rank], Call{Step: int(step), Start: start + host*(1e9+start/20_000), Duration: end - start})
		}
		for step := range int64(10) {
			layer := 1_000_000 + 300_000*host
			for n := range int64(layers) {
				add(step, (n+1)*layer-50_000-3000*((int64(rank)+n)%4)-500*host, (n+1)*layer)
			}
			add(step, layers*layer, stepTime-3_000_000)
		}
	}
	if got := lateRanks(calls); !slices.Equal(got, []int{4, 5, 6, 7}) {
		t.Errorf("ranks %v are late", got)
	}
}

func TestANamedGroupIsMatchedWhateverItsClocksDo(t *testing.T) {
	calls := make([][]Call, 2)
	for rank := range int64(2) {
		for n := range int64(40) {
			call := Call{InNamedGroup: true, Step: int(n / 10), Start: n * (10_000_000 + rank*4_000_000), Duration: 3_000_000 - rank*2_000_000}
			calls[rank] = append(calls[rank], call)
		}
	}
	if got := lateRanks(calls); !slices.Equal(got, []int{1}) {
		t.Errorf("ranks %v are late", got)
	}
}
