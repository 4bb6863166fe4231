// Package topology is the topology engine: its parameters and its report.
package topology

import "github.com/shardbook/shardbook/analyses/engine"

// Engine is the topology engine.
var Engine = &engine.Engine{Name: "topology"}
