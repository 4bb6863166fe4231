package main

import (
	"context"
	"fmt"
	"io"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

const (
	hugo        = "Hugo"
	pandas      = "pandas"
	plainPython = "Python"
	// runTimeout ends a program that hangs.
	runTimeout = 30 * time.Minute
)

// A program has an empty path if it is missing.
type program struct{ path, version string }

// A bench is what all cases share.
type bench struct {
	ctx       context.Context
	repeats   int
	scale     float64
	scratch   string
	progress  io.Writer
	machine   string
	shardbook program
	peers     map[string]program
}

func newBench(ctx context.Context, o options, scratch string, progress io.Writer) (*bench, error) {
	b := &bench{ctx: ctx, repeats: o.repeats, scale: o.scale, scratch: scratch, progress: progress, machine: describeMachine()}
	if o.shardbook == "" {
		fmt.Fprintln(progress, "building shardbook")
		var err error
		if o.shardbook, err = buildShardbook(ctx, scratch); err != nil {
			return nil, err
		}
	}
	if b.shardbook = b.find(o.shardbook, "version"); b.shardbook.path == "" {
		return nil, fmt.Errorf("cannot run %s", o.shardbook)
	}
	hugoProgram := b.find(o.hugo, "version")
	hugoProgram.version, _, _ = strings.Cut(hugoProgram.version, "-") // its commit and vendor follow
	b.peers = map[string]program{
		hugo:        hugoProgram,
		plainPython: b.find(o.python, "--version"),
		pandas:      b.find(o.python, "-c", "import pandas, platform; print('pandas', pandas.__version__, 'on Python', platform.python_version())"),
	}
	return b, b.obtainLibraries()
}

func buildShardbook(ctx context.Context, dir string) (string, error) {
	build := exec.CommandContext(ctx, "go", "build", "-buildvcs=auto", "-o", dir, "github.com/shardbook/shardbook/cmd/shardbook")
	if output, err := build.CombinedOutput(); err != nil {
		return "", fmt.Errorf("building shardbook: %w\n%s", err, output)
	}
	return filepath.Join(dir, "shardbook"), nil
}

// find asks a program for its version.
func (b *bench) find(name string, args ...string) program {
	version, err := exec.CommandContext(b.ctx, name, args...).Output()
	if err != nil {
		return program{}
	}
	return program{name, strings.TrimSpace(string(version))}
}

// obtainLibraries builds one chart, so that no timed build waits for npm.
func (b *bench) obtainLibraries() error {
	site := filepath.Join(b.scratch, "first")
	if err := writeSite(site, "schedule", ""); err != nil {
		return err
	}
	build := b.command(b.ctx, b.shardbook.path, "build", site)
	build.Stderr = b.progress
	return build.Run()
}

func (b *bench) command(ctx context.Context, name string, args ...string) *exec.Cmd {
	command := exec.CommandContext(ctx, name, args...)
	command.Env = append(os.Environ(), "SHARDBOOK_CACHE="+filepath.Join(b.scratch, "cache"), "HUGO_CACHEDIR="+filepath.Join(b.scratch, "cache", "hugo"))
	return command
}

// A cost is what one run took.
type cost struct {
	seconds float64
	peakMB  float64 // 0 if unknown
}

// time runs a program to its end.
func (b *bench) time(name string, args ...string) (cost, error) {
	ctx, cancel := context.WithTimeout(b.ctx, runTimeout)
	defer cancel()
	command := b.command(ctx, name, args...)
	var complaints strings.Builder
	command.Stderr = &complaints
	flushDisk()
	forgetOwnPeak()
	start := time.Now()
	if err := command.Run(); err != nil {
		return cost{}, fmt.Errorf("%s: %w\n%s", command, err, &complaints)
	}
	return cost{time.Since(start).Seconds(), peakBytes(command.ProcessState) / 1e6}, nil
}

// cold times a build with an empty output folder and nothing cached but the browser libraries.
func (b *bench) cold(site string, build func() (cost, error)) func() (cost, error) {
	return func() (cost, error) {
		stale := []string{filepath.Join(site, "public")}
		cached, _ := os.ReadDir(filepath.Join(b.scratch, "cache")) // there may be none yet
		for _, entry := range cached {
			if entry.Name() != "libraries" {
				stale = append(stale, filepath.Join(b.scratch, "cache", entry.Name()))
			}
		}
		for _, dir := range stale {
			if err := os.RemoveAll(dir); err != nil {
				return cost{}, err
			}
		}
		return build()
	}
}

// A contender is one way to do some work. Those that share work are compared.
type contender struct {
	work, tool string
	inputMB    float64 // of its data file, if it has one
	run        func() (cost, error)
}

// A sample is one run of a contender.
type sample struct {
	contender
	cost
	size    string
	tenfold bool // it is of the case's larger size
}

// A trial is a case at one size.
type trial struct {
	*bench
	dir     string
	size    int
	peer    string // its program; empty if it is not installed
	entries []contender
	stops   []func() // of its servers
}

func (t *trial) enter(c contender) { t.entries = append(t.entries, c) }

// measure runs a case at its size and at ten times that.
func (b *bench) measure(c benchCase) ([]sample, error) {
	size := max(c.least, int(math.Round(float64(c.size)*b.scale)))
	smaller, err := b.measureAt(c, size, false)
	if err != nil {
		return nil, err
	}
	larger, err := b.measureAt(c, 10*size, true)
	return append(smaller, larger...), err
}

// measureAt lets the contenders take turns, so that other load on the machine affects all of them equally.
func (b *bench) measureAt(c benchCase, size int, tenfold bool) ([]sample, error) {
	t := &trial{bench: b, dir: filepath.Join(b.scratch, c.name), size: size}
	if !tenfold || c.peerAtTenfold {
		t.peer = b.peers[c.peer].path
	}
	label := c.label(size)
	fmt.Fprintf(b.progress, "%s: %s\n", c.name, label)
	defer os.RemoveAll(t.dir)
	defer t.stopServers()
	if err := c.prepare(t); err != nil {
		return nil, err
	}
	var samples []sample
	for range b.repeats {
		for _, entry := range t.entries {
			spent, err := entry.run()
			if err != nil {
				return nil, err
			}
			samples = append(samples, sample{entry, spent, label, tenfold})
		}
	}
	return samples, nil
}
