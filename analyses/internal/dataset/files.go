// Package dataset is the data layer: it reads the files that a directive names, gives engines their columns, and packs
// those for a reader's browser.
//
// An engine that reads tables takes these steps:
//
//  1. Its Load is [LoadTable]. Package formats reads each file, the files become one [Table], and
//     each [Column] gets a role, a unit and a direction.
//  2. Its Run makes a [Frame]: the rows that pass `where`, with the columns of `derive`. The frame
//     reads numbers, times, keys and formulas, and notes which columns were used.
//  3. It adds the frame's [Reading] to the report, which says how the data was understood.
//  4. Its Dataset's Pack is [Frame.Pack], which publishes only the rows and columns in use.
//
// An engine with a reader of its own, such as for a trace or a log, gives that reader to a
// [Loader], fills in a [Reading] itself, and packs with a [Packer].
package dataset

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"path"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/shardbook/shardbook/analyses/diag"
	"github.com/shardbook/shardbook/analyses/engine"
	"github.com/shardbook/shardbook/analyses/param"
)

// Reading stops once this many files have failed, since a folder's files usually fail for the same reason.
const maxFailures = 10

// A File is one of the files that a key names.
type File struct {
	Name string // to open it by, and for errors; never to be published
	// Short is the end of Name, with enough folders to distinguish it from the other files under its label.
	Short string
	// Label is the author's label, or "". Source is the index of the label. Index is the file's position among the Count
	// files under that label.
	Label                string
	Source, Index, Count int
}

// Title is the author's label or, without one, the short name.
func (f File) Title() string { return cmp.Or(f.Label, f.Short) }

// Foreign marks the error of a file that seems valid, but is of another kind.
type Foreign struct{ Err error }

func (f Foreign) Error() string { return f.Err.Error() }

// A Loader reads the files of one key, a few at a time.
type Loader[T any] struct {
	Key       string // "data" if empty
	MaxLabels int    // 0 for any number
	// Choose, if set, picks from the files under a label.
	Choose func(names []string) []string
	// Read is called from several goroutines. An error without a file gets this one's name.
	Read func(files engine.Files, file File) (T, error)
	// Take gets what was read, in the order of labels and then of names.
	Take func(file File, read T) error
	// Aside, if set, is called for a Foreign file that was only matched by a folder or a glob, such as a README. Any other
	// Foreign file is an error.
	Aside func(file File)
}

// Load reads every file, and gives the labels with their files: none if the key is unset.
func (l Loader[T]) Load(p param.Set, files engine.Files) ([]engine.Source, error) {
	key := cmp.Or(l.Key, "data")
	sources, err := engine.Sources(p, files, key)
	if err != nil {
		return nil, err
	}
	if l.MaxLabels > 0 && len(sources) > l.MaxLabels {
		return nil, diag.Key(key, "%s has %d labels; the limit is %d, and files listed under one label merge", key, len(sources), l.MaxLabels)
	}
	named, guarded := namedFiles(p.Raw(key)), &guardedFiles{Files: files}
	var problems diag.List
	for batch := range slices.Chunk(l.list(sources), runtime.GOMAXPROCS(0)) {
		read, errs := make([]T, len(batch)), make([]error, len(batch))
		var group sync.WaitGroup
		for i, file := range batch {
			group.Go(func() { read[i], errs[i] = l.read(guarded, file) })
		}
		group.Wait()
		for i, file := range batch {
			err := errs[i]
			switch foreign, isForeign := errors.AsType[Foreign](err); {
			case isForeign && l.Aside != nil && file.Count > 1 && !named[path.Base(file.Name)] && !hasDataEnding(file.Name):
				l.Aside(file)
				continue
			case isForeign:
				err = foreign.Err
			case err == nil:
				err = l.Take(file, read[i])
			}
			// An error that names only a key, such as a limit, would repeat for every file.
			found := placed(err, file.Name)
			if problems = append(problems, found...); len(problems) >= maxFailures || len(found) > 0 && found[0].File == "" {
				return nil, problems
			}
		}
	}
	return sources, problems.Err()
}

func (l Loader[T]) list(sources []engine.Source) (all []File) {
	for i, source := range sources {
		names := source.Files
		if l.Choose != nil {
			names = l.Choose(names)
		}
		for j, short := range shortNames(names) {
			all = append(all, File{Name: names[j], Short: short, Label: source.Label, Source: i, Index: j, Count: len(names)})
		}
	}
	return all
}

// read turns a panic into an error, since no caller could catch one in this goroutine.
func (l Loader[T]) read(files engine.Files, file File) (read T, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("internal error: %v; this is a bug in shardbook, please report it with this file", cause)
		}
	}()
	return l.Read(files, file)
}

// placed gives the file's name to each problem that names neither a file nor a key.
func placed(err error, name string) diag.List {
	problems := slices.Clone(diag.From(err))
	for i, problem := range problems {
		if problem.File == "" && problem.Key == nil {
			problems[i].File = name
		}
	}
	return problems
}

// guardedFiles lets several goroutines use files.
type guardedFiles struct {
	engine.Files
	turn sync.Mutex
}

func (g *guardedFiles) Open(name string) (io.ReadSeekCloser, error) {
	g.turn.Lock()
	defer g.turn.Unlock()
	return g.Files.Open(name)
}

func (g *guardedFiles) Match(pattern string) ([]string, error) {
	g.turn.Lock()
	defer g.turn.Unlock()
	return g.Files.Match(pattern)
}

// namedFiles gives the last part of each path as the author wrote it.
func namedFiles(paths any) map[string]bool {
	named := map[string]bool{}
	(&param.Spec{Kind: param.Paths}).MapPaths(paths, func(written string) string {
		named[path.Base(written)] = true
		return written
	})
	return named
}

// hasDataEnding distinguishes a damaged data file from a README or a script, by its extension.
func hasDataEnding(name string) bool {
	return slices.Contains([]string{".pb", ".json", ".csv", ".tsv"}, path.Ext(strings.TrimSuffix(strings.ToLower(name), ".gz")))
}

// shortNames gives base names, with as many folders before them as it takes to tell them apart.
func shortNames(paths []string) []string {
	names := make([]string, len(paths))
	for depth := 1; ; depth++ {
		seen, longer := map[string]bool{}, false
		for i, name := range paths {
			parts := strings.Split(name, "/")
			names[i] = path.Join(parts[max(0, len(parts)-depth):]...)
			seen[names[i]], longer = true, longer || len(parts) > depth
		}
		if len(seen) == len(paths) || !longer {
			return names
		}
	}
}
