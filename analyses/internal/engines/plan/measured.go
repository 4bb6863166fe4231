package plan

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/shardbook/shardbook/analyses/diag"
	"github.com/shardbook/shardbook/analyses/engine"
	"github.com/shardbook/shardbook/analyses/internal/prose"
	"github.com/shardbook/shardbook/analyses/param"
	model "github.com/shardbook/shardbook/analyses/plan"
	"github.com/shardbook/shardbook/analyses/report"
	"github.com/shardbook/shardbook/analyses/units"
)

const (
	// maxMeasured bounds the work, since each run is also estimated from all the others.
	maxMeasured = 50
	// doubtfulFactor is how far from its usual estimate a run may lie before its keys are in doubt.
	doubtfulFactor = 2
	// workPerPair is about the microseconds that the fits take for each pair of runs.
	workPerPair = 150
)

// outcomeParams are the keys that an entry of `measured` has beside those of a plan.
var outcomeParams = param.Schema{
	{Name: "step_time_s", Kind: param.Float, Range: param.Between(1e-6, 1e6)},
	{Name: "peak_memory_gib", Kind: param.Float, Range: param.Between(1e-3, 1e6)},
	{Name: "label", Kind: param.Text},
}

// A measurement is one entry of `measured`.
type measurement struct {
	model.Run
	label string
	usual *model.Estimate // without calibration
}

// calibrate reads `measured`, and adjusts the scenario that was asked for to it.
func (a *analysis) calibrate(p param.Set, data engine.Dataset) (err error) {
	entries := p.Tables("measured")
	if len(entries) > maxMeasured {
		return diag.Key("measured", "measured has %d runs, and the limit is %d; keep those most like the plan", len(entries), maxMeasured)
	}
	var runs []model.Run
	for i, entry := range entries {
		base, _ := entry.Get(param.BaseKey).(param.Table)
		if key := otherFile(p, entry); key != "" {
			return diag.Key("measured", "measured run %d names its own %s file; give that run's keys, or a built-in model", i+1, key)
		} else if key := otherFile(p, base.Without(entry.Keys()...)); key != "" {
			a.asked.doubts = append(a.asked.doubts, fmt.Sprintf("Measured run %d is not used here, since it was given with another %s file.", i+1, key))
			continue
		}
		var m measurement
		keys := base.With(entry.Without(param.BaseKey, param.LoggedKey)...)
		if logged, ok := entry.Get(param.LoggedKey).(param.Table); ok {
			if m, err = measureLogged(keys, logged, data); err != nil { // which the author cannot fix in the entry
				a.asked.doubts = append(a.asked.doubts, fmt.Sprintf("Measured run %d is not used here: %s.", i+1, strings.ReplaceAll(err.Error(), "\n", "; ")))
				continue
			}
		} else if m, err = measure(keys, data); err != nil {
			return diag.Key("measured", "measured run %d: %s", i+1, strings.ReplaceAll(err.Error(), "\n", "; "))
		}
		if m.label == "" {
			m.label = fmt.Sprint(i + 1)
		}
		a.measured, runs = append(a.measured, m), append(runs, m.Run)
	}
	if runs == nil {
		return nil
	}
	a.asked.Calibration, err = model.Calibrate(runs)
	return err
}

// otherFile finds a key that names another file than the plan does. Only the plan's own files were read.
func otherFile(p param.Set, keys param.Table) (key string) {
	for _, entry := range keys {
		if spec := params.Find(entry.Key); spec != nil && spec.Loads && param.Format(entry.Value) != param.Format(p.Raw(entry.Key)) {
			spec.MapPaths(entry.Value, func(path string) string {
				key = entry.Key
				return path
			})
		}
	}
	return key
}

func describeRun(keys param.Table, data engine.Dataset) (described *subject, p param.Set, err error) {
	allowed := slices.DeleteFunc(slices.Concat(params, outcomeParams), func(spec param.Spec) bool { return spec.Kind == param.Tables })
	p, problems := allowed.Decode("a measured run", keys)
	if problems != nil {
		return nil, p, problems
	}
	if !p.Has("step_time_s") && !p.Has("peak_memory_gib") {
		return nil, p, diag.Key("measured", "give its step_time_s, and peak_memory_gib if you have it")
	}
	file, _ := data.(*config)
	if loaded, ok := data.(*withJob); ok {
		if file, _ = loaded.rest.(*config); p.Has("job") {
			if p, file, _, err = loaded.fill(p); err != nil {
				return nil, p, err
			}
		}
	}
	described, err = describe(p, file)
	return described, p, err
}

func measure(keys param.Table, data engine.Dataset) (m measurement, err error) {
	described, p, err := describeRun(keys, data)
	if err != nil {
		return m, err
	}
	m.Run = model.Run{Scenario: described.Scenario, Seconds: p.Float("step_time_s"), Allocated: p.Float("peak_memory_gib") * gib}
	m.label = p.Text("label")
	m.usual, err = described.Estimate()
	return m, err
}

// miss is the relative error of an estimate, or nil if nothing was measured.
func miss(estimated, measured float64) any { return report.Finite(estimated/measured - 1) }

func (a *analysis) addMeasured(r *report.Report) {
	r.Work += workPerPair * float64(len(a.measured)*len(a.measured))
	r.Set("measured_runs", len(a.measured), "")
	for _, m := range a.measured {
		if estimate := m.usual.Time.Total(); m.Seconds > 0 && math.Abs(math.Log(estimate/m.Seconds)) > math.Log(doubtfulFactor) {
			r.Warn("Measured run %s took %s a step, but is estimated at %s. Check its keys and its unit.", m.label, rough(m.Seconds, "s"), rough(estimate, "s"))
		}
	}
	r.AddTable("measured", a.measuredTable)
	r.Show("measured", func() []report.Block {
		return []report.Block{{Title: "Measured runs", Table: a.measuredTable(), Caption: a.factorsCaption()}}
	})
}

func (a *analysis) measuredTable() *report.Table {
	noMemory := !slices.ContainsFunc(a.measured, func(m measurement) bool { return m.Allocated > 0 })
	table := &report.Table{Columns: []report.Column{
		{Name: "run", Label: "Run"},
		{Name: "layout", Label: "Layout"},
		{Name: "step_time_s", Label: "Measured", Unit: "s"},
		{Name: "default_error", Label: "Error before", Unit: units.Fraction, Help: "The error of the step time, without calibration."},
		{Name: "left_out_error", Label: "Error left out", Unit: units.Fraction, Help: "The error of the step time, calibrated on the other runs only."},
		{Name: "peak_memory_gib", Label: "Memory", Unit: "GiB", Hidden: noMemory},
		{Name: "left_out_memory_error", Label: "Its error left out", Unit: units.Fraction, Hidden: noMemory},
	}}
	known := func(value float64) any { return map[bool]any{true: value}[value > 0] }
	for i, m := range a.measured {
		leftOut := a.asked.Calibration.LeftOut[i]
		table.Add(m.label, layoutName(m.usual), known(m.Seconds), miss(m.usual.Time.Total(), m.Seconds), miss(leftOut.Time.Total(), m.Seconds),
			known(m.Allocated/gib), miss(leftOut.Allocated(), m.Allocated))
	}
	return table
}

func (a *analysis) factorsCaption() string {
	var changed []string
	for kind, factor := range a.asked.Calibration.Factors {
		if math.Abs(factor-1) >= 0.005 {
			changed = append(changed, kind+" by "+units.Fixed(factor, "", 2))
		}
	}
	caption := "An error is estimate / measured − 1. With a run left out of the calibration, its error shows what to expect for a new run."
	if changed == nil {
		return caption
	}
	return caption + " The calibration multiplies " + prose.List(changed, "and") + "."
}
