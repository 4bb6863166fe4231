// Package starter writes the site that `shardbook init` begins with.
package starter

import (
	"cmp"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

//go:embed all:site
var files embed.FS

// Write puts the starter site in dir. It never replaces a file, and lists those that it left alone.
func Write(dir string) (kept []string, err error) {
	if exists(dir, "site.toml") {
		return nil, fmt.Errorf("%s already has a site.toml; name a new folder", dir)
	}
	err = fs.WalkDir(files, "site", func(embedded string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		name := strings.TrimPrefix(embedded, "site/")
		rivals := []string{name}
		if folder, base := path.Split(name); base == "index.md" { // each of these would be the folder's page too
			rivals = append(rivals, folder+"_index.md", folder+"README.md")
		}
		if i := slices.IndexFunc(rivals, func(rival string) bool { return exists(dir, rival) }); i >= 0 {
			kept = append(kept, rivals[i])
			return nil
		}
		return create(filepath.Join(dir, filepath.FromSlash(name)), embedded)
	})
	return kept, err
}

func exists(dir, name string) bool {
	_, err := os.Lstat(filepath.Join(dir, filepath.FromSlash(name)))
	return err == nil
}

func create(target, embedded string) error {
	content, err := files.ReadFile(embedded)
	if err := errors.Join(err, os.MkdirAll(filepath.Dir(target), 0o777)); err != nil {
		return err
	}
	file, err := os.OpenFile(target, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	_, err = file.Write(content)
	return cmp.Or(err, file.Close())
}
