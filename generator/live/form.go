package live

import (
	"encoding/json"
	"html"
	"slices"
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
	values    param.Table    // raw, and perhaps invalid
	changed   []string       // by the reader
	answer    *report.Answer // the last good one, for its hints and settled values
	problems  diag.List
	exports   []string
	uploaded  []string // the names of the reader's files

	out strings.Builder
}

func (f *form) html() string {
	var basic, advanced []*param.Spec
	isNarrowed := len(f.controls) < len(f.directive.Offered())
	for i := range f.directive.Engine.Params {
		switch spec := &f.directive.Engine.Params[i]; {
		case !slices.Contains(f.controls, spec.Name), f.answer.Hints[spec.Name].Hidden && !f.isBlamed(spec):
		case spec.Level == param.Advanced && !isNarrowed:
			advanced = append(advanced, spec)
		default: // what an author picked out is not folded away
			basic = append(basic, spec)
		}
	}
	if basic == nil && advanced == nil && !f.directive.Upload && f.problems == nil {
		return ""
	}
	f.out.WriteString(`<form autocomplete="off" novalidate>`)
	if f.directive.Upload {
		f.dropZone()
	}
	f.fields(basic)
	shown := slices.Concat(basic, advanced)
	f.errors("", func(problem diag.Diagnostic) bool {
		return !slices.ContainsFunc(shown, func(spec *param.Spec) bool { return blames(problem, spec) })
	})
	if advanced != nil {
		f.open("details", "class", "sb-advanced", "open", when(slices.ContainsFunc(advanced, f.isBlamed), "open"))
		f.out.WriteString("<summary>Advanced</summary>")
		f.fields(advanced)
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

func (f *form) dropZone() {
	f.open("label", "class", "sb-drop")
	f.out.WriteString(`<input type="file" multiple>`)
	if f.uploaded == nil {
		f.element("b", "Analyse your own file")
		f.element("span", "Drop it here, or choose one. It never leaves your browser.")
	} else {
		f.element("b", "Showing "+fileNames(f.uploaded))
		f.element("span", "It has not left your browser. Drop another here, or choose one.")
	}
	f.out.WriteString("</label>")
}

func (f *form) fields(specs []*param.Spec) {
	if specs == nil {
		return
	}
	f.out.WriteString(`<div class="sb-fields">`)
	for _, spec := range specs {
		f.field(spec)
		f.errors(spec.Name, func(problem diag.Diagnostic) bool { return blames(problem, spec) })
	}
	f.out.WriteString("</div>")
}

func blames(problem diag.Diagnostic, spec *param.Spec) bool {
	return len(problem.Key) > 0 && problem.Key[0] == spec.Name
}

func (f *form) isBlamed(spec *param.Spec) bool {
	return slices.ContainsFunc(f.problems, func(problem diag.Diagnostic) bool { return blames(problem, spec) })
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
