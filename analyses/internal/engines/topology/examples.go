//go:build !wasip1

package topology

import "github.com/shardbook/shardbook/analyses/engine"

func init() {
	Engine.Examples = []engine.Example{
		{
			Directive: `id = "layout"
nodes = 8
tp = 4
pp = 4`,
			Change: map[string]string{"tp": "2", "order": "deepspeed"},
			Page: &engine.StarterPage{
				Title: "Which GPU does what", Description: "Replicas, stages and process groups, node by node.", Tag: "training",
				Before: "Point at a GPU to see the groups that it talks to.",
				After:  "One copy of the model takes {{ layout.gpus_per_instance }} GPUs, so the cluster holds {{ layout.dp }} of them.",
			},
		},
		{Directive: "nodes = 3\ntp = 4\npp = 4"},
		{Directive: "nodes = 512\ntp = 8\npp = 16"},
	}
}
