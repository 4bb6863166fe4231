package straggler

import (
	"math/rand/v2"
	"testing"
)

// simulate gives the calls of ranks that arrive at each collective after the delay given, in microseconds.
func simulate(ranks, collectives int, delay func(rank, collective int) float64) [][]Call {
	calls, now := make([][]Call, ranks), int64(0)
	for n := range collectives {
		starts, end := make([]int64, ranks), now
		for rank := range starts {
			starts[rank] = now + int64(1000*(1000+delay(rank, n)))
			end = max(end, starts[rank]+200_000)
		}
		for rank, start := range starts {
			calls[rank] = append(calls[rank], Call{Step: NoStep, Start: start + int64(rank)*1e9, Duration: end - start})
		}
		now = end
	}
	return calls
}

func TestChanceRarelyNamesARank(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, ranks := range []int{2, 8, 64} {
		for _, collectives := range []int{10, 30} {
			named, trials := 0, 100+400/ranks
			for range trials {
				// Heavy tails, with waits about as long as the work.
				calls := simulate(ranks, collectives, func(int, int) float64 { return 300 * random.ExpFloat64() * random.ExpFloat64() })
				named += min(1, len(Judge(Match(calls), ranks).Late))
			}
			if t.Logf("%d ranks, %d collectives: %d of %d", ranks, collectives, named, trials); named > trials*3/100 {
				t.Error("too many were named")
			}
		}
	}
}

func TestLateOnlyAtTheStartOfEachStep(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for _, c := range []struct {
		steps, lateSteps int
		named            bool
	}{{3, 3, true}, {10, 10, true}, {10, 1, false}} {
		calls := simulate(8, 40*c.steps, func(rank, n int) float64 {
			if rank == 5 && n%40 == 0 && n/40 < c.lateSteps {
				return 8000
			}
			return 50 * random.Float64()
		})
		if late := Judge(Match(calls), 8).Late; (len(late) == 1 && late[0].Rank == 5 && late[0].OnlyLong) != c.named || !c.named && late != nil {
			t.Errorf("%+v: got %d late ranks", c, len(late))
		}
	}
}
