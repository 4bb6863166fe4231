// Package site joins compiled pages into a whole: folders, tags, links, comparisons and the list
// of output files, each of which is rendered only when asked for.
//
// Joining is cheap and starts from nothing every time, which is why a rebuild in a preview
// cannot differ from a clean build.
package site

import (
	"cmp"
	"hash/maphash"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/shardbook/shardbook/analyses/diag"
	"github.com/shardbook/shardbook/generator/internal/config"
	"github.com/shardbook/shardbook/generator/internal/output"
	"github.com/shardbook/shardbook/generator/internal/page"
	"github.com/shardbook/shardbook/generator/internal/sources"
	"github.com/shardbook/shardbook/generator/internal/theme"
)

// NotFoundFile is what hosts serve for an address that does not exist.
const NotFoundFile = "404.html"

// Input is what a site is made of.
type Input struct {
	Config *config.Site
	Theme  *theme.Theme
	Tree   *sources.Tree // used only until Join returns
	Pages  []*page.Page  // by source path
	// Problems are those of the whole site, such as site.toml's.
	Problems diag.List
	// Committed has the day of each source's last commit, if the site shows it.
	Committed map[string]string
}

// A Site is one version of the built site. It is safe for concurrent use.
type Site struct {
	Config   *config.Site
	Problems diag.List // all of them, sorted

	theme    *theme.Theme
	identity theme.Site
	needs    theme.Needs
	home     *node
	pages    []*node // those with a source file, by its path
	bySource map[string]*node
	folders  map[string]*node // by path from content/
	entries  map[string]*entry
	tagIndex *node // nil if no page has a tag
	search   func() []output.File

	nav       *nav // nil if the folders give the order
	committed map[string]string
}

// An entry is one output file. HTML pages have a node; the rest bring their own content.
type entry struct {
	output.File
	origin string // the source file, or else words for what makes it
	node   *node
	// leadsTo is the page to which a redirect leads.
	leadsTo *node
}

// A joiner holds what is needed only while a site is put together.
type joiner struct {
	*Site
	tree     *sources.Tree
	drafts   map[string]bool
	byFold   func() map[string]string   // source files by folded name
	siblings func() map[string][]string // their names by folder
	// suggestions counts the broken links for which a near name was sought.
	suggestions int
}

// Join puts a site together.
func Join(in Input) *Site {
	s := &Site{
		Config: in.Config, Problems: slices.Clone(in.Problems), theme: in.Theme, committed: in.Committed,
		bySource: make(map[string]*node, len(in.Pages)),
		folders:  map[string]*node{}, entries: make(map[string]*entry, len(in.Pages)+len(in.Pages)/8),
	}
	s.identity = theme.Site{Title: in.Config.Title, Description: in.Config.Description, Language: in.Config.Language, RepoURL: in.Config.RepoURL}
	s.search = sync.OnceValue(s.searchFiles)
	j := &joiner{Site: s, tree: in.Tree, drafts: map[string]bool{}}
	j.byFold, j.siblings = sync.OnceValue(j.foldSources), sync.OnceValue(j.listSiblings)

	j.addStatic()
	j.addPages(j.citeAcross(in.Pages))
	j.addNav()
	j.addTags()
	j.addAliases()
	j.addSiteFiles()
	j.resolveLogo()
	j.resolveLinks()
	j.answerComparisons()
	j.addAssets()
	j.checkFolders()
	s.Problems = s.Problems.Sorted()
	j.shareErrors()
	return s
}

func (j *joiner) report(problems ...diag.Diagnostic) { j.Problems = append(j.Problems, problems...) }

// shareErrors chooses the errors to show above each page's text. These are the errors that none of its directives
// shows, and errors in presets, which may make its numbers wrong.
func (j *joiner) shareErrors() {
	var ofPresets diag.List
	for _, problem := range j.Problems {
		if problem.Warning {
			continue
		}
		if n := j.bySource[problem.File]; n != nil && !n.page.InDirective(problem.Line) {
			n.errors = append(n.errors, problem)
		} else if problem.File == config.File && len(problem.Key) > 0 && problem.Key[0] == "presets" {
			ofPresets = append(ofPresets, problem)
		}
	}
	for i := 0; ofPresets != nil && i < len(j.pages); i++ {
		if n := j.pages[i]; n.page.Inherits() {
			n.errors = append(n.errors, ofPresets...)
		}
	}
}

// claim adds an output file, unless another source has its name, which is an error.
func (j *joiner) claim(address page.Address, e *entry) bool {
	e.Path = address.Output
	first := j.entries[address.Folded]
	switch {
	case output.Reserved(e.Path):
		j.blame(e.origin+" would make "+e.Path+", which is reserved; rename it", e)
	case first == nil:
		j.entries[address.Folded] = e
		return true
	case first.origin == e.origin && first.Path == e.Path:
		return true
	case first.Path == e.Path:
		j.reportClash(first, e, "both make "+e.Path+"; rename or remove one")
	default:
		j.reportClash(first, e, "make "+first.Path+" and "+e.Path+", which differ only in case and so are one file on macOS and Windows; rename one")
	}
	return false
}

func (j *joiner) reportClash(first, second *entry, how string) {
	j.blame(first.origin+" and "+second.origin+" "+how, first, second)
}

// blame reports an error in the last of the entries that has a source file.
func (j *joiner) blame(message string, entries ...*entry) {
	problem := diag.Diagnostic{Message: message}
	for _, e := range entries {
		source := strings.TrimPrefix(e.origin, aliasOrigin)
		if _, isSource := j.tree.Files[source]; isSource {
			problem.File, problem.Line = source, 1
		}
	}
	j.report(problem)
}

// offer adds a generated file, unless the site has its own file of that name.
func (j *joiner) offer(address page.Address, e *entry) {
	if taken := j.entries[address.Folded]; taken == nil || taken.Path != address.Output {
		j.claim(address, e)
	}
}

// checkFolders finds a file that has the name of another's folder.
func (j *joiner) checkFolders() {
	inFolder := map[string]*entry{}
	for name, e := range j.entries {
		if folder := name[:max(0, strings.LastIndexByte(name, '/'))]; inFolder[folder] == nil || e.Path < inFolder[folder].Path {
			inFolder[folder] = e
		}
	}
	for folder, e := range inFolder {
		for ; folder != "." && folder != ""; folder = path.Dir(folder) {
			if file := j.entries[folder]; file != nil {
				j.reportClash(file, e, "need "+file.Path+" to be both a file and a folder; rename one")
			}
		}
	}
}

var versionSeed = maphash.MakeSeed()

// copied gives the entry that publishes a source file as it is.
func (j *joiner) copied(source string) *entry {
	stamp := j.tree.Files[source]
	e := &entry{origin: source, File: output.File{Copy: j.tree.Path(source)}}
	if stamp.Settled {
		e.Version = func() uint64 { return maphash.Comparable(versionSeed, stamp) }
	}
	return e
}

func made(origin string, content []byte) *entry {
	return &entry{origin: origin, File: output.File{Make: output.Fixed(content)}}
}

func (j *joiner) addStatic() {
	var static []string
	for name := range j.tree.Files {
		if strings.HasPrefix(name, config.StaticDir+"/") {
			static = append(static, name)
		}
	}
	slices.Sort(static)
	for _, name := range static {
		j.claim(page.AddressOf(name[len(config.StaticDir)+1:]), j.copied(name))
	}
	for name, problem := range j.tree.Refused {
		// A folder may hold pages. Other files in content/ are private, so their problems are reported only where they are
		// used.
		if !strings.HasPrefix(name, config.ContentDir+"/") || page.IsSource(name) || j.tree.IsFolder(name) {
			j.report(problem)
		} else if path.Ext(name) == "" {
			j.report(problem.AsWarning())
		}
	}
}

func (s *Site) file(e *entry) output.File {
	if e.node == nil {
		return e.File
	}
	return output.File{
		Path:    e.Path,
		Make:    func(html []byte) ([]byte, error) { return s.render(html, e.node) },
		Version: func() uint64 { return s.version(e.node) },
	}
}

func (s *Site) sortedEntries() []*entry {
	return slices.SortedFunc(maps.Values(s.entries), func(a, b *entry) int { return cmp.Compare(a.Path, b.Path) })
}

// Files lists every file of the site.
func (s *Site) Files() []output.File {
	files := slices.Clone(s.search())
	for _, e := range s.sortedEntries() {
		files = append(files, s.file(e))
	}
	return files
}

// Find gives the file at a path, matching its case exactly as hosts do.
func (s *Site) Find(name string) (output.File, bool) {
	if e := s.entries[page.Fold(name)]; e != nil && e.Path == name {
		return s.file(e), true
	}
	if strings.HasPrefix(name, searchFolder) {
		if i := slices.IndexFunc(s.search(), func(f output.File) bool { return f.Path == name }); i >= 0 {
			return s.search()[i], true
		}
	}
	return output.File{}, false
}

// Errors gives the errors to show on the page at a path: its own, and those that belong to no page.
func (s *Site) Errors(name string) (errors diag.List) {
	for _, problem := range s.Problems {
		shownOn, _ := page.OutputOf(problem.File)
		if !problem.Warning && (shownOn == name || !page.IsSource(problem.File)) {
			errors = append(errors, problem)
		}
	}
	return errors
}

// Counts gives the number of pages that have a source, and of directives in them.
func (s *Site) Counts() (pages, analyses int) {
	for _, n := range s.pages {
		analyses += len(n.page.Analyses)
	}
	return len(s.pages), analyses
}
