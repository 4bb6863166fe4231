package theme

import "github.com/shardbook/shardbook/generator/internal/library"

// A part is a bundle of the theme's files or a browser library, with when and how pages load it.
type part struct {
	name     string
	scripts  []string // patterns of the files to bundle, in order
	styles   []string
	library  *library.Library // instead of scripts and styles
	engine   string           // instead of them too: the engine whose part of the module this is
	isWorker bool             // the script runs in a worker, and comes with the engine's module
	needed   func(Needs) bool
	timing   timing
	siteOnly bool // left out of a standalone page
}

// timing tells when a part's script runs. Styles always load with the page.
type timing int

const (
	afterParsing timing = iota // in the order of parts
	beforePaint                // inline in the head
	onDemand                   // through loadAsset(name)
)

// parts is all that a page can load, in order. A part with no content is not shipped.
var parts = append([]*part{
	{name: "scheme", needed: always, timing: beforePaint, scripts: []string{"scripts/scheme.ts"}},
	{name: "site", needed: always, scripts: []string{"scripts/site.ts"}, styles: []string{"styles/site.css", "styles/search.css"}},
	{name: "search", needed: always, timing: onDemand, siteOnly: true, scripts: []string{"scripts/search.ts"}},
	{name: "extended", needed: withExtended, scripts: []string{"scripts/extended.ts"}, styles: []string{"styles/extended.css"}},
	{name: "mermaid", needed: withDiagrams, timing: onDemand, library: library.Mermaid},
	{name: "diagrams", needed: withDiagrams, scripts: []string{"scripts/diagrams.ts"}, styles: []string{"styles/diagrams.css"}},
	{name: "katex", needed: withMath, library: library.KaTeX},
	{name: "math", needed: withMath, scripts: []string{"scripts/math.ts"}},
	{name: "echarts", needed: withCharts, timing: onDemand, library: library.ECharts},
	{name: "live", needed: withLive, scripts: []string{"scripts/live.ts"}, styles: []string{"styles/live.css"}},
	{name: "figure", needed: withFigures, scripts: []string{"scripts/drawings/*.ts", "scripts/figure.ts"}, styles: []string{"styles/figure.css"}},
	{name: "engine", needed: withLive, timing: onDemand, isWorker: true, scripts: []string{"scripts/worker.ts"}},
	{name: "custom", needed: always, styles: []string{"styles/custom.css"}},
}, engineParts()...)

func always(Needs) bool         { return true }
func withMath(n Needs) bool     { return n.Math }
func withExtended(n Needs) bool { return n.Extended }
func withDiagrams(n Needs) bool { return n.Diagrams }
func withLive(n Needs) bool     { return n.Live }
func withFigures(n Needs) bool  { return n.Figures }

// withCharts includes live figures, which may gain a chart when the reader changes them.
func withCharts(n Needs) bool { return n.Charts || n.Live }

func partsFor(needs Needs) []*part {
	var needed []*part
	for _, p := range parts {
		if p.needed(needs) {
			needed = append(needed, p)
		}
	}
	return needed
}
