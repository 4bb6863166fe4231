package profile

import (
	"sort"

	"github.com/shardbook/shardbook/analyses/internal/kineto"
)

// A stretch is a time in nanoseconds, from `from` up to but not including `to`.
type stretch struct{ from, to int64 }

func (s stretch) length() int64 { return s.to - s.from }

// A union is stretches in order that do not touch.
type union []stretch

// add takes events in the order of their starts.
func (u *union) add(e event) {
	if n := len(*u); n > 0 && e.start <= (*u)[n-1].to {
		(*u)[n-1].to = max((*u)[n-1].to, e.end)
	} else {
		*u = append(*u, stretch{e.start, e.end})
	}
}

// within gives the length of the part that lies in a stretch.
func (u union) within(s stretch) (total int64) {
	for i := sort.Search(len(u), func(i int) bool { return u[i].to > s.from }); i < len(u) && u[i].from < s.to; i++ {
		total += min(u[i].to, s.to) - max(u[i].from, s.from)
	}
	return total
}

// An activity is when a GPU did what.
type activity struct{ compute, comm, computeOrComm, busy union }

// activityOf takes events whose kernels index those given.
func activityOf(events []event, kernels []kernel) (a activity) {
	for _, e := range events {
		switch kernels[e.kernel].Class {
		case kineto.Computes:
			a.compute.add(e)
			a.computeOrComm.add(e)
		case kineto.Communicates:
			a.comm.add(e)
			a.computeOrComm.add(e)
		case kineto.Copies:
		}
		a.busy.add(e)
	}
	return a
}

// extent is from the first start to the last end. There must be an event.
func (a activity) extent() stretch { return stretch{a.busy[0].from, a.busy[len(a.busy)-1].to} }

// A breakdown is in milliseconds. Compute, the two exposed parts and idle add up to the span.
type breakdown struct{ span, compute, comm, exposedComm, exposedCopy, idle float64 }

func (a activity) breakdown(s stretch) breakdown {
	compute, either, busy := a.compute.within(s), a.computeOrComm.within(s), a.busy.within(s)
	return breakdown{
		span: milliseconds(s.length()), compute: milliseconds(compute), comm: milliseconds(a.comm.within(s)),
		exposedComm: milliseconds(either - compute), exposedCopy: milliseconds(busy - either), idle: milliseconds(s.length() - busy),
	}
}

// add adds another breakdown, divided by a count.
func (b *breakdown) add(other breakdown, count int) {
	n := float64(count)
	b.span, b.compute, b.comm = b.span+other.span/n, b.compute+other.compute/n, b.comm+other.comm/n
	b.exposedComm, b.exposedCopy, b.idle = b.exposedComm+other.exposedComm/n, b.exposedCopy+other.exposedCopy/n, b.idle+other.idle/n
}

// overlap is NaN without communication.
func (b breakdown) overlap() float64 { return 1 - b.exposedComm/b.comm }

func milliseconds(nanoseconds int64) float64 { return float64(nanoseconds) / 1e6 }
