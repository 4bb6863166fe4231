// Package schedule is the schedule engine: its parameters and its report.
package schedule

import "github.com/shardbook/shardbook/analyses/engine"

// Engine is the schedule engine.
var Engine = &engine.Engine{Name: "schedule"}
