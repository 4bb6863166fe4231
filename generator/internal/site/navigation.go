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
	if to.Output == "" { // a link of nav that leads out of the site
		return theme.Link{Title: to.title, URL: to.URL}
	}
	return theme.Link{Title: to.title, URL: s.href(from, to.URL)}
}

func (s *Site) addNavigation(p *theme.Page, n *node) {
	listed := cmp.Or(n.first, n)
	top, placed := s.place(listed)
	way := wayTo(placed)
	for i := 0; i < len(way)-1 && n.kind != theme.KindHome; i++ {
		p.Breadcrumbs = append(p.Breadcrumbs, s.link(n, way[i]))
	}
	if way[0] != top || s.tagIndex != nil && slices.Contains(way, s.tagIndex) {
		way = []*node{top}
	}
	p.Sidebar = s.sidebar(n, placed, way)
	inOrder := n.number == 0 && (s.nav == nil || placed != listed)
	if inOrder && placed.previous != nil {
		p.Previous = new(s.link(n, placed.previous))
	}
	if inOrder && placed.next != nil {
		p.Next = new(s.link(n, placed.next))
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
	if s.nav.isWritten(placed) && n.page != nil {
		s.addEntries(p, n, placed.children)
	} else {
		s.addListing(p, n, listed)
	}
}

// wayTo gives the nodes from the top down to n.
func wayTo(n *node) (way []*node) {
	for ; n != nil; n = n.parent {
		way = append(way, n)
	}
	slices.Reverse(way)
	return way
}

// sidebar lists the children of way[0] that are near way[1], and so on down.
func (s *Site) sidebar(from, current *node, way []*node) []theme.NavItem {
	folder, size, centre := way[0], nearbyPages, 0
	var open *node
	if len(way) > 1 {
		if open, centre = way[1], way[1].place; open.children != nil {
			size = nearbyFolders
		}
	}
	if s.nav.isWritten(folder) {
		size = len(folder.children)
	}
	start := max(0, min(centre-size/2, len(folder.children)-size))
	shown := folder.children[start:min(start+size, len(folder.children))]
	items := make([]theme.NavItem, 0, len(shown)+1)
	for _, child := range shown {
		item := theme.NavItem{Link: s.link(from, child), Current: child == current, Folder: child.children != nil}
		if child == open && item.Folder {
			item.Children = s.sidebar(from, current, way[1:])
		} else if hasRoom := folder.parent == nil && folder.count <= nearbyPages; item.Folder && (hasRoom || child.count == 0) {
			// A small site has room to show more, and a section of links has no page that would open it.
			item.Children = s.sidebar(from, current, []*node{child})
		}
		items = append(items, item)
	}
	if left := len(folder.children) - len(shown); left > 0 {
		items = append(items, theme.NavItem{Link: theme.Link{Title: fmt.Sprintf("%d more", left), URL: s.href(from, folder.URL)}, More: true})
	}
	return items
}

func (s *Site) addEntries(p *theme.Page, n *node, children []*node) {
	for _, child := range children {
		entry := theme.Entry{Link: s.link(n, child), Date: child.date(), Count: child.count}
		if child.page != nil {
			entry.Description = child.page.Meta.Description
		}
		p.Entries = append(p.Entries, entry)
	}
}

func (s *Site) addListing(p *theme.Page, n, listed *node) {
	start := n.number * listingSize
	s.addEntries(p, n, listed.children[start:min(start+listingSize, len(listed.children))])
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
