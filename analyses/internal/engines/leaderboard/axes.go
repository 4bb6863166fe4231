package leaderboard

import (
	"errors"
	"slices"

	"github.com/shardbook/shardbook/analyses/diag"
	"github.com/shardbook/shardbook/analyses/internal/engines/leaderboard/results"
	"github.com/shardbook/shardbook/analyses/internal/prose"
	model "github.com/shardbook/shardbook/analyses/leaderboard"
	"github.com/shardbook/shardbook/analyses/param"
	"github.com/shardbook/shardbook/analyses/report"
)

// axes are the measures of one tab's scatter. With a single measure to show, x is y.
type axes struct {
	x, y       model.Measure
	objectives []model.Measure
}

// usualAxes lists the trade-offs worth seeing first, as x and y, best first.
func usualAxes(quality model.Measure) [][2]model.Measure {
	return [][2]model.Measure{
		{model.E2ES, quality},
		{model.DecodeTPS, quality},
		{model.TotalTPS, quality},
		{model.PrefillS, quality},
		{model.MemoryMB, model.DecodeTPS},
		{model.DecodeTPS, model.TotalTPS},
		{model.PrefillTPS, model.DecodeTPS},
		{model.PrefillS, model.DecodeTPS},
	}
}

// chooseAxes takes the measures of all of a tab's runs, so that filtering never changes the axes.
func chooseAxes(p param.Set, measured measureSet) axes {
	usual := [2]model.Measure{measured[0].ID, measured[len(measured)-1].ID}
	pairs := usualAxes(measured.quality())
	if i := slices.IndexFunc(pairs, func(pair [2]model.Measure) bool { return measured.has(pair[0]) && measured.has(pair[1]) }); i >= 0 {
		usual = pairs[i]
	}

	a := axes{x: usual[0], y: usual[1]}
	if p.Has("x") {
		a.x = results.MeasureNamed(p.Text("x")).ID
	}
	if p.Has("y") {
		a.y = results.MeasureNamed(p.Text("y")).ID
	}
	switch {
	case a.x == a.y && !p.Has("y"):
		a.y = usual[0]
	case a.x == a.y && !p.Has("x"):
		a.x = usual[1]
	}
	a.objectives = slices.Compact([]model.Measure{a.x, a.y})
	if p.Has("objectives") {
		a.objectives = nil
		for _, name := range p.Texts("objectives") {
			a.objectives = append(a.objectives, results.MeasureNamed(name).ID)
		}
	}
	return a
}

// goals names the objectives for a sentence.
func (a axes) goals() string {
	var nouns []string
	for _, m := range a.objectives {
		nouns = append(nouns, results.Describe(m).Noun)
	}
	return prose.List(nouns, "and")
}

// checkMeasures refuses an axis or an objective that no run has.
func (b *board) checkMeasures() error {
	var problems []error
	if n := len(b.p.Texts("objectives")); b.p.Has("objectives") && (n < 1 || n > model.MaxMeasures) {
		problems = append(problems, diag.Key("objectives", "objectives must name 1 to %d measures, not %d", model.MaxMeasures, n))
	}
	for _, key := range []string{"x", "y", "objectives"} {
		for _, name := range param.List(b.p.Raw(key)) {
			switch m := results.MeasureNamed(name.(string)); {
			case b.measured.has(m.ID):
			case m.ID == model.Cost:
				problems = append(problems, diag.Key(key, "%s is %s, which needs price_per_hour and runs with a throughput", key, m.Name))
			default:
				problems = append(problems, diag.Key(key, "%s is %s, which no run has; the data has %s", key, m.Name, prose.List(b.measured.names(), "and")))
			}
		}
	}
	return errors.Join(problems...)
}

func (b *board) hintAxes(r *report.Report) {
	present := b.measured.names()
	noScatter := len(present) < 2 || !slices.ContainsFunc(b.tabs, func(t *tab) bool { return t.ranking == nil })
	r.Hint("x", report.Hint{Choices: present, Hidden: noScatter})
	r.Hint("y", report.Hint{Choices: present, Hidden: noScatter})
	// Hide this control where one price for different machines would mislead, or where prices overrides it.
	onePrice := b.p.Has("price_per_hour") || len(b.tabs) == 1 && !b.p.Has("prices")
	r.Hint("price_per_hour", report.Hint{Hidden: !onePrice || !b.measured.has(model.DecodeTPS) && !b.measured.has(model.TotalTPS)})

	first := b.tabs[0].axes
	if noScatter || slices.ContainsFunc(b.tabs, func(t *tab) bool { return t.axes.x != first.x || t.axes.y != first.y }) {
		return
	}
	r.Settle("x", results.Describe(first.x).Name)
	r.Settle("y", results.Describe(first.y).Name)
}
