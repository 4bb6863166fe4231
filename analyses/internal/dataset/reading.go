package dataset

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/shardbook/shardbook/analyses/engine"
	"github.com/shardbook/shardbook/analyses/internal/prose"
	"github.com/shardbook/shardbook/analyses/internal/vocabulary"
	"github.com/shardbook/shardbook/analyses/report"
	"github.com/shardbook/shardbook/analyses/units"
)

// ReadingBlock declares the block and the table that Reading.AddTo adds.
var ReadingBlock = engine.BlockInfo{Name: report.Reading, Help: "How the data was read: its format, the rows kept, and how each column was interpreted."}

// A Reading says how an engine understood its data. It is published, so it names no file.
type Reading struct {
	Format string // for people, such as "nccl-tests"
	Files  int
	Noun   string `json:",omitempty"` // what is counted; "row" if empty
	Kept   int
	// LeftOut counts what was not kept. Reasons with a count of 0 are not shown.
	LeftOut []LeftOut `json:",omitempty"`
	Used    []Use     `json:",omitempty"`
	// Ignored holds the unused columns that may be named, and Unnamed counts the others, whose
	// names could be private. Private describes those for `run`, and is never packed.
	Ignored []Column `json:",omitempty"`
	Unnamed int      `json:",omitempty"`
	Private []Column `json:"-"`
}

// LeftOut counts rows with the words that follow the count: "by where", "as totals or averages".
type LeftOut struct {
	Count int
	Why   string
}

// Summaries is the LeftOut of rows of totals and averages.
func Summaries(count int) LeftOut { return LeftOut{count, "as totals or averages"} }

// A Use is a column and what it served as, such as "x" or "prefill_s".
type Use struct {
	Column
	As string `json:",omitempty"`
	// Assumed says that the column's direction is unknown, and was assumed.
	Assumed bool `json:",omitempty"`
}

// Reading says how the frame was read. Call it once the engine has used every column that it needs.
// As gives the part that each column played, by name.
func (f *Frame) Reading(as map[string]string) Reading {
	t := f.Data
	r := Reading{Format: t.Kind().Title, Files: t.Files, Kept: f.Len(), LeftOut: []LeftOut{
		{t.Rows - f.Len(), "by where"}, Summaries(t.Summaries), {t.Unread, "as unreadable or failed"},
	}}
	var named []Column
	named, r.Unnamed = f.namedColumns()
	for _, column := range t.Columns {
		switch {
		case f.used[column.Name] && !f.IsDerived(column.Name):
			r.Used = append(r.Used, Use{Column: f.Describe(column.Name), As: as[column.Name]})
		case f.used[column.Name] || column.From == FromDirective:
		case slices.Contains(named, column):
			r.Ignored = append(r.Ignored, column)
		default:
			r.Private = append(r.Private, column)
		}
	}
	for _, name := range f.derivedNames() {
		r.Used = append(r.Used, Use{Column: f.Describe(name), As: as[name]})
	}
	return r
}

// namedColumns gives the columns that a page may name, and counts the others. Unused text in a
// plain table may be hosts, paths or people, so its headings stay as private as its cells.
func (f *Frame) namedColumns() (named []Column, unnamed int) {
	for _, column := range f.Data.Columns {
		switch {
		case column.From == FromDirective && !f.used[column.Name]: // the added column of file names, which is not part of any file
		case f.used[column.Name] || column.Role != vocabulary.Label || f.Data.Dropped || column.From == FromFormat:
			named = append(named, column)
		default:
			unnamed++
		}
	}
	return named, unnamed + f.Data.Unnamed
}

// AddTo adds the table `reading` to a report, and the folded line that shows it.
func (r Reading) AddTo(to *report.Report) {
	to.AddTable(ReadingBlock.Name, r.results)
	to.Show(ReadingBlock.Name, func() []report.Block {
		block := report.Block{Title: r.line(), Folded: true, Text: r.ignoredText()}
		if len(r.Used)+len(r.Ignored) > 0 {
			block.Table = r.table(nil)
		}
		if block.Table == nil && block.Text == "" {
			block.Text = "The format says what every field means, so nothing was guessed."
		}
		return []report.Block{block}
	})
}

// line is such as "Read as CSV: 8 rows kept, 1 left out as totals or averages; time (ms, lower is better); 1 column ignored".
func (r Reading) line() string {
	text := "Read as " + r.Format
	if r.Files > 1 {
		text += ", " + units.Count(r.Files, "file")
	}
	text += ": " + units.Count(r.Kept, cmp.Or(r.Noun, "row")) + " kept"
	for _, each := range r.LeftOut {
		if each.Count > 0 {
			text += fmt.Sprintf(", %s left out %s", units.Format(float64(each.Count), ""), each.Why)
		}
	}
	var measures []string
	for _, use := range r.Used {
		if use.Role == vocabulary.Measure && use.As != "" && !slices.Contains(measures, use.brief()) {
			measures = append(measures, use.brief())
		}
	}
	if measures != nil {
		text += "; " + prose.Some(measures)
	}
	if n := len(r.Ignored) + r.Unnamed; n > 0 {
		text += "; " + units.Count(n, "column") + " ignored"
	}
	return text
}

func (u Use) brief() string {
	const longest = 40
	var facts []string
	if u.Unit != "" && !strings.Contains(u.Name, u.Unit) {
		facts = append(facts, u.Unit)
	}
	if better := u.direction(); better != nil {
		facts = append(facts, strings.Replace(better.(string)+" is better", " (assumed) is", " assumed", 1))
	}
	if facts == nil {
		return prose.Shorten(u.Name, longest)
	}
	return prose.Shorten(u.Name, longest) + " (" + strings.Join(facts, ", ") + ")"
}

func (u Use) direction() any {
	switch {
	case u.Better == 0 || u.Role != vocabulary.Measure:
		return nil
	case u.Assumed:
		return u.Better.String() + " (assumed)"
	}
	return u.Better.String()
}

func (r Reading) ignoredText() string {
	if r.Unnamed == 0 {
		return ""
	}
	return "Also ignored, and not named here since unused data stays private: " + units.Count(r.Unnamed, "column") + "."
}

func (r Reading) table(more []Column) *report.Table {
	table := &report.Table{Columns: []report.Column{
		{Name: "column", Label: "Column"}, {Name: "role", Label: "Role"}, {Name: "unit", Label: "Unit"},
		{Name: "better", Label: "Better"}, {Name: "used_as", Label: "Used as"}, {Name: "from", Label: "Known from"},
	}}
	orNil := func(text string) any {
		if text == "" {
			return nil
		}
		return text
	}
	add := func(use Use) {
		var better any
		if shown := use.direction(); shown != nil {
			better = report.Cell{Value: use.Better.String(), Text: shown.(string)}
		}
		table.Add(use.Name, orNil(string(use.Role)), orNil(use.Unit), better, orNil(use.As), orNil(string(use.From)))
	}
	for _, use := range r.Used {
		add(use)
	}
	for _, column := range slices.Concat(r.Ignored, more) {
		add(Use{Column: column, As: "ignored"})
	}
	return table
}

// results is the table for scripts. Each row also has what holds for the whole data.
func (r Reading) results() *report.Table {
	table := r.table(r.Private)
	if table.Rows == nil {
		table.Add(make([]any, len(table.Columns))...)
	}
	leftOut, summaries := 0, 0
	for _, each := range r.LeftOut {
		if leftOut += each.Count; each == Summaries(each.Count) {
			summaries += each.Count
		}
	}
	table.Columns = append(table.Columns, report.Column{Name: "assumed", Label: "Assumed"}, report.Column{Name: "format", Label: "Format"},
		report.Column{Name: "rows_kept", Label: "Rows kept"}, report.Column{Name: "rows_left_out", Label: "Rows left out"},
		report.Column{Name: "summary_rows", Label: "Summary rows"})
	for i := range table.Rows {
		table.Rows[i] = append(table.Rows[i], i < len(r.Used) && r.Used[i].Assumed, r.Format, r.Kept, leftOut, summaries)
	}
	return table
}
