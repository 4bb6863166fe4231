// Package network is the network engine: its parameters and its report.
package network

import "github.com/shardbook/shardbook/analyses/engine"

// Engine is the network engine.
var Engine = &engine.Engine{Name: "network"}
