package printout

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/shardbook/shardbook/analyses/engine"
	"github.com/shardbook/shardbook/analyses/param"
	"github.com/shardbook/shardbook/analyses/report"
	"github.com/shardbook/shardbook/analyses/units"
)

// Help lists an engine's parameters and blocks for a terminal.
func Help(e *engine.Engine) string {
	var out strings.Builder
	out.WriteString("Parameters:\n")
	for _, spec := range e.Params {
		fmt.Fprintf(&out, "  %s  (%s)\n      %s\n", spec.Name, facts(spec, ""), spec.Help)
	}
	fmt.Fprintf(&out, "\nBlocks, for show:\n  %-16s %s\n", report.Headline, "The leading figures and sentence.")
	for _, block := range e.Blocks {
		fmt.Fprintf(&out, "  %-16s %s\n", block.Name, block.Help)
	}
	return out.String()
}

// Manual lists parameters as a Markdown table.
func Manual(schema param.Schema) string {
	escape := strings.NewReplacer("|", `\|`, "<", `\<`, "*", `\*`, "$", `\$`)
	table := "| Key | Meaning |\n|---|---|\n"
	for _, spec := range schema {
		table += fmt.Sprintf("| `%s` | %s<br><small>%s</small> |\n", spec.Name, escape.Replace(spec.Help), facts(spec, "`"))
	}
	return table
}

// facts describes a parameter's type, range and default. It puts values between the given quotes.
func facts(spec param.Spec, quote string) string {
	takes := accepted(spec, quote)
	switch {
	case spec.Required:
		return takes + "; required"
	case spec.Or != "":
		return takes + "; this or " + quote + spec.Or + quote + " is required"
	case spec.Default != nil:
		return takes + "; default " + quote + param.Format(spec.Default) + quote
	case spec.Auto != "":
		return takes + "; default " + spec.Auto
	}
	return takes
}

func accepted(spec param.Spec, quote string) string {
	text := string(spec.Kind)
	list := func(names []string) string { return quote + strings.Join(names, quote+", "+quote) + quote }
	switch {
	case spec.Choices != nil && spec.Kind == param.TextList:
		text = "any of " + list(spec.Choices)
	case spec.Choices != nil:
		text = list(spec.Choices)
	case spec.Examples != nil:
		text += ", such as " + list(spec.Examples)
	case spec.Range != nil && spec.Range.Open:
		text += " above " + bound(spec.Range.Min) + ", to " + bound(spec.Range.Max)
	case spec.Range != nil:
		text += ", " + bound(spec.Range.Min) + " to " + bound(spec.Range.Max)
	}
	if spec.Unit != units.Fraction && units.Label(spec.Unit) != "" {
		text += " " + spec.Unit
	}
	return text
}

func bound(number float64) string {
	if number >= 1e9 || number > 0 && number < 1e-3 {
		return strings.NewReplacer("e+0", "e", "e+", "e", "e-0", "e-").Replace(strconv.FormatFloat(number, 'e', -1, 64))
	}
	return units.Format(number, "")
}
