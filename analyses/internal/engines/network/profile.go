package network

import (
	"cmp"
	"slices"
	"strings"

	"github.com/shardbook/shardbook/analyses/internal/dataset"
	"github.com/shardbook/shardbook/analyses/internal/engines/network/xspace"
	"github.com/shardbook/shardbook/analyses/internal/kineto"
	"github.com/shardbook/shardbook/analyses/internal/prose"
	"github.com/shardbook/shardbook/analyses/internal/straggler"
	model "github.com/shardbook/shardbook/analyses/network"
	"github.com/shardbook/shardbook/analyses/report"
	"github.com/shardbook/shardbook/analyses/units"
)

// profiles is the engine's dataset, in the order of the labels.
type profiles []*profile

// A profile is the transfers of one file, or of all files under one label.
type profile struct {
	origin
	// exact holds transfers whose start is known. stamped holds those with only an event time, which is assumed to be
	// their end, so `anchor` moves them.
	exact, stamped *model.Trace

	// Only while loading:
	ranks      []rank
	headerOnly []string // the names of CSV files with no rows
}

func newProfile(label string) *profile {
	return &profile{origin: origin{Label: label}, exact: new(model.Trace), stamped: new(model.Trace)}
}

func (p *profile) transfers() int { return p.exact.Len() + p.stamped.Len() }

// An origin is what a reader should know of a profile's files. It is published, so it names none.
type origin struct {
	Label       string
	Files       int
	EmptyFiles  int // of Files, those with no transfers
	OtherFiles  int // found beside them, and not traces
	BothLayouts bool
	Skipped     int // events that lack something
	Formats     []string

	// Of CSV files.
	Columns   []dataset.Use
	Unused    int // columns
	Summaries int // rows of totals and averages
	Twins     []string

	// Of PyTorch traces.
	Ranks, Steps  int
	RepeatedRanks bool
	Straggler     straggler.Verdict

	// Only for files with no transfers: their formats, and what they hold instead.
	EmptyXSpace, EmptyKineto bool
	Planes, Categories       []string
}

// merge adds another profile, which must not be used again.
func (p *profile) merge(other *profile) error {
	p.Files += other.Files
	p.EmptyFiles += other.EmptyFiles
	p.OtherFiles += other.OtherFiles
	p.Skipped += other.Skipped
	p.Summaries += other.Summaries
	p.Unused = max(p.Unused, other.Unused)
	p.Formats, p.Twins, p.Columns = someOf(p.Formats, other.Formats), someOf(p.Twins, other.Twins), withColumns(p.Columns, other.Columns)
	p.ranks, p.headerOnly = append(p.ranks, other.ranks...), append(p.headerOnly, other.headerOnly...)
	p.BothLayouts = p.BothLayouts || other.BothLayouts
	p.EmptyXSpace = p.EmptyXSpace || other.EmptyXSpace
	p.EmptyKineto = p.EmptyKineto || other.EmptyKineto
	p.Planes, p.Categories = someOf(p.Planes, other.Planes), someOf(p.Categories, other.Categories)
	return cmp.Or(p.exact.Join(other.exact), p.stamped.Join(other.stamped))
}

// someOf adds new names to a list, up to the length that suits a notice.
func someOf(names, more []string) []string {
	const enough = 16
	for _, name := range more {
		if name = prose.Shorten(name, 60); len(names) < enough && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

func withColumns(columns, more []dataset.Use) []dataset.Use {
	for _, column := range more {
		if !slices.Contains(columns, column) {
			columns = append(columns, column)
		}
	}
	return columns
}

// reading says how the files of all profiles were understood.
func reading(all []*analysis) dataset.Reading {
	var formats []string
	var summaries, skipped, loopback int
	r := dataset.Reading{Noun: "transfer"}
	for _, a := range all {
		p := a.profile
		r.Files, r.Kept, r.Unnamed = r.Files+p.Files, r.Kept+a.Transfers, max(r.Unnamed, p.Unused)
		formats, r.Used = someOf(formats, p.Formats), withColumns(r.Used, p.Columns)
		summaries, skipped, loopback = summaries+p.Summaries, skipped+p.Skipped, loopback+p.transfers()-a.Transfers
	}
	r.Format = prose.List(formats, "and")
	r.LeftOut = []dataset.LeftOut{dataset.Summaries(summaries), {Count: skipped, Why: "as incomplete"}, {Count: loopback, Why: "as loopback"}}
	return r
}

// A selection is the changes that `loopback` and `anchor` make to the transfers.
type selection struct{ dropLoopback, stampIsStart bool }

func copyTransfers(to, from *model.Trace, s selection) error {
	for transfer := range from.All() {
		if s.dropLoopback && transfer.Src == transfer.Dst {
			continue
		}
		if s.stampIsStart {
			transfer.Start += int64(transfer.Latency)
		}
		if err := to.Add(transfer); err != nil {
			return err
		}
	}
	return nil
}

// trace gives the transfers to analyse, without copying them if it can.
func (p *profile) trace(s selection) (*model.Trace, error) {
	switch {
	case !s.dropLoopback && p.stamped.Len() == 0:
		return p.exact, nil
	case s == selection{} && p.exact.Len() == 0:
		return p.stamped, nil
	}
	selected := new(model.Trace)
	if err := copyTransfers(selected, p.exact, selection{dropLoopback: s.dropLoopback}); err != nil {
		return nil, err
	}
	return selected, copyTransfers(selected, p.stamped, s)
}

// explain adds the notices that come from reading, each after a prefix that names the profile.
func (p *profile) explain(r *report.Report, prefix string) {
	if p.Skipped > 0 {
		r.Dropped("%sLeft out %s with no time, or with a latency, size or endpoint that is missing or negative.", prefix, units.Count(p.Skipped, "event"))
	}
	if p.OtherFiles > 0 {
		r.Info("%sSkipped %s that held no trace.", prefix, units.Count(p.OtherFiles, "file"))
	}
	if p.Twins != nil {
		r.Warn("%sA file has more than one column for %s, and only one is used. Rename or remove the others.", prefix, prose.List(p.Twins, "and"))
	}
	if p.RepeatedRanks {
		r.Info("%sSeveral files have the same rank, or none, so the straggler test was skipped. Give each run its own label.", prefix)
	}
	if p.BothLayouts {
		r.Warn("%sA file has transfers in both XSpace layouts. All of them count, so some may count twice.", prefix)
	}
	switch {
	case p.transfers() == 0:
		r.Warn("%sNo transfers were found. %s", prefix, p.searched())
	case p.EmptyFiles > 0:
		r.Info("%sNo transfers were found in %d of the %d files.", prefix, p.EmptyFiles, p.Files)
	}
}

// searched says what was looked for and what was there instead.
func (o origin) searched() string {
	list := func(names []string) string {
		if len(names) == 0 {
			return "none"
		}
		return strings.Join(names, ", ")
	}
	var sentences []string
	if o.EmptyXSpace {
		sentences = append(sentences, "Looked for "+xspace.Sought+", which only a job on several slices has. Planes found: "+list(o.Planes)+".")
	}
	if o.EmptyKineto {
		sentences = append(sentences, "Looked for "+kineto.Sought+"; a job on one GPU has none. Event categories found: "+list(o.Categories)+".")
	}
	return strings.Join(sentences, " ")
}
