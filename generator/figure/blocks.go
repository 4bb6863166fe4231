package figure

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/shardbook/shardbook/analyses/report"
)

const inlineChartLimit = 96 << 10 // bytes of one chart's data

// A block has a key by which the script finds it again in a new body, to keep the reader's choices.
type block struct {
	*report.Block
	key string
}

func (b block) isTitledChart() bool {
	return b.Title != "" && b.Chart != nil && b.Table == nil && b.Text == "" && b.Code == "" && !b.Folded
}

func keyed(blocks []report.Block) []block {
	list := make([]block, len(blocks))
	seen := map[string]int{}
	for i := range blocks {
		place := strings.Join(append(slices.Clip(blocks[i].Tabs), blocks[i].Name), "/")
		seen[place]++
		list[i] = block{&blocks[i], place + "/" + strconv.Itoa(seen[place])}
	}
	return list
}

// level writes blocks that share their first depth tab labels. Those with further labels make
// one set of tabs, which stands where the first of them does.
func (w *writer) level(blocks []block, depth int) {
	isTabbed := func(b block) bool { return len(b.Tabs) > depth }
	first := slices.IndexFunc(blocks, isTabbed)
	if first < 0 {
		w.blocks(blocks)
		return
	}
	var tabs []tab
	var after []block
	places := map[string]int{}
	for _, b := range blocks[first:] {
		if !isTabbed(b) {
			after = append(after, b)
			continue
		}
		label := b.Tabs[depth]
		if _, ok := places[label]; !ok {
			places[label] = len(tabs)
			tabs = append(tabs, tab{label: label})
		}
		tabs[places[label]].blocks = append(tabs[places[label]].blocks, b)
	}
	w.blocks(blocks[:first])
	if len(tabs) == 1 {
		w.level(tabs[0].blocks, depth+1)
	} else {
		w.tabs(tabs, depth)
	}
	w.blocks(after)
}

type tab struct {
	label, id string
	blocks    []block
}

func (w *writer) tabs(tabs []tab, depth int) {
	w.open("div", "class", "sb-tabs", "data-depth", strconv.Itoa(depth))
	w.raw(`<div role="tablist">`)
	for i := range tabs {
		tabs[i].id = w.newID()
		w.open("button", "type", "button", "role", "tab", "id", tabs[i].id, "aria-controls", tabs[i].id+"p",
			"aria-selected", strconv.FormatBool(i == 0), "tabindex", when(i > 0, "-1"))
		w.text(cmp.Or(tabs[i].label, "Other"))
		w.raw("</button>")
	}
	w.raw("</div>")
	for i, t := range tabs {
		w.open("div", "class", "sb-panel"+when(i == 0, " sb-selected"), "role", "tabpanel", "id", t.id+"p", "aria-labelledby", t.id)
		w.element("p", "sb-panel-title", t.label) // for paper, and for readers without scripts
		if w.overflows() {
			w.later(func() { w.level(t.blocks, depth+1) })
		} else {
			w.level(t.blocks, depth+1)
		}
		w.raw("</div>")
	}
	w.raw("</div>")
}

// blocks writes rows of one block, or of two halves.
func (w *writer) blocks(blocks []block) {
	for len(blocks) > 0 {
		start, parts, taken := len(w.out), len(w.parts), 1
		if len(blocks) > 1 && blocks[0].Half && blocks[1].Half {
			w.open("div", "class", "sb-pair"+when(blocks[0].isTitledChart() && blocks[1].isTitledChart(), " sb-level"))
			w.block(blocks[0])
			w.block(blocks[1])
			w.raw("</div>")
			taken = 2
		} else {
			w.block(blocks[0])
		}
		if w.overflows() {
			w.out, w.parts = w.out[:start], w.parts[:parts]
			w.later(func() { w.blocks(blocks) })
			return
		}
		blocks = blocks[taken:]
	}
}

func (w *writer) block(b block) {
	tag, titleTag, title := "div", "p", b.Title
	if b.Folded {
		tag, titleTag, title = "details", "summary", cmp.Or(b.Title, b.Name, "Details")
	}
	w.open(tag, "class", "sb-block", "data-name", b.Name, "data-key", b.key)
	w.element(titleTag, "sb-block-title", title)
	if b.Chart != nil {
		w.chart(b.Chart)
	}
	if b.Table != nil {
		w.table(b.Table, cmp.Or(b.Title, b.Name))
	}
	for paragraph := range strings.SplitSeq(strings.ReplaceAll(b.Text, "\r\n", "\n"), "\n\n") {
		w.element("p", "sb-text", strings.TrimSpace(paragraph))
	}
	if b.Code != "" {
		w.raw(`<div class="code sb-code"><pre tabindex="0">`)
		w.element("code", "", b.Code)
		w.raw(`</pre><button type="button" data-copy>Copy</button></div>`)
	}
	caption := b.Caption
	if b.Chart != nil {
		caption = strings.TrimSpace(caption + " " + b.Chart.Note)
	}
	w.element("p", "sb-caption", caption)
	w.close(tag)
}

func (w *writer) chart(chart *report.Chart) {
	w.hasCharts = true
	height := strconv.Itoa(chart.Height)
	w.open("div", "class", "sb-chart", "data-drawing", chart.Drawing, "data-zoom", chart.Zoom, "data-height", height)
	w.open("div", "class", "sb-canvas", "role", "img", "aria-label", cmp.Or(chart.Alt, "Chart"), "style", "height:"+height+"px")
	w.raw("</div>")
	w.data(chart.Data, inlineChartLimit)
	if chart.Detail != nil {
		w.raw(`<div class="sb-detail-data" hidden>`)
		w.data(chart.Detail, 0)
		w.raw("</div>")
	}
	w.raw("</div>")
}
