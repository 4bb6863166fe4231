package site

import (
	"slices"
	"strings"
	"sync"

	"github.com/shardbook/shardbook/analyses/diag"
	"github.com/shardbook/shardbook/analyses/param"
	"github.com/shardbook/shardbook/generator/figure"
	"github.com/shardbook/shardbook/generator/internal/analysis"
	"github.com/shardbook/shardbook/generator/internal/compare"
	"github.com/shardbook/shardbook/generator/internal/markdown"
	"github.com/shardbook/shardbook/generator/internal/output"
	"github.com/shardbook/shardbook/generator/internal/search"
)

const searchFolder = "assets/search/"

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
		for _, a := range n.page.Analyses {
			if a.Outcome != nil && a.Frame.ID != "" {
				candidates = append(candidates, compare.Candidate{
					ID: a.Frame.ID, Title: a.Frame.Title, PageTitle: n.title, Folder: n.page.Folder,
					Tags: n.page.Meta.Tags, URL: n.URL + "#" + a.Frame.DOMID, Outcome: a.Outcome,
				})
			}
		}
	}
	return candidates
}

func (s *Site) searchFiles() (files []output.File) {
	var pages []search.Page
	for n := s.home; n != nil; n = n.next {
		var folders []string
		for above := n.parent; above != nil && above != s.home; above = above.parent {
			folders = append(folders, above.title)
		}
		slices.Reverse(folders)
		found := search.Page{URL: n.URL, Title: n.title, Folder: strings.Join(folders, " › ")}
		if n.page != nil {
			found.Tags, found.Sections = n.page.Meta.Tags, n.page.Body.Sections
			if description := n.page.Meta.Description; description != "" {
				found.Sections = append([]markdown.Section{{Text: description}}, found.Sections...)
			}
			for _, a := range n.page.Analyses {
				found.Terms = append(found.Terms, searchTerms(a)...)
			}
		}
		pages = append(pages, found)
	}
	for _, file := range search.Index(pages) {
		files = append(files, output.File{Path: file.Path, Make: func() ([]byte, error) { return file.Content, nil }})
	}
	return files
}

// searchTerms gives a directive's names and parameters, inherited ones and defaults included.
func searchTerms(a *analysis.Analysis) []string {
	terms := []string{a.Frame.Engine, a.Frame.ID, a.Frame.Title}
	if a.Outcome == nil {
		return terms
	}
	for _, entry := range a.Outcome.Given {
		if a.Directive.Engine.Params.Find(entry.Key).Kind == param.Paths {
			continue
		}
		for _, item := range param.List(entry.Value) {
			if text, ok := param.Scalar(item); ok {
				terms = append(terms, entry.Key+"="+text)
			}
			if word, ok := item.(string); ok {
				terms = append(terms, word)
			}
		}
	}
	return terms
}
