package topology

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
)

// DefaultOrder keeps each replica on consecutive GPUs, as Llama 3 did.
const DefaultOrder = "tp-cp-pp-dp"

var presets = []struct{ name, order string }{
	{"megatron", "tp-cp-ep-dp-pp"},
	{"torchtitan", "tp-cp-dp-pp"},
	{"deepspeed", "tp-dp-pp"},
	{"nanotron", "tp-dp-pp-ep"},
	{"llama3", DefaultOrder},
}

// Presets lists the names that stand for a framework's order.
func Presets() []string {
	names := make([]string, len(presets))
	for i, preset := range presets {
		names[i] = preset.name
	}
	return names
}

// orderable is the axes that an order may name, and the places of a grid.
var orderable = [...]Axis{TP, CP, EP, DP, PP}

func parseOrder(text string) ([]Axis, error) {
	text = cmp.Or(strings.ToLower(strings.TrimSpace(text)), DefaultOrder)
	for _, preset := range presets {
		if text == preset.name {
			text = preset.order
		}
	}
	order := make([]Axis, 0, len(orderable))
	isSeparator := func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune("-–_,", r) }
	for word := range strings.FieldsFuncSeq(text, isSeparator) {
		switch axis := Axis(word); {
		case !slices.Contains(orderable[:], axis):
			return nil, refuse("order", "order names the unknown axis %.40q; join tp, cp, ep, dp and pp with hyphens, fastest first, or choose from %s",
				word, strings.Join(Presets(), ", "))
		case slices.Contains(order, axis):
			return nil, refuse("order", "order names %s twice", axis)
		default:
			order = append(order, axis)
		}
	}
	if len(order) == 0 {
		return nil, refuse("order", "order names no axis; write it like %q", DefaultOrder)
	}
	return order, nil
}

// Order spells out the order, fastest axis first, with a preset expanded.
func (l *Layout) Order() string { return joinAxes(l.order) }

func joinAxes(order []Axis) string {
	words := make([]string, len(order))
	for i, axis := range order {
		words[i] = string(axis)
	}
	return strings.Join(words, "-")
}

// A digit is one axis of a grid: a rank's coordinate is rank / stride % size.
type digit struct{ size, stride int }

// A grid holds a digit for each of orderable.
type grid [len(orderable)]digit

func (g *grid) along(axis Axis) *digit { return &g[slices.Index(orderable[:], axis)] }

func newGrid(order []Axis, sizes [len(orderable)]int) (grid, error) {
	var g grid
	for i, axis := range orderable {
		g[i] = digit{size: sizes[i], stride: 1}
		if sizes[i] > 1 && axis != EP && !slices.Contains(order, axis) {
			return g, refuse("order", "order %q leaves out %s, which has size %d; add it, as in %q", joinAxes(order), axis, sizes[i], DefaultOrder)
		}
	}
	stride := 1
	for _, axis := range withExperts(order) {
		g.along(axis).stride = stride
		stride *= g.along(axis).size
	}
	return g, nil
}

// withExperts places ep directly before dp. If the order has no dp, experts are spread only over cp's ranks.
func withExperts(order []Axis) []Axis {
	at := slices.Index(order, DP)
	if at < 0 {
		at = slices.Index(order, CP)
	}
	if at < 0 || slices.Contains(order, EP) {
		return order
	}
	return slices.Insert(slices.Clone(order), at, EP)
}
