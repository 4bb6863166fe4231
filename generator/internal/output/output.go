// Package output brings a folder up to date with a built site, touching nothing else in it.
//
// A write holds a lock, and goes in four steps so that it can be killed at any moment:
//
//  1. Every file that differs is made in a staging folder. An error here changes nothing.
//  2. The list of files that builds have written grows to cover both the old and the new.
//  3. Stale files are removed, and the staged ones renamed into place.
//  4. The list shrinks to the new files.
package output

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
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
	Make func() ([]byte, error)
	// Version, if set, is cheaper than Make, and changes whenever the content does.
	Version func() uint64
	// Optional lets a file of the user's, if the folder has one of this name, stand in its place.
	Optional bool
}

// A Folder is where a site goes.
type Folder struct {
	Dir   string
	Meter *progress.Meter
	// Remember makes later writes skip the files whose Version is as it was.
	Remember bool

	versions map[string]uint64
}

// A plan is what becomes of one file.
type plan struct {
	staged  string // empty if the folder already has it
	version uint64
	err     error
}

// Write makes the folder hold files. It returns the folder's Seal as this write left it.
func (f *Folder) Write(ctx context.Context, files []File) (seal []byte, err error) {
	staging := f.state("staging")
	if err := os.MkdirAll(f.state(""), 0o777); err != nil {
		return nil, fmt.Errorf("cannot create the output folder: %w", err)
	}
	unlock, err := lockedfile.MutexAt(f.state("lock")).Lock()
	if err != nil {
		return nil, fmt.Errorf("cannot lock the output folder: %w", err)
	}
	defer unlock()
	if err := errors.Join(os.RemoveAll(staging), os.Mkdir(staging, 0o777)); err != nil {
		return nil, err
	}
	defer os.RemoveAll(staging)

	owned := f.readList()
	files = slices.DeleteFunc(slices.Clone(files), func(file File) bool {
		return file.Optional && !owned[file.Path] && f.has(file.Path)
	})
	if problems := f.blockedFolders(files, owned); problems != nil {
		return nil, problems
	}
	plans := make([]plan, len(files))
	f.Meter.Phase("writing files", len(files))
	if err := parallel.Each(ctx, len(files), func(i int) {
		plans[i] = f.stage(&files[i], filepath.Join(staging, strconv.Itoa(i)), owned)
		f.Meter.Step()
	}); err != nil {
		return nil, err
	}
	var problems diag.List
	for _, plan := range plans {
		problems = append(problems, diag.From(plan.err)...)
	}
	if problems != nil {
		return nil, problems
	}
	if err := f.commit(files, plans, owned); err != nil {
		return nil, err
	}
	return f.Seal(), nil
}

func (f *Folder) commit(files []File, plans []plan, owned map[string]bool) error {
	f.versions = make(map[string]uint64, len(files))
	stale, current := maps.Clone(owned), make(map[string]bool, len(files))
	for _, file := range files {
		current[file.Path], owned[file.Path] = true, true
		delete(stale, file.Path)
	}
	if err := f.writeList(owned); err != nil {
		return err
	}
	if err := f.remove(stale); err != nil {
		return err
	}
	made := map[string]bool{}
	for i, file := range files {
		if plans[i].staged != "" {
			target := f.path(file.Path)
			if folder := filepath.Dir(target); !made[folder] {
				if err := os.MkdirAll(folder, 0o777); err != nil {
					return err
				}
				made[folder] = true
			}
			if err := robustio.Rename(plans[i].staged, target); err != nil {
				return err
			}
		}
		f.versions[file.Path] = plans[i].version
	}
	return f.writeList(current)
}

// remove deletes files, and the folders that this leaves empty, without following links out.
func (f *Folder) remove(stale map[string]bool) error {
	root, err := os.OpenRoot(f.Dir)
	if err != nil {
		return err
	}
	defer root.Close()
	for _, name := range slices.Sorted(maps.Keys(stale)) {
		if info, err := root.Lstat(name); err == nil && info.Mode().IsRegular() {
			if err := root.Remove(name); err != nil && !errors.Is(err, fs.ErrNotExist) {
				return err
			}
		}
		for folder := path.Dir(name); folder != "."; folder = path.Dir(folder) {
			if info, err := root.Lstat(folder); err == nil && (!info.IsDir() || root.Remove(folder) != nil) {
				break
			}
		}
	}
	return nil
}

func (f *Folder) path(name string) string  { return filepath.Join(f.Dir, filepath.FromSlash(name)) }
func (f *Folder) state(name string) string { return filepath.Join(f.Dir, disk.StateDir, name) }

// Reserved reports whether a path belongs to git or to this package, and so cannot be part of a site.
func Reserved(name string) bool {
	top, _, _ := strings.Cut(name, "/")
	return strings.EqualFold(top, ".git") || strings.EqualFold(top, disk.StateDir)
}
