// Package search writes a site's search index as scripts, which load without a server.
//
// There are three kinds of file. Term files hold ranges of the sorted vocabulary, each term with
// the documents that have it. Text files hold the documents, for titles and snippets. Both are
// small and named by their content, so a query loads few bytes and no cache can mix two builds.
// The entry file, at a fixed path, lists them. themes/default/scripts/search reads all three.
package search

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/shardbook/shardbook/generator/internal/markdown"
	"github.com/shardbook/shardbook/generator/internal/parallel"
)

// A Page is the searchable content of one page.
type Page struct {
	URL      string // escaped, from the site's root
	Title    string
	Folder   string // such as "Training › Attention"
	Tags     []string
	Sections []markdown.Section
	Analyses []Analysis
	// Definitions are found by their whole name, and open at their row.
	Definitions []markdown.Definition
}

// An Analysis is the searchable content of a directive.
type Analysis struct {
	ID, Title string   // the figure's
	Terms     []string // words and pairs: "schedule", "tp=8"
}

// A File is part of the index.
type File struct {
	Path    string // from the site's root
	Content []byte
}

const (
	folder    = "assets/search/"
	entryName = "index"
)

// entry is the content of the entry file.
type entry struct {
	Documents  int      `json:"documents"`
	Continued  []int    `json:"continued"` // the documents that are further parts of a long page
	TermFiles  []string `json:"termFiles"`
	FirstTerms []string `json:"firstTerms"` // of each term file
	TextFiles  []string `json:"textFiles"`
	TextCounts []int    `json:"textCounts"` // how many documents each text file has
}

// Index gives the files of the index, sorted by path. Pages that rank equally keep their order.
func Index(pages []Page) []File {
	e := entry{Continued: []int{}, TermFiles: []string{}, FirstTerms: []string{}, TextFiles: []string{}, TextCounts: []int{}}
	divided := make([][]document, len(pages))
	_ = parallel.Each(context.Background(), len(pages), func(i int) { divided[i] = divide(&pages[i]) }) // which is never cancelled
	documents := make([]document, 0, len(pages))
	for _, parts := range divided {
		for part, d := range parts {
			if part > 0 {
				e.Continued = append(e.Continued, len(documents))
			}
			documents = append(documents, d)
		}
	}
	e.Documents = len(documents)

	// Inverting uses every core. Packing the terms uses one, so the text is packed at that time.
	ranges := invert(documents, runtime.GOMAXPROCS(0))
	var textFiles []File
	var text sync.WaitGroup
	text.Go(func() { textFiles = e.addText(documents) })
	termFiles := e.addTerms(mergeAll(ranges))
	text.Wait()

	files := append(slices.Concat(termFiles, textFiles), script(entryName, encode(e)))
	slices.SortFunc(files, func(a, b File) int { return strings.Compare(a.Path, b.Path) })
	return slices.CompactFunc(files, func(a, b File) bool { return a.Path == b.Path })
}

// encode gives JSON in which no character could end a script.
func encode(value any) []byte {
	data, _ := json.Marshal(value) // strings and integers always encode
	return data
}

// script wraps data so that loading it leaves it in a table under its name.
func script(name string, data []byte) File {
	opening := `(self.shardbookSearchFiles??={})["` + name + `"]=`
	return File{Path: folder + name + ".js", Content: slices.Concat([]byte(opening), data, []byte("\n"))}
}

// listFile makes a file, named by its content, of JSON values that each follow a comma. It modifies values.
func listFile(values []byte) (name string, file File) {
	values[0] = '['
	values = append(values, ']')
	sum := sha256.Sum256(values)
	name = hex.EncodeToString(sum[:6])
	return name, script(name, values)
}
