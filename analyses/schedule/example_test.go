package schedule_test

import (
	"fmt"
	"log"

	"github.com/shardbook/shardbook/analyses/schedule"
)

func Example() {
	shape := schedule.Shape{Devices: 4, Stages: 8, Microbatches: 16}
	times := schedule.Times{Forward: 1, Backward: 2, InputGradient: 1, WeightGradient: 1}
	for _, strategy := range []schedule.Strategy{schedule.OneFOneB, schedule.Interleaved, schedule.ZBV} {
		order, err := strategy.Schedule(shape)
		if err != nil {
			log.Fatal(err)
		}
		timeline, err := order.Simulate(times)
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(strategy, timeline.Total, order.PeakActivations())
	}
	// Output:
	// 1f1b 57 [4 3 2 1]
	// 1f1b_interleave 52.5 [11 9 7 5]
	// zbv 49.5 [8 8 8 8]
}
