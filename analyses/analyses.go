// Package analyses lists the engines. It is not for outside use: the Go API is the model
// packages beside it, one for each engine.
package analyses

import (
	"github.com/shardbook/shardbook/analyses/engine"
	"github.com/shardbook/shardbook/analyses/internal/engines/benchmark"
	"github.com/shardbook/shardbook/analyses/internal/engines/chart"
	"github.com/shardbook/shardbook/analyses/internal/engines/leaderboard"
	"github.com/shardbook/shardbook/analyses/internal/engines/network"
	"github.com/shardbook/shardbook/analyses/internal/engines/plan"
	"github.com/shardbook/shardbook/analyses/internal/engines/profile"
	"github.com/shardbook/shardbook/analyses/internal/engines/schedule"
	"github.com/shardbook/shardbook/analyses/internal/engines/topology"
	"github.com/shardbook/shardbook/analyses/internal/engines/training"
)

// Engines holds every engine, in the order in which help lists them.
var Engines = []*engine.Engine{
	topology.Engine,
	schedule.Engine,
	plan.Engine,
	training.Engine,
	profile.Engine,
	benchmark.Engine,
	network.Engine,
	leaderboard.Engine,
	chart.Engine,
}

// Find returns the engine of that name, or nil.
func Find(name string) *engine.Engine {
	for _, e := range Engines {
		if e.Name == name {
			return e
		}
	}
	return nil
}

// Examples gives the examples of every engine.
func Examples() (all []engine.Example) {
	for _, e := range Engines {
		all = append(all, e.Examples...)
	}
	return all
}

// Names lists the engines.
func Names() []string {
	names := make([]string, len(Engines))
	for i, e := range Engines {
		names[i] = e.Name
	}
	return names
}
