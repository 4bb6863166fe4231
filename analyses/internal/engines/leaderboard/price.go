package leaderboard

import (
	"cmp"
	"slices"

	"github.com/shardbook/shardbook/analyses/diag"
	"github.com/shardbook/shardbook/analyses/internal/engines/leaderboard/results"
	model "github.com/shardbook/shardbook/analyses/leaderboard"
	"github.com/shardbook/shardbook/analyses/param"
	"github.com/shardbook/shardbook/analyses/report"
)

var priceSpec = param.Spec{Kind: param.Float, Range: param.Positive(maxPrice)}

// priced gives the runs with their cost. It prices copies, as other reports share the data.
func priced(r *report.Report, p param.Set, data *results.Set) ([]*model.Run, error) {
	runs := data.All()
	if !p.Has("price_per_hour") && !p.Has("prices") {
		return runs, nil
	}
	// Labels that the data lacks are allowed, since one preset may list the prices of all of a team's machines.
	prices := map[string]float64{}
	var problems diag.List
	for _, entry := range p.Map("prices") {
		if price, err := priceSpec.Check(entry.Value); err != nil {
			problems = append(problems, diag.Entry("prices", entry.Key, "the price of %q %v", entry.Key, err))
		} else {
			prices[entry.Key] = price.(float64)
		}
	}
	var unpriced []string
	copies := slices.Clone(data.Runs)
	for i := range copies {
		runs[i] = &copies[i]
		hardware := runs[i].Hardware
		if price := cmp.Or(prices[hardware], p.Float("price_per_hour")); price > 0 {
			runs[i].Price(price)
		} else if !slices.Contains(unpriced, hardware) {
			unpriced = append(unpriced, hardware)
		}
	}
	for _, hardware := range unpriced {
		r.Warn("prices has no entry for %s, so its runs have no cost.", cmp.Or(clip(hardware), "hardware without a label"))
	}
	return runs, problems.Err()
}
