package chart

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"

	"github.com/shardbook/shardbook/analyses/internal/finite"
	"github.com/shardbook/shardbook/analyses/units"
)

// UsualLimit is how many points a chart draws before the reader zooms in.
const UsualLimit = 4000

const (
	leastShare = 24 // points that a line keeps, however many lines there are
	// The detail has this many times the points of the first view. A browser draws lines faster than points.
	lineDetail, pointDetail = 12, 4
	detailBytes             = 200 // for each point of the limit
)

func (s Series) len() int { return min(len(s.X), len(s.Y)) }

func (s Series) isLine() bool {
	return s.Mark == Line || s.Mark == Step || s.Mark == Area || s.Mark == Fill
}

// points counts the points that thinning could leave out.
func (c XY) points() (count int) {
	for _, s := range c.Series {
		if s.isLine() || s.Mark == Points {
			count += s.present()
		}
	}
	return count
}

// present counts the points that are not gaps.
func (s Series) present() (count int) {
	for _, value := range s.Y[:s.len()] {
		if finite.Is(value) {
			count++
		}
	}
	return count
}

// thinned gives the chart with its tips filled in, and with fewer points if it has too many.
// Lines and scattered points each have their own limit, so that neither crowds out the other.
func (c XY) thinned(forLines, forPoints int) XY {
	kept := make([][]int, len(c.Series)) // nil keeps all
	c.thinLines(kept, forLines)
	c.thinPoints(kept, forPoints)
	c.Series = slices.Clone(c.Series)
	for i, s := range c.Series {
		c.Series[i] = s.only(kept[i])
	}
	return c
}

// within thins a chart's detail until it stays within its size. It gives no JSON if the result would add little to the
// first view.
func (c XY) within(limit int) (XY, json.RawMessage) {
	for most := c.points(); ; c = c.thinned(most, most) {
		encoded := Custom("xy", "", 0, c.data()).Data
		if len(encoded) <= detailBytes*limit {
			return c, encoded
		}
		if most = int(0.95 * float64(min(most, c.points())) * float64(detailBytes*limit) / float64(len(encoded))); most < 2*limit {
			return c, nil
		}
	}
}

func (c XY) note(total int, overview, detail XY, hasDetail bool) string {
	if overview.points() == total {
		return ""
	}
	kept := "the highest and lowest of each interval"
	if slices.ContainsFunc(c.Series, func(s Series) bool { return s.Mark == Points && s.len() > overview.points()/len(c.Series) }) {
		kept = "outliers and extremes, so it shows range rather than density"
	}
	count := func(n int) string { return units.Format(float64(n), "") }
	note := fmt.Sprintf("Thinned to %s of %s points, keeping %s.", count(overview.points()), count(total), kept)
	switch {
	case !hasDetail:
		return note
	case detail.points() == total:
		return note + " Zoom in to see all of them."
	}
	return note + " Zoom in to see more, up to " + count(detail.points()) + " in all."
}

// thinPoints sifts all the scattered series together, so that a small one is not thinned for a large one.
func (c XY) thinPoints(kept [][]int, most int) {
	count, x, y := 0, newSpan(c.X.Log), newSpan(c.Y.Log)
	for _, s := range c.Series {
		if s.Mark == Points {
			count += s.len()
		}
	}
	if count <= most {
		return
	}
	for i, s := range c.Series {
		if s.Mark == Points {
			x.include(s.X)
			y.include(s.Y)
			kept[i] = []int{}
		}
	}
	sieve := newSieve(x, y, func(a, b int) int { return a - b })
	for i, s := range c.Series {
		for point := 0; s.Mark == Points && point < s.len(); point++ {
			sieve.Offer(i, s.X[point], s.Y[point], point)
		}
	}
	for _, point := range sieve.Kept(most) {
		kept[point.Series] = append(kept[point.Series], point.Item)
	}
}

// only returns the series with just these points and those that must stay. With nil, it keeps all points.
func (s Series) only(points []int) Series {
	if points == nil && s.Describe == nil {
		return s
	}
	if points == nil {
		for i := range s.len() {
			points = append(points, i)
		}
	}
	points = append(slices.Clip(points), s.Keep...)
	for i, callout := range s.Callouts {
		if callout != "" {
			points = append(points, i)
		}
	}
	points = slices.DeleteFunc(points, func(i int) bool { return i < 0 || i >= s.len() })
	slices.Sort(points)
	points = slices.Compact(points)

	nan := math.NaN()
	s.X, s.Y = pick(s.X, points, nan), pick(s.Y, points, nan)
	s.Low, s.High, s.Size = pick(s.Low, points, nan), pick(s.High, points, nan), pick(s.Size, points, nan)
	s.Labels, s.Notes = pick(s.Labels, points, ""), pick(s.Notes, points, "")
	s.Callouts, s.Links = pick(s.Callouts, points, ""), pick(s.Links, points, "")
	if s.Describe != nil {
		s.Labels, s.Notes, s.Links = nil, nil, nil
		for at, point := range points {
			tip := s.Describe(point)
			s.Labels, s.Notes, s.Links = put(s.Labels, at, tip.Label), put(s.Notes, at, tip.Notes), put(s.Links, at, tip.Link)
		}
	}
	var keep []int
	for _, point := range s.Keep {
		if at, found := slices.BinarySearch(points, point); found {
			keep = append(keep, at)
		}
	}
	s.Describe, s.Keep = nil, keep
	return s
}

func pick[T any](items []T, points []int, missing T) []T {
	if len(items) == 0 {
		return nil
	}
	picked := make([]T, len(points))
	for at, point := range points {
		if picked[at] = missing; point < len(items) {
			picked[at] = items[point]
		}
	}
	return picked
}

// put grows a list only for text that is not empty, so that a list of none stays nil.
func put(texts []string, at int, text string) []string {
	if text == "" {
		return texts
	}
	return append(append(texts, make([]string, at-len(texts))...), text)
}

// A span is the range of an axis, along which it places values from 0 to 1.
type span struct {
	log       bool
	low, high float64 // as warp gives them
}

func newSpan(log bool) span { return span{log: log, low: math.Inf(1), high: math.Inf(-1)} }

// warp gives a value as its axis spaces it. The bits of a float are close enough to its
// logarithm, cost nothing, and are the same on every processor.
func (s span) warp(value float64) float64 {
	if s.log {
		return float64(math.Float64bits(max(value, 0)) >> 1)
	}
	return value / 2 // so that high-low cannot overflow
}

func (s *span) include(values []float64) {
	for _, value := range values {
		if !finite.Is(value) || s.log && value <= 0 {
			continue
		}
		warped := s.warp(value)
		if warped < s.low {
			s.low = warped
		}
		if warped > s.high {
			s.high = warped
		}
	}
}

// cell tells which of count equal parts of the span a value is in.
func (s span) cell(value float64, count int) int {
	share := (s.warp(value) - s.low) / (s.high - s.low)
	switch {
	case share >= 1:
		return count - 1
	case share > 0:
		return int(share * float64(count))
	}
	return 0
}
