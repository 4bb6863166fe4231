package site

import (
	"sync"

	"github.com/shardbook/shardbook/analyses/diag"
	"github.com/shardbook/shardbook/generator/figure"
	"github.com/shardbook/shardbook/generator/internal/analysis"
	"github.com/shardbook/shardbook/generator/internal/compare"
)

func (j *joiner) answerComparisons() {
	candidates := sync.OnceValue(j.candidates)
	for _, n := range j.pages {
		for i, a := range n.page.Analyses {
			if a.Compare == nil {
				continue
			}
			answer, problems := j.answer(n, i, candidates(), func(url string) string { return j.href(n, url) })
			j.report(problems...)
			if n.compared == nil {
				n.compared = map[int]figure.Markup{}
			}
			n.compared[i] = answer
		}
	}
}

// answer gives the figure of one of a page's analyses, which is a compare block.
func (s *Site) answer(n *node, i int, candidates []compare.Candidate, href func(url string) string) (figure.Markup, diag.List) {
	a := n.page.Analyses[i]
	view, problems := a.Compare.Answer(candidates, compare.Place{
		Folder:    n.page.Folder,
		HasFolder: func(folder string) bool { return s.folders[folder] != nil },
		Href:      href,
	})
	problems = n.page.Place(i, a.Written.Locate(problems, a.Line))
	if view == nil {
		return analysis.Failure(a.Frame, problems, ""), problems
	}
	return figure.Render(view, a.Frame), problems
}

func (s *Site) candidates() (candidates []compare.Candidate) {
	for n := s.home; n != nil; n = n.next {
		if n.page == nil {
			continue
		}
		for i, a := range n.page.Analyses {
			if a.Outcome != nil && a.Frame.ID != "" {
				candidates = append(candidates, compare.Candidate{
					ID: a.Frame.ID, Title: n.page.TitleOf(i), PageTitle: n.title, Folder: n.page.Folder,
					Tags: n.page.Meta.Tags, URL: n.URL + "#" + a.Frame.DOMID, Outcome: a.Outcome,
				})
			}
		}
	}
	return candidates
}
