// Package leaderboard is the leaderboard engine: its parameters and its report.
package leaderboard

import "github.com/shardbook/shardbook/analyses/engine"

// Engine is the leaderboard engine.
var Engine = &engine.Engine{Name: "leaderboard"}
