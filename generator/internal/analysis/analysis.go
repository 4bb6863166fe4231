// Package analysis runs the directives of one page, in parallel as far as `use` allows,
// taking each from the cache or a frozen report where it can.
package analysis

import (
	"fmt"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/shardbook/shardbook/analyses"
	"github.com/shardbook/shardbook/analyses/diag"
	"github.com/shardbook/shardbook/analyses/param"
	"github.com/shardbook/shardbook/generator/directive"
	"github.com/shardbook/shardbook/generator/figure"
	"github.com/shardbook/shardbook/generator/internal/cache"
	"github.com/shardbook/shardbook/generator/internal/compare"
	"github.com/shardbook/shardbook/generator/internal/config"
	"github.com/shardbook/shardbook/generator/internal/disk"
	"github.com/shardbook/shardbook/generator/internal/frozen"
	"github.com/shardbook/shardbook/generator/internal/markdown"
	"github.com/shardbook/shardbook/generator/live"
)

// Languages are the fence languages that are directives.
var Languages = append(analyses.Names(), compare.Name)

// IsCode reports whether a fence in one of Languages is ordinary code for another tool, and not a directive.
func IsCode(language, body string) bool {
	e := analyses.Find(language)
	return e != nil && !directive.Claims(e, body)
}

// A Runner runs directives for one site.
type Runner struct {
	Config *config.Site
	Cache  *cache.Store
	// Freezing runs directives marked `freeze` on their data, and keeps their reports.
	Freezing bool
	// Begun, if set, is called whenever a page turns out to have directives.
	Begun func()
	// Progress, if set, is called during long tasks, from several goroutines.
	Progress param.Progress
	Hits     atomic.Int64
}

// An Analysis is one directive of a page, with its result.
type Analysis struct {
	Frame   figure.Options
	Line    int
	Written param.Table

	Directive *directive.Directive // nil for a compare block, and when the TOML is invalid
	Compare   *compare.Query       // which only the whole site can answer
	Outcome   *directive.Outcome   // nil when it failed
	Markup    figure.Markup
	live.Payload
	ToFreeze *frozen.Report

	Reads    []disk.Read
	Problems diag.List // with lines, but no file

	looked     disk.Recorder // for reads that are not the engine's
	frozenName string
	done       chan struct{}
}

// Files gives what the directives of a page may read.
func Files(site *config.Site, page string) disk.Files {
	return disk.Files{Dir: site.Path(path.Dir(page)), Bounds: &site.Bounds}
}

// Page runs the directives of the page at a path from the site's root.
func (r *Runner) Page(page string, fences []markdown.Fence) []*Analysis {
	if r.Begun != nil {
		r.Begun()
	}
	all := make([]*Analysis, len(fences))
	run := pageRun{Runner: r, page: page, files: Files(r.Config, page)}
	var running sync.WaitGroup
	frozenCount := 0
	for i, fence := range fences {
		a := parse(fence, all[:i])
		if all[i] = a; a.Directive != nil {
			repository, _, _ := strings.Cut(r.Config.RepoURL, "/tree/")
			a.Directive.TakeFromSite(param.Table{{Key: "repo_url", Value: repository}})
		}
		if a.Directive != nil && a.Directive.Freeze {
			if a.frozenName = a.Frame.ID; a.frozenName == "" {
				frozenCount++
				a.frozenName = fmt.Sprint("#", frozenCount)
			}
		}
		running.Go(func() {
			defer close(a.done)
			run.analyse(a, all[:i])
		})
	}
	running.Wait()
	return all
}

func parse(fence markdown.Fence, above []*Analysis) *Analysis {
	a := &Analysis{Line: fence.Line, done: make(chan struct{})}
	a.Frame = figure.Options{Engine: strings.ToLower(fence.Language), DOMID: fmt.Sprint("analysis.", len(above)+1)}
	if a.Written, a.Problems = param.ParseTOML(fence.Body, fence.Line+1); a.Problems != nil {
		a.Frame.ID = guessID(fence.Body)
		return a
	}
	var problems diag.List
	if a.Frame.Engine == compare.Name {
		a.Compare, problems = compare.New(a.Written)
		a.Frame.ID, a.Frame.Title = a.Compare.ID, a.Compare.Title
	} else {
		a.Directive, problems = directive.New(analyses.Find(a.Frame.Engine), a.Written)
		a.Frame.ID, a.Frame.Title = a.Directive.ID, a.Directive.Title
	}
	if twin := Find(above, a.Frame.ID); twin != nil {
		problems = append(problems, diag.Key("id", "the directive on line %d already has the id %q; choose another", twin.Line, a.Frame.ID))
	} else if a.Frame.ID != "" {
		a.Frame.DOMID = "analysis:" + a.Frame.ID
	}
	a.report(problems)
	return a
}

// guessID finds the id of a directive that does not parse, so that its citations do not cause further errors.
func guessID(body string) string {
	for line := range strings.Lines(body) {
		if table, _ := param.ParseTOML(line, 1); table.Get("id") != nil {
			id, _ := param.Scalar(table.Get("id"))
			return id
		}
	}
	return ""
}

// Find returns the analysis with that id, or nil.
func Find(all []*Analysis, id string) *Analysis {
	if i := slices.IndexFunc(all, func(a *Analysis) bool { return a.Frame.ID == id }); i >= 0 && id != "" {
		return all[i]
	}
	return nil
}

func (a *Analysis) report(problems diag.List) {
	a.Problems = append(a.Problems, a.Written.Locate(problems, a.Line)...)
}

// pageRun is what the directives of one page share.
type pageRun struct {
	*Runner
	page     string
	files    disk.Files
	datasets sync.Map // so that several views of one trace read it once
}

// computing keeps a page of many directives from holding all their data in memory at once.
var computing = make(chan struct{}, runtime.GOMAXPROCS(0))

func (r *pageRun) analyse(a *Analysis, above []*Analysis) {
	if a.Directive != nil {
		if scope, ok := r.scope(a, above); ok {
			a.looked.Files = r.files
			r.resolveAndRun(a, scope, above)
			a.Reads = append(a.Reads, a.looked.Reads()...)
		}
	}
	if a.Outcome == nil && (a.Compare == nil || a.Problems != nil) {
		a.Compare, a.Markup = nil, Failure(a.Frame, a.publicProblems(r.page), "This directive inherits from a preset or directive that has an error.")
	} else if a.Problems.Errors() > 0 {
		// A failed expectation is easier to understand beside the result.
		a.Markup.HTML = Failure(figure.Options{DOMID: a.Frame.DOMID + ".errors"}, a.Problems.In(r.page), "").HTML + a.Markup.HTML
	}
}

// Failure shows the errors among problems in a page or, if there are none, the fallback.
func Failure(frame figure.Options, problems diag.List, fallback string) figure.Markup {
	var messages []string
	for _, problem := range problems.Sorted() {
		if !problem.Warning {
			messages = append(messages, problem.Error())
		}
	}
	if messages == nil {
		messages = []string{fallback}
	}
	return figure.Failure(frame, messages)
}

// scope waits for the directives that a uses, and reports whether they all ran.
func (r *pageRun) scope(a *Analysis, above []*Analysis) (directive.Scope, bool) {
	scope := directive.Scope{Presets: r.Config.Presets, Earlier: map[string]*directive.Outcome{}, RootPath: r.rootPath}
	for _, earlier := range above {
		if earlier.Frame.ID != "" && earlier.Frame.Engine != compare.Name {
			scope.Earlier[earlier.Frame.ID] = nil // enough to be suggested
		}
	}
	for _, name := range a.Directive.Use {
		if _, isID := scope.Earlier[name]; isID {
			used := Find(above, name)
			<-used.done
			if scope.Earlier[name] = used.Outcome; used.Outcome == nil {
				return scope, false
			}
		} else if r.Config.Presets == nil { // site.toml does not parse, which is reported separately
			return scope, false
		}
	}
	return scope, true
}

func (r *pageRun) rootPath(written string) string {
	if strings.HasPrefix(written, "/") || filepath.IsAbs(written) {
		return written
	}
	if clean := path.Clean(strings.ReplaceAll(written, `\`, "/")); strings.HasPrefix(clean, "../") { // into data_dirs
		return strings.Repeat("../", strings.Count(r.page, "/")) + clean
	}
	return "/" + written
}

func (r *pageRun) resolveAndRun(a *Analysis, scope directive.Scope, above []*Analysis) {
	d := a.Directive
	d.Progress = r.Progress
	p, problems := d.Resolve(scope)
	if a.report(problems); problems != nil {
		return
	}
	if a.Problems != nil && !d.Freeze {
		// Without the invalid key the engine would run a different scenario, so only missing files are reported now.
		a.report(d.Blame(missingFiles(d.Engine, p, &a.looked), scope))
	}
	if a.Problems != nil {
		return
	}
	computing <- struct{}{}
	defer func() { <-computing }()
	if err := r.run(a, scope, p, newPublisher(a, scope, above)); err != nil {
		a.report(diag.From(err))
		return
	}
	a.report(slices.Concat(a.Outcome.DroppedData(), d.CheckExpectations(a.Outcome)))
}

func newPublisher(a *Analysis, scope directive.Scope, above []*Analysis) *live.Publisher {
	earlier := map[string]live.Payload{}
	for _, name := range a.Directive.Use {
		if scope.Earlier[name] != nil {
			earlier[name] = Find(above, name).Payload
		}
	}
	return live.NewPublisher(a.Directive, a.Frame.DOMID, scope, earlier)
}
