package page

import (
	"regexp"
	"slices"
	"strings"

	"github.com/shardbook/shardbook/generator/internal/analysis"
)

// readerSetting is one of a reader's changes in a shared link, such as #memory&base.tp=4&~2.pp=2.
var readerSetting = regexp.MustCompile(`^([^.=]+)\.\w+=`)

func (p *Page) hasAnchor(id string) bool {
	return slices.Contains(p.Body.Anchors, id) || slices.ContainsFunc(p.Analyses, func(a *analysis.Analysis) bool { return a.Frame.DOMID == id })
}

// Answers reports whether a link's fragment means something on this page: an anchor, the id of
// a directive, or a reader's changes to its directives.
func (p *Page) Answers(link *Link) bool {
	if p.hasAnchor(link.Fragment) || analysis.Find(p.Analyses, link.Fragment) != nil {
		return true
	}
	_, written, _ := strings.Cut(link.Suffix, "#")
	for piece := range strings.SplitSeq(written, "&") {
		if setting := readerSetting.FindStringSubmatch(piece); setting == nil {
			if !p.hasAnchor(decode(piece)) {
				return false
			}
		} else if id := decode(setting[1]); !strings.HasPrefix(id, "~") && analysis.Find(p.Analyses, id) == nil {
			return false
		}
	}
	return true
}

// SuffixFor gives a link's query and fragment, with the id of a directive changed to that of its figure.
func (p *Page) SuffixFor(link *Link) string {
	if a := analysis.Find(p.Analyses, link.Fragment); a != nil && !p.hasAnchor(link.Fragment) {
		query, _, _ := strings.Cut(link.Suffix, "#")
		return query + "#" + a.Frame.DOMID
	}
	return link.Suffix
}
