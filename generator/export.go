package generator

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"github.com/shardbook/shardbook/analyses/diag"
	"github.com/shardbook/shardbook/generator/internal/config"
	"github.com/shardbook/shardbook/generator/internal/disk"
	"github.com/shardbook/shardbook/generator/internal/output"
	"github.com/shardbook/shardbook/generator/internal/page"
	"github.com/shardbook/shardbook/generator/internal/workspace"
)

// Export makes one self-contained HTML file of a Markdown file, which may be a draft or lie outside any site. It
// returns the problems that affect that page, and no file if any of them is an error.
func Export(ctx context.Context, path string, o Options) (html []byte, problems diag.List, err error) {
	defer o.Meter.Start()()
	if info, err := os.Stat(path); err != nil {
		return nil, nil, diag.At(path, 0, "%v; name a page, such as content/index.md", errors.Unwrap(err))
	} else if info.IsDir() || !page.IsSource(config.ContentDir+"/"+path) {
		return nil, nil, diag.At(path, 0, "is not a Markdown file; name a page, such as content/index.md")
	}
	absolute, err := filepath.Abs(path)
	if err != nil {
		return nil, nil, err
	}
	opened, source := o.exportWorkspace(filepath.Join(disk.RealPath(filepath.Dir(absolute)), filepath.Base(absolute)))
	defer opened.Cache.Trim()
	opened.Focus = source
	built, err := workspace.Open(opened).Site(ctx)
	if err != nil {
		return nil, nil, err
	}
	problems = slices.DeleteFunc(slices.Clone(built.Problems), func(d diag.Diagnostic) bool { return d.File != source && page.IsSource(d.File) })
	if problems.Errors() == 0 {
		var deadLinks diag.List
		html, deadLinks, err = built.Standalone(source, opened.Loose != "" && o.BaseURL == "")
		problems = append(problems, deadLinks...).Sorted()
	}
	for i := range problems {
		if problems[i].File == source && opened.Loose != "" {
			problems[i].File = filepath.ToSlash(path)
		}
	}
	if problems.Errors() > 0 {
		return nil, nil, problems
	}
	return html, problems, err
}

// exportWorkspace finds the site of a page, and the page's name in it.
func (o Options) exportWorkspace(path string) (opened workspace.Options, source string) {
	root, inSite := config.Above(filepath.Dir(path))
	if !inSite {
		root = filepath.Dir(path)
	}
	opened = o.workspaceAt(root)
	content := filepath.Join(root, config.ContentDir)
	if !inSite || !disk.Within(path, content) {
		content, opened.Loose = filepath.Dir(path), path
	}
	name, _ := filepath.Rel(content, path) // both are absolute
	return opened, config.ContentDir + "/" + filepath.ToSlash(name)
}

// WriteFile writes a file atomically.
func WriteFile(path string, content []byte) error {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() { // such as /dev/stdout
		return os.WriteFile(path, content, 0o666)
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	return output.Replace(path, content)
}
