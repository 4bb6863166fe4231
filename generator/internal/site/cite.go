package site

import (
	"errors"
	"slices"
	"strings"

	"github.com/shardbook/shardbook/generator/internal/page"
)

// citeAcross gives the pages with the values that they take from one another. Only directives
// are cited, never prose, so there can be no cycle.
func (j *joiner) citeAcross(pages []*page.Page) []*page.Page {
	if !slices.ContainsFunc(pages, (*page.Page).CitesOthers) {
		return pages
	}
	whole := slices.Clone(pages)
	for i, p := range pages {
		if p.CitesOthers() {
			whole[i] = p.Citing(func(destination string) (*page.Page, error) {
				return j.citedPage(pages, page.ParseLink(p.Source, destination))
			})
		}
	}
	return whole
}

func (j *joiner) citedPage(pages []*page.Page, link page.Link) (*page.Page, error) {
	for _, name := range link.Targets {
		at, found := slices.BinarySearchFunc(pages, name, func(p *page.Page, name string) int { return strings.Compare(p.Source, name) })
		if found && pages[at].Body == nil {
			return nil, errors.New(name + " is a draft, and is not published")
		} else if found {
			return pages[at], nil
		}
	}
	return nil, errors.New(j.explainMissing(link.Targets[0]))
}
