package site

import (
	"fmt"
	"slices"
	"strings"

	"github.com/shardbook/shardbook/analyses/diag"
	"github.com/shardbook/shardbook/generator/figure"
	"github.com/shardbook/shardbook/generator/internal/config"
)

const needsBaseURL = "give the address of the published site with --base-url, or as base_url in site.toml"

// outward converts a URL from the site's root into a link that works in an exported page.
func (s *Site) outward(from *node, url string) string {
	switch rest, samePage := strings.CutPrefix(url, from.URL); {
	case samePage && (rest == "" || rest[0] == '#'):
		return rest
	case s.Config.BaseURL != "":
		return s.Config.BaseURL + url
	}
	return s.href(from, url)
}

// comparedOutward answers the compare blocks of an exported page again, with links that leave the file.
func (s *Site) comparedOutward(n *node) (compared map[int]figure.Markup, warnings diag.List) {
	compared = map[int]figure.Markup{}
	for i := range n.compared {
		dead := false
		compared[i], _ = s.answer(n, i, s.candidates(), func(url string) string { // Join has reported its problems
			href := s.outward(n, url)
			dead = dead || s.Config.BaseURL == "" && !strings.HasPrefix(href, "#")
			return href
		})
		if dead {
			warnings = append(warnings, diag.At(n.page.Source, n.page.Analyses[i].Line,
				"the links of this comparison will not work in the exported file; %s", needsBaseURL).AsWarning())
		}
	}
	return compared, warnings
}

// deadLinks warns about the links of an exported page that will not work for its reader.
func (s *Site) deadLinks(n *node, embedded map[*entry]bool, loose bool) (warnings diag.List) {
	for i, to := range n.links {
		why := ""
		switch {
		case to.node == n, to.node == nil && to.entry == nil, embedded[to.entry]: // a broken link has its own warning
		case s.Config.BaseURL == "":
			why = needsBaseURL
		case loose:
			why = "the page is outside content/, so its neighbours are not published; link to a full address"
		case to.node != nil && to.node.page != nil && to.node.page.Meta.Draft:
			why = "it leads to a draft, which is not published"
		case to.entry != nil && !s.publishes(to.entry):
			why = "only a draft links to that file, so it is not published; move it to static/"
		}
		if written := n.page.Body.Links[i]; why != "" {
			warnings = append(warnings, diag.Diagnostic{File: n.page.Source, Line: written.Line, Column: written.Column, Warning: true,
				Message: fmt.Sprintf("link %q will not work in the exported file: %s", written.Destination, why)})
		}
	}
	return warnings
}

// publishes reports whether a build without drafts has a file.
func (s *Site) publishes(e *entry) bool {
	return !strings.HasPrefix(e.origin, config.ContentDir+"/") || slices.ContainsFunc(s.pages, func(n *node) bool {
		return !n.page.Meta.Draft && slices.ContainsFunc(n.links, func(to target) bool { return to.entry != nil && to.entry.Path == e.Path })
	})
}
