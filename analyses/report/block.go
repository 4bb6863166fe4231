package report

import (
	"encoding/json"

	"github.com/shardbook/shardbook/analyses/param"
)

// A Block is one titled part of an analysis on a page. It holds any of a chart, a table,
// prose and code, shown in that order.
type Block struct {
	Name    string `json:"name"` // filled in from Show
	Title   string `json:"title,omitempty"`
	Caption string `json:"caption,omitempty"` // small print: how to read it, what was thinned
	// Tabs is the path of tab labels that the block sits under, outermost first. Tabs appear
	// in the order first met, and a level with one tab shows no tab bar.
	Tabs   []string `json:"tabs,omitempty"`
	Half   bool     `json:"half,omitempty"`   // shares its row with a neighbouring half, given room
	Folded bool     `json:"folded,omitempty"` // closed until the reader opens it

	Chart *Chart `json:"chart,omitempty"`
	Table *Table `json:"table,omitempty"`
	Text  string `json:"text,omitempty"` // paragraphs separated by blank lines; also says why there is no chart
	Code  string `json:"code,omitempty"` // preformatted, with a copy button
}

// A Chart is ready for the browser. Package chart builds one.
type Chart struct {
	Alt    string `json:"alt"`    // what it shows, for those who cannot see it
	Height int    `json:"height"` // in CSS pixels at desktop width
	// Zoom names a group of charts of one analysis that zoom along x together.
	Zoom string `json:"zoom,omitempty"`
	// Drawing names the code in the theme that turns Data into an ECharts option,
	// supplying what JSON cannot hold: functions, and colours for light and dark.
	Drawing string          `json:"drawing"`
	Data    json.RawMessage `json:"data"`
	// Detail is Data with more points. The page loads it when the reader zooms in.
	Detail json.RawMessage `json:"detail,omitempty"`
	// Note says what was thinned. It follows the block's caption.
	Note string `json:"note,omitempty"`
}

// A Table is rows under named columns. A cell is nil, bool, int, int64, float64, string,
// a slice of ints, floats or strings, or a Cell. NaN counts as nil.
type Table struct {
	Columns []Column `json:"columns"`
	Rows    [][]any  `json:"rows"`
	// Marked lists rows to highlight, ascending, and Mark is the word they carry, such as "fastest".
	Marked []int  `json:"marked,omitempty"`
	Mark   string `json:"mark,omitempty"`
	// Changes holds, for each row, the parameters that make it the scenario. Where readers
	// have controls for them, the row's first cell becomes a button that does so.
	Changes []param.Table `json:"-"`
	// Common holds what is true of every row and is shown outside the table, such as the
	// hardware that names its tab. A download has a column for each.
	Common []Value `json:"common,omitempty"`
}

// A Column describes the cells below it.
type Column struct {
	Name   string `json:"name"`            // in JSON and CSV
	Label  string `json:"label,omitempty"` // for people, without the unit
	Unit   string `json:"unit,omitempty"`
	Help   string `json:"help,omitempty"`
	Hidden bool   `json:"hidden,omitempty"` // hidden until the reader selects it; a hidden column makes the column chooser appear
}

// A Cell is a value that is shown as other text, or links somewhere. It sorts and exports as Value.
type Cell struct {
	Value any    `json:"value"`
	Text  string `json:"text,omitempty"`
	Link  string `json:"link,omitempty"` // a relative URL within the site, or an http or https URL
	// Flag names what a sign in Text means, such as "score_borrowed" for a star. A download has a
	// column of that name, which is true in the rows that have the flag.
	Flag string `json:"flag,omitempty"`
}

// Plain gives a cell as the value that results hold.
func Plain(cell any) any {
	if rich, ok := cell.(Cell); ok {
		cell = rich.Value
	}
	return Finite(cell)
}

// Add appends a row.
func (t *Table) Add(cells ...any) { t.Rows = append(t.Rows, cells) }

// UnmarshalJSON restores the cells that were a Cell.
func (t *Table) UnmarshalJSON(data []byte) error {
	type fields Table
	if err := json.Unmarshal(data, (*fields)(t)); err != nil {
		return err
	}
	for _, row := range t.Rows {
		for i, cell := range row {
			if object, ok := cell.(map[string]any); ok {
				text, _ := object["text"].(string)
				link, _ := object["link"].(string)
				flag, _ := object["flag"].(string)
				row[i] = Cell{Value: object["value"], Text: text, Link: link, Flag: flag}
			}
		}
	}
	return nil
}

// dropNonFinite makes the table fit for JSON, which has no NaN.
func (t *Table) dropNonFinite() {
	for _, row := range t.Rows {
		for i, cell := range row {
			if rich, ok := cell.(Cell); ok && Finite(rich.Value) == nil {
				rich.Value = nil
				row[i] = rich
			} else if Finite(cell) == nil {
				row[i] = nil
			}
		}
	}
}
