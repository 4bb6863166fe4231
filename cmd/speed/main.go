// Speed times shardbook beside its peers, on input that it makes up.
// It is a development tool, not for outside use.
//
//	go run ./cmd/speed [-cases wiki,save] [-repeats 3] [-scale 1] [-record]
//
// The manual's page on performance gives the method, and draws what -record saves.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

type options struct {
	cases                   string
	repeats                 int
	scale                   float64
	shardbook, hugo, python string
	manual                  string // the folder to record in, if any
}

func main() {
	var o options
	flag.StringVar(&o.cases, "cases", strings.Join(caseNames(), ","), "the cases to run")
	flag.IntVar(&o.repeats, "repeats", 3, "runs of each program at each size")
	flag.Float64Var(&o.scale, "scale", 1, "multiplies every size")
	flag.StringVar(&o.shardbook, "shardbook", "", "the `program` to time (default: built from this checkout)")
	flag.StringVar(&o.hugo, "hugo", "hugo", "Hugo's `program`; empty to skip it")
	flag.StringVar(&o.python, "python", "python3", "a Python `program` that has pandas; empty to skip it")
	record := flag.Bool("record", false, "save the measurements in the manual; run it at the top of the checkout")
	flag.Parse()
	if *record {
		o.manual = filepath.Join("content", "docs")
	}
	if flag.NArg() > 0 {
		flag.Usage()
		os.Exit(2)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := run(ctx, o, os.Stdout, os.Stderr)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "speed:", err)
		os.Exit(1)
	}
}

func (o options) check() error {
	if o.repeats < 1 || !(o.scale > 0) {
		return errors.New("-repeats and -scale must be above 0")
	}
	for name := range strings.SplitSeq(o.cases, ",") {
		if !slices.Contains(caseNames(), name) {
			return fmt.Errorf("there is no case %q; the cases are %s", name, strings.Join(caseNames(), ", "))
		}
	}
	if o.manual != "" {
		if _, err := os.Stat(filepath.Join(o.manual, pageFile)); err != nil {
			return fmt.Errorf("-record works at the top of the checkout: %w", err)
		}
	}
	return nil
}

func run(ctx context.Context, o options, results, progress io.Writer) error {
	if err := o.check(); err != nil {
		return err
	}
	scratch, err := os.MkdirTemp("", "shardbook-speed-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	b, err := newBench(ctx, o, scratch, progress)
	if err != nil {
		return err
	}
	fmt.Fprintf(results, "%s\n%s\n", b.machine, b.shardbook.version)
	for _, c := range cases {
		if !slices.Contains(strings.Split(o.cases, ","), c.name) {
			continue
		}
		start := time.Now()
		samples, err := b.measure(c)
		if err != nil {
			return fmt.Errorf("%s: %w", c.name, err)
		}
		fmt.Fprintf(progress, "%s: took %s\n", c.name, time.Since(start).Round(time.Second))
		printSummary(results, c, samples)
		switch peer := b.peers[c.peer]; {
		case c.peer != "" && peer.path == "":
			fmt.Fprintf(results, "%s was not found, so this case has no ratios and cannot be recorded; see -help.\n", c.peer)
		case o.manual != "":
			if err := record(o.manual, c.name, samples, b.conditions(peer)); err != nil {
				return err
			}
		}
	}
	return nil
}
