package site

import (
	"cmp"
	"encoding/json"
	"hash/maphash"
	"html/template"
	"slices"
	"strings"

	"github.com/shardbook/shardbook/generator/figure"
	"github.com/shardbook/shardbook/generator/internal/analysis"
	"github.com/shardbook/shardbook/generator/internal/page"
	"github.com/shardbook/shardbook/generator/internal/theme"
)

// href converts a URL from the site's root into a link from a page.
func (s *Site) href(from *node, url string) string {
	if from.kind == theme.KindNotFound { // it is served at any address
		return s.Config.BasePath + url
	}
	return page.Relative(from.URL, url)
}

func (s *Site) render(html []byte, n *node) ([]byte, error) {
	return s.theme.Render(html, s.layout(n, s.linkFrom(n)))
}

func (s *Site) linkFrom(n *node) func(target) string {
	return func(to target) string { return s.href(n, to.url) }
}

// version hashes all that a page's layout is given.
func (s *Site) version(n *node) uint64 {
	var hash maphash.Hash
	hash.SetSeed(versionSeed)
	laidOut := s.layout(n, s.linkFrom(n))
	maphash.WriteComparable(&hash, s.theme)
	maphash.WriteComparable(&hash, laidOut.Content)
	if n.page != nil {
		maphash.WriteComparable(&hash, n.page.Digest) // replaces Params, which JSON may be unable to encode
	}
	laidOut.Content, laidOut.Params = "", nil
	_ = json.NewEncoder(&hash).Encode(laidOut) // only text, numbers and booleans are left
	return hash.Sum64()
}

func (s *Site) layout(n *node, link func(target) string) *theme.Page {
	p := &theme.Page{
		Site: &s.identity, Kind: n.kind, Root: s.href(n, ""), Title: n.title, Date: n.date(), Updated: s.updated(n),
		CanonicalURL: s.canonical(n), Needs: n.needs(theme.Needs{}),
	}
	s.addNavigation(p, n)
	if n.page != nil {
		meta, body := &n.page.Meta, n.page.Body
		p.TitleID, p.Description, p.Summary, p.Draft, p.Params = body.TitleID, meta.Description, body.Summary, meta.Draft, meta.Params
		p.EditURL = s.Config.EditURL(page.Escape(cmp.Or(n.page.Origin, n.page.Source)))
		p.Content = template.HTML(n.content(link))
		p.Outline = slices.Grow(p.Outline, len(body.Headings))
		for _, heading := range body.Headings {
			p.Outline = append(p.Outline, theme.Heading(heading))
		}
	}
	if n.kind == theme.KindHome && n.number == 0 {
		p.Description = cmp.Or(p.Description, s.Config.Description)
	}
	return p
}

func (n *node) content(link func(target) string) string {
	var html strings.Builder
	if n.errors != nil {
		html.WriteString(analysis.Failure(figure.Options{DOMID: "analysis.errors"}, n.errors, "").HTML)
	}
	n.page.Body.Assemble(&html, func(i int) string {
		byID := isReference(n.page.Body.Links[i])
		if byID && n.links[i].node == nil {
			return ""
		} else if !byID && n.page.Links[i].Targets == nil && n.page.Links[i].Suffix != "" {
			return n.suffixFor(&n.page.Links[i])
		} else if n.links[i].url == "" {
			return cmp.Or(n.links[i].web, n.page.Body.Links[i].Destination)
		}
		href := link(n.links[i])
		if strings.HasPrefix(href, "data:") {
			return href
		}
		return href + n.links[i].node.suffixFor(&n.page.Links[i])
	}, func(i int) string { return n.figure(i).HTML })
	return html.String()
}
