package site

import (
	"slices"
	"strconv"
	"strings"

	"github.com/shardbook/shardbook/analyses/param"
	"github.com/shardbook/shardbook/generator/internal/analysis"
	"github.com/shardbook/shardbook/generator/internal/markdown"
	"github.com/shardbook/shardbook/generator/internal/output"
	"github.com/shardbook/shardbook/generator/internal/search"
)

const searchFolder = "assets/search/"

func (s *Site) searchFiles() (files []output.File) {
	var pages []search.Page
	for n := s.home; n != nil; n = n.next {
		_, placed := s.place(n)
		if n.page == nil && s.nav != nil && placed == n { // the listing of a folder that nav does not use
			continue
		}
		var folders []string
		for above := placed.parent; above != nil && above.parent != nil; above = above.parent {
			folders = append(folders, above.title)
		}
		slices.Reverse(folders)
		found := search.Page{URL: n.URL, Title: n.title, Folder: strings.Join(folders, " › ")}
		if n.page != nil {
			found.Tags, found.Sections, found.Definitions = n.page.Meta.Tags, n.page.Body.Sections, n.page.Definitions
			if description := n.page.Meta.Description; description != "" {
				found.Sections = append([]markdown.Section{{Text: description}}, found.Sections...)
			}
			for i, a := range n.page.Analyses {
				found.Analyses = append(found.Analyses, search.Analysis{ID: a.Frame.DOMID, Title: n.page.TitleOf(i), Terms: searchTerms(a)})
			}
		}
		pages = append(pages, found)
	}
	for _, file := range search.Index(pages) {
		files = append(files, output.File{Path: file.Path, Make: output.Fixed(file.Content)})
	}
	return files
}

// searchTerms gives a directive's names and parameters, inherited ones and defaults included.
func searchTerms(a *analysis.Analysis) []string {
	terms := slices.DeleteFunc([]string{a.Frame.Engine, a.Frame.ID}, func(term string) bool { return term == "" })
	if a.Outcome == nil {
		return terms
	}
	for _, entry := range a.Outcome.Given {
		if a.Directive.Engine.Params.Find(entry.Key).Kind == param.Paths {
			continue
		}
		for _, item := range param.List(entry.Value) {
			if text, ok := param.Scalar(shortened(item)); ok && text != "" {
				terms = append(terms, entry.Key+"="+text)
			}
		}
	}
	return terms
}

// shortened rounds a number that has more digits than anyone types, such as one that another directive computed.
func shortened(value any) any {
	const mostTyped, kept = 8, 4
	number, isFloat := value.(float64)
	round := func(digits int) float64 {
		rounded, _ := strconv.ParseFloat(strconv.FormatFloat(number, 'g', digits, 64), 64) // it was just written
		return rounded
	}
	if !isFloat || round(mostTyped) == number || number == float64(int64(number)) {
		return value
	}
	return round(kept)
}
