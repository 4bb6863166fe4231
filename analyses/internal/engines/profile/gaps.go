package profile

import (
	"cmp"
	"slices"
	"sort"

	"github.com/shardbook/shardbook/analyses/internal/kineto"
	"github.com/shardbook/shardbook/analyses/internal/prose"
)

// A gap is a time in which the GPU did nothing.
type gap struct {
	stretch
	step int // the number of the step that it delays, or kineto.Unknown
	// op is what the CPU did, for `overlap` nanoseconds of the gap. around is the outermost op that ran for half of the
	// gap. call is a runtime call that ran for half of it.
	op, around, call string
	overlap          int64
}

// findGaps keeps the longest gaps of each step, since a reader may choose any steps.
func (r *rank) findGaps(events []event, trace *kineto.Trace, first int64, public func(string) string) {
	byStep, reach, cursor := make([][]gap, len(r.Steps)+1), int64(0), 0
	for _, e := range events {
		if e.start > reach {
			found, at := gap{stretch: stretch{From: reach, To: e.start}, step: kineto.Unknown}, stepAt(r.Steps, e.start, &cursor)
			if at != kineto.Unknown {
				found.step = r.Steps[at].Number
			}
			byStep[at+1] = keepLongest(byStep[at+1], found, maxTop)
		}
		reach = max(reach, e.end)
	}
	r.gaps = slices.Concat(byStep...)
	slices.SortFunc(r.gaps, func(a, b gap) int { return cmp.Compare(a.From, b.From) })

	seen := make([]witnesses, len(r.gaps))
	for i := range trace.CPU {
		op := &trace.CPU[i]
		from, to := op.Start-first, op.Start-first+op.Duration
		for at := sort.Search(len(r.gaps), func(at int) bool { return r.gaps[at].To > from }); at < len(r.gaps) && r.gaps[at].From < to; at++ {
			seen[at].consider(op, min(to, r.gaps[at].To)-max(from, r.gaps[at].From), r.gaps[at].Length())
		}
	}
	names := map[int32]string{}
	name := func(op *kineto.Op) string {
		if op == nil {
			return ""
		}
		if names[op.Name] == "" {
			names[op.Name] = prose.Shorten(public(trace.CPUNames[op.Name]), 120)
		}
		return names[op.Name]
	}
	for i, w := range seen {
		best := w.best(r.gaps[i].Length())
		r.gaps[i].op, r.gaps[i].around, r.gaps[i].call, r.gaps[i].overlap = name(best.op), name(w.outer.op), name(w.call.op), best.overlap
	}
}

// keepLongest adds a gap to a list of at most the given length, longest first.
func keepLongest[Gap interface{ Length() int64 }](gaps []Gap, found Gap, most int) []Gap {
	if len(gaps) == most {
		if found.Length() <= gaps[most-1].Length() {
			return gaps
		}
		gaps = gaps[:most-1]
	}
	at := sort.Search(len(gaps), func(at int) bool { return gaps[at].Length() < found.Length() })
	return slices.Insert(gaps, at, found)
}

type witness struct {
	op      *kineto.Op
	overlap int64
}

// witnesses are the CPU's events that best explain one gap. Inner, outer and call last for half of it.
type witnesses struct{ inner, outer, call, longest witness }

func (w *witnesses) consider(op *kineto.Op, overlap, length int64) {
	this := witness{op, overlap}
	switch {
	case 2*overlap < length:
		if !op.IsCall && overlap > w.longest.overlap {
			w.longest = this
		}
	case op.IsCall:
		if overlap > w.call.overlap {
			w.call = this
		}
	default:
		if w.inner.op == nil || op.Duration < w.inner.op.Duration {
			w.inner = this
		}
		if w.outer.op == nil || op.Duration > w.outer.op.Duration {
			w.outer = this
		}
	}
}

// best gives no op if each ran for under a tenth of the gap: the time then went to Python.
func (w witnesses) best(length int64) witness {
	if 10*w.longest.overlap < length {
		w.longest = witness{}
	}
	return cmp.Or(w.inner, w.call, w.longest)
}

// A placedGap is a gap with its rank.
type placedGap struct {
	gap
	*measured
}

func (a *analysis) findLongestGaps() (gaps []placedGap) {
	for _, m := range a.measured {
		for _, g := range m.gaps {
			if slices.ContainsFunc(m.stretches, func(s stretch) bool { return s.From <= g.From && g.To <= s.To }) {
				gaps = keepLongest(gaps, placedGap{g, m}, a.top)
			}
		}
	}
	return gaps
}
