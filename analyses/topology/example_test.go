package topology_test

import (
	"fmt"
	"log"

	"github.com/shardbook/shardbook/analyses/topology"
)

func Example() {
	layout, err := topology.New(topology.Config{Nodes: 8, GPUsPerNode: 8, TP: 4, PP: 4, Order: "megatron"})
	if err != nil {
		log.Fatal(err)
	}
	for _, axis := range []topology.Axis{topology.TP, topology.DP, topology.PP} {
		fmt.Println(axis, layout.Group(axis, 5), layout.CrossesNodes(axis), layout.MembersPerNode(axis))
	}
	// Output:
	// tp [4 5 6 7] false 4
	// dp [1 5 9 13] true 2
	// pp [5 21 37 53] true 1
}
