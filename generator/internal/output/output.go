// Package output brings a folder up to date with a built site, touching nothing else in it.
//
// A write holds a lock, and goes in four steps so that it can be killed at any moment:
//
//  1. Every file that differs is made in a staging folder. An error here changes nothing.
//  2. The list of files that builds have written grows to cover both the old and the new.
//  3. The staged files are renamed into place, each after what it refers to, and then stale files are removed.
//     A new folder is renamed as a whole where that keeps this order.
//  4. The list shrinks to the new files.
package output

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/rogpeppe/go-internal/lockedfile"
	"github.com/rogpeppe/go-internal/robustio"

	"github.com/shardbook/shardbook/analyses/diag"
	"github.com/shardbook/shardbook/generator/internal/disk"
	"github.com/shardbook/shardbook/generator/internal/parallel"
	"github.com/shardbook/shardbook/generator/progress"
)

// A File is one file of a site.
type File struct {
	Path string // slash-separated, from the top of the site
	// Copy is the file on disk to copy. If it is empty, Make gives the content.
	Copy string
	// Make may put the content in the empty buffer that it is given. The caller owns the result, and will reuse it.
	Make func(buffer []byte) ([]byte, error)
	// Version, if set, is cheaper than Make, and changes whenever the content does.
	Version func() uint64
	// Optional means that a user's file with this name is kept instead.
	Optional bool
}

// A Folder is where a site goes.
type Folder struct {
	Dir   string
	Meter *progress.Meter
	// Remember makes later writes skip the files whose Version is unchanged and that nothing else has modified.
	Remember bool

	remembered map[string]outcome
	rename     func(from, to string) error // nil but in tests
}

const stagingFolder = "staging"

// A Result is what a write did, even one that failed.
type Result struct {
	Seal    []byte   // the folder's, if the write succeeded
	Changed bool     // whether any file was put in place or removed
	Left    []string // stale files that stay, because they are no longer as a build wrote them
}

// An outcome is a file as a write leaves it.
type outcome struct {
	version        uint64
	sum            string
	size, modified int64
}

// A plan is what a write will do with one file.
type plan struct {
	outcome
	staged   string // empty if the folder already has it
	replaces bool
	twin     string
	err      error
}

// A write is the state of one call of Write.
type write struct {
	*Folder
	files          []File
	plans          []plan // one for each entry of files
	listed, spared list
	stale          map[string]bool
	staleByCase    map[string]string
	newFolders     map[string]*newFolder // by the folder of each file that is staged in one
	result         Result
}

// Write makes the folder hold files. If spare is set, it names earlier files that are to stay.
func (f *Folder) Write(ctx context.Context, files []File, spare func(name string) bool) (Result, error) {
	staging := f.state(stagingFolder)
	if err := os.MkdirAll(f.state(""), 0o777); err != nil {
		return Result{}, fmt.Errorf("cannot create the output folder: %w", err)
	}
	unlock, err := lockedfile.MutexAt(f.state("lock")).Lock()
	if err != nil {
		return Result{}, fmt.Errorf("cannot lock the output folder: %w", err)
	}
	defer unlock()
	if err := errors.Join(os.RemoveAll(staging), os.Mkdir(staging, 0o777)); err != nil {
		return Result{}, err
	}
	defer os.RemoveAll(staging)

	w := &write{
		Folder: f, files: files, plans: make([]plan, len(files)),
		listed: f.readList(), spared: list{}, stale: map[string]bool{}, staleByCase: map[string]string{},
	}
	w.findStale(spare)
	if err := w.stageAll(ctx); err != nil {
		return Result{}, err
	}
	if err := w.commit(); err != nil {
		return w.result, err
	}
	w.result.Seal = f.Seal()
	return w.result, nil
}

func (w *write) stageAll(ctx context.Context) error {
	problems := w.blockedFolders()
	if problems != nil {
		return problems
	}
	w.Meter.Phase("writing files", len(w.files))
	w.findNewFolders()
	if err := parallel.Each(ctx, len(w.files), func(i int) {
		file, staged := &w.files[i], filepath.Join(w.state(stagingFolder), strconv.Itoa(i))
		folder := w.newFolders[path.Dir(file.Path)]
		if folder != nil {
			staged = folder.stagedPath(file.Path)
		}
		w.plans[i] = w.stage(file, staged, folder != nil)
		w.Meter.Step()
	}); err != nil {
		return err
	}
	for _, plan := range w.plans {
		problems = append(problems, diag.From(plan.err)...)
	}
	return problems.Err()
}

func (w *write) commit() error {
	next := maps.Clone(w.spared)
	w.remembered = map[string]outcome{}
	for i, file := range w.files {
		next.add(file.Path, w.plans[i].sum)
		w.listed.add(file.Path, w.plans[i].sum)
		if w.Remember {
			w.remembered[file.Path] = w.plans[i].outcome
		}
	}
	if err := w.writeList(w.listed); err != nil {
		return err
	}
	if err := w.remove(w.staleInTheWay()); err != nil {
		return err
	}
	// Nothing refers to a new file yet. New pages need new assets, the search index at its fixed
	// path needs both, and a page that is replaced may need any of them.
	for _, turn := range []struct{ replaces, page bool }{{false, false}, {false, true}, {true, false}, {true, true}} {
		for i, file := range w.files {
			if p := &w.plans[i]; p.staged != "" && p.replaces == turn.replaces && isPage(file.Path) == turn.page {
				if err := w.placeFile(file.Path, p.staged); err != nil {
					return w.cannot("written", file.Path, err)
				}
				w.result.Changed = true
			}
		}
	}
	if err := w.remove(w.stale); err != nil || maps.EqualFunc(next, w.listed, slices.Equal) {
		return err
	}
	return w.writeList(next)
}

func (f *Folder) place(staged, target string) error {
	if err := os.MkdirAll(filepath.Dir(target), 0o777); err != nil {
		return err
	}
	if f.rename != nil {
		return f.rename(staged, target)
	}
	return robustio.Rename(staged, target)
}

func isPage(name string) bool { return path.Ext(name) == ".html" }

func (f *Folder) cannot(what, name string, err error) diag.Diagnostic {
	return diag.At(f.Shown(name), 0, "cannot be %s: %v; correct that and build again", what, cause(err))
}

// Shown gives the name by which messages call a file of the folder.
func (f *Folder) Shown(name string) string { return filepath.Base(f.Dir) + "/" + name }

func (f *Folder) path(name string) string  { return filepath.Join(f.Dir, filepath.FromSlash(name)) }
func (f *Folder) state(name string) string { return filepath.Join(f.Dir, disk.StateDir, name) }

// Reserved reports whether a path belongs to git or to this package, and so cannot be part of a site.
func Reserved(name string) bool {
	top, _, _ := strings.Cut(name, "/")
	return strings.EqualFold(top, ".git") || strings.EqualFold(top, disk.StateDir)
}
