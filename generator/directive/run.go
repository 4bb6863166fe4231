package directive

import (
	"fmt"
	"slices"

	"github.com/shardbook/shardbook/analyses/engine"
	"github.com/shardbook/shardbook/analyses/param"
	"github.com/shardbook/shardbook/analyses/report"
)

// A Loader gives the dataset for some parameters. It may be asked again for the same ones.
type Loader func(param.Set) (engine.Dataset, error)

// AwaitsUpload reports whether the directive has no data until a reader brings some.
func (d *Directive) AwaitsUpload(given param.Table) bool {
	data := d.Engine.Params.Find("data")
	return d.Upload && given.Get("data") == nil && (data.Required || data.Or != "" && given.Get(data.Or) == nil)
}

// Run inherits from the scope, checks the parameters, and runs the engine and any sweep. The error holds diagnostics,
// with the Key that caused each, if there is one.
func (d *Directive) Run(scope Scope, load Loader) (*Outcome, *report.Report, error) {
	p, problems := d.Resolve(scope)
	if problems != nil {
		return nil, nil, problems
	}
	r, err := d.compute(p, load)
	if err != nil {
		return nil, nil, d.Blame(err, scope)
	}
	return &Outcome{Engine: d.Engine.Name, Given: p.Table(), Answer: r.Answer}, r, nil
}

func (d *Directive) compute(p param.Set, load Loader) (r *report.Report, err error) {
	defer Recover(&err)
	if d.AwaitsUpload(p.Table()) {
		return &report.Report{}, nil
	}
	data, err := load(p)
	if err != nil {
		return nil, err
	}
	if r, err = d.Engine.Run(p.WithProgress(d.Progress), data); err != nil {
		return nil, err
	}
	return r, d.addSweep(r, p, data, load)
}

// View builds the blocks that the directive shows. A sweep comes first, because it is the author's main result.
func (d *Directive) View(r *report.Report) (view *report.View, err error) {
	defer Recover(&err)
	show := d.Show
	if len(show) > 0 { // if any block of the data is shown, show how the data was read too
		show = append(slices.Clip(show), report.Reading)
	}
	view = r.View(show)
	if first := slices.IndexFunc(view.Blocks, func(b report.Block) bool { return b.Name == sweepBlock }); first > 0 {
		rest := slices.DeleteFunc(slices.Clone(view.Blocks), func(b report.Block) bool { return b.Name == sweepBlock })
		view.Blocks = append(slices.DeleteFunc(view.Blocks, func(b report.Block) bool { return b.Name != sweepBlock }), rest...)
	}
	return view, nil
}

// Recover is deferred to turn a bug in an engine into an error of one directive, so that a preview or a reader's page
// keeps working.
func Recover(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("internal error: %v; this is a bug in shardbook, please report it with this directive", cause)
	}
}
