package chart

import (
	"cmp"
	"math"
	"slices"

	"github.com/shardbook/shardbook/analyses/diag"
	"github.com/shardbook/shardbook/analyses/formula"
	"github.com/shardbook/shardbook/analyses/internal/dataset"
	"github.com/shardbook/shardbook/analyses/internal/formats"
	"github.com/shardbook/shardbook/analyses/param"
	"github.com/shardbook/shardbook/analyses/report"
	"github.com/shardbook/shardbook/analyses/units"
)

// Limits on what one directive draws.
const (
	maxSeries     = 60
	maxFacets     = 60
	maxCategories = 500
	maxCells      = 20_000 // of heat maps
	maxMeasures   = 60
)

// The first columns of an analysis' sheets. One that is not in use has no name, and one value.
// The measures follow, and then the columns that are only listed or sorted by.
const facetAt, seriesAt, xAt, yAt = 0, 1, 2, 3

// An analysis is the rows to draw, and those to list.
type analysis struct {
	*choices
	data          data
	drawn, listed sheet
	measures      int  // how many columns from yAt on are drawn
	onCategories  bool // x is drawn as labels
	isMerged      bool // listed has a row for each group
	mostMerged    int  // rows behind one point that is drawn
	sortAt        int  // the column to sort by, or -1
	limitedFrom   int  // how many rows or categories there were before limit
	marks         []mark
	said          report.Answer
}

func newAnalysis(p param.Set, d data) (*analysis, error) {
	frame, err := dataset.NewFrame(p, d.Table)
	if err != nil {
		return nil, err
	}
	a := &analysis{data: d}
	if a.choices, err = choose(p, frame); err != nil {
		return nil, err
	}
	if err := a.read(); err != nil {
		return nil, err
	}
	a.arrange()
	if a.is(table) {
		return a, nil
	}
	return a, cmp.Or(a.checkSize(), a.readMarks())
}

func (a *analysis) read() (err error) {
	f := a.frame
	a.onCategories = a.is(bar, box, heatmap, table) || a.x != "" && a.x != rowNumber && a.isText(a.x)
	unused := column{values: make([]float64, f.Len()), keys: &dataset.Keys{Labels: []string{""}}}
	a.drawn = sheet{rows: f.Len(), columns: []column{unused, unused, unused}}
	for at, name := range []string{a.facetBy, a.seriesBy, a.x} {
		if name == "" {
			continue
		}
		if a.drawn.columns[at], err = readColumn(f, name, at != xAt || a.onCategories); err != nil {
			return err
		}
	}
	if a.y == nil && a.aggregate == count {
		a.drawn.columns = append(a.drawn.columns, column{Column: report.Column{Name: count, Label: "Rows"}, values: make([]float64, f.Len())})
	}
	for _, y := range a.y {
		if err := a.add("y", y, a.is(table) || a.aggregate == count); err != nil {
			return err
		}
	}
	a.measures, a.sortAt = len(a.drawn.columns)-yAt, -1
	for _, name := range a.listedNames(false) {
		if f.Use(name); a.find(name) < 0 {
			if err := a.add("columns", formula.Column(name), true); err != nil {
				return err
			}
		}
	}
	if a.sortBy == nil {
		return nil
	}
	if a.sortAt = a.find(nameOf(a.sortBy)); a.sortAt >= 0 {
		return nil
	}
	a.sortAt = len(a.drawn.columns)
	if _, err := f.Resolve(a.sortBy.Name()); err != nil && a.sortBy.Name() != "" {
		return diag.Key("sort", "sort: %v", err)
	}
	return a.add("sort", a.sortBy, true)
}

func nameOf(expression *formula.Formula) string { return cmp.Or(expression.Name(), expression.Text) }

func (a *analysis) find(name string) int {
	return slices.IndexFunc(a.drawn.columns, func(c column) bool { return c.Name == name })
}

// add appends a column or a formula to the sheet.
func (a *analysis) add(key string, expression *formula.Formula, mayBeText bool) (err error) {
	name, meaning := expression.Name(), a.frame.Meaning(expression)
	added := column{Column: report.Column{Name: nameOf(expression), Label: labelOf(cmp.Or(meaning.Title, expression.Text), meaning.Unit), Unit: meaning.Unit}}
	switch {
	case name != "" && (mayBeText || a.frame.IsTime(name)):
		added, err = readColumn(a.frame, name, false)
		if added.keys != nil && key == "y" && a.aggregate == count { // only its cells are counted
			added.keys = nil
		}
	case name != "" && a.isText(name) && !a.isMeasure(name) && !a.frame.Cells(name).IsEmpty():
		return diag.Key(key, `%s: %q holds text, not numbers; name it in x or series_by instead`, key, name)
	case name != "":
		added.values, err = a.frame.Numbers(name)
	default:
		added.values, err = a.frame.Eval(expression)
	}
	if key == "y" {
		added.Unit = cmp.Or(a.p.Text("unit"), added.Unit)
	}
	a.drawn.columns = append(a.drawn.columns, added)
	return err
}

// listedNames returns the columns that the table lists although they are not drawn. A script gets all of them, and a
// page only those that the author chose.
func (a *analysis) listedNames(forScripts bool) (names []string) {
	f := a.frame
	for _, name := range a.p.Texts("columns") {
		name, _ = f.Resolve(name) // the frame has checked it
		names = append(names, name)
	}
	if names != nil || a.aggregate != "" || !forScripts && (!a.is(table) || a.p.Has("y")) {
		return names
	}
	return slices.DeleteFunc(f.Names(), func(name string) bool { return name == dataset.FileColumn && len(f.Data.Labels) == 1 })
}

// arrange merges, sorts and limits the rows.
func (a *analysis) arrange() {
	a.listed = a.drawn
	if a.aggregate != "" || a.is(line, area, bar, heatmap) {
		a.merge()
	}
	limit := cmp.Or(a.p.Int("limit"), math.MaxInt)
	if a.sortAt < 0 && !a.p.Has("limit") {
		return
	}
	first := func(s sheet, limit int) sheet {
		rows := s.allRows()
		if a.sortAt >= 0 {
			rows = s.order(a.sortAt, a.descending)
		}
		if limit < math.MaxInt && a.limitedFrom == 0 {
			a.limitedFrom = len(rows)
		}
		return s.pick(rows[:min(limit, len(rows))])
	}
	if !a.onCategories || a.is(table) || a.x == "" {
		a.drawn = first(a.drawn, limit)
		if a.listed = first(a.listed, limit); limit < math.MaxInt && a.mostMerged > 1 {
			a.listed, a.isMerged = a.drawn, true
		}
		return
	}
	// Whole categories are sorted and kept, by the height of a stack or else by their median.
	statistic := "median"
	if a.p.Bool("stack") {
		statistic = "sum"
	}
	ranked := first(a.drawn.merged(a.drawn.columns[xAt].split(a.drawn.allRows()), yAt, statistic), limit)
	a.drawn, a.listed = a.drawn.withCategories(ranked.columns[xAt]), first(a.listed, math.MaxInt).withCategories(ranked.columns[xAt])
}

// withCategories keeps the rows whose x is one of these, and numbers x in their order.
func (s sheet) withCategories(kept column) sheet {
	old := kept.keys
	keys, ids := &dataset.Keys{IsTime: old.IsTime}, slices.Repeat([]float64{-1}, len(old.Labels))
	for id, value := range kept.values {
		ids[int(value)], keys.Labels = float64(id), append(keys.Labels, old.Labels[int(value)])
		if old.Numbers != nil {
			keys.Numbers = append(keys.Numbers, old.Numbers[int(value)])
		}
	}
	s = s.pick(slices.DeleteFunc(s.allRows(), func(row int) bool { return ids[int(s.columns[xAt].values[row])] < 0 }))
	x := &s.columns[xAt]
	for row, value := range x.values {
		x.values[row] = ids[int(value)]
	}
	x.keys = keys
	return s
}

func (a *analysis) merge() {
	var groups [][]int
	if a.aggregate == count || !a.drawn.ascends(xAt) {
		groups = a.drawn.groups(yAt)
	}
	if groups == nil || len(groups) == a.drawn.rows && a.aggregate != count {
		a.isMerged = a.aggregate != ""
		return
	}
	for _, rows := range groups {
		if x := a.drawn.columns[xAt].values[rows[0]]; !math.IsNaN(x) {
			a.mostMerged = max(a.mostMerged, len(rows))
		}
	}
	if a.drawn = a.drawn.merged(groups, yAt, cmp.Or(a.aggregate, "median")); a.aggregate != "" {
		a.listed, a.isMerged = a.drawn, true
	}
}

func (a *analysis) checkSize() error {
	if a.measures > maxMeasures {
		return diag.Key("y", "y has %d entries; the limit is %d", a.measures, maxMeasures)
	}
	if cells := a.drawn.rows * a.measures; a.is(heatmap) && cells > maxCells {
		return diag.Key("type", "the heat map would have %s; the limit is %d, so keep fewer with where or limit", units.Count(cells, "cell"), maxCells)
	}
	for at, limit := range []int{maxFacets, maxSeries, maxCategories} {
		c, key := a.drawn.columns[at], []string{"facet_by", "series_by", "x"}[at]
		if at == seriesAt && a.is(heatmap) {
			limit = maxCategories
		}
		if c.keys != nil && len(c.keys.Labels) > limit {
			cure := "keep fewer with where"
			if at == xAt {
				cure = "keep fewer with sort and limit, or choose another type"
			}
			return diag.Key(key, "%s: %q has %s, and a chart can show %d; %s", key, c.Name, units.Count(len(c.keys.Labels), "value"), limit, cure)
		}
	}
	return nil
}

func (a *analysis) isLog(key string) bool {
	if key == "x_scale" && !a.p.Has(key) {
		return a.data.Format == formats.NCCL && a.x == a.data.Kind().X && !a.onCategories
	}
	return a.p.Text(key) == "log" && (key == "y_scale" || a.is(histogram) || !a.onCategories && a.drawn.columns[xAt].Unit != units.Time)
}
