package site

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/shardbook/shardbook/analyses/diag"
	"github.com/shardbook/shardbook/generator/internal/config"
	"github.com/shardbook/shardbook/generator/internal/page"
	"github.com/shardbook/shardbook/generator/internal/theme"
)

// maxSuggestions limits the searches for similar names, whose cost is the number of broken links times the number of
// names.
const maxSuggestions = 100

// A target is where a link leads.
type target struct {
	url   string // from the site's root; empty within the page, and for what lies outside the site
	node  *node  // if it is a page
	entry *entry // if it is another file
	web   string // if it is a file that is read at repo_url
}

func (j *joiner) resolveLinks() {
	total := 0
	for _, n := range j.pages {
		total += len(n.page.Links)
	}
	targets := make([]target, total)
	for _, n := range j.pages {
		n.links, targets = targets[:len(n.page.Links)], targets[len(n.page.Links):]
	}
	j.resolveReferences()
	for _, n := range j.pages {
		for i := range n.links {
			var fault string
			if !isReference(n.page.Body.Links[i]) {
				n.links[i], fault = j.follow(n, &n.page.Links[i])
			}
			if fault != "" {
				if to, ok := j.followOutside(n, i); ok {
					n.links[i] = to
					continue
				}
				written := n.page.Body.Links[i]
				what := "link"
				if written.Embedded {
					what = "image"
				}
				j.report(diag.Diagnostic{File: n.page.Source, Line: written.Line, Column: written.Column, Warning: true,
					Message: fmt.Sprintf("broken %s %q: %s", what, written.Destination, fault)})
			}
			if to := n.links[i].node; to != nil && to != n && n.kind != theme.KindNotFound && (to.backlinks == nil || to.backlinks[len(to.backlinks)-1] != n) {
				to.backlinks = append(to.backlinks, n)
			}
		}
	}
}

// followPlain resolves the links that need no search: within the page, out of the site, or to a page's source.
func (s *Site) followPlain(link *page.Link) (target, bool) {
	if link.Targets == nil {
		return target{}, true
	}
	if n := s.bySource[link.Targets[0]]; n != nil {
		return target{url: n.URL, node: n}, true
	}
	return target{}, false
}

// follow resolves a link, publishing the file that it leads to, and says what is wrong with it.
func (j *joiner) follow(from *node, link *page.Link) (to target, fault string) {
	if to, ok := j.followPlain(link); ok {
		return to, j.checkAnchor(cmp.Or(to.node, from), link)
	}
	for _, name := range link.Targets {
		if to, ok := j.find(name); ok {
			return to, j.checkAnchor(to.node, link)
		}
	}
	name := link.Targets[0]
	if actual := j.spelledOtherwise(name); actual != "" {
		if to, ok := j.find(actual); ok {
			if fault = j.checkAnchor(to.node, link); strings.EqualFold(actual, name) {
				fault = "its letter case differs from " + actual + ", so it would fail on GitHub; match the file's name"
			}
			return to, fault
		}
	}
	if inside, ok := strings.CutPrefix(name, config.ContentDir+"/"); ok {
		if page.IsSource(name) {
			inside, _ = page.OutputOf(name)
		}
		to.url = page.Escape(inside)
	}
	return to, j.explainMissing(name)
}

// find gives what a path from the site's root means: a page by its source, address or folder, or a file.
func (j *joiner) find(name string) (target, bool) {
	top, inside, _ := strings.Cut(name, "/")
	if _, exists := j.tree.Files[name]; exists && top == config.ContentDir && !page.IsSource(name) {
		address, e := page.AddressOf(inside), j.copied(name)
		j.claim(address, e)
		return target{url: address.URL, entry: e}, true
	}
	return j.findOutput(name)
}

// findOutput is find among what is already published.
func (j *joiner) findOutput(name string) (target, bool) {
	if n := j.bySource[name]; n != nil {
		return target{url: n.URL, node: n}, true
	}
	top, inside, _ := strings.Cut(name, "/")
	if top != config.ContentDir && top != config.StaticDir {
		return target{}, false
	}
	for _, output := range []string{inside, path.Join(inside, page.IndexFile), inside + ".html"} {
		if e := j.entries[page.Fold(output)]; e != nil && e.Path == output {
			if n := cmp.Or(e.node, e.leadsTo); n != nil {
				return target{url: n.URL, node: n}, true
			}
			return target{url: page.Escape(output), entry: e}, true
		}
	}
	return target{}, false
}

func (j *joiner) foldSources() map[string]string {
	byFold := map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(j.tree.Files)) {
		for ; name != "." && byFold[page.Fold(name)] == ""; name = path.Dir(name) {
			byFold[page.Fold(name)] = name
		}
	}
	return byFold
}

// spelledOtherwise gives the source whose name differs only in case or Unicode composition.
func (j *joiner) spelledOtherwise(name string) string {
	if actual := j.byFold()[page.Fold(name)]; actual != "" {
		return actual
	}
	return j.byFold()[page.Fold(config.StaticDir+strings.TrimPrefix(name, config.ContentDir))]
}

func (j *joiner) explainMissing(name string) string {
	if problem, refused := j.tree.Refused[name]; refused {
		return name + " " + problem.Message
	}
	switch {
	case j.drafts[name]:
		return name + " is a draft, and is not published"
	case !strings.HasPrefix(name, config.ContentDir+"/") && !strings.HasPrefix(name, config.StaticDir+"/"):
		return "it leads outside content/ and static/; move the file into one of them, or link to its full address"
	}
	return "there is no " + name + j.suggest(path.Base(name), j.siblings()[path.Dir(name)])
}

func (j *joiner) listSiblings() map[string][]string {
	siblings := map[string][]string{}
	for _, name := range slices.Sorted(maps.Keys(j.tree.Files)) {
		if !j.drafts[name] {
			siblings[path.Dir(name)] = append(siblings[path.Dir(name)], path.Base(name))
		}
	}
	return siblings
}

func (j *joiner) suggest(word string, candidates []string) string {
	if j.suggestions++; j.suggestions > maxSuggestions {
		return ""
	}
	return diag.Suggest(word, candidates)
}

func (j *joiner) checkAnchor(n *node, link *page.Link) (fault string) {
	if n == nil || link.Fragment == "" || n.page != nil && n.page.Answers(link) || strings.EqualFold(link.Fragment, "top") {
		return ""
	}
	var anchors []string
	if n.page != nil {
		anchors = n.page.Body.Anchors
	}
	return fmt.Sprintf("the page has no heading or anchor %q%s", link.Fragment, j.suggest(link.Fragment, anchors))
}

// suffixFor gives the query and fragment with which a link reaches a page, which may be nil.
func (n *node) suffixFor(link *page.Link) string {
	if n == nil || n.page == nil {
		return link.Suffix
	}
	return n.page.SuffixFor(link)
}

func (j *joiner) resolveLogo() {
	logo := j.Config.Logo
	if logo == "" || strings.HasPrefix(logo, "https://") || strings.HasPrefix(logo, "http://") {
		j.identity.Logo = logo
		return
	}
	for _, name := range page.ParseLink(config.File, "/"+logo).Targets {
		if to, ok := j.find(name); ok && to.entry != nil {
			j.identity.Logo = to.url
			return
		}
	}
	j.report(j.Config.Locate(diag.List{diag.Key("logo", "broken image %q: the logo must be a file in static/ or content/", logo).AsWarning()})...)
}
