package site

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"errors"
	"io"
	"mime"
	"net/http"
	"path"
	"slices"
	"strings"

	"github.com/shardbook/shardbook/analyses/diag"
	"github.com/shardbook/shardbook/generator/internal/config"
	"github.com/shardbook/shardbook/generator/internal/theme"
)

// Standalone writes the page with that source as one file. Its images go inside it, and its other links lead to the
// published site if base_url says where that is. It warns of the links that will not work, which is all of them if the
// page is not part of that site.
func (s *Site) Standalone(source string, loose bool) ([]byte, diag.List, error) {
	at := slices.IndexFunc(s.pages, func(n *node) bool { return n.page.Source == source })
	if at < 0 {
		return nil, nil, diag.At(source, 0, "is not a page of the site; pages are the Markdown files in %s/", config.ContentDir)
	}
	n := s.pages[at]
	var failed error
	inline := func(e *entry) string {
		url, err := dataURL(e)
		failed = errors.Join(failed, err)
		return url
	}
	embedded := map[*entry]bool{}
	for i, to := range n.links {
		embedded[to.entry] = embedded[to.entry] || to.entry != nil && n.page.Body.Links[i].Embedded
	}
	alone := *n
	compared, warnings := s.comparedOutward(n)
	alone.compared = compared
	p := s.layout(&alone, func(to target) string {
		if embedded[to.entry] {
			return inline(to.entry)
		}
		return s.outward(n, to.url)
	})
	identity := s.identity
	identity.Logo, p.Site, p.Kind = "", &identity, theme.KindPage
	var parts [][]byte
	for i := range n.page.Analyses {
		for _, part := range alone.figure(i).Parts {
			parts = append(parts, part.Content)
		}
	}
	var html bytes.Buffer
	err := s.theme.Standalone(&html, p, parts)
	return html.Bytes(), append(warnings, s.deadLinks(n, embedded, loose)...), errors.Join(failed, err)
}

func dataURL(e *entry) (string, error) {
	file, err := e.Open()
	if err != nil {
		return "", err
	}
	defer file.Close()
	content, err := io.ReadAll(file)
	kind, _, _ := strings.Cut(cmp.Or(mime.TypeByExtension(path.Ext(e.Path)), http.DetectContentType(content)), ";")
	return "data:" + kind + ";base64," + base64.StdEncoding.EncodeToString(content), err
}

// A Publication is a source file, or part of one, that ships with the site.
type Publication struct {
	Source string `json:"source"`
	Output string `json:"output"`
	// For a directive that reads data: its line, the files, and the columns that its controls publish.
	// Without columns, only the charts and tables shown ship.
	Line    int      `json:"line,omitempty"`
	Data    []string `json:"data,omitempty"`
	Columns []string `json:"columns,omitempty"`
	// Statistics names the columns whose minimum, maximum and other statistics ship, as values.
	Statistics []string `json:"statistics,omitempty"`
}

// Published lists the author's files and data that the site publishes.
func (s *Site) Published() (published []Publication) {
	for _, e := range s.sortedEntries() {
		if e.Copy != "" {
			published = append(published, Publication{Source: e.origin, Output: e.Path})
		}
		if e.node == nil || e.node.page == nil {
			continue
		}
		published = append(published, Publication{Source: e.origin, Output: e.Path})
		for _, included := range e.node.page.Body.Includes {
			published = append(published, Publication{Source: included, Output: e.Path})
		}
		for _, a := range e.node.page.Analyses {
			analysed := Publication{Source: e.origin, Output: e.Path, Line: a.Line, Columns: a.Columns}
			for _, read := range a.Reads {
				if read.Open && read.Stamp.Size > 0 && !slices.Contains(analysed.Data, read.Name) {
					analysed.Data = append(analysed.Data, read.Name)
				}
			}
			if analysed.Data != nil && a.Outcome != nil {
				analysed.Statistics = a.Outcome.Answer.Summarised
				published = append(published, analysed)
			}
		}
	}
	return published
}
