package theme

import "html/template"

// Kind tells what a page is for.
type Kind string

// The kinds of page.
const (
	KindPage     Kind = "page"
	KindHome     Kind = "home"
	KindSection  Kind = "section" // a folder's index; Entries lists what is in it
	KindTag      Kind = "tag"     // Entries lists the pages with this tag
	KindTags     Kind = "tags"    // Entries lists the tags
	KindNotFound Kind = "404"
)

// Site is what every page knows of site.toml.
type Site struct {
	Title, Description, Language, RepoURL string
	Logo                                  string // a URL from the site's root, or an absolute one
}

// A Page is all that a layout is given. The names of its fields are theme hooks.
// URLs are escaped and ready to use from this page.
type Page struct {
	Site *Site
	Kind Kind
	// Root leads from this page to the top of the site: "", "../../" or, on the 404 page, "/repo/".
	Root string

	Title, TitleID, Description string
	Summary                     string // the start of the text; describes a page without a Description to search engines
	Date                        string // 2006-01-02, or empty
	Updated                     string // the day of the last change, in the same form
	Draft                       bool
	Params                      map[string]any // the other keys of the front matter
	Content                     template.HTML
	Outline                     []Heading

	CanonicalURL, EditURL string // empty without base_url or repo_url
	TagsURL               string // the list of all tags; empty if there are none
	Sidebar               []NavItem
	Breadcrumbs           []Link // the ancestors, from the home page down
	Previous, Next        *Link
	Tags                  []Link
	Backlinks             []Link
	MoreBacklinks         int // how many were left out, to keep the page small
	Entries               []Entry
	Pager                 *Pager // set when Entries is one page of several

	Needs Needs
}

// Needs tells which of the larger assets a page or a site uses.
type Needs struct {
	Figures bool // any analysis
	Charts  bool
	Math    bool
	Live    bool // controls, and so the engine

	Extended bool // admonitions, tabs or other syntax from MkDocs
	Diagrams bool

	engines uint64 // a bit for each of engineNames that has controls
}

// A Link is a titled URL.
type Link struct{ Title, URL string }

// A Heading is an entry of the outline.
type Heading struct {
	Level    int
	ID, Text string
}

// A NavItem is an entry of the sidebar. In a large site, only the folders on the way to the page have Children.
type NavItem struct {
	Link
	Current  bool
	Folder   bool
	More     bool // stands for entries left out, and leads to the full listing
	Children []NavItem
}

// An Entry is a line of a listing.
type Entry struct {
	Link
	Description, Date string
	Count             int // the pages in a folder or under a tag; 0 for a page
}

// A Pager leads through a listing that is too long for one page.
type Pager struct {
	Number, Total  int
	Previous, Next string // URLs, empty at the ends
}
