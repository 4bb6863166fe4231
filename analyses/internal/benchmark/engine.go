// Package benchmark is the benchmark engine: its parameters and its report.
package benchmark

import "github.com/shardbook/shardbook/analyses/engine"

// Engine is the benchmark engine.
var Engine = &engine.Engine{Name: "benchmark"}
