// Package library obtains the browser libraries that sites ship, which are pinned here and never committed.
//
// A Store takes a library from the binary, the cache folder or npm, in that order, and checks its
// digest wherever it came from. If none has it, pages link a CDN instead.
package library

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"path"
	"slices"
)

// A Library is one version of an npm package, of which sites need a few files.
type Library struct {
	Name, Version string
	Script, Style Entry    // Style is zero for a library without one
	Licenses      []string // paths inside the package

	fonts  string // a pattern
	digest string // see Files.digest
}

// An Entry is a file that pages link.
type Entry struct {
	Path      string // inside the package
	Integrity string // for the attribute of that name, when it comes from the CDN
}

// To change a version, change it here and in themes/package.json; the tests print the new hashes.
var (
	// ECharts draws the charts.
	ECharts = &Library{
		Name: "echarts", Version: "6.1.0",
		Script:   Entry{"dist/echarts.min.js", "sha384-C2iskrW/uPW46KzOjrvJIQo4YkV8lkD+QS0CrDN18IIPIpT/g2USu8bTP3nvmIAD"},
		Licenses: []string{"LICENSE", "NOTICE", "licenses/LICENSE-d3"},
		digest:   "10282cc13cb7587e453ef3339dd05e9aca5868b52333d3cec864b864d736973f",
	}
	// KaTeX sets the math.
	KaTeX = &Library{
		Name: "katex", Version: "0.19.1",
		Script:   Entry{"dist/katex.min.js", "sha384-a1WQdjRj162i159OYq041X6I4K8NenkrI09LlPmiHg0YOb7CR+wJOraXwK9abpnE"},
		Style:    Entry{"dist/katex.min.css", "sha384-WwGtaC6ywCHxA5cstpj/3+xIZvTez8dq2IcBQaXRkenHZ7FVVq1ZROtURwfbtTlG"},
		Licenses: []string{"LICENSE"},
		fonts:    "dist/fonts/*.woff2",
		digest:   "c08af2fc7d3581b3d7c4da63824478589d9cb125e75fce9062ce59467151b466",
	}
	// Mermaid draws the diagrams. It is not in package.json, since the theme does not use its types.
	Mermaid = &Library{
		Name: "mermaid", Version: "11.17.2",
		Script:   Entry{"dist/mermaid.min.js", "sha384-EOXBFmc3gx5mb+vn0vPvvGqACToJD24hhacX5Yx+8NUUQrHIle/Qi5Bg9o3zKwW2"},
		Licenses: []string{"LICENSE"},
		digest:   "81e04e01fa0ba1f1fc10379aac6e50e28452cacd969ce8ea0a17a2c23553fabf",
	}

	all = []*Library{ECharts, KaTeX, Mermaid}
)

// All lists the libraries.
func All() []*Library { return slices.Clone(all) }

// String is the name that npm knows this version by.
func (l *Library) String() string { return l.Name + "@" + l.Version }

// Slug names the library's folder or file. It changes whenever the content does.
func (l *Library) Slug() string { return l.Name + "-" + l.Version + "." + l.digest[:10] }

// CDN is the address of an entry for sites that could not be given a copy.
func (l *Library) CDN(entry Entry) string {
	return "https://cdn.jsdelivr.net/npm/" + l.String() + "/" + entry.Path
}

func (l *Library) archiveName() string { return l.Slug() + ".tgz" }

func (l *Library) ships(name string) bool {
	isFont, _ := path.Match(l.fonts, name)
	return isFont || name == l.Script.Path || name == l.Style.Path || slices.Contains(l.Licenses, name)
}

// Files holds what a library ships, by path inside its package. It must not be changed.
type Files map[string][]byte

// Names lists the paths in order.
func (f Files) Names() []string { return slices.Sorted(maps.Keys(f)) }

// digest is the SHA-256 of what sha256sum prints for the files. Unlike the hash of an archive,
// it is the same for npm's package and for the small archives in the cache and the binary.
func (f Files) digest() string {
	listing := sha256.New()
	for _, name := range f.Names() {
		fmt.Fprintf(listing, "%x  %s\n", sha256.Sum256(f[name]), name)
	}
	return hex.EncodeToString(listing.Sum(nil))
}
