package generator

import (
	"cmp"
	"html/template"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/shardbook/shardbook/analyses/diag"
	"github.com/shardbook/shardbook/analyses/engine"
	"github.com/shardbook/shardbook/analyses/param"
	"github.com/shardbook/shardbook/analyses/report"
	"github.com/shardbook/shardbook/generator/directive"
	"github.com/shardbook/shardbook/generator/figure"
	"github.com/shardbook/shardbook/generator/internal/cache"
	"github.com/shardbook/shardbook/generator/internal/config"
	"github.com/shardbook/shardbook/generator/internal/disk"
	"github.com/shardbook/shardbook/generator/internal/library"
	"github.com/shardbook/shardbook/generator/internal/printout"
	"github.com/shardbook/shardbook/generator/internal/theme"
	"github.com/shardbook/shardbook/generator/live"
	"github.com/shardbook/shardbook/generator/progress"
)

const runDOMID = "analysis.1"

// A Run is one analysis outside any site.
type Run struct {
	// Problems are warnings, and the expectations that were missed. They carry a Key.
	Problems diag.List

	directive *directive.Directive
	outcome   *directive.Outcome
	report    *report.Report
	publisher *live.Publisher
}

// EngineHelp lists an engine's parameters and blocks.
func EngineHelp(e *engine.Engine) string { return printout.Help(e) }

// Analyse runs an engine on the keys of a directive, with ordinary paths. `use` takes presets
// from the site around the current folder. The error holds diagnostics that carry a Key.
func Analyse(e *engine.Engine, written param.Table, meter *progress.Meter) (*Run, error) {
	defer meter.Start()()
	d, problems := directive.New(e, written)
	d.Progress = meter.Task
	dir, err := os.Getwd()
	if err != nil {
		return nil, err
	}
	var scope directive.Scope
	if root, inSite := config.Above(dir); inSite && d.Use != nil {
		settings, faults := config.Load(root, "")
		problems = append(problems, faults...)
		scope.Presets, scope.RootPath = settings.Presets, func(path string) string { return filepath.ToSlash(filepath.Join(root, path)) }
	}
	if problems != nil {
		_, invalid := d.Resolve(scope)
		return nil, append(problems, invalid...)
	}
	publisher := live.NewPublisher(d, runDOMID, scope, nil)
	outcome, r, err := d.Run(scope, publisher.Watch(func(p param.Set) (engine.Dataset, error) { return e.Read(p, disk.Files{Dir: dir}) }))
	if err != nil {
		return nil, err
	}
	return &Run{slices.Concat(outcome.DroppedData(), d.CheckExpectations(outcome)), d, outcome, r, publisher}, nil
}

// Tables lists the tables of the results.
func (r *Run) Tables() []string { return r.report.TableNames() }

// Exports lists the files that the report can write for other tools.
func (r *Run) Exports() []string { return r.report.ExportNames() }

// WriteExport writes one of Exports.
func (r *Run) WriteExport(w io.Writer, name string) (err error) {
	defer directive.Recover(&err)
	_, err = w.Write(r.report.Export(name))
	return err
}

// Write prints the report as text, json, csv or html. If table names one of Tables, only that table is printed. The
// csv format needs a table.
func (r *Run) Write(w io.Writer, format, table string) (err error) {
	defer directive.Recover(&err)
	switch {
	case format == "json" && table != "":
		return printout.JSON(w, r.outcome, r.report, []string{table})
	case format == "json":
		return printout.JSON(w, r.outcome, r.report, r.Tables())
	case format == "csv":
		return printout.CSV(w, r.report.Table(table))
	case format == "text" && table != "":
		return printout.Table(w, r.report.Table(table))
	case table != "":
		r.directive.ShowOnly(table)
	}
	shown := r.report
	if format == "text" {
		shown = shown.WithoutCharts()
	}
	view, err := r.directive.View(shown)
	if err != nil {
		return err
	}
	if format == "text" {
		return printout.Text(w, view, r.Tables())
	}
	d := r.directive
	drawn, published, err := r.publisher.Render(r.outcome.Given, view, figure.Options{DOMID: runDOMID, Engine: d.Engine.Name, ID: d.ID})
	if err != nil {
		return err
	}
	return r.writePage(w, cmp.Or(d.Title, strings.ToUpper(d.Engine.Name[:1])+d.Engine.Name[1:]), drawn, published.Live)
}

func (r *Run) writePage(w io.Writer, title string, drawn figure.Markup, isLive bool) error {
	builtIn, problems := theme.Load(nil, "", library.NewStore(cache.Dir()))
	page := &theme.Page{
		Site: &theme.Site{Title: "shardbook", Language: "en"}, Kind: theme.KindPage, Title: title,
		Content: template.HTML(drawn.HTML), Needs: theme.Needs{Figures: true, Charts: drawn.HasCharts},
	}
	if isLive {
		page.Needs = page.Needs.WithLive(r.directive.Engine.Name)
	}
	_, warnings := builtIn.Assets(page.Needs)
	r.Problems = slices.Concat(r.Problems, problems, warnings)
	var parts [][]byte
	for _, part := range drawn.Parts {
		parts = append(parts, part.Content)
	}
	return builtIn.Standalone(w, page, parts)
}
