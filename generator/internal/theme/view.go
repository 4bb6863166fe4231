package theme

import (
	"html/template"
	"slices"
	"strings"

	"github.com/shardbook/shardbook/generator/internal/config"
)

// view is what layouts are given. Its fields, HomeURL and LogoURL are theme hooks.
type view struct {
	*Page
	Standalone bool          // the page is one file, with no site around it
	Styles     template.HTML // for the head: styles, and scripts that do not hold up the page
	Scripts    template.HTML // for the end of the body
}

// HomeURL leads to the home page, also from disk.
func (v *view) HomeURL() string { return v.Root + "index.html" }

// LogoURL is the site's logo as seen from this page, or empty.
func (v *view) LogoURL() string {
	logo := v.Site.Logo
	switch {
	case logo == "" || v.Standalone:
		return ""
	case isAbsolute(logo):
		return logo
	}
	return v.Root + strings.TrimPrefix(logo, "/")
}

// ShortOutline is the outline's top three levels, or nothing where it would not help.
func (v *view) ShortOutline() []Heading {
	outline, isDeep := v.Outline, func(heading Heading) bool { return heading.Level > 3 }
	if slices.ContainsFunc(outline, isDeep) {
		outline = slices.DeleteFunc(slices.Clone(outline), isDeep)
	}
	if len(outline) < 2 || v.Kind == KindHome {
		return nil
	}
	return outline
}

// SidebarList is the sidebar as nested lists. As a template, it took two thirds of a page's time.
func (v *view) SidebarList() template.HTML {
	var list strings.Builder
	list.Grow(4096)
	writeNavList(&list, v.Sidebar)
	return template.HTML(list.String())
}

func writeNavList(w *strings.Builder, items []NavItem) {
	w.WriteString("<ul>\n")
	for _, item := range items {
		switch {
		case item.Folder:
			w.WriteString(`<li class="nav-folder"><a href="`)
		case item.More:
			w.WriteString(`<li class="nav-more"><a href="`)
		default:
			w.WriteString(`<li><a href="`)
		}
		if first, _, _ := strings.Cut(item.URL, "/"); strings.Contains(first, ":") && !config.IsWebAddress(item.URL) {
			w.WriteString("./") // a file's name must not be read as a scheme
		}
		w.WriteString(template.HTMLEscapeString(item.URL))
		if item.Current {
			w.WriteString(`" aria-current="page`)
		}
		w.WriteString(`">`)
		w.WriteString(template.HTMLEscapeString(item.Title))
		w.WriteString("</a>")
		if len(item.Children) > 0 {
			writeNavList(w, item.Children)
		}
		w.WriteString("</li>\n")
	}
	w.WriteString("</ul>")
}
