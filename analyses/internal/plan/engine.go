// Package plan is the plan engine: its parameters and its report.
package plan

import "github.com/shardbook/shardbook/analyses/engine"

// Engine is the plan engine.
var Engine = &engine.Engine{Name: "plan"}
