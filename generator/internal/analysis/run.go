package analysis

import (
	"encoding/json"
	"fmt"
	"path"
	"slices"
	"sync"

	"github.com/shardbook/shardbook/analyses/diag"
	"github.com/shardbook/shardbook/analyses/engine"
	"github.com/shardbook/shardbook/analyses/param"
	"github.com/shardbook/shardbook/analyses/report"
	"github.com/shardbook/shardbook/generator/directive"
	"github.com/shardbook/shardbook/generator/figure"
	"github.com/shardbook/shardbook/generator/internal/disk"
	"github.com/shardbook/shardbook/generator/internal/frozen"
	"github.com/shardbook/shardbook/generator/live"
)

// A cacheEntry is what the cache keeps of an Analysis.
type cacheEntry struct {
	// Outcome is JSON even when fresh, so that a hit and a miss give the same bytes.
	Outcome []byte
	Markup  figure.Markup
	Payload live.Payload
	Reads   []disk.Read
}

func (a *Analysis) adopt(entry *cacheEntry) error {
	a.Markup, a.Payload, a.Outcome = entry.Markup, entry.Payload, &directive.Outcome{}
	return json.Unmarshal(entry.Outcome, a.Outcome)
}

func (r *pageRun) run(a *Analysis, scope directive.Scope, p param.Set, publisher *live.Publisher) error {
	if a.Directive.Freeze {
		if thawed, err := r.thaw(a, p); thawed || err != nil {
			return err
		}
	}
	key := r.cacheKey(a, p) + publisher.CacheKey()
	var entry cacheEntry
	if (!a.Directive.Freeze || !r.Freezing) && r.Cache.Get(key, &entry) {
		stored := slices.Clone(entry.Reads)
		if r.files.Unchanged(entry.Reads) {
			if !slices.Equal(stored, entry.Reads) {
				r.Cache.Put(key, &entry)
			}
			r.Hits.Add(1)
			a.Reads = append(a.Reads, entry.Reads...)
			return a.adopt(&entry)
		}
	}
	entry = cacheEntry{}
	err := r.compute(a, scope, p, publisher, &entry)
	a.Reads = append(a.Reads, entry.Reads...)
	if err != nil {
		return err
	}
	if r.Cache != nil && r.files.Unchanged(entry.Reads) {
		r.Cache.Put(key, &entry)
	}
	return a.adopt(&entry)
}

func (r *pageRun) cacheKey(a *Analysis, p param.Set) string {
	folder := "" // results without files serve any page of any site
	if a.Directive.Engine.Load != nil && (p.Loading().Table().TOML() != "" || a.Directive.Sweep != nil) {
		folder = r.files.Dir
	}
	return fmt.Sprintf("analysis %q %#v %q %q", folder, a.Frame, p.Table().TOML(), a.Written.Without("expect").TOML())
}

func (r *pageRun) compute(a *Analysis, scope directive.Scope, p param.Set, publisher *live.Publisher, into *cacheEntry) error {
	d := a.Directive
	outcome, computed, err := d.Run(scope, publisher.Watch(func(p param.Set) (engine.Dataset, error) {
		read := r.load(d.Engine, p)
		if len(read.reads) > 0 && !slices.Equal(read.reads, into.Reads) {
			into.Reads = append(into.Reads, read.reads...)
		}
		return read.data, read.err
	}))
	if err != nil {
		return err
	}
	view, err := d.View(computed)
	if err != nil {
		return err
	}
	if d.Freeze && r.Freezing {
		a.ToFreeze = &frozen.Report{Name: a.frozenName, Engine: d.Engine.Name, Settings: frozen.Settings(d, p), View: view}
	}
	if into.Markup, into.Payload, err = publisher.Render(outcome.Given, view, a.Frame); err != nil {
		return err
	}
	into.Outcome, err = json.Marshal(outcome)
	return err
}

type loaded struct {
	data  engine.Dataset
	reads []disk.Read
	err   error
}

func (r *pageRun) load(e *engine.Engine, p param.Set) loaded {
	once, _ := r.datasets.LoadOrStore(e.Name+"\n"+p.Loading().Table().TOML(), sync.OnceValue(func() (read loaded) {
		recorder := &disk.Recorder{Files: r.files}
		defer func() { read.reads = recorder.Reads() }()
		defer directive.Recover(&read.err)
		read.data, read.err = e.Read(p, recorder)
		return read
	}))
	return once.(func() loaded)()
}

// thaw shows the frozen report if the data files are missing, and reports whether it did.
func (r *pageRun) thaw(a *Analysis, p param.Set) (bool, error) {
	d, file := a.Directive, path.Base(frozen.PathFor(r.page))
	absent := frozen.DataAbsent(d.Engine, p, r.files)
	saved, err := frozen.Find(&a.looked, file, a.frozenName)
	stale := ""
	if saved != nil {
		stale = saved.Difference(d.Engine.Name, frozen.Settings(d, p))
	}
	outdated := diag.Key("freeze", `the parameters have changed since the report was frozen (%s); run "shardbook freeze" on a machine that has the data`, stale)
	if !absent {
		if stale != "" && !r.Freezing {
			a.report(diag.List{outdated.AsWarning()})
		}
		return false, nil
	}
	frozen.DataAbsent(d.Engine, p, &a.looked) // so that a preview notices when the data arrives
	switch {
	case err != nil:
		return false, err
	case saved == nil:
		return false, diag.Key("data", `the data is missing or is a Git LFS pointer, and %s has no report for it; run "shardbook freeze" on a machine that has the data, and commit that file, or rename it if the page has moved`, file)
	case stale != "":
		return false, outdated
	}
	a.ToFreeze = saved
	return true, a.adoptFrozen(p, saved.View)
}

func (a *Analysis) adoptFrozen(p param.Set, view *report.View) (err error) {
	defer directive.Recover(&err) // the file may have been edited
	frame := a.Frame
	frame.Note = "Frozen report: this build did not have the data, so the page shows the result that shardbook freeze saved."
	a.Markup = figure.Render(view, frame)
	a.Outcome = &directive.Outcome{Engine: frame.Engine, Given: p.Table(), Answer: view.Answer}
	return nil
}

func missingFiles(e *engine.Engine, p param.Set, files engine.Files) error {
	var problems diag.List
	for _, spec := range e.Params {
		if spec.Kind == param.Paths {
			_, err := engine.Sources(p, files, spec.Name)
			problems = append(problems, diag.From(err)...)
		}
	}
	return problems.Err()
}
