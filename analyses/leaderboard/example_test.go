package leaderboard_test

import (
	"fmt"

	"github.com/shardbook/shardbook/analyses/leaderboard"
)

func Example() {
	measured := func(model, quantization string, score, prefillS, decodeTPS float64) *leaderboard.Run {
		run := &leaderboard.Run{Model: model, Optimization: leaderboard.None, Quantization: quantization}
		run.Set(leaderboard.Score, score)
		run.Set(leaderboard.PrefillS, prefillS)
		run.Set(leaderboard.DecodeTPS, decodeTPS)
		return run
	}
	runs := []*leaderboard.Run{
		measured("small", leaderboard.None, 40, 0.02, 100),
		measured("large", leaderboard.None, 70, 0.08, 20),
		measured("large", "AWQ.4bit", 70, 0.10, 30),
	}

	leaderboard.Sort(runs)
	onFront := leaderboard.Front(runs, leaderboard.Score, leaderboard.DecodeTPS)
	for i, run := range runs {
		fmt.Println(run.Model, run.Quantization, onFront[i])
	}
	for _, comparison := range leaderboard.Speedups(runs, runs) {
		prefill, decode := leaderboard.Medians(comparison.Pairs)
		fmt.Printf("%s: prefill %+.0f%%, decode %+.0f%%\n", comparison.Variant, prefill, decode)
	}
	// Output:
	// large None false
	// large AWQ.4bit true
	// small None true
	// AWQ.4bit: prefill -20%, decode +50%
}
