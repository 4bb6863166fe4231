package directive

import (
	"fmt"
	"slices"

	"github.com/shardbook/shardbook/analyses"
	"github.com/shardbook/shardbook/analyses/diag"
	"github.com/shardbook/shardbook/analyses/engine"
	"github.com/shardbook/shardbook/analyses/param"
	"github.com/shardbook/shardbook/analyses/report"
	"github.com/shardbook/shardbook/analyses/units"
)

// An Outcome is what the rest of a site can know of a directive that ran.
type Outcome struct {
	Engine string        `json:"engine"`
	Given  param.Table   `json:"given"` // every parameter, with constant defaults and nil where unset
	Answer report.Answer `json:"answer"`
}

// Params gives every parameter, with the defaults that the engine worked out as well.
func (o *Outcome) Params() param.Table { return o.Given.With(o.Answer.Settled...) }

// Values gives the values by name, in the engine's order.
func (o *Outcome) Values() param.Table {
	values := make(param.Table, len(o.Answer.Values))
	for i, value := range o.Answer.Values {
		values[i] = param.Entry{Key: value.Name, Value: value.Value}
	}
	return values
}

// Lookup finds a value or, failing that, a parameter.
func (o *Outcome) Lookup(name string) (report.Value, bool) {
	if value, ok := o.Answer.Value(name); ok {
		return value, true
	}
	spec := analyses.Find(o.Engine).Params.Find(name)
	if spec == nil {
		return report.Value{}, false
	}
	value := o.Answer.Settled.Get(name)
	if value == nil {
		value = o.Given.Get(name)
	}
	if table, ok := value.(param.Table); ok {
		value = param.Format(table)
	}
	return report.Value{Name: name, Value: value, Unit: spec.Unit}, true
}

// Names lists what Lookup finds.
func (o *Outcome) Names() []string { return append(o.Values().Keys(), o.Given.Keys()...) }

// Cite writes a value for prose, with its unit. Decimals may be units.Auto.
func (o *Outcome) Cite(name string, decimals int) (string, error) {
	value, ok := o.Lookup(name)
	if !ok {
		return "", fmt.Errorf("has no value or parameter %q%s", name, diag.SuggestOrList(name, o.Names()))
	}
	return units.Any(value.Value, value.Unit, decimals), nil
}

// A Loader gives the dataset for some parameters. It may be asked again for the same ones.
type Loader func(param.Set) (engine.Dataset, error)

// A Result is a directive that ran.
type Result struct {
	Outcome
	Report *report.Report
	Data   engine.Dataset
}

// AwaitsUpload reports whether the directive has no data until a reader brings some.
func (d *Directive) AwaitsUpload(p param.Set) bool {
	return d.Upload && !p.Has("data") && d.Engine.Params.Find("data").Required
}

// Run runs the engine, and the sweep if there is one.
func (d *Directive) Run(p param.Set, load Loader) (result *Result, err error) {
	defer Recover(&err)
	result = &Result{Report: &report.Report{}}
	if !d.AwaitsUpload(p) {
		if result.Data, err = load(p); err != nil {
			return nil, err
		}
		if result.Report, err = d.Engine.Run(p, result.Data); err != nil {
			return nil, err
		}
		if err := d.addSweep(result, p, load); err != nil {
			return nil, err
		}
	}
	result.Outcome = Outcome{Engine: d.Engine.Name, Given: p.Table(), Answer: result.Report.Answer}
	return result, nil
}

// View builds the blocks that the directive shows. A sweep is what the author came for, so it leads.
func (d *Directive) View(result *Result) (view *report.View, err error) {
	defer Recover(&err)
	view = result.Report.View(d.Show)
	if first := slices.IndexFunc(view.Blocks, func(b report.Block) bool { return b.Name == sweepBlock }); first > 0 {
		rest := slices.DeleteFunc(slices.Clone(view.Blocks), func(b report.Block) bool { return b.Name == sweepBlock })
		view.Blocks = append(slices.DeleteFunc(view.Blocks, func(b report.Block) bool { return b.Name != sweepBlock }), rest...)
	}
	return view, nil
}

// Recover is deferred to turn a bug in an engine into an error of the one directive that met it,
// so that a preview or a reader's page carries on.
func Recover(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("internal error: %v; this is a bug in shardbook, please report it with this directive", cause)
	}
}

// DroppedData gives the notices that are build warnings too.
func (o *Outcome) DroppedData() (warnings diag.List) {
	for _, notice := range o.Answer.Notices {
		if notice.Dropped {
			warnings = append(warnings, diag.Key("data", "%s", notice.Text).AsWarning())
		}
	}
	return warnings
}
