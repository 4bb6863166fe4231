package site

import (
	"cmp"
	"fmt"
	"html"
	"path"
	"strings"
	"time"

	"github.com/shardbook/shardbook/generator/figure"
	"github.com/shardbook/shardbook/generator/internal/output"
	"github.com/shardbook/shardbook/generator/internal/page"
	"github.com/shardbook/shardbook/generator/internal/results"
	"github.com/shardbook/shardbook/generator/internal/theme"
)

func (j *joiner) addSiteFiles() {
	missing := &node{Address: page.AddressOf(NotFoundFile), kind: theme.KindNotFound, title: "Page not found"}
	j.offer(missing.Address, &entry{origin: "the 404 page", node: missing})
	marker := made("the marker for GitHub Pages", nil)
	marker.Optional = true // any content will do
	j.offer(page.AddressOf(".nojekyll"), marker)
	if j.Config.BaseURL != "" { // a sitemap needs full addresses
		j.offer(page.AddressOf("sitemap.xml"), &entry{origin: "the sitemap", File: output.File{Make: j.sitemap}})
	}
	j.claim(page.AddressOf(results.File), &entry{origin: "the list of results", File: output.File{Make: j.results}})
}

func (s *Site) canonical(n *node) string {
	if s.Config.BaseURL == "" || n.kind == theme.KindNotFound {
		return ""
	}
	if path.Base(n.URL) == page.IndexFile {
		return s.Config.BaseURL + strings.TrimSuffix(n.URL, page.IndexFile)
	}
	return s.Config.BaseURL + n.URL
}

func (s *Site) sitemap(xml []byte) ([]byte, error) {
	xml = append(xml, `<?xml version="1.0" encoding="UTF-8"?>`+"\n"+`<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">`+"\n"...)
	for _, e := range s.sortedEntries() {
		if n := e.node; n != nil && n.kind != theme.KindNotFound {
			xml = fmt.Appendf(xml, "<url><loc>%s</loc>", html.EscapeString(s.canonical(n)))
			if date := cmp.Or(s.updated(n), n.date()); date != "" {
				xml = fmt.Appendf(xml, "<lastmod>%s</lastmod>", date)
			}
			xml = append(xml, "</url>\n"...)
		}
	}
	return append(xml, "</urlset>\n"...), nil
}

func (n *node) date() string {
	if n.page == nil || n.page.Meta.Date.IsZero() {
		return ""
	}
	return n.page.Meta.Date.Format(time.DateOnly)
}

// updated gives the day of a page's last change: from its front matter, or else from git.
func (s *Site) updated(n *node) string {
	switch {
	case n.page == nil:
		return ""
	case !n.page.Meta.Updated.IsZero():
		return n.page.Meta.Updated.Format(time.DateOnly)
	}
	return s.committed[cmp.Or(n.page.Origin, n.page.Source)]
}

func (s *Site) results([]byte) ([]byte, error) {
	var all []results.Result
	for _, n := range s.pages {
		for _, a := range n.page.Analyses {
			if a.Outcome == nil {
				continue
			}
			result := results.Result{Page: n.Output, Engine: a.Outcome.Engine, Params: a.Outcome.Params(), Values: a.Outcome.Values()}
			if a.Frame.ID != "" {
				result.ID = &a.Frame.ID
			}
			all = append(all, result)
		}
	}
	return results.Encode(all)
}

// figure gives what stands in place of a page's directive.
func (n *node) figure(i int) figure.Markup {
	a := n.page.Analyses[i]
	markup, isCompared := n.compared[i]
	if !isCompared {
		markup = a.Markup
	}
	return markup.Retitled(a.Frame.Title, n.page.TitleOf(i))
}

func (n *node) needs(needs theme.Needs) theme.Needs {
	if n.page == nil {
		return needs
	}
	needs.Math = needs.Math || n.page.Body.HasMath
	needs.Extended = needs.Extended || n.page.Body.IsExtended
	needs.Diagrams = needs.Diagrams || n.page.Body.HasDiagrams
	needs.Figures = needs.Figures || n.page.Analyses != nil || n.errors != nil
	for i, a := range n.page.Analyses {
		needs.Charts = needs.Charts || n.figure(i).HasCharts
		if a.Live {
			needs = needs.WithLive(a.Frame.Engine)
		}
	}
	return needs
}

func (j *joiner) addAssets() {
	for _, n := range j.pages {
		j.needs = n.needs(j.needs)
		for i := range n.page.Analyses {
			for _, part := range n.figure(i).Parts {
				j.claim(page.AddressOf(part.Path), made("the data of a figure", part.Content))
			}
		}
	}
	assets, problems := j.theme.Assets(j.needs)
	j.report(problems...)
	for _, asset := range assets {
		j.offer(page.AddressOf(asset.Path), made("the theme", asset.Content))
	}
}
