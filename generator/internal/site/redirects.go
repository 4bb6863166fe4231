package site

import (
	"fmt"
	"html"
	"path"
	"path/filepath"
	"strings"

	"github.com/shardbook/shardbook/analyses/diag"
	"github.com/shardbook/shardbook/generator/internal/config"
	"github.com/shardbook/shardbook/generator/internal/page"
)

const aliasOrigin = "an alias in "

func (j *joiner) addAliases() {
	for _, n := range j.pages {
		for _, alias := range n.page.Meta.Aliases {
			name, ok := aliasOutput(n.page.Source, alias)
			if !ok {
				j.report(diag.At(n.page.Source, n.page.Meta.AliasLine, `alias %q must be a path within the site, such as "/old/name.html"`, alias))
				continue
			}
			address := page.AddressOf(name)
			j.claim(address, made(aliasOrigin+n.page.Source, j.redirectToPage(address, n, "")))
		}
	}
	for _, r := range j.Config.Redirects {
		j.addRedirect(r)
	}
}

func (j *joiner) addRedirect(r config.Redirect) {
	name, ok := redirectOutput(r)
	if !ok {
		j.report(j.Config.Locate(diag.List{diag.Entry("redirects", r.From, `%q must be a path within the site, such as "old/name/"`, r.From)})...)
		return
	}
	address, origin := page.AddressOf(name), fmt.Sprintf("the redirect from %q in %s", r.From, config.File)
	if config.IsWebAddress(r.To) {
		j.claim(address, made(origin, j.redirect(r.To, r.To, r.To)))
	} else if n, _, fragment := j.findNavTarget(r.To); n != nil {
		e := made(origin, j.redirectToPage(address, n, fragment))
		e.leadsTo = n
		j.claim(address, e)
	} else if to := page.ParseLink(config.File, "/"+r.To).Targets[0]; !j.isDraft(to) {
		j.report(j.Config.Locate(diag.List{diag.Entry("redirects", r.From, "broken redirect to %q: %s", r.To, j.explainMissing(to)).AsWarning()})...)
	}
}

func redirectOutput(r config.Redirect) (string, bool) {
	if strings.HasSuffix(r.From, "/") { // whatever its name ends in
		return aliasOutput(config.File, "/"+r.From+page.IndexFile)
	}
	return aliasOutput(config.File, "/"+r.From)
}

// listingAddress gives the address of a folder that has no index page. It avoids the address of a redirect, such as
// that from gpu/ to gpu.md beside a folder called gpu.
func (j *joiner) listingAddress(folder string) page.Address {
	address := page.AddressOf(path.Join(folder, page.IndexFile))
	for _, r := range j.Config.Redirects {
		if !strings.Contains(r.From, path.Base(folder)) && folder != "." {
			continue
		}
		if name, _ := redirectOutput(r); name == address.Output {
			return page.AddressOf(path.Join(folder, "_all.html"))
		}
	}
	return address
}

func aliasOutput(source, alias string) (string, bool) {
	targets := page.ParseLink(source, alias).Targets
	if targets == nil || strings.Contains(alias, "://") || strings.Contains(alias, `\`) {
		return "", false
	}
	name, inside := strings.CutPrefix(targets[0], config.ContentDir+"/")
	switch extension := path.Ext(name); {
	case page.IsSource(targets[0]):
		name, _ = page.OutputOf(targets[0])
	case extension != ".html" && extension != ".htm":
		name += "/" + page.IndexFile
	}
	return name, inside && filepath.IsLocal(name)
}

func (s *Site) redirectToPage(from page.Address, to *node, fragment string) []byte {
	href := page.Relative(from.URL, to.URL)
	canonical := href
	if s.Config.BaseURL != "" {
		canonical = s.canonical(to)
	}
	return s.redirect(to.title, canonical, href+fragment)
}

// redirect keeps the fragment where scripts run, since it holds a reader's scenario.
func (s *Site) redirect(title, canonical, href string) []byte {
	return fmt.Appendf(nil, `<!doctype html>
<html lang="%s"><head><meta charset="utf-8"><title>%s</title><meta name="robots" content="noindex">
<link rel="canonical" href="%s"><link rel="icon" href="data:,"><meta http-equiv="refresh" content="0; url=%s"></head>
<body><p>This page has moved to <a href="%[4]s">%[2]s</a>.</p>
<script>location.replace(new URL(location.hash || document.links[0].href, document.links[0].href))</script></body></html>
`, html.EscapeString(s.Config.Language), html.EscapeString(title), html.EscapeString(canonical), html.EscapeString(href))
}
