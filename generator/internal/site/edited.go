package site

import (
	"cmp"
	"reflect"
	"slices"

	"github.com/shardbook/shardbook/generator/internal/analysis"
	"github.com/shardbook/shardbook/generator/internal/output"
	"github.com/shardbook/shardbook/generator/internal/page"
)

// Edited gives the file that a new version of one page will make, without joining the site again.
// It declines if the page has errors, comparisons or values from other pages, or if only a join can give its navigation.
func (s *Site) Edited(p *page.Page) (output.File, bool) {
	e := s.entries[p.Folded]
	if e == nil || e.origin != p.Source || e.node == nil || p.Body == nil || p.CitesOthers() || p.AllProblems().Errors() > 0 || s.Errors(p.Output) != nil ||
		slices.ContainsFunc(p.Analyses, func(a *analysis.Analysis) bool { return a.Compare != nil }) {
		return output.File{}, false
	}
	edited := *e.node
	edited.page, edited.compared = p, nil
	if !s.relink(&edited, e.node) {
		return output.File{}, false
	}
	switch old := e.node.page; {
	case p.Title == old.Title && reflect.DeepEqual(p.Meta, old.Meta):
		edited.first = e.node // whose place it takes in the navigation
	case s.canMove(e.node, p):
		edited.title, edited.sortKey = cmp.Or(p.Title, s.Config.Title), p.SortKey
		s = s.moved(&edited)
	default:
		return output.File{}, false
	}
	return s.file(&entry{File: e.File, node: &edited}), true
}

// relink resolves the links of an edited page. It fails if a new link needs a full join: a link to a file that may
// need publishing, to an id in any page, or to something that is not there.
func (s *Site) relink(edited, old *node) bool {
	if slices.ContainsFunc(edited.page.Body.Links, isReference) {
		return false
	}
	known := make(map[string]target, len(old.links))
	for i, to := range old.links {
		known[old.page.Body.Links[i].Destination] = to
	}
	edited.links = make([]target, len(edited.page.Links))
	for i := range edited.links {
		to, ok := s.followPlain(&edited.page.Links[i])
		if !ok {
			to, ok = known[edited.page.Body.Links[i].Destination]
		}
		if !ok {
			return false
		}
		if to.node == old { // whose headings may have changed
			to.node = edited
		}
		edited.links[i] = to
	}
	return true
}
