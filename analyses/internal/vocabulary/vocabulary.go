// Package vocabulary knows what the words in a table's headings mean, for every engine: the role
// of a column, its unit, and whether higher or lower is better.
//
// It reads only names. Package dataset adds what the cells show.
package vocabulary

// A Role is what a column is for.
type Role string

// The roles. The empty one is unknown.
const (
	Label   Role = "label"   // text that says what was measured
	Setting Role = "setting" // a number that was chosen
	Time    Role = "time"    // a date, or a moment
	Measure Role = "measure"
	Spread  Role = "spread" // how much a measure varies
	Ratio   Role = "ratio"  // the file's own comparison of its measures
)

// A Direction says which way a measure improves. The zero value is unknown.
type Direction int

// The directions. A formula multiplies them, so they are -1 and 1.
const (
	Lower  Direction = -1
	Higher Direction = 1
)

// String gives "lower", "higher" or "".
func (d Direction) String() string {
	return map[Direction]string{Lower: "lower", Higher: "higher"}[d]
}

// A Meaning is what is known of a column.
type Meaning struct {
	Role   Role      `json:",omitempty"`
	Title  string    `json:",omitempty"` // the heading without its unit
	Unit   string    `json:",omitempty"` // as ParseUnit names it, where it knows it
	Better Direction `json:",omitempty"`
}

// WithUnit gives m in a unit. The unit decides the direction where nothing else has.
func (m Meaning) WithUnit(unit Unit) Meaning {
	if m.Unit = unit.Name; m.Better == 0 {
		m.Better = unit.Better
	}
	return m
}
