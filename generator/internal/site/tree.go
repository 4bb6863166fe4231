package site

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/shardbook/shardbook/analyses/diag"
	"github.com/shardbook/shardbook/generator/figure"
	"github.com/shardbook/shardbook/generator/internal/config"
	"github.com/shardbook/shardbook/generator/internal/disk"
	"github.com/shardbook/shardbook/generator/internal/page"
	"github.com/shardbook/shardbook/generator/internal/theme"
)

// listingSize is how many entries one page of a listing holds.
const listingSize = 100

// A node is an HTML page in its place in the site.
type node struct {
	page.Address
	kind           theme.Kind
	title, sortKey string
	page           *page.Page // nil for a listing that has no source

	parent         *node
	place          int     // among the parent's children
	children       []*node // a folder's, in order; or what a tag page lists
	count          int     // the pages under a folder or tag
	previous, next *node
	spellings      int // of a tag

	// A long listing continues on further nodes. The first node is the folder or tag.
	first  *node
	number int // from 0

	errors    diag.List // to show above its text
	tags      []*node
	links     []target // one for each of the page's links
	backlinks []*node
	compared  map[int]figure.Markup // the answers to its compare blocks
}

func (j *joiner) addPages(pages []*page.Page) {
	nodes := make([]node, len(pages))
	for i, p := range pages {
		if p.Body == nil {
			j.drafts[p.Source] = true
			continue
		}
		j.report(p.AllProblems()...)
		n := &nodes[i]
		*n = node{Address: p.Address, kind: theme.KindPage, title: cmp.Or(p.Title, j.Config.Title), sortKey: p.SortKey, page: p}
		if !j.claim(n.Address, &entry{origin: p.Source, node: n}) {
			continue
		}
		j.pages, j.bySource[p.Source] = append(j.pages, n), n
		if p.Origin != "" && !page.IsSource(p.Origin) {
			j.bySource[p.Origin] = n
		}
		if p.IsIndex {
			n.kind, j.folders[p.Folder] = theme.KindSection, n
		} else if n.Output == NotFoundFile {
			n.kind = theme.KindNotFound
		}
	}
	j.home = j.folder(".")
	j.home.kind = theme.KindHome
	for _, n := range j.pages {
		if n.kind == theme.KindPage {
			j.folder(n.page.Folder).adopt(n)
		} else {
			j.folder(n.page.Folder)
		}
	}
	j.arrange(j.home, nil)
}

// folder gives a folder's node, making a listing for it, and for those above, where there is no index page.
func (j *joiner) folder(name string) *node {
	n := j.folders[name]
	if n == nil {
		n = &node{Address: j.listingAddress(name), kind: theme.KindSection, title: path.Base(name)}
		if name == "." {
			n.title = j.Config.Title
		}
		n.sortKey, j.folders[name] = disk.SortKey(n.title), n
		j.offer(n.Address, &entry{origin: path.Join(config.ContentDir, name) + "/", node: n})
	}
	if n.parent == nil && name != "." {
		j.folder(path.Dir(name)).adopt(n)
	}
	return n
}

func (n *node) adopt(child *node) {
	child.parent, n.children = n, append(n.children, child)
}

func (n *node) weight() (weight int, unweighted int) {
	if n.page == nil || !n.page.Meta.HasWeight {
		return 0, 1
	}
	return n.page.Meta.Weight, 0
}

func byWeightThenTitle(a, b *node) int {
	aWeight, aLacks := a.weight()
	bWeight, bLacks := b.weight()
	if order := cmp.Or(aLacks-bLacks, cmp.Compare(aWeight, bWeight), strings.Compare(a.sortKey, b.sortKey)); order != 0 {
		return order
	}
	return strings.Compare(a.Output, b.Output)
}

// arrange sorts the pages under n and chains them in reading order after previous. It returns the last.
func (j *joiner) arrange(n, previous *node) (last *node) {
	if n.previous = previous; previous != nil {
		previous.next = n
	}
	slices.SortFunc(n.children, byWeightThenTitle)
	last = n
	for i, child := range n.children {
		child.place, last = i, j.arrange(child, last)
		n.count += max(1, child.count)
	}
	j.paginate(n)
	return last
}

func (j *joiner) paginate(n *node) {
	for number := 1; number*listingSize < len(n.children); number++ {
		more := &node{Address: n.listingPage(number), kind: n.kind, title: n.title, parent: n.parent, first: n, number: number}
		j.claim(more.Address, &entry{origin: "the listing in " + n.Output, node: more})
	}
}

func (n *node) listingPage(number int) page.Address {
	if number == 0 {
		return n.Address
	}
	return page.AddressOf(fmt.Sprintf("%s.page-%d.html", strings.TrimSuffix(n.Output, ".html"), number+1))
}
