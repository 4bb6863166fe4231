package results

import (
	"slices"

	"github.com/shardbook/shardbook/analyses/diag"
	"github.com/shardbook/shardbook/analyses/internal/prose"
	"github.com/shardbook/shardbook/analyses/internal/tabular"
	"github.com/shardbook/shardbook/analyses/param"
)

// A condition is an entry of `where`. Its column needs to exist in only one of the files.
type condition struct {
	tabular.Condition
	found   bool
	passed  int      // runs that passed it and those before it
	refused []string // the first few labels that did not
}

// keep removes from ids, in place, the runs of a sheet that fail the condition. The name refers to a standard column
// if possible, so that it sees joined scores and corrected names. Otherwise it refers to the file's own column.
func (c *condition) keep(s *sheet, ids []int) ([]int, error) {
	name := tabular.Fold(c.Column)
	keepIf := func(holds func(id int) bool) ([]int, error) {
		c.found = true
		return slices.DeleteFunc(ids, func(id int) bool { return !holds(id) }), nil
	}
	for _, m := range Measures {
		if tabular.Fold(m.Name) == name {
			return keepIf(func(id int) bool { return c.HoldsNumber(s.Runs[id].Get(m.ID)) })
		}
	}
	for _, label := range Labels {
		if label.Name == name && name != "setup" {
			return keepIf(func(id int) bool { return c.holds(*label.Of(&s.Runs[id])) })
		}
	}
	for _, setting := range s.Settings {
		if tabular.Fold(setting.Name) == name && (!setting.optional || s.find(c.Column) == nil) {
			return keepIf(func(id int) bool { return c.holds(setting.Of(id)) })
		}
	}
	if name == "experiment" {
		return keepIf(func(id int) bool { return c.holds(s.Experiments[id]) })
	}

	column := s.find(c.Column)
	c.found = c.found || column != nil
	rows := make([]int, len(ids))
	for i, id := range ids {
		rows[i] = s.row(id)
	}
	rows, err := c.Keep(column, rows)
	passed := make([]bool, s.table.Len())
	for _, row := range rows {
		passed[row] = true
	}
	return slices.DeleteFunc(ids, func(id int) bool { return !passed[s.row(id)] }), err
}

func (c *condition) holds(text string) bool {
	if c.HoldsText(text) {
		return true
	}
	if number, ok := param.Number(text); ok && c.HoldsNumber(number) {
		return true
	}
	const enough = 8
	if len(c.refused) < enough && text != "" && !slices.Contains(c.refused, text) {
		c.refused = append(c.refused, text)
	}
	return false
}

func (c *condition) examples() string {
	if c.refused == nil {
		return ""
	}
	return ", which has values such as " + prose.List(c.refused, "and")
}

func (c *condition) check(seen []string) error {
	if c.found {
		return nil
	}
	return diag.Entry("where", c.Column, "where: the data has no column %q%s", c.Column, diag.SuggestOrList(c.Column, seen))
}
