package profile

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/shardbook/shardbook/analyses/diag"
	"github.com/shardbook/shardbook/analyses/internal/kineto"
	"github.com/shardbook/shardbook/analyses/param"
	"github.com/shardbook/shardbook/analyses/report"
	"github.com/shardbook/shardbook/analyses/units"
)

// planCauses are the causes that both a plan and a trace can distinguish.
var planCauses = [...]struct{ key, name string }{
	{"matmul", "matrix products"}, {"attention", "attention"}, {"other", "other computation"}, {"optimizer", "optimizer"},
	{"communication", "exposed communication"}, {"idle", "idle time and copies"},
}

// A plan is the milliseconds of a step for each of planCauses, or nil.
type plan []float64

func parsePlan(entries param.Table) (plan, error) {
	if len(entries) == 0 {
		return nil, nil
	}
	planned, keys := make(plan, len(planCauses)), make([]string, len(planCauses))
	for i, cause := range planCauses {
		keys[i] = cause.key
	}
	for _, entry := range entries {
		at := slices.Index(keys, entry.Key)
		if at < 0 {
			return nil, diag.Entry("planned_ms", entry.Key, "planned_ms has no cause %q%s", entry.Key, diag.SuggestOrList(entry.Key, keys))
		}
		time, isNumber := units.Number(entry.Value)
		if !isNumber || !(time >= 0 && time < 1e18) {
			return nil, diag.Entry("planned_ms", entry.Key, "planned_ms: %q must be a number of milliseconds, 0 or more", entry.Key)
		}
		planned[at] = time
	}
	if planned.total() == 0 {
		return nil, diag.Key("planned_ms", "planned_ms adds up to 0; give the time of at least one cause")
	}
	return planned, nil
}

func (p plan) total() (total float64) {
	for _, time := range p {
		total += time
	}
	return total
}

// against gives planned and measured time by cause. Kernels can overlap, so each kind gets its share
// of the time in which the GPU computed, and the causes add up to the step.
func (a *analysis) against(planned plan) []change {
	byKind, all := map[int]float64{}, 0.0
	for i, k := range a.Kernels {
		if k.Class == kineto.Computes {
			byKind[builtInKind(k, a.shortNames[i])] += a.tallies[i].perStepMS
			all += a.tallies[i].perStepMS
		}
	}
	part := func(time float64) float64 { return a.perStep.compute * time / cmp.Or(all, 1) }
	measured := [len(planCauses)]float64{
		part(byKind[products]), part(byKind[attention]), part(byKind[elementwise] + byKind[otherKind]), part(byKind[optimizer]),
		a.perStep.exposedComm, a.perStep.idle + a.perStep.exposedCopy,
	}
	changes := make([]change, len(planCauses))
	for i, cause := range planCauses {
		changes[i] = change{cause.key, cause.name, planned[i], measured[i]}
	}
	return changes
}

func (p plan) sheet() sheet {
	return sheet{
		columns: []report.Column{
			{Name: "cause", Label: "Cause"}, {Name: "planned_ms", Label: "Planned", Unit: ms}, {Name: "measured_ms", Label: "Measured", Unit: ms},
			{Name: "difference_ms", Label: "Difference", Unit: ms},
		},
		rows: func(a *analysis) [][]any {
			if a.workedSteps == 0 {
				return nil
			}
			return column(a.against(p), func(c change) []any {
				return []any{report.Cell{Value: c.name, Text: capital(c.short)}, c.before, c.after, c.by()}
			})
		},
	}
}

func (a *analysis) planSentence(planned plan) string {
	if planned == nil || a.workedSteps == 0 {
		return ""
	}
	largest := slices.MaxFunc(a.against(planned), func(a, b change) int { return cmp.Compare(math.Abs(a.by()), math.Abs(b.by())) })
	return fmt.Sprintf("A step takes %s on the GPU against a planned %s, and the largest difference is in %s (%s).",
		formatMS(a.perStep.span), formatMS(planned.total()), largest.short, signedMS(largest.by()))
}

func (a *analysis) planBlock(planned plan) report.Block {
	s := planned.sheet()
	return report.Block{
		Title: "Against the plan", Table: &report.Table{Columns: s.columns, Rows: s.rows(a)},
		Chart:   pairedBars(a.planSentence(planned), "Time in a step", "Planned", "Measured", a.against(planned)),
		Caption: "A rank waits for others inside its communication kernels. So exposed communication includes a straggler's cost, and the pipeline bubble.",
	}
}
