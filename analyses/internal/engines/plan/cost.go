package plan

import (
	"math"

	"github.com/shardbook/shardbook/analyses/diag"
	"github.com/shardbook/shardbook/analyses/param"
	"github.com/shardbook/shardbook/analyses/report"
	"github.com/shardbook/shardbook/analyses/units"
)

const (
	secondsHour = 60 * 60
	secondsDay  = 24 * secondsHour
	// leastGoodput is the share of useful time below which a run is assumed never to end.
	leastGoodput = 1e-3
)

// failures describes a run whose nodes fail at random. All times are in seconds.
type failures struct {
	between       float64 // of any node of the cluster
	save, restart float64
	interval      float64 // of training between two saves
}

// chooseInterval uses the higher-order estimate of Daly (2006). A save cannot come within a step.
func (f *failures) chooseInterval(step float64) {
	best, x := f.between, f.save/(2*f.between)
	if x < 1 {
		best = math.Sqrt(2*f.save*f.between)*(1+math.Sqrt(x)/3+x/9) - f.save
	}
	f.interval = max(best, step)
}

// goodput is the share of the time that goes to training which is kept, by Daly's model.
func (f *failures) goodput() float64 {
	if f == nil {
		return 1
	}
	return f.interval / (f.between * math.Exp(f.restart/f.between) * math.Expm1((f.interval+f.save)/f.between))
}

func (a *analysis) readFailures(p param.Set) error {
	if !p.Has("mtbf_hours") || !p.Has("checkpoint_s") {
		return nil
	}
	f := &failures{between: p.Float("mtbf_hours") * secondsHour / float64(p.Int("nodes")), save: p.Float("checkpoint_s"), restart: p.Float("checkpoint_s")}
	if p.Has("restart_s") {
		f.restart = p.Float("restart_s")
	}
	if f.chooseInterval(a.Time.Total()); !(f.goodput() >= leastGoodput) {
		return diag.Key("mtbf_hours", "some node would fail every %s, too often to finish a step, a save and a restart; mtbf_hours is for one node, in hours", rough(f.between, "s"))
	}
	a.failures = f
	return nil
}

// days counts saves, restarts and lost work, where failures are given.
func (a *analysis) days() float64 {
	return a.tokens / a.TokensPerSecond() / secondsDay / a.failures.goodput()
}

func (a *analysis) addCost(r *report.Report, p param.Set) {
	if f := a.failures; f != nil {
		count := a.days() * secondsDay / f.between
		r.Set("days_without_failures", a.days()*f.goodput(), "days")
		r.Set("checkpoint_interval_s", f.interval, "s")
		r.Set("failures", count, "")
		r.Set("goodput", f.goodput(), units.Fraction)
		r.Lead(report.Figure{
			Label: "Checkpoint every", Value: significant(f.interval / 60), Unit: "min",
			Detail: "about " + rough(count, "") + " failures; " + units.Fixed(1-f.goodput(), units.Fraction, 1) + " of time lost",
		})
	} else if p.Has("mtbf_hours") || p.Has("checkpoint_s") || p.Has("restart_s") {
		r.Warn("Failures are not counted: that needs both mtbf_hours and checkpoint_s.")
	}
	if p.Has("price_per_hour") {
		cost := a.days() * 24 * float64(a.Scenario.Cluster.GPUs()) * p.Float("price_per_hour")
		r.Set("cost", cost, units.Compact)
		r.Lead(report.Figure{Label: "Cost in dollars", Value: significant(cost), Unit: units.Compact, Detail: a.likely(cost, func(x float64) string {
			return units.Format(significantDigits(x, 2), units.Compact)
		})})
	}
}
