package site

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/shardbook/shardbook/generator/internal/theme"
)

// These keep a page's size from growing with the site's.
const (
	nearbyPages   = 30 // in the sidebar, from the page's own folder
	nearbyFolders = 12 // from each folder above it
	maxBacklinks  = 12
)

func (s *Site) link(from, to *node) theme.Link {
	return theme.Link{Title: to.title, URL: s.href(from, to.URL)}
}

func (s *Site) addNavigation(p *theme.Page, n *node) {
	listed := cmp.Or(n.first, n)
	var way []*node // from the home page down to this one
	for at := listed; at != nil; at = at.parent {
		way = append(way, at)
	}
	slices.Reverse(way)
	for _, above := range way[:len(way)-1] {
		p.Breadcrumbs = append(p.Breadcrumbs, s.link(n, above))
	}
	if n.kind != theme.KindPage && n.kind != theme.KindSection {
		way = []*node{s.home}
	}
	p.Sidebar = s.sidebar(n, way)
	if n.previous != nil {
		p.Previous = new(s.link(n, n.previous))
	}
	if n.next != nil {
		p.Next = new(s.link(n, n.next))
	}
	if s.tagIndex != nil {
		p.TagsURL = s.href(n, s.tagIndex.URL)
	}
	for _, tag := range n.tags {
		p.Tags = append(p.Tags, s.link(n, tag))
	}
	for _, from := range n.backlinks[:min(len(n.backlinks), maxBacklinks)] {
		p.Backlinks = append(p.Backlinks, s.link(n, from))
	}
	p.MoreBacklinks = len(n.backlinks) - len(p.Backlinks)
	s.addListing(p, n, listed)
}

// sidebar lists the children of way[0] that are near way[1], and so on down.
func (s *Site) sidebar(from *node, way []*node) []theme.NavItem {
	folder, size, centre := way[0], nearbyPages, 0
	var open *node
	if len(way) > 1 {
		if open, centre = way[1], way[1].place; open.children != nil {
			size = nearbyFolders
		}
	}
	start := max(0, min(centre-size/2, len(folder.children)-size))
	shown := folder.children[start:min(start+size, len(folder.children))]
	items := make([]theme.NavItem, 0, len(shown)+1)
	for _, child := range shown {
		item := theme.NavItem{Link: s.link(from, child), Current: child == from || child == from.first, Folder: child.children != nil}
		if child == open && item.Folder {
			item.Children = s.sidebar(from, way[1:])
		} else if item.Folder && folder == s.home && s.home.count <= nearbyPages { // a small site has room to show more
			item.Children = s.sidebar(from, []*node{child})
		}
		items = append(items, item)
	}
	if left := len(folder.children) - len(shown); left > 0 {
		items = append(items, theme.NavItem{Link: theme.Link{Title: fmt.Sprintf("%d more", left), URL: s.href(from, folder.URL)}, More: true})
	}
	return items
}

func (s *Site) addListing(p *theme.Page, n, listed *node) {
	start := n.number * listingSize
	for _, child := range listed.children[start:min(start+listingSize, len(listed.children))] {
		entry := theme.Entry{Link: s.link(n, child), Date: child.date(), Count: child.count}
		if child.page != nil {
			entry.Description = child.page.Meta.Description
		}
		p.Entries = append(p.Entries, entry)
	}
	if total := (len(listed.children) + listingSize - 1) / listingSize; total > 1 {
		p.Pager = &theme.Pager{Number: n.number + 1, Total: total}
		if n.number > 0 {
			p.Pager.Previous = s.href(n, listed.listingPage(n.number-1).URL)
		}
		if n.number+1 < total {
			p.Pager.Next = s.href(n, listed.listingPage(n.number+1).URL)
		}
	}
}
