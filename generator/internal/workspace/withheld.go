package workspace

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/shardbook/shardbook/analyses/diag"
	"github.com/shardbook/shardbook/generator/internal/config"
	"github.com/shardbook/shardbook/generator/internal/page"
)

// markDraftSections returns the pages, and marks as drafts those under a folder whose index is a draft. It runs at
// each join, because a page is compiled without knowledge of other pages.
func (w *Workspace) markDraftSections() (pages []*page.Page, problems diag.List) {
	indexes := map[string]*page.Page{} // by folder; one that is published wins
	for _, p := range w.Pages {
		if p.IsIndex && (indexes[p.Folder] == nil || !p.Meta.Draft) {
			indexes[p.Folder] = p
		}
	}
	maps.DeleteFunc(indexes, func(_ string, p *page.Page) bool { return !p.Meta.Draft })
	if home := indexes["."]; home != nil && home.Body == nil && strings.HasPrefix(path.Base(home.Source), "_") {
		problems = diag.List{diag.At(home.Source, 1, "a draft at the top hides only the home page, and the rest of the site is published; "+
			"if that is what you want, rename this file to index.md").AsWarning()}
	}
	if delete(indexes, "."); len(indexes) == 0 {
		return w.Pages, problems
	}
	pages = slices.Clone(w.Pages)
	for i, p := range pages {
		for folder := p.Folder; folder != "."; folder = path.Dir(folder) {
			if index := indexes[folder]; index != nil {
				draft := *pages[i]
				if draft.Meta.Draft = true; index.Body == nil && p.Source != w.options.Focus {
					draft.Body = nil
				}
				pages[i] = &draft
			}
		}
	}
	return pages, problems
}

// Unread lists the files and folders of the built site whose sources are there, but could not be read.
func (w *Workspace) Unread() (outputs []string) {
	for _, name := range slices.Concat(slices.Collect(maps.Keys(w.unreadable)), slices.Collect(maps.Keys(w.Tree.Refused))) {
		top, inside, _ := strings.Cut(name, "/")
		switch _, unreadable := w.unreadable[name]; {
		case unreadable:
			output, _ := page.OutputOf(name)
			outputs = append(outputs, output)
		case w.Tree.IsFolder(name) && (top == config.ContentDir || top == config.StaticDir):
			outputs = append(outputs, path.Clean(inside))
		}
	}
	return outputs
}
