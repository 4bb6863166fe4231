// Package starter writes the site that `shardbook init` begins with.
package starter

import (
	"cmp"
	"embed"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/shardbook/shardbook/analyses"
	"github.com/shardbook/shardbook/analyses/engine"
)

//go:embed all:site
var files embed.FS

// Write puts the starter site in dir. It never replaces a file, and lists those that it left alone.
func Write(dir string) (kept []string, err error) {
	if exists(dir, "site.toml") {
		return nil, fmt.Errorf("%s already has a site.toml; name a new folder", dir)
	}
	site, err := contents()
	if err != nil {
		return nil, err
	}
	return write(dir, site)
}

// WriteGitFiles is Write for only the workflow and .gitignore, which any site can use.
func WriteGitFiles(dir string) (kept []string, err error) {
	site, err := contents()
	if err != nil {
		return nil, err
	}
	maps.DeleteFunc(site, func(name string, _ []byte) bool { return !strings.HasPrefix(name, ".git") })
	return write(dir, site)
}

func write(dir string, site map[string][]byte) (kept []string, err error) {
	for _, name := range slices.Sorted(maps.Keys(site)) {
		rivals := []string{name}
		if folder, base := path.Split(name); base == "index.md" { // each of these would be the folder's page too
			rivals = append(rivals, folder+"_index.md", folder+"README.md")
		}
		if i := slices.IndexFunc(rivals, func(rival string) bool { return exists(dir, rival) }); i >= 0 {
			kept = append(kept, rivals[i])
		} else if err := create(filepath.Join(dir, filepath.FromSlash(name)), site[name]); err != nil {
			return kept, err
		}
	}
	return kept, nil
}

// contents gives the site by path: the fixed files, and each engine's first example as a page.
func contents() (map[string][]byte, error) {
	site := map[string][]byte{}
	for i, e := range analyses.Engines {
		example := e.Examples[0]
		data, err := engine.ExampleFiles(example)
		if err != nil {
			return nil, err
		}
		for name, content := range data {
			site["content/"+name] = content
		}
		page := example.Page
		text := fmt.Sprintf("+++\ntitle = %q\ndescription = %q\nweight = %d\ntags = [%q]\n+++\n\n%s\n\n```%s\n%s\n```\n\n%s",
			page.Title, page.Description, i+1, page.Tag, page.Before, e.Name, example.Directive, page.After)
		site["content/"+e.Name+".md"] = []byte(strings.TrimSpace(text) + "\n")
	}
	return site, fs.WalkDir(files, "site", func(embedded string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			site[strings.TrimPrefix(embedded, "site/")], err = files.ReadFile(embedded)
		}
		return err
	})
}

func exists(dir, name string) bool {
	_, err := os.Lstat(filepath.Join(dir, filepath.FromSlash(name)))
	return err == nil
}

func create(target string, content []byte) error {
	if err := os.MkdirAll(filepath.Dir(target), 0o777); err != nil {
		return err
	}
	file, err := os.OpenFile(target, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	_, err = file.Write(content)
	return cmp.Or(err, file.Close())
}
