// Package config finds a site and reads its site.toml.
package config

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/shardbook/shardbook/analyses/diag"
	"github.com/shardbook/shardbook/analyses/param"
	"github.com/shardbook/shardbook/analyses/textfile"
	"github.com/shardbook/shardbook/generator/directive"
	"github.com/shardbook/shardbook/generator/internal/disk"
)

// The fixed names of a site's parts.
const (
	File       = "site.toml"
	ContentDir = "content"
	StaticDir  = "static"
	ThemesDir  = "themes"
	OutputDir  = "public"
)

const builtInTheme = "default"

// Keys declares site.toml.
var Keys = param.Schema{
	{Name: "title", Kind: param.Text, Required: true, Help: "The name of the site."},
	{Name: "base_url", Kind: param.Text, Help: "Where the site is published, for the sitemap, canonical links and the 404 page."},
	{Name: "description", Kind: param.Text, Help: "One sentence about the site, for the home page and link previews."},
	{Name: "language", Kind: param.Text, Default: "en", Help: "The language of the pages, as a BCP 47 tag."},
	{Name: "logo", Kind: param.Text, Help: "An image in static/ or content/, shown beside the title."},
	{Name: "repo_url", Kind: param.Text, Help: `The repository, for "edit this page" links. Add /tree/BRANCH/FOLDER unless the site is in the top folder of the main branch.`},
	{Name: "theme", Kind: param.Text, Default: builtInTheme, Help: "The folder in themes/ whose files replace the built-in theme's."},
	{Name: "data_dirs", Kind: param.TextList, Help: "Folders outside the site from which directives may read."},
	{Name: "unsafe_html", Kind: param.Bool, Default: false, Help: "Keeps all HTML in pages, scripts included."},
	{Name: "last_changed", Kind: param.Bool, Default: false, Help: "Shows on each page the date of its last commit in git."},
	{Name: "nav", Kind: param.TextList, Help: "The order, titles and sections of the sidebar."},
	{Name: "redirects", Kind: param.Map, Help: "Maps old addresses to pages or web addresses."},
	{Name: "presets", Kind: param.Map, Help: "Sets of parameters that directives inherit with the use key. Write each under [presets.NAME]."},
}

// A Site is a site's settings.
type Site struct {
	Title, Description, Language, Logo, RepoURL string

	BaseURL     string // ends in a slash, or is empty
	BasePath    string // its path, escaped: "/" or "/repo/"
	ThemeDir    string // from the root; it may not exist
	ContentPath string // content/ on disk
	Bounds      disk.Bounds
	UnsafeHTML  bool
	LastChanged bool
	Nav         []NavEntry
	Redirects   []Redirect
	Presets     directive.Presets

	Text    string // the file, decoded
	Parsed  bool   // if not, nothing is known of the site, and it must not be published
	written param.Table
}

// Find gives the real path of the site in dir or, if dir is empty, at or above the current folder.
func Find(dir string) (string, error) {
	start, err := filepath.Abs(dir)
	if err != nil {
		return "", err
	}
	if filepath.Base(start) == File {
		start = filepath.Dir(start)
	}
	if root, ok := Above(start); ok && (dir == "" || root == disk.RealPath(start)) {
		return root, nil
	}
	if dir == "" {
		return "", errors.New(`no site.toml in this folder or above it; name the site's folder, or start one with "shardbook init DIR"`)
	}
	return "", fmt.Errorf(`no site.toml in %s; name the site's folder, or start one with "shardbook init DIR"`, dir)
}

// Above gives the nearest site at or above an absolute folder.
func Above(dir string) (string, bool) {
	for ; ; dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, File)); err == nil {
			return disk.RealPath(dir), true
		}
		if dir == filepath.Dir(dir) {
			return "", false
		}
	}
}

// Load reads the site.toml in root. A baseURL replaces the file's.
// Despite problems, the result holds what was valid.
func Load(root, baseURL string) (*Site, diag.List) {
	content, err := os.ReadFile(filepath.Join(root, File))
	site, problems := Parse(root, string(textfile.Decode(content)), baseURL)
	if err != nil {
		problems = diag.List{diag.At(File, 0, "cannot be read: %v", errors.Unwrap(err))}
	}
	return site, problems
}

// Parse is Load for the text of a site.toml.
func Parse(root, text, baseURL string) (*Site, diag.List) {
	written, syntax := param.ParseTOML(text, 1)
	keys, problems := Keys.Decode(File, written.Without("nav")) // whose items are more than text
	site := &Site{
		Title: keys.Text("title"), Description: keys.Text("description"), Language: keys.Text("language"),
		Logo: keys.Text("logo"), UnsafeHTML: keys.Bool("unsafe_html"), Bounds: disk.Bounds{Root: root}, Text: text, written: written,
		ContentPath: filepath.Join(root, ContentDir), LastChanged: keys.Bool("last_changed"),
	}
	for _, dir := range keys.Texts("data_dirs") {
		if dir = filepath.FromSlash(dir); !filepath.IsAbs(dir) {
			dir = filepath.Join(root, dir)
		}
		site.Bounds.DataDirs = append(site.Bounds.DataDirs, filepath.Clean(dir))
	}
	if keys.Has("title") && strings.TrimSpace(site.Title) == "" {
		problems = append(problems, diag.Key("title", "title is empty; give the site a name"))
	}
	problems = slices.Concat(problems, site.setBaseURL(cmp.Or(baseURL, keys.Text("base_url"))),
		site.setRepo(keys.Text("repo_url")), site.setTheme(keys.Text("theme")), site.setPresets(keys.Map("presets")),
		site.setNav(written.Get("nav")), site.setRedirects(keys.Map("redirects")))
	if syntax != nil {
		site.Presets = nil
		return site, syntax.In(File)
	}
	site.Parsed = true
	return site, site.Locate(problems)
}

// Path gives the place on disk of a slash-separated path from the site's root.
func (s *Site) Path(name string) string {
	if top, inside, _ := strings.Cut(name, "/"); top == ContentDir {
		return filepath.Join(s.ContentPath, filepath.FromSlash(inside))
	}
	return filepath.Join(s.Bounds.Root, filepath.FromSlash(name))
}

// Locate gives problems that have a Key their place in site.toml.
func (s *Site) Locate(problems diag.List) diag.List { return s.written.Locate(problems, 1).In(File) }

// CheckBaseURL refuses what cannot be the address of a site.
func CheckBaseURL(address string) error {
	parsed, err := url.Parse(address)
	if address == "" || err == nil && parsed.RawQuery == "" && parsed.Fragment == "" &&
		(isWeb(parsed) || parsed.Scheme == "" && parsed.Host == "" && strings.HasPrefix(address, "/")) {
		return nil
	}
	return fmt.Errorf(`must be an address such as "https://example.github.io/repo/", not %q`, address)
}

func isWeb(address *url.URL) bool {
	return (address.Scheme == "https" || address.Scheme == "http") && address.Host != ""
}

func (s *Site) setBaseURL(address string) diag.List {
	s.BasePath = "/"
	if err := CheckBaseURL(address); err != nil {
		return diag.List{diag.Key("base_url", "base_url %v", err)}
	}
	parsed, _ := url.Parse(address) // just checked
	s.BasePath = strings.TrimRight(parsed.EscapedPath(), "/") + "/"
	if isWeb(parsed) {
		s.BaseURL = parsed.Scheme + "://" + parsed.Host + s.BasePath
	}
	return nil
}

func (s *Site) setRepo(address string) diag.List {
	if parsed, err := url.Parse(address); address != "" && (err != nil || !isWeb(parsed)) {
		return diag.List{diag.Key("repo_url", `repo_url must be an address such as "https://github.com/team/wiki", not %q`, address)}
	}
	s.RepoURL = strings.TrimSuffix(strings.TrimRight(address, "/"), ".git")
	return nil
}

// EditURL gives the address at which a source file, as an escaped path from the site's root, is edited.
func (s *Site) EditURL(source string) string { return s.inRepo("edit", source) }

// SourceURL is EditURL for reading.
func (s *Site) SourceURL(source string) string { return s.inRepo("blob", source) }

func (s *Site) inRepo(action, source string) string {
	if s.RepoURL == "" {
		return ""
	}
	repo, branch, found := strings.Cut(s.RepoURL, "/tree/")
	if !found {
		branch = "main"
	}
	return repo + "/" + action + "/" + path.Join(branch, source)
}

func (s *Site) setTheme(name string) diag.List {
	s.ThemeDir = ThemesDir + "/" + builtInTheme
	if name == "" || name == builtInTheme {
		return nil
	}
	if strings.ContainsAny(name, `/\`) || !filepath.IsLocal(name) || name == "." {
		return diag.List{diag.Key("theme", "theme must be the name of a folder in themes/, not %q", name)}
	}
	s.ThemeDir = ThemesDir + "/" + name
	entries, _ := os.ReadDir(filepath.Join(s.Bounds.Root, ThemesDir)) // none is reported below
	var names []string
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	if !slices.Contains(names, name) {
		return diag.List{diag.Key("theme", "there is no folder %s; create it, or remove theme%s", s.ThemeDir, diag.Suggest(name, names))}
	}
	return nil
}
