package tabular

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/shardbook/shardbook/analyses/diag"
	"github.com/shardbook/shardbook/analyses/param"
)

// A Condition is one entry of `where`: a value, a list of values, or { min, max }.
type Condition struct {
	Column string // as the author wrote it

	texts    map[string]bool
	numbers  map[float64]bool
	ranged   bool
	dated    bool // the bounds are times
	min, max float64
}

// ParseWhere checks the value of `where`. Dotted keys, which TOML nests, name flattened columns.
func ParseWhere(where param.Table) ([]Condition, error) {
	var conditions []Condition
	var problems diag.List
	var walk func(key, column string, value any)
	walk = func(key, column string, value any) {
		table, nested := value.(param.Table)
		if nested && len(table) > 0 && table.Get("min") == nil && table.Get("max") == nil {
			for _, entry := range table {
				walk(key, column+"."+entry.Key, entry.Value)
			}
			return
		}
		condition, err := parseCondition(column, value)
		if err != nil {
			problems = append(problems, diag.Entry("where", key, "where: %s %v", quote(column), err))
		}
		conditions = append(conditions, condition)
	}
	for _, entry := range where {
		walk(entry.Key, entry.Key, entry.Value)
	}
	return conditions, problems.Err()
}

func parseCondition(column string, value any) (Condition, error) {
	c := Condition{Column: column, texts: map[string]bool{}, numbers: map[float64]bool{}, min: math.Inf(-1), max: math.Inf(1)}
	if bounds, ok := value.(param.Table); ok {
		c.ranged = true
		for _, bound := range bounds {
			number, ok := param.Number(bound.Value)
			if text, isText := bound.Value.(string); isText && !ok {
				number = timeBound(text, bound.Key == "max")
				ok, c.dated = !math.IsNaN(number), true
			}
			switch {
			case bound.Key != "min" && bound.Key != "max":
				return c, fmt.Errorf("takes min and max, not %s", quote(bound.Key))
			case !ok:
				return c, fmt.Errorf("needs a number or a date for %s, not %s", bound.Key, param.Format(bound.Value))
			case bound.Key == "min":
				c.min = number
			default:
				c.max = number
			}
		}
		if c.min > c.max {
			return c, fmt.Errorf("has a min of %v, above its max of %v", c.min, c.max)
		}
		return c, nil
	}
	for _, item := range param.List(value) {
		text, ok := param.Scalar(item)
		if !ok {
			return c, fmt.Errorf("takes a value, a list of values or { min, max }, not %s", param.Format(value))
		}
		if text = strings.TrimSpace(text); isMissing([]byte(text)) {
			text = ""
		}
		c.texts[strings.ToLower(text)] = true
		// In quotes, "2.10" is a version, which must not match 2.1, nor must "007" match 7.
		_, quoted := item.(string)
		isName := isIdentifier([]byte(text)) || strings.Contains(text, ".") && strings.HasSuffix(text, "0")
		if number, ok := param.Number(item); ok && (!quoted || !isName) {
			c.numbers[number] = true
		}
	}
	return c, nil
}

// timeBound reads a date. As a maximum, a date without a time means the end of that day.
func timeBound(text string, isMax bool) float64 {
	const day = 24 * 60 * 60
	if isMax && !strings.Contains(text, ":") {
		return math.Nextafter(ParseTime(text)+day, 0)
	}
	return ParseTime(text)
}

// IsRange reports whether the condition is { min, max }.
func (c Condition) IsRange() bool { return c.ranged }

// IsDated reports whether the bounds of a range are dates.
func (c Condition) IsDated() bool { return c.dated }

// HoldsNumber tests a number. NaN is a missing one, which only the value "" matches.
func (c Condition) HoldsNumber(value float64) bool {
	if c.ranged {
		return c.min <= value && value <= c.max
	}
	return c.numbers[value] || math.IsNaN(value) && c.texts[""]
}

// HoldsText tests text, whatever its case.
func (c Condition) HoldsText(text string) bool { return c.texts[strings.ToLower(text)] }

// Keep removes from rows, in place, those whose cell fails the condition.
func (c Condition) Keep(column *Column, rows []int) (kept []int, err error) {
	kept = slices.DeleteFunc(rows, func(row int) bool {
		if !c.ranged && c.HoldsText(column.Text(row)) {
			return false
		}
		value, outcome := column.parse(row)
		if err == nil && (outcome == ambiguous && len(c.numbers) > 0 || c.ranged && outcome != fine) {
			_, err = column.Float(row)
		}
		return outcome != fine || !c.HoldsNumber(value)
	})
	return kept, err
}

// Where returns the rows for which every entry of `where` holds. There may be none.
func (t *Table) Where(where param.Table) (*Table, error) {
	conditions, err := ParseWhere(where)
	if err != nil {
		return nil, err
	}
	rows := t.AllRows()
	for _, condition := range conditions {
		column, err := t.Require(condition.Column)
		if err != nil {
			return nil, diag.Entry("where", condition.Column, "where: %v", err)
		}
		if rows, err = condition.Keep(column, rows); err != nil {
			return nil, err
		}
	}
	return t.Select(rows), nil
}

// AllRows lists the index of every row.
func (t *Table) AllRows() []int {
	rows := make([]int, t.rows)
	for row := range rows {
		rows[row] = row
	}
	return rows
}
