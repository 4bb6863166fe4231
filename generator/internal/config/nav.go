package config

import (
	"net/url"
	"strings"

	"github.com/shardbook/shardbook/analyses/diag"
	"github.com/shardbook/shardbook/analyses/param"
)

// A NavEntry is an item of nav: a section, or else the path of a page or folder in content/, or a web address.
type NavEntry struct {
	Title   string // empty for a page or folder that keeps its own
	Path    string
	Entries []NavEntry
}

// A Redirect leads from an old address to a page in content/ or a web address.
type Redirect struct{ From, To string }

// IsWebAddress reports whether a link is a web address rather than a path.
func IsWebAddress(text string) bool {
	address, err := url.Parse(text)
	return err == nil && (isWeb(address) || address.Scheme == "mailto")
}

const navForms = `write a page as "a.md" or { "Title" = "a.md" }, and a section as { "Title" = ["a.md", "b.md"] }`

func readNav(written any) (entries []NavEntry, problems diag.List) {
	for _, item := range param.List(written) {
		titled, isTable := item.(param.Table)
		if !isTable {
			titled = param.Table{{Value: item}}
		}
		if len(titled) != 1 {
			problems = append(problems, diag.Key("nav", "an entry of nav must have one title, and %s has %d; %s", param.Format(item), len(titled), navForms))
			continue
		}
		entry := NavEntry{Title: strings.TrimSpace(titled[0].Key)}
		entry.Path, _ = titled[0].Value.(string)
		if inside, isList := titled[0].Value.([]any); isList && entry.Title != "" && len(inside) > 0 {
			var more diag.List
			entry.Entries, more = readNav(inside)
			problems = append(problems, more...)
		} else if entry.Path == "" {
			problems = append(problems, diag.Key("nav", "%s is not an entry of nav; %s", param.Format(item), navForms))
		}
		if entry.Path != "" || entry.Entries != nil {
			entries = append(entries, entry)
		}
	}
	return entries, problems
}

func (s *Site) setNav(written any) (problems diag.List) {
	s.Nav, problems = readNav(written)
	return problems
}

func (s *Site) setRedirects(written param.Table) (problems diag.List) {
	for _, entry := range written {
		if to, _ := entry.Value.(string); Keys.Find(entry.Key) != nil && !strings.Contains(to, ".md") {
			problems = append(problems, diag.Entry("redirects", entry.Key, "%q comes after [redirects], so it is part of that table; move it above the first [table]", entry.Key))
		} else if to == "" {
			problems = append(problems, diag.Entry("redirects", entry.Key, `write a redirect as "old/address/" = "new/page.md", with both sides in quotes`))
		} else {
			s.Redirects = append(s.Redirects, Redirect{From: entry.Key, To: to})
		}
	}
	return problems
}

// NavWarning gives a warning the line of site.toml on which nav has a path.
func (s *Site) NavWarning(path, format string, args ...any) diag.Diagnostic {
	nav, _ := s.written.Find("nav")
	for i, line := range strings.Split(s.Text, "\n") {
		if i+1 >= nav.Line && (strings.Contains(line, `"`+path+`"`) || strings.Contains(line, "'"+path+"'")) {
			return diag.At(File, i+1, format, args...).AsWarning()
		}
	}
	return diag.At(File, nav.Line, format, args...).AsWarning()
}
