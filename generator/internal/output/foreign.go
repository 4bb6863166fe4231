package output

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/shardbook/shardbook/analyses/diag"
)

// What stands in a site's way is found before anything is changed, so that no write stops halfway.

func (f *Folder) foreign(name, conflict string) diag.Diagnostic {
	return diag.At(filepath.Base(f.Dir)+"/"+name, 0, "was not written by shardbook, and %s; move it away, or choose another folder with --out", conflict)
}

func (f *Folder) has(name string) bool {
	_, err := os.Lstat(f.path(name))
	return err == nil
}

// blockedFolders finds the user's files where the site needs folders. A link counts as a file,
// since writing through it could land anywhere.
func (f *Folder) blockedFolders(files []File, owned map[string]bool) (problems diag.List) {
	seen := map[string]bool{".": true}
	for _, file := range files {
		for folder := path.Dir(file.Path); !seen[folder]; folder = path.Dir(folder) {
			seen[folder] = true
			if info, err := os.Lstat(f.path(folder)); err == nil && !info.IsDir() && (!owned[folder] || !info.Mode().IsRegular()) {
				problems = append(problems, f.foreign(folder, "the site needs a folder there"))
			}
		}
	}
	return problems
}

// blockedFile says why no file can have a name, given what Lstat said of it.
func (f *Folder) blockedFile(name string, existing fs.FileInfo, statErr error, owned map[string]bool) error {
	switch {
	case errors.Is(statErr, syscall.ENAMETOOLONG):
		return diag.At(filepath.Base(f.Dir)+"/"+name, 0, "is too long a name for the file system; shorten that of its source")
	case statErr == nil && existing.IsDir() && !f.onlyStale(name, owned):
		return f.foreign(name, "the site needs a file there")
	}
	return nil
}

// onlyStale reports whether removing what earlier builds wrote will remove a folder.
func (f *Folder) onlyStale(folder string, owned map[string]bool) bool {
	entries, _ := os.ReadDir(f.path(folder)) // one that cannot be read stays
	for _, entry := range entries {
		if name := folder + "/" + entry.Name(); entry.IsDir() && !f.onlyStale(name, owned) || !entry.IsDir() && !owned[name] {
			return false
		}
	}
	if len(entries) > 0 {
		return true
	}
	for name := range owned { // a killed build may have emptied it
		if strings.HasPrefix(name, folder+"/") {
			return true
		}
	}
	return false
}
