package output

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strconv"
)

// A newFolder is one that the output lacks, and that will hold only pages or only other files.
// All of it is then due at the same step of a write, so one rename can replace one for each file.
type newFolder struct {
	name, staged  string
	tried, placed bool
}

func (f *newFolder) stagedPath(name string) string {
	return filepath.Join(f.staged, filepath.FromSlash(name[len(f.name):]))
}

// findNewFolders finds the outermost such folders, and makes them in the staging folder.
func (w *write) findNewFolders() {
	hasPages, hasOthers := map[string]bool{".": true}, map[string]bool{".": true}
	for _, file := range w.files {
		has := hasOthers
		if isPage(file.Path) {
			has = hasPages
		}
		for name := path.Dir(file.Path); !has[name]; name = path.Dir(name) {
			has[name] = true
		}
	}
	w.newFolders = map[string]*newFolder{".": nil}
	var find func(name string) *newFolder
	find = func(name string) *newFolder {
		folder, known := w.newFolders[name]
		if known {
			return folder
		}
		if folder = find(path.Dir(name)); folder == nil && hasPages[name] != hasOthers[name] {
			if _, err := os.Lstat(w.path(name)); errors.Is(err, fs.ErrNotExist) {
				folder = &newFolder{name: name, staged: filepath.Join(w.state(stagingFolder), "folder"+strconv.Itoa(len(w.newFolders)))}
			}
		}
		if folder != nil && os.Mkdir(folder.stagedPath(name), 0o777) != nil {
			folder = nil // its files go one by one, which reports the fault if it is real
		}
		w.newFolders[name] = folder
		return folder
	}
	for _, file := range w.files {
		find(path.Dir(file.Path))
	}
}

// placeFile moves a staged file into the output, with its whole folder if that is new.
func (w *write) placeFile(name, staged string) error {
	folder := w.newFolders[path.Dir(name)]
	if folder != nil && !folder.tried {
		// This fails if the folder now exists, as where the file system ignores case and a twin came first.
		folder.tried, folder.placed = true, w.place(folder.staged, w.path(folder.name)) == nil
	}
	if folder != nil && folder.placed {
		return nil
	}
	return w.place(staged, w.path(name))
}
