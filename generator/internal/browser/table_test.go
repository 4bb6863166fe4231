package browser_test

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"math"
	"math/rand"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/shardbook/shardbook/analyses/report"
	"github.com/shardbook/shardbook/analyses/units"
	"github.com/shardbook/shardbook/generator/figure"
	"github.com/shardbook/shardbook/generator/internal/browser"
)

// runs has times that repeat every 1,000 rows, and none in its first row.
func runs(rows int) *report.Table {
	table := &report.Table{
		Columns: []report.Column{{Name: "name"}, {Name: "time", Unit: "ms"}, {Name: "rank", Hidden: true}},
		Marked:  []int{rows - 1}, Mark: "last",
	}
	table.Add("run 0", nil, 0)
	for i := 1; i < rows; i++ {
		table.Add(fmt.Sprint("run ", i), float64(i%1000)/2, i)
	}
	return table
}

const firstCells = "tbody td:first-child"

// A table reads its rows in the background when the reader first sorts or filters it.
const rowsAreRead = `!$(".sb-table[aria-busy]")`

func TestALongTableSortsAndPagesOverAllItsRows(t *testing.T) {
	t.Parallel()
	figureSite(t, report.Block{Name: "runs", Table: runs(2001)}).EachWay(t, func(t *testing.T, root string) {
		page := browser.Open(t, root+"index.html")
		if page.Requested("assets/data/") || page.Requested("echarts") {
			t.Error("rows or chart code were fetched before anyone wanted them")
		}
		page.Click("th[data-name=time] button")
		page.Wait(`$("th[aria-sort=ascending]")`)
		want(t, page.Texts(firstCells)[:4], "run 1000", "run 2000 last", "run 1", "run 1001")
		page.Click(`[aria-label="Last page"]`)
		want(t, page.Texts("tbody td, .sb-pager > span"), "run 0", "–", "2,001–2,001 of 2,001 rows")

		page.Click("th[data-name=time] button")
		want(t, page.Texts(firstCells)[:2], "run 999", "run 1999")
		page.Click(`[aria-label="Next page"]`)
		want(t, page.Texts(firstCells)[:1], "run 989")
		page.Click(`[aria-label="Last page"]`)
		want(t, page.Texts(firstCells), "run 0")

		page.Click("th[data-name=time] button")
		want(t, page.Texts(firstCells)[:3], "run 0", "run 1", "run 2")
		page.Click("th[data-name=name] button")
		want(t, page.Texts(firstCells)[9:11], "run 9", "run 10")
	})
}

func TestTablesOfOneNameShareTheirChoiceOfColumns(t *testing.T) {
	t.Parallel()
	page := openFigure(t,
		report.Block{Name: "runs", Tabs: []string{"A"}, Table: runs(2)},
		report.Block{Name: "runs", Tabs: []string{"B"}, Table: runs(3)},
	)
	page.Click(".sb-menu summary")
	page.Click(".sb-menu label:nth-child(3)")
	page.Click(".sb-menu label:nth-child(2)")
	page.CheckAccessibility()
	page.Click("[role=tab]:nth-child(2)")
	want(t, page.Texts("th"), "name", "rank")
	want(t, page.Texts("tbody tr:last-child td"), "run 2 last", "2")
}

func TestTheCSVHasEveryRowAndNoFormula(t *testing.T) {
	t.Parallel()
	table := runs(2500)
	for i, name := range []any{"=1+1", "@SUM(A1)", "+x", " -x", "a,\"b\"\nç", report.Cell{Value: "value", Text: "shown"}} {
		table.Rows[i][0] = name
	}
	table.Rows[1][1] = -1.0 / 3
	name, content := openFigure(t, report.Block{Name: "runs", Table: table}).Download(`[aria-label="Download as CSV"]`)
	rows, err := csv.NewReader(bytes.NewReader(bytes.TrimPrefix(content, []byte("\uFEFF")))).ReadAll()
	if err != nil || name != "test-runs.csv" || len(rows) != 2501 {
		t.Fatalf("%s has %d rows: %v", name, len(rows), err)
	}
	var start []string
	for _, row := range rows[:7] {
		start = append(start, strings.Join(row, "|"))
	}
	want(t, start, "name|time (ms)|rank|last", "'=1+1||0|false", "'@SUM(A1)|-0.3333333333333333|1|false", "'+x|1|2|false", "' -x|1.5|3|false",
		"a,\"b\"\nç|2|4|false", "value|2.5|5|false")
}

func TestAFilteredTableDownloadsAllThatItShows(t *testing.T) {
	t.Parallel()
	const day = 86400
	table := &report.Table{
		Columns: []report.Column{{Name: "case"}, {Name: "score", Unit: units.Fraction}, {Name: "date", Unit: units.Time}},
		Marked:  []int{1}, Mark: "Pareto", Common: []report.Value{{Name: "hardware", Value: "A100"}},
	}
	table.Add("1,000,000 rows", 0.25, 0)
	table.Add(report.Cell{Value: "100,000 rows", Link: "https://example.org/c"}, report.Cell{Value: 0.5, Text: "50%*", Flag: "borrowed"}, day)
	for i, name := range []string{"1.5B", "1.25B", "1B", "v3.10", "v3.9", "900 rows"} {
		table.Add(name, 0.75, (2+i)*day+3600)
	}
	page := openFigure(t, report.Block{Name: "short", Table: table}, report.Block{Name: "long", Table: runs(2500)})
	page.Click("th[data-name=case] button")
	page.Wait(rowsAreRead)
	want(t, page.Texts(in("short", firstCells)), "1B", "1.25B", "1.5B", "900 rows", "100,000 rows Pareto", "1,000,000 rows", "v3.9", "v3.10")
	for filter, rows := range map[string]string{
		"pareto": "100,000 rows Pareto", "1000000": "1,000,000 rows", "score > 50 ROWS": "900 rows", "date<1970-01-02": "1,000,000 rows",
		"case=1b": "1B", `"00 rows" score!=75% score<=25`: "1,000,000 rows", "absent": "",
	} {
		page.Fill(in("short", ".sb-filter input"), filter)
		if got := strings.Join(page.Texts(in("short", firstCells)), "|"); got != rows {
			t.Errorf("%s leaves %q, want %q", filter, got, rows)
		}
	}
	page.Fill(in("short", ".sb-filter input"), ",000")
	want(t, page.Texts(in("short", ".sb-pager")), "2 matching, of 8 rows")
	_, content := page.Download(in("short", `[aria-label="Download as CSV"]`))
	want(t, strings.Split(string(content), "\r\n"), "hardware,case,case_url,score (fraction),borrowed,date (UTC),pareto",
		`A100,"100,000 rows",https://example.org/c,0.5,true,1970-01-02,true`, `A100,"1,000,000 rows",,0.25,false,1970-01-01,false`, "")

	page.Fill(in("long", ".sb-filter input"), "time>=490")
	page.Wait(rowsAreRead)
	page.Click(`[aria-label="Last page"]`)
	want(t, page.Texts(in("long", ".sb-pager > span")), "21–40 of 40 matching, of 2,500 rows")
	page.CheckAccessibility()
}

// Go writes a table's first page and the script writes the others, so the two must agree.
func TestTheScriptWritesCellsAsGoDoes(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewSource(1))
	edges := []any{0, 0.5, 2.5, 0.125, -0.375, 999.95, 1000.5, 1024, 1e-7, -2.5e-9, 1e15, 1.2e21, math.NaN()}
	table := &report.Table{Rows: make([][]any, 30), Marked: []int{3}, Mark: "best"}
	add := func(unit string, cell func(row int) any) {
		table.Columns = append(table.Columns, report.Column{Name: fmt.Sprint(len(table.Columns)), Unit: unit})
		for row := range table.Rows {
			table.Rows[row] = append(table.Rows[row], cell(row))
		}
	}
	for _, unit := range []string{"", "ms", units.Bytes, units.Percent, units.Fraction, units.Ratio, units.Compact, units.Time} {
		add(unit, func(row int) any { return edges[row%len(edges)] })
		add(unit, func(row int) any { return float64(row*37-400) / 8 })
		add(unit, func(int) any { return random.NormFloat64() * math.Pow10(random.Intn(20)-7) })
	}
	others := []any{true, false, "text", strings.Repeat("é ", 300), []int{1, 2000}, make([]float64, 40), []string{}, report.Cell{Value: 1, Text: "one", Link: "a.html"}}
	add(units.Index, func(row int) any { return row * 1000 })
	add("", func(row int) any { return others[row%len(others)] })

	page := openFigure(t, report.Block{Table: table})
	const cells = `$$("tbody tr").flatMap(row => [row.className, ...[...row.children].map(cell => cell.outerHTML)])`
	fromGo := browser.Eval[[]string](page, cells)
	page.Do(`[1, 2, 3].forEach(() => $("th button").click())`)
	for i, cell := range browser.Eval[[]string](page, cells) {
		if cell != fromGo[i] {
			t.Errorf("the script wrote %s where Go wrote %s", cell, fromGo[i])
		}
	}
}

func TestAPartInThePageIsNotFetched(t *testing.T) {
	t.Parallel()
	block := report.Block{Table: runs(2001)}
	block.Table.Rows[2000][0] = `it's </script> \n`
	site := figureSite(t, block)
	path := filepath.Join(site.Dir, "index.html")
	html, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	html = fmt.Appendf(html, "<script>%s</script>", figure.Render(viewOf(block), figureOptions).Parts[0].Content)
	if err := os.WriteFile(path, html, 0o644); err != nil {
		t.Fatal(err)
	}
	page := browser.Open(t, site.OnDisk()+"index.html")
	page.Click(`[aria-label="Last page"]`)
	want(t, page.Texts(firstCells), `it's </script> \n last`)
	if page.Requested("assets/data/") {
		t.Error("the part was fetched")
	}
}

func TestRowsThatCannotBeFetchedAreReported(t *testing.T) {
	t.Parallel()
	site := figureSite(t, report.Block{Table: runs(2001)})
	if err := os.RemoveAll(filepath.Join(site.Dir, "assets", "data")); err != nil {
		t.Fatal(err)
	}
	page := browser.Open(t, site.OnDisk()+"index.html")
	page.Click(`[aria-label="Next page"]`)
	page.Wait(`$(".sb-problem")?.textContent.startsWith("The rows could not be read")`)
	page.TakeProblems()
}

func TestALongSentenceDoesNotBreakTheNamesBesideItOnPaper(t *testing.T) {
	t.Parallel()
	table := &report.Table{Columns: []report.Column{{Name: "key"}, {Name: "from"}}}
	table.Add("sequence_parallel", strings.Repeat("a long reason ", 20))
	page := openFigure(t, report.Block{Name: "job", Table: table})
	page.Resize(700, 900)
	page.UsePrintStyles()

	lines := browser.Eval[int](page, `(() => {
		const name = new Range();
		name.selectNodeContents($("tbody td"));
		return name.getClientRects().length;
	})()`)
	if lines != 1 {
		t.Errorf("the name takes %d lines, want 1", lines)
	}
	if !browser.Eval[bool](page, `$(".sb-table table").getBoundingClientRect().right <= innerWidth`) {
		t.Error("the table is wider than the paper")
	}
}
