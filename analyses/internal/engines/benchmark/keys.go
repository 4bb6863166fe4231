package benchmark

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/shardbook/shardbook/analyses/internal/tabular"
)

// noValue labels the rows whose series or group is missing.
const noValue = "(none)"

// A keySet numbers the distinct values of a column: text in the order first seen, numbers ascending.
type keySet struct {
	ids     []int // for each row; -1 where the value is missing
	labels  []string
	numbers []float64 // nil for text
}

// value gives a key as results hold it.
func (k keySet) value(id int) any {
	if k.numbers != nil && isFinite(k.numbers[id]) {
		return k.numbers[id]
	}
	if k.labels[id] == "" {
		return nil
	}
	return k.labels[id]
}

// keys reads a column that is known to exist.
func (f *frame) keys(name string) (keySet, error) {
	if !f.isNumeric(name) {
		return textKeys(f.table.Column(name).Texts()), nil
	}
	values, err := f.numbers(name)
	if err != nil {
		return keySet{}, err
	}
	ids := map[float64]int{}
	for _, value := range values {
		if isFinite(value) {
			ids[value] = 0
		}
	}
	k := keySet{ids: make([]int, len(values)), numbers: slices.Sorted(maps.Keys(ids))}
	for id, value := range k.numbers {
		ids[value], k.labels = id, append(k.labels, numberLabel(value))
	}
	for row, value := range values {
		if k.ids[row] = -1; isFinite(value) {
			k.ids[row] = ids[value]
		}
	}
	return k, nil
}

// axisKeys is keys for x. Versions such as 1.1 and 1.10 stay text, or they would merge as repeats.
func (f *frame) axisKeys(name string) (keySet, error) {
	k, err := f.keys(name)
	if k.numbers == nil || f.values[name] != nil || !slices.ContainsFunc(k.numbers, func(x float64) bool { return x > 1 && x != math.Trunc(x) }) {
		return k, err
	}
	written := textKeys(f.table.Column(name).Texts())
	for _, label := range written.labels {
		if isVersion(label) && label[0] != '0' && len(written.labels) <= maxSeries && slices.Contains(written.labels, label[:len(label)-1]) {
			return written, nil
		}
	}
	return k, err
}

// categories is keys for a series or a group, which a missing value also makes. Numbers stay text
// where they are names: versions 2.1 and 2.10 are not one series, nor is None a missing one.
func (f *frame) categories(name string) (keySet, error) {
	if name == "" {
		return keySet{ids: make([]int, f.table.Len()), labels: []string{""}}, nil
	}
	k, err := f.keys(name)
	if k.numbers != nil && f.values[name] == nil {
		if written := textKeys(f.table.Column(name).Texts()); name == fileColumn || slices.ContainsFunc(written.labels, isNameNotNumber) {
			k = written
		}
	}
	if slices.Contains(k.ids, -1) {
		for row, id := range k.ids {
			if id < 0 {
				k.ids[row] = len(k.labels)
			}
		}
		if k.labels = append(k.labels, noValue); k.numbers != nil {
			k.numbers = append(k.numbers, math.NaN())
		}
	}
	return k, err
}

func isNameNotNumber(text string) bool { return strings.EqualFold(text, "none") || isVersion(text) }

// isVersion recognises 2.10, which as a number would have been written 2.1.
func isVersion(text string) bool {
	_, fraction, _ := strings.Cut(text, ".")
	return len(fraction) == 2 && fraction[0] != '0' && fraction[1] == '0'
}

func textKeys(texts []string) keySet {
	k, ids := keySet{ids: make([]int, len(texts))}, map[string]int{"": -1}
	for row, text := range texts {
		id, seen := ids[text]
		if !seen {
			id, ids[text], k.labels = len(k.labels), len(k.labels), append(k.labels, text)
		}
		k.ids[row] = id
	}
	return k
}

func numberLabel(value float64) string {
	if value == math.Trunc(value) && math.Abs(value) < 1e18 {
		return strconv.FormatInt(int64(value), 10)
	}
	return strconv.FormatFloat(value, 'g', -1, 64)
}

// withLabels renumbers k to follow labels, which may name more values than the rows have.
func (k keySet) withLabels(labels []string) keySet {
	all := textKeys(slices.Concat(labels, k.labels))
	renumbered := keySet{ids: make([]int, len(k.ids)), labels: all.labels}
	for row, id := range k.ids {
		renumbered.ids[row] = all.ids[len(labels)+id]
	}
	return renumbered
}

// varies reports whether a column has more than one value. One that is absent does not.
func (f *frame) varies(name string) bool { return varies(f.table.Column(name), f.table.Len()) }

func varies(column *tabular.Column, rows int) bool {
	for row := 1; column != nil && row < rows; row++ {
		if column.Text(row) != column.Text(0) {
			return true
		}
	}
	return false
}

// splits reports whether rows that agree in one column can differ in another.
func (f *frame) splits(column, other string) bool {
	a, b := f.table.Column(column), f.table.Column(other)
	seen := map[string]string{}
	for row := 0; b != nil && row < f.table.Len(); row++ {
		key, text := a.Text(row), cmp.Or(b.Text(row), noValue)
		if earlier := seen[key]; earlier != "" && earlier != text {
			return true
		}
		seen[key] = text
	}
	return false
}
