// Package generator turns a site's sources into a static site. It serves the shardbook command,
// and is not for outside use.
//
// A build goes through these packages, under internal/:
//
//  1. config reads site.toml, and sources lists the files.
//  2. page compiles each Markdown file, with analysis running its directives through the cache.
//  3. site joins the pages: folders, tags, links, comparisons, search.
//  4. theme lays out each page, and output writes those that changed.
//
// workspace holds steps 1 and 2 in memory, so that a preview repeats them only for what changed.
package generator

import (
	"fmt"
	"strings"
	"time"

	"github.com/shardbook/shardbook/analyses/diag"
	"github.com/shardbook/shardbook/analyses/units"
	"github.com/shardbook/shardbook/generator/internal/cache"
	"github.com/shardbook/shardbook/generator/internal/config"
	"github.com/shardbook/shardbook/generator/internal/library"
	"github.com/shardbook/shardbook/generator/internal/printout"
	"github.com/shardbook/shardbook/generator/internal/site"
	"github.com/shardbook/shardbook/generator/internal/workspace"
	"github.com/shardbook/shardbook/generator/progress"
)

// Options say which site to work on, and how.
type Options struct {
	Root    string // the site's folder; empty for the nearest at or above the current one
	Out     string // empty for public/ in the site
	BaseURL string // replaces base_url

	Drafts    bool
	Strict    bool // warnings fail
	KeepGoing bool // write the site despite errors
	NoCache   bool
	Poll      bool // poll for changes, where the file system sends no events

	Meter *progress.Meter
	// Counted, if set, gets the number of pages before the first one is compiled.
	Counted func(pages int)
}

// A Summary is the outcome of one pass over a site.
type Summary struct {
	Pages, Analyses, CacheHits int
	Elapsed                    time.Duration
	Problems                   diag.List // sorted
	Failed                     bool
	// Written says that the output holds the whole site, and Partial that a failure left it with only a part.
	Written, Partial bool
	Notes            []string // what the user should know, though nothing is wrong with the site
}

// Counts gives the pages, analyses, cache hits and time in words.
func (s Summary) Counts() string {
	analyses := strings.Replace(units.Count(s.Analyses, "analysis"), "analysiss", "analyses", 1)
	elapsed := fmt.Sprintf("%d ms", s.Elapsed.Milliseconds())
	if s.Elapsed >= time.Second {
		elapsed = fmt.Sprintf("%.1f s", s.Elapsed.Seconds())
	}
	return fmt.Sprintf("%s, %s, %s, in %s", units.Count(s.Pages, "page"), analyses, units.Count(s.CacheHits, "cache hit"), elapsed)
}

// Err gives the problems as an error if the pass failed.
func (s Summary) Err() error {
	if s.Failed {
		return s.Problems
	}
	return nil
}

// CheckBaseURL refuses what cannot be the address of a site.
func CheckBaseURL(address string) error { return config.CheckBaseURL(address) }

// Printable keeps control characters in text from a site or its data from reaching the terminal.
func Printable(text string) string { return printout.Printable(text) }

// workspaceOptions finds the site.
func (o Options) workspaceOptions() (workspace.Options, error) {
	root, err := config.Find(o.Root)
	return o.workspaceAt(root), err
}

func (o Options) workspaceAt(root string) workspace.Options {
	opened := workspace.Options{Root: root, BaseURL: o.BaseURL, Drafts: o.Drafts, Meter: o.Meter, Counted: o.Counted, Libraries: library.NewStore(cache.Dir())}
	if !o.NoCache {
		opened.Cache = cache.Open(cache.Dir())
	}
	return opened
}

func (o Options) summarise(built *site.Site, hits int) Summary {
	summary := Summary{CacheHits: hits}
	summary.Pages, summary.Analyses = built.Counts()
	o.judge(&summary, built.Problems)
	return summary
}

// judge adds problems to a summary, and decides whether they fail it.
func (o Options) judge(summary *Summary, problems diag.List) {
	summary.Problems = append(summary.Problems[:len(summary.Problems):len(summary.Problems)], problems...).Sorted()
	summary.Failed = summary.Problems.Errors() > 0 || o.Strict && len(summary.Problems) > 0
}
