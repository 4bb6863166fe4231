package network_test

import (
	"fmt"
	"log"
	"time"

	"github.com/shardbook/shardbook/analyses/network"
)

func Example() {
	var trace network.Trace
	for _, transfer := range []network.Transfer{
		{Src: "a", Dst: "d", Start: 0, Latency: time.Millisecond, Bytes: 1_000_000},
		{Src: "b", Dst: "d", Start: 0, Latency: time.Millisecond, Bytes: 1_000_000},
		{Src: "c", Dst: "d", Start: 500_000, Latency: 4 * time.Millisecond, Bytes: 1_000_000},
	} {
		if err := trace.Add(transfer); err != nil {
			log.Fatal(err)
		}
	}
	result, err := network.Analyse(&trace, network.Options{ThroughputWindow: time.Millisecond, InFlightWindow: time.Second})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.InFlight.Peak, "in flight at most")
	for run := range result.Throughput.Runs() {
		fmt.Printf("%d to %d ms: %v Gbit/s\n", run.From, run.To, run.Value)
	}
	fmt.Printf("%s is %v times as slow\n", result.Suspects[0].Src, result.Suspects[0].Slowdown)
	// Output:
	// 3 in flight at most
	// 0 to 1 ms: 17 Gbit/s
	// 1 to 4 ms: 2 Gbit/s
	// 4 to 5 ms: 1 Gbit/s
	// c is 4 times as slow
}
