// Package citation writes inline values, such as {{ (a.dp + 1) / b.dp | 1 }}. The build and the
// browser both go through it, so a value reads the same before and after a reader's change.
package citation

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/shardbook/shardbook/analyses/formula"
	"github.com/shardbook/shardbook/analyses/report"
	"github.com/shardbook/shardbook/analyses/units"
)

const (
	maxDecimals = 15
	// plain is the format that leaves out the unit.
	plain = "plain"
)

// A Name is a value of a directive, as in other.md#run.dp.
type Name struct {
	Page      string // as a link would have it; empty for this page
	ID, Value string
}

func nameOf(text string) Name {
	var name Name
	if page, rest, found := strings.Cut(text, "#"); found && pageEnding.MatchString(page) {
		name.Page, text = page, rest
	}
	name.ID, name.Value, _ = strings.Cut(text, ".")
	return name
}

func (n Name) String() string {
	if n.Page != "" {
		return n.Page + "#" + n.ID + "." + n.Value
	}
	return n.ID + "." + n.Value
}

var (
	pageEnding = regexp.MustCompile(`\.(?i:md|markdown)$`)
	// Helm, Hugo, Jinja and Mustache templates start with a symbol, or with a keyword and then a value.
	foreignOpening = regexp.MustCompile(`^(?:[<%#>{*~&^+=@]|[-!]\s|!--)|^\s*(\pL\w*)\s+[\pL"$.(]`)
	format         = regexp.MustCompile(`^\s*(?:\.?(\d+))?\s*([^\s\d.|][^\s|]*)?\s*$`)
)

// Mentions lists the values that the text between two pairs of braces names, even if it has a
// mistake. It gives none for what is clearly another tool's template.
func Mentions(text string) (names []Name) {
	if match := foreignOpening.FindStringSubmatch(text); match != nil && match[1] != "not" {
		return nil
	}
	expression, _, _ := formula.CutFormat(text)
	for _, written := range formula.InlineNames(expression) {
		if name := nameOf(written); name.Value != "" && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

// A Citation is a parsed inline value.
type Citation struct {
	formula  *formula.Formula
	decimals int    // units.Auto when not given
	unit     string // to show it in, if not its own
}

// Parse reads the text between the braces.
func Parse(text string) (*Citation, error) {
	expression, written, hasFormat := formula.CutFormat(text)
	parsed, err := formula.ParseInline(expression)
	if err != nil {
		return nil, err
	}
	c := &Citation{formula: parsed, decimals: units.Auto}
	if !hasFormat {
		return c, nil
	}
	match := format.FindStringSubmatch(written)
	if match != nil && match[1] != "" {
		c.decimals, _ = strconv.Atoi(match[1]) // too many digits give the largest int
	}
	if match == nil || match[1]+match[2] == "" || match[2] == "f" || c.decimals > maxDecimals {
		return nil, fmt.Errorf(`after the bar, give the decimals (0 to %d), a unit, or both: "| 1", "| %%", "| 1 ms"`, maxDecimals)
	}
	if c.unit = match[2]; c.unit == "percent" {
		c.unit = units.Percent
	}
	return c, nil
}

// Attributes returns the HTML attributes that tell themes which value of this page is cited. An expression has none.
func (c *Citation) Attributes() [][2]string {
	name := nameOf(c.formula.Name())
	if name.Value == "" || name.Page != "" {
		return nil
	}
	attributes := [][2]string{{"data-id", name.ID}, {"data-name", name.Value}}
	if c.decimals != units.Auto {
		attributes = append(attributes, [2]string{"data-decimals", strconv.Itoa(c.decimals)})
	}
	return attributes
}

// Text computes the citation and writes it for prose.
func (c *Citation) Text(lookup func(Name) (report.Value, error)) (string, error) {
	value, err := c.formula.Value(formula.Scope{Write: c.write, Lookup: func(written string) (report.Value, error) {
		name := nameOf(written)
		if name.Value == "" {
			return report.Value{}, fmt.Errorf("%s names no value; write id.name, or put text in quotes", written)
		}
		return lookup(name)
	}})
	if err != nil {
		return "", err
	}
	if _, isText := value.Value.(string); isText && c.formula.Name() != "" && c.unit != "" {
		return "", fmt.Errorf("%s is text, so it takes no format", c.formula.Text)
	}
	value.Name = c.formula.Text
	return c.write(value)
}

func (c *Citation) write(value report.Value) (text string, err error) {
	switch _, isNumber := units.Number(value.Value); {
	case !isNumber || c.unit == "":
	case c.unit == plain:
		value.Unit = ""
	default:
		value.Name = cmp.Or(value.Name, "the value")
		value, err = formula.Convert(value, c.unit)
	}
	return units.Any(value.Value, value.Unit, c.decimals), err
}
