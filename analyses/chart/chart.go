// Package chart builds the charts of every engine, so that they all look alike.
// It is not for outside use.
//
// A chart is described here by meaning, never by colour or pixel: the theme chooses those for
// light and dark, and for the width at hand. Titles belong to the report's block.
// NaN is a gap everywhere. All text stays text.
package chart

import (
	"encoding/json"

	"github.com/shardbook/shardbook/analyses/report"
)

// An Axis is numeric unless it has Categories, in which case coordinates index them.
type Axis struct {
	Name       string // without the unit
	Unit       string // as package units knows it; ticks and tooltips follow it
	Log        bool   // the caller leaves out values of 0 or less
	Time       bool   // coordinates are seconds since 1970, shown as dates in UTC; so are those of units.Time
	Categories []string
	Ticks      []float64 // label just these values, such as the measured sizes
	Min, Max   *float64  // nil fits the data, from 0 for bars and areas
	Integer    bool      // no ticks between whole numbers
}

// Mark is how a series is drawn.
type Mark int

// The marks. Bars and boxes lie along whichever axis has categories.
const (
	Line   Mark = iota // with symbols while there are few points
	Step               // holds each value until the next x
	Area               // a filled Step
	Bar                // side by side, or stacked
	Points             // on a category axis, spread within the series' box
	Box                // from Series.Boxes
	Fill               // a filled Line; in a stack, a series is interpolated at the x of the others
	Bins               // from Histogram: X holds the edges, and is one longer than Y
)

// Role marks a series as special.
type Role int

// The roles.
const (
	Normal  Role = iota
	Bold         // a total
	Thin         // a part
	Muted        // grey context
	Outline      // in the colour of text, such as a front or an overall level
)

// A Series is one named set of points. Series of one name share a legend entry and a colour.
type Series struct {
	Name string
	Mark Mark
	Role Role
	// Color picks a palette entry from 1, so that a thing keeps its colour across charts.
	// With 0, names take entries in order.
	Color int
	Stack bool // on top of the earlier stacked series
	X, Y  []float64

	// The rest is optional, with one item for each point.
	Low, High []float64 // a spread, drawn as whiskers
	Size      []float64 // a third measure, drawn as area; see XY.Size
	Labels    []string  // heads the point's tooltip
	Notes     []string  // further lines of the tooltip, separated by "\n"
	Callouts  []string  // written beside the point, where not empty and there is room
	Links     []string  // http or https URLs that a click on the point opens; any other is left out

	// Describe replaces Labels, Notes and Links in a long series. It is called only for the points that are drawn.
	Describe func(point int) Tip
	// Keep lists the points that thinning must keep. Those with a callout stay too.
	Keep []int

	Boxes []BoxStats
}

// A Tip is one point's item of Series.Labels, Notes and Links.
type Tip struct{ Label, Notes, Link string }

// BoxStats is one box of a box plot.
type BoxStats struct {
	Category                 int
	Min, Q1, Median, Q3, Max float64
}

// A Rule is a labelled reference line, such as a limit. The axis stretches to include it.
type Rule struct {
	Label string
	At    float64
	OnX   bool // at a value of x, and so vertical
}

// A Band shades the range between two values, such as a plan's estimate. The axis stretches to include it.
type Band struct {
	Label    string
	From, To float64
	OnX      bool // between values of x, and so vertical
}

// An Event marks a moment on the x axis, such as a restart. There may be hundreds: those that are
// close together share one mark, whose tooltip lists them, and labels are written where they fit.
type Event struct {
	Label string
	At    float64
	Notes string // further lines of the tooltip, separated by "\n"
	Link  string // as in Series.Links
	Alert bool   // bad news
}

// XY is a chart of any marks on two axes. Build thins long lines and crowded points, and says
// so in the chart's Note. A thinned chart that has a Zoom brings back detail as the reader zooms in.
type XY struct {
	Alt    string
	X, Y   Axis
	Size   Axis // the name and unit of Series.Size
	Series []Series
	Rules  []Rule
	Bands  []Band
	Events []Event
	Zoom   string // see report.Chart; empty for no zoom
	Height int    // 0 suits the content
	// Limit is about the most points to draw at first, over all series; 0 means UsualLimit.
	// The detail for zooming takes at most 200 bytes for each.
	Limit int
	// Finer is the same series in smaller steps, for zooming. It serves an engine that has summarised its data by
	// intervals. Without it, the detail comes from Series.
	Finer []Series
	// Sifted counts the points that the caller's own Sieve left out, for the Note.
	Sifted int
}

// Heatmap colours the cells of two category axes.
type Heatmap struct {
	Alt   string
	X, Y  Axis
	Value Axis // the name, unit and scale of the colours
	Cells []HeatCell
}

// A HeatCell is one cell. With a NaN value it is a gap, which its Note explains.
type HeatCell struct {
	X, Y  int
	Value float64
	Note  string
}

// Custom hands data to a drawing of the theme that is not built from the marks above.
// Data that JSON cannot hold is a bug in the engine, and panics.
func Custom(drawing, alt string, height int, data any) *report.Chart {
	encoded, err := json.Marshal(data)
	if err != nil {
		panic("chart: " + drawing + ": " + err.Error())
	}
	return &report.Chart{Alt: alt, Height: height, Drawing: drawing, Data: encoded}
}
