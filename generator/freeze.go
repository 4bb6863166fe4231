package generator

import (
	"context"
	"slices"

	"github.com/shardbook/shardbook/analyses/diag"
	"github.com/shardbook/shardbook/generator/internal/frozen"
	"github.com/shardbook/shardbook/generator/internal/output"
	"github.com/shardbook/shardbook/generator/internal/page"
	"github.com/shardbook/shardbook/generator/internal/workspace"
)

// Freeze saves the reports of the directives marked `freeze`, and lists the files that hold them.
// A report whose data is absent here is kept as it is, and a page with an error is left alone.
func Freeze(ctx context.Context, o Options) (saved []string, problems diag.List, err error) {
	defer o.Meter.Start()()
	o.Drafts = true
	opened, err := o.workspaceOptions()
	if err != nil {
		return nil, nil, err
	}
	defer opened.Cache.Trim()
	opened.Freezing = true
	w := workspace.Open(opened)
	built, err := w.Site(ctx)
	if err != nil {
		return nil, nil, err
	}
	problems = slices.DeleteFunc(slices.Clone(built.Problems), func(d diag.Diagnostic) bool { return d.Warning || page.IsSource(d.File) })
	for _, p := range w.Pages {
		var reports []frozen.Report
		whole := true
		for i, a := range p.Analyses {
			if a.ToFreeze != nil {
				reports, problems = append(reports, *a.ToFreeze), append(problems, p.Place(i, a.Problems)...)
			} else if a.Outcome == nil && (a.Written == nil || a.Written.Get("freeze") != nil) { // a directive that does not parse may have freeze = true
				whole, problems = false, append(problems, p.AllProblems()...)
			}
		}
		if reports == nil || !whole {
			continue
		}
		encoded, err := frozen.Encode(reports)
		if err == nil {
			err = output.Replace(w.Tree.Path(frozen.PathFor(p.Source)), encoded)
		}
		if err != nil {
			return saved, problems, err
		}
		saved = append(saved, frozen.PathFor(p.Source))
	}
	return saved, problems.Sorted(), nil
}
