package main

import (
	"bufio"
	"cmp"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"time"

	"github.com/shardbook/shardbook/analyses/schedule"
	"github.com/shardbook/shardbook/analyses/synthetic/board"
	"github.com/shardbook/shardbook/analyses/synthetic/joblog"
	"github.com/shardbook/shardbook/analyses/synthetic/trace"
	"github.com/shardbook/shardbook/analyses/units"
	"github.com/shardbook/shardbook/cmd/speed/internal/wiki"
)

// A benchCase is run at its size and at ten times that, to show how its cost grows.
type benchCase struct {
	name, target  string
	size, least   int // least bounds what -scale makes of size
	label         func(size int) string
	peer          string
	peerAtTenfold bool
	// prepare writes the input and enters the contenders.
	prepare func(*trial) error
}

var cases = []benchCase{
	{name: "wiki", size: 1000, least: 5, label: counted("page", 1), peer: hugo, peerAtTenfold: true, prepare: prepareWiki,
		target: "cold 0.2 of Hugo's time and growth of 11, with directives 1, unchanged 0.15; at 10,000 pages 0.33 of its memory"},
	{name: "save", size: 1000, least: 5, label: counted("page", 1), peer: hugo, peerAtTenfold: true, prepare: prepareSave,
		target: "at 10,000 pages 50 ms, and twice a text edit for a new title"},
	{name: "transfers", size: 1_000_000, least: 100, label: counted("transfer", 1), peer: pandas, prepare: prepareTransfers,
		target: "0.25 of pandas' time and 150 MB at 1,000,000 transfers"},
	{name: "stream", size: 100, least: 1, label: megabytes, prepare: prepareStream,
		target: "150 MB/s and 200 MB at 1,000 MB"},
	{name: "profile", size: 100, least: 1, label: megabytes, peer: plainPython, prepare: prepareProfile,
		target: "0.12 of the time of a script in plain Python"},
	{name: "ranks", size: 10, least: 1, label: func(mb int) string { return "64 ranks of " + megabytes(mb) }, prepare: prepareRanks,
		target: "1 GB at 64 ranks of 100 MB"},
	{name: "log", size: 100, least: 1, label: megabytes, prepare: prepareLog,
		target: "300 MB/s and 200 MB at 1,000 MB"},
	{name: "schedule", size: 1024 / devices, least: 1, label: counted("op", 2*stages*devices), prepare: prepareSchedule,
		target: "50 ms to simulate 524,288 ops"},
	{name: "leaderboard", size: 100_000, least: 100, label: counted("row", 1), prepare: prepareLeaderboard,
		target: "600 MB at 1,000,000 rows, and a third of the time of commit 9dd0362"},
	{name: "table", size: 100_000, least: 100, label: counted("row", 1), peer: pandas, peerAtTenfold: true, prepare: prepareTable,
		target: "0.6 of pandas' time at 1,000,000 rows"},
}

func caseNames() []string {
	var names []string
	for _, c := range cases {
		names = append(names, c.name)
	}
	return names
}

func counted(noun string, each int) func(int) string {
	return func(size int) string { return units.Count(size*each, noun) }
}

func megabytes(mb int) string { return units.Format(float64(mb), "") + " MB" }

func (t *trial) build(site string) func() (cost, error) {
	return func() (cost, error) { return t.time(t.shardbook.path, "build", site) }
}

func prepareWiki(t *trial) error {
	plain, analysed, peers := filepath.Join(t.dir, "plain"), filepath.Join(t.dir, "directives"), filepath.Join(t.dir, "hugo")
	// Each build of an unchanged site follows its cold one.
	t.enter(contender{work: "cold build", tool: "shardbook", run: t.cold(plain, t.build(plain))})
	t.enter(contender{work: "unchanged build", tool: "shardbook", run: t.build(plain)})
	if t.peer != "" {
		build := func() (cost, error) { return t.time(t.peer, "build", "--source", peers) }
		t.enter(contender{work: "cold build", tool: hugo, run: t.cold(peers, build)})
		t.enter(contender{work: "unchanged build", tool: hugo, run: build})
		if err := (wiki.Options{Pages: t.size, Hugo: true}).Write(peers); err != nil {
			return err
		}
	}
	t.enter(contender{work: "cold build", tool: "shardbook with directives", run: t.cold(analysed, t.build(analysed))})
	return cmp.Or(wiki.Options{Pages: t.size}.Write(plain), wiki.Options{Pages: t.size, DirectivePercent: 30}.Write(analysed))
}

//go:embed network_baseline.py
var networkBaseline string

func prepareTransfers(t *trial) error {
	transfers := trace.Options{Seed: 1, Transfers: t.size}
	csv, err := t.enterData("transfers", "shardbook on CSV", "network", "trace.csv", transfers.WriteCSV)
	if err != nil {
		return err
	}
	if t.peer != "" {
		t.enter(contender{work: "transfers", tool: pandas, run: func() (cost, error) { return t.time(t.peer, "-c", networkBaseline, csv) }})
	}
	_, err = t.enterData("transfers", "shardbook on XSpace", "network", "trace.xplane.pb", transfers.WriteXSpace)
	return err
}

func prepareStream(t *trial) error {
	// With this many other events after each, so many transfers make about a megabyte.
	const filler, kinetoPerMB, xspacePerMB = 1000, 4, 29
	kineto := trace.Options{Seed: 1, Transfers: t.size * kinetoPerMB, Filler: filler}
	xspace := trace.Options{Seed: 1, Transfers: t.size * xspacePerMB, Filler: filler}
	if _, err := t.enterData("Kineto profile", "shardbook", "network", "trace.json", kineto.WriteKineto); err != nil {
		return err
	}
	_, err := t.enterData("XSpace profile", "shardbook", "network", "trace.xplane.pb", xspace.WriteXSpace)
	return err
}

func prepareLog(t *trial) error {
	const stepsPerMB = 2810
	steps := t.size * stepsPerMB
	log := joblog.Options{Seed: 1, Steps: steps, Spikes: []int{steps / 3}, Failures: []joblog.Failure{{At: steps / 2, Checkpoint: steps/2 - 100, Down: 600}}}
	_, err := t.enterData("training log", "shardbook", "training", "run.log", log.Write)
	return err
}

// The size of the schedule is its microbatches for each device, since interleaving takes whole rounds.
const devices, stages = 64, 256

func prepareSchedule(t *trial) error {
	shape := schedule.Shape{Devices: devices, Stages: stages, Microbatches: t.size * devices}
	t.enter(contender{work: "simulation", tool: "shardbook", run: func() (cost, error) {
		runtime.GC()
		start := time.Now()
		order, err := schedule.Interleaved.Schedule(shape)
		if err == nil {
			_, err = order.Simulate(schedule.Times{Forward: 1, Backward: 2})
		}
		return cost{seconds: time.Since(start).Seconds()}, err
	}})
	t.enter(contender{work: "schedule page", tool: "shardbook", run: t.cold(t.dir, t.build(t.dir))})
	return writeSite(t.dir, "schedule", fmt.Sprintf("devices = %d\nstages = %d\nmicrobatches = %d\nstrategies = [\"1f1b_interleave\"]", devices, stages, shape.Microbatches))
}

func prepareLeaderboard(t *trial) error {
	_, err := t.enterData("leaderboard", "shardbook", "leaderboard", "runs.csv", func(w io.Writer) error {
		return board.Write(w, board.Options{Seed: 1, Rows: t.size})
	})
	return err
}

// prepareTable times `run chart` on a CSV file of four columns, beside pandas' describe().
func prepareTable(t *trial) error {
	random, text := rand.New(rand.NewPCG(1, 1)), []byte("step,loss,grad_norm,tokens_per_s\n")
	for step := range t.size {
		text = fmt.Appendf(text, "%d,%.5f,%.4f,%.1f\n", step, 2+9/math.Sqrt(float64(step+1))+random.NormFloat64()/20, random.ExpFloat64(), 52000+500*random.NormFloat64())
	}
	csv := filepath.Join(t.dir, "table.csv")
	t.enter(contender{work: "table", tool: "shardbook", inputMB: float64(len(text)) / 1e6, run: func() (cost, error) {
		return t.time(t.shardbook.path, "run", "chart", "data="+csv)
	}})
	if t.peer != "" {
		const describe = "import sys, pandas; print(pandas.read_csv(sys.argv[1]).describe())"
		t.enter(contender{work: "table", tool: pandas, run: func() (cost, error) { return t.time(t.peer, "-c", describe, csv) }})
	}
	return cmp.Or(os.MkdirAll(t.dir, 0o755), os.WriteFile(csv, text, 0o644))
}

// enterData enters the cold build of a page with an engine's default views of one file, whose path it returns.
func (t *trial) enterData(work, tool, engine, name string, write func(io.Writer) error) (string, error) {
	site := filepath.Join(t.dir, name+".site")
	if err := writeSite(site, engine, fmt.Sprintf("data = %q", name)); err != nil {
		return "", err
	}
	file, err := os.Create(filepath.Join(site, "content", name))
	if err != nil {
		return "", err
	}
	buffered := bufio.NewWriterSize(file, 1<<20)
	err = cmp.Or(write(buffered), buffered.Flush(), file.Sync()) // so that no timed run shares the disk with this write
	size, sizeErr := file.Seek(0, io.SeekCurrent)
	t.enter(contender{work: work, tool: tool, inputMB: float64(size) / 1e6, run: t.cold(site, t.build(site))})
	return file.Name(), errors.Join(err, sizeErr, file.Close())
}

// writeSite writes a site of one page with one directive.
func writeSite(dir, engine, body string) error {
	return cmp.Or(
		os.MkdirAll(filepath.Join(dir, "content"), 0o755),
		os.WriteFile(filepath.Join(dir, "site.toml"), []byte("title = \"Speed\"\n"), 0o644),
		os.WriteFile(filepath.Join(dir, "content", "index.md"), []byte("# Synthetic data\n\n```"+engine+"\n"+body+"\n```\n"), 0o644),
	)
}
