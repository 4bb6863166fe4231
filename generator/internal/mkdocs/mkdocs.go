// Package mkdocs makes the sources of a site from an MkDocs wiki. It only reads the wiki: it runs
// no hook or plugin, and looks at neither the environment nor the network.
//
// Convert reads the settings, lists the files that MkDocs would publish, and works out the
// navigation. It then rewrites each page as little as it can: include paths, the links and heading
// ids that mean something else here, and what a plugin would have filled in. Markdown syntax is
// left as it is, for package markdown to read.
package mkdocs

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/shardbook/shardbook/analyses/diag"
	"github.com/shardbook/shardbook/analyses/param"
	"github.com/shardbook/shardbook/generator/internal/config"
	"github.com/shardbook/shardbook/generator/internal/disk"
)

// A Site is a converted wiki that is not yet written.
type Site struct {
	Pages int
	// Losses say what could not be carried over. They name files from the folder of mkdocs.yml.
	Losses diag.List

	docs  string
	files map[string]newFile // by path from the new site's root
}

// A newFile is a copy of the file at source or, without one, has the given text.
type newFile struct{ source, text string }

// A converter holds what is known of the wiki. Its folders are real paths.
type converter struct {
	*Site
	settings     param.Table
	settingsName string // mkdocs.yml
	home         string // the folder of that file
	repository   string // the top of its checkout, outside which nothing is read
	branch       string // empty if the settings do not say

	published map[string]*document // by name
	ordered   []*document          // the same, in MkDocs' order
	byOutput  map[string]*document // by the file that MkDocs made of it
	fragments map[string]*fragment // by path on disk
	// mentioned has the ids that the wiki's links name.
	mentioned map[string]bool
	appended  [][]string  // matches of definitionLine
	excluded  []string    // the names of the Markdown files that the wiki does not publish
	merged    []*document // pages that are now only a part of another
	nav       []config.NavEntry
	redirects param.Table
	tagList   string // see findTagList
}

// Convert reads the wiki that has its settings in the file, or the folder, at path.
func Convert(path, newRoot string) (*Site, error) {
	c, err := open(path)
	if err != nil {
		return nil, err
	}
	if disk.Inside(newRoot, c.docs) {
		return nil, fmt.Errorf("%s is inside the wiki's pages, which must stay as they are; name a folder outside %s", newRoot, c.docs)
	}
	if err := c.listDocuments(); err != nil {
		return nil, err
	}
	c.findFragments()
	c.readAppended()
	c.readNav()
	c.tagList = c.findTagList()
	c.readRedirects()
	c.convertDocuments()
	c.convertFragments()
	c.files[config.File] = newFile{text: c.siteSettings(newRoot)}
	c.reportSettings()
	c.Losses = c.Losses.Sorted()
	return c.Site, nil
}

func open(path string) (*converter, error) {
	file, err := findSettings(path)
	if err != nil {
		return nil, err
	}
	c := &converter{
		Site: &Site{files: map[string]newFile{}}, settingsName: filepath.Base(file), home: disk.RealPath(filepath.Dir(file)),
		published: map[string]*document{}, byOutput: map[string]*document{}, fragments: map[string]*fragment{}, mentioned: map[string]bool{},
	}
	if c.settings, err = loadSettings(file, nil); err != nil {
		return nil, err
	}
	if text(c.settings.Get("site_name")) == "" && c.settings.Get("docs_dir") == nil && c.settings.Get("theme") == nil {
		return nil, diag.At(path, 0, "has no site_name, so it is not the settings of an MkDocs wiki; name the wiki's mkdocs.yml")
	}
	c.docs = disk.RealPath(c.onDisk(cmp.Or(text(c.settings.Get("docs_dir")), "docs")))
	if info, err := os.Stat(c.docs); err != nil || !info.IsDir() {
		return nil, diag.At(path, c.lineOf("docs_dir"), "there is no folder %s; set docs_dir to the folder of the wiki's pages", c.docs)
	}
	c.repository, c.branch = c.findRepository(), c.findBranch()
	return c, nil
}

// onDisk gives the place of a path that the settings name.
func (c *converter) onDisk(name string) string {
	if name = filepath.FromSlash(name); filepath.IsAbs(name) {
		return filepath.Clean(name)
	}
	return filepath.Join(c.home, name)
}

// findRepository gives the checkout that holds the wiki or, without git, the folder of the settings.
func (c *converter) findRepository() string {
	if root, ok := checkoutOf(c.home); ok {
		return root
	}
	// edit_uri ends with the path from the top of the repository to the pages.
	if parts := editURI.FindStringSubmatch(text(c.settings.Get("edit_uri"))); parts != nil {
		if root, ok := strings.CutSuffix(c.docs, filepath.FromSlash("/"+parts[2])); ok && disk.Within(c.home, root) {
			return root
		}
	}
	return c.home
}

func checkoutOf(folder string) (string, bool) {
	for ; folder != filepath.Dir(folder); folder = filepath.Dir(folder) {
		if _, err := os.Stat(filepath.Join(folder, ".git")); err == nil {
			return folder, true
		}
	}
	return "", false
}

// mayRead keeps links and includes from bringing in files that are not the wiki's.
func (c *converter) mayRead(path string) bool {
	path = disk.RealPath(path)
	return disk.Within(path, c.docs) || disk.Within(path, c.repository) && !disk.Within(path, filepath.Join(c.repository, ".git"))
}

// relative gives the slash-separated relative path from a folder to a path.
func relative(folder, path string) string {
	way, err := filepath.Rel(folder, path)
	if err != nil {
		return filepath.ToSlash(path)
	}
	return filepath.ToSlash(way)
}

// lose records something that was not converted, at a line of a file on disk.
func (c *converter) lose(path string, line int, format string, args ...any) {
	message := strings.Join(strings.Fields(fmt.Sprintf(format, args...)), " ") // a setting may have several lines
	c.Losses = append(c.Losses, diag.At(relative(c.home, path), line, "%s", message).AsWarning())
}

func (c *converter) loseSetting(key, format string, args ...any) {
	c.lose(c.onDisk(c.settingsName), c.lineOf(key), format, args...)
}

func (c *converter) lineOf(key string) int {
	entry, _ := c.settings.Find(key)
	return entry.Line
}

// someOf lists the first few of many names.
func someOf(names []string) string {
	const shown = 5
	if len(names) <= shown {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:shown], ", "), len(names)-shown)
}
