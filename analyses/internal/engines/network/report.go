package network

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"time"

	"github.com/shardbook/shardbook/analyses/diag"
	"github.com/shardbook/shardbook/analyses/engine"
	"github.com/shardbook/shardbook/analyses/internal/early"
	"github.com/shardbook/shardbook/analyses/internal/prose"
	model "github.com/shardbook/shardbook/analyses/network"
	"github.com/shardbook/shardbook/analyses/param"
	"github.com/shardbook/shardbook/analyses/report"
	"github.com/shardbook/shardbook/analyses/units"
)

// unlabelled is what tables call a profile that has no label.
const unlabelled = "profile"

// workPerTransfer is about the microseconds that it takes to analyse a transfer.
const workPerTransfer = 0.3

// An analysis is one profile's result, with all that showing it needs.
type analysis struct {
	*model.Result
	profile *profile
	trace   *model.Trace
	options model.Options
	bands   bands
	points  early.Work[[]point]
	limit   float64 // of the link, in Gbit/s
	// crowd divides the detail of charts, so that many profiles make the page no larger than a few.
	crowd int
}

func (a *analysis) label() string { return cmp.Or(a.profile.Label, unlabelled) }

func run(p param.Set, data engine.Dataset) (*report.Report, error) {
	all, err := analyse(p, data.(profiles))
	if err != nil {
		return nil, err
	}
	return newReport(p, all), nil
}

func newReport(p param.Set, all []*analysis) *report.Report {
	r := &report.Report{}
	lead(r, all)
	all[0].setValues(r, "")
	for _, a := range all {
		r.Work += workPerTransfer * float64(a.trace.Len())
		if a.profile.Label != "" {
			a.setValues(r, a.profile.Label+".")
		}
		a.explain(r, prose.When(len(all) > 1, "%s: ", a.label()))
	}
	if !slices.ContainsFunc(all, func(a *analysis) bool { return a.profile.stamped.Len() > 0 }) {
		r.Hint("anchor", report.Hint{Hidden: true})
		if p.Text("anchor") == "start" {
			r.Info("anchor has no effect here: these files say when each transfer starts.")
		}
	}

	addTables(r, all)
	if len(all) > 1 {
		r.Show("summary", func() []report.Block { return []report.Block{{Title: "Profiles", Table: r.Table("summary")}} })
	}
	for _, a := range all {
		a.show(r, len(all) > 1)
	}
	reading(all).AddTo(r)
	return r
}

func analyse(p param.Set, data profiles) ([]*analysis, error) {
	all := make([]*analysis, len(data))
	var sizes []int64
	for i, profile := range data {
		trace, err := profile.trace(selection{dropLoopback: p.Text("loopback") == "exclude", stampIsStart: p.Text("anchor") == "start"})
		if err != nil {
			return nil, diag.Entry("data", profile.Label, "%v", err)
		}
		all[i] = &analysis{profile: profile, trace: trace, limit: p.Float("max_bandwidth_gbps"), crowd: (len(data) + 1) / 2}
		sizes = append(sizes, trace.Sizes()...)
	}
	slices.Sort(sizes)
	bands := newBands(slices.Compact(sizes))
	options := model.Options{
		ThroughputWindow: duration(p.Float("window_ms"), time.Millisecond),
		InFlightWindow:   duration(p.Float("inflight_window_ms"), time.Millisecond),
		MinLatency:       duration(p.Float("min_latency_us"), time.Microsecond),
		Skip:             duration(p.Float("skip_ms"), time.Millisecond),
		Bands:            bands.largest,
	}
	for _, a := range all {
		var err error
		a.options, a.bands, a.points = options, bands, early.Of(a.sift)
		a.points.Start(a.trace.Len())
		if a.Result, err = model.Analyse(a.trace, options); err != nil {
			return nil, a.blameWindow(err)
		}
	}
	return all, nil
}

func (a *analysis) blameWindow(err error) error {
	narrow, ok := errors.AsType[*model.WindowError](err)
	if !ok {
		return err
	}
	key, enough := "window_ms", time.Nanosecond
	if narrow.InFlight {
		key = "inflight_window_ms"
	}
	for enough < narrow.Least {
		enough *= 10
	}
	return diag.Key(key, "the trace%s spans %s, which is more than the limit of a billion windows; set %s = %s or more%s",
		prose.When(a.profile.Label != "", " %q", a.profile.Label), formatDuration(narrow.Span), key, strconv.FormatFloat(milliseconds(enough), 'f', -1, 64),
		prose.When(narrow.Span > 24*time.Hour, ", or, if the run was shorter, check that all its times are in nanoseconds on one clock"))
}

// setValues publishes the profile's row of the summary, and a few facts more.
func (a *analysis) setValues(r *report.Report, prefix string) {
	r.Set(prefix+labelColumn.Name, a.label(), "")
	for i, value := range a.summaryRow() {
		r.Set(prefix+summaryColumns[i].Name, value, summaryColumns[i].Unit)
	}
	var top any
	if len(a.Suspects) > 0 {
		top = pairName(a.Suspects[0].Src, a.Suspects[0].Dst)
	}
	r.Set(prefix+"top_suspect", top, "")
	// A count is missing if there is nothing to judge, so that `expect` cannot pass.
	given := func(hasEvidence bool, value any) any {
		if !hasEvidence {
			return nil
		}
		return value
	}
	r.Set(prefix+"suspect_pairs", given(len(a.comparedPairs()) > 0, len(a.Suspects)), "")
	r.Set(prefix+"span_ms", given(a.Transfers > 0, milliseconds(a.Span)), "ms")
	r.Set(prefix+"unknown_size", given(a.Transfers > 0, a.UnknownSize), "")
	r.Set(prefix+"zero_latency", given(a.Transfers > 0, a.ZeroLatency), "")
	r.Set(prefix+"loopback_transfers", given(a.Transfers > 0, a.Loopback), "")
	a.profile.Straggler.SetValues(&r.Answer, prefix, a.profile.Ranks)
}

func (a *analysis) explain(r *report.Report, prefix string) {
	a.profile.explain(r, prefix)
	switch {
	case a.Transfers == 0 && a.profile.transfers() > 0:
		r.Warn(`%sEvery transfer is from a device to itself, and loopback = "exclude" leaves those out.`, prefix)
	case a.UnknownSize > 0 && a.Throughput == nil:
		r.Info("%sThe size is unknown for every transfer (%s in all), so there is no throughput to show.", prefix, formatCount(a.Transfers))
	case a.UnknownSize > 0:
		r.Info("%sThe size is unknown for %s of %s, which bytes and throughput therefore leave out.", prefix, formatCount(a.UnknownSize), units.Count(a.Transfers, "transfer"))
	}
}

// show registers the profile's blocks, under a tab of its own if there are other profiles.
func (a *analysis) show(r *report.Report, tabbed bool) {
	add := func(name string, applies bool, build func() report.Block) {
		if !applies {
			return
		}
		r.Show(name, func() []report.Block {
			block := build()
			if tabbed {
				block.Tabs = []string{a.label()}
			}
			return []report.Block{block}
		})
	}
	if a.Transfers == 0 {
		add("latency", tabbed, func() report.Block { return report.Block{Text: "This profile has no transfers."} })
		return
	}
	sized := a.Throughput != nil
	inFlight, throughput := early.Of(a.inFlightBlock), early.Of(a.throughputBlock)
	inFlight.Start(a.Transfers)
	if sized {
		throughput.Start(a.Transfers)
	}
	add("latency", true, a.latencyBlock)
	add("in_flight", true, inFlight)
	add("throughput", sized, throughput)
	add("collectives", len(a.Collectives) > 0, a.collectivesBlock)
	add("suspects", len(a.Suspects) > 0, a.suspectsBlock)
	add("pairs", len(a.Pairs) > 1, a.heatmapBlock)
	add("sizes", sized, a.sharesBlock)
	add("percentiles", sized, a.percentilesBlock)
	add("sizes", true, a.sizesBlock)
	add("long_tail", true, a.longTailBlock)
}
