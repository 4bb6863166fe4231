package leaderboard

import (
	"fmt"
	"slices"
	"strings"

	"github.com/shardbook/shardbook/analyses/internal/engines/leaderboard/results"
	"github.com/shardbook/shardbook/analyses/internal/prose"
	model "github.com/shardbook/shardbook/analyses/leaderboard"
	"github.com/shardbook/shardbook/analyses/report"
	"github.com/shardbook/shardbook/analyses/units"
)

const noRuns = "No run passes the filters."

// records lists the figures that the headline may show. It shows the first maxRecords that the data has.
var records = []struct {
	label   string
	measure model.Measure
}{
	{"Top score", model.Score},
	{"Lowest loss", model.Loss},
	{"Best server throughput", model.TotalTPS},
	{"Fastest decode", model.DecodeTPS},
	{"Lowest cost", model.Cost},
	{"Fastest prefill", model.PrefillS},
	{"Fastest end to end", model.E2ES},
	{"Least memory", model.MemoryMB},
}

const maxRecords = 3

// answer sets the values, the figures and the sentence.
func (b *board) answer(r *report.Report) {
	var total tally
	tallies := make([]tally, len(b.tabs))
	for i, t := range b.tabs {
		tallies[i] = t.tally()
		total.add(tallies[i])
	}
	model.Sort(total.leaders, b.measured.order()...)
	total.setValues(r, "")
	r.Set("failed_runs", b.data.Failed, "")
	for i, t := range b.tabs {
		if t.hardware != "" {
			tallies[i].setValues(r, t.hardware+".")
		}
	}

	detail := units.Count(total.countModels(), "model")
	if total.runs < len(b.runs) {
		detail = fmt.Sprintf("of %s · %s", units.Format(float64(len(b.runs)), ""), detail)
	}
	r.Lead(report.Figure{Label: "Runs", Value: total.runs, Detail: detail, Alert: total.runs == 0})
	if total.runs == 0 {
		r.Summary = noRuns
		return
	}
	lead := b.tabs[slices.IndexFunc(b.tabs, func(t *tab) bool { return t.hardware == total.leaders[0].Hardware })]
	if lead.ranking != nil {
		b.leadWithRanking(r, lead)
		return
	}
	b.leadWithRecords(r, total.holders)
	r.Summary = b.summary(lead)
	if slices.ContainsFunc(b.tabs, func(t *tab) bool { return t.mixesWorkloads }) {
		r.Info("These runs mix workloads, and a lighter one looks faster. Each workload has its own Pareto front; filter by workload for a fair comparison.")
	}
}

// A tally summarises the kept runs of one hardware, or of all.
type tally struct {
	runs, onFront int
	models        valueList
	leaders       []*model.Run // the first of each hardware
	holders       []*model.Run // those that hold one of the records
}

func (t *tab) tally() tally {
	sum := tally{runs: len(t.kept), onFront: len(t.marked()), leaders: t.shown[:min(1, len(t.shown))]}
	winners := make([]*model.Run, len(records))
	for _, run := range t.kept {
		sum.models.add(run.Model)
		for i, record := range records {
			if isBetter(run, winners[i], record.measure) {
				winners[i] = run
			}
		}
	}
	// The leader is first, so that it wins a tie.
	sum.holders = slices.DeleteFunc(slices.Concat(sum.leaders, winners), func(run *model.Run) bool { return run == nil })
	return sum
}

func (t *tally) add(more tally) {
	t.runs, t.onFront = t.runs+more.runs, t.onFront+more.onFront
	if t.models.values == nil {
		t.models = more.models // only its count is used afterwards
	} else {
		for _, name := range more.models.values {
			t.models.add(name)
		}
	}
	t.leaders, t.holders = append(t.leaders, more.leaders...), append(t.holders, more.holders...)
}

func (t tally) countModels() int { return len(t.models.values) }

func (t tally) setValues(r *report.Report, prefix string) {
	var bestModel any
	if len(t.leaders) > 0 {
		bestModel = t.leaders[0].Model
	}
	r.Set(prefix+"rows", t.runs, "")
	r.Set(prefix+"models", t.countModels(), "")
	r.Set(prefix+"pareto_rows", t.onFront, "")
	r.Set(prefix+"best_model", bestModel, "")
	for _, id := range []model.Measure{model.Score, model.Loss, model.PrefillS, model.DecodeTPS, model.TotalTPS, model.Cost} {
		m := results.Describe(id)
		if run := best(t.holders, id); run != nil {
			r.Set(prefix+"best_"+m.Name, run.Get(id), m.Unit)
		} else if m.Core {
			r.Set(prefix+"best_"+m.Name, nil, m.Unit)
		}
	}
}

// best gives the first run with the best value of a measure, or nil when none has it.
func best(runs []*model.Run, m model.Measure) (winner *model.Run) {
	for _, run := range runs {
		if isBetter(run, winner, m) {
			winner = run
		}
	}
	return winner
}

func isBetter(run, winner *model.Run, m model.Measure) bool {
	switch {
	case !run.Has(m) || winner == nil:
		return run.Has(m)
	case m.HigherIsBetter():
		return run.Get(m) > winner.Get(m)
	}
	return run.Get(m) < winner.Get(m)
}

func (b *board) leadWithRecords(r *report.Report, holders []*model.Run) {
	name := b.namer(b.runs)
	for _, record := range records {
		if run := best(holders, record.measure); run != nil && len(r.Figures) <= maxRecords {
			detail := name(run)
			if len(b.tabs) > 1 && !results.IsQuality(record.measure) {
				detail += " · " + clip(run.Hardware)
			}
			value, unit := readable(run.Get(record.measure), results.Describe(record.measure).Unit)
			r.Lead(report.Figure{Label: record.label, Value: value, Unit: unit, Detail: detail})
		}
	}
}

// namer returns a function that gives the shortest useful name for one of these runs.
func (b *board) namer(runs []*model.Run) func(*model.Run) string {
	for _, of := range []func(*model.Run) string{modelOf, setupOf, quantizationOf, b.data.Experiment, workloadOf} {
		if varies(runs, of) {
			return func(run *model.Run) string {
				if text := of(run); text != run.Model && text != model.None && text != "" {
					return clip(text)
				}
				return shortName(run.Model)
			}
		}
	}
	return func(run *model.Run) string { return shortName(run.Model) }
}

func (b *board) summary(t *tab) string {
	leader := t.shown[0]
	sentence := clip(leader.Model)
	if which := t.describe(leader); which != "" {
		sentence += " (" + strings.ReplaceAll(which, "\n", "; ") + ")"
	}
	if len(t.shown) > 1 {
		sentence += " comes first"
	} else {
		sentence += " is the only run"
	}
	if t.hardware != "" {
		sentence += " on " + clip(t.hardware)
	}
	var facts []string
	for _, id := range t.measured.order() {
		if m := results.Describe(id); leader.Has(id) && len(facts) < 2 {
			facts = append(facts, fmt.Sprintf("%s of %s", withArticle(m.Noun), units.Format(readable(leader.Get(id), m.Unit))))
		}
	}
	if facts != nil {
		sentence += ", with " + prose.List(facts, "and")
	}
	if b.data.Assumptions != nil {
		sentence += ", taking " + prose.List(b.data.Assumptions, "and")
	}
	if n := len(t.marked()); n > 0 && len(t.shown) > 1 && len(t.axes.objectives) > 1 {
		verb, there := "are", ""
		if n == 1 {
			verb = "is"
		}
		if len(b.tabs) > 1 {
			there = " there"
		}
		sentence += fmt.Sprintf("; %s of %s%s %s on the Pareto front of %s",
			units.Format(float64(n), ""), units.Count(len(t.shown), "run"), there, verb, t.axes.goals())
		if t.mixesWorkloads {
			sentence += " for their workload"
		}
	}
	return sentence + "."
}

// marked lists the positions in shown of the runs on the front.
func (t *tab) marked() []int {
	var positions []int
	for i, onFront := range t.onFront {
		if onFront {
			positions = append(positions, i)
		}
	}
	return positions
}
