package dataset

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/shardbook/shardbook/analyses/internal/finite"
	"github.com/shardbook/shardbook/analyses/internal/tabular"
)

// NoValue labels the rows whose series or group is missing.
const NoValue = "(none)"

// Keys numbers the distinct values of a column: text in the order first seen, numbers and times ascending.
type Keys struct {
	IDs     []int // for each row; -1 where the value is missing
	Labels  []string
	Numbers []float64 // nil for text
	IsTime  bool      // Numbers are seconds since 1970
}

// Value gives a key as results hold it.
func (k Keys) Value(id int) any {
	if k.Numbers != nil && !k.IsTime && finite.Is(k.Numbers[id]) {
		return k.Numbers[id]
	}
	if k.Labels[id] == "" {
		return nil
	}
	return k.Labels[id]
}

// Keys reads a column that is known to exist.
func (f *Frame) Keys(name string) (Keys, error) {
	isTime := f.IsTime(name)
	if !isTime && !f.IsNumeric(name) {
		return cellKeys(f.cells.Column(name)), nil
	}
	values, err := f.Numbers(name)
	if err != nil {
		return Keys{}, err
	}
	ids := map[float64]int{}
	for _, value := range values {
		if finite.Is(value) {
			ids[value] = 0
		}
	}
	k := Keys{IDs: make([]int, len(values)), Numbers: slices.Sorted(maps.Keys(ids)), IsTime: isTime}
	for id, value := range k.Numbers {
		ids[value], k.Labels = id, append(k.Labels, numberLabel(value, isTime))
	}
	for row, value := range values {
		if k.IDs[row] = -1; finite.Is(value) {
			k.IDs[row] = ids[value]
		}
	}
	if cells := f.cells.Column(name); isTime && !cells.Numeric() { // a date keeps its spelling
		for row, id := range k.IDs {
			if id >= 0 {
				k.Labels[id] = cells.Text(row)
			}
		}
	}
	return k, nil
}

// AxisKeys is Keys for x. Versions such as 1.1 and 1.10 stay text, or they would merge as repeats.
func (f *Frame) AxisKeys(name string) (Keys, error) {
	const mostVersions = 1000
	k, err := f.Keys(name)
	if k.Numbers == nil || k.IsTime || f.IsDerived(name) || len(k.Numbers) > mostVersions ||
		!slices.ContainsFunc(k.Numbers, func(x float64) bool { return x > 1 && x != math.Trunc(x) }) {
		return k, err
	}
	written := cellKeys(f.cells.Column(name))
	for _, label := range written.Labels {
		if isVersion(label) && label[0] != '0' && slices.Contains(written.Labels, label[:len(label)-1]) {
			return written, nil
		}
	}
	return k, err
}

// Categories is Keys for a series or a group. A missing value is a category too. Numbers that are names stay text:
// versions 2.1 and 2.10 are different series, and None is not missing. Without a column name, all rows are in one
// category.
func (f *Frame) Categories(name string) (Keys, error) {
	if name == "" {
		return Keys{IDs: make([]int, f.Len()), Labels: []string{""}}, nil
	}
	k, err := f.Keys(name)
	if k.Numbers != nil && !k.IsTime && !f.IsDerived(name) {
		if written := cellKeys(f.cells.Column(name)); name == FileColumn || slices.ContainsFunc(written.Labels, isNameNotNumber) {
			k = written
		}
	}
	if slices.Contains(k.IDs, -1) {
		for row, id := range k.IDs {
			if id < 0 {
				k.IDs[row] = len(k.Labels)
			}
		}
		if k.Labels = append(k.Labels, NoValue); k.Numbers != nil {
			k.Numbers = append(k.Numbers, math.NaN())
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

func cellKeys(cells *tabular.Column) Keys {
	ids, labels := cells.Keys()
	k := Keys{IDs: make([]int, len(ids)), Labels: labels}
	for row, id := range ids {
		k.IDs[row] = int(id)
	}
	return k
}

func numberLabel(value float64, isTime bool) string {
	switch {
	case isTime:
		return ISOTime(value)
	case value == math.Trunc(value) && math.Abs(value) < 1e18:
		return strconv.FormatInt(int64(value), 10)
	}
	return strconv.FormatFloat(value, 'g', -1, 64)
}

// ISOTime writes seconds since 1970 for results: the date, and the time unless it is midnight.
func ISOTime(seconds float64) string {
	moment := time.UnixMilli(int64(math.Round(seconds * 1000))).UTC()
	return strings.TrimSuffix(moment.Format(time.RFC3339Nano), "T00:00:00Z")
}

// WithLabels renumbers k to follow labels, which may name more values than the rows have.
func (k Keys) WithLabels(labels []string) Keys {
	renumbered, ids := Keys{IDs: make([]int, len(k.IDs))}, map[string]int{}
	for _, label := range slices.Concat(labels, k.Labels) {
		if _, seen := ids[label]; !seen {
			ids[label], renumbered.Labels = len(ids), append(renumbered.Labels, label)
		}
	}
	for row, id := range k.IDs {
		renumbered.IDs[row] = ids[k.Labels[id]]
	}
	return renumbered
}

// Varies reports whether a column has more than one value. One that is absent does not.
func (f *Frame) Varies(name string) bool { return varies(f.cells.Column(name), f.Len()) }

func varies(column *tabular.Column, rows int) bool {
	for row := 1; column != nil && row < rows; row++ {
		if !column.Same(row, 0) {
			return true
		}
	}
	return false
}

// Splits reports whether rows that agree in some columns can differ in another.
func (f *Frame) Splits(agreeing []string, other string) bool {
	differing := f.cells.Column(other)
	if differing == nil {
		return false
	}
	firstRow := map[int]int{}
	for row, id := range f.combinations(agreeing) {
		if earlier, seen := firstRow[id]; !seen {
			firstRow[id] = row
		} else if !differing.Same(row, earlier) {
			return true
		}
	}
	return false
}

// combinations gives rows the same number where they agree in all of these columns.
func (f *Frame) combinations(names []string) []int {
	combined := make([]int, f.Len())
	for _, name := range names {
		if name == "" || f.cells.Column(name) == nil && !f.IsDerived(name) {
			continue
		}
		k, _ := f.Categories(name) // the error is reported later, when the column is read for the result
		ids := map[[2]int]int{}
		for row, id := range k.IDs {
			pair := [2]int{combined[row], id}
			ids[pair] = cmp.Or(ids[pair], len(ids)+1)
			combined[row] = ids[pair]
		}
	}
	return combined
}

// IsStamp reports whether a column only identifies rows, like a time or an id that few rows share.
func (f *Frame) IsStamp(name string) bool {
	if column := f.Describe(name); column.Counter || !column.ID && !f.IsTime(name) {
		return column.Counter
	}
	_, labels := f.cells.Column(name).Keys()
	return 2*len(labels) > f.Len()
}
