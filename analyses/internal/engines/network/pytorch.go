package network

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"time"

	"github.com/shardbook/shardbook/analyses/internal/dataset"
	"github.com/shardbook/shardbook/analyses/internal/kineto"
	"github.com/shardbook/shardbook/analyses/internal/prose"
	"github.com/shardbook/shardbook/analyses/internal/straggler"
	model "github.com/shardbook/shardbook/analyses/network"
)

// A rank is what the straggler test needs of one PyTorch trace.
type rank struct {
	number, steps int
	calls         []straggler.Call
}

func readKineto(source io.Reader, name string) (*profile, error) {
	trace, err := kineto.Read(source, kineto.GPUOnly)
	if errors.Is(err, kineto.ErrNoEvents) {
		err = dataset.Foreign{Err: err}
	}
	if err != nil {
		return nil, err
	}
	read, number := newProfile(""), max(trace.RankOr(name), 0)
	read.Formats, read.Skipped = []string{"PyTorch trace"}, trace.SkippedCollectives
	read.ranks = []rank{{number, len(trace.Steps), trace.Meetings()}}
	for _, c := range trace.Collectives {
		if err := read.exact.Add(transferOf(c, strconv.Itoa(number), trace.Clock)); err != nil {
			return nil, fmt.Errorf("in the kernel at ts %d, %w", c.Start/1000, err)
		}
	}
	if read.transfers() == 0 {
		read.EmptyKineto, read.Categories = true, trace.Categories
	}
	return read, nil
}

// transferOf leads from a rank to its process group, or between two ranks.
func transferOf(c kineto.Collective, self string, clock int64) model.Transfer {
	transfer := model.Transfer{
		Start: clock + c.Start, Latency: time.Duration(c.Duration), Bytes: c.Bytes, Src: self, Dst: self, Op: c.Op, GroupSize: c.GroupSize,
	}
	switch {
	case c.Dst != kineto.Unknown:
		transfer.Dst = strconv.FormatInt(c.Dst, 10)
	case c.Src != kineto.Unknown:
		transfer.Src = strconv.FormatInt(c.Src, 10)
	default:
		transfer.Dst = "pg:" + cmp.Or(c.Group, "?")
	}
	return transfer
}

// findStraggler needs one file for each rank.
func (p *profile) findStraggler() {
	ranks := p.ranks
	p.ranks, p.Ranks = nil, len(ranks)
	slices.SortStableFunc(ranks, func(a, b rank) int { return cmp.Compare(a.number, b.number) })
	calls := make([][]straggler.Call, len(ranks))
	for i, each := range ranks {
		if i > 0 && each.number == ranks[i-1].number {
			p.RepeatedRanks = true
			return
		}
		calls[i], p.Steps = each.calls, max(p.Steps, each.steps)
	}
	p.Straggler = straggler.Judge(straggler.Match(calls), len(ranks)).Numbered(func(i int) int { return ranks[i].number })
}

// isLate reports whether an endpoint is a rank that the others wait for.
func (p *profile) isLate(endpoint string) bool {
	return slices.ContainsFunc(p.Straggler.Late, func(late straggler.Late) bool { return strconv.Itoa(late.Rank) == endpoint })
}

// stragglerSentence is empty if no rank is late.
func (p *profile) stragglerSentence() string {
	if len(p.Straggler.Late) == 0 {
		return ""
	}
	cost := time.Duration(p.Straggler.Late[0].Cost) / time.Duration(max(p.Steps, 1))
	return fmt.Sprintf("%s, which costs %s%s. Its own kernels are the shortest, since it waits for nobody.",
		p.Straggler.Finding(), formatDuration(cost), prose.When(p.Steps > 0, " a step"))
}
