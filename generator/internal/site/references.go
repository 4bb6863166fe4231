package site

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/shardbook/shardbook/analyses/diag"
	"github.com/shardbook/shardbook/analyses/units"
	"github.com/shardbook/shardbook/generator/internal/markdown"
	"github.com/shardbook/shardbook/generator/internal/page"
)

// A reference is a link such as [text][id], which names an anchor and leaves its page to be found.
type reference struct {
	from  *node
	index int // in its links
}

func (r reference) written() markdown.Link { return r.from.page.Body.Links[r.index] }
func (r reference) id() string             { return r.from.page.Links[r.index].Fragment }
func (r reference) isResolved() bool       { return r.from.links[r.index].node != nil }

func (r reference) problem(format string, args ...any) diag.Diagnostic {
	written := r.written()
	return diag.Diagnostic{File: r.from.page.Source, Line: written.Line, Column: written.Column, Warning: true, Message: fmt.Sprintf(format, args...)}
}

func isReference(link markdown.Link) bool { return link.Lookup != markdown.ByAddress }

func (s *Site) references() (all []reference) {
	for _, n := range s.pages {
		for i, link := range n.page.Body.Links {
			if isReference(link) {
				all = append(all, reference{n, i})
			}
		}
	}
	return all
}

// An anchorIndex has the pages that each id is on. A site without references never makes it.
type anchorIndex struct{ named, all map[string][]*node }

func (s *Site) indexAnchors() anchorIndex {
	index := anchorIndex{map[string][]*node{}, map[string][]*node{}}
	for _, n := range s.pages {
		for _, id := range n.page.Body.Named {
			index.named[id] = append(index.named[id], n)
		}
		for _, id := range n.page.Body.Anchors {
			index.all[id] = append(index.all[id], n)
		}
	}
	return index
}

// find prefers an id that an author chose to one that a heading happens to have, and then the nearest page.
// Rival is another page that is just as near.
func (x anchorIndex) find(from *node, id string) (best, rival *node) {
	candidates := x.named[id]
	if candidates == nil {
		candidates = x.all[id]
	}
	for _, n := range candidates {
		if order := compareDistance(from, n, best); order < 0 {
			best, rival = n, nil
		} else if order == 0 && rival == nil {
			rival = n
		}
	}
	return best, rival
}

// compareDistance orders two pages by the folders that a link from another leaves, and then enters.
func compareDistance(from, a, b *node) int {
	if b == nil || a == from {
		return -1
	} else if b == from {
		return 1
	}
	toA, toB := page.Relative(from.URL, a.URL), page.Relative(from.URL, b.URL)
	return cmp.Or(strings.Count(toA, "../")-strings.Count(toB, "../"), strings.Count(toA, "/")-strings.Count(toB, "/"))
}

// resolveReferences gives the references their targets, and reports those that have none.
func (j *joiner) resolveReferences() {
	references := j.references()
	if references == nil {
		return
	}
	index := j.indexAnchors()
	for _, r := range references {
		to, rival := index.find(r.from, r.id())
		if to == nil {
			continue
		}
		r.from.links[r.index] = target{url: to.URL, node: to}
		if rival != nil && r.written().Lookup != markdown.PerhapsByID {
			j.report(r.problem("the id %q is in both %s and %s, and this link leads to the first; link to the file that you mean, or give the place an id of its own",
				r.id(), to.page.Source, rival.page.Source))
		}
	}
	// If no reference on the site resolves, a pair of brackets is probably prose.
	areUsed := slices.ContainsFunc(references, reference.isResolved)
	var ids []string
	for _, r := range references {
		if lookup := r.written().Lookup; !r.isResolved() && (lookup == markdown.ByID || lookup == markdown.PerhapsByID && areUsed) {
			if ids == nil {
				ids = slices.Sorted(maps.Keys(index.all))
			}
			j.report(r.problem(`broken link [%s]: no page has a heading or anchor with that id (if this is not a link, write \[)%s`, r.id(), j.suggest(r.id(), ids)))
		}
	}
}

// Notes reports the syntax of other generators, once for each kind, at its first use.
func (s *Site) Notes() (notes diag.List) {
	var all diag.List
	for _, n := range s.pages {
		all = append(all, n.page.Body.Notes.In(n.page.Source)...)
	}
	references := s.references()
	areUsed := slices.ContainsFunc(references, reference.isResolved)
	for _, r := range references {
		switch lookup := r.written().Lookup; {
		case r.isResolved():
		case lookup == markdown.ByAPIName:
			all = append(all, r.problem("a link to a name in an API reference is shown as plain text, since no page has that id; link to its full address").AsNote())
		case lookup == markdown.PerhapsByID && !areUsed:
			all = append(all, r.problem("[text][id] is shown as typed, since no page has that id; if it is a link, correct the id").AsNote())
		}
	}
	pages := map[string]map[string]bool{} // by message
	for _, note := range all.Sorted() {
		if pages[note.Message] == nil {
			pages[note.Message], notes = map[string]bool{}, append(notes, note)
		}
		pages[note.Message][note.File] = true
	}
	for i := range notes {
		if others := len(pages[notes[i].Message]) - 1; others > 0 {
			notes[i].Message += " (also on " + units.Count(others, "other page") + ")"
		}
	}
	return notes
}
