package live

import (
	"cmp"
	"html"
	"slices"
	"strings"

	"github.com/shardbook/shardbook/analyses/param"
	"github.com/shardbook/shardbook/analyses/report"
	"github.com/shardbook/shardbook/analyses/units"
)

// A field is the control of one parameter. The input with a name holds the value. An input without a name, such as a
// slider or a list of examples, fills in that one.
type field struct {
	*form
	spec    *param.Spec
	hint    report.Hint
	value   any
	settled any
}

func (f *form) field(spec *param.Spec) {
	c := field{form: f, spec: spec, hint: f.answer.Hints[spec.Name], value: f.values.Get(spec.Name), settled: f.answer.Settled.Get(spec.Name)}
	if c.value == nil && spec.Default != nil { // a file may have set it: see Spec.Fills
		c.value = c.settled
	}
	if value, valid := checked(spec, c.value); valid {
		c.value = value
	}
	choices := choicesOf(spec, c.hint)
	switch {
	case spec.Kind == param.TextList && choices != nil:
		c.chips(choices)
	case spec.Kind == param.Bool && spec.Default != nil:
		c.toggle()
	case spec.Kind == param.Bool:
		c.menu([]string{"true", "false"})
	case spec.Kind == param.Text && choices != nil:
		c.menu(choices)
	case spec.File && spec.Examples != nil: // no other path could be read in a browser
		c.menu(spec.Examples)
	case spec.Kind == param.Int || spec.Kind == param.Float:
		c.number()
	default:
		c.words()
	}
	f.out.WriteString("</div>")
}

func (c field) start(class string, attributes ...string) {
	_, isChanged := c.changed[c.spec.Name]
	class += when(isChanged, " sb-changed")
	c.open("div", append([]string{"class", class, "data-field", c.spec.Name}, attributes...)...)
}

func (c field) label() string {
	words := units.Words(c.spec.Name, c.spec.Unit)
	return cmp.Or(c.spec.Label, strings.ToUpper(words[:1])+words[1:])
}

// name writes the label with its unit, and then the key for authors, unless that is the same word.
func (c field) name(attributes ...string) {
	c.open("span", attributes...)
	c.out.WriteString(html.EscapeString(c.label()))
	unit := units.Label(c.spec.Unit)
	if unit != "" && c.spec.Unit != units.Fraction { // a fraction is not typed as a percentage
		c.out.WriteByte(' ')
		c.element("small", unit)
	}
	if !strings.EqualFold(c.label(), c.spec.Name) {
		c.out.WriteByte(' ')
		c.element("code", c.spec.Name)
	}
	c.out.WriteString("</span>")
}

// control opens the element that holds the value.
func (c field) control(tag string, attributes ...string) {
	c.open(tag, slices.Concat([]string{"name", c.spec.Name}, attributes, []string{"title", c.spec.Help}, c.validity())...)
}

func (c field) validity() []string {
	if !c.isBlamed(c.spec) {
		return nil
	}
	return []string{"aria-invalid", "true", "aria-describedby", c.errorID(c.spec.Name)}
}

// unset says what an empty field stands for.
func (c field) unset() string {
	if c.value == nil && c.settled != nil && c.settled != "" {
		return textOf(c.spec, c.settled)
	}
	if c.spec.Kind == param.Map {
		return `name = "value", other = "value"`
	}
	return cmp.Or(c.spec.Auto, textOf(c.spec, c.spec.Default))
}

func (c field) input(attributes ...string) {
	c.out.WriteString("<label>")
	c.name()
	c.control("input", append(attributes, "value", textOf(c.spec, c.value), "placeholder", c.unset())...)
	c.out.WriteString("</label>")
}

func (c field) number() {
	slider := c.hint.Slider
	c.start(cmp.Or(when(slider != nil, "sb-slider"), "sb-amount"))
	least := ""
	if c.spec.Range != nil && c.spec.Kind == param.Int {
		least = param.Format(c.spec.Range.Min)
	}
	// An input of type number would drop the letter of "8k" and send 8.
	isUnsigned := c.spec.Range != nil && c.spec.Range.Min >= 0
	c.input("class", "sb-numeric", "inputmode", when(isUnsigned, "decimal"), "data-min", least)
	if slider == nil {
		c.out.WriteString(`<i class="sb-steps" aria-hidden="true"><i data-step="1"></i><i data-step="-1"></i></i>`)
		return
	}
	at, isSet := param.Number(c.value)
	if !isSet {
		at = slider.Rest
	}
	c.open("input", "type", "range", "aria-label", c.label(), "min", param.Format(slider.Min), "max", param.Format(slider.Max),
		"step", param.Format(slider.Step), "value", param.Format(at), "data-rest", param.Format(slider.Rest))
}

func (c field) words() {
	c.start("sb-words" + when(c.spec.Kind == param.Map, " sb-pairs"))
	c.input("spellcheck", "false", "autocapitalize", "off")
	if c.spec.Examples == nil {
		return
	}
	// A datalist would offer only the examples that match what the field holds.
	c.open("select", "aria-label", "Examples of "+c.label())
	c.out.WriteString(`<option hidden></option>`)
	for _, example := range c.spec.Examples {
		c.element("option", example)
	}
	c.out.WriteString("</select>")
}

func (c field) toggle() {
	c.start("sb-toggle")
	c.out.WriteString("<label>")
	c.name()
	c.control("input", "type", "checkbox", "role", "switch", "checked", when(c.value == true, "checked"))
	c.out.WriteString("</label>")
}

func (c field) menu(choices []string) {
	c.start("sb-choice")
	c.out.WriteString("<label>")
	c.name()
	c.control("select")
	if c.spec.Default == nil {
		c.out.WriteString(`<option value="">` + html.EscapeString(c.autoLabel()) + "</option>")
	}
	chosen, isSet := param.Scalar(c.value)
	written, isWritten := param.Scalar(c.directive.Written.Get(c.spec.Name))
	if isWritten && c.spec.File { // so that the reader can come back to the author's file
		choices = including(choices, written)
	}
	if isSet {
		choices = including(choices, chosen)
	}
	for _, choice := range choices {
		text, label := choice, cmp.Or(choice, "none")
		if c.spec.Kind == param.Text && (choice == "" || param.ParseValue(c.spec, choice) != any(choice)) {
			text = param.Format(choice)
		}
		c.element("option", label, "value", when(text != strings.Join(strings.Fields(label), " "), text), "selected", when(isSet && choice == chosen, "selected"))
	}
	c.out.WriteString("</select></label>")
}

func (c field) autoLabel() string {
	if settled, ok := param.Scalar(c.settled); ok && c.value == nil {
		return cmp.Or(settled, "none") + " (auto)"
	}
	return "auto"
}

func including(choices []string, more ...string) []string {
	for _, choice := range more {
		if !slices.Contains(choices, choice) {
			choices = append(slices.Clip(choices), choice)
		}
	}
	return choices
}

func (c field) chips(choices []string) {
	ticked := texts(c.value)
	if c.value == nil {
		if ticked = texts(c.settled); c.spec.Auto == everyChoice {
			ticked = choices
		}
	}
	for i, text := range ticked { // engines forgive case
		if at := slices.IndexFunc(choices, func(choice string) bool { return strings.EqualFold(choice, text) }); at >= 0 && !slices.Contains(choices, text) {
			ticked[i] = choices[at]
		}
	}
	c.start("sb-chips", "role", "group", "aria-label", c.label(), "title", c.spec.Help)
	c.name("aria-hidden", "true")
	for _, choice := range including(choices, ticked...) {
		c.out.WriteString("<label>")
		c.open("input", append([]string{"type", "checkbox", "name", c.spec.Name, "value", choice,
			"checked", when(slices.Contains(ticked, choice), "checked")}, c.validity()...)...)
		c.out.WriteString(html.EscapeString(choice) + "</label>")
	}
}
