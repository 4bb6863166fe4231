package profile

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/shardbook/shardbook/analyses/chart"
	"github.com/shardbook/shardbook/analyses/internal/prose"
	"github.com/shardbook/shardbook/analyses/report"
)

const (
	mostLyingBars = 16 // more ranks stand side by side
	mostBars      = 256
)

// capital starts a label with a capital letter.
func capital(text string) string {
	if text == "" || text[0] >= 0x80 {
		return text
	}
	return strings.ToUpper(text[:1]) + text[1:]
}

// someRanks gives a limited number of measured ranks: the late ones, and then the lowest numbers.
func (a *analysis) someRanks(most int) []*measured {
	chosen := slices.Clone(a.measured)
	order := map[bool]int{true: -1}
	slices.SortStableFunc(chosen, func(m, n *measured) int { return cmp.Compare(order[a.isLate(m.rank)], order[a.isLate(n.rank)]) })
	chosen = chosen[:min(len(chosen), most)]
	slices.SortFunc(chosen, func(m, n *measured) int { return cmp.Compare(m.index, n.index) })
	return chosen
}

func (a *analysis) rankTitle(m *measured) string {
	return m.title + prose.When(a.isLate(m.rank), " (late)")
}

// bars makes a series with a bar in each category of the y axis.
func bars(name string, color int, values []float64) chart.Series {
	s := chart.Series{Name: name, Mark: chart.Bar, Color: color, X: values}
	for i := range values {
		s.Y = append(s.Y, float64(i))
	}
	if color == 0 {
		s.Role = chart.Muted
	}
	return s
}

func (a *analysis) breakdownBlock() report.Block {
	shown := a.someRanks(mostBars)
	drawn := chart.XY{Alt: "Time of each rank by cause. " + a.timeSentence(), X: chart.Axis{Name: "Time", Unit: ms}, Y: chart.Axis{Categories: column(shown, a.rankTitle)}}
	for _, part := range []struct {
		name  string
		color int
		time  func(m *measured) float64
	}{
		{"Computation", builtInKinds[products].color, func(m *measured) float64 { return m.whole.compute }},
		{"Exposed communication", builtInKinds[allReduce].color, func(m *measured) float64 { return m.whole.exposedComm }},
		{"Exposed copies", builtInKinds[copying].color, func(m *measured) float64 { return m.whole.exposedCopy }},
		{"Idle", 0, func(m *measured) float64 { return m.whole.idle }},
	} {
		if s := bars(part.name, part.color, column(shown, part.time)); slices.Max(s.X) > 0 {
			if s.Stack = true; len(shown) > mostLyingBars {
				s.X, s.Y = s.Y, s.X
			}
			drawn.Series = append(drawn.Series, s)
		}
	}
	if len(shown) > mostLyingBars {
		drawn.X, drawn.Y = chart.Axis{Name: "Rank", Categories: column(shown, func(m *measured) string { return strconv.Itoa(m.Number) })}, drawn.X
	}
	return report.Block{
		Title: "Where the time went", Chart: drawn.Build(),
		Caption: prose.Sentences(prose.When(a.whole.comm > 0, "Communication is exposed while nothing computes. It includes waiting for other ranks, so a late rank has the least."),
			prose.When(len(shown) < len(a.measured), "Only %d of the %d ranks are drawn; choose others with ranks.", len(shown), len(a.measured))),
	}
}

func (a *analysis) kindsBlock() report.Block {
	groups, total := a.groupBy(a.kindName), a.totalMS()
	s := bars("Time", builtInKinds[products].color, column(groups, func(g group) float64 { return g.ms }))
	s.Notes = column(groups, func(g group) string {
		return prose.When(total > 0, "%s of the time of all GPU events", percent(g.ms/total))
	})
	return report.Block{
		Title:   "Time by kind of kernel",
		Caption: "The sum of the durations" + prose.When(len(a.measured) > 1, ", as a mean over the ranks") + ". Kernels that run at the same time all count.",
		Chart: chart.XY{
			Alt: "Time by kind of kernel. The most goes to " + a.kindName(groups[0].kernel) + ".", Series: []chart.Series{s},
			X: chart.Axis{Name: "Time", Unit: ms}, Y: chart.Axis{Categories: column(groups, func(g group) string { return capital(a.kindName(g.kernel)) })},
		}.Build(),
	}
}
