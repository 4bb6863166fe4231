package profile

import "github.com/shardbook/shardbook/analyses/internal/kineto"

type stretch = kineto.Stretch

// An activity is when a GPU did what.
type activity struct{ compute, comm, computeOrComm, busy kineto.Union }

// activityOf takes events whose kernels index those given.
func activityOf(events []event, kernels []kernel) (a activity) {
	for _, e := range events {
		s := stretch{From: e.start, To: e.end}
		switch kernels[e.kernel].Class {
		case kineto.Computes:
			a.compute.Add(s)
			a.computeOrComm.Add(s)
		case kineto.Communicates:
			a.comm.Add(s)
			a.computeOrComm.Add(s)
		case kineto.Copies:
		}
		a.busy.Add(s)
	}
	return a
}

// extent is from the first start to the last end. There must be an event.
func (a activity) extent() stretch {
	return stretch{From: a.busy[0].From, To: a.busy[len(a.busy)-1].To}
}

// A breakdown is in milliseconds. Compute, the two exposed parts and idle add up to the span.
type breakdown struct{ span, compute, comm, exposedComm, exposedCopy, idle float64 }

func (a activity) breakdown(s stretch) breakdown {
	compute, either, busy := a.compute.Within(s), a.computeOrComm.Within(s), a.busy.Within(s)
	return breakdown{
		span: milliseconds(s.Length()), compute: milliseconds(compute), comm: milliseconds(a.comm.Within(s)),
		exposedComm: milliseconds(either - compute), exposedCopy: milliseconds(busy - either), idle: milliseconds(s.Length() - busy),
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
