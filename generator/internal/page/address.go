package page

import (
	"net/url"
	"path"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/shardbook/shardbook/generator/internal/config"
)

// IndexFile is the page that a folder's address leads to.
const IndexFile = "index.html"

const contentPrefix = config.ContentDir + "/"

// An Address is a path in the built site, in each of the forms that are needed.
type Address struct {
	Output string // a/my plan.html
	URL    string // a/my%20plan.html
	Folded string // equal for paths that macOS or Windows cannot distinguish
}

// AddressOf gives the address of an output file.
func AddressOf(output string) Address {
	return Address{Output: output, URL: Escape(output), Folded: Fold(output)}
}

// Escape writes a path for use in a URL.
func Escape(name string) string {
	// A colon would make a relative URL look like one with a scheme.
	return strings.ReplaceAll((&url.URL{Path: name}).EscapedPath(), ":", "%3A")
}

// Fold gives the form in which names that differ only in case or Unicode composition are equal.
func Fold(name string) string { return strings.ToLower(norm.NFC.String(name)) }

// IsSource reports whether a path from the site's root is a page.
func IsSource(name string) bool {
	extension := path.Ext(name)
	return strings.HasPrefix(name, contentPrefix) && (strings.EqualFold(extension, ".md") || strings.EqualFold(extension, ".markdown"))
}

func stem(name string) string { return strings.TrimSuffix(path.Base(name), path.Ext(name)) }

// OutputOf gives the file that a page becomes, and whether that is its folder's index.
func OutputOf(source string) (output string, isIndex bool) {
	folder := path.Dir(strings.TrimPrefix(source, contentPrefix))
	switch strings.ToLower(stem(source)) {
	case "_index", "index", "readme":
		return path.Join(folder, IndexFile), true
	}
	return path.Join(folder, stem(source)+".html"), false
}

// A Link is a parsed link destination.
type Link struct {
	// Targets are the paths from the site's root that it may mean, likeliest first. A link within the page has none.
	Targets  []string
	Suffix   string // the query and fragment, as written
	Fragment string // decoded
	// InRepository marks a first target that exists, but outside content/ and static/. Only a page with an Origin looks there.
	InRepository bool
}

// ParseLink reads a destination written in a source file.
func ParseLink(source, destination string) Link {
	var link Link
	if i := strings.IndexAny(destination, "?#"); i >= 0 {
		destination, link.Suffix = destination[:i], destination[i:]
	}
	_, fragment, _ := strings.Cut(link.Suffix, "#")
	fragment, _, _ = strings.Cut(fragment, ":~:") // the rest is text for the browser to find
	link.Fragment = decode(fragment)
	if destination == "" {
		return link
	}
	spellings := []string{decode(destination)}
	if spellings[0] != destination { // a file may really be called 50%25.md
		spellings = append(spellings, destination)
	}
	for _, name := range spellings {
		if name[0] == '/' { // from the top of the site or, as on GitHub, of the repository
			link.Targets = append(link.Targets, path.Join(config.ContentDir, name), path.Clean(name)[1:])
		} else {
			link.Targets = append(link.Targets, path.Join(path.Dir(source), name))
		}
	}
	return link
}

func decode(text string) string {
	if decoded, err := url.PathUnescape(text); err == nil {
		return decoded
	}
	return text
}

// Relative gives the shortest way from one URL to another, both given from the site's root.
func Relative(from, to string) string {
	shared := 0
	for i := 0; i < min(len(from), len(to)) && from[i] == to[i]; i++ {
		if from[i] == '/' {
			shared = i + 1
		}
	}
	return strings.Repeat("../", strings.Count(from[shared:], "/")) + to[shared:]
}
