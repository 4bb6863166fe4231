package site

import (
	"slices"

	"github.com/shardbook/shardbook/generator/internal/page"
	"github.com/shardbook/shardbook/generator/internal/theme"
)

// canMove reports whether a page's new title and front matter change nothing but its place in its folder.
// A tag with several spellings takes that of its first page, and nav has its own copy of the order.
func (s *Site) canMove(n *node, p *page.Page) bool {
	before, after := &n.page.Meta, &p.Meta
	return s.nav == nil && before.Draft == after.Draft && slices.Equal(before.Aliases, after.Aliases) && slices.Equal(before.Tags, after.Tags) &&
		!slices.ContainsFunc(n.tags, func(tag *node) bool { return tag.spellings > 1 })
}

// moved gives a copy of the site that is good only for laying out one page, which is a changed copy
// of its node. It sorts the page among its siblings, and copies only the folders above it.
func (s *Site) moved(edited *node) *Site {
	if edited.parent != nil {
		edited.sortIntoCopies()
		siblings := edited.parent.children
		edited.previous = edited.parent
		if edited.place > 0 {
			edited.previous = siblings[edited.place-1].lastInside()
		}
		if edited.children == nil {
			edited.next = edited.firstAfter()
		}
	}
	copied := *s
	if edited.kind != theme.KindNotFound {
		copied.home = wayTo(edited)[0]
	}
	return &copied
}

// sortIntoCopies replaces the original of n with n, in sorted order, in copies of all the folders above it.
func (n *node) sortIntoCopies() {
	for ; n.parent != nil; n = n.parent {
		parent := *n.parent
		others := slices.Delete(slices.Clone(parent.children), n.place, n.place+1)
		n.place, _ = slices.BinarySearchFunc(others, n, byWeightThenTitle)
		n.parent, parent.children = &parent, slices.Insert(others, n.place, n)
	}
}

// lastInside gives the last page, in reading order, of a node and all that is under it.
func (n *node) lastInside() *node {
	for n.children != nil {
		n = n.children[len(n.children)-1]
	}
	return n
}

// firstAfter gives the page that follows a node and all that is under it, or nil.
func (n *node) firstAfter() *node {
	for ; n.parent != nil; n = n.parent {
		if siblings := n.parent.children; n.place+1 < len(siblings) {
			return siblings[n.place+1]
		}
	}
	return nil
}
