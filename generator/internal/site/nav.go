package site

import (
	"cmp"
	"path"
	"strings"

	"github.com/shardbook/shardbook/generator/internal/config"
	"github.com/shardbook/shardbook/generator/internal/page"
	"github.com/shardbook/shardbook/generator/internal/theme"
)

// A nav is the tree that site.toml puts in place of the folders. Its nodes make no files: each
// only has the address of a page, or of the first page in its section.
type nav struct {
	top     *node
	places  map[*node]*node // the position of each page: the first of its least deeply nested entries
	depths  map[*node]int   // of those entries
	written map[*node]bool  // the nodes whose children were chosen by hand, and so are all shown
	named   map[*node]bool  // the pages and folders that have an entry, which a folder's entry leaves out
	last    *node           // in reading order
}

func (v *nav) isWritten(n *node) bool { return v != nil && v.written[n] }

// place gives the top of the sidebar, and the node that represents a page in it. For a page that is not in nav, that is the
// page's own node.
func (s *Site) place(n *node) (top, placed *node) {
	if s.nav == nil {
		return s.home, n
	}
	return s.nav.top, cmp.Or(s.nav.places[n], n)
}

func (j *joiner) addNav() {
	if j.Config.Nav == nil {
		return
	}
	top := &node{Address: j.home.Address, title: j.home.title}
	j.nav = &nav{top: top, places: map[*node]*node{}, written: map[*node]bool{top: true}, named: map[*node]bool{}, depths: map[*node]int{}}
	j.noteNamed(j.Config.Nav, 1)
	j.addNavEntries(top, j.Config.Nav, 1)
}

// findNavTarget gives the page or folder at a path from content/, and the fragment that follows the path.
func (j *joiner) findNavTarget(written string) (n *node, isFolder bool, fragment string) {
	link := page.ParseLink(config.File, "/"+written)
	for _, name := range link.Targets {
		if n = j.folders[path.Join(".", strings.TrimPrefix(name, config.ContentDir))]; n != nil {
			return n, true, ""
		}
		if to, _ := j.findOutput(name); to.node != nil {
			return to.node, false, to.node.suffixFor(&link)
		}
	}
	return nil, false, ""
}

func (j *joiner) noteNamed(entries []config.NavEntry, depth int) {
	for _, entry := range entries {
		if entry.Entries != nil {
			j.noteNamed(entry.Entries, depth+1)
		} else if n, isFolder, fragment := j.findNavTarget(entry.Path); n != nil && fragment == "" {
			j.nav.named[n] = j.nav.named[n] || isFolder || n.children == nil
			j.nav.depths[n] = min(depth, cmp.Or(j.nav.depths[n], depth))
		}
	}
}

func (j *joiner) addNavEntries(parent *node, entries []config.NavEntry, depth int) {
	for _, entry := range entries {
		item := &node{title: entry.Title}
		if entry.Entries != nil {
			j.fillSection(item, entry.Entries, depth+1)
		} else if config.IsWebAddress(entry.Path) {
			item.URL, item.title = entry.Path, cmp.Or(entry.Title, entry.Path)
		} else {
			j.fillItem(item, entry.Path, depth)
		}
		j.nav.attach(parent, item)
	}
}

// fillSection makes an index page that comes first, with no title of its own in nav, the section's page.
func (j *joiner) fillSection(section *node, entries []config.NavEntry, depth int) {
	if first := entries[0]; first.Title == "" {
		if n, isFolder, fragment := j.findNavTarget(first.Path); n != nil && !isFolder && fragment == "" && n.kind != theme.KindPage {
			j.nav.standFor(section, n, depth)
			entries = entries[1:]
		}
	}
	j.nav.written[section] = true
	j.addNavEntries(section, entries, depth)
}

func (j *joiner) fillItem(item *node, written string, depth int) {
	switch n, isFolder, fragment := j.findNavTarget(written); {
	case n == nil:
		if name := page.ParseLink(config.File, "/"+written).Targets[0]; !j.isDraft(name) {
			j.report(j.Config.NavWarning(written, "broken link %q in nav: %s", written, j.explainMissing(name)))
		}
	case isFolder:
		j.nav.copyFolder(item, n)
	case fragment != "":
		item.Address, item.title = n.Address, cmp.Or(item.title, n.title)
		item.URL += fragment
	default:
		j.nav.standFor(item, n, depth)
		j.nav.written[item] = true
	}
}

// isDraft reports whether a path is a draft, or a folder of them.
func (j *joiner) isDraft(name string) bool {
	for draft := range j.drafts {
		if draft == name || strings.HasPrefix(draft, name+"/") {
			return true
		}
	}
	return false
}

func (v *nav) standFor(item, n *node, depth int) {
	item.Address, item.page, item.title = n.Address, n.page, cmp.Or(item.title, n.title)
	if v.places[n] != nil || depth > v.depths[n] {
		return
	}
	if v.places[n], item.previous = item, v.last; v.last != nil {
		v.last.next = item
	}
	v.last = item
}

func (v *nav) copyFolder(item, folder *node) {
	v.standFor(item, folder, 0)
	for _, child := range folder.children {
		if !v.named[child] {
			copied := new(node)
			v.copyFolder(copied, child)
			v.attach(item, copied)
		}
	}
}

// isPlace reports whether an item is a page's main entry, and so is part of the reading order.
func (v *nav) isPlace(item *node) bool { return item.next != nil || item == v.last }

// attach adds an item unless it leads nowhere, and counts the pages that stand in it.
func (v *nav) attach(parent, item *node) {
	if item.URL == "" {
		return
	}
	pages := item.count
	if v.isPlace(item) {
		pages = max(1, pages)
	}
	// A section with no page of its own leads to the first page that opens it.
	if parent.URL == "" || pages > 0 && parent.count == 0 && !v.isPlace(parent) && parent != v.top {
		parent.Address = item.Address
	}
	item.place, parent.count = len(parent.children), parent.count+pages
	parent.adopt(item)
}
