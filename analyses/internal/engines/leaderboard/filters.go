package leaderboard

import (
	"math"
	"slices"
	"strings"

	"github.com/shardbook/shardbook/analyses/diag"
	"github.com/shardbook/shardbook/analyses/internal/engines/leaderboard/results"
	model "github.com/shardbook/shardbook/analyses/leaderboard"
	"github.com/shardbook/shardbook/analyses/report"
)

// maxChoices is how many checkboxes one filter may have. With more, readers do not get it.
const maxChoices = 64

// filter reads the filters, and fits their controls to all of the data.
func (b *board) filter(r *report.Report) model.Filter {
	search := strings.TrimSpace(b.p.Text("model_contains"))
	if search == "" && !varies(b.runs, modelOf) {
		r.Hint("model_contains", report.Hint{Hidden: true})
	}
	return model.Filter{
		ModelContains: search,
		MinScore:      b.bound(r, "min_score", model.Score),
		MaxMemoryMB:   b.bound(r, "max_memory_mb", model.MemoryMB),
		Backends:      b.ticked(r, "backend", b.backends),
		DTypes:        b.ticked(r, "dtype", b.dtypes),
		Optimizations: b.ticked(r, "optimization", b.optimizations),
		Quantizations: b.ticked(r, "quantization", b.quantizations),
		Workloads:     b.ticked(r, "workload", b.workloads),
		Setups:        b.ticked(r, "setup", b.setups),
	}
}

// bound reads the filter that keeps the better end of a measure.
func (b *board) bound(r *report.Report, name string, m model.Measure) *float64 {
	low, high := span(b.runs, m)
	if high-low > 1e-9 {
		// A round step, giving the slider between 30 and 300 positions.
		step := math.Pow10(int(math.Ceil(math.Log10((high - low) / 300))))
		slider := report.Slider{Min: roundTo(low, step, math.Floor), Max: roundTo(high, step, math.Ceil), Step: step}
		if slider.Rest = slider.Max; m.HigherIsBetter() {
			slider.Rest = slider.Min
		}
		r.Hint(name, report.Hint{Slider: &slider})
	} else if !b.p.Has(name) {
		r.Hint(name, report.Hint{Hidden: true})
	}
	if !b.p.Has(name) {
		return nil
	}
	if low > high {
		r.Warn("No run has a value for %s, so %s leaves none.", results.Describe(m).Name, name)
	}
	return new(b.p.Float(name))
}

// roundTo rounds to a multiple of a power of ten, without leaving 0.30000000000000004.
func roundTo(value, step float64, round func(float64) float64) float64 {
	if step >= 1 {
		return round(value/step) * step
	}
	perUnit := math.Round(1 / step)
	return round(value*perUnit) / perUnit
}

// ticked reads a list filter, and respells its values as the data does. It is nil when unset.
func (b *board) ticked(r *report.Report, name string, offered valueList) []string {
	choices := offered.sortedWithout("")
	slices.SortFunc(choices, compareLabels)
	if len(choices) > maxChoices || len(choices) < 2 && !b.p.Has(name) {
		r.Hint(name, report.Hint{Hidden: true})
	} else {
		r.Hint(name, report.Hint{Choices: choices})
	}
	if !b.p.Has(name) {
		return nil
	}

	exact, folded := map[string]bool{}, map[string][]string{}
	for _, choice := range choices {
		exact[choice] = true
		folded[strings.ToLower(choice)] = append(folded[strings.ToLower(choice)], choice)
	}
	find := func(text string) []string {
		if exact[text] {
			return []string{text}
		}
		return folded[strings.ToLower(strings.TrimSpace(text))]
	}
	if whole := find(strings.Join(b.p.Texts(name), ", ")); whole != nil { // a command line splits "batch 1, prompt 256"
		return whole
	}
	ticked, unknown := []string{}, []string(nil)
	for _, text := range b.p.Texts(name) {
		matches := find(text)
		if matches == nil { // perhaps a list typed as "a,b"
			for part := range strings.SplitSeq(text, ",") {
				if matches = append(matches, find(part)...); find(part) == nil {
					unknown = append(unknown, strings.TrimSpace(part))
				}
			}
		}
		ticked = append(ticked, matches...)
	}
	if unknown != nil {
		r.Warn("No run has the %s %q%s", name, clip(unknown[0]), fullStop(diag.SuggestOrList(unknown[0], choices)))
	}
	return ticked
}

func fullStop(text string) string {
	if strings.HasSuffix(text, "?") {
		return text
	}
	return text + "."
}
