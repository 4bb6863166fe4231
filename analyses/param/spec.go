// Package param declares an engine's parameters once. Decoding, error messages,
// --help, the manual's tables and the reader's form all come from that declaration.
// It is not for outside use.
//
// Text (TOML, key=value or JSON) becomes a [Table] of raw values; [Schema.Decode]
// checks it and fills in defaults; the engine reads the resulting [Set].
package param

// Kind is the type of a parameter.
type Kind string

// The kinds, each with the method of Set that reads it.
const (
	Int       Kind = "integer"         // Set.Int
	Float     Kind = "number"          // Set.Float; always finite
	Bool      Kind = "boolean"         // Set.Bool
	Text      Kind = "text"            // Set.Text
	TextList  Kind = "list"            // Set.Texts; one string stands for a list of one
	FloatList Kind = "list of numbers" // Set.Floats
	Map       Kind = "table"           // Set.Map; the engine checks the entries
	Tables    Kind = "list of tables"  // Set.Tables; one table stands for a list of one; the engine checks the entries
	Paths     Kind = "paths"           // engine.Sources; a path, glob, list, or table of label = those
)

// Level says whether readers get a control for a parameter.
type Level int

// The levels.
const (
	Basic      Level = iota // always in view
	Advanced                // folded away
	AuthorOnly              // no control, and a link cannot set it
)

// A Range bounds a number, or each number of a list.
type Range struct {
	Min, Max float64
	Open     bool // Min itself is refused
}

// Between allows low to high, both included.
func Between(low, high float64) *Range { return &Range{Min: low, Max: high} }

// Positive allows numbers above 0 up to high.
func Positive(high float64) *Range { return &Range{Max: high, Open: true} }

// A Spec declares one parameter.
type Spec struct {
	Name string
	Kind Kind
	Help string // one sentence
	Unit string // as package units knows it
	// Label names the control for readers, without the unit: "Sequence length".
	Label string
	// Group is the subject under which a long form shows the control: "Cluster".
	Group string

	// Default is a constant: int, float64, bool, string or []string. A default that depends on
	// other parameters, a recipe or the data is left nil and described by Auto; the engine
	// then asks Set.Has, and reports what it chose through Report.Settle.
	Default  any
	Auto     string
	Required bool
	// Or names a key that may be given instead. The engine checks that one of the two is.
	Or string

	Range *Range
	// Choices are the only values of a Text or TextList. Case, hyphens and spaces are ignored.
	Choices []string
	// Examples are offered in the form, but other text is allowed.
	Examples []string

	Level Level
	// Fills marks a parameter whose files give values to the others. While it is set, Decode applies
	// no defaults: the engine calls Set.Fill, and reports the outcome through Report.Settle.
	Fills bool
	// Loads marks what Engine.Load reads. Load sees no other parameter.
	Loads bool
	// File marks a Text that may be a path, unless it is one of Examples. Paths needs no mark.
	File bool
	// NamesColumns marks a Map whose keys are columns of the data, which may have any name.
	NamesColumns bool
	// Binary marks a count for which 8k means 8,192, as for a context length.
	Binary bool
	// PartOf names the number that this one and its siblings add up to. When a reader changes
	// that number, the parts that nobody has set move with it.
	PartOf string
	// Baseline marks a Text that picks, from its hinted choices, what the rest is compared with.
	// When a reader drops several files, it is set to the choice that is named after one of them.
	Baseline bool
	// FromSiteWith names another parameter. Where a directive writes that one and not this,
	// this takes the value that site.toml has under the same name.
	FromSiteWith string
}

// A Schema is an engine's parameters, in the order in which they are shown.
type Schema []Spec

// Find returns the declaration of name, or nil.
func (s Schema) Find(name string) *Spec {
	for i := range s {
		if s[i].Name == name {
			return &s[i]
		}
	}
	return nil
}

// Names lists the parameters.
func (s Schema) Names() []string {
	names := make([]string, len(s))
	for i := range s {
		names[i] = s[i].Name
	}
	return names
}
