package plan_test

import (
	"fmt"

	"github.com/shardbook/shardbook/analyses/plan"
)

func Example() {
	model, _ := plan.ModelNamed("llama-3.1-70b")
	gpu, _ := plan.GPUNamed("h100-sxm")
	scenario := plan.Scenario{
		Model:   model,
		Cluster: plan.Cluster{GPU: gpu, Nodes: 32, GPUsPerNode: 8, NetworkGbps: 400},
		Layout:  plan.Layout{TP: 8, PP: 4, ZeRO: 1},
		SeqLen:  8192, GlobalBatch: 512, SequenceParallel: true, FlashAttention: true,
	}
	estimate, err := scenario.Estimate()
	if err != nil {
		fmt.Println(err)
		return
	}
	fmt.Println(model.Parameters(), "parameters; dp", estimate.DP, "fits", estimate.Fits())

	scenario.Layout.TP = 6
	_, err = scenario.Estimate()
	fmt.Println(err)
	// Output:
	// 70553706496 parameters; dp 8 fits true
	// tp = 6 does not divide the model's 64 heads; try 4 or 8
}
