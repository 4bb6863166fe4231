// Package report holds what an engine answers: values, tables, charts and notices. It knows
// nothing of HTML, and all text in it is plain text. It is not for outside use.
//
// Tables and blocks are registered as functions and built only when someone asks for them.
package report

import (
	"fmt"
	"math"
	"slices"

	"github.com/shardbook/shardbook/analyses/param"
)

// An Answer is the part of a report that is always computed.
type Answer struct {
	// Figures are the few large numbers that lead, and Summary the one sentence under them.
	Figures []Figure `json:"figures,omitempty"`
	Summary string   `json:"summary,omitempty"`
	Values  []Value  `json:"values,omitempty"`
	Notices []Notice `json:"notices,omitempty"`
	// Summarised names the columns of the data that Values has statistics of, since a site publishes every value.
	Summarised []string `json:"summarised,omitempty"`
	// Settled holds what the engine chose for parameters whose default it works out.
	Settled param.Table `json:"settled,omitempty"`
	// Hints fit the reader's controls to the data, by parameter.
	Hints map[string]Hint `json:"hints,omitempty"`
	// Derived holds, by engine, parameters for a directive that names this one in `use`.
	Derived map[string]param.Table `json:"derived,omitempty"`
	// Proposal is a change that the engine found, which a reader can take with one click.
	Proposal *Proposal `json:"proposal,omitempty"`
}

// A Proposal is a set of parameters, and the words on its button: "Use this layout".
type Proposal struct {
	Label   string      `json:"label"`
	Changes param.Table `json:"changes"`
}

// A Figure is one large number of the headline.
type Figure struct {
	Label  string `json:"label"`
	Value  any    `json:"value"`
	Unit   string `json:"unit,omitempty"`
	Detail string `json:"detail,omitempty"` // a few words below, such as a range
	Alert  bool   `json:"alert,omitempty"`  // bad news
}

// A Value is a named scalar that prose can cite and `expect` can test:
// nil, bool, int, int64, float64 or string. Its name is public once released.
type Value struct {
	Name  string `json:"name"`
	Value any    `json:"value"`
	Unit  string `json:"unit,omitempty"`
}

// The levels of a notice.
const (
	LevelInfo    = "info"
	LevelWarning = "warning"
)

// A Notice is a remark shown with the analysis.
type Notice struct {
	Level string `json:"level"`
	Text  string `json:"text"`
	// Dropped marks data that was left out or unreadable, which is a build warning too.
	Dropped bool `json:"dropped,omitempty"`
}

// A Hint narrows a control: choices for a Text or TextList, or a slider for a number.
type Hint struct {
	Choices []string `json:"choices,omitempty"`
	Slider  *Slider  `json:"slider,omitempty"`
	Hidden  bool     `json:"hidden,omitempty"` // the parameter has no effect on this scenario
}

// A Slider is the span of a number in the data. At Rest, one of its ends, the parameter is unset.
type Slider struct {
	Min  float64 `json:"min"`
	Max  float64 `json:"max"`
	Step float64 `json:"step"`
	Rest float64 `json:"rest"`
}

// A Report is the result of one run. The zero value is ready to be filled.
type Report struct {
	Answer
	// Work is what the run cost, in microseconds of a typical processor, estimated from counts
	// such as ops simulated. It bounds sweeps in the same way on every machine. An engine that
	// leaves it 0 is charged by the rows of its data, if that is engine.Counted.
	Work float64

	tables  []lazy[*Table]
	blocks  []lazy[[]Block]
	exports []lazy[[]byte]
}

type lazy[T any] struct {
	name     string
	build    func() T
	optional bool
	drawn    bool // holds only charts
}

func names[T any](items []lazy[T]) []string {
	var list []string
	for _, item := range items {
		if !slices.Contains(list, item.name) {
			list = append(list, item.name)
		}
	}
	return list
}

func build[T any](items []lazy[T], name string) (built T) {
	if i := slices.IndexFunc(items, func(item lazy[T]) bool { return item.name == name }); i >= 0 {
		built = items[i].build()
	}
	return built
}

// Finite gives NaN and the infinities as nil, which is how a report says "missing".
func Finite(value any) any {
	if number, ok := value.(float64); ok && (math.IsNaN(number) || math.IsInf(number, 0)) {
		return nil
	}
	return value
}

// Set adds a value.
func (a *Answer) Set(name string, value any, unit string) {
	a.Values = append(a.Values, Value{Name: name, Value: Finite(value), Unit: unit})
}

// Value finds a value by name.
func (a *Answer) Value(name string) (Value, bool) {
	if i := slices.IndexFunc(a.Values, func(v Value) bool { return v.Name == name }); i >= 0 {
		return a.Values[i], true
	}
	return Value{}, false
}

// Lead adds a figure to the headline.
func (a *Answer) Lead(figure Figure) {
	figure.Value = Finite(figure.Value)
	a.Figures = append(a.Figures, figure)
}

// Info adds a neutral notice, such as an automatic adjustment.
func (a *Answer) Info(format string, args ...any) {
	a.Notices = append(a.Notices, Notice{Level: LevelInfo, Text: fmt.Sprintf(format, args...)})
}

// Warn adds a notice about the scenario. It does not fail a strict build.
func (a *Answer) Warn(format string, args ...any) {
	a.Notices = append(a.Notices, Notice{Level: LevelWarning, Text: fmt.Sprintf(format, args...)})
}

// Dropped warns of data that was left out or could not be read. It fails a strict build.
func (a *Answer) Dropped(format string, args ...any) {
	a.Notices = append(a.Notices, Notice{Level: LevelWarning, Text: fmt.Sprintf(format, args...), Dropped: true})
}

// Settle records the raw value chosen for a parameter that has no constant default.
func (a *Answer) Settle(name string, value any) {
	a.Settled = a.Settled.With(param.Entry{Key: name, Value: value})
}

// Hint fits the control of a parameter to the data.
func (a *Answer) Hint(name string, hint Hint) {
	if a.Hints == nil {
		a.Hints = map[string]Hint{}
	}
	a.Hints[name] = hint
}

// AddTable registers a table of the results. Its name and column names are public once released.
func (r *Report) AddTable(name string, build func() *Table) {
	r.tables = append(r.tables, lazy[*Table]{name: name, build: build})
}

// Show registers blocks for the page, in order, under a name that the `show` key can pick.
// Several calls may share a name.
func (r *Report) Show(name string, build func() []Block) {
	r.blocks = append(r.blocks, lazy[[]Block]{name: name, build: build})
}

// Offer is Show for blocks that appear only when the `show` key names them.
func (r *Report) Offer(name string, build func() []Block) {
	r.blocks = append(r.blocks, lazy[[]Block]{name: name, build: build, optional: true})
}

// Draw is Show for blocks that hold nothing but charts, which need not be built for a terminal.
func (r *Report) Draw(name string, build func() []Block) {
	r.blocks = append(r.blocks, lazy[[]Block]{name: name, build: build, drawn: true})
}

// WithoutCharts gives the report without the blocks of Draw.
func (r Report) WithoutCharts() *Report {
	r.blocks = slices.DeleteFunc(slices.Clone(r.blocks), func(item lazy[[]Block]) bool { return item.drawn })
	return &r
}

// Only gives the report without the blocks that have other names.
func (r Report) Only(names []string) *Report {
	isOther := func(name string) bool { return !slices.Contains(names, name) }
	r.blocks = slices.DeleteFunc(slices.Clone(r.blocks), func(item lazy[[]Block]) bool { return isOther(item.name) })
	r.tables = slices.DeleteFunc(slices.Clone(r.tables), func(item lazy[*Table]) bool { return isOther(item.name) })
	return &r
}

// AddExport registers a file for another tool, under a file name such as "1f1b.csv".
func (r *Report) AddExport(name string, build func() []byte) {
	r.exports = append(r.exports, lazy[[]byte]{name: name, build: build})
}

// TableNames lists the tables of the results.
func (r *Report) TableNames() []string { return names(r.tables) }

// Table builds a table of the results, or gives nil when there is none of that name.
func (r *Report) Table(name string) *Table { return build(r.tables, name) }

// ExportNames lists the files that the report can write.
func (r *Report) ExportNames() []string { return names(r.exports) }

// Export builds one of those files, or gives nil when there is none of that name.
func (r *Report) Export(name string) []byte { return build(r.exports, name) }
