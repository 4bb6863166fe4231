package theme

import (
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/shardbook/shardbook/analyses/diag"
	"github.com/shardbook/shardbook/generator/internal/library"
	"github.com/shardbook/shardbook/generator/internal/module"
)

const (
	assetFolder  = "assets/"
	staticFolder = "static/"
)

// An Asset is a file that a site ships. Its Content must not be changed.
type Asset struct {
	Path    string // from the top of the site
	Content []byte
}

// Assets returns the files that a site with these needs ships, in a fixed order: bundles and
// libraries under assets/, named by their content, then the theme's static files as they are.
func (t *Theme) Assets(needs Needs) ([]Asset, diag.List) {
	var assets []Asset
	var problems diag.List
	var linked, reasons []string
	for _, p := range partsFor(needs) {
		made := t.resources[p]()
		assets = append(assets, made.assets...)
		problems = append(problems, made.problems...)
		if made.unavailable != nil {
			linked = append(linked, p.library.String())
			reasons = append(reasons, made.unavailable.Error())
		}
	}
	if len(linked) > 0 {
		problems = append(problems, diag.Diagnostic{Warning: true, Message: fmt.Sprintf(
			"pages load %s from a CDN, because %s; to ship copies, build once with npm and a network, or use a release package of shardbook",
			strings.Join(linked, " and "), strings.Join(slices.Compact(reasons), " and "))})
	}
	for _, name := range t.sources.names() {
		if published, ok := strings.CutPrefix(name, staticFolder); ok {
			assets = append(assets, Asset{published, t.sources[name].content})
		}
	}
	return assets, problems
}

// Prepare makes ahead of time what Assets will need.
func (t *Theme) Prepare(needs Needs) {
	for _, p := range partsFor(needs) {
		t.resources[p]()
	}
}

// provided is a part that is ready to ship.
type provided struct {
	script, style resource
	assets        []Asset
	licenses      []byte // a library's, for a standalone page to carry
	problems      diag.List
	unavailable   error // why a library is linked from the CDN
}

// A resource is a script or stylesheet: zero when there is none, and without content when on the CDN.
type resource struct {
	url       string // from the top of the site, or absolute
	integrity string
	content   []byte // escaped for use inside a page
}

func (t *Theme) provide(p *part) provided {
	if p.library != nil {
		return t.provideLibrary(p.library)
	}
	if p.engine != "" {
		script := named(p, enginePartScript(p.engine), ".js")
		return provided{script: script, assets: []Asset{{script.url, script.content}}}
	}
	var made provided
	build := func(patterns []string, extension string) resource {
		content, problems := t.sources.bundle(t.sources.matching(patterns...), extension)
		made.problems = append(made.problems, problems...)
		if len(content) == 0 {
			return resource{}
		}
		if p.isWorker {
			content, made.licenses = withModule(content), module.Licenses
			made.assets = append(made.assets, Asset{assetFolder + p.name + ".licenses.txt", module.Licenses})
		}
		built := named(p, content, extension)
		if p.timing != beforePaint {
			made.assets = append(made.assets, Asset{built.url, content})
		}
		return built
	}
	made.script = build(p.scripts, ".js")
	made.style = build(p.styles, ".css")
	return made
}

// named gives a part's script or stylesheet an address that changes with its content.
func named(p *part, content []byte, extension string) resource {
	hash := sha256.Sum256(content)
	return resource{url: fmt.Sprintf("%s%s.%x%s", assetFolder, p.name, hash[:5], extension), content: content}
}

// A font's address in a library's stylesheet, with the older formats that follow it and are not shipped.
var fontSource = regexp.MustCompile(`url\(([^)]+\.woff2)\) format\("woff2"\)(?:,url\([^)]+\) format\("\w+"\))*`)

func (t *Theme) provideLibrary(l *library.Library) provided {
	files, err := t.libraries.Get(l)
	// Many repositories ignore any folder named dist, which would lose it from a committed site.
	published := func(name string) string { return path.Join(assetFolder, l.Slug(), strings.TrimPrefix(name, "dist/")) }
	entry := func(e library.Entry) resource {
		switch {
		case e.Path == "":
			return resource{}
		case err != nil:
			return resource{url: l.CDN(e), integrity: e.Integrity}
		}
		return resource{url: published(e.Path), content: files[e.Path]}
	}
	made := provided{script: entry(l.Script), style: entry(l.Style), unavailable: err}
	withFonts := func(address func(font string) string) []byte {
		return fontSource.ReplaceAllFunc(files[l.Style.Path], func(source []byte) []byte {
			return fmt.Appendf(nil, `url(%s) format("woff2")`, address(string(fontSource.FindSubmatch(source)[1])))
		})
	}
	made.style.content = withFonts(func(font string) string {
		return "data:font/woff2;base64," + base64.StdEncoding.EncodeToString(files[path.Join(path.Dir(l.Style.Path), font)])
	})
	for _, name := range files.Names() {
		content := files[name]
		if name == l.Style.Path {
			content = withFonts(func(font string) string { return font })
		}
		if !slices.Contains(l.Licenses, name) {
			made.assets = append(made.assets, Asset{published(name), content})
		}
	}
	licenses := l.AllLicenses(files)
	for _, name := range licenses.Names() {
		made.assets = append(made.assets, Asset{published(name), licenses[name]})
		made.licenses = fmt.Appendf(made.licenses, "%s %s\n%s\n", l, name, licenses[name])
	}
	return made
}
