package main

import (
	_ "embed"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/shardbook/shardbook/analyses/synthetic/ranks"
)

//go:embed profile_baseline.py
var profileBaseline string

// traceOf writes about so many megabytes. The trace states no rank, so that its file's name gives one.
func traceOf(mb int) func(io.Writer) error {
	const stepsIn100MB = 170
	return ranks.Options{Seed: 1, Ranks: 1, Steps: max(1, mb*stepsIn100MB/100), Layers: 32, Frames: 4, Noise: 0.05, Unranked: true}.Simulate().Writer(0)
}

func prepareProfile(t *trial) error {
	trace, err := t.enterData("GPU profile", "shardbook", "profile", "rank0.json", traceOf(t.size))
	if t.peer != "" {
		t.enter(contender{work: "GPU profile", tool: plainPython, run: func() (cost, error) { return t.time(t.peer, "-c", profileBaseline, trace) }})
	}
	return err
}

// prepareRanks gives one file 64 names, which spares the disk.
func prepareRanks(t *trial) error {
	first, err := t.enterData("64 ranks", "shardbook", "profile", "rank0.json", traceOf(t.size))
	content := filepath.Dir(first)
	for rank := 1; rank < 64 && err == nil; rank++ {
		err = os.Link(first, filepath.Join(content, fmt.Sprintf("rank%d.json", rank)))
		t.entries[0].inputMB += t.entries[0].inputMB / float64(rank)
	}
	if err != nil {
		return err
	}
	return writeSite(filepath.Dir(content), "profile", `data = "rank*.json"`)
}
