package output

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"strings"
	"syscall"

	"github.com/shardbook/shardbook/analyses/diag"
)

// Conflicting files are found before anything is changed, so that a write never stops halfway.

func (f *Folder) foreign(name, conflict string) diag.Diagnostic {
	return diag.At(f.Shown(name), 0, "was not written by shardbook, and %s; move it away, or choose another folder with --out", conflict)
}

func (f *Folder) has(name string) bool {
	_, err := os.Lstat(f.path(name))
	return err == nil
}

// blockedFolders finds the user's files where the site needs folders. A link counts as a file,
// since writing through it could land anywhere.
func (w *write) blockedFolders() (problems diag.List) {
	seen := map[string]bool{".": true}
	for _, file := range w.files {
		for folder := path.Dir(file.Path); !seen[folder]; folder = path.Dir(folder) {
			seen[folder] = true
			if info, err := os.Lstat(w.path(folder)); err == nil && !info.IsDir() && (!w.stale[folder] || !info.Mode().IsRegular()) {
				problems = append(problems, w.foreign(folder, "the site needs a folder there"))
			}
		}
	}
	return problems
}

// blockedFile says why a file cannot be written under a name, given the result of Lstat.
func (w *write) blockedFile(name string, existing fs.FileInfo, statErr error) error {
	switch {
	case errors.Is(statErr, syscall.ENAMETOOLONG):
		return diag.At(w.Shown(name), 0, "is too long a name for the file system; shorten the name of its source file")
	case statErr == nil && existing.IsDir() && !w.onlyStale(name):
		return w.foreign(name, "the site needs a file there")
	}
	return nil
}

// onlyStale reports whether removing what earlier builds wrote will remove a folder.
func (w *write) onlyStale(folder string) bool {
	entries, _ := os.ReadDir(w.path(folder)) // one that cannot be read stays
	for _, entry := range entries {
		if name := folder + "/" + entry.Name(); entry.IsDir() && !w.onlyStale(name) || !entry.IsDir() && !w.stale[name] {
			return false
		}
	}
	if len(entries) > 0 {
		return true
	}
	for name := range w.stale { // a killed build may have emptied it
		if strings.HasPrefix(name, folder+"/") {
			return true
		}
	}
	return false
}
