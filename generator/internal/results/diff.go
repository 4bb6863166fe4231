package results

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/shardbook/shardbook/analyses/param"
	"github.com/shardbook/shardbook/analyses/units"
)

// Relative changes below this are rounding errors, which differ between processors.
const noise = 1e-9

// A Change is one value that differs between two sites. Old or New is nil where it does not exist.
type Change struct {
	Page, ID, Name string
	Old, New       any
}

// Vanished reports whether the value was there and no longer is.
func (c Change) Vanished() bool { return c.New == nil }

// Percent gives the relative change of a number. From 0 it is infinite.
func (c Change) Percent() (percent float64, numeric bool) {
	before, wasNumber := units.Number(c.Old)
	after, isNumber := units.Number(c.New)
	if !wasNumber || !isNumber || before == after {
		return 0, wasNumber && isNumber
	}
	return (after - before) / math.Abs(before) * 100, true
}

// Exceeds reports whether a number moved by more than a percentage, either way.
func (c Change) Exceeds(threshold float64) bool {
	percent, _ := c.Percent()
	return math.Abs(percent) > threshold*(1+noise)
}

// Diff lists the values that differ between directives of the same page and id.
func Diff(before, after []Result) (changes []Change) {
	type name struct{ page, id, value string }
	var order []name
	pairs := map[name]*Change{}
	for side, results := range [][]Result{before, after} {
		for _, result := range results {
			for i := 0; result.ID != nil && i < len(result.Values); i++ {
				key := name{result.Page, *result.ID, result.Values[i].Key}
				if pairs[key] == nil {
					order, pairs[key] = append(order, key), &Change{Page: key.page, ID: key.id, Name: key.value}
				}
				if side == 0 {
					pairs[key].Old = result.Values[i].Value
				} else {
					pairs[key].New = result.Values[i].Value
				}
			}
		}
	}
	for _, key := range order {
		change := *pairs[key]
		if percent, numeric := change.Percent(); numeric && math.Abs(percent) > 100*noise || !numeric && param.Format(change.Old) != param.Format(change.New) {
			changes = append(changes, change)
		}
	}
	slices.SortStableFunc(changes, func(a, b Change) int { return cmp.Or(cmp.Compare(a.Page, b.Page), cmp.Compare(a.ID, b.ID)) })
	return changes
}

// Markdown writes changes as a table for a pull request, with those that fail in bold.
func Markdown(changes []Change, fails func(Change) bool) string {
	if len(changes) == 0 {
		return "No value changed.\n"
	}
	var table strings.Builder
	table.WriteString("| Page | Id | Value | Old | New | Change |\n|---|---|---|--:|--:|--:|\n")
	for _, c := range changes {
		summary := c.summary()
		if fails(c) {
			summary = "**" + summary + "**"
		}
		before, after := c.shown()
		fmt.Fprintf(&table, "| %s | %s | %s | %s | %s | %s |\n", code(c.Page), code(c.ID), code(c.Name), before, after, summary)
	}
	return table.String()
}

func (c Change) summary() string {
	switch percent, numeric := c.Percent(); {
	case c.Vanished():
		return "vanished"
	case c.Old == nil:
		return "new"
	case !numeric:
		return "changed"
	case math.IsInf(percent, 0):
		return "from 0"
	case percent > 0:
		return "+" + units.Format(percent, units.Percent)
	default:
		return units.Format(percent, units.Percent)
	}
}

// shown writes both sides with as many digits as it takes to tell them apart.
func (c Change) shown() (before, after string) {
	write := func(value any) string {
		if text, ok := value.(string); ok {
			return code(text)
		}
		return units.Any(value, "", units.Auto)
	}
	if before, after = write(c.Old), write(c.New); before == after {
		return code(param.Format(c.Old)), code(param.Format(c.New))
	}
	return before, after
}

// code writes text as a code span in a table cell, where nothing in it is markup or a mention.
func code(text string) string {
	text = strings.ReplaceAll(strings.Join(strings.Fields(text), " "), "|", `\|`)
	fence := "`"
	for strings.Contains(text, fence) {
		fence += "`"
	}
	if fence != "`" || text == "" {
		text = " " + text + " "
	}
	return fence + text + fence
}
