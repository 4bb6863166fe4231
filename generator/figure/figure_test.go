package figure_test

import (
	"encoding/json"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"golang.org/x/net/html"

	"github.com/shardbook/shardbook/analyses/chart"
	"github.com/shardbook/shardbook/analyses/report"
	"github.com/shardbook/shardbook/analyses/units"
	"github.com/shardbook/shardbook/generator/figure"
)

func render(blocks ...report.Block) figure.Markup {
	return figure.Render(&report.View{Blocks: blocks}, figure.Options{DOMID: "f"})
}

// find lists the elements that have a tag, or an attribute written as name=value.
func find(t *testing.T, page, what string) (found []*html.Node) {
	t.Helper()
	root, err := html.Parse(strings.NewReader(page))
	if err != nil {
		t.Fatal(err)
	}
	for node := range root.Descendants() {
		matches := func(a html.Attribute) bool { return a.Key+"="+a.Val == what }
		if node.Type == html.ElementNode && (node.Data == what || slices.ContainsFunc(node.Attr, matches)) {
			found = append(found, node)
		}
	}
	return found
}

func texts(t *testing.T, page, what string) (list []string) {
	t.Helper()
	for _, element := range find(t, page, what) {
		var text strings.Builder
		for node := range element.Descendants() {
			if node.Type == html.TextNode {
				text.WriteString(node.Data)
			}
		}
		list = append(list, text.String())
	}
	return list
}

func want(t *testing.T, got []string, expected ...string) {
	t.Helper()
	if !slices.Equal(got, expected) {
		t.Errorf("got %q, want %q", got, expected)
	}
}

func oneColumn(unit string, cells ...any) *report.Table {
	table := &report.Table{Columns: []report.Column{{Name: "v", Unit: unit}}}
	for _, cell := range cells {
		table.Add(cell)
	}
	return table
}

func longTable(rows int) *report.Table {
	table := &report.Table{Columns: []report.Column{{Name: "name"}, {Name: "time", Unit: "ms"}, {Name: "rank", Hidden: true}}}
	for i := range rows {
		table.Add(fmt.Sprint("row ", i), float64(i)/7, i)
	}
	return table
}

func TestNumbersOfAColumnShareTheirDecimals(t *testing.T) {
	for _, c := range []struct {
		table *report.Table
		want  []string
	}{
		{oneColumn("ms", 1.5, 12.25, 100.0, nil, math.NaN()), []string{"1.5", "12.2", "100.0", "–", "–"}},
		{oneColumn("", 1, int64(20000), 3.0), []string{"1", "20,000", "3"}},
		{oneColumn("", 0.5, 2.0), []string{"0.5", "2.0"}},
		{oneColumn("s", 0.01234, 45.678), []string{"0.012", "45.678"}},
		{oneColumn("s", 0.0000123, 4567.8), []string{"0.0000123", "4,568"}},
		{oneColumn(units.Fraction, 0.27272, 0.0, 1.0), []string{"27.3%", "0.0%", "100.0%"}},
		{oneColumn(units.Bytes, 4, 3670016), []string{"4 B", "3.50 MiB"}},
		{oneColumn(units.Index, 16383, []int{1024, 1025}), []string{"16383", "1024, 1025"}},
		{oneColumn("", true, report.Cell{Value: 3, Text: "three"}), []string{"yes", "three"}},
		{oneColumn("", make([]int, 2000)), []string{strings.Repeat("0, ", 16) + "… (2,000 in all)"}},
	} {
		want(t, texts(t, render(report.Block{Table: c.table}).HTML, "td"), c.want...)
	}
}

func TestHeadlineAndNotices(t *testing.T) {
	var view report.View
	view.Lead(report.Figure{Label: "Peak", Value: 3670016, Unit: units.Bytes})
	view.Lead(report.Figure{Label: "Fits", Value: false, Alert: true})
	for i := range 6 {
		view.Info("note %d", i)
	}
	view.Warn("idle")
	page := figure.Render(&view, figure.Options{}).HTML
	want(t, texts(t, page, "class=sb-lead"), "3.50 MiB", "no")
	want(t, texts(t, page, "li")[:2], "Warning idle", "Note note 0")
	want(t, texts(t, page, "summary"), "3 more notices")
}

func TestTabsNestInTheOrderFirstMet(t *testing.T) {
	page := render(
		report.Block{Text: "before"},
		report.Block{Text: "a1", Tabs: []string{"A", "one"}},
		report.Block{Text: "b", Tabs: []string{"B", "alone"}},
		report.Block{Text: "after"},
		report.Block{Text: "a2", Tabs: []string{"A", "two"}},
	).HTML
	want(t, texts(t, page, "role=tab"), "A", "B", "one", "two")
	want(t, texts(t, page, "class=sb-text"), "before", "a1", "a2", "b", "after")
}

func TestOnlyNeighbouringHalvesPair(t *testing.T) {
	half := func(text string) report.Block { return report.Block{Text: text, Half: true} }
	page := render(half("a"), report.Block{Text: "b"}, half("c"), half("d"), half("e")).HTML
	want(t, texts(t, page, "class=sb-pair"), "cd")
}

func TestHostileTextStaysText(t *testing.T) {
	const hostile = `"></script><img src=x onerror=alert(1)><!--'\`
	table := &report.Table{
		Columns: []report.Column{{Name: hostile, Label: hostile, Unit: hostile, Help: hostile}},
		Rows:    [][]any{{hostile}, {[]string{hostile}}}, Marked: []int{0}, Mark: hostile,
	}
	for _, link := range []string{"javascript:alert(1)", " javascript:alert(1)", "java\nscript:alert(1)", "//example.org", `/\example.org`} {
		table.Add(report.Cell{Value: 1, Link: link})
	}
	table.Add(report.Cell{Value: "fine", Link: "../a.html#x:y"})
	view := &report.View{Blocks: []report.Block{{Tabs: []string{"other"}}, {
		Name: hostile, Title: hostile, Caption: hostile, Text: hostile, Code: hostile, Tabs: []string{hostile}, Table: table,
		Chart: &report.Chart{Alt: hostile, Zoom: hostile, Drawing: hostile, Data: []byte(`"</script><img>"`)},
	}}}
	view.Summary = hostile
	view.Lead(report.Figure{Label: hostile, Value: 1, Unit: hostile, Detail: hostile})
	view.Warn("%s", hostile)
	options := figure.Options{DOMID: hostile, Engine: hostile, ID: hostile, Title: hostile, Note: hostile}

	page := figure.Render(view, options).HTML + figure.Failure(options, []string{hostile}).HTML
	if len(find(t, page, "img")) > 0 || strings.Contains(page, "alert(1)\"") {
		t.Errorf("text became markup in %s", page)
	}
	want(t, texts(t, page, "a"), "fine")
	want(t, texts(t, page, "class=sb-message"), hostile)
	for _, data := range texts(t, page, "script") {
		if !json.Valid([]byte(data)) {
			t.Errorf("not JSON: %s", data)
		}
	}
}

func TestALongTableShowsOnePageAndSplitsOffTheRest(t *testing.T) {
	table := longTable(5000)
	table.Rows[4999][0] = "</script>'"
	got := render(report.Block{Table: table}, report.Block{Table: table})
	if rows := len(find(t, got.HTML, "td")); rows != 2*20*2 {
		t.Errorf("%d cells, want 20 rows of 2 in each table", rows)
	}
	want(t, texts(t, got.HTML, "class=sb-pager"), "1–20 of 5,000 rows", "1–20 of 5,000 rows")
	if len(got.Parts) != 1 || len(find(t, got.HTML, "data-part="+got.Parts[0].Path)) != 2 {
		t.Fatalf("want one part that both tables name, got %d", len(got.Parts))
	}
	if strings.Contains(string(got.Parts[0].Content), "<") {
		t.Error("the part is not safe inside a script element")
	}
	if inline := figure.Render(&report.View{Blocks: []report.Block{{Table: table}}}, figure.Options{Inline: true}); inline.Parts != nil {
		t.Error("an inline figure has parts")
	}
}

func TestNoFigureAddsAMegabyte(t *testing.T) {
	line := chart.XY{Series: []chart.Series{{X: make([]float64, 10000), Y: make([]float64, 10000)}}}.Build()
	var flat, tabbed []report.Block
	for i := range 600 {
		flat = append(flat, report.Block{Table: longTable(30), Chart: line})
		tabbed = append(tabbed, report.Block{Table: longTable(30), Tabs: []string{fmt.Sprint(i / 2), fmt.Sprint(i % 2)}})
	}
	for name, blocks := range map[string][]report.Block{"flat": flat, "tabbed": tabbed, "code": {{Code: strings.Repeat("x", 2<<20)}}} {
		if got := render(blocks...); len(got.HTML) > 1e6 || len(got.Parts) == 0 || got.HasCharts != (name == "flat") {
			t.Errorf("%s: %d bytes, %d parts, charts %v", name, len(got.HTML), len(got.Parts), got.HasCharts)
		}
	}
}

// A report comes back from the cache, or from a frozen file, with other Go types in its cells.
func TestAViewRendersTheSameAfterJSON(t *testing.T) {
	table := oneColumn("", 1, int64(2), 2.5, []int{1, 2}, []float64{0.5}, []string{"a"}, report.Cell{Value: 1, Link: "a.html"})
	view := &report.View{Blocks: []report.Block{{Table: table}, {Table: longTable(900)}}}
	encoded, err := json.Marshal(view)
	if err != nil {
		t.Fatal(err)
	}
	var restored report.View
	if err := json.Unmarshal(encoded, &restored); err != nil {
		t.Fatal(err)
	}
	if !reflect.DeepEqual(figure.Render(view, figure.Options{}), figure.Render(&restored, figure.Options{})) {
		t.Error("the figures differ")
	}
}

func TestBodyIsWhatTheFrameHolds(t *testing.T) {
	view := &report.View{Blocks: []report.Block{{Table: longTable(900)}}}
	options := figure.Options{DOMID: "f", Title: "Title", Inline: true}
	if !strings.Contains(figure.Render(view, options).HTML, `<div class="sb-body">`+figure.Body(view, options)+`</div></figure>`) {
		t.Error("the body differs from the figure's")
	}
}

func BenchmarkRender(b *testing.B) {
	for _, rows := range []int{10, 100000} {
		table := longTable(rows)
		b.Run(fmt.Sprint(rows, " rows"), func(b *testing.B) {
			for b.Loop() {
				render(report.Block{Title: "Times", Table: table})
			}
		})
	}
}
