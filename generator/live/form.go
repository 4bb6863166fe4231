package live

import (
	"cmp"
	"encoding/json"
	"html"
	"slices"
	"strconv"
	"strings"

	"github.com/shardbook/shardbook/analyses/diag"
	"github.com/shardbook/shardbook/analyses/param"
	"github.com/shardbook/shardbook/analyses/report"
	"github.com/shardbook/shardbook/generator/directive"
)

// A form is the state of a figure's controls. The script only ever copies its HTML into the page.
type form struct {
	directive *directive.Directive
	domID     string
	controls  []string
	wanted    []string          // those of them that a message asks a reader to set for their files
	values    param.Table       // raw, and perhaps invalid
	changed   map[string]string // by the reader
	answer    *report.Answer    // the last good one, for its hints and settled values
	problems  diag.List
	exports   []string
	uploaded  []string // the names of the reader's files

	out strings.Builder
}

// leastToGroup is the number of fields from which a form shows its subjects.
const leastToGroup = 7

func (f *form) html() string {
	reading, basic, advanced := f.arrange()
	shown := slices.Concat(reading, basic, advanced)
	if len(shown) == 0 && !f.directive.Upload && f.problems == nil {
		return ""
	}
	f.out.WriteString(`<form autocomplete="off" novalidate><div class="sb-basic">`)
	if f.directive.Upload {
		f.dropZone()
	}
	f.errors("", func(problem diag.Diagnostic) bool {
		return !slices.ContainsFunc(shown, func(spec *param.Spec) bool { return blames(problem, spec.Name) })
	})
	f.fields("sb-reading-keys sb-fields", reading)
	f.groups(basic)
	f.proposal()
	f.out.WriteString("</div>")
	if advanced != nil {
		f.open("details", "class", "sb-advanced", "open", when(slices.ContainsFunc(advanced, f.needsAttention), "open"))
		f.out.WriteString("<summary>Advanced</summary>")
		f.groups(advanced)
		f.out.WriteString("</details>")
	}
	if len(shown) > 0 || f.uploaded != nil {
		exports, _ := json.Marshal(f.exports) // text always encodes
		f.open("div", "class", "sb-bar", "data-exports", when(f.exports != nil, string(exports)))
		f.out.WriteString("</div>")
	}
	f.out.WriteString("</form>")
	return f.out.String()
}

// arrange sorts the controls into those that only a reader's files get, those in view, and those folded away.
func (f *form) arrange() (reading, basic, advanced []*param.Spec) {
	isNarrowed := slices.ContainsFunc(f.directive.Offered(), func(name string) bool { return !slices.Contains(f.controls, name) })
	isUnread := f.uploaded != nil && f.problems != nil && f.answer.Values == nil // so most controls could do nothing
	for i := range f.directive.Engine.Params {
		spec := &f.directive.Engine.Params[i]
		_, isChanged := f.changed[spec.Name]
		switch isIdle := f.answer.Hints[spec.Name].Hidden || isUnread && !isChanged; {
		case !slices.Contains(f.controls, spec.Name), isIdle && !f.needsAttention(spec):
		case spec.Level == param.AuthorOnly:
			reading = append(reading, spec)
		case spec.Level == param.Advanced && !isNarrowed:
			advanced = append(advanced, spec)
		default: // controls that the author listed are never folded
			basic = append(basic, spec)
		}
	}
	return reading, basic, advanced
}

func (f *form) dropZone() {
	f.open("label", "class", "sb-drop")
	f.out.WriteString(`<input type="file" multiple>`)
	if f.uploaded == nil {
		f.element("b", "Analyse your own file")
		f.element("span", "Drop it here, or choose one. It never leaves your browser.")
		if takes := f.directive.Engine.Takes; takes != "" {
			f.element("small", takes)
		}
		f.out.WriteString("</label>")
		return
	}
	f.element("b", "Add another file")
	f.element("span", "Drop it here, or choose one. Your files have not left your browser.")
	f.out.WriteString(`</label><ul class="sb-files" aria-label="Your files">`)
	for i, name := range f.uploaded {
		f.out.WriteString("<li>")
		f.element("span", name)
		f.element("button", "×", "type", "button", "data-remove", strconv.Itoa(i), "aria-label", "Remove "+name, "title", "Remove")
		f.out.WriteString("</li>")
	}
	f.out.WriteString("</ul>")
}

// groups writes a long list of fields under their subjects, in the order first met.
func (f *form) groups(specs []*param.Spec) {
	var subjects []string
	for _, spec := range specs {
		subjects = including(subjects, spec.Group)
	}
	// Counting controls, not fields, keeps the layout while an engine hides some of them.
	if len(f.controls) < leastToGroup || len(subjects) < 2 {
		f.fields("sb-fields", specs)
		return
	}
	for _, subject := range subjects {
		name := cmp.Or(subject, "Other")
		f.open("div", "class", "sb-subject", "role", "group", "aria-label", name)
		f.element("b", name, "aria-hidden", "true")
		f.fields("sb-fields", slices.DeleteFunc(slices.Clone(specs), func(spec *param.Spec) bool { return spec.Group != subject }))
		f.out.WriteString("</div>")
	}
}

func (f *form) fields(class string, specs []*param.Spec) {
	if specs == nil {
		return
	}
	f.open("div", "class", class)
	for _, spec := range specs {
		f.field(spec)
		f.errors(spec.Name, func(problem diag.Diagnostic) bool { return blames(problem, spec.Name) })
	}
	f.out.WriteString("</div>")
}

func blames(problem diag.Diagnostic, key string) bool {
	return len(problem.Key) > 0 && problem.Key[0] == key
}

func (f *form) isBlamed(spec *param.Spec) bool {
	return slices.ContainsFunc(f.problems, func(problem diag.Diagnostic) bool { return blames(problem, spec.Name) })
}

func (f *form) needsAttention(spec *param.Spec) bool {
	return f.isBlamed(spec) || slices.Contains(f.wanted, spec.Name)
}

// errors writes the chosen problems as the message of a field or, with no name, of the form.
func (f *form) errors(name string, chosen func(diag.Diagnostic) bool) {
	var messages []string
	for _, problem := range f.problems {
		if chosen(problem) {
			messages = append(messages, problem.Error())
		}
	}
	if messages != nil {
		f.element("p", strings.Join(messages, "\n"), "class", "sb-error", "role", "alert", "id", f.errorID(name))
	}
}

func (f *form) errorID(name string) string { return f.domID + ":error:" + name }

// open writes a start tag with attributes as pairs of name and value, leaving out empty values.
func (f *form) open(tag string, attributes ...string) {
	f.out.WriteString("<" + tag)
	for i := 0; i < len(attributes); i += 2 {
		if attributes[i+1] != "" {
			f.out.WriteString(" " + attributes[i] + `="` + html.EscapeString(attributes[i+1]) + `"`)
		}
	}
	f.out.WriteByte('>')
}

func (f *form) element(tag, text string, attributes ...string) {
	f.open(tag, attributes...)
	f.out.WriteString(html.EscapeString(text) + "</" + tag + ">")
}

func when(condition bool, value string) string {
	if condition {
		return value
	}
	return ""
}
