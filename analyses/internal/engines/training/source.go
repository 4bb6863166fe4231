package training

import (
	"math"

	"github.com/shardbook/shardbook/analyses/internal/engines/training/logs"
	"github.com/shardbook/shardbook/analyses/internal/finite"
)

// A reader gives a quantity by row, and NaN where a row lacks it. A source starts one, and is nil
// for a quantity that the run lacks.
type (
	reader func(row int) float64
	source func() reader
)

func sourceOf(c *logs.Column) source {
	if c == nil {
		return nil
	}
	return func() reader { return c.Reader().At }
}

// start gives a reader, even of a quantity that the run lacks.
func (s source) start() reader {
	if s == nil {
		return func(int) float64 { return math.NaN() }
	}
	return s()
}

// times gives a quantity multiplied by a factor, which is NaN if it is not known.
func (s source) times(factor float64) source {
	if s == nil || !finite.Is(factor) {
		return nil
	}
	return func() reader {
		at := s()
		return func(row int) float64 { return at(row) * factor }
	}
}

func (s source) by(factor source) source {
	if s == nil || factor == nil {
		return nil
	}
	return func() reader {
		at, factors := s(), factor()
		return func(row int) float64 { return at(row) * factors(row) }
	}
}

func (s source) over(divisor source) source {
	if s == nil || divisor == nil {
		return nil
	}
	return func() reader {
		above, below := s(), divisor()
		return func(row int) float64 { return above(row) / below(row) }
	}
}

func firstOf(sources ...source) source {
	for _, s := range sources {
		if s != nil {
			return s
		}
	}
	return nil
}
