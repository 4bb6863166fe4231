package generator

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/shardbook/shardbook/analyses/diag"
	"github.com/shardbook/shardbook/generator/internal/analysis"
	"github.com/shardbook/shardbook/generator/internal/cache"
	"github.com/shardbook/shardbook/generator/internal/config"
	"github.com/shardbook/shardbook/generator/internal/disk"
	"github.com/shardbook/shardbook/generator/internal/history"
	"github.com/shardbook/shardbook/generator/internal/output"
	"github.com/shardbook/shardbook/generator/internal/parallel"
	"github.com/shardbook/shardbook/generator/internal/site"
	"github.com/shardbook/shardbook/generator/internal/workspace"
)

// Build writes a site. It returns the Summary's problems if they fail the build, or an error if the build could not
// start.
func Build(ctx context.Context, o Options) (Summary, error) {
	start := time.Now()
	defer o.Meter.Start()()
	opened, err := o.workspaceOptions()
	if err != nil {
		return Summary{}, err
	}
	defer opened.Cache.Trim()
	w := workspace.Open(opened)
	folder, err := o.outputFolder(w.Config)
	if err != nil {
		return Summary{}, err
	}
	last := newLastBuild(o, opened.Cache, w, folder)
	summary, unchanged := last.stillStands()
	if !unchanged {
		built, err := w.Site(ctx)
		if err != nil {
			return Summary{}, err
		}
		var seal []byte
		summary, seal = o.write(ctx, built, w, folder)
		last.record(summary, seal)
	}
	summary.Elapsed = time.Since(start)
	return summary, summary.Err()
}

// write puts a site in its folder, unless its problems forbid that.
func (o Options) write(ctx context.Context, built *site.Site, w *workspace.Workspace, folder *output.Folder) (summary Summary, seal []byte) {
	summary = o.summarise(built, w.Hits)
	if summary.Failed && !o.KeepGoing || !built.Config.Parsed {
		return summary, nil
	}
	o.Meter.Phase("indexing pages", 0)
	result, err := folder.Write(ctx, built.Files(), sparing(w.Unread()))
	o.judge(&summary, diag.From(err))
	summary.Written, summary.Partial = err == nil, err != nil && result.Changed
	for _, name := range result.Left {
		summary.Notes = append(summary.Notes, folder.Shown(name)+" is no longer part of the site, but it was changed after the build wrote it, so it stays; delete it if you do not want it")
	}
	return summary, result.Seal
}

// sparing keeps the published output of sources that could not be read this time, and the assets that it may need.
func sparing(unread []string) func(name string) bool {
	if unread == nil {
		return nil
	}
	return func(name string) bool {
		return slices.ContainsFunc(unread, func(kept string) bool { return disk.Within(name, kept) }) ||
			disk.Within(name, "assets") && !disk.Within(name, "assets/search")
	}
}

func (o Options) outputFolder(settings *config.Site) (*output.Folder, error) {
	root := settings.Bounds.Root
	dir := filepath.Join(root, config.OutputDir)
	if o.Out != "" {
		var err error
		if dir, err = filepath.Abs(o.Out); err != nil {
			return nil, err
		}
	}
	refuse := func(why string) (*output.Folder, error) {
		return nil, fmt.Errorf("the output folder %s %s; choose another with --out", dir, why)
	}
	if disk.Inside(root, dir) {
		return refuse("is or contains the site's sources")
	}
	for _, name := range []string{config.ContentDir, config.StaticDir, config.ThemesDir} {
		if source := filepath.Join(root, name); disk.Inside(dir, source) || disk.Inside(source, dir) {
			return refuse("overlaps the sources in " + name + "/")
		}
	}
	if slices.ContainsFunc(settings.Bounds.DataDirs, func(data string) bool { return disk.Inside(data, dir) }) {
		return refuse("is or contains one of data_dirs")
	}
	if disk.Inside(dir, filepath.Join(root, ".git")) {
		return refuse("belongs to git")
	}
	if info, err := os.Stat(dir); err == nil && !info.IsDir() {
		return refuse("is a file")
	}
	return &output.Folder{Dir: dir, Meter: o.Meter}, nil
}

// A lastBuild lets a build in which no source, data file or output has been touched stop at once.
type lastBuild struct {
	store  *cache.Store // nil if the sources changed too recently for their stamps to be trusted
	key    string
	inputs []byte
	w      *workspace.Workspace
	folder *output.Folder
}

type buildRecord struct {
	Inputs, Seal []byte
	Reads        map[string][]disk.Read // by page
	Summary      Summary
}

func newLastBuild(o Options, store *cache.Store, w *workspace.Workspace, folder *output.Folder) *lastBuild {
	last := &lastBuild{w: w, folder: folder, key: fmt.Sprintf("build %q %q", w.Config.Bounds.Root, folder.Dir)}
	if store != nil {
		if digest, sure := w.Tree.Digest(); sure {
			last.store, last.inputs = store, fmt.Appendf(digest, "%q %q %v %v", w.Config.Text, o.BaseURL, o.Drafts, o.Strict)
		}
		if w.Config.LastChanged {
			last.inputs = append(last.inputs, history.State(w.Config.Bounds.Root)...)
		}
	}
	return last
}

func (l *lastBuild) stillStands() (Summary, bool) {
	var record buildRecord
	if !l.store.Get(l.key, &record) || !bytes.Equal(record.Inputs, l.inputs) || l.folder.Interrupted() || !bytes.Equal(record.Seal, l.folder.Seal()) {
		return Summary{}, false
	}
	for source, reads := range record.Reads {
		if !analysis.Files(l.w.Config, source).Unchanged(reads) {
			return Summary{}, false
		}
	}
	record.Summary.CacheHits = record.Summary.Analyses
	return record.Summary, true
}

func (l *lastBuild) record(summary Summary, seal []byte) {
	// A problem with no file, such as a library that could not be fetched, may be gone in the next build.
	if seal == nil || summary.Failed || slices.ContainsFunc(summary.Problems, func(d diag.Diagnostic) bool { return d.File == "" }) {
		return
	}
	summary.Notes = nil // they are about this write alone
	record := buildRecord{Inputs: l.inputs, Seal: seal, Reads: map[string][]disk.Read{}, Summary: summary}
	for _, p := range l.w.Pages {
		if reads := p.Reads(); reads != nil {
			record.Reads[p.Source] = reads
		}
	}
	l.store.Put(l.key, &record)
}

// A Publication is a source file, or the data of a directive, that ships with a site.
type Publication = site.Publication

// A Checked is what Check found.
type Checked struct {
	Summary
	Root      string
	Published []Publication
	Remarks   diag.List // notes of other generators' syntax, which fail nothing
}

// Check does everything that Build does except writing. It returns an error if it could not start.
func Check(ctx context.Context, o Options) (Checked, error) {
	start := time.Now()
	defer o.Meter.Start()()
	opened, err := o.workspaceOptions()
	if err != nil {
		return Checked{}, err
	}
	defer opened.Cache.Trim()
	w := workspace.Open(opened)
	built, err := w.Site(ctx)
	if err != nil {
		return Checked{}, err
	}
	checked := Checked{Summary: o.summarise(built, w.Hits), Root: opened.Root, Published: built.Published(), Remarks: built.Notes()}

	// A site's own layout can fail on some pages only, and a file can be unreadable.
	files := built.Files()
	failures := make([]diag.List, len(files))
	err = parallel.Each(ctx, len(files), func(i int) {
		content, err := files[i].Open()
		if err == nil {
			err = content.Close()
		}
		failures[i] = diag.From(err)
	})
	o.judge(&checked.Summary, slices.Concat(failures...))
	checked.Elapsed = time.Since(start)
	return checked, err
}
