package leaderboard

import (
	"slices"

	"github.com/shardbook/shardbook/analyses/diag"
	"github.com/shardbook/shardbook/analyses/internal/leaderboard/results"
	model "github.com/shardbook/shardbook/analyses/leaderboard"
	"github.com/shardbook/shardbook/analyses/param"
)

var priceSpec = param.Spec{Kind: param.Float, Range: param.Positive(maxPrice)}

// priced gives the runs with their cost. It prices copies, as other reports share the data.
func priced(p param.Set, data *results.Set) ([]*model.Run, error) {
	runs := data.All()
	if !p.Has("price_per_hour") && !p.Has("prices") {
		return runs, nil
	}
	hardware := distinct(runs, func(r *model.Run) string { return r.Hardware })
	prices := map[string]float64{}
	var problems diag.List
	for _, entry := range p.Map("prices") {
		price, err := priceSpec.Check(entry.Value)
		switch {
		case err != nil:
			problems = append(problems, diag.Entry("prices", entry.Key, "the price of %q %v", entry.Key, err))
		case slices.Contains(hardware, entry.Key):
			prices[entry.Key] = price.(float64)
		case hardware[0] != "": // else there are no labels, as when a reader's own file stands in
			problems = append(problems, diag.Entry("prices", entry.Key, "no hardware is labelled %q%s", entry.Key, diag.SuggestOrList(entry.Key, hardware)))
		}
	}
	copies := slices.Clone(data.Runs)
	for i := range copies {
		runs[i] = &copies[i]
		if price, ok := prices[runs[i].Hardware]; ok {
			runs[i].Price(price)
		} else if p.Has("price_per_hour") {
			runs[i].Price(p.Float("price_per_hour"))
		}
	}
	return runs, problems.Err()
}
