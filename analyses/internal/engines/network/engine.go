// Package network is the network engine: its parameters, its readers and its report.
//
// Load turns each label's files into a profile (load.go, with packages xspace and kineto).
// Run hands each profile to the model and registers what to show of it (report.go).
package network

import (
	"github.com/shardbook/shardbook/analyses/engine"
	"github.com/shardbook/shardbook/analyses/internal/dataset"
	"github.com/shardbook/shardbook/analyses/internal/tabular"
	"github.com/shardbook/shardbook/analyses/param"
)

// Engine is the network engine.
var Engine = &engine.Engine{
	Name:     "network",
	Summary:  "Latency, throughput and slow pairs in the transfers of an XSpace, PyTorch or CSV trace.",
	Reserved: true,
	Params:   params,
	Blocks: []engine.BlockInfo{
		{Name: "summary", Help: "One row for each profile; shown by default when there are several."},
		{Name: "latency", Help: "The latency of each transfer over time, by size."},
		{Name: "in_flight", Help: "How many transfers are open at once, by size and in total."},
		{Name: "throughput", Help: "Throughput over time against the link limit."},
		{Name: "collectives", Help: "Algorithm and bus bandwidth of each collective operation."},
		{Name: "suspects", Help: "The pairs that are slow for the sizes that they send."},
		{Name: "pairs", Help: "A heat map of sources by destinations."},
		{Name: "sizes", Help: "The share of each size, and a table of its count and latency."},
		{Name: "percentiles", Help: "Latency percentiles by size."},
		{Name: "long_tail", Help: "The pairs with transfers slower than min_latency_us."},
		dataset.ReadingBlock,
	},
	Uploads: true,
	Takes:   "An .xplane.pb from JAX, a PyTorch trace for each rank, or a CSV with the columns start_ns, latency_us, bytes, src and dst. Other units work too, as in latency_ms.",
	Load:    load,
	Unpack:  unpack,
	Run:     run,
}

// windowRange is a nanosecond to eleven days, in milliseconds.
var windowRange = param.Between(1e-6, 1e9)

var params = param.Schema{
	engine.DataParam("XSpace, PyTorch or CSV traces, gzipped or not. The files under one label merge into one profile.", true),
	engine.LatestParam,
	{
		Name: "window_ms", Label: "Throughput window", Kind: param.Float, Unit: "ms", Default: 1.0, Range: windowRange,
		Help: "The window over which throughput is averaged.",
	},
	{
		Name: "inflight_window_ms", Label: "In-flight window", Kind: param.Float, Unit: "ms", Default: 100.0, Range: windowRange,
		Help: "The window in which the most transfers open at once are counted.",
	},
	{
		Name: "max_bandwidth_gbps", Label: "Link limit", Kind: param.Float, Unit: gbps, Default: 100.0, Range: param.Between(0, 1e9),
		Help: "The link limit, drawn as a line across the throughput; 0 hides it.",
	},
	{
		Name: "min_latency_us", Label: "Long tail above", Kind: param.Float, Unit: micros, Default: 1000.0, Range: param.Between(0, 1e12),
		Help: "A transfer that takes longer than this is in the long tail.",
	},
	{
		Name: "skip_ms", Label: "Warm-up to skip", Kind: param.Float, Unit: "ms", Default: 0.0, Range: param.Between(0, 1e9),
		Help: "Warm-up to leave out of the long tail, counted from the first transfer.",
	},
	{
		Name: "loopback", Label: "Transfers to self", Kind: param.Text, Default: "include", Choices: []string{"include", "exclude"}, Level: param.Advanced,
		Help: "Whether transfers from a device to itself count.",
	},
	{
		Name: "anchor", Label: "Event time marks", Kind: param.Text, Default: "end", Choices: []string{"end", "start"}, Level: param.Advanced,
		Help: "Which end of a transfer the time of an XSpace receive event marks.",
	},
	dataset.RenameParam("A CSV's own headings, as in latency_ms = \"rtt\"."),
	tabular.DecimalParam,
}
