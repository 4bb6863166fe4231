// Package figure writes an analysis as HTML, which the theme's figure script makes interactive. It is not for outside
// use.
//
// The WebAssembly engine runs this same code in the browser, so it imports nothing heavy:
// no html/template, Markdown or sanitiser. All text in a report is plain text, and is escaped here.
//
// A figure is a frame, which holds its title and a place for controls, around a body, which holds
// the result. A live figure keeps its frame and replaces its body.
package figure

import (
	"strings"

	"github.com/shardbook/shardbook/analyses/report"
)

// Options describe the directive that a figure shows.
type Options struct {
	DOMID             string // the figure's id, unique on its page
	Engine, ID, Title string
	Note              string // small print under the title, such as that the report is frozen
	Controls          string // trusted HTML, shown above the body
	Inline            bool   // keep everything in the HTML, with no Parts
}

// A Part is a classic script that a figure loads when it needs further rows or heavy chart data.
// It is also safe inside a script element, and a page that has it there does not fetch it.
type Part struct {
	Path    string // from the site's root, named for its content
	Content []byte
}

// Markup is a figure that is ready to go in a page.
type Markup struct {
	HTML      string
	HasCharts bool
	Parts     []Part
}

// Render writes a whole figure.
func Render(view *report.View, o Options) Markup {
	w := writer{Options: o}
	w.frame("sb-figure", func() { w.body(view) })
	return Markup{HTML: string(w.out), HasCharts: w.hasCharts, Parts: w.parts}
}

// Retitled gives the figure with another title. A title can cite results, and so is known last.
func (m Markup) Retitled(old, title string) Markup {
	if title != old {
		var before, after writer
		before.element("span", "sb-title", old)
		after.element("span", "sb-title", title)
		m.HTML = strings.Replace(m.HTML, string(before.out), string(after.out), 1)
	}
	return m
}

// Body writes what goes inside a figure's element of class sb-body, always with its data inline.
func Body(view *report.View, o Options) string {
	o.Inline = true
	w := writer{Options: o}
	w.body(view)
	return string(w.out)
}

// Failure writes what is shown in place of a directive that failed.
func Failure(o Options, messages []string) Markup {
	w := writer{Options: o}
	w.frame("sb-figure sb-failed", func() {
		heading := "This page has errors."
		if o.Engine != "" {
			heading = "This " + o.Engine + " analysis could not be computed."
		}
		w.element("p", "sb-failure", heading)
		for _, message := range messages {
			w.element("pre", "sb-message", message)
		}
	})
	return Markup{HTML: string(w.out)}
}

func (w *writer) frame(class string, body func()) {
	w.open("figure", "class", class, "id", w.DOMID, "data-engine", w.Engine, "data-id", w.ID)
	if w.Title != "" || w.Note != "" {
		w.raw(`<figcaption class="sb-head">`)
		w.element("span", "sb-title", w.Title)
		w.element("span", "sb-note", w.Note)
		w.raw(`</figcaption>`)
	}
	w.raw(`<div class="sb-controls">` + w.Controls + `</div><div class="sb-body">`)
	body()
	w.raw("</div></figure>\n")
}

func (w *writer) body(view *report.View) {
	w.headline(view.Figures)
	w.element("p", "sb-summary", view.Summary)
	w.notices(view.Notices)
	w.level(keyed(view.Blocks), 0)
}
